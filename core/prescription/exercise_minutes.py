"""How long exercises take, from their sets, repetitions, holds and rests."""

from collections.abc import Iterable

from core.prescription.draft import PrescribedExercise
from core.prescription.exercises import Counted, ExerciseKind

_PACE = {Counted.TIMES: 5, Counted.SECONDS: 1, Counted.STEPS: 2, Counted.BREATHS: 6}  # seconds
STRENGTH_REST, OTHER_REST = 60, 30  # seconds between sets; ACSM rests 1 to 3 minutes for strength


def session_seconds(practice: PrescribedExercise, week: int) -> int:
    """Returns how long one session of an exercise takes in a week of the plan.

    Only the rests between its sets count, and not the time to move on to the next exercise.
    """
    stage = practice.stage_in(week)
    exercise = practice.rung(stage)
    each = (exercise.pace or _PACE[exercise.unit]) + practice.hold_in(stage)
    sides = 2 if exercise.each_side and not practice.side else 1
    rest = STRENGTH_REST if exercise.kind is ExerciseKind.STRENGTH else OTHER_REST
    return stage.sets * sides * stage.amount * each + (stage.sets - 1) * rest


def weekly_minutes(practices: Iterable[PrescribedExercise], week: int, kind: ExerciseKind) -> int:
    """Returns the whole minutes of one kind of exercise in a week of the plan."""
    of_kind = (each for each in practices if each.rung().kind is kind)
    return sum(session_seconds(each, week) * each.times_a_day * each.days for each in of_kind) // 60


def strength_and_balance(practices: Iterable[PrescribedExercise], week: int) -> int:
    """Returns the minutes of strength and of balance together."""
    kinds, listed = (ExerciseKind.STRENGTH, ExerciseKind.BALANCE), list(practices)
    return sum(weekly_minutes(listed, week, kind) for kind in kinds)
