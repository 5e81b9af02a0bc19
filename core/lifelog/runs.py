"""Unbroken runs in a row of true and false minutes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Columns = Mapping[str, np.ndarray]  # of daylog.MINUTE_ROW


def count(values: np.ndarray) -> int:
    """Counts the true values, several times faster than summing them."""
    return int(np.count_nonzero(values))


def runs(mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Returns where each run of true values starts, and where it ends (exclusive)."""
    padded = np.concatenate(([False], mask, [False]))
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def bridged(mask: Mask, longest_gap: int) -> Mask:
    """Returns the mask with each gap of up to `longest_gap` filled."""
    starts, ends = runs(mask)
    if len(starts) < 2:
        return mask.copy()
    # Gaps and runs take turns, from the gap before the first run to the one after the last.
    edges = np.zeros(2 * len(starts) + 2, np.intp)
    edges[1:-1:2], edges[2::2], edges[-1] = starts, ends, len(mask)
    lengths = edges[1:] - edges[:-1]
    filled = lengths <= longest_gap
    filled[1::2], filled[0], filled[-1] = True, False, False
    return filled.repeat(lengths)


def window_sums(values: NDArray[np.generic], width: int) -> NDArray[np.float64]:
    """Returns the sum of every `width` consecutive values."""
    running = np.zeros(len(values) + 1)
    running[1:] = values
    running.cumsum(out=running)
    return running[width:] - running[:-width]
