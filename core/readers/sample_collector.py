"""What a device reader hands its samples to. It checks, counts and bins them, so readers do not."""

import csv
import json
import sqlite3
import struct
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from typing import IO
from xml.parsers.expat import ExpatError
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike

from core.errors import AmbiguousDatesError, UserError, fault_of
from core.lifelog import clock
from core.lifelog.merge import joined
from core.lifelog.recording import DailyTotals, Recording, Series, Signal, Total
from core.readers import intervals
from core.readers.file_report import FileReport, FileStatus, Owner
from core.readers.files import ExportFile
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.table_samples import EARLIEST, LARGEST_TOTAL, LONGEST_DAY, POSSIBLE, plausible

EXACT_SECONDS = 90  # a record this short is as good as a minute
_DAMAGED = (json.JSONDecodeError, SyntaxError, ExpatError, csv.Error, sqlite3.DatabaseError)
# A file in a layout that a reader does not expect raises these, and so does a fault in the reader.
_UNEXPECTED = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError),
    struct.error,
)
_Chunk = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # minutes, sums, weights, grain


class LayoutError(ValueError):
    """A reader has found that its file is cut off or is laid out wrongly."""


class SampleCollector:
    """One format's files. Exports of this kind hold one person, so no IDs are involved."""

    def __init__(
        self,
        source: str,
        zone: ZoneInfo,
        advance: Callable[[int], None],
        hints: ReadingOptions = DEFAULT_OPTIONS,
    ) -> None:
        self.source = source
        self.order = hints.order
        self.count_rule = hints.count_rule or "choi"  # for non-wear in accelerometer counts
        self.zone = zone  # the patient's
        self.advance = advance  # call with the bytes just read; it raises when cancelled
        self._reports: list[FileReport] = []
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._chunks: dict[tuple[Signal, str, bool], list[_Chunk]] = defaultdict(list)
        self._totals: DailyTotals = {}
        self._set_aside: Counter[str] = Counter()
        self._owner, self._helps = Owner(), False

    @contextmanager
    def reading(self, file: ExportFile) -> Iterator[IO[bytes]]:
        """If the block fails, the file is reported, nothing of it is kept, and the rest go on."""
        self._start_afresh()
        self.advance(0)
        try:
            with file.open() as stream:
                yield stream
        except AmbiguousDatesError:
            raise
        except UserError as error:
            self._reports.append(FileReport(file.name, FileStatus.FAILED, str(error)))
        except (LayoutError, *_DAMAGED):
            message = (
                f"{file.name} is cut off, or not laid out as {self.source} writes it. Export it "
                "again."
            )
            self._reports.append(FileReport(file.name, FileStatus.FAILED, message))
        except _UNEXPECTED as error:
            message = (
                f"StrideRx could not read {file.name}. It may be a layout of {self.source} that "
                f"StrideRx does not know, or a fault in StrideRx. Report: {fault_of(error)}."
            )
            self._reports.append(FileReport(file.name, FileStatus.FAILED, message))
        else:
            self._reports.append(self._report(file.name))
        self._start_afresh()

    def skip(self, file: ExportFile, why: str) -> None:
        self._reports.append(FileReport(file.name, FileStatus.SKIPPED, f"{file.name} {why}"))

    def mark_file_used(self) -> None:
        """This file is used, though what it holds is added with other files' later."""
        self._helps = True

    def owner(self, birth_date: date | None = None, sex: str | None = None) -> None:
        self._owner, self._helps = (
            Owner(birth_date, sex if sex in ("female", "male") else None),
            True,
        )

    def set_aside(self, why: str, count: int = 1) -> None:
        """`why` completes "Set aside 3 …", such as "with an impossible date"."""
        self._set_aside[why] += count

    def total(self, day: date, total: Total, value: float) -> None:
        """The largest of a day's totals is kept."""
        if not EARLIEST // 86400 <= (day - clock.EPOCH).days <= time.time() // 86400 + 2:
            self.set_aside("with an impossible date")
        elif not 0 <= value <= LARGEST_TOTAL.get(total, LONGEST_DAY):
            self.set_aside("with an impossible value")
        else:
            of_day = self._totals.setdefault(day, {})
            of_day[total] = max(float(value), of_day.get(total, 0))

    def add(
        self,
        signal: Signal,
        starts: ArrayLike,
        values: ArrayLike,
        seconds: ArrayLike = 0,
        *,
        local: bool = False,
        device: str = "",
    ) -> None:
        """Samples in any order. Call it with large batches, as often as memory needs.

        `starts` are seconds since 1970: in UTC or, if `local`, as the wearer's clock read.
        `seconds` is how long each value covers, and 0 for an instant. Steps and energy are shared
        out over their minutes. Values from one `device` add up, apart from repeated rows in a
        batch; those from two never do. A device's name is not stored.
        """
        start, value = np.asarray(starts, np.float64), np.asarray(values, np.float64)
        length = np.broadcast_to(np.asarray(seconds, np.float64), start.shape)
        rows = self._plausible(signal, start, value, length)
        if not len(rows):
            return
        start, value, length = start[rows], value[rows], length[rows]
        if local:
            whole = start.astype(np.int64)
            start = start + 60 * (
                clock.to_utc(whole // 60, self.zone, intervals.second_pass(whole, self.zone))
                - whole // 60
            )
        if signal.adds_up and (np.diff(start) <= 0).any():
            distinct = np.unique(np.column_stack([start, length, value]), axis=0)
            self.set_aside("repeated", len(start) - len(distinct))
            start, length, value = distinct.T
        self._chunks[signal, device, local].append(_by_minute(signal, start, value, length))

    def _plausible(
        self, signal: Signal, start: np.ndarray, value: np.ndarray, length: np.ndarray
    ) -> np.ndarray:
        given = ~np.isnan(value) & ((value != 0) | (signal is not Signal.HEART_RATE))
        timely = plausible(start) & (length >= 0) & (length <= LONGEST_DAY * 60)
        low, high = POSSIBLE[signal]
        possible = (value >= low) & (
            value <= high * (np.maximum(length / 60, 1) if signal.adds_up else 1)
        )
        self.set_aside("with an impossible date", int((given & ~timely).sum()))
        self.set_aside("with an impossible value", int((given & timely & ~possible).sum()))
        return np.flatnonzero(given & timely & possible)

    def reports(self) -> list[FileReport]:
        """Whatever was added outside a `reading` block goes with the first file that was used."""
        rest = self._report("")
        used = [at for at, each in enumerate(self._reports) if each.outcome is FileStatus.USED]
        if used:
            first = self._reports[used[0]]
            parts = [*first.recordings.values(), *rest.recordings.values()]
            message = " ".join([first.message, *self._notes()])
            self._reports[used[0]] = replace(
                first, recordings={"": joined(parts)} if parts else {}, message=message
            )
        return self._reports

    def _notes(self) -> list[str]:
        return [f"Set aside {count:,} {why}." for why, count in (+self._set_aside).items()]

    def _report(self, name: str) -> FileReport:
        series = []
        for signal, device, local in list(self._chunks):
            chunks = self._chunks.pop((signal, device, local))
            minutes, sums, weights, grain = (
                chunks[0]
                if len(chunks) == 1
                else _gathered(*map(np.concatenate, zip(*chunks, strict=True)))
            )
            values = (sums if signal.adds_up else sums / weights).astype(np.float32)
            zone = self.zone.key if local else None
            series.append(
                Series(signal, 1, minutes, values, zone, grain if grain.max() > 1 else None)
            )
        if not (series or self._totals or self._helps):
            return FileReport(
                name,
                FileStatus.SKIPPED,
                " ".join([f"{name} holds nothing StrideRx uses.", *self._notes()]),
            )
        recordings = (
            {"": Recording(self.source, tuple(series), self._totals)}
            if series or self._totals
            else {}
        )
        return FileReport(
            name,
            FileStatus.USED,
            " ".join([f"{name}: {self.source}.", *self._notes()]),
            recordings,
            self._owner,
        )


def _by_minute(signal: Signal, start: np.ndarray, value: np.ndarray, length: np.ndarray) -> _Chunk:
    first = (start // 60).astype(np.int32)
    grain = np.where(length <= EXACT_SECONDS, 1, np.ceil(length / 60)).astype(np.int16)
    count = np.maximum(np.ceil((start + length) / 60).astype(np.int32) - first, 1)
    if count.max() == 1:
        return _gathered(first, value, np.ones(len(value)), grain)
    row = np.repeat(np.arange(len(start)), count)
    minutes = first[row] + (
        np.arange(len(row)) - np.repeat(np.cumsum(count) - count, count)
    ).astype(np.int32)
    inside = np.minimum((start + length)[row], minutes * 60.0 + 60) - np.maximum(
        start[row], minutes * 60.0
    )
    share = (
        np.where(length[row] > 0, inside / np.maximum(length[row], 1e-9), 1)
        if signal.adds_up
        else 1
    )
    return _gathered(minutes, value[row] * share, np.ones(len(row)), grain[row])


def _gathered(
    minutes: np.ndarray, sums: np.ndarray, weights: np.ndarray, grain: np.ndarray
) -> _Chunk:
    """One entry a minute."""
    if (np.diff(minutes) < 0).any():
        order = np.argsort(minutes, kind="stable")
        minutes, sums, weights, grain = minutes[order], sums[order], weights[order], grain[order]
    firsts = np.flatnonzero(np.diff(minutes, prepend=-1))
    totals = (np.add.reduceat(each, firsts).astype(np.float32) for each in (sums, weights))
    return minutes[firsts], next(totals), next(totals), np.maximum.reduceat(grain, firsts)
