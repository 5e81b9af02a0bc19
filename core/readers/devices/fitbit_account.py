"""Reads Fitbit's account export (Google Takeout): its JSON, newer CSVs and profile."""

import csv
import io
import json
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Signal
from core.readers.devices import HEAD_BYTES, _fitbit, _whole
from core.readers.devices._columns import numbers, stamps
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector
from core.readers.samples import IMPOSSIBLE_DATE, REPEATED, is_possible

NAME = "Fitbit"

_STAMP = "MM/DD/YY hh:mm:ss"
_ROWS = re.compile(
    rb'\s*\[\s*\{\s*"dateTime"\s*:\s*"\d\d/\d\d/\d\d [\d:]{8}"\s*,\s*"value"\s*:\s*(\{\s*"bpm")?'
)
_BEAT = re.compile(
    r'\{\n  "dateTime" : "(.{17})",\n  "value" : \{\n'
    r'    "bpm" : (\d+),\n    "confidence" : \d\n  \}\n\}'
)
_LOGS = re.compile(rb'\s*\[\s*\{\s*"logId"\s*:\s*\d+\s*,\s*"dateOfSleep"')
_TABLE = re.compile(
    rb"timestamp,(beats per minute|steps|calories|level)(,data source)?\r?\n[\d-]{10}T[\d:.]+Z,"
)
_NAMED = re.compile(r"([a-z_]+)[-_](\d{4}-\d\d-\d\d)")
_COLUMNS = {
    b"beats per minute": "heart_rate",
    b"steps": "steps",
    b"calories": "calories",
    b"level": "activity_level",
}
_DAILY = {
    "sedentary_minutes": _fitbit.SEDENTARY,
    "lightly_active_minutes": _fitbit.LIGHT,
    "moderately_active_minutes": _fitbit.MODERATE,
    "very_active_minutes": _fitbit.VIGOROUS,
}
_LABELS = {"SEDENTARY": 1, "LIGHTLY_ACTIVE": 2, "MODERATELY_ACTIVE": 3, "VERY_ACTIVE": 4}
_SIGNALS = {
    "heart_rate": Signal.HEART_RATE,
    "steps": Signal.STEPS,
    "calories": Signal.KCAL,
    "activity_level": Signal.DEVICE_LEVEL,
}
# Heart rate shows wear and the wearer's clock, so it is first. A CSV outranks the same in JSON.
_ORDER = [
    "profile.csv",
    *(f"{kind}.{layout}" for kind in _SIGNALS for layout in ("csv", "json")),
    *(f"{kind}.json" for kind in (*_DAILY, "sleep")),
]
_UNUSED = "unused"
QUARTER_HOUR = 900
LONGEST_FILE = 32 * 86400
NEARBY_DAYS = (0, -1, 1, -2, 2, -3, 3)


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Fitbit."""
    return bool(_kind(name, head))


def _kind(name: str, head: bytes) -> str:
    head = head.removeprefix(b"\xef\xbb\xbf")
    named = found[1] if (found := _NAMED.match(name.lower())) else ""
    if rows := _ROWS.match(head):
        # Steps, calories, distance and altitude all look alike inside.
        if rows[1]:
            return "heart_rate.json"
        return f"{named}.json" if named in ("steps", "calories", *_DAILY) else _UNUSED
    if _LOGS.match(head):
        return "sleep.json"
    if table := _TABLE.match(head):
        kind = _COLUMNS[table[1]]
        if "resting" in name.lower():  # one figure a day, under the same headings
            return _UNUSED
        # Without its last column, only the name tells it from anyone's table.
        return f"{kind}.csv" if table[2] or named == kind else ""
    headings = set(head.partition(b"\n")[0].strip().split(b","))
    profile = {b"date_of_birth", b"member_since", b"stride_length_walking"} <= headings
    return "profile.csv" if profile else ""


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Fitbit files to the collector."""
    by_kind: dict[str, list[ExportFile]] = {kind: [] for kind in (*_ORDER, _UNUSED)}
    for file in files:
        with file.open() as stream:
            by_kind[_kind(file.name, stream.read(HEAD_BYTES))].append(file)
    for file in by_kind.pop(_UNUSED):
        collector.skip(file, "is not named as a Fitbit file that StrideRx uses.")
    account = _Account(collector)
    for kind, own in by_kind.items():
        for file in own:
            with collector.reading(file) as stream:
                account.read(file.name, kind, _whole.text(file, stream, collector))
    account.active.add_to(collector)
    account.sleep.add_to(collector, account.clocks.zone_on)


class _Clocks:
    """Calories and sleep are on the clock of wherever the wearer was, which no file names.

    A heart-rate file holds one such day in UTC, so its two ends show the offset.
    """

    def __init__(self, home: ZoneInfo) -> None:
        self.zones: list[tzinfo] = [home]
        self.ends: dict[date, tuple[float, float]] = {}

    def zone_on(self, day: date) -> tzinfo:
        """Returns the zone that the wearer's clock most likely kept on a day."""
        shown = next(filter(None, (self._shown(day + timedelta(n)) for n in NEARBY_DAYS)), None)
        likely = [shown, *self.zones] if shown else self.zones
        return next((zone for zone in likely if self._fits(zone, day)), likely[0])

    def _fits(self, zone: tzinfo, day: date) -> bool:
        if day not in self.ends:
            return True
        first, last = self.ends[day]
        return _midnight(day, zone) <= first and last < _midnight(day + timedelta(1), zone)

    def _shown(self, day: date) -> tzinfo | None:
        """Returns the zone that a day shows, which is sure only if it was worn all day."""
        first, last = self.ends.get(day, (0, 0))
        if last - first < 86400 - QUARTER_HOUR:
            return None
        offset = (day - clock.EPOCH).days * 86400 - first // QUARTER_HOUR * QUARTER_HOUR
        fixed = [timezone(timedelta(seconds=offset))] if abs(offset) <= 14 * 3600 else []
        return next((zone for zone in (*self.zones, *fixed) if self._fits(zone, day)), None)


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


