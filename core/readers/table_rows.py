"""Gives a wearable table's rows their times and their people, whatever the rows hold."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.ids import id_key
from core.readers import samples
from core.readers.dates import NO_OFFSET, Times, read_times
from core.readers.layout import Layout
from core.readers.numbers import is_blank, read_id
from core.readers.options import ReadingOptions
from core.readers.samples import LONGEST_DAY, Rows, SampleFilter
from core.readers.table import Table

ZoneOf = Callable[[str], ZoneInfo]


class TableRows:
    """A table with its times parsed. `filter` counts what is set aside."""

    def __init__(
        self, table: Table, layout: Layout, options: ReadingOptions, times: Times | None = None
    ) -> None:
        self.table, self.layout, self.options = table, layout, options
        self.times = times = times or self._times(layout.date, layout.clock)
        self.usable = times.possible & samples.is_possible_time(times.seconds)
        self.filter = SampleFilter()
        self.filter.set_aside[samples.IMPOSSIBLE_DATE] += int((times.present & ~self.usable).sum())

    def _times(self, date: str, clock: str | None) -> Times:
        columns, options = self.table.columns, self.options
        clocks = columns[clock] if clock else None
        orders = options.order, self.layout.usual_order
        return read_times(self.table, columns[date], clocks, *orders, options.year)

    @cached_property
    def lengths(self) -> NDArray[np.int64] | None:
        """The minutes from each row's start to its end, if the table has an end column."""
        layout, start = self.layout, self.times
        if not layout.end:
            return None
        end = (
            self._times(layout.date, layout.end) if layout.clock else self._times(layout.end, None)
        )
        seconds = end.seconds - start.seconds - 60 * (end.offsets.astype(int) - start.offsets)
        if layout.clock:
            seconds[seconds < 0] += 86400  # it ends after midnight
        wrong = start.present & start.possible & ((seconds < 0) | (seconds > LONGEST_DAY * 60))
        if wrong.any():
            raise UserError(
                f"{self.table.place(int(wrong.argmax()))} must end within a day after it starts."
            )
        return np.maximum((seconds + 30) // 60, 1)

    @property
    def has_times_of_day(self) -> bool:
        """Whether any row has a time. Spreadsheets write a plain date with 00:00 after it."""
        return self.times.has_clock and bool((self.times.seconds[self.usable] % 86400).any())

    def moment(self, row: int) -> tuple[int, bool]:
        """Returns a row's time in seconds since 1970, and whether that is on the wearer's clock."""
        seconds, offset = int(self.times.seconds[row]), int(self.times.offsets[row])
        if offset == NO_OFFSET:
            return seconds, not self.layout.utc
        return seconds - 60 * offset, False

    def count_undated(self, values: Iterable[np.ndarray]) -> None:
        """Counts the rows that have any of these values and no date."""
        undated = [~np.isnan(column[~self.times.present]) for column in values]
        self.filter.set_aside["without a date"] += int(np.any(undated, axis=0).sum())

    def people(self) -> Iterator[tuple[str, Rows]]:
        """Yields each ID with its usable rows."""
        groups = list(self.grouped(np.flatnonzero(self.usable), self.layout.person))
        for person, rows in groups:
            if not person and len(groups) > 1:
                raise UserError(
                    f"{self.table.place(int(rows[0]))} has no ID. Fill it in on every row."
                )
            yield person or self.layout.person_in_name, rows

    def grouped(self, rows: Rows, key: str | None) -> Iterator[tuple[str, Rows]]:
        """Yields the rows that have each text in one column, whatever its letter case."""
        if not len(rows):
            return
        if key is None:
            yield "", rows
            return
        column = self.table.columns[key]
        texts = ["" if is_blank(text) else text.strip() for text in column.texts.to_pylist()]
        if key == self.layout.person:
            texts = [read_id(text, self.table.name) for text in texts]
        first: dict[str, int] = {}
        same = np.array(
            [
                first.setdefault(id_key(text, self.options.twins), code)
                for code, text in enumerate(texts)
            ],
            np.min_scalar_type(len(texts)),  # numpy sorts small types much faster
        )
        codes = same[column.codes[rows]]
        if (codes[1:] < codes[:-1]).any():
            order = np.argsort(codes, kind="stable")
            codes, rows = codes[order], rows[order]
        changes = np.flatnonzero(codes[1:] != codes[:-1]) + 1
        for start, group in zip([0, *changes], np.split(rows, changes), strict=True):
            yield texts[codes[start]], group
