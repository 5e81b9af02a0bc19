"""Places the times of a research device, whose clock is set once and ignores clock changes."""

from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.readers import samples


def shift(starts: np.ndarray, zone: ZoneInfo) -> tuple[int, bool]:
    """Returns the seconds to take from the times, and whether they are then `local`.

    Across a clock change they become UTC, by the offset that the device began with.
    """
    wall = np.unique(starts[samples.is_possible_time(starts)] // 60).astype(np.int64)
    offsets = wall - clock.to_utc(wall, zone)
    if len(np.unique(offsets)) < 2:
        return 0, True
    return int(offsets[0]) * 60, False
