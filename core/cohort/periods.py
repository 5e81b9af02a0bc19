"""The periods over which a service reports its results."""

from datetime import date, timedelta
from enum import Enum, auto

from core.errors import FieldError

EARLIEST = date(1900, 1, 1)


class Period(Enum):
    LAST_12_MONTHS = auto()
    LAST_6_MONTHS = auto()
    LAST_3_MONTHS = auto()
    THIS_YEAR = auto()
    LAST_YEAR = auto()

    def dates(self, today: date) -> tuple[date, date]:
        """Returns the period's first and last day."""
        new_year = date(today.year, 1, 1)
        if self is Period.THIS_YEAR:
            return new_year, today
        if self is Period.LAST_YEAR:
            return date(today.year - 1, 1, 1), new_year - timedelta(1)
        days = {Period.LAST_12_MONTHS: 365, Period.LAST_6_MONTHS: 182, Period.LAST_3_MONTHS: 91}
        return today - timedelta(days[self] - 1), today


def checked_dates(first: date | None, last: date | None, today: date) -> tuple[date, date]:
    """Returns a period's dates, or refuses them. A period with no last day ends today."""
    last = last or today
    if first is None or first < EARLIEST:
        raise FieldError("first", "Enter the period's first day, such as 1 Apr 2025.")
    if last > today:
        raise FieldError("last", "The period ends in the future. End it today, or earlier.")
    if first > last:
        raise FieldError("first", "The period starts after it ends. Check both dates.")
    return first, last
