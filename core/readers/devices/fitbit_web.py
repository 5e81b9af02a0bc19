"""Reads saved answers of Fitbit's Web API: intraday and daily series, sleep and exercise logs.

Times are local.
"""

import re
from datetime import date, datetime
from typing import Any

import numpy as np

from core.errors import UserError
from core.lifelog.recording import Signal, Total
from core.readers.devices import _fitbit, _whole
from core.readers.devices._columns import numbers, stamps
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Fitbit Web API"
STANDS_ALONE = True

_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(activities[\w-]*|sleep|pagination|meta)"\s*:')
_SERIES = re.compile(r"activities-(?:log-|tracker-)?(\w+)")
_SIGNALS = {"heart": Signal.HEART_RATE, "steps": Signal.STEPS, "calories": Signal.KCAL}
_TOTALS = {"steps": Total.STEPS, "calories": Total.KCAL}
_LEVELS = {
    "minutesSedentary": _fitbit.SEDENTARY,
    "minutesLightlyActive": _fitbit.LIGHT,
    "minutesFairlyActive": _fitbit.MODERATE,
    "minutesVeryActive": _fitbit.VIGOROUS,
}
_SECONDS = {"second": 1, "minute": 60}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Fitbit Web API."""
    opening = _OPENING.match(head)
    logs = b'"dateOfSleep"' in head or (b'"activityName"' in head and b'"logId"' in head)
    return bool(opening and (opening[1].startswith(b"activities-") or logs))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Fitbit Web API files to the collector."""
    active, sleep = _fitbit.ActiveMinutes(), _fitbit.SleepLogs()
    for file in files:
        with collector.reading(file) as stream:
            answer = _whole.load_json(file, stream, collector)
            levels = {}
            for key in dict.fromkeys(key.removesuffix("-intraday") for key in answer):
                kind = series[1] if (series := _SERIES.fullmatch(key)) else ""
                if kind in _LEVELS:
                    levels[_LEVELS[kind]] = _daily(answer[key])
                elif kind in _SIGNALS:
                    intraday = answer.get(f"{key}-intraday")
                    _series(file, kind, answer.get(key, []), intraday, collector)
            for log in answer.get("activities", []):
                start = datetime.fromisoformat(log["startTime"])
                start = start.replace(tzinfo=start.tzinfo or collector.zone)
                _fitbit.add_exercise(collector, start.timestamp(), log)
            sleep.note(answer.get("sleep", []), collector)
            for level, days in levels.items():
                active.note(level, days)
                collector.mark_file_used()
    active.add_to(collector)
    sleep.add_to(collector, lambda day: collector.zone)


def _daily(summary: list[dict[str, Any]]) -> dict[date, float]:
    return {date.fromisoformat(each["dateTime"]): float(each["value"]) for each in summary}


def _series(
    file: ExportFile, kind: str, summary: list[Any], intraday: Any, collector: SampleCollector
) -> None:
    rows = intraday["dataset"] if intraday else []
    if rows and not (summary and summary[0]["dateTime"][:1].isdigit()):  # it may say "today"
        raise UserError(
            f"{file.name} does not say which day it is for. Save it again, asking for a date."
        )
    if kind in _TOTALS:
        for day, value in _daily(summary).items():
            if value:  # days without the device are given as 0
                collector.total(day, _TOTALS[kind], value)
    for each in summary:
        if isinstance(value := each.get("value"), dict) and "restingHeartRate" in value:
            day = date.fromisoformat(each["dateTime"])
            collector.total(day, Total.RESTING_HEART_RATE, value["restingHeartRate"])
    if len(summary) > 1:
        collector.set_aside("with a time but no date", len(rows))
    elif rows:
        today = date.fromisoformat(summary[0]["dateTime"])
        seconds = intraday["datasetInterval"] * _SECONDS[intraday["datasetType"]]
        wall = stamps([f"{today} {row['time'][:8]}" for row in rows], "YYYY-MM-DD hh:mm:ss")
        if (np.diff(wall) < -2 * 3600).any():
            raise UserError(f"{file.name} runs past midnight. Save one day to a file.")
        values = numbers([row["value"] for row in rows])
        if kind == "calories":
            # A living body never burns nothing: these minutes had not happened yet.
            used = _fitbit.on_the_clock(wall, collector.zone, collector) & (values != 0)
            levels = numbers([row.get("level", "nan") for row in rows]) + 1
            wall, values = wall[used], values[used]
            collector.add(Signal.DEVICE_LEVEL, wall, levels[used], seconds, local=True)
        collector.add(_SIGNALS[kind], wall, values, seconds, local=True)
