"""Reads Gadgetbridge's SQLite database, which has its own tables for each family of devices."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.lifelog.recording import Signal, Total
from core.readers.devices import _whole
from core.readers.devices._rows import day_of
from core.readers.devices._sleep import add_sleep
from core.readers.devices._table import Floats
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Gadgetbridge"
SUFFIXES = ("db", "sqlite", "sqlite3")
_MI_BAND, _HUAMI = "mi_band_activity_sample", "huami_extended_activity_sample"
_XIAOMI, _HUAWEI = "xiaomi_activity_sample", "huawei_activity_sample"
# The kinds that mean not worn or charging, and asleep. Each family numbers them differently.
_KINDS = {_MI_BAND: ((3, 6), (9, 11)), _HUAMI: ((115, 118), (120, 121, 122))}
_SPORTS = {
    0x10: "running",
    0x20: "walking",
    0x40: "swimming",
    0x80: "cycling",
    0x400: "swimming",
    0x800: "indoor cycling",
    0x4000: "yoga",
}
_BATCH = 100_000


@dataclass(frozen=True)
class _Database:
    connection: sqlite3.Connection
    tables: set[str]
    collector: SampleCollector

    def columns(self, table: str, *names: str, where: str = "1") -> Floats:
        """Returns columns in the order of the first, with NaN for NULL. A table may be absent."""
        parts = [np.zeros((0, len(names)))]
        if table in self.tables:
            query = f"SELECT {', '.join(names)} FROM {table} WHERE {where} ORDER BY 1"
            cursor = self.connection.execute(query)
            while rows := cursor.fetchmany(_BATCH):
                self.collector.advance(0)
                parts.append(np.array(rows, np.float64))
        return np.concatenate(parts).T


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Gadgetbridge."""
    # In a database that has grown over years, the schema may lie beyond the first megabyte.
    return head.startswith(b"SQLite format 3\0") and (
        "gadgetbridge" in name.lower() or b"_ACTIVITY_SAMPLE" in head or b"USER_ATTRIBUTES" in head
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Gadgetbridge files to the collector."""
    for file in files:
        with collector.reading(file) as stream, _whole.database(file, stream, collector) as opened:
            database = _Database(*opened, collector)
            _minutes(database)
            _xiaomi_sleep(database)
            _xiaomi_days(database)
            _huawei_sleep(database)
            _workouts(database)


def _minutes(database: _Database) -> None:
    collector, devices = database.collector, dict(_devices(database))
    in_use = {
        device: np.unique(start[(steps > 0) | (pulse > 0)] // 86400)
        for device, (start, steps, pulse, _) in devices.items()
    }
    for (table, number), (start, steps, pulse, kind) in devices.items():
        device = f"{table} {number}"
        collector.add(Signal.STEPS, start, steps, device=device)
        collector.add(Signal.HEART_RATE, start, pulse, device=device)
        if table not in _KINDS or _is_first_mi_band(database, number):
            continue
        kind = _carried(kind, steps) if table == _MI_BAND else kind
        off, asleep = (np.isin(kind, each) for each in _KINDS[table])
        known, minute = (kind >= 0) & ~np.isnan(steps), start // 60 * 60
        # A band in a drawer must not mark as unworn a day on which another was in use.
        others = [day for other in in_use if other != (table, number) for day in in_use[other]]
        stated = known & ~(off & np.isin(start // 86400, others))
        worn = ~off | (steps > 0)
        collector.add(Signal.WORN, minute[stated], worn[stated], 60, device=device)
        add_sleep(collector, np.column_stack([minute, minute + 60])[known & asleep])


def _devices(database: _Database) -> Iterator[tuple[tuple[str, float], Floats]]:
    """Yields each known device's table and number, with its times, steps, pulses and kinds."""
    for table in sorted(database.tables):
        if table in (_MI_BAND, _HUAMI, _XIAOMI, _HUAWEI):
            # Huawei's rows come in pairs, of which the second only marks the end.
            where = "OTHER_TIMESTAMP > TIMESTAMP" if table == _HUAWEI else "1"
            names = "TIMESTAMP", "STEPS", "HEART_RATE", "RAW_KIND", "DEVICE_ID"
            rows = database.columns(table, *names, where=where)
            _, steps, pulse, _, numbers = rows
            if table == _HUAWEI:  # a signed byte
                pulse[pulse < 0] += 256
            steps[steps < 0] = pulse[(pulse <= 0) | (pulse >= 254)] = np.nan
            yield from (((table, each), rows[:4, numbers == each]) for each in np.unique(numbers))
        elif re.fullmatch(r"\w+_activity_sample", table):
            why = f"rows of {table.upper()}, a kind of device that StrideRx does not read"
            database.collector.set_aside(why, int(database.columns(table, "count(*)")[0, 0]))


def _carried(kind: Floats, steps: Floats) -> Floats:
    """Returns a Mi Band's kinds: the low four bits, where 0 and 10 mean the same as before."""
    kind = np.where(kind >= 0, kind % 16, -1)
    unchanged = np.isin(kind, (-1, 0, 10))
    kind = np.where(unchanged, np.where(steps > 0, 1, -1), kind)  # a step ends sleep or non-wear
    return kind[np.maximum.accumulate(np.where(kind >= 0, np.arange(len(kind)), 0))]


def _is_first_mi_band(database: _Database, device: float) -> bool:
    """Returns whether a device is the Mi Band 1, which shares a table but not its kinds."""
    if "device" not in database.tables:
        return False
    cursor = database.connection.execute("SELECT * FROM device WHERE _id = ?", [float(device)])
    row = dict(zip((each[0] for each in cursor.description), cursor.fetchone() or (), strict=False))
    return bool(row.get("TYPE_NAME") == "MIBAND" or row.get("TYPE") == 10)


def _xiaomi_sleep(database: _Database) -> None:
    nights = database.columns("xiaomi_sleep_time_sample", "TIMESTAMP", "WAKEUP_TIME").T / 1000
    changes, stages = database.columns("xiaomi_sleep_stage_sample", "TIMESTAMP", "STAGE")
    changes, awake = changes / 1000, []
    for start, end in nights:
        within = (changes >= start) & (changes < end)
        spans = np.column_stack([changes[within], np.append(changes[within], end)[1:]])
        awake += spans[~np.isin(stages[within], (2, 3, 4))].tolist()  # deep, light and REM
    add_sleep(database.collector, nights, awake=awake)


def _xiaomi_days(database: _Database) -> None:
    names = "TIMESTAMP", "TIMEZONE", "STEPS", "HR_RESTING"
    rows = database.columns("xiaomi_daily_summary_sample", *names, where="TIMEZONE IS NOT NULL")
    for stamp, quarter_hours, steps, resting in rows.T.tolist():
        wall = stamp / 1000 + quarter_hours * 900
        if steps > 0:
            database.collector.total(day_of(wall), Total.STEPS, steps)
            database.collector.day_start(day_of(wall), stamp / 1000 - wall % 86400)
        database.collector.total(day_of(wall), Total.RESTING_HEART_RATE, resting)


def _huawei_sleep(database: _Database) -> None:
    where = "OTHER_TIMESTAMP > TIMESTAMP AND RAW_KIND IN (6, 7)"  # light and deep
    spans = database.columns(_HUAWEI, "TIMESTAMP", "OTHER_TIMESTAMP", where=where).T
    stamps, stages = database.columns("huawei_sleep_stage_sample", "TIMESTAMP", "STAGE")
    minutes = np.column_stack([stamps, stamps + 60_000]) / 1000
    asleep = np.concatenate([spans, minutes[np.isin(stages, (1, 2, 3, 5))]])  # 5 is a nap
    add_sleep(database.collector, asleep, awake=minutes[stages == 4])


def _workouts(database: _Database) -> None:
    rows = database.columns("base_activity_summary", "START_TIME", "END_TIME", "ACTIVITY_KIND")
    for start, end, kind in rows.T.tolist():
        name = _SPORTS.get(kind, "")
        database.collector.events.add_workout(start / 1000, (end - start) / 1000, name)
