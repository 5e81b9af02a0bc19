"""Reads Samsung Health's "Download personal data": CSV tables, and side files of pulse."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial

import numpy as np

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows, _whole
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import EXACT_SECONDS, SampleCollector
from core.readers.samples import find_repeats

NAME = "Samsung Health"
_TITLE = re.compile(rb"(?:\xef\xbb\xbf)?com\.samsung\.s?health\.([\w.]+),\d")
_SIDE_KEYS = (b'"heart_rate"', b'"heart_rate_min"', b'"heart_rate_max"', b'"start_time"')
Pulses = dict[str, _rows.Floats]  # starts, values and seconds, by the side file's name
_MERGED = "-2"  # the source_type of the row that the app shows


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Samsung Health."""
    # Unused tables too: several have steps or calories, and would pass for plain tables.
    return bool(_TITLE.match(head)) or (
        head.lstrip().startswith(b"[") and all(key in head for key in _SIDE_KEYS)
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Samsung Health files to the collector."""
    tables: list[tuple[ExportFile, bytes]] = []
    pulses: Pulses = {}
    for file in files:
        collector.advance(0)
        if title := _TITLE.match(file.head(256)):
            tables.append((file, title[1]))
        else:
            _side_file(file, collector, pulses)
    for file, table in tables:
        if table not in (*_TABLES, b"tracker.heart_rate"):
            collector.skip(file)
            continue
        with collector.reading(file) as stream:
            lines = _rows.cells(stream, collector)
            next(lines, None)
            # Versions differ on which headings carry the table's name as a prefix.
            names = [each.rpartition(".")[2] for each in next(lines, [])]
            rows = _rows.named(lines, collector, names)
            if table in _TABLES:
                _TABLES[table](rows, collector)
            else:
                _rows.add_rows(rows, collector, partial(_heart_rate, collector, pulses))
    if pulses:  # as one series, since there is a file for every hour
        starts, values, seconds = np.concatenate(list(pulses.values()), axis=1)
        collector.add(Signal.HEART_RATE, starts, values, seconds)


def _side_file(file: ExportFile, collector: SampleCollector, pulses: Pulses) -> None:
    with collector.reading(file) as stream:
        found = [
            (each["start_time"], _rows.number(each.get("heart_rate")), each["end_time"])
            for each in _whole.load_json(file, stream, collector)
        ]
        starts, values, ends = np.array(found, np.float64).reshape(-1, 3).T
        if len(starts) >= len(pulses.get(file.name, [[]])[0]):  # a later export has only gained
            pulses[file.name] = np.array([starts / 1000, values, _span((ends - starts) / 1000)])
        collector.mark_file_used()


def _span(seconds: _rows.Floats) -> _rows.Floats:
    """Returns 0 for a minute's bin, which keeps it to the minute that it starts in."""
    return np.where((seconds >= 0) & (seconds <= EXACT_SECONDS), 0, seconds)


def _heart_rate(collector: SampleCollector, pulses: Pulses, row: Row) -> _rows.Samples:
    if row.get("binning_data") in pulses:  # the row is only their average
        collector.mark_file_used()
        return
    start = _rows.instant(row["start_time"])
    seconds = _rows.instant(row.get("end_time") or row["start_time"]) - start
    # An hour's average is kept apart, so that it is never mixed into a single reading.
    device = f"{row.get('deviceuuid')} {seconds > EXACT_SECONDS}"
    yield Signal.HEART_RATE, start, _rows.number(row["heart_rate"]), seconds, device


def _minute_steps(rows: Iterator[Row], collector: SampleCollector) -> None:
    """Adds the larger of the phone's and the watch's count for each minute, as the app does."""
    batches = _rows.Batches(collector)

    def take(row: Row) -> None:
        start, steps = _rows.instant(row["start_time"]), _rows.number(row["count"])
        seconds = _rows.instant(row["end_time"]) - start
        if 0 <= seconds <= EXACT_SECONDS:
            batches.add(Signal.STEPS, start // 60 * 60, steps, 60)
        else:
            batches.add(Signal.STEPS, start, steps, seconds, f"long {row.get('deviceuuid')}")

    _rows.each(rows, collector, take)
    starts, steps, _ = batches.take(Signal.STEPS)
    # The phone's and the watch's rows for one minute are expected, so they are not reported.
    possible = collector.filter.keep_possible(Signal.STEPS, steps)
    order, smaller = find_repeats(steps, possible, starts)
    collector.add(Signal.STEPS, starts[order[~smaller]], steps[order[~smaller]], 60)
    batches.flush()


def _daily_steps(rows: Iterator[Row], collector: SampleCollector) -> None:
    days: dict[date, list[tuple[bool, float]]] = {}

    def take(row: Row) -> None:
        stamp = row["day_time"]
        day = _rows.day_of(int(stamp) / 1000) if stamp.isdigit() else date.fromisoformat(stamp[:10])
        count = (row["source_type"] == _MERGED, float(row["count"]))
        days.setdefault(day, []).append(count)

    _rows.each(rows, collector, take)
    for day, counts in days.items():
        collector.total(day, Total.STEPS, max(counts)[1])  # the merged row, or else the fullest


def _profile(rows: Iterator[Row], collector: SampleCollector) -> None:
    wanted = ("birth_date", "gender")
    facts = {row["key"]: row.get("text_value", "") for row in rows if row["key"] in wanted}
    try:
        born = datetime.strptime(facts.get("birth_date", ""), "%Y%m%d").date()
    except ValueError:
        born = None
    collector.owner(born, {"F": "female", "M": "male"}.get(facts.get("gender", "")[:1].upper()))


_TABLES = {
    b"tracker.pedometer_step_count": _minute_steps,
    b"step_daily_trend": _daily_steps,
    b"user_profile": _profile,
}
