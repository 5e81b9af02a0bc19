"""Recognises Fitabase exports. Times are the wearer's clock, month first, and levels are 0 to 3."""

import re
from dataclasses import replace

from core.lifelog.recording import Signal, Total
from core.readers.layout import PERSON_HEADINGS, Layout, ReadingColumns, WorkoutColumns, first_of
from core.readers.options import DateOrder

NAME = "Fitabase"
_COMPANION = re.compile(r"(_merged|_\d{8}_\d{8})\.csv$|\.md$|^readme|^licen[cs]e", re.I)
_PARTICIPANT = re.compile(
    r"(.+)_(?:\d*minute|hourly|daily|heartrate|sleep|activitylog|weightlog)[a-z]*[\W_]", re.I
)
_INTRADAY = {
    "steps": Signal.STEPS,
    "steptotal": Signal.STEPS,
    "calories": Signal.KCAL,
    "intensity": Signal.DEVICE_LEVEL,
    "averageintensity": Signal.DEVICE_LEVEL,
}
_WIDE = [
    (signal, tuple(f"{key}{minute:02}" for minute in range(60)))
    for key, signal in _INTRADAY.items()
]
_DAILY = {
    "totalsteps": Total.STEPS,
    "steptotal": Total.STEPS,
    "calories": Total.KCAL,
    "fairlyactiveminutes": Total.MODERATE_MINUTES,
    "veryactiveminutes": Total.VIGOROUS_MINUTES,
    "totalminutesasleep": Total.MINUTES_ASLEEP,
    "totaltimeinbed": Total.MINUTES_IN_BED,
}
_WEIGHT = ReadingColumns({"weight": "weightkg"}, weight_unit="kg")
_SLEEP_CODES = {1.0: 1.0, 2.0: 0.25, 3.0: 0.25}  # asleep, restless, awake in bed


def recognise(file_name: str, keys: list[str]) -> Layout | None:
    """Returns the layout of a Fitabase table with these headings, or None if it is not one."""
    named = _PARTICIPANT.match(file_name)
    base = Layout(
        NAME,
        date="",
        person=first_of(PERSON_HEADINGS, keys),
        person_in_name=named[1].strip() if named else "",
        level_shift=1,
        usual_order=DateOrder.MONTH_FIRST,
        machine_written=True,
    )
    for date in ("activityminute", "activityminutes", "activityhour"):
        if date in keys:
            wide = {signal: names for signal, names in _WIDE if all(k in keys for k in names)}
            narrow: dict[Signal, tuple[str, ...]] = {
                signal: (key,) for key, signal in _INTRADAY.items() if key in keys
            }
            span = 1 if wide else 60 if date == "activityhour" else None
            return replace(base, date=date, signals=wide or narrow, span=span)
    for date in ("activitydate", "activityday", "sleepday"):
        # Lists of workouts have an “Activity Date” too.
        if date in keys and not {"activitytype", "activity"} & set(keys):
            return replace(base, date=date, totals={t: k for k, t in _DAILY.items() if k in keys})
    if {"date", "value", "logid"} <= set(keys):
        return replace(
            base, date="date", signals={Signal.ASLEEP: ("value",)}, codes=_SLEEP_CODES, span=1
        )
    if {"time", "value"} <= set(keys) and _holds_heart_rate(file_name.lower(), keys):
        return replace(base, date="time", signals={Signal.HEART_RATE: ("value",)})
    if {"date", "weightkg", "logid"} <= set(keys):
        return replace(base, date="date", readings=(_WEIGHT,))
    if {"date", "starttime", "duration", "activity", "logtype"} <= set(keys):
        pulse, steps = (first_of((key,), keys) for key in ("averageheartrate", "steps"))
        workouts = WorkoutColumns("activity", ("duration",), "ms", pulse, steps)
        return replace(base, date="date", clock="starttime", workouts=workouts)
    return None


def comes_with(file_name: str) -> bool:
    """Returns whether a file is named as one of an export's other tables, or as its notes."""
    return bool(_COMPANION.search(file_name))


def _holds_heart_rate(name: str, keys: list[str]) -> bool:
    """Returns whether “Value” is heart rate, by the file's name or Fitabase's exact headings."""
    exact = set(keys) - {""} == {"id", "time", "value"}
    return "heart" in name or (exact and not re.search("step|cal|spo2|glucose", name))
