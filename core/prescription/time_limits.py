"""Checks a plan against a doctor's limits on all its exercise together, and cuts it to fit them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from core.clinical.totals import Totals
from core.formatting import counted
from core.prescription.draft import Dose, Draft, PrescribedExercise, stages_of
from core.prescription.exercises import ExerciseKind
from core.prescription.target import MINUTE_STEP
from core.prescription.timetable import weeks_of

# With no more days than these, the timetable never puts both parts on one day.
EXERCISE_DAYS, AEROBIC_DAYS = 3, 4
SHORT_SESSION = 10  # minutes; a week's limit takes days away before it cuts a session below this
_FIRST = (ExerciseKind.STRENGTH, ExerciseKind.BALANCE)


def breaches(draft: Draft, limits: Totals) -> Iterator[str]:
    """Yields a sentence for each of the limits that some week of the draft breaks."""
    if not any(limits):
        return
    weeks = [[day.minutes for day in week] for week in weeks_of(draft)]
    for most, measure, unit, period in (
        (limits.day, max, "minute", "day"),
        (limits.week, sum, "minute", "week"),
        (limits.days, lambda week: sum(map(bool, week)), "day", "week"),
    ):
        if most and (asked := max(map(measure, weeks), default=0)) > most:
            yield f"The limit is {counted(most, unit)} a {period}, and this plan has up to {asked}."


def within_limits(draft: Draft, limits: Totals) -> Draft:
    """Returns the draft, cut to the limits. Its aerobic sessions must each fit a day already.

    The days and the aerobic minutes are cut first. Then exercises are left out, and those that stay
    keep their later stages for as long as these fit.
    """

    def fits(tried: Draft) -> bool:
        return not any(breaches(tried, limits))

    draft = replace(draft, shared_days=bool(limits.days))
    if fits(draft):
        return draft
    draft = _on_fewer_days(draft, limits)
    kept: list[PrescribedExercise] = []
    for practice in _by_importance(draft.practices):
        if fits(replace(draft, practices=tuple(each.until(1) for each in (*kept, practice)))):
            kept.append(practice)
    kept.sort(key=draft.practices.index)
    drafts = (
        replace(draft, practices=tuple(each.until(week) for each in kept))
        for week in range(len(draft.weekly()), 0, -1)
    )
    return next(filter(fits, drafts), draft)


def _on_fewer_days(draft: Draft, limits: Totals) -> Draft:
    """Aerobic work gets at most half of a week's minutes, and half of a day that it shares."""
    apart = bool(draft.modes and limits.day and not draft.shared_days)
    days = EXERCISE_DAYS if apart else limits.days or 7
    if limits.week:
        days = min(days, max(limits.week // (2 if draft.modes else 1) // SHORT_SESSION, 1))
    practices = (
        replace(each, days=min(each.days, days), times_a_day=1) for each in draft.practices
    )
    stages = stages_of(_smaller(dose, limits, apart) for dose in draft.weekly())
    return replace(draft, stages=stages, practices=tuple(practices))


def _smaller(dose: Dose, limits: Totals, apart: bool) -> Dose:
    days, minutes = min(dose.days, AEROBIC_DAYS if apart else limits.days or 7), dose.minutes
    if limits.day and not apart:
        minutes = min(minutes, _half(limits.day))
    while limits.week and days * minutes > _half(limits.week):
        if minutes > SHORT_SESSION:
            minutes = max(minutes - MINUTE_STEP, SHORT_SESSION)
        elif days > 1:
            days -= 1
        else:
            minutes = _half(limits.week)
    return replace(dose, days=days, minutes=minutes)


def _half(minutes: int) -> int:
    return minutes // 2 // MINUTE_STEP * MINUTE_STEP or minutes


def _by_importance(practices: tuple[PrescribedExercise, ...]) -> list[PrescribedExercise]:
    """The kinds take turns, and strength and balance have a turn's start."""
    seen: Counter[ExerciseKind] = Counter()
    rank = {}
    for practice in practices:
        seen[kind := practice.rung().kind] += 1
        rank[practice] = seen[kind] + (kind not in _FIRST), kind not in _FIRST
    return sorted(practices, key=rank.__getitem__)
