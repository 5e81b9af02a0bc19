"""Reads Health Connect's scheduled export: one SQLite database that several apps wrote to."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from typing import Any

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows, _whole
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Health Connect"
SUFFIXES = ("db",)
_PULSES, _SERIES = "heart_rate_record_table", "heart_rate_record_series_table"
# Table, column, what it is, and how many of its unit make one of ours.
_INTERVALS = (
    ("steps_record_table", "count", Signal.STEPS, Total.STEPS, 1),
    ("total_calories_burned_record_table", "energy", Signal.KCAL, Total.KCAL, 1000),
)
_SHORTEST_DAY = 23 * 3600 - 60


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Health Connect."""
    # A long schema lies beyond the first pages, which leaves only the name.
    return head.startswith(b"SQLite format 3\0") and (
        name.lower().startswith("health_connect")
        or any(table.encode() in head for table in ("steps_record_table", _PULSES))
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Health Connect files to the collector."""
    for file in files:
        with collector.reading(file) as stream, _whole.database(file, stream, collector) as opened:
            database, tables = opened
            for table, column, signal, total, unit in _INTERVALS:
                if table in tables:
                    columns = f"start_time, end_time, start_zone_offset, {column}"
                    query = f"SELECT {columns}, {_writer(database, table)} FROM {table} AS record"
                    parse = partial(_interval, collector, signal, total, unit)
                    _rows.add_rows(_select(database, collector, query), collector, parse)
            if {_PULSES, _SERIES} <= tables:
                query = (
                    f"SELECT epoch_millis, beats_per_minute, {_writer(database, _PULSES)} "
                    f"FROM {_SERIES} JOIN {_PULSES} AS record ON parent_key = record.row_id"
                )
                _rows.add_rows(_select(database, collector, query), collector, _heart_rate)


def _interval(
    collector: SampleCollector, signal: Signal, total: Total, unit: int, row: Any
) -> _rows.Samples:
    start, seconds, value = row[0] / 1000, (row[1] - row[0]) / 1000, float(row[3]) / unit
    wall = start + row[2]
    if _SHORTEST_DAY <= seconds <= 25 * 3600 and wall % 86400 < 60:
        collector.total(_rows.day_of(wall), total, value)  # some apps write one record a day
    else:
        yield signal, start, value, seconds, str(row[4:])


def _heart_rate(row: Any) -> _rows.Samples:
    yield Signal.HEART_RATE, row[0] / 1000, float(row[1]), 0, str(row[2:])


def _writer(database: sqlite3.Connection, table: str) -> str:
    """Returns the columns that tell sources apart. One app can write for a phone and a watch."""
    columns = {row[1] for row in database.execute(f"PRAGMA table_info({table})")}
    device = "record.device_info_id" if "device_info_id" in columns else "NULL"
    return f"record.app_info_id, {device}"


def _select(database: sqlite3.Connection, collector: SampleCollector, query: str) -> Iterator[Any]:
    cursor = database.execute(query)
    while rows := cursor.fetchmany(_rows.BATCH):
        collector.advance(0)
        yield from rows
