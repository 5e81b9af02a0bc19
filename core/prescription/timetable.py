"""Puts a plan's work on named days of the week."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.clinical.abilities import restrictions_of
from core.clinical.chart import Chart
from core.clinical.screening import Screening
from core.prescription.draft import Dose, Draft, PrescribedExercise
from core.prescription.exercise_minutes import session_seconds
from core.prescription.target import MINUTE_STEP

if TYPE_CHECKING:  # a plan's own checks use this module
    from core.prescription.plan import Plan

# Weekdays from Monday at 0, in the order in which they are taken. Up to three days of exercises
# have a rest between them, and aerobic work takes those rest days first.
_FOR_EXERCISES, _FOR_AEROBIC = (0, 4, 2, 5, 1, 3, 6), (1, 5, 3, 6, 2, 0, 4)
WARM_UP, LONG_WARM_UP = 5, 10  # minutes


@dataclass(frozen=True)
class TimetableDay:
    weekday: int
    places: tuple[int, ...]  # of the exercises in the plan, from 0
    exercise_minutes: int
    aerobic_minutes: int

    @property
    def minutes(self) -> int:
        return self.exercise_minutes + self.aerobic_minutes

    @property
    def has_both(self) -> bool:
        """Whether the day has both exercises and aerobic work."""
        return bool(self.places and self.aerobic_minutes)


def exercise_weekdays(days: int) -> list[int]:
    """Returns the weekdays of an exercise that is done on this many days."""
    return sorted(_FOR_EXERCISES[:days])


def aerobic_weekdays(days: int) -> list[int]:
    """Returns the weekdays of aerobic work that is done on this many days."""
    return sorted(_FOR_AEROBIC[:days])


def _moves_on(
    practices: Sequence[PrescribedExercise], week: int, day: int
) -> tuple[tuple[int, ...], int]:
    """The places of a day's exercises, and the minutes to allow for them."""
    places = tuple(at for at, each in enumerate(practices) if day in exercise_weekdays(each.days))
    seconds = sum(session_seconds(practices[at], week) * practices[at].times_a_day for at in places)
    # The timetable allows for getting ready too, which the minutes of exercise do not.
    return places, math.ceil((seconds / 60 + len(places) / 2) / MINUTE_STEP) * MINUTE_STEP


def minutes_allowed(practices: Sequence[PrescribedExercise], week: int) -> int:
    """Returns the sum of the minutes that a week's timetable allows for its exercises."""
    return sum(_moves_on(practices, week, day)[1] for day in range(7))


def timetable(plan: "Plan", week: int) -> list[TimetableDay]:
    """Returns Monday to Sunday of one week of the plan."""
    return _week(plan.draft, plan.weeks[week - 1].dose, week)


def _week(draft: Draft, dose: Dose, week: int) -> list[TimetableDay]:
    weekdays = (exercise_weekdays if draft.shared_days else aerobic_weekdays)(dose.days)
    return [
        TimetableDay(day, *_moves_on(draft.practices, week, day), dose.minutes * (day in weekdays))
        for day in range(7)
    ]


def weeks_of(draft: Draft) -> list[list[TimetableDay]]:
    """Returns Monday to Sunday of each week of a draft."""
    return [_week(draft, dose, week) for week, dose in enumerate(draft.weekly(), 1)]


def every_day(plan: "Plan") -> list[TimetableDay]:
    """Returns each day of each week of the plan."""
    return [day for week in plan.weeks for day in timetable(plan, week.number)]


def longest_part(plan: "Plan", chart: Chart, screening: Screening) -> int | None:
    """Returns the patient's limit in minutes at a time, if any day of the plan may take longer, and
    must therefore be done in parts."""
    # A recorded limit still binds the exercises when aerobic work is ruled out altogether.
    limits = screening.longest_session, restrictions_of(chart)[1]
    if (limit := min(filter(None, limits), default=None)) is None:
        return None
    # Aerobic work alone is already kept within the limit, with its warm-up. Under a limit on the
    # day or the week, no warm-up is added.
    around = 0 if screening.totals.minutes else LONG_WARM_UP + WARM_UP
    over = (day.minutes + around * day.has_both > limit for day in every_day(plan))
    return limit if any(over) else None
