"""Dates and counts, spelled alike on every screen and page, and the same in every country."""

from datetime import date, datetime

# strftime's names are in the desktop's language once Qt has started.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def weekday(day: date) -> str:
    """Returns a weekday's short name, such as Mon."""
    return WEEKDAYS[day.weekday()]


def month_and_year(day: date) -> str:
    """Returns a month with its year, such as Mar 2024."""
    return f"{MONTHS[day.month - 1]} {day:%Y}"


def short_date(day: date) -> str:
    """Returns a date without its year, such as 31 Mar."""
    return f"{day.day} {MONTHS[day.month - 1]}"


def long_date(day: date) -> str:
    """Returns a date such as 31 Mar 2024."""
    return f"{short_date(day)} {day:%Y}"


def date_and_time(at: datetime) -> str:
    """Returns a date with its time of day."""
    return f"{long_date(at)}, {at:%H:%M}"


def period(first: date, last: date) -> str:
    """Returns a range of dates in words."""
    return " to ".join(dict.fromkeys(map(long_date, (first, last))))


def counted(count: int, one: str, many: str = "") -> str:
    """Returns a count with its noun, such as 1 day or 2 days."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
