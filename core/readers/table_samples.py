"""From a table's rows to each person's series and daily totals."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.ids import id_key
from core.lifelog import clock
from core.lifelog.merge import joined
from core.lifelog.recording import DailyTotals, Recording, Series, Signal, Total, binned
from core.readers import intervals
from core.readers.dates import NO_OFFSET, read_times
from core.readers.layout import Layout
from core.readers.numbers import is_blank, read_id, read_numbers
from core.readers.options import DateOrder, ReadingOptions
from core.readers.table import Table

ZoneOf = Callable[[str], ZoneInfo]
Rows = NDArray[np.intp]

# What a body can do, per minute where the signal adds up. Anything else is a device's fault.
POSSIBLE = {
    Signal.HEART_RATE: (20, 250),
    Signal.STEPS: (0, 350),
    Signal.KCAL: (0, 50),
    Signal.DEVICE_LEVEL: (1, 4),
    Signal.ASLEEP: (0, 1),
    Signal.WORN: (0, 1),
}
LARGEST_TOTAL = {Total.STEPS: 200_000, Total.KCAL: 20_000}
LONGEST_DAY = 1500
EARLIEST = 20 * 365 * 86400  # 1990
# Up to this many odd rows, or this share of them, are slips. More means a misread table.
FEW_ROWS, SMALL_SHARE = 2, 0.02
_AS_TOTAL = {Signal.STEPS: Total.STEPS, Signal.KCAL: Total.KCAL}


def plausible(seconds: np.ndarray) -> np.ndarray:
    """Which times a wearable could have written: from 1990 to two days ahead."""
    return (seconds >= EARLIEST) & (seconds < time.time() + 2 * 86400)


@dataclass
class Samples:
    recordings: dict[str, Recording] = field(default_factory=dict)  # "" if no one is named
    set_aside: Counter[str] = field(default_factory=Counter)


def read_samples(table: Table, layout: Layout, zone_of: ZoneOf, hints: ReadingOptions) -> Samples:
    sheet = _Sheet(table, layout, hints)
    found = Samples()
    for person, own in sheet.people():
        parts = [
            sheet.recording(rows, zone_of(person)) for _, rows in sheet.grouped(own, layout.device)
        ]
        if (whole := joined(parts)).series or whole.totals:
            found.recordings[person] = whole
    found.set_aside = +sheet.set_aside
    return found


class _Sheet:
    """A table with its times and numbers parsed."""

    def __init__(self, table: Table, layout: Layout, hints: ReadingOptions) -> None:
        order, self.twins = hints.order, hints.twins
        self.table, self.layout, columns = table, layout, table.columns
        clocks = columns[layout.clock] if layout.clock else None
        self.times = times = read_times(
            table, columns[layout.date], clocks, order, layout.usual_order
        )
        self.values = {
            key: read_numbers(table, columns[key], whole="step" in key).astype(np.float32)
            for key in layout.value_keys()
        }
        self.lengths = self._lengths(order) if layout.end else None
        last = self.values.get(next((key for key in reversed(table.keys) if key), ""))
        ends_blank = last is not None and times.present[-1] and np.isnan(last[-1])
        if layout.machine_written and ends_blank and not table.ends_cleanly:
            raise UserError(f"{table.place(len(table) - 1)} is cut off. Export or copy it again.")

        self.usable = times.possible & plausible(times.seconds)
        undated = [~np.isnan(column[~times.present]) for column in self.values.values()]
        self.set_aside = Counter(
            {
                "with an impossible date": int((times.present & ~self.usable).sum()),
                "without a date": int(np.any(undated, axis=0).sum()),
            }
        )

    def _lengths(self, order: DateOrder | None) -> NDArray[np.int64]:
        """Minutes from each row's start to its end."""
        columns, start = self.table.columns, self.times
        end_column = columns[str(self.layout.end)]
        if self.layout.clock:
            end = read_times(self.table, columns[self.layout.date], end_column, order)
        else:
            end = read_times(self.table, end_column, None, order)
        seconds = end.seconds - start.seconds - 60 * (end.offsets.astype(int) - start.offsets)
        seconds += 86400 * (seconds < 0) * bool(self.layout.clock)
        wrong = start.present & start.possible & ((seconds < 0) | (seconds > LONGEST_DAY * 60))
        if wrong.any():
            raise UserError(
                f"{self.table.place(int(wrong.argmax()))} must end within a day after it starts."
            )
        return np.maximum((seconds + 30) // 60, 1)

    def people(self) -> Iterator[tuple[str, Rows]]:
        groups = list(self.grouped(np.flatnonzero(self.usable), self.layout.person))
        for person, rows in groups:
            if not person and len(groups) > 1:
                raise UserError(
                    f"{self.table.place(int(rows[0]))} has no ID. Fill it in on every row."
                )
            yield person or self.layout.person_in_name, rows

    def grouped(self, rows: Rows, key: str | None) -> Iterator[tuple[str, Rows]]:
        """Rows by their text in one column, whatever its letter case."""
        if key is None or not len(rows):
            yield from [("", rows)] * bool(len(rows))
            return
        column = self.table.columns[key]
        texts = ["" if is_blank(text) else text.strip() for text in column.texts.to_pylist()]
        if key == self.layout.person:
            texts = [read_id(text, self.table.name) for text in texts]
        first: dict[str, int] = {}
        same = np.array(
            [first.setdefault(id_key(text, self.twins), code) for code, text in enumerate(texts)]
        )
        codes = same[column.codes[rows]]
        order = np.argsort(codes, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            yield texts[codes[group[0]]], rows[group]

    def recording(self, rows: Rows, zone: ZoneInfo) -> Recording:
        if self.times.seconds[rows[0]] > self.times.seconds[rows[-1]]:
            rows = rows[::-1]
        if self.layout.totals or self._is_daily(rows):
            return Recording(self.layout.source, totals=self._totals(rows, zone))
        return Recording(self.layout.source, tuple(self._series(rows, zone)))

    def _is_daily(self, rows: Rows) -> bool:
        seconds, steps = self.times.seconds[rows], self.layout.signals.get(Signal.STEPS)
        if self.lengths is not None:
            return bool(self.lengths[rows].min() >= 23 * 60) or not self.times.has_clock
        if not self.times.has_clock:
            return True
        if self.layout.machine_written or not any(signal.adds_up for signal in self.layout.signals):
            return False
        lone = (
            len(rows) == 1 and steps and self.values[steps[0]][rows[0]] > POSSIBLE[Signal.STEPS][1]
        )
        return bool(lone) or intervals.once_a_day(seconds)

    def _totals(self, rows: Rows, zone: ZoneInfo) -> DailyTotals:
        keys = self.layout.totals or {
            _AS_TOTAL[signal]: names[0]
            for signal, names in self.layout.signals.items()
            if signal.adds_up
        }
        if not keys:
            raise UserError(
                f"{self.table.name} gives heart rate without a time of day, so it cannot be placed."
            )
        wall = self.times.seconds[rows] // 60
        in_utc = self.layout.utc or (self.times.offsets[rows] == 0).all()
        if in_utc and (wall % clock.DAY).any():  # midnight in UTC is just a way to write a date
            wall = clock.to_wall(wall, zone)
        totals: DailyTotals = {}
        for total, key in keys.items():
            values = self.values[key][rows]
            keep = self._possible(rows, key, values, 0, LARGEST_TOTAL.get(total, LONGEST_DAY))
            for at in self._once_each(rows, key, values, wall // clock.DAY, keep).tolist():
                day = clock.EPOCH + timedelta(int(wall[at]) // clock.DAY)
                totals.setdefault(day, {})[total] = float(values[at])
        return totals

    def _series(self, rows: Rows, zone: ZoneInfo) -> Iterator[Series]:
        layout, seconds, offsets = self.layout, self.times.seconds[rows], self.times.offsets[rows]
        wall = seconds // 60
        naive = (offsets == NO_OFFSET) & (not layout.utc)
        utc = wall - np.where(offsets == NO_OFFSET, 0, offsets)
        if naive.any():
            utc = np.where(
                naive, clock.to_utc(wall, zone, intervals.second_pass(seconds, zone)), utc
            )
        # Rows are repeats only if clock and instant both match: a skipped hour shares its instants.
        stamps = (utc * 60 + seconds % 60) * 4096 + np.where(naive, wall - utc, 0) + 2048

        days = wall // clock.DAY
        for signal, keys in layout.signals.items():
            across = np.arange(len(keys))  # a wide file has a column for each minute
            minutes = (utc[:, None] + across).ravel() if keys[1:] else utc
            values = self._decoded(signal, rows)
            spans = self._spans(signal, rows, minutes, days, ~np.isnan(values))
            low, high = POSSIBLE[signal]
            keep = self._possible(
                rows, keys[0], values, low, high * (spans if signal.adds_up else 1)
            )
            if signal.adds_up:
                if "total" in keys[0] and not layout.machine_written:
                    self._refuse_running_total(keys[0], values[keep], minutes[keep])
                own = (stamps[:, None] + across * 60 * 4096).ravel() if keys[1:] else stamps
                keep = self._once_each(rows, keys[0], values, own, keep)
            kept_spans = spans[keep]
            for span in np.flatnonzero(np.bincount(kept_spans)).tolist():
                part = keep[kept_spans == span]
                yield binned(
                    signal, span, minutes[part], values[part], zone.key if naive.all() else None
                )

    def _decoded(self, signal: Signal, rows: Rows) -> NDArray[np.float32]:
        columns = [self.values[key][rows] for key in self.layout.signals[signal]]
        values = np.stack(columns, axis=1).ravel() if columns[1:] else columns[0]
        if signal is Signal.DEVICE_LEVEL:
            return values + self.layout.level_shift
        if signal is Signal.HEART_RATE:
            return np.where(values == 0, np.float32("nan"), values)  # 0 is "no reading"
        if codes := self.layout.codes:
            return np.select([values == code for code in codes], [*codes.values()], np.nan)
        return values

    def _spans(
        self,
        signal: Signal,
        rows: Rows,
        minutes: NDArray[np.int64],
        days: NDArray[np.int64],
        known: NDArray[np.bool_],
    ) -> NDArray[np.int64]:
        if self.lengths is not None:
            return self.lengths[rows]
        spans = np.full(len(minutes), self.layout.span or 1)
        if self.layout.span is None and signal is Signal.HEART_RATE:
            spans[:] = intervals.pulse_span(minutes, beside_totals=len(self.layout.signals) > 1)
        elif self.layout.span is None:
            spans[known] = intervals.total_spans(minutes[known], days[known])
        return spans

    def _possible(
        self, rows: Rows, key: str, values: np.ndarray, low: float, high: np.ndarray | float
    ) -> Rows:
        possible, known = (values >= low) & (values <= high), ~np.isnan(values)
        wrong = known & ~possible
        # Devices write 255 or -1 for "no reading", so only totals can show a misread table.
        if (
            "step" in key
            and not self.layout.machine_written
            and _many(wrong & (values > 0), 5 * known.sum())
        ):
            raise UserError(
                f"{self.table.place(int(rows[wrong.argmax()]))}: {values[wrong.argmax()]:,.0f} "
                "steps cannot fit its interval, nor can many others. If they are running totals, "
                "or cover longer stretches, give each interval's own steps and an end column."
            )
        self.set_aside["with an impossible value"] += int(wrong.sum())
        return np.flatnonzero(possible)

    def _refuse_running_total(self, key: str, values: np.ndarray, minutes: np.ndarray) -> None:
        rises = np.diff(values)[np.diff(minutes) < 6 * 60]
        if (rises > 0).sum() > FEW_ROWS and (rises < 0).sum() <= np.ptp(minutes) // clock.DAY + (
            np.ptp(minutes) > 12 * 60
        ):
            heading = self.table.columns[key].heading
            raise UserError(
                f"{self.table.name}: “{heading}” looks like a running total. Give each interval's "
                "own count, under “steps”."
            )

    def _once_each(
        self, rows: Rows, key: str, values: np.ndarray, stamps: np.ndarray, keep: Rows
    ) -> Rows:
        """Of rows with one time, the largest. Many such rows are more than repeats."""
        if (np.diff(stamps[keep]) > 0).all():
            return keep
        keep = keep[np.lexsort((-values[keep], stamps[keep]))]
        again = np.diff(stamps[keep], prepend=-1) == 0
        odd = again & (
            (np.diff(values[keep], prepend=0) != 0) | (np.roll(again, 1) & np.roll(again, 2))
        )
        if not self.layout.machine_written and _many(odd, len(keep)):
            raise UserError(
                f"{self.table.place(int(rows[keep[odd.argmax()]]))} is one of many with the same "
                f"time as another, but its own “{self.table.columns[key].heading}”. Add the exact "
                "time, or a patient_id or device column, to tell them apart."
            )
        self.set_aside["repeated"] += int(again.sum())
        return keep[~again]


def _many(odd: NDArray[np.bool_], among: int | np.integer) -> bool:
    return bool(odd.sum() > max(FEW_ROWS, SMALL_SHARE * among))
