"""Reads the JSON in Garmin's account export: daily summaries, nights and workouts."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date
from typing import Any

from core.lifelog.recording import Total
from core.readers.dates import parse_stamp
from core.readers.devices import _rows, _whole
from core.readers.devices._nights import Night, add_nights
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

_CONTENT = re.compile(
    rb'"(?:includesWellnessData|wellnessStartTimeGmt|sleepWindowConfirmationType'
    rb'|sleepStartTimestampGMT|summarizedActivitiesExport)"|"calendarDate"[^{}]*"totalSteps"'
)
_OWN_NAME = re.compile(r"UDSFile_.*\.json|.*_sleepData\.json")  # these can open with empty items
_TOTALS = {
    "totalSteps": Total.STEPS,
    "totalKilocalories": Total.KCAL,
    "moderateIntensityMinutes": Total.MODERATE_MINUTES,
    "vigorousIntensityMinutes": Total.VIGOROUS_MINUTES,
}
_STAGES = ("deepSleepSeconds", "lightSleepSeconds", "remSleepSeconds")


@dataclass
class Stated:
    """What the account has already given, so that FIT files do not give it again."""

    totals: set[tuple[date, Total]] = field(default_factory=set)
    workouts: set[int] = field(default_factory=set)  # the UTC minutes in which they start


def is_account_file(name: str, head: bytes) -> bool:
    """Returns whether a file is one of the account export's lists that StrideRx uses."""
    is_list = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
    return is_list and bool(_CONTENT.search(head) or _OWN_NAME.fullmatch(name))


def read(files: list[ExportFile], collector: SampleCollector) -> Stated:
    """Adds the files' days, nights and workouts, and returns which of them there were."""
    stated = Stated()
    for file in files:
        with collector.reading(file) as stream:
            stated.totals |= _add_items(_whole.load_json(file, stream, collector), collector)
            stated.workouts |= {workout.start for workout in collector.events.workouts}
    return stated


def _add_items(items: list[Any], collector: SampleCollector) -> set[tuple[date, Total]]:
    totals, nights = set[tuple[date, Total]](), list[Night]()

    def take(item: dict[str, Any]) -> None:
        if "summarizedActivitiesExport" in item:
            workouts = item["summarizedActivitiesExport"] or []
            _rows.each(workouts, collector, lambda each: _workout(each, collector))
        elif item.get("totalSteps") is not None:  # an unworn day has only padding
            totals.update(_day(item, collector))
        elif "sleepStartTimestampGMT" in item and _was_slept(item):
            start, end = (_seconds(item.get(f"sleep{x}TimestampGMT")) for x in ("Start", "End"))
            minutes = sum(item.get(stage) or 0 for stage in _STAGES) / 60
            day = item.get("calendarDate")
            nights.append(Night(start, end, minutes, day and _rows.day_of(_seconds(day))))

    _rows.each(items, collector, take)
    add_nights(collector, nights)
    return totals


def _was_slept(night: dict[str, Any]) -> bool:
    return night.get("sleepWindowConfirmationType") not in ("UNCONFIRMED", "OFF_WRIST")


def _day(item: dict[str, Any], collector: SampleCollector) -> set[tuple[date, Total]]:
    day = _rows.day_of(_seconds(item.get("calendarDate")))
    totals = {total: item.get(key) for key, total in _TOTALS.items()}
    # Where both are given, restingHeartRate is the mean of a week.
    resting = item.get("currentDayRestingHeartRate") or item.get("restingHeartRate")
    totals |= {Total.RESTING_HEART_RATE: resting, Total.WORN_MINUTES: _worn_minutes(item)}
    for total, value in totals.items():
        collector.total(day, total, _rows.number(value))
    if start := item.get("wellnessStartTimeGmt"):
        collector.day_start(day, _seconds(start))
    return {(day, total) for total, value in totals.items() if value is not None}


def _worn_minutes(item: dict[str, Any]) -> float | None:
    """The stress record counts time off the wrist. With the sensor off, it says nothing."""
    for part in (item.get("allDayStress") or {}).get("aggregatorList") or []:
        if part.get("type") == "TOTAL":
            seconds = (part.get("totalDuration") or 0) - (part.get("uncategorizedDuration") or 0)
            return seconds / 60 if seconds > 0 else None
    return None


def _workout(item: dict[str, Any], collector: SampleCollector) -> None:
    kind = item.get("activityType") or ""
    collector.events.add_workout(
        _seconds(item.get("startTimeGmt") or item.get("beginTimestamp")),
        _rows.number(item.get("duration")) / 1000,
        kind.get("typeKey", "") if isinstance(kind, dict) else kind,
        heart_rate=_rows.number(item.get("avgHr")),
        steps=_rows.number(item.get("steps") or None),
    )


def _seconds(stamp: Any) -> float:
    """Returns seconds since 1970 from milliseconds, ISO text, or an older export's spelling."""
    if isinstance(stamp, dict):
        stamp = stamp.get("date")
    if not isinstance(stamp, str):
        return float(stamp) / 1000
    if stamp[:1].isdecimal():
        return _rows.instant(stamp)
    return parse_stamp(stamp).replace(tzinfo=UTC).timestamp()
