"""The next plan's exercises: the signed ones, each moved on its ladder as its follow-up says."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.clinical.screening import screen
from core.prescription.ability import Ability
from core.prescription.draft import MOST_PRACTICES, ExerciseStage, PrescribedExercise
from core.prescription.exercise_minutes import strength_and_balance
from core.prescription.exercise_review import LadderProposal
from core.prescription.exercise_selection import (
    Practices,
    in_order,
    minutes_wanted,
    suggested_practices,
    usual_practice,
    with_enough_minutes,
)
from core.prescription.exercise_stages import (
    BUILD_WEEKS,
    first_rung,
    first_stage,
    loads,
    starting_at,
)
from core.prescription.exercises import ladders
from core.prescription.signed import SignedPlan


def next_exercises(
    ability: Ability, plans: Sequence[SignedPlan], starts: Mapping[int, LadderProposal]
) -> Practices:
    """Returns the latest plan's exercises, carried on. `plans` are newest first, and `starts` are
    what follow-up proposes, by place in the plan."""
    signed, then = plans[0].plan.draft.practices, _at_signing(plans[0], ability)
    carried = (_carried(each, starts.get(at), ability, then) for at, each in enumerate(signed))
    kept = [each for each in carried if each]
    without, present = _taken_out(plans, ability), _ladders(kept)
    fresh = [
        each
        for each in suggested_practices(ability, without=without)
        if each.rung().ladder not in present
    ]
    offered = _ladders(suggested_practices(then, without=without))
    # A patient who has only grown stronger keeps their ladders. New findings bring new ones.
    changed = (ability.screening.needs, ability.chart.items("goals"), ability.seated)
    news = changed != (then.screening.needs, then.chart.items("goals"), then.seated)
    added = [each for each in fresh if news and each.rung().ladder not in offered]
    lost = max(len(signed) - len(kept) - len(added), 0)
    added += [each for each in fresh if each not in added][:lost]
    practices = (*kept, *added)[:MOST_PRACTICES]
    chose_less = any(each.later for each in signed) and (
        strength_and_balance(signed, BUILD_WEEKS) < minutes_wanted(then)
    )
    return in_order(practices) if chose_less else with_enough_minutes(practices, ability, without)


def _at_signing(plan: SignedPlan, now: Ability) -> Ability:
    chart = plan.chart_with(now.chart.meanings)
    return Ability(chart, screen(chart, now.limits), now.limits)


def _ladders(practices: Sequence[PrescribedExercise]) -> set[str]:
    return {each.rung().ladder for each in practices}


def _carried(
    practice: PrescribedExercise, start: LadderProposal | None, ability: Ability, then: Ability
) -> PrescribedExercise | None:
    """The exercise from its new start, or lower if need be. None if its ladder is now closed."""
    stage = start.stage if start else practice.stages[0]
    exercise, ruled_out = practice.rung(stage), ability.screening.ruled_out
    level = ability.level(exercise.kind)
    weaker = level < then.level(exercise.kind)
    gone = set(ability.lacks(exercise)) - set(then.lacks(exercise))
    if gone or not ability.allows(exercise) or (weaker and level < exercise.level):
        rung = first_rung(ladders()[exercise.ladder], ability) if exercise.ladder else None
        if rung is None:
            return None
        stage = first_stage(rung, ability)
    else:
        shown, before = ability.shown(exercise), then.shown(exercise)
        fell = shown is not None and shown < (stage.amount if before is None else before)
        lighter = loads(exercise, ability)[1] < min(stage.load, loads(exercise, then)[1])
        barred = lighter or (stage.load and exercise.load_demands & ruled_out)
        if weaker or fell or barred:
            usual = first_stage(exercise, ability)
            lowest = (min(getattr(usual, n), getattr(stage, n)) for n in ("sets", "amount", "load"))
            stage = ExerciseStage(exercise.key, *lowest)
    if ability.may_fall and not then.may_fall:
        practice = replace(
            practice, days=max(practice.days, usual_practice(exercise, ability).days)
        )
    if start and start.rests:
        return replace(starting_at(practice, stage, ability), later=())
    unchanged = stage == practice.stages[0] and practice.later and not weaker
    unchanged = unchanged and ability.chart.items("equipment") == then.chart.items("equipment")
    same_limits = ruled_out <= then.screening.ruled_out and not ability.screening.interim
    return practice if unchanged and same_limits else starting_at(practice, stage, ability)


def _taken_out(plans: Sequence[SignedPlan], now: Ability) -> set[str]:
    """Ladders that a prescriber was offered, or had signed, and then left out by choice."""
    out: set[str] = set()
    offered: set[str] = set()
    for plan in reversed(plans):
        then = _at_signing(plan, now)
        offered = offered or _ladders(suggested_practices(then))
        signed = _ladders(plan.plan.draft.practices)
        possible = {key for key in offered if key and first_rung(ladders()[key], then)}
        out, offered = (out | possible) - signed, signed
    return out
