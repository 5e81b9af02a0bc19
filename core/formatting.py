"""Dates and counts, spelled alike on every screen and page, and the same in every country."""

from datetime import date, datetime

# strftime's names are in the desktop's language once Qt has started.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def weekday(day: date) -> str:
    return WEEKDAYS[day.weekday()]


def month_and_year(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day:%Y}"


def short_date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]}"


def long_date(day: date) -> str:
    return f"{short_date(day)} {day:%Y}"


def date_and_time(at: datetime) -> str:
    return f"{long_date(at)}, {at:%H:%M}"


def period(first: date, last: date) -> str:
    return " to ".join(dict.fromkeys(map(long_date, (first, last))))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
