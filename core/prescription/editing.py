"""What follows when a prescriber changes one exercise of a draft."""

from dataclasses import replace
from math import ceil

from core.clinical.fields import POUND
from core.prescription.ability import Ability
from core.prescription.checks import RANGES, why_ruled_out
from core.prescription.draft import Draft, ExerciseStage, PrescribedExercise
from core.prescription.exercise_selection import usual_practice
from core.prescription.exercise_stages import BANDS, first_stage, load_words, starting_at, step_up
from core.prescription.exercises import Counted, Equipment, Exercise, ladders, library

_KILOGRAMS = (*(half / 2 for half in range(1, 20)), *range(10, RANGES["load"][1] + 1))
# Rounded up, because the handout rounds pounds down.
_POUNDS = tuple(ceil(100 * pounds * POUND.in_metric) / 100 for pounds in range(1, 81))


def with_usual_stages(practice: PrescribedExercise, ability: Ability) -> PrescribedExercise:
    """Returns the exercise with the later stages that follow from its start."""
    return starting_at(practice, practice.stages[0], ability)


def staged_by_hand(practice: PrescribedExercise, ability: Ability) -> bool:
    """Returns whether the later stages differ from those that follow from the start."""
    return practice != with_usual_stages(practice, ability)


def may_hold(practice: PrescribedExercise) -> bool:
    """Returns whether an exercise has repetitions to hold. A timed one is a hold already."""
    return practice.rung().unit is Counted.TIMES or practice.hold_in(practice.stages[0]) > 0


def with_start(
    practice: PrescribedExercise, start: ExerciseStage, ability: Ability
) -> PrescribedExercise:
    """Returns the exercise with another first amount. Its later stages follow, unless the
    prescriber has set them by hand."""
    moved = starting_at(practice, start, ability)
    return replace(moved, later=practice.later) if staged_by_hand(practice, ability) else moved


def with_another_stage(practice: PrescribedExercise, ability: Ability) -> PrescribedExercise:
    """Returns the exercise with one more stage, a step harder than its last."""
    last = practice.stages[-1]
    stage = step_up(last, practice.rung(last), ability) or last
    week = min(last.week + ability.limits.weeks_per_step, RANGES["week"][1])
    return replace(practice, later=(*practice.later, replace(stage, week=week)))


def on_rung(stage: ExerciseStage, key: str, ability: Ability) -> ExerciseStage:
    """Returns a later stage on another rung, at that rung's usual first amount."""
    return replace(first_stage(library()[key], ability), week=stage.week)


def rungs_for(practice: PrescribedExercise, ability: Ability) -> list[Exercise]:
    """Returns the rungs that a stage may have, with any that one has already."""
    if practice.own:
        return [practice.own]
    used = {each.exercise for each in practice.stages}
    rungs = ladders()[practice.rung().ladder].rungs
    return [each for each in rungs if ability.allows(each) or each.key in used]


def swapped(
    practice: PrescribedExercise, exercise: Exercise, ability: Ability
) -> PrescribedExercise:
    """Returns another exercise in this one's place. On the same ladder, it keeps the days and the
    side."""
    if exercise.ladder and exercise.ladder == practice.rung().ladder:
        return starting_at(practice, first_stage(exercise, ability), ability)
    return usual_practice(exercise, ability)


def steps_from(text: str) -> tuple[str, ...]:
    """Returns the steps in a text that has one a line."""
    return tuple(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def reworded(practice: PrescribedExercise, text: str) -> PrescribedExercise:
    """Returns the exercise with the prescriber's steps. No text means the library's."""
    steps = steps_from(text)
    return replace(practice, steps=() if steps == practice.rung().steps else steps)


def why_barred(practice: PrescribedExercise, ability: Ability) -> str:
    """Says from when an exercise is ruled out, and why. It is empty if no stage is."""
    for stage in practice.stages:
        if why := why_ruled_out(practice.demands_in(stage), ability.screening):
            when = f"The stage from week {stage.week} is ruled out"
            return f"{when if stage.week > 1 else 'Ruled out'}. {why}"
    return ""


def lacking(practice: PrescribedExercise, ability: Ability) -> list[Equipment]:
    """Returns what any stage needs that the patient is not known to have.

    Of the loads only ankle weights count, since a tin or a bottle serves as a hand weight.
    """
    needed = {each for stage in practice.stages for each in practice.rung(stage).equipment}
    weighted = (practice.rung(stage).load for stage in practice.stages if stage.load)
    needed |= {Equipment.ANKLE_WEIGHTS}.intersection(weighted)
    return sorted(each for each in needed if not ability.has(each))


def load_name(exercise: Exercise, load: float, us_units: bool) -> str:
    """Returns a load in the clinic's units, as the handout will print it."""
    return load_words(exercise, load, us_units).capitalize() or "No load"


def load_choices(exercise: Exercise, present: float, us_units: bool) -> dict[float, str]:
    """Returns the loads to choose from, lightest first. The present one is kept exactly."""
    weights = _POUNDS if us_units else _KILOGRAMS
    loads = (0, *(BANDS if exercise.load is Equipment.BAND else weights), present)
    by_name = {load_name(exercise, each, us_units): each for each in loads}
    return dict(sorted((load, name) for name, load in by_name.items()))


def with_template(draft: Draft, template: Draft, ability: Ability) -> Draft:
    """Returns the draft with a template's doses and exercises, to be checked like any other edit.

    Each exercise takes its side from this patient, and its later stages too if it has none.
    """

    def fitted(practice: PrescribedExercise) -> PrescribedExercise:
        practice = replace(practice, side=usual_practice(practice.rung(), ability).side)
        return practice if practice.later else with_usual_stages(practice, ability)

    return replace(
        draft,
        stages=template.stages,
        modes=template.modes,
        practices=tuple(map(fitted, template.practices)),
        review_weeks=template.review_weeks,
    )
