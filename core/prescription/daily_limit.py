"""Fits a suggested plan into a doctor's limit on the minutes of a whole day."""

from collections import Counter
from dataclasses import replace

from core.prescription.draft import Draft, PrescribedExercise
from core.prescription.exercises import ExerciseKind
from core.prescription.timetable import longest_day

# With no more days than these, the timetable never puts both parts on one day.
EXERCISE_DAYS, AEROBIC_DAYS = 3, 4
_FIRST = (ExerciseKind.STRENGTH, ExerciseKind.BALANCE)


def within_daily_limit(draft: Draft, limit: int | None) -> Draft:
    """Returns the draft with no day over the limit. Its aerobic sessions must be within it already.

    The two parts first move to separate days. Then exercises are left out, and those that stay
    keep their later stages for as long as these fit.
    """
    if limit is None or longest_day(draft) <= limit:
        return draft
    draft = _on_separate_days(draft)
    kept: list[PrescribedExercise] = []
    for practice in _by_importance(draft.practices):
        starts = tuple(each.until(1) for each in (*kept, practice))
        if longest_day(replace(draft, practices=starts)) <= limit:
            kept.append(practice)
    kept.sort(key=draft.practices.index)
    drafts = (
        replace(draft, practices=tuple(each.until(week) for each in kept))
        for week in range(len(draft.weekly()), 0, -1)
    )
    return next((each for each in drafts if longest_day(each) <= limit), draft)


def _on_separate_days(draft: Draft) -> Draft:
    stages = tuple(
        replace(each, dose=replace(each.dose, days=min(each.dose.days, AEROBIC_DAYS)))
        for each in draft.stages
    )
    most = EXERCISE_DAYS if draft.modes else 7
    practices = (replace(e, days=min(e.days, most), times_a_day=1) for e in draft.practices)
    return replace(draft, stages=stages, practices=tuple(practices))


def _by_importance(practices: tuple[PrescribedExercise, ...]) -> list[PrescribedExercise]:
    """The kinds take turns, and strength and balance have a turn's start."""
    seen: Counter[ExerciseKind] = Counter()
    rank = {}
    for practice in practices:
        seen[kind := practice.rung().kind] += 1
        rank[practice] = seen[kind] + (kind not in _FIRST), kind not in _FIRST
    return sorted(practices, key=rank.__getitem__)
