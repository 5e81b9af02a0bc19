"""Gives the words of a patient's sheets in the patient's language."""

from datetime import date

from core.formatting import WEEKDAYS, long_date, short_date

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _(message: str) -> str:
    """Returns a message in the language of the sheet that is being made."""
    return message


def ngettext(one: str, many: str, count: int) -> str:
    """Returns the form of a message that suits a count."""
    return one if count == 1 else many


def day_name(weekday: int, short: bool = False) -> str:
    """Returns a weekday's name, from Monday at 0."""
    return WEEKDAYS[weekday] if short else _DAYS[weekday]


def date_words(day: date, year: bool = True) -> str:
    """Returns a date as the patient's language writes it."""
    return long_date(day) if year else short_date(day)


def listed(items: list[str], either: bool = False) -> str:
    """Joins items as "a, b and c", or as "a, b or c"."""
    return (" or " if either else " and ").join(filter(None, [", ".join(items[:-1]), items[-1]]))
