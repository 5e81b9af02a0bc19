"""Turns what a user types into a form into the value that it means."""

import calendar
import math
import re
from datetime import date, datetime, time, timedelta

from core.clinical import rough_dates
from core.clinical.bounded_results import reading_words, split_bound, stand_in
from core.clinical.fields import FIELDS, UNABLE_AT_ZERO, Answer, AnswerKind, Field, Unit, is_unable
from core.errors import AmbiguousDatesError, FieldError
from core.formatting import MONTHS, month_and_year
from core.readers.dates import parse_date, settle_order
from core.readers.diary import time_of_day
from core.readers.laboratory_notation import bare_result

DATE_EXAMPLE = "31 Mar 1948"
# A later day is the cautious guess for these. For a clearance it would not be.
EVENT_DATES = frozenset(
    {"cardiac_event_date", "sternotomy_date", "stroke_date", "tia_date", "fracture_date"}
    | {"hip_replacement_date", "knee_replacement_date"}
)
_MONTH_OR_YEAR = re.compile(r"(?:([^\W\d]+|\d\d?)[ ,./-]+)?((?:19|20)\d\d)")
_FEET_AND_INCHES = re.compile(r"(\d)\s*(?:'|’|ft)\s*(\d\d?(?:\.\d)?)?\s*(?:\"|”|in)?")


def typed_date(field: str, text: str) -> date | None:
    """Returns the date, or None if it is blank. Refuses one that could be read two ways."""
    if not text.strip():
        return None
    try:
        if text.strip().isdigit() and len(text.strip()) != 8:
            raise ValueError(text)
        text = re.sub(r"[^\W\d]+", _english_month, text)
        return parse_date(text, settle_order("", [text], None))
    except AmbiguousDatesError as error:
        message = f"That could be read two ways. Name the month, like {DATE_EXAMPLE}."
        raise FieldError(field, message) from error
    except ValueError as error:
        raise FieldError(field, f"That is not a date. Write it like {DATE_EXAMPLE}.") from error


def latest_day_of(field: str, text: str, today: date) -> date | None:
    """Returns the last day, up to today, of a year or a month in which a past event happened.

    It is None for any other text, and for a date that is not of such an event.
    """
    said = {"this year": str(today.year), "this month": month_and_year(today)}
    match = _MONTH_OR_YEAR.fullmatch(said.get(text.strip().lower(), text.strip()))
    if match is None or field not in EVENT_DATES:
        return None
    month, year = match[1] or "1", match[2]
    first = typed_date(field, f"{year}-{month}-1" if month.isdigit() else f"1 {month} {year}")
    assert first is not None
    if first > today:
        raise FieldError(field, "That is after this visit. Correct the date.")
    last_month = first.month if match[1] else 12
    last = date(first.year, last_month, calendar.monthrange(first.year, last_month)[1])
    return rough_dates.between(first, last, today)


def _english_month(word: re.Match[str]) -> str:
    """Translates a month's name from the desktop's language. Any other word stays as it is."""
    if word[0].title() not in MONTHS:
        for number, english in enumerate(MONTHS, 1):
            names = calendar.month_name[number], calendar.month_abbr[number]
            if word[0].casefold() in (name.casefold().strip(". ") for name in names):
                return english
    return word[0]


def typed_moment(field: str, text: str) -> datetime:
    """Returns the date and time in a text such as 3 Mar 2024 14:30."""
    match = re.fullmatch(r"(.*?),?\s+([01]?\d|2[0-4])[:.]([0-5]\d)", text.strip())
    day = typed_date(field, match[1]) if match else None
    if match is None or day is None:
        raise FieldError(field, "Give a date and a time, like 3 Mar 2024 14:30.")
    return datetime.combine(day, time()) + timedelta(hours=int(match[2]), minutes=int(match[3]))


def typed_time(field: str, text: str) -> time | None:
    """Returns the time of day, or None if none is given."""
    try:
        return time_of_day(text)
    except ValueError as error:
        raise FieldError(field, f"“{text[:20]}” {error}.") from error


def typed_answer(spec: Field, text: str, us_units: bool) -> Answer | None:
    """Returns a field's answer, with a number in the stored unit.

    It is None for a blank, and for a bounded result that settles nothing, as `bound_note` says.
    """
    text, unit = text.strip(), spec.shown_in(us_units)
    if spec.kind is AnswerKind.DATE:
        return typed_date(spec.name, text)
    if spec.kind is AnswerKind.TEXT or not text:
        return text or None
    if spec.name in UNABLE_AT_ZERO and is_unable(text):
        return 0.0
    if spec is FIELDS["height_cm"] and us_units and (match := _FEET_AND_INCHES.fullmatch(text)):
        return (12 * int(match[1]) + float(match[2] or 0)) * unit.in_metric
    sign, figure = split_bound(spec, text)
    number = _typed_number(spec, figure, us_units)
    return stand_in(spec, sign, number) if sign else number


def bound_note(spec: Field, text: str, us_units: bool) -> str:
    """Says what becomes of a result that is typed as a bound, such as >90. Else returns ""."""
    sign, figure = split_bound(spec, text.strip())
    if not sign:
        return ""
    try:
        number = stand_in(spec, sign, _typed_number(spec, figure, us_units))
    except FieldError as error:
        return str(error)
    return f"This is {reading_words(sign, number, spec.shown_in(us_units))}."


def _typed_number(spec: Field, text: str, us_units: bool) -> float:
    """Reads a number in the clinic's unit, or in either of the field's units if that follows it.

    A bare number that is possible only in the other unit is refused, and is never converted.
    """
    own, other = spec.shown_in(us_units), spec.shown_in(not us_units)
    for unit in (own, other):
        if unit.name and text.lower().endswith(unit.name.lower()):
            return _stored(spec, bare_result(spec, text[: -len(unit.name)].strip(), unit), unit)
    text = bare_result(spec, text, own)
    number, if_other = _stored(spec, text, own), _stored(spec, text, other)
    if not spec.low <= number <= spec.high and spec.low <= if_other <= spec.high:
        raise FieldError(
            spec.name,
            f"{spec.label} must be between {spec.range_in(us_units)}. If this is {text} "
            f"{other.name}, type {as_typed(spec, if_other, us_units)}.",
        )
    return number


def _stored(spec: Field, text: str, unit: Unit) -> float:
    if re.fullmatch(r"\d,\d{3}", text) and spec.high / unit.in_metric >= 1000:
        text = text.replace(",", "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise FieldError(spec.name, f"{spec.label} must be a number.")
    return round(number * unit.in_metric, 12)  # or 38 g/L would be 3.8000000000000003 g/dL


def as_typed(spec: Field, answer: Answer | None, us_units: bool) -> str:
    """Returns an answer as the text that a form shows for it."""
    if isinstance(answer, date):
        return rough_dates.as_known(answer)
    if isinstance(answer, int | float):
        return f"{round(answer / spec.shown_in(us_units).in_metric, 1):g}"
    return "" if answer is None else str(answer)