class _Account:
    def __init__(self, collector: SampleCollector) -> None:
        self.collector = collector
        self.clocks = _Clocks(collector.zone)
        self.active, self.sleep = _fitbit.ActiveMinutes(), _fitbit.SleepLogs()
        self.pulse_minutes: list[np.ndarray] = []
        self.in_tables: dict[Signal, list[tuple[float, float]]] = {each: [] for each in Signal}

    def read(self, name: str, kind: str, data: bytes) -> None:
        """Reads one file of a kind that `_kind` named."""
        subject, layout = kind.split(".")
        if subject == "profile":
            self._profile(data)
        elif layout == "csv":
            self._table(_SIGNALS[subject], data)
        elif subject == "sleep":
            self.sleep.note(json.loads(data), self.collector)
        elif subject == "heart_rate":
            self._pulse(name, data)
        else:
            rows = json.loads(data)
            start = stamps([row["dateTime"] for row in rows], _STAMP)
            values = numbers([row["value"] for row in rows])
            if subject == "steps":
                gap = self._gap(Signal.STEPS, start)
                for each in np.unique(gap[gap >= 0]):
                    self._steps(start[gap == each], values[gap == each], str(each))
            elif subject == "calories":
                self._calories(start, values)
            else:
                days = (clock.EPOCH + timedelta(each // 86400) for each in start.tolist())
                self.active.note(_DAILY[subject], dict(zip(days, values.tolist(), strict=True)))
                self.collector.mark_file_used()

    def _profile(self, data: bytes) -> None:
        profile: Any = next(csv.DictReader(io.StringIO(data.decode("utf-8-sig", "replace"))), {})
        born = None
        with suppress(ValueError):
            born = date.fromisoformat(profile["date_of_birth"])
        self.collector.owner(born, (profile.get("gender") or "").lower())
        with suppress(ValueError, LookupError, OSError):
            self.clocks.zones.append(ZoneInfo(profile.get("timezone") or ""))

    def _pulse(self, name: str, data: bytes) -> None:
        texts, rates = _pulse_rows(data)
        start, values = stamps(texts, _STAMP), numbers(rates)
        if (named := _NAMED.match(name.lower())) and (ends := _ends(start)):
            with suppress(ValueError):
                self.clocks.ends[date.fromisoformat(named[2])] = ends
        new = self._gap(Signal.HEART_RATE, start) >= 0
        self._beats(start[new], values[new], "")

    def _beats(self, start: np.ndarray, values: np.ndarray, device: str) -> None:
        self.collector.add(Signal.HEART_RATE, start, values, device=device)
        minutes = (start[(values > 0) & (np.abs(start) < 2**35)] / 60).astype(np.int32)
        if len(minutes):
            self.pulse_minutes.append(np.unique(minutes[np.diff(minutes, prepend=-1) != 0]))

    def _steps(self, start: np.ndarray, values: np.ndarray, device: str) -> None:
        """Adds steps, with zeros for the minutes that Fitbit left out though they have a pulse."""
        self.collector.add(Signal.STEPS, start, values, 60, device=device)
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

    def _table(self, signal: Signal, data: bytes) -> None:
        start, values, source = _columns(data, labelled=signal is Signal.DEVICE_LEVEL)
        counts = np.bincount(source)
        if signal in (Signal.KCAL, Signal.DEVICE_LEVEL):
            # These run all day, so the main source is kept and the others only fill its gaps.
            sizes = np.where(is_possible(signal, values), values, -1)
            order = np.lexsort((-sizes, source, -counts[source]))
            kept = order[np.unique(start[order], return_index=True, equal_nan=False)[1]]
            self.collector.set_aside(REPEATED, len(start) - len(kept))
            self.collector.add(signal, start[kept], values[kept], 60)
        else:
            for each in np.flatnonzero(counts):
                own = source == each
                if signal is Signal.HEART_RATE:
                    self._beats(start[own], values[own], str(each))
                elif each == counts.argmax():
                    self._steps(start[own], values[own], str(each))
                else:
                    self.collector.add(signal, start[own], values[own], 60, device=str(each))
        if ends := _ends(start):
            self.in_tables[signal].append(ends)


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


def _columns(data: bytes, labelled: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns UTC seconds, values, and a number for each row's source."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    types = {"f0": pa.timestamp("ms", "UTC"), "f1": pa.string(), "f2": pa.string()}
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(use_threads=False, skip_rows=1, autogenerate_column_names=True),
        convert_options=arrow_csv.ConvertOptions(column_types=types),
    )
    start = table["f0"].cast(pa.int64()).to_numpy() / 1000
    cells = table["f1"].combine_chunks().dictionary_encode()
    texts = [text or "nan" for text in cells.dictionary.to_pylist()]
    values = numbers([_LABELS.get(text, -1) for text in texts] if labelled else texts)
    source = np.zeros(len(start), np.int64)
    if table.num_columns > 2:
        source = table["f2"].combine_chunks().dictionary_encode().indices.to_numpy()
    return start, values[cells.indices.to_numpy()], source
