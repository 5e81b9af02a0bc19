"""Recognises a table of home blood pressures or weights: an app's, or one kept by hand."""

import re
from dataclasses import replace
from itertools import pairwise

from core.lifelog.recording import Signal
from core.readers import plain_table
from core.readers.layout import Layout, ReadingColumns, first_of
from core.readers.table_kinds import TableKind, kind_of_table
from core.readers.workout_lists import ACTIVITY_HEADINGS

NAME = "Home log"
# The hour at which a reading is put if it has only a part of the day.
HOURS = {"morning": 8, "am": 8, "afternoon": 15, "evening": 20, "pm": 20, "night": 22}
WEIGHT_UNITS = {
    **dict.fromkeys(("kg", "kgs", "kilos", "kilograms"), "kg"),
    **dict.fromkeys(("lb", "lbs", "pounds"), "lb"),
    **dict.fromkeys(("st", "stone", "stones", "stlb", "stlbs"), "st"),
}
_DATES = (
    *(
        "measurementdate",
        "timeofmeasurement",
        "readingdate",
        "datum",
        "messdatum",
        "fecha",
        "data",
        "測定日",
    ),
    *("測定日時", "日付", "日期", "测量日期", "날짜"),
)
_CLOCKS = (
    *("measurementtime", "ampm", "zeit", "uhrzeit", "tijd", "hora", "heure", "ora", "時刻"),
    *("时间", "시간"),
)
_ZONES = ("timezone", "zeitzone", "タイムゾーン")
# Beside one of these, a weight is of something lifted, carried or eaten.
_NOT_THE_BODY = (*ACTIVITY_HEADINGS, "reps", "sets", "repetitions", "food", "meal")
_MEASURES = {
    "systolic": r"(bp|bloodpressure)?(sys|syst[oó]li[a-z]{1,3}|systole|sist[oó]lica)"
    r"(bp|(blood)?pressure)?|sbp|upper|最高血圧|收缩压|수축기(혈압)?",
    "diastolic": r"(bp|bloodpressure)?(dia|diast[oó]li[a-z]{1,3}|diastole)"
    r"(bp|(blood)?pressure)?|dbp|lower|最低血圧|舒张压|이완기(혈압)?",
    "pressure": r"bp|bloodpressure|sysdia|systolicdiastolic|blutdruck",
    "pulse": r"puls[eo]?|pul|pulserate|heartrate|hr|bpm|hartslag|herzfrequenz|pouls"
    r"|fréquencecardiaque|脈拍|脉搏|맥박",
    "weight": r"(body)?weight|wt|gewicht|poids|peso|体重|체중",
}
_PART = "|".join(HOURS)
_HEADING = re.compile(
    rf"(?P<part>{_PART})?(?P<order>first|second|third|1st|2nd|3rd|reading\d)?(home)?"
    rf"(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _MEASURES.items())})"
    rf"(?P<later>{_PART})?(reading)?(?P<number>[123])?(in)?"
    rf"(?P<unit>mmhg|bpm|ppm|spm|1?min|beatsmin|{'|'.join(WEIGHT_UNITS)})?"
)


def recognise(file_name: str, keys: list[str]) -> Layout | None:
    """Returns the layout of a table with a date and pressures or weights, or else None."""
    keys = with_pulses_placed(keys)
    timed = plain_table.timed_layout(keys, _DATES, _CLOCKS)
    if timed is None or kind_of_table(keys) is TableKind.PATIENTS:
        return None
    series = plain_table.recognise(file_name, keys)
    readings = _readings([key for key in keys if not (series and key in HOURS)])
    signals = dict(series.signals) if series else {}
    (pulse,) = signals.pop(Signal.HEART_RATE, ("pulse",))
    if not any(each.keys.keys() - {"weight", "pulse"} for each in readings):
        # Beside a tracker's figures, a weight is usually the one that was typed into its app.
        is_tracker = signals or not (pulse.startswith("pulse") or timed.date == "date")
        if is_tracker or not readings or first_of(_NOT_THE_BODY, keys):
            return None
    elif signals and not pulse.startswith("pulse") and (timed.clock or timed.date != "date"):
        # Beside steps through the day, the heart rate is the tracker's.
        signals[Signal.HEART_RATE] = (pulse,)
        readings = _readings([key for key in keys if key != pulse and key not in HOURS])
    return replace(
        timed,
        source=plain_table.NAME if signals else _source(keys),
        end=None,
        device=timed.device if signals else None,
        signals=signals,
        scales=series.scales if series else {},
        readings=readings,
        zone=first_of(_ZONES, keys),
        utc=timed.utc or {"timeoffset", "datauuid"} <= set(keys),  # as Samsung writes times
    )


def with_pulses_placed(keys: list[str]) -> list[str]:
    """Returns the keys, with each of several “Pulse” columns named after the pressure before it."""
    placed = list(keys)
    for at, (before, key) in enumerate(pairwise(keys), 1):
        if keys.count(key) > 1 and re.match(_MEASURES["pulse"], key):
            match = _HEADING.fullmatch(f"{before}bp" if before in HOURS else before)
            if match and (match["pressure"] or match["diastolic"]):
                placed[at] = match.expand(r"\g<part>\g<order>pulse\g<later>\g<number>")
    return placed


def _readings(keys: list[str]) -> tuple[ReadingColumns, ...]:
    slots: dict[tuple[int | None, str], dict[str, str]] = {}
    units = {}
    if len(parts := [key for key in keys if key in HOURS]) > 1:  # “Morning” and “Evening” alone
        slots = {(HOURS[key], ""): {"pressure": key} for key in parts}
    for match in filter(None, map(_HEADING.fullmatch, keys)):
        measure = next(name for name in _MEASURES if match[name])
        hour = HOURS.get(match["part"] or match["later"])
        own = slots.setdefault((hour, match["order"] or match["number"] or ""), {})
        units[match[0]] = WEIGHT_UNITS.get(match["unit"], "")
        if measure not in own or units[match[0]] == "kg":
            own[measure] = match[0]
    return tuple(
        ReadingColumns(own, hour, units.get(own.get("weight", ""), ""))
        for (hour, _), found in slots.items()
        if (own := _whole(found))
    )


def _whole(found: dict[str, str]) -> dict[str, str]:
    """Returns one reading's columns, without those that mean nothing by themselves."""
    if {"systolic", "diastolic"} <= found.keys():
        return {name: key for name, key in found.items() if name != "pressure"}
    wanted = ("pressure", "pulse", "weight") if "pressure" in found else ("weight",)
    return {name: key for name, key in found.items() if name in wanted}


def _source(keys: list[str]) -> str:
    if "truread" in keys or (keys[0] in _DATES and keys[1] in _ZONES):
        return "Omron Connect"
    is_scale = any(key.startswith(("fatmass", "fettmasse")) for key in keys[2:3])
    is_cuff = keys == ["date", "heartrate", "systolic", "diastolic", "comments"]
    return "Withings" if is_scale or is_cuff else NAME
