"""Dates of which only the year or the month is known. Rules use the latest day they can mean."""

from datetime import date

from core.formatting import long_date, month_and_year


class InYear(date):
    """The latest day that a year can mean."""


class InMonth(date):
    """The latest day that a month can mean."""


_SUFFIXES: dict[type[date], str] = {date: "", InYear: " year", InMonth: " month"}


def between(earliest: date, latest: date, today: date) -> date:
    """Returns the last day of a span, up to today, marked with how much of it is known."""
    day, kind = min(latest, today), date
    if earliest != latest:
        kind = InMonth if earliest.replace(day=1) == latest.replace(day=1) else InYear
    return kind(day.year, day.month, day.day)


def as_known(day: date) -> str:
    """Returns as much of a date as is known: 2024, Mar 2024 or 31 Mar 2024."""
    if isinstance(day, InYear):
        return str(day.year)
    return month_and_year(day) if isinstance(day, InMonth) else long_date(day)


def to_stored(day: date) -> str:
    """Returns a date as it is stored, such as `2024-12-31` or `2024-12-31 year`."""
    return day.isoformat() + _SUFFIXES.get(type(day), "")


def from_stored(text: str) -> date:
    """Reads what `to_stored` wrote."""
    kind = next(kind for kind, suffix in _SUFFIXES.items() if suffix == text[10:])
    return kind.fromisoformat(text[:10])
