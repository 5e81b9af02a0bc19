"""A quick gain in weight, which in heart failure may be fluid.

Scales differ, so the clinic's weights and those from home are never compared with each other.
"""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from core.clinical.chart import Chart

WEIGHT_GAIN_DAYS = 3
OLD_HOME_DAYS = 30  # a working convention


class Gain(NamedTuple):
    on: date
    kg: float
    kept: bool  # it has not come off since


def quick_gains(weights: Mapping[date, float], limit: float) -> Iterator[Gain]:
    """Yields each gain of `limit` kg or more within three days, the latest first."""
    dated, lightest_since = list(weights.items()), float("inf")
    for at, (day, kg) in reversed(list(enumerate(dated))):
        before = dated[max(at - WEIGHT_GAIN_DAYS, 0) : at]
        lowest = min((w for on, w in before if (day - on).days <= WEIGHT_GAIN_DAYS), default=kg)
        lightest_since = min(lightest_since, kg)
        if round(kg - lowest, 2) >= limit:
            yield Gain(day, round(kg - lowest, 1), round(lightest_since - lowest, 2) >= limit)


def standing_gain(chart: Chart, limit: float, at_home: bool) -> Gain | None:
    """Returns the latest quick gain that has not come off and that no later clearance followed.

    A home log may go back years, so an old gain in it is passed over once the patient has been
    asked about symptoms since.
    """
    weights, reviewed = chart.series("weight_kg"), chart.day("clearance_date") or date.min
    if at_home:
        seen = min(chart.dates.get("symptoms", date.max), chart.as_of - timedelta(OLD_HOME_DAYS))
        weights, reviewed = chart.home.daily_weights, max(reviewed, seen)
    return next((e for e in quick_gains(weights, limit) if e.kept and e.on >= reviewed), None)


def home_gain_days(chart: Chart) -> list[date]:
    """Returns each day that ended a quick gain at home, if the patient's conditions make it
    matter. The latest comes first."""
    if not chart.home.weights:
        return []
    limits = [each.weight_gain_kg for each in chart.records if each.weight_gain_kg]
    return [e.on for e in quick_gains(chart.home.daily_weights, min(limits))] if limits else []
