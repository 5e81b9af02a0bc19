"""The next plan starts from the signed one. Only what is no longer safe or enough is changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil

from core.clinical import vocabulary
from core.clinical.screening import Screening, screen
from core.formatting import counted
from core.prescription.aerobic_modes import MODES, safe_modes
from core.prescription.dose import progression
from core.prescription.draft import (
    MOST_WEEKS,
    Dose,
    Draft,
    ExerciseStage,
    PrescribedExercise,
    Stage,
    stages_of,
)
from core.prescription.exercise_review import LadderProposal
from core.prescription.exercise_stages import load_words
from core.prescription.exercises import ladders
from core.prescription.next_exercises import next_exercises
from core.prescription.signed import PlanStanding, Status
from core.prescription.suggestion import Reached, Suggestion, longest_review, may_have_step_goal
from core.prescription.target import SHORTEST_PLAN
from core.prescription.time_limits import breaches, within_limits


def continued(
    fresh: Suggestion,
    plans: Sequence[PlanStanding],
    start: Dose | None,
    exercise_starts: Mapping[int, LadderProposal],
) -> Suggestion:
    """Returns the suggestion, changed to carry on from the latest signed plan. `plans` are newest
    first. `start` and `exercise_starts` are what follow-up leads to, as far as it says."""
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
        stages = fresh.draft.stages if signed.held_level else _stages(last, fresh, start)
        modes = tuple(name for name in signed.modes if name in safe_modes(screening))
        if not any(MODES[name].from_intensity <= stages[0].dose.intensity for name in modes):
            modes = tuple(dict.fromkeys((*fresh.draft.modes, *modes)))
    draft = replace(
        signed,
        stages=stages,
        modes=modes,
        practices=next_exercises(fresh.ability, [each.signed for each in plans], exercise_starts),
        step_goal=signed.step_goal if may_have_step_goal(chart, screening, modes) else None,
        review_weeks=min(signed.review_weeks, longest_review(screening) or signed.review_weeks),
        wanted_gain=fresh.draft.wanted_gain,
        reason="",
        held_level=False,
        carer_page=signed.carer_page or fresh.draft.carer_page,
    )
    if last.signed.plan.interim and not screening.interim:
        draft = replace(
            draft, review_weeks=fresh.draft.review_weeks, step_goal=fresh.draft.step_goal
        )
    elif signed.held_level:
        draft = replace(draft, review_weeks=fresh.draft.review_weeks)
    draft = within_limits(draft, screening.totals)
    afresh = replace(fresh.draft, goal=signed.goal, note=signed.note)
    basis = "The exercises carry on from the signed plan, each as its follow-up proposes."
    if not exercise_starts:
        basis = (
            "The exercises start where the signed plan's did. To move them on, enter how each "
            "went under Follow-up."
        )
    bases = (*fresh.basis[:-1], basis) if signed.practices else fresh.basis
    begun = max(ceil((min(chart.as_of, last.until) - last.signed.signed_on).days / 7), 1)
    week = min(begun, len(last.signed.plan.as_printed().weeks))
    reached = Reached(week, {at: each.reached for at, each in exercise_starts.items()})
    return replace(fresh, draft=draft, afresh=afresh, signed=signed, reached=reached, basis=bases)


def held_level(suggestion: Suggestion) -> Suggestion:
    """Returns a next plan that does not build and is reviewed early, for a patient who needs
    reassessing."""
    if (draft := suggestion.draft) is None or suggestion.signed is None:
        return suggestion
    weeks = min(draft.review_weeks, suggestion.limits.interim_weeks)
    level = replace(
        draft,
        stages=(Stage(len(draft.weekly()), draft.stages[0].dose),),
        practices=tuple(replace(each, later=()) for each in draft.practices),
        review_weeks=weeks,
        held_level=True,
    )
    why = (
        f"Nothing builds in this plan, and its review is after {counted(weeks, 'week')}, because "
        "the patient needs reassessing."
    )
    return replace(suggestion, draft=level, basis=(*suggestion.basis, why))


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
    return stages_of(weeks)


def changes(
    signed: Draft, draft: Draft, screening: Screening, reached: Reached | None = None
) -> Iterator[str]:
    """Yields how a draft differs from the signed plan, in sentences.

    It is compared with what was `reached`, so that a step down never reads as progress.
    """
    old, new, reached = signed.weekly(), draft.weekly(), reached or Reached()
    if (lately := old[reached.week - 1]) != old[0]:
        yield f"Starts at {new[0]}. Week {reached.week} of the signed plan asked for {lately}."
    elif old[0] != new[0]:
        yield f"Starts at {new[0]}. It started at {old[0]}."
    if old[-1] != new[-1] and draft.modes and signed.modes:
        yield f"Builds to {new[-1]}. It built to {old[-1]}."
    for name in signed.modes:
        if name not in draft.modes:
            why = "" if name in safe_modes(screening) else ", as it is now ruled out"
            yield f"{vocabulary.MODES[name]} is taken out{why}."
    yield from (f"{vocabulary.MODES[m]} is added." for m in draft.modes if m not in signed.modes)
    yield from _exercise_changes(signed, draft, screening, reached)
    if signed.step_goal != draft.step_goal:
        now, was = (str(each.step_goal or "none") for each in (draft, signed))
        yield f"The step goal is now {now}. It was {was}."
    if signed.review_weeks != draft.review_weeks:
        yield f"The review is after {counted(draft.review_weeks, 'week')}."
    for name in ("goal", "note"):
        if getattr(signed, name) != getattr(draft, name):
            yield f"The {name} has changed."


def _dose(practice: PrescribedExercise, stage: ExerciseStage | None = None) -> str:
    stage = stage or practice.stages[0]
    load = load_words(practice.rung(stage), stage.load)
    amount = f"{stage.sets} × {stage.amount}{f', {load},' if load else ''}"
    return f"{amount} on {counted(practice.days, 'day')}"


def _hardness(practice: PrescribedExercise, stage: ExerciseStage) -> tuple[int, float, int]:
    """Sorts the stages of one ladder: by rung, then by load, then by the work done."""
    rung = practice.rung(stage)
    place = ladders()[rung.ladder].rungs.index(rung) if rung.ladder else 0
    return place, stage.load, stage.sets * stage.amount


def _step_from(old: PrescribedExercise, reached: ExerciseStage, new: PrescribedExercise) -> str:
    name, was = new.rung().name, _dose(old, reached)
    before, after = _hardness(old, reached), _hardness(new, new.stages[0])
    if new.exercise != reached.exercise:
        way = "up" if after > before else "down"
        return f"“{old.rung(reached).name}” goes {way} to “{name}”, {_dose(new)}."
    if _dose(new) == was:
        return f"“{name}” stays at {was}."
    verb = "changes" if after == before else "goes up" if after > before else "goes down"
    return f"“{name}” {verb} to {_dose(new)}. It had reached {was}."


def _exercise_changes(
    signed: Draft, draft: Draft, screening: Screening, reached: Reached
) -> Iterator[str]:
    before, after = (
        {p.rung().ladder or p.exercise: p for p in each.practices} for each in (signed, draft)
    )
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        stage = reached.stages.get(signed.practices.index(old)) if old else None
        if old and new and stage:
            yield _step_from(old, stage, new)
        elif old and new and old.exercise != new.exercise:
            yield f"“{new.rung().name}”, {_dose(new)}, replaces “{old.rung().name}”."
        elif old and new and _dose(old) != _dose(new):
            yield f"“{new.rung().name}” now starts at {_dose(new)}. It started at {_dose(old)}."
        elif old and not new:
            barred = sorted(each.label for each in old.rung().demands & screening.ruled_out)
            why = f": a precaution now rules out {barred[0]}" if barred else ""
            with_it = replace(draft, practices=(*draft.practices, old))
            if not why and any(breaches(with_it, screening.totals)):
                why = ": the limit on time leaves no room for it"
            yield f"“{old.rung().name}” is taken out{why}."
        elif new and not old:
            yield f"“{new.rung().name}” is added."
