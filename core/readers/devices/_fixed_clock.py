"""Places the times of a research device, whose clock is set once and ignores clock changes."""

from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.readers import samples


def place(starts: np.ndarray, zone: ZoneInfo) -> tuple[np.ndarray, bool]:
    """Returns the times for the collector, and whether they are `local`.

    Across a clock change they are given in UTC, by the offset that the device began with.
    """
    wall = np.unique(starts[samples.is_possible_time(starts)] // 60).astype(np.int64)
    offsets = wall - clock.to_utc(wall, zone)
    if len(np.unique(offsets)) < 2:
        return starts, True
    return starts - offsets[0] * 60, False
