"""Reads Fitbit's account export (Google Takeout): its JSON, newer CSVs and profile."""

import json
import re
from contextlib import suppress
from datetime import date, timedelta
from itertools import groupby
from typing import IO, Any
from zoneinfo import ZoneInfo

import numpy as np

from core.errors import UserError
from core.lifelog import clock
from core.lifelog.recording import Signal, Total
from core.readers.devices import HEAD_BYTES, _fitbit, _whole
from core.readers.devices._columns import numbers, stamps
from core.readers.devices._fitbit_clocks import WHOLE_DAY, Clocks
from core.readers.devices._fitbit_files import (
    COLUMNS,
    DATED_NAME,
    LEVELS,
    NAMELESS,
    UNUSED,
    kind_of,
)
from core.readers.devices._fitbit_logs import Logs
from core.readers.devices._table import BrandTable
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector
from core.readers.samples import IMPOSSIBLE_DATE, REPEATED, is_possible

NAME = "Fitbit"

_BEAT = re.compile(
    r'\{\n  "dateTime" : "(.{17})",\n  "value" : \{\n'
    r'    "bpm" : (\d+),\n    "confidence" : \d\n  \}\n\}'
)
_AS_EXPORTED = re.compile(rb"timestamp,(?!data)[a-z ]+(,data source)?\r?\n")
_PHONE = re.compile(r"phone|mobiletrack", re.IGNORECASE)
_DAILY = {
    f"{name}_minutes": level
    for name, level in zip(
        LEVELS, (_fitbit.SEDENTARY, _fitbit.LIGHT, _fitbit.MODERATE, _fitbit.VIGOROUS), strict=True
    )
}
_LABELS = {"SEDENTARY": 1, "LIGHTLY_ACTIVE": 2, "MODERATELY_ACTIVE": 3, "VERY_ACTIVE": 4}
_SIGNALS = {
    "heart_rate": Signal.HEART_RATE,
    "steps": Signal.STEPS,
    "calories": Signal.KCAL,
    "activity_level": Signal.DEVICE_LEVEL,
}
# Heart rate shows wear and the wearer's clock, so it is first. Of two layouts, the first outranks.
_ORDER = [
    *("profile.csv", "devices.csv"),
    *(
        f"{kind}.{layout}"
        for kind in (*_SIGNALS, "resting", "weight")
        for layout in ("csv", "json")
    ),
    *(f"{kind}.json" for kind in _DAILY),
    *(f"{kind}.{layout}" for kind in ("sleep", "exercise") for layout in ("json", "csv")),
    NAMELESS,
]
LONGEST_FILE = 32 * 86400
PHONE_RECORD_SECONDS = 600  # an iPhone saves its steps about this often


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Fitbit."""
    return bool(kind_of(name, head))


def claims_beside(name: str, head: bytes) -> bool:
    """Returns whether a file that came with Fitbit's is one of its tables of minutes, renamed."""
    return bool(kind_of(name, head, in_export=True))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Fitbit files to the collector."""
    by_kind: dict[str, list[ExportFile]] = {kind: [] for kind in (*_ORDER, UNUSED)}
    for file in files:
        by_kind[kind_of(file.name, file.head(HEAD_BYTES), in_export=True) or UNUSED].append(file)
    for file in by_kind.pop(UNUSED):
        collector.skip(file)
    account = _Account(collector)
    for kind, own in by_kind.items():
        for file in own:
            with collector.reading(file) as stream:
                account.read(file, kind, stream)
    account.active.add_to(collector)
    account.sleep.add_to(collector, account.clocks.zone_on)


class _Account:
    def __init__(self, collector: SampleCollector) -> None:
        self.collector = collector
        self.clocks, self.logs = Clocks(collector.zone), Logs(collector)
        self.active, self.sleep = _fitbit.ActiveMinutes(), _fitbit.SleepLogs()
        self.pulse_minutes: list[np.ndarray] = []
        self.in_tables: dict[Signal, list[tuple[float, float]]] = {each: [] for each in Signal}
        self.devices: set[str] = set()  # that are paired, or that gave steps

    @property
    def only_phone(self) -> bool:
        """Returns whether nothing but a phone can have given the rows that name no device."""
        phones = bool(self.devices) and all(map(_PHONE.search, self.devices))
        return phones and not self.pulse_minutes

    def read(self, file: ExportFile, kind: str, stream: IO[bytes]) -> None:
        """Reads one file of a kind that `kind_of` named."""
        subject, _, layout = kind.partition(".")
        if kind == NAMELESS:
            raise UserError(
                f"{file.name} has been renamed, and only the name says whether Fitbit's figures "
                "are steps or something else. Use the original, named like steps-2025-03-02.json."
            )
        if layout == "csv":
            self._read_csv(file, subject, stream)
        elif subject == "heart_rate":
            self._pulse(file.name, _whole.text(file, stream, self.collector))
        else:
            self._read_json(subject, _whole.load_json(file, stream, self.collector))

    def _read_csv(self, file: ExportFile, subject: str, stream: IO[bytes]) -> None:
        if subject == "profile":
            self._profile(BrandTable(file, self.collector, ["dateofbirth"], ["gender", "timezone"]))
        elif subject == "devices":
            paired = BrandTable(file, self.collector, ["devicetype"]).texts("devicetype")
            self.devices.update(filter(None, paired))
        elif subject == "exercise":
            self.logs.read_exercise_csv(file)
        elif subject == "sleep":
            self.sleep.add_other_stages(file, self.collector)
        else:
            key = COLUMNS["heart_rate" if subject == "resting" else subject]
            start, values, source, names = _columns(file, stream, key, self.collector)
            # Resting rates have the same headings as heart rate, and a row for each midnight.
            daily = subject == "heart_rate" and np.ptp(start) > 0 and not (start % 86400).any()
            if subject == "resting" or daily:
                self._resting(start, values)
            elif subject == "weight":
                self.logs.add_grams(start, values)
            else:
                self._table(_SIGNALS[subject], start, values, source, names)

    def _read_json(self, subject: str, rows: list[dict[str, Any]]) -> None:
        if subject == "sleep":
            self.sleep.note(rows, self.collector)
        elif subject == "exercise":
            self.logs.read_exercise_json(rows)
        elif subject == "weight":
            self.logs.read_weight_json(rows)
        else:
            start = stamps([row["dateTime"] for row in rows], _fitbit.STAMP)
            cells = [row["value"] for row in rows]
            values = numbers([cell["value"] for cell in cells] if subject == "resting" else cells)
            if subject == "resting":
                self._resting(start, values)
            elif subject == "steps":
                gap = self._gap(Signal.STEPS, start)
                for each in np.unique(gap[gap >= 0]):
                    self._steps(start[gap == each], values[gap == each], str(each))
            elif subject == "calories":
                self._calories(start, values)
            else:
                days = dict(zip(_dates(start), values.tolist(), strict=True))
                self.active.note(_DAILY[subject], days)
                self.collector.mark_file_used()

    def _profile(self, table: BrandTable) -> None:
        born = next((day for _, day in table.days("dateofbirth") if day != clock.EPOCH), None)
        self.collector.owner(born, table.texts("gender")[0].lower())
        with suppress(ValueError, LookupError, OSError):
            self.clocks.zones.append(ZoneInfo(table.texts("timezone")[0]))

    def _resting(self, start: np.ndarray, values: np.ndarray) -> None:
        for day, rate in zip(_dates(np.nan_to_num(start)), values.tolist(), strict=True):
            self.collector.total(day, Total.RESTING_HEART_RATE, rate)

    def _pulse(self, name: str, data: bytes) -> None:
        texts, rates = _pulse_rows(data)
        start, values = stamps(texts, _fitbit.STAMP), numbers(rates)
        if ends := _ends(start):
            if named := DATED_NAME.search(name.lower()):
                with suppress(ValueError):
                    self.clocks.ends[date.fromisoformat(named[2])] = ends
            elif ends[1] - ends[0] >= WHOLE_DAY:  # renamed, but its middle is the wearer's noon
                self.clocks.ends[clock.EPOCH + timedelta(sum(ends) / 2 // 86400)] = ends
        new = self._gap(Signal.HEART_RATE, start) >= 0
        self._beats(start[new], values[new], "")

    def _beats(self, start: np.ndarray, values: np.ndarray, device: str) -> None:
        self.collector.add(Signal.HEART_RATE, start, values, device=device)
        minutes = (start[(values > 0) & (np.abs(start) < 2**35)] / 60).astype(np.int32)
        if len(minutes):
            self.pulse_minutes.append(np.unique(minutes[np.diff(minutes, prepend=-1) != 0]))

    def _steps(self, start: np.ndarray, values: np.ndarray, device: str) -> None:
        """Adds steps, with zeros for the minutes that Fitbit left out though they have a pulse."""
        self.collector.add(Signal.STEPS, start, values, 60, device=device, phone=self.only_phone)
        if ends := _ends(start):
            first, last = ends[0] // 60, ends[1] // 60
            near = [own for own in self.pulse_minutes if own[0] <= last and own[-1] >= first]
            still = np.setdiff1d(np.concatenate([np.zeros(0), *near]), start // 60)
            still = still[(still > first) & (still < last)]
            self.collector.add(Signal.STEPS, still * 60, np.zeros(len(still)), 60, device=device)

    def _calories(self, wall: np.ndarray, values: np.ndarray) -> None:
        dated = ~np.isnan(wall)
        self.collector.set_aside(IMPOSSIBLE_DATE, int((~dated).sum()))
        wall, values = wall[dated], values[dated]
        minutes = wall.astype(np.int64) // 60
        days, which = np.unique(minutes // clock.DAY, return_inverse=True)
        zones = [self.clocks.zone_on(clock.EPOCH + timedelta(day)) for day in days.tolist()]
        reached = -np.inf
        for zone, stay in groupby(range(len(days)), zones.__getitem__):
            own = np.flatnonzero(np.isin(which, stayed := list(stay)))
            if isinstance(zone, ZoneInfo):
                own = own[_fitbit.on_the_clock(wall[own], zone, self.collector)]
                utc = clock.to_utc(minutes[own], zone) * 60.0
            else:
                utc = wall[own] - (zone.utcoffset(None) or timedelta()).total_seconds()
            fresh = utc > reached  # flying east, the new day starts before the old one ends
            self.collector.set_aside("in hours that travel skipped", int((~fresh).sum()))
            own, utc, reached = own[fresh], utc[fresh], utc.max(initial=reached)
            local = zone is self.collector.zone
            gap = self._gap(Signal.KCAL, utc)
            for each in np.unique(gap[gap >= 0]):
                new = gap == each
                start, kcal = (wall[own] if local else utc)[new], values[own][new]
                device = f"{stayed[0]} {each}"
                self.collector.add(Signal.KCAL, start, kcal, 60, local=local, device=device)

    def _gap(self, signal: Signal, start: np.ndarray) -> np.ndarray:
        """Returns how many CSVs end before each JSON row, or -1 if one of them has it already."""
        if not self.in_tables[signal]:
            return np.zeros(len(start), np.int64)
        firsts, lasts = np.sort(self.in_tables[signal], axis=0).T
        ended = np.searchsorted(lasts, start)
        inside = np.searchsorted(firsts, start, "right") > ended
        self.collector.set_aside("that the CSV files also hold", int(inside.sum()))
        return np.where(inside, -1, ended)

    def _table(
        self,
        signal: Signal,
        start: np.ndarray,
        values: np.ndarray,
        source: np.ndarray,
        names: list[str],
    ) -> None:
        if signal is Signal.STEPS and names == [""]:  # only a tracker's rows are on the minute
            source, names = (start % 60 > 0).astype(np.int64), ["", ""]
        counts = np.bincount(source)
        if signal is Signal.HEART_RATE:
            for each in np.flatnonzero(counts):
                self._beats(start[source == each], values[source == each], str(each))
        elif signal is Signal.STEPS:
            self.devices.update(filter(None, names))
            phones = np.array([bool(_PHONE.search(name)) for name in names])
            for each in np.flatnonzero(counts):
                times, steps = start[source == each], values[source == each]
                by_minute = not (times % 60).any()
                if by_minute and not phones[each] and each == (counts * ~phones).argmax():
                    self._steps(times, steps, str(each))
                else:
                    seconds = 60 if by_minute else _record_seconds(times, steps)
                    device, phone = str(each), bool(phones[each])
                    self.collector.add(signal, times, steps, seconds, device=device, phone=phone)
        else:
            # These run all day, so the main source is kept and the others only fill its gaps.
            sizes = np.where(is_possible(signal, values), values, -1)
            order = np.lexsort((-sizes, source, -counts[source]))
            kept = order[np.unique(start[order], return_index=True, equal_nan=False)[1]]
            self.collector.set_aside(REPEATED, len(start) - len(kept))
            self.collector.add(signal, start[kept], values[kept], 60, phone=self.only_phone)
        if ends := _ends(start):
            self.in_tables[signal].append(ends)


def _dates(start: np.ndarray) -> list[date]:
    return [clock.EPOCH + timedelta(each // 86400) for each in start.tolist()]


def _record_seconds(start: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Returns how long the records last that Fitbit copied from a phone, without their ends.

    Each runs until the next, for ten minutes at most, or for an hour if its steps need that.
    """
    times = np.append(np.unique(start[~np.isnan(start)]), np.inf)
    gap = times.take(np.searchsorted(times, start, "right"), mode="clip") - start
    usual = is_possible(Signal.STEPS, steps, PHONE_RECORD_SECONDS / 60)
    return np.fmin(gap, np.where(usual, PHONE_RECORD_SECONDS, 3600))


