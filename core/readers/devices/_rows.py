"""Reads a brand's rows of CSV or JSON, and batches them for the collector."""

import csv
import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from typing import IO, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.lifelog import clock
from core.lifelog.recording import Signal
from core.readers.numbers import is_blank
from core.readers.sample_collector import LayoutError, SampleCollector

LONGEST_LINE = 1 << 20
BATCH = 100_000
MOST_HELD = 10_000_000  # 19 years of minutes, in 240 MB
UNREADABLE = "that could not be read"

Row = dict[str, str]
Floats = NDArray[np.float64]
_Item = TypeVar("_Item")
Samples = Iterator[tuple[Signal, float, float, float, str]]  # with start, value, seconds and device
Parser = Callable[[_Item], Samples]


def separator(head: bytes, heading: bytes) -> str:
    """Returns what separates the cells of a file, from what follows one of its headings."""
    found = re.search(heading + rb'[" ]*([,;\t])', head, re.IGNORECASE)
    return found[1].decode() if found else ","


def cells(
    stream: IO[bytes], collector: SampleCollector, delimiter: str = ","
) -> Iterator[list[str]]:
    """Yields the cells of each line that is not blank."""
    lines = csv.reader(_lines(stream, collector), delimiter=delimiter, strict=True)
    return (line for line in lines if any(map(str.strip, line)))


def _lines(stream: IO[bytes], collector: SampleCollector) -> Iterator[str]:
    unreported = 0
    while line := stream.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise LayoutError("No export has a line this long.")
        unreported += len(line)
        if unreported >= LONGEST_LINE:
            collector.advance(unreported)
            unreported = 0
        yield line.decode(errors="replace").removeprefix("\ufeff")
    collector.advance(unreported)


def named(
    lines: Iterator[list[str]], collector: SampleCollector, names: list[str]
) -> Iterator[Row]:
    """Yields each line's cells by their headings' `names`."""
    while names and not names[-1]:
        names = names[:-1]
    short = False
    for line in lines:
        short = len(line) < len(names)
        if short or any(line[len(names) :]):  # its values may be under the wrong headings
            collector.set_aside(UNREADABLE)
        else:
            yield dict(zip(names, map(str.strip, line), strict=False))
    if short:
        raise LayoutError("The last row is cut off.")


def each(
    items: Iterable[_Item], collector: SampleCollector, take: Callable[[_Item], object]
) -> None:
    """Calls `take` on each item. A garbled row is counted, but a missing column fails the file."""
    for item in items:
        try:
            take(item)
        except (ValueError, TypeError, OverflowError):
            collector.set_aside(UNREADABLE)


def number(value: str | float | None) -> float:
    """Returns a value as a number, with NaN for a blank."""
    if value is None or value == "":
        return math.nan
    try:
        return float(value or 0)
    except ValueError:
        if is_blank(str(value)):
            return math.nan
        raise


def instant(text: str) -> float:
    """Returns seconds since 1970. A time without an offset is taken as it reads."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def zoned(text: str) -> float:
    """Returns seconds since 1970, for a brand whose times always have an offset."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise LayoutError("The time has no offset.")
    return moment.timestamp()


def day_of(seconds: float) -> date:
    """Returns the date of a time in seconds since 1970."""
    return date.fromordinal(clock.EPOCH.toordinal() + int(seconds // 86400))


def grid_seconds(starts: Floats) -> Floats:
    """Returns how long rows last where a brand does not say: a minute, or their wider grid.

    Each day is judged alone where it has enough rows, since an update can change the grid.
    """

    def grid(times: Floats) -> int:
        gaps = np.diff(np.unique(times))
        wide = (size for size in (3600, 1800, 900, 600, 300, 120) if not (gaps % size).any())
        return next(wide, 60) if len(gaps) else 60

    seconds = np.full(len(starts), float(grid(starts)))
    order = np.argsort(starts)
    for day in np.split(order, np.flatnonzero(np.diff(starts[order] // 86400)) + 1):
        if len(day) >= 8:
            seconds[day] = grid(starts[day])
    return seconds


class Batches:
    """Samples on their way to the collector.

    Steps and energy are held until `flush`, as the collector finds repeats only within a batch.
    """

    def __init__(self, collector: SampleCollector, *, local: bool = False) -> None:
        self._collector, self._local = collector, local
        self.phones: set[str] = set()  # the devices that are phones
        self._held: dict[tuple[Signal, str], array[float]] = {}

    def add(
        self, signal: Signal, start: float, value: float, seconds: float = 0, device: str = ""
    ) -> None:
        """Holds one sample, unless its value is missing."""
        if math.isnan(value):
            return
        if (held := self._held.get((signal, device))) is None:
            held = self._held[signal, device] = array("d")
        held.fromlist([start, value, seconds])  # all three or none
        if len(held) >= 3 * BATCH and not signal.adds_up:
            self._hand_over(signal, device)
        elif len(held) > 3 * MOST_HELD:
            raise UserError(
                f"This {self._collector.source} export has over {MOST_HELD:,} records of "
                f"{signal.label}. Export a shorter stretch of time."
            )

    def devices(self, signal: Signal) -> list[str]:
        """Returns the devices for which a signal is held."""
        return [device for held, device in self._held if held is signal]

    def take(self, signal: Signal, device: str = "") -> Floats:
        """Removes and returns starts, values and seconds, for a reader with more to do to them."""
        return np.asarray(self._held.pop((signal, device), ()), np.float64).reshape(-1, 3).T

    def flush(self) -> None:
        """Hands everything that is held to the collector."""
        for signal, device in list(self._held):
            self._hand_over(signal, device)

    def _hand_over(self, signal: Signal, device: str) -> None:
        starts, values, seconds = self.take(signal, device)
        phone = device in self.phones
        self._collector.add(
            signal, starts, values, seconds, local=self._local, device=device, phone=phone
        )


def add_rows(
    rows: Iterable[_Item], collector: SampleCollector, parse: Parser[_Item], local: bool = False
) -> None:
    """Adds the samples that `parse` finds in each row. A garbled row is counted and skipped."""
    batches = Batches(collector, local=local)

    def take(row: _Item) -> None:
        for sample in parse(row):
            batches.add(*sample)

    each(rows, collector, take)
    batches.flush()


class DailyFiles:
    """A file for each day, joined so that a walk over midnight is not taken for two devices'."""

    def __init__(self) -> None:
        self._days: dict[Signal, dict[date, Floats]] = {}

    def keep(self, signal: Signal, day: date, samples: Floats) -> None:
        """Holds a day's starts, values and seconds. Of two copies of a day, the fuller is kept."""
        days = self._days.setdefault(signal, {})
        days[day] = max(samples, days.get(day, samples), key=lambda each: each[1].sum())

    def hand_over(self, collector: SampleCollector, *, local: bool = False) -> None:
        """Adds every day to the collector. Call it once every file has been read."""
        for signal, days in self._days.items():
            starts, values, seconds = np.concatenate([days[day] for day in sorted(days)], axis=1)
            collector.add(signal, starts, values, seconds, local=local)
