"""The rules for an exercise that a clinic adds to the library."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from core.clinical.demands import Demand
from core.errors import FieldError
from core.prescription.ability import Ability
from core.prescription.checks import LONGEST_STEP, MOST_STEPS
from core.prescription.draft import Draft, PrescribedExercise
from core.prescription.exercise_selection import in_order, usual_practice
from core.prescription.exercises import Equipment, Exercise, Position

LONGEST_NAME = 50
# An ankle weight is optional, so it makes its demand only in the stages that have one.
LOAD_DEMANDS = {
    Equipment.ANKLE_WEIGHTS: frozenset[Demand](),
    Equipment.HAND_WEIGHTS: frozenset({Demand.RESISTANCE, Demand.FREE_WEIGHTS, Demand.ARM_LOADING}),
    Equipment.BAND: frozenset({Demand.RESISTANCE}),
}


def implied_demands(position: Position, load: Equipment | None) -> frozenset[Demand]:
    """Returns what every exercise asks that has this position and load."""
    return position.demands | (LOAD_DEMANDS[load] if load else frozenset())


def checked(exercise: Exercise, others: Iterable[Exercise]) -> Exercise:
    """Returns an exercise with its implied demands and equipment, or raises a FieldError."""
    name = " ".join(exercise.name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise FieldError("name", f"Give it a name of up to {LONGEST_NAME} characters.")
    if any(each.name.casefold() == name.casefold() for each in others):
        raise FieldError("name", f"There is already an exercise called “{name}”. Rename this one.")
    if not 0 < len(exercise.steps) <= MOST_STEPS or max(map(len, exercise.steps)) > LONGEST_STEP:
        message = f"Write 1 to {MOST_STEPS} steps, one a line, of up to {LONGEST_STEP} characters."
        raise FieldError("steps", message)
    return replace(
        exercise,
        name=name,
        demands=exercise.demands | implied_demands(exercise.position, exercise.load),
        equipment=frozenset({Equipment.BAND} if exercise.load is Equipment.BAND else ()),
    )


def with_latest(draft: Draft, own: Mapping[str, Exercise], ability: Ability) -> Draft:
    """Returns the draft with the clinic's exercises as they now are, so that a corrected demand
    applies to it. One that the clinic has removed stays as it was."""

    def latest(practice: PrescribedExercise) -> PrescribedExercise:
        old, new = practice.own, own.get(practice.exercise)
        if old is None or new is None:
            return practice
        if (old.unit, old.load) != (new.unit, new.load):  # its numbers now mean something else
            return replace(usual_practice(new, ability), days=practice.days, side=practice.side)
        return replace(practice, own=new)

    practices = tuple(map(latest, draft.practices))
    return draft if practices == draft.practices else replace(draft, practices=in_order(practices))
