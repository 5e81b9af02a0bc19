"""Turns the stretches of a brand's sleep log into minutes."""

import numpy as np
from numpy.typing import ArrayLike

from core.lifelog.recording import Signal
from core.readers import samples
from core.readers.devices._columns import join_spans, minutes_within
from core.readers.sample_collector import SampleCollector


def add_sleep(
    collector: SampleCollector,
    asleep: ArrayLike,
    in_bed: ArrayLike = (),
    awake: ArrayLike = (),
    *,
    local: bool = False,
) -> None:
    """Adds a sleep log. Each argument is pairs of start and end, in seconds since 1970.

    A minute in bed is awake unless it is in `asleep`, and `awake` outranks both.
    """
    sleeping, lying, waking = (_minutes(each, collector) for each in (asleep, in_bed, awake))
    minutes = np.unique(np.concatenate([sleeping, lying, waking]))
    slept = np.isin(minutes, sleeping) & ~np.isin(minutes, waking)
    values = np.where(slept, samples.ASLEEP, samples.AWAKE_IN_BED)
    collector.add(Signal.ASLEEP, minutes * 60, values, 60, local=local)


def _minutes(pairs: ArrayLike, collector: SampleCollector) -> np.ndarray:
    start, end = spans = np.asarray(pairs, np.float64).reshape(-1, 2).T
    length = end - start
    dated = samples.is_possible_time(start) & (length >= 0) & (length <= samples.LONGEST_DAY * 60)
    collector.set_aside(samples.IMPOSSIBLE_DATE, int((~dated & ~np.isnan(length)).sum()))
    start, end = join_spans(spans[:, dated])
    return minutes_within(start, end - start)
