"""Chooses a patient's exercises, by their ability, needs and goals."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from core.clinical.demands import Demand
from core.clinical.precaution import Need
from core.prescription.ability import Ability
from core.prescription.draft import MOST_PRACTICES, Draft, PrescribedExercise
from core.prescription.exercise_minutes import strength_and_balance
from core.prescription.exercise_stages import BUILD_WEEKS, first_rung, first_stage, starting_at
from core.prescription.exercises import Exercise, ExerciseKind, Position, ladders, library
from core.prescription.programmes import (
    Place,
    StartingProgramme,
    added_places,
    programme_for,
    spare_ladders,
)

STRENGTH_DAYS, BALANCE_DAYS, DAILY = 2, 3, 7  # ACSM and WHO
FEW, FRAIL_MOST, USUAL_MOST = 4, 8, 10  # exercises
_OPERATIONS = {
    Need.HIP_REHABILITATION: ("hip_replacement_side", "fracture_side"),
    Need.KNEE_REHABILITATION: ("knee_replacement_side",),
}

Practices = tuple[PrescribedExercise, ...]


def exercise_days(draft: Draft) -> int:
    """Returns the days a week that have exercises, apart from any that are done daily."""
    days = [each.days for each in draft.practices]
    return max([each for each in days if each < DAILY] or days, default=0)


def usual_practice(exercise: Exercise, ability: Ability) -> PrescribedExercise:
    """Returns an exercise with its usual start, stages, days and side for this patient."""
    needs, ladder = ability.screening.needs, ladders().get(exercise.ladder)
    operated = ladder is not None and ladder.operated_side
    often = ability.may_fall or Need.MORE_STRENGTH in needs or not needs.isdisjoint(_OPERATIONS)
    often |= Need.BIG_STEPS in needs or exercise.kind is ExerciseKind.BALANCE
    days = BALANCE_DAYS if often else STRENGTH_DAYS
    daily = exercise.kind in (ExerciseKind.BREATHING, ExerciseKind.PELVIC_FLOOR)
    if daily or operated or exercise.key == "ankle_pump":
        days = DAILY
    stage, stretch = first_stage(exercise, ability), exercise.kind is ExerciseKind.FLEXIBILITY
    practice = PrescribedExercise(
        exercise.key,
        stage.sets,
        stage.amount,
        days,
        side=_operated_side(ability) if operated else "",
        times_a_day=ability.limits.stretches_a_day if operated and stretch else 1,
        own=None if ladder else exercise,
    )
    return starting_at(practice, stage, ability)


def suggested_practices(
    ability: Ability, programme: StartingProgramme | None = None, without: Collection[str] = ()
) -> Practices:
    """Chooses the patient's exercises, from this programme or else the one that suits them.

    `without` are ladders that a prescriber took out of this patient's plans.
    """
    places = (programme or programme_for(ability)).places
    few = ability.screening.interim or Need.FEW_EXERCISES in ability.screening.needs
    chosen: dict[str, Exercise] = {}

    def fill(wanted: Iterable[Place], most: int) -> None:
        for place in wanted:
            if len(chosen) < most and chosen.keys().isdisjoint(place):
                starts = (_start(key, ability) for key in place if key not in without)
                if found := [each for each in starts if each]:
                    best = max(found, key=lambda e: min(e.level, ability.level(e.kind), 3))
                    chosen[best.ladder] = best

    fill(places, FEW)
    fill(added_places(ability), FEW + 1 if few else USUAL_MOST)
    frail = Need.STRENGTH_FIRST in ability.screening.needs
    fill(places, FEW if few else FRAIL_MOST if frail else USUAL_MOST)
    for kind, least in ((ExerciseKind.BALANCE, 1), (ExerciseKind.STRENGTH, 2)):
        missing = least - sum(each.kind is kind for each in chosen.values())
        fill(
            ((key,) for key in spare_ladders() if ladders()[key].kind is kind),
            len(chosen) + missing,
        )
    practices = tuple(usual_practice(each, ability) for each in chosen.values())
    return with_enough_minutes(practices, ability, without)


def minutes_wanted(ability: Ability) -> int:
    """Returns the weekly minutes of strength and balance to reach by week 12, or 0 for no aim."""
    applies = ability.may_fall and not ability.screening.interim
    return ability.limits.falls_minutes if applies else 0


def with_enough_minutes(
    practices: Practices, ability: Ability, without: Collection[str] = ()
) -> Practices:
    """Adds exercises and days of balance until a programme against falls has its minutes."""
    needs = ability.screening.needs
    few = Need.FEW_EXERCISES in needs and Need.CLASS_ONLY not in needs
    present = {each.rung().ladder for each in practices} | set(without)
    spare = (_start(key, ability) for key in spare_ladders() if key not in present)
    more = (usual_practice(each, ability) for each in spare if each)

    def short() -> bool:
        return strength_and_balance(practices, BUILD_WEEKS) < minutes_wanted(ability)

    # Someone who needs few exercises at home gets more days first, and others more variety.
    for most, days in ((0, DAILY) if few else (USUAL_MOST - 1, 5), (MOST_PRACTICES, DAILY)):
        while short() and len(practices) < most and (added := next(more, None)):
            practices = (*practices, added)
        for least in range(BALANCE_DAYS + 1, days + 1):
            if short():
                practices = tuple(
                    replace(each, days=max(each.days, least))
                    if each.rung().kind is ExerciseKind.BALANCE
                    else each
                    for each in practices
                )
    return in_order(practices)


def in_order(practices: Iterable[PrescribedExercise]) -> Practices:
    """Sorts exercises so that the patient changes position as seldom as can be."""
    positions = list(Position)
    return tuple(sorted(practices, key=lambda each: positions.index(each.rung().position)))


def _start(key: str, ability: Ability) -> Exercise | None:
    if key == "ankles" and Need.ANKLE_PUMPS in ability.screening.needs:
        pump = library()["ankle_pump"]  # it is wanted for the circulation, at any level
        return pump if ability.can_do(pump) else None
    needs, alone = ability.screening.needs, ability.chart.answers.get("helper_available") is False
    not_now = Need.GENTLE_START in needs or Demand.FLOOR in ability.screening.ruled_out
    if ladders()[key].taught and (alone or not_now):
        return None
    rung = first_rung(ladders()[key], ability)
    on_feet = not ability.seated and rung is not None and rung.kind is ExerciseKind.BALANCE
    # Balance work in a chair does not challenge someone who can stand.
    return None if on_feet and rung and Demand.STANDING not in rung.demands else rung


def _operated_side(ability: Ability) -> str:
    """Left or right, or empty if it is unknown or both."""
    sides = {
        next((ability.chart.answers[name] for name in names if name in ability.chart.answers), "")
        for need, names in _OPERATIONS.items()
        if need in ability.screening.needs
    }
    return str(sides.pop()) if sides in ({"left"}, {"right"}) else ""
