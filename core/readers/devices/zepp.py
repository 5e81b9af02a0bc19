"""Reads Zepp Life (once Mi Fit) and Amazfit: a folder of CSVs for each kind of data."""

import re
from collections.abc import Iterator
from datetime import date

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Zepp Life"
_FILE = re.compile(r"([A-Z_]+)_\d{13}(?: ?\(\d+\))?\.(?i:csv)")
# The headings are those of a plain table, so the name must agree with them.
_USED = {
    "ACTIVITY": {"date", "steps"},
    "ACTIVITY_MINUTE": {"date", "time", "steps"},
    "HEARTRATE_AUTO": {"date", "time", "heartRate"},
    "HEARTRATE": {"time", "heartRate"},
    "USER": {"userId", "gender"},
}
# Claimed so that their steps and calories are not read again as plain tables.
_UNUSED = {"ACTIVITY_STAGE", "BODY", "HEALTH_DATA", "SLEEP", "SLEEP_MINUTE", "SPORT"}
_SEXES = {"0": "female", "1": "male"}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Zepp Life."""
    kind = _kind(name)
    return kind in _UNUSED or (kind in _USED and _USED[kind] <= set(_rows.headings(head)))


def _kind(name: str) -> str:
    return found[1] if (found := _FILE.fullmatch(name)) else ""


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Zepp Life files to the collector."""
    for file in files:
        if (kind := _kind(file.name)) in _UNUSED:
            collector.skip(file)
            continue
        with collector.reading(file) as stream:
            rows = _rows.named(_rows.cells(stream, collector), collector)
            if kind == "USER":  # its birthday is only a month
                for row in rows:
                    collector.owner(sex=_SEXES.get(row["gender"]))
            elif kind == "ACTIVITY":  # its calories leave out resting burn
                _rows.each(rows, collector, lambda row: _daily(row, collector))
            elif kind == "ACTIVITY_MINUTE":
                _samples(rows, collector, Signal.STEPS, "steps", 60)
            else:
                _samples(rows, collector, Signal.HEART_RATE, "heartRate", 0)


def _daily(row: Row, collector: SampleCollector) -> None:
    _rows.total(collector, date.fromisoformat(row["date"]), Total.STEPS, row["steps"])


def _samples(
    rows: Iterator[Row], collector: SampleCollector, signal: Signal, column: str, seconds: int
) -> None:
    local, universal = _rows.Batches(collector, local=True), _rows.Batches(collector)

    def take(row: Row) -> None:
        value = _rows.number(row[column])
        if "date" in row:
            local.add(signal, _rows.instant(f"{row['date']}T{row['time']}"), value, seconds)
        else:
            universal.add(signal, _rows.zoned(row["time"]), value, seconds)

    _rows.each(rows, collector, take)
    local.flush()
    universal.flush()
