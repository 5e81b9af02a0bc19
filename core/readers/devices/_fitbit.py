"""Holds what Fitbit's account export and its Web API have in common."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Total
from core.readers.devices._sleep import add_sleep
from core.readers.devices._table import BrandTable
from core.readers.files import ExportFile
from core.readers.sample_collector import LayoutError, SampleCollector
from core.readers.samples import LONGEST_DAY, REPEATED

SEDENTARY, LIGHT, MODERATE, VIGOROUS = "sedentary", "light", "moderate", "vigorous"
SHORTEST_DAY = 1380
STAMP = "MM/DD/YY hh:mm:ss"
_AWAKE = {"wake", "awake", "restless"}
_SLEEPING = {"asleep", "light", "deep", "rem"}
_EPOCH = datetime(1970, 1, 1)


def on_the_clock(wall: np.ndarray, zone: ZoneInfo, collector: SampleCollector) -> np.ndarray:
    """Returns which times exist. Fitbit writes rows even for the hour that the clocks skip."""
    minutes = np.nan_to_num(wall).astype(np.int64) // 60
    real = clock.to_wall(clock.to_utc(minutes, zone), zone) == minutes
    collector.set_aside("in the hour that the clocks skipped", int((~real).sum()))
    return real


def add_exercise(collector: SampleCollector, start: float, log: dict[str, Any]) -> None:
    """Adds an exercise log, without its pauses."""
    collector.events.add_workout(
        start,
        log.get("activeDuration", log["duration"]) / 1000,
        log["activityName"],
        heart_rate=log.get("averageHeartRate") or math.nan,
        steps=log.get("steps") or math.nan,
    )


class ActiveMinutes:
    """Daily minutes at each level, which come in separate files."""

    def __init__(self) -> None:
        self._days: dict[date, dict[str, float]] = {}

    def note(self, level: str, days: dict[date, float]) -> None:
        """Remembers each day's minutes at one level."""
        for day, minutes in days.items():
            levels = self._days.setdefault(day, {})
            # A later export has only gained, but for the sitting that padded the earlier one.
            later = min if level == SEDENTARY else max
            levels[level] = later(minutes, levels.get(level, minutes))

    def add_to(self, collector: SampleCollector) -> None:
        """Adds the moderate and vigorous minutes of each day on which anything was recorded."""
        for day, levels in self._days.items():
            moved = any(levels.get(level, 0) > 0 for level in (LIGHT, MODERATE, VIGOROUS))
            sat = LIGHT not in levels and 0 < levels.get(SEDENTARY, 0) < SHORTEST_DAY
            if not (moved or sat):
                collector.set_aside("of the days, on which nothing was recorded")
                continue
            if MODERATE in levels:
                collector.total(day, Total.MODERATE_MINUTES, levels[MODERATE])
            if VIGOROUS in levels:
                collector.total(day, Total.VIGOROUS_MINUTES, levels[VIGOROUS])


@dataclass(frozen=True)
class _Night:
    day: date
    start: datetime
    asleep: float
    in_bed: float
    stages: np.ndarray  # rows of: start on the wearer's clock, seconds, whether asleep


class SleepLogs:
    """One log can be in two files, and a day's naps can be in another file than its night."""

    def __init__(self) -> None:
        self._nights: dict[tuple[str, date], _Night] = {}

    def note(self, logs: list[dict[str, Any]], collector: SampleCollector) -> None:
        """Remembers one file's logs. A log that was seen before is replaced."""
        nights = [(str(log["logId"]), _night(log)) for log in logs]  # all of a file, or none
        for number, night in nights:
            if (number, night.day) in self._nights:
                collector.set_aside(REPEATED)
            self._nights[number, night.day] = night
        if nights:
            collector.mark_file_used()

    def add_to(self, collector: SampleCollector, zone_on: Callable[[date], tzinfo]) -> None:
        """Adds every night's minutes and each day's totals."""
        totals: Counter[tuple[date, Total]] = Counter()
        for night in self._nights.values():
            totals[night.day, Total.MINUTES_ASLEEP] += round(night.asleep)
            totals[night.day, Total.MINUTES_IN_BED] += round(night.in_bed)
            # Stamps keep the offset of the night's start, even through a clock change.
            zone = zone_on(night.day)
            offset = zone.utcoffset(night.start) or timedelta()
            local = zone is collector.zone and offset == zone.utcoffset(night.start + timedelta(1))
            start, seconds, sleeping = night.stages.T
            spans = np.column_stack([start, start + seconds])
            spans -= 0 if local else offset.total_seconds()
            add_sleep(collector, spans[sleeping == 1], awake=spans[sleeping == 0], local=local)
        for (day, total), value in totals.items():
            collector.total(day, total, value)

    def add_other_stages(self, file: ExportFile, collector: SampleCollector) -> None:
        """Adds the stages in the newer CSV, for the nights that no JSON log has."""
        keys = "sleepstagestart", "sleepstageend", "sleepstagetype", "sleepid"
        table = BrandTable(file, collector, keys)
        spans = np.column_stack([table.times(key)[0] for key in keys[:2]])
        stages, sleeps = (np.char.lower(table.texts(key)) for key in keys[2:])
        wall = clock.to_wall(np.nan_to_num(spans[:, 1]).astype(np.int64) // 60, collector.zone)
        logged = [(day - clock.EPOCH).days for _, day in self._nights]
        # A night belongs to the day on which it ends.
        ends = dict(sorted(zip(sleeps.tolist(), (wall // clock.DAY).tolist(), strict=True)))
        new = ~np.isin([ends[sleep] for sleep in sleeps.tolist()], logged)
        collector.set_aside("that the JSON files also hold", int((~new).sum()))
        asleep, awake = (spans[new & np.isin(stages, list(each))] for each in (_SLEEPING, _AWAKE))
        add_sleep(collector, asleep, awake=awake)


def _night(log: dict[str, Any]) -> _Night:
    levels = log.get("levels") or {}
    stages = np.array(
        [
            (
                (datetime.fromisoformat(stage["dateTime"]) - _EPOCH).total_seconds(),
                stage["seconds"],
                stage["level"] in _SLEEPING,
            )
            for stage in (*levels.get("data", ()), *levels.get("shortData", ()))
            if stage["level"] in _AWAKE or stage["level"] in _SLEEPING
        ],
        np.float64,
    ).reshape(-1, 3)
    start = datetime.fromisoformat(log["startTime"])
    asleep, in_bed = float(log["minutesAsleep"]), float(log["timeInBed"])
    seconds = stages[:, 1]
    if not (
        (seconds >= 0).all()
        and seconds.sum() <= 4 * LONGEST_DAY * 60
        and 0 <= asleep + in_bed <= 4 * LONGEST_DAY
        and start < datetime.max - timedelta(2)
    ):
        raise LayoutError("Not a night.")
    return _Night(date.fromisoformat(log["dateOfSleep"]), start, asleep, in_bed, stages)
