"""Works out what stretch of time each row of a table stands for, which tables seldom say."""

import numpy as np
from numpy.typing import NDArray

Whole = NDArray[np.int64]

LONGEST_SPAN, LONGEST_PULSE_SPAN = 60, 15
REGULAR_SHARE = 0.8
HOUR = 3600
FEW_ROWS, MOST_EVENTS = 5, 23  # in a day


def total_spans(minutes: Whole, days: Whole) -> Whole:
    """Returns the minutes that each row of steps or energy covers, which may change by the day."""
    gaps = _gaps(minutes)
    spans = np.full(len(minutes), min(_usual(gaps), LONGEST_SPAN))
    if len(gaps) and gaps.min() != gaps.max():
        order = np.argsort(minutes, kind="stable")
        for day in np.split(order, np.flatnonzero(np.diff(days[order])) + 1):
            own = _gaps(minutes[day])
            if len(own) >= 3 and _regular(own):
                spans[day] = min(_usual(own), LONGEST_SPAN)
    return spans


def pulse_span(minutes: Whole, beside_totals: bool) -> int:
    """Returns the minutes that each heart rate covers. Irregular or rare ones are instants."""
    usual = _usual(gaps := _gaps(minutes))
    longest = LONGEST_SPAN if beside_totals else LONGEST_PULSE_SPAN
    return usual if 1 < usual <= longest and _regular(gaps) else 1


def once_a_day(seconds: Whole) -> bool:
    """Returns whether rows are daily totals, stamped at midnight or whenever the device synced."""
    if (_gaps(seconds[:1000]) < 8 * HOUR).any():  # so that years of minutes need not be sorted
        return False
    gaps = _gaps(seconds)
    return bool(len(gaps) and gaps.min() >= 8 * HOUR and np.median(gaps) >= 20 * HOUR)


def is_continuous(minutes: NDArray[np.integer], lengths: Whole | None = None) -> bool:
    """Returns whether rows follow on from one another, as those of a list of events do not."""
    order = np.argsort(minutes, kind="stable")
    gaps = np.diff(minutes[order])
    reach = LONGEST_SPAN if lengths is None else lengths[order][:-1] + 1
    if rows_a_day(minutes) > MOST_EVENTS or not len(gaps):
        return bool(len(gaps))
    enough = len(gaps) >= FEW_ROWS or gaps.max() <= FEW_ROWS
    return bool(enough and (gaps <= reach).mean() >= REGULAR_SHARE)


def is_scattered(minutes: Whole) -> bool:
    """Returns whether several rows lie mostly over an hour apart."""
    gaps = _gaps(minutes)
    return len(gaps) > 1 and _usual(gaps) > LONGEST_SPAN


def rows_a_day(minutes: NDArray[np.integer]) -> float:
    """Returns the usual number of rows on a day that has any."""
    return float(np.median(np.unique(minutes // (24 * 60), return_counts=True)[1]))


def _gaps(times: Whole) -> Whole:
    gaps = np.diff(times).astype(np.int64, copy=False)
    if (gaps < 0).any():
        return _gaps(np.sort(times, kind="stable"))
    return gaps[gaps > 0]


def _usual(gaps: Whole) -> int:
    """Returns the lower quartile, since a table without its idle minutes has many long gaps."""
    return int(np.partition(gaps, len(gaps) // 4)[len(gaps) // 4]) if len(gaps) else 1


def _regular(gaps: Whole) -> bool:
    return bool((np.remainder(gaps, _usual(gaps)) == 0).mean() >= REGULAR_SHARE)
