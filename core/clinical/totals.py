"""Limits on the exercises and the aerobic work together."""

from collections.abc import Iterable
from typing import NamedTuple

from core.formatting import counted

TOTAL_FIELDS = ("max_daily_minutes", "max_weekly_minutes", "max_days")  # in the order of `Totals`


class Totals(NamedTuple):
    """Each is None where there is no such limit."""

    day: int | None = None  # minutes in a day
    week: int | None = None  # minutes in a week
    days: int | None = None  # days in a week

    @property
    def minutes(self) -> list[int]:
        """The limits on minutes that are set."""
        return [each for each in (self.day, self.week) if each]

    def in_words(self) -> list[str]:
        """Returns each limit that is set, as in "20 minutes a day"."""
        units = ("minute", "day"), ("minute", "week"), ("day", "week")
        named = zip(self, units, strict=True)
        return [f"{counted(most, unit)} a {period}" for most, (unit, period) in named if most]


def strictest(limits: Iterable[Totals]) -> Totals:
    """Returns the lowest of each limit."""
    return Totals(*(min(filter(None, each), default=None) for each in zip(*limits, strict=True)))
