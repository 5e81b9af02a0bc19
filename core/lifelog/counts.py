"""Wear and intensity from an accelerometer's vertical-axis counts, one value a minute.

The rules and cuts were made for adults wearing it on the hip. A missing minute (NaN) is not a
zero: it ends any still stretch.
"""

import numpy as np
from numpy.typing import NDArray

from core.lifelog.levels import Level
from core.lifelog.runs import Mask, bridged, runs

Counts = NDArray[np.floating]

# Counts a minute from which activity is light, moderate and vigorous, as used for NHANES.
CUTS = (100, 2020, 5999)


def choi_non_wear(counts: Counts, shortest: int = 90, window: int = 30, spike: int = 2) -> Mask:
    """Returns the unworn minutes by Choi 2011, which finds long stillness and overlooks a `spike`
    with `window` still minutes on each side."""
    still = ~bridged(counts != 0, spike - 1)  # jolts close together are one spike
    starts, ends = runs(still)
    long = ends - starts >= window
    for end, start in _gaps(starts, ends, spike, long[:-1] & long[1:]):
        still[end:start] = not np.isnan(counts[end:start]).any()
    return _at_least(still, shortest)


def troiano_non_wear(counts: Counts, shortest: int = 60, spike: int = 2, stop: int = 100) -> Mask:
    """Returns the unworn minutes by Troiano 2008, which finds long stillness and overlooks `spike`
    minutes in a row of up to `stop` counts."""
    still = counts == 0
    for end, start in _gaps(*runs(still), spike):
        still[end:start] = (counts[end:start] <= stop).all()
    return _at_least(still, shortest)


NON_WEAR_RULES = {"choi": choi_non_wear, "troiano": troiano_non_wear}


def count_levels(counts: Counts) -> NDArray[np.float64]:
    """Returns each minute's `Level`, from sedentary to very active."""
    return np.where(np.isnan(counts), np.nan, np.digitize(counts, CUTS) + Level.SEDENTARY)


def _gaps(
    starts: NDArray[np.intp], ends: NDArray[np.intp], longest: int, among: Mask | bool = True
) -> NDArray[np.intp]:
    """Where each short gap between two runs starts and ends."""
    return np.column_stack([ends[:-1], starts[1:]])[(starts[1:] - ends[:-1] <= longest) & among]


def _at_least(still: Mask, shortest: int) -> Mask:
    for start, end in zip(*runs(still), strict=True):
        still[start:end] = end - start >= shortest
    return still