def _pulse_rows(data: bytes) -> tuple[list[str], list[Any]]:
    """Returns the stamps and rates, by splitting the text where it can.

    Nearly all of an export is these rows, and splitting is faster than making objects.
    """
    parts = _BEAT.split(data.decode("utf-8-sig"))
    between = parts[::3]
    if (between[0].strip(), between[-1].strip()) == ("[", "]") and set(between[1:-1]) <= {","}:
        return parts[1::3], parts[2::3]
    rows = json.loads(data)
    return [row["dateTime"] for row in rows], [row["value"]["bpm"] for row in rows]


def _ends(start: np.ndarray) -> tuple[float, float] | None:
    """Returns a file's first and last time, without strays that would stretch it over years."""
    known = start[~np.isnan(start)]
    if len(known) and np.ptp(known) > LONGEST_FILE:
        known = known[np.abs(known - np.median(known)) <= LONGEST_FILE]
    return (float(known.min()), float(known.max())) if len(known) else None


def _columns(
    file: ExportFile, stream: IO[bytes], key: str, collector: SampleCollector
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """Returns whole UTC seconds, values, a number for each row's source, and the sources' names."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    data = _whole.text(file, stream, collector)
    if _AS_EXPORTED.match(data):  # which is several times quicker to read than any table
        with suppress(pa.ArrowInvalid):
            types = {"f0": pa.timestamp("ns", "UTC"), "f1": pa.float64(), "f2": pa.string()}
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(
                    use_threads=False, skip_rows=1, autogenerate_column_names=True
                ),
                convert_options=arrow_csv.ConvertOptions(column_types=types),
            )
            start = (table["f0"].cast(pa.int64()).to_numpy() // 10**9).astype(np.float64)
            if table.num_columns == 2:
                return start, table["f1"].to_numpy(), np.zeros(len(start), np.int64), [""]
            coded = table["f2"].combine_chunks().dictionary_encode()
            return (
                start,
                table["f1"].to_numpy(),
                coded.indices.to_numpy(),
                coded.dictionary.to_pylist(),
            )
    saved = BrandTable(file, collector, ["timestamp", key], ["datasource"])
    start = saved.times("timestamp")[0]
    if key == "level":
        values = np.array([_LABELS.get(text, -1) if text else np.nan for text in saved.texts(key)])
    else:
        values = saved.numbers(key, whole=key in ("steps", "weightgrams"))
    dated = ~np.isnan(start)
    names, source = np.unique(np.array(saved.texts("datasource"))[dated], return_inverse=True)
    return start[dated], values[dated], source, names.tolist()
