"""A patient's stored imports, from which any range of dates can be unpacked alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from core.lifelog.blocks import MARGIN_DAYS, DayBlock, blocks_near, in_any_zone
from core.lifelog.corrections import with_added
from core.lifelog.recording import DailyTotals, Recording, Series, Signal, Total
from core.store import import_pieces
from core.store.import_pieces import SLOT_MINUTES


class SeriesRow(NamedTuple):
    """All of a series but its samples."""

    signal: str
    span: int
    assumed_zone: str | None
    has_grain: bool
    from_phone: bool
    site: str
    first_start: int
    length: int


class Link(NamedTuple):
    """One piece of one series of one import."""

    number: int
    series: int
    slot: int
    digest: bytes


@dataclass(frozen=True)
class History:
    """A patient's imports, still compressed, and so small enough to hand to a worker."""

    imports: dict[int, tuple[str, bool]] = field(default_factory=dict)  # source, and if it replaces
    series: dict[int, SeriesRow] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)  # in order
    contents: dict[bytes, bytes] = field(default_factory=dict)

    @property
    def blocks(self) -> list[DayBlock]:
        """The blocks of days that its imports can change."""
        return blocks_near_slots({link.slot for link in self.links})

    def between(self, first: date = date.min, last: date = date.max) -> list[Recording]:
        """Returns the recordings, oldest first, with at least all that they hold from one date to
        the other, and with the corrections of later imports made."""

        @cache  # so that exports of the same history share their arrays too
        def samples(
            digests: tuple[bytes, ...], has_grain: bool
        ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
            return import_pieces.unpack_samples(
                (self.contents[each] for each in digests), has_grain
            )

        low, high = slots_of(first, last)
        found: list[Recording] = []
        wanted = (link for link in self.links if low <= link.slot <= high)
        for number, links in groupby(wanted, lambda link: link.number):
            by_series = groupby(links, lambda link: link.series)
            digests = {series: tuple(link.digest for link in own) for series, own in by_series}
            daily = (self.contents[each] for each in digests.pop(import_pieces.DAILY, ()))
            rows = ((self.series[series], own) for series, own in digests.items())
            series = tuple(_series(row, *samples(own, row.has_grain)) for row, own in rows)
            source, replaces = self.imports[number]
            found = with_added(found, Recording(source, series, *_daily(daily)), replaces)
        return found


def blocks_near_slots(slots: set[int]) -> list[DayBlock]:
    """Returns the blocks of days that pieces in these slots can change."""
    periods = ((slot * SLOT_MINUTES, (slot + 1) * SLOT_MINUTES - 1) for slot in slots)
    return blocks_near(periods, MARGIN_DAYS)


def slots_of(first: date, last: date) -> tuple[int, int]:
    """Returns the first and last slot that may hold anything of these dates."""
    start, end = in_any_zone(first, last)
    return start // SLOT_MINUTES, (end - 1) // SLOT_MINUTES


def _series(
    row: SeriesRow, starts: np.ndarray, values: np.ndarray, grain: np.ndarray | None
) -> Series:
    return Series(
        *(Signal(row.signal), row.span, starts, values, row.assumed_zone, grain),
        *(bool(row.from_phone), row.site, (row.first_start, row.length)),
    )


def _daily(contents: Iterable[bytes]) -> tuple[DailyTotals, dict[date, int]]:
    totals, starts = import_pieces.unpack_days(contents)
    days = {
        date.fromisoformat(day): {Total(name): value for name, value in of.items()}
        for day, of in totals.items()
    }
    return days, {date.fromisoformat(day): at for day, at in starts.items()}
