"""Counts the same patients' falls in the year before a programme, and during it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from core.clinical.chart import Chart
from core.clinical.fall_log import read_fall
from core.cohort.programmes import GRACE

YEAR = timedelta(365)


@dataclass(frozen=True)
class OwnFalls:
    """One patient's falls. `before` is None if they were not asked at the start."""

    before: int | None
    days: int = 0  # from being asked at the start to being last asked
    during: int = 0  # in those days
    may_be_more: bool = False
    outside: int = 0  # logged during the programme, but not in those days


@dataclass(frozen=True)
class Rate:
    falls: int
    fallers: int
    years: float

    @property
    def per_year(self) -> float | None:
        return self.falls / self.years if self.years else None


@dataclass(frozen=True)
class FallRates:
    people: int  # behind both rates
    before: Rate
    during: Rate
    may_be_more: int  # of those people
    not_asked_at_start: int
    not_asked_again: int
    outside: int  # logged falls that are in neither rate


def own_falls(chart: Chart, start: date, end: date) -> OwnFalls:
    """Returns a patient's falls around a programme, from a chart that ends with the period.

    Time counts only up to the last visit that gave the past year's count. A logged fall does not
    lengthen it, or those who fell would be followed for longer than those who did not.
    """
    counts = {day: int(count) for day, count in chart.series("falls_last_year").items()}
    logged = [read_fall(line).on for line in chart.items("fall_log")]
    logged_until = min(end, chart.as_of)

    def between(after: date, until: date) -> int:
        return sum(after < day <= until for day in logged)

    first = max((day for day in counts if start - GRACE <= day <= start), default=None)
    if first is None:
        return OwnFalls(None, outside=between(start, logged_until))
    asked = [day for day in counts if first <= day <= end + GRACE]
    during, may_be_more = 0, False
    for then, now in pairwise(asked):
        # The count is of a rolling year, so only its rise is certain to be new falls.
        older = between(now - YEAR, then)
        new = max(between(then, now), counts[now] - max(counts[then], older))
        during += new
        may_be_more |= counts[now] - older > new
    before = max(counts[first], between(first - YEAR, first))
    outside = between(asked[-1], logged_until)
    return OwnFalls(before, (asked[-1] - first).days, during, may_be_more, outside)


def fall_rates(people: Sequence[OwnFalls]) -> FallRates:
    """Returns the rates among those who were asked both at the start and later."""
    followed = [each for each in people if each.days]
    not_at_start = sum(each.before is None for each in people)

    def rate(falls: list[int], years: float) -> Rate:
        return Rate(sum(falls), sum(map(bool, falls)), years)

    return FallRates(
        len(followed),
        rate([each.before or 0 for each in followed], len(followed)),
        rate([each.during for each in followed], sum(each.days for each in followed) / YEAR.days),
        sum(each.may_be_more for each in followed),
        not_at_start,
        len(people) - len(followed) - not_at_start,
        sum(each.outside for each in people),
    )
