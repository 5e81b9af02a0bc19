"""Holds what Fitbit's account export and its Web API have in common."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Signal, Total
from core.readers.devices._columns import minutes_within
from core.readers.sample_collector import LayoutError, SampleCollector
from core.readers.samples import ASLEEP, AWAKE_IN_BED, LONGEST_DAY, REPEATED

SEDENTARY, LIGHT, MODERATE, VIGOROUS = "sedentary", "light", "moderate", "vigorous"
SHORTEST_DAY = 1380
_AWAKE = {"wake", "awake", "restless"}
_SLEEPING = {"asleep", "light", "deep", "rem"}
_EPOCH = datetime(1970, 1, 1)


def on_the_clock(wall: np.ndarray, zone: ZoneInfo, collector: SampleCollector) -> np.ndarray:
    """Returns which times exist. Fitbit writes rows even for the hour that the clocks skip."""
    minutes = np.nan_to_num(wall).astype(np.int64) // 60
    real = clock.to_wall(clock.to_utc(minutes, zone), zone) == minutes
    collector.set_aside("in the hour that the clocks skipped", int((~real).sum()))
    return real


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
            start, seconds, sleeping = night.stages.T
            minutes = minutes_within(start, seconds)
            awake = np.isin(minutes, minutes_within(start[sleeping == 0], seconds[sleeping == 0]))
            # Stamps keep the offset of the night's start, even through a clock change.
            zone = zone_on(night.day)
            offset = zone.utcoffset(night.start) or timedelta()
            local = zone is collector.zone and offset == zone.utcoffset(night.start + timedelta(1))
            starts = minutes * 60 - (0 if local else offset.total_seconds())
            values = np.where(awake, AWAKE_IN_BED, ASLEEP)
            collector.add(Signal.ASLEEP, starts, values, 60, local=local)
        for (day, total), value in totals.items():
            collector.total(day, total, value)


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
