"""Recognises a plain table: a time, and any of patient ID, heart rate, steps and energy."""

from core.lifelog.recording import Signal
from core.readers.layout import PERSON_HEADINGS, Layout, first_of

NAME = "Table"
_STAMP = (
    "timestamp",
    "datetime",
    "dateandtime",
    "localtime",
    "starttime",
    "start",
    "startdate",
    "recordedat",
)
_UTC_STAMP = ("timeutc", "timestamputc", "datetimeutc", "utctime", "utc")
_DATE = ("date", "day")
_CLOCK = ("time", "timeofday", "clock", "starttime", "start", "hour")
_END = ("end", "endtime", "enddate", "stop")
_DEVICE = ("device", "source", "sourcename", "datasource", "devicename")
_SIGNALS = {
    Signal.HEART_RATE: (
        *("heartrate", "heartratebpm", "hr", "hrbpm", "bpm", "pulse", "pulsebpm", "pulserate"),
        *("avgheartrate", "averageheartrate", "meanheartrate", "avghr", "meanhr"),
        "beatsperminute",
    ),
    Signal.STEPS: ("steps", "step", "stepcount", "stepscount", "totalsteps", "numberofsteps"),
    Signal.KCAL: (
        *("kcal", "calories", "calorieskcal", "caloriesburned", "energykcal", "kilocalories"),
    ),
}


def recognise(file_name: str, keys: list[str]) -> Layout | None:
    """Returns the layout that these headings show, or None without a time and a signal."""

    def first(names: tuple[str, ...]) -> str | None:
        return first_of(names, keys)

    signals: dict[Signal, tuple[str, ...]] = {
        signal: (key,) for signal, names in _SIGNALS.items() if (key := first(names))
    }
    date, clock = first(_DATE), first((*_CLOCK, *_UTC_STAMP))
    if not (date and clock):
        date, clock = first(("time", *_STAMP, *_UTC_STAMP, *_DATE)), None
    if date is None or not signals:
        return None
    utc = (clock or date) in _UTC_STAMP
    return Layout(
        NAME,
        date,
        clock,
        first(PERSON_HEADINGS),
        first(_END),
        first(_DEVICE),
        born=first(("birthdate", "dateofbirth", "dob")),
        sex=first(("sex", "gender")),
        signals=signals,
        utc=utc,
    )
