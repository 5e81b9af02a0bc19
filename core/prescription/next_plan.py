"""The next plan starts from the signed one. Only what is no longer safe or enough is changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from core.clinical import vocabulary
from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.screening import Screening, screen
from core.formatting import counted
from core.prescription.aerobic_modes import MODES, safe_modes
from core.prescription.dose import progression
from core.prescription.draft import (
    MOST_PRACTICES,
    MOST_WEEKS,
    Dose,
    Draft,
    PrescribedExercise,
    Stage,
)
from core.prescription.exercise_selection import level_for, suggested_practices
from core.prescription.exercises import library
from core.prescription.signed import PlanStanding, Status
from core.prescription.suggestion import Suggestion, longest_review, may_have_step_goal
from core.prescription.target import SHORTEST_PLAN


def continued(fresh: Suggestion, plans: Sequence[PlanStanding], start: Dose | None) -> Suggestion:
    """Returns the suggestion, changed to carry on from the latest signed plan. `plans` are newest
    first. `start` is the dose that follow-up leads to, if it gives one."""
    if fresh.draft is None or not plans:
        return fresh
    last, chart, screening = plans[0], fresh.chart, fresh.screening
    signed = last.signed.plan.draft
    then = last.signed.chart_with(chart.meanings)
    screened_then = screen(then, fresh.limits)
    no_longer_fits = last.signed.plan.interim or screening.interim or not fresh.draft.modes
    if no_longer_fits or not (signed.modes or safe_modes(screened_then)):
        stages, modes = fresh.draft.stages, fresh.draft.modes
    elif not signed.modes:  # the prescriber chose to have no aerobic part
        stages, modes = signed.stages, ()
    else:
        stages = _stages(last, fresh, start)
        modes = tuple(name for name in signed.modes if name in safe_modes(screening))
        if not any(MODES[name].from_intensity <= stages[0].dose.intensity for name in modes):
            modes = tuple(dict.fromkeys((*fresh.draft.modes, *modes)))
    draft = replace(
        signed,
        stages=stages,
        modes=modes,
        practices=_practices(fresh, plans, then, screened_then),
        step_goal=signed.step_goal if may_have_step_goal(chart, screening, modes) else None,
        review_weeks=min(signed.review_weeks, longest_review(screening) or signed.review_weeks),
        wanted_gain=fresh.draft.wanted_gain,
        reason="",
    )
    if last.signed.plan.interim and not screening.interim:
        draft = replace(
            draft, review_weeks=fresh.draft.review_weeks, step_goal=fresh.draft.step_goal
        )
    afresh = replace(fresh.draft, goal=signed.goal, note=signed.note)
    return replace(fresh, draft=draft, afresh=afresh, signed=signed)


def _stages(last: PlanStanding, fresh: Suggestion, start: Dose | None) -> tuple[Stage, ...]:
    """The signed stages from the dose that was reached, within today's limits."""
    assert fresh.draft is not None
    screening, signed, usual = fresh.screening, last.signed.plan.draft, fresh.draft.weekly()
    if start is None:
        start = signed.stages[0].dose
        if last.status is not Status.CURRENT and start.exceeds(usual[0]):
            start = usual[0]
    stages = [Stage(each.weeks, each.dose.within(screening)) for each in signed.stages]
    start = start.within(screening)
    if last.status is Status.SUSPENDED:
        stages = [each for each in stages if not each.dose.exceeds(usual[-1])] or [
            fresh.draft.stages[-1]
        ]
    at = next((n for n, e in enumerate(stages) if e.dose == start or e.dose.exceeds(start)), None)
    ahead = [] if at is None else stages[at:]
    steps = list(progression(start, ahead[0].dose if ahead else start))
    if ahead and steps[-1] == ahead[0].dose:
        steps.pop()
    weeks = [dose for dose in steps for _ in range(fresh.limits.weeks_per_step)]
    weeks += [each.dose for each in ahead for _ in range(each.weeks)]
    length = min(len(signed.weekly()), SHORTEST_PLAN)
    weeks = (weeks + weeks[-1:] * (length - len(weeks)))[:MOST_WEEKS]
    return tuple(Stage(len(list(run)), dose) for dose, run in groupby(weeks))


