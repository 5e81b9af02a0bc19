"""Dates and counts, spelled alike on every screen and page, and the same in every country."""

from datetime import date, datetime


def short_date(day: date) -> str:
    return f"{day.day} {day:%b}"


def long_date(day: date) -> str:
    return f"{short_date(day)} {day:%Y}"


def date_and_time(at: datetime) -> str:
    return f"{long_date(at)}, {at:%H:%M}"


def period(first: date, last: date) -> str:
    return " to ".join(dict.fromkeys(map(long_date, (first, last))))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
