"""Reads Polar: the account export's daily activity and 24/7 pulse, and Flow's session CSV."""

import math
import re
from datetime import UTC, date, datetime, time
from typing import IO, Any

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Signal, Total
from core.readers.dates import parse_date, settle_order
from core.readers.devices import _rows, _whole
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Polar"
_SESSION = ["Name", "Sport", "Date", "Start time"]
_ACTIVITY = re.compile(rb'"(?:mets|steps)"\s*:\s*\[\s*\{[^{}]*"localTime"')
_Totals = list[tuple[date, Total, float]]


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Polar."""
    if not head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return _rows.headings(head)[:4] == _SESSION and b"\nSample rate," in head
    return (
        b'"deviceDays"' in head
        or bool(_ACTIVITY.search(head))
        or (name.startswith("activity-") and b'"exportVersion"' in head)  # a day with no samples
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Polar files to the collector."""
    days = _rows.DailyFiles()
    totals: _Totals = []
    for file in files:
        is_session = _rows.headings(file.head(256))[:4] == _SESSION
        with collector.reading(file) as stream:
            if is_session:
                _session(file, stream, collector)
            elif "deviceDays" in (data := _whole.load_json(file, stream, collector)):
                pairs = ((d, each) for d in data["deviceDays"] for each in d.get("samples") or [])
                _rows.add_rows(pairs, collector, _all_day_pulse, local=True)
            else:
                totals += _activity(data, collector, days)
    days.hand_over(collector, local=True)
    for total in totals:
        collector.total(*total)


def _session(file: ExportFile, stream: IO[bytes], collector: SampleCollector) -> None:
    lines = _rows.cells(stream, collector)
    summary = dict(zip(next(lines, []), next(lines, []), strict=False))
    day, zone = _session_date(file, summary["Date"], collector), collector.zone
    began = datetime.combine(day, time.fromisoformat(summary["Start time"]), zone).timestamp()

    def parse(row: Row) -> _rows.Samples:
        hours, minutes, seconds = map(float, row["Time"].split(":"))
        # Elapsed time runs on through a clock change.
        moment = datetime.fromtimestamp(began + hours * 3600 + minutes * 60 + seconds, zone)
        wall = moment.replace(tzinfo=UTC).timestamp()
        yield Signal.HEART_RATE, wall, _rows.number(row["HR (bpm)"]), 0, ""

    _rows.add_rows(_rows.named(lines, collector), collector, parse, local=True)


def _session_date(file: ExportFile, text: str, collector: SampleCollector) -> date:
    first, second, last = map(int, re.split(r"[-./]", text))
    if first > 31:
        return date(first, second, last)
    if "/" not in text:
        return date(last, second, first)
    # With slashes the order follows the account's settings, but Flow also dates the name.
    for month, day in ((first, second), (second, first)):
        if f"{last}-{month:02}-{day:02}" in file.name:
            return date(last, month, day)
    return parse_date(text, settle_order(file.name, [text], collector.options.order))


def _date(value: Any) -> date:
    if isinstance(value, dict):
        return date(value["year"], value["month"], value["day"])
    return date.fromisoformat(value[:10])


def _all_day_pulse(pair: tuple[Any, Any]) -> _rows.Samples:
    day, sample = pair
    # The sample at midnight can lack its zero.
    start = (_date(day["date"]) - clock.EPOCH).days * 86400 + sample.get("secondsFromDayStart", 0)
    pulse = _rows.number(sample.get("heartRate"))
    yield Signal.HEART_RATE, start, pulse, 0, str(day.get("deviceId"))


def _activity(data: Any, collector: SampleCollector, days: _rows.DailyFiles) -> _Totals:
    day = _date(data["date"])
    batches = _rows.Batches(collector)

    def take(sample: Any) -> None:
        stamp = sample["localTime"]
        start = _rows.instant(stamp if "T" in stamp else f"{day}T{stamp}")
        batches.add(Signal.STEPS, start, _rows.number(sample.get("value")))

    _rows.each((data.get("samples") or {}).get("steps") or [], collector, take)
    starts, steps, _ = batches.take(Signal.STEPS)
    summary = data.get("summary") or {}
    totals = [
        (day, total, value)
        for total, key in ((Total.STEPS, "stepCount"), (Total.KCAL, "calories"))
        if not math.isnan(value := _rows.number(summary.get(key)))
    ]
    if person := data.get("physicalInformation"):
        try:
            born = _date(person.get("birthday"))
        except (ValueError, TypeError):
            born = None
        collector.owner(born, str(person.get("sex")).lower())
    if len(starts):
        days.keep(Signal.STEPS, day, np.array([starts, steps, _rows.grid_seconds(starts)]))
    if len(starts) or totals:
        collector.mark_file_used()
    return totals