def _practices(
    fresh: Suggestion, plans: Sequence[PlanStanding], then: Chart, screened_then: Screening
) -> tuple[PrescribedExercise, ...]:
    chart, screening, exercises = fresh.chart, fresh.screening, library()

    def still_fits(practice: PrescribedExercise) -> bool:
        exercise = exercises[practice.exercise]
        level = level_for(exercise.kind, chart, screening)
        fallen = level < min(exercise.level, level_for(exercise.kind, then, screened_then))
        return not (fallen or exercise.demands & screening.ruled_out)

    def kinds(practices: Sequence[PrescribedExercise]) -> Counter[str]:
        return Counter(exercises[each.exercise].kind for each in practices)

    signed = plans[0].signed.plan.draft.practices
    kept = list(filter(still_fits, signed))
    called_for = kinds(suggested_practices(chart, screening)) - kinds(
        suggested_practices(then, screened_then)
    )
    places = kinds(signed) - kinds(kept) + called_for
    candidates = suggested_practices(chart, screening, _taken_out(fresh, plans))
    # What a new finding calls for comes last among its kind.
    for practice in candidates if len(kept) < len(signed) else reversed(candidates):
        exercise = exercises[practice.exercise]
        present = [exercises[each.exercise] for each in kept]
        rises = any(Demand.CHAIR_RISE in each.demands & exercise.demands for each in present)
        if places[exercise.kind] > 0 and exercise not in present and not rises:
            places[exercise.kind] -= 1
            kept.append(practice)
    return tuple(kept[:MOST_PRACTICES])


def _taken_out(fresh: Suggestion, plans: Sequence[PlanStanding]) -> set[str]:
    """Exercises that a prescriber was offered, or had signed, and then left out by choice."""
    out: set[str] = set()
    offered: set[str] = set()
    for standing in reversed(plans):
        then = standing.signed.chart_with(fresh.chart.meanings)
        screening = screen(then, fresh.limits)
        offered = offered or {each.exercise for each in suggested_practices(then, screening)}
        signed = {each.exercise for each in standing.signed.plan.draft.practices}
        possible = {
            each.key
            for each in map(library().__getitem__, offered)
            if not each.demands & screening.ruled_out
            and each.level <= level_for(each.kind, then, screening)
        }
        out, offered = (out | possible) - signed, signed
    return out


def changes(signed: Draft, draft: Draft, screening: Screening) -> Iterator[str]:
    """Yields how a draft differs from the signed plan, in sentences."""
    old, new = signed.weekly(), draft.weekly()
    if old[0] != new[0]:
        yield f"Starts at {new[0]}. It started at {old[0]}."
    if old[-1] != new[-1] and draft.modes and signed.modes:
        yield f"Builds to {new[-1]}. It built to {old[-1]}."
    for name in signed.modes:
        if name not in draft.modes:
            why = "" if name in safe_modes(screening) else ", as it is now ruled out"
            yield f"{vocabulary.MODES[name]} is taken out{why}."
    yield from (f"{vocabulary.MODES[m]} is added." for m in draft.modes if m not in signed.modes)
    before, after = ({p.exercise: p for p in each.practices} for each in (signed, draft))
    for key in {**before, **after}:
        exercise = library()[key]
        if key not in after:
            barred = sorted(each.label for each in exercise.demands & screening.ruled_out)
            why = f": a precaution now rules out {barred[0]}" if barred else ""
            yield f"“{exercise.name}” is taken out{why}."
        elif key not in before:
            yield f"“{exercise.name}” is added."
        elif before[key] != after[key]:
            now, was = (
                f"{p.sets} × {p.amount} on {p.days} days" for p in (after[key], before[key])
            )
            yield f"“{exercise.name}” is now {now}. It was {was}."
    if signed.step_goal != draft.step_goal:
        now, was = (str(each.step_goal or "none") for each in (draft, signed))
        yield f"The step goal is now {now}. It was {was}."
    if signed.review_weeks != draft.review_weeks:
        yield f"The review is after {counted(draft.review_weeks, 'week')}."
    for name in ("goal", "note"):
        if getattr(signed, name) != getattr(draft, name):
            yield f"The {name} has changed."
