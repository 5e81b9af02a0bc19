"""Averages over valid days, each with the number of days behind it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from statistics import fmean

from core.lifelog.days import LOGGED, Day
from core.lifelog.rules import ADULTS_TARGET, DEVICE, WeeklyTarget

LEAST_VALID_DAYS = 4  # the usual rule for a valid week
CHARTED_WEEKS = 26

BY_CUT_POINTS = "cut_points"


@dataclass(frozen=True)
class Average:
    value: float
    days: int


@dataclass(frozen=True)
class ActivityWeek:
    monday: date
    known_days: int  # with a valid wearable day or a diary entry; the rest are not inactive
    moderate_minutes: int
    vigorous_minutes: int
    diary_minutes: int = 0  # that the wearable did not see, already weighted
    target: WeeklyTarget = ADULTS_TARGET
    sources: frozenset[str] = frozenset()  # each wearable day's `mvpa_source`, or BY_CUT_POINTS

    @property
    def wearable_minutes(self) -> int:
        return self.moderate_minutes + self.target.vigorous_worth * self.vigorous_minutes

    @property
    def active_minutes(self) -> int:
        return self.wearable_minutes + self.diary_minutes


def average(days: Iterable[Day], metric: str, least_days: int = 1) -> Average | None:
    """Returns a metric's mean over the valid days, or None if too few have it. Sleep is that of
    logged nights, since estimates run longer and must never be pooled with them."""
    if metric == "sleep_minutes":
        return average_sleep(days, LOGGED, least_days)
    values = [value for day in days if day.valid and (value := getattr(day, metric)) is not None]
    return _average(values, least_days)


def calendar_days(days: Sequence[Day]) -> int:
    """Returns how many dates run from the first of these days to the last."""
    return (days[-1].date - days[0].date).days + 1 if days else 0


def nights(days: Iterable[Day], source: str) -> list[Day]:
    """Returns the days that end a whole night of logged, or of estimated, sleep. The day itself
    need not be valid."""
    return [day for day in days if day.night_sleep_minutes and day.sleep_source == source]


def average_sleep(days: Iterable[Day], source: str, least_nights: int = 1) -> Average | None:
    """Returns the mean sleep of the whole nights from one source, or None if there are too few."""
    return _average([day.night_sleep_minutes or 0 for day in nights(days, source)], least_nights)


def _average(values: Sequence[float], least_days: int) -> Average | None:
    return Average(fmean(values), len(values)) if len(values) >= least_days else None


def recent(days: Iterable[Day], as_of: date, window_days: int) -> list[Day]:
    """Returns the days that lie within a window which ends on a date."""
    return [day for day in days if 0 <= (as_of - day.date).days <= window_days]


def monday_of(day: date) -> date:
    """Returns the Monday of a day's week."""
    return day - timedelta(day.weekday())


def weeks(
    days: Sequence[Day], diary: Mapping[date, int], target: WeeklyTarget
) -> list[ActivityWeek]:
    """Returns the totals of each week from Monday to Sunday. They are of the minutes behind the
    timeline. `diary` has the active minutes that the diary adds on each of its days."""
    shown = (day.as_on_timeline() for day in days if day.valid)
    known = {day.date: day for day in shown if day.active_minutes is not None}
    dates, found = sorted({*(day.date for day in days), *diary}), []
    for monday, group in groupby(dates, monday_of):
        covered = [day for day in group if day in known or day in diary]
        worn = [known[day] for day in covered if day in known]
        moderate = sum(day.moderate_minutes or 0 for day in worn)
        vigorous = sum(day.vigorous_minutes or 0 for day in worn)
        written = sum(diary.get(day, 0) for day in covered)
        sources = frozenset(filter(None, map(_rater, worn)))
        found.append(
            ActivityWeek(monday, len(covered), moderate, vigorous, written, target, sources)
        )
    return found


def _rater(day: Day) -> str | None:
    return BY_CUT_POINTS if day.cut_points and day.mvpa_source == DEVICE else day.mvpa_source
