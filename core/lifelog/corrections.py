"""A table that gives a lower figure than the stored one. Merging alone would keep the larger."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from core.formatting import counted, long_date
from core.lifelog import clock
from core.lifelog.blocks import Between, blocks_of, part_of
from core.lifelog.merge import distinct, merge_totals
from core.lifelog.recording import Recording, Series, Signal, in_zone

ROUNDING = 0.51  # a table may have rounded what the device gave


@dataclass(frozen=True, order=True)
class ChangedFigure:
    """A stored figure that an import contradicts."""

    day: date
    time: str  # empty for a day's total
    what: str
    stored: float
    given: float

    def __str__(self) -> str:
        when = f"{long_date(self.day)} {self.time}".strip()
        return f"{self.what} on {when} from {self.stored:,.0f} to {self.given:,.0f}"


@dataclass(frozen=True)
class Lowered:
    count: int
    first: ChangedFigure

    def __str__(self) -> str:
        if self.count == 1:
            return f"The table would change {self.first}."
        return (
            f"The table would change {counted(self.count, 'stored figure')}, such as {self.first}."
        )


def lowered(stored: Between, new: Recording, zone: ZoneInfo) -> Lowered | None:
    """Returns the stored figures, for the same minutes or days, that `new` lowers. A heart rate
    counts if it differs either way, since merging does not choose between two by their size."""
    found = []
    for block in blocks_of([new]):
        dates = block.first, block.last
        earlier = [part_of(each, *dates, zone) for each in stored(*dates)]
        if earlier and (lower := _lowered(earlier, part_of(new, *dates, zone), zone)):
            found.append(lower)
    return Lowered(sum(each.count for each in found), found[0].first) if found else None


def _lowered(stored: Sequence[Recording], new: Recording, zone: ZoneInfo) -> Lowered | None:
    totals = merge_totals(stored)
    examples = [
        ChangedFigure(day, "", total.replace("_", " "), totals[day][total], value)
        for day, given in new.totals.items()
        for total, value in given.items()
        if value < totals.get(day, {}).get(total, 0) - ROUNDING
    ]
    count, earlier = len(examples), distinct(s for each in stored for s in each.series)
    for series in new.series:
        # A table may hold two devices, and the one that counted less corrects nothing.
        was, now = _greatest(earlier, series), _greatest(new.series, series)
        drop = abs(was - now) if series.signal is Signal.HEART_RATE else was - now
        differs = np.flatnonzero((drop > ROUNDING) & (series.values == now))
        count += len(differs)
        for at in differs[:1]:
            moment = clock.moment(int(series.starts[at]), zone)
            figures = float(was[at]), float(series.values[at])
            examples.append(
                ChangedFigure(moment.date(), f"{moment:%H:%M}", series.signal.label, *figures)
            )
    return Lowered(count, min(examples)) if count else None


def _greatest(others: Iterable[Series], series: Series) -> NDArray[np.float32]:
    """Returns the greatest of the others' values at each of this one's times, or NaN."""
    found = np.full(len(series.values), np.nan, np.float32)
    for other in others:
        for theirs, ours in _shared(other, series):
            found[ours] = np.fmax(found[ours], other.values[theirs])
    return found


def with_added(stored: Sequence[Recording], new: Recording, replaces: bool) -> list[Recording]:
    """Returns the recordings and `new`. If it `replaces`, its figures are written over theirs."""
    return [*(_corrected(each, new) if replaces else each for each in stored), new]


def _corrected(old: Recording, new: Recording) -> Recording:
    totals = {
        day: {total: new.totals.get(day, {}).get(total, value) for total, value in figures.items()}
        for day, figures in old.totals.items()
    }
    return replace(old, series=tuple(_overwritten(each, new) for each in old.series), totals=totals)


def _overwritten(old: Series, new: Recording) -> Series:
    values = old.values.copy()
    # The patient's zone may have been corrected between the two imports.
    for series in (in_zone(new, ZoneInfo(old.assumed_zone)) if old.assumed_zone else new).series:
        for theirs, ours in _shared(old, series):
            values[theirs] = series.values[ours]
    return replace(old, values=values)


def _shared(old: Series, new: Series) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Yields where each has the values that both give, if they give any."""
    alike = (old.signal, old.span) == (new.signal, new.span)
    if alike and old.starts[0] <= new.starts[-1] and new.starts[0] <= old.starts[-1]:
        places = old.starts.searchsorted(new.starts)
        ours = np.flatnonzero(old.starts.take(places, mode="clip") == new.starts)
        yield places[ours], ours
