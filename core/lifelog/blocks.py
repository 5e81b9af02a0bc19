"""The fixed blocks of the calendar in which days are derived, and what each one is derived from.

A block's days depend only on the data in it and in a margin on each side. So a history gives the
same days whether it is derived at once or as each import comes, and only a block is ever in memory.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Recording, in_zone

BLOCK_DAYS = 128
MARGIN_DAYS = 7
# In minutes. No rule may reach across a longer gap in the data, or it would see past the margin.
LONGEST_REACH = (MARGIN_DAYS - 2) * clock.DAY
ZONE_DAYS = 2  # a date in any zone lies within so many days of that date in UTC

# Given two dates, a patient's recordings with at least all that they hold from one to the other.
Between = Callable[[date, date], Sequence[Recording]]


@dataclass(frozen=True, order=True)
class DayBlock:
    first: date
    last: date

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def with_margins(self) -> tuple[date, date]:
        """The first and last date whose data its days may depend on."""
        return self.first - timedelta(MARGIN_DAYS), self.last + timedelta(MARGIN_DAYS)

    def sees(self, start: int, end: int) -> bool:
        """Returns whether its days may depend on anything in a range of UTC minutes."""
        low, high = in_any_zone(*self.with_margins)
        return start < high and low < end


def blocks_near(periods: Iterable[tuple[int, int]], margin: int) -> list[DayBlock]:
    """Returns, in order, the blocks within `margin` days of any of these periods, in any zone. A
    period is a first and last UTC minute."""
    numbers = set[int]()
    for first, last in periods:
        days = first // clock.DAY - margin - ZONE_DAYS, last // clock.DAY + margin + ZONE_DAYS
        numbers.update(range(days[0] // BLOCK_DAYS, days[1] // BLOCK_DAYS + 1))
    firsts = (clock.EPOCH + timedelta(number * BLOCK_DAYS) for number in sorted(numbers))
    return [DayBlock(first, first + timedelta(BLOCK_DAYS - 1)) for first in firsts]


def blocks_of(recordings: Sequence[Recording]) -> list[DayBlock]:
    """Returns the blocks that may have any of the recordings' days."""
    series = (each for recording in recordings for each in recording.series)
    dates = {day for each in recordings for day in each.totals}
    periods = [(int(each.starts[0]), int(each.starts[-1]) + each.span) for each in series]
    return blocks_near([*periods, *((at, at) for at in map(utc_midnight, dates))], margin=0)


def utc_midnight(day: date) -> int:
    """Returns the first minute of a date in UTC."""
    return (day - clock.EPOCH).days * clock.DAY


def in_any_zone(first: date, last: date) -> tuple[int, int]:
    """Returns the start and end of the UTC minutes that some zone may count to these dates."""
    slack = ZONE_DAYS * clock.DAY
    return utc_midnight(first) - slack, utc_midnight(last) + clock.DAY + slack


def part_of(recording: Recording, first: date, last: date, zone: ZoneInfo) -> Recording:
    """Returns a recording's series and totals from one date to another, in the patient's zone."""
    near = Recording(
        recording.source,
        recording.series,
        {day: of for day, of in recording.totals.items() if first <= day <= last},
        {day: at for day, at in recording.day_starts.items() if first <= day <= last},
    )
    moved = in_zone(_cut(near, *in_any_zone(first, last)), zone)
    return _cut(moved, clock.midnight(first, zone), clock.midnight(last + timedelta(1), zone))


def _cut(recording: Recording, start: int, end: int) -> Recording:
    parts = (each.between(start, end) for each in recording.series)
    return replace(recording, series=tuple(filter(None, parts)))


def digest_of(recording: Recording, marks: Iterable[object]) -> bytes:
    """Returns a digest of all that a block is derived from: its combined recording, whose series
    are in order of precedence, and its wear marks."""
    totals = sorted((day, sorted(of.items())) for day, of in recording.totals.items())
    digest = hashlib.sha256(repr((totals, sorted(recording.day_starts.items()), [*marks])).encode())
    for each in recording.series:
        kind = each.signal, each.span, each.from_phone, each.site, each.grain is None
        digest.update(repr((*kind, len(each.starts))).encode())
        for column in (each.starts, each.values, each.grain):
            digest.update(b"" if column is None else np.ascontiguousarray(column).data)
    return digest.digest()
