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
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


def bridged(mask: Mask, longest_gap: int) -> Mask:
    """Returns the mask with each gap of up to `longest_gap` filled."""
    starts, ends = runs(mask)
    short = starts[1:] - ends[:-1] <= longest_gap
    change = np.zeros(len(mask) + 1, np.int8)
    change[ends[:-1][short]] = 1
    change[starts[1:][short]] = -1
    return mask | (np.cumsum(change[:-1]) > 0)


def window_sums(values: NDArray[np.generic], width: int) -> NDArray[np.float64]:
    """Returns the sum of every `width` consecutive values."""
    running = np.zeros(len(values) + 1)
    running[1:] = values
    running.cumsum(out=running)
    return running[width:] - running[:-width]
