"""Describes a prescribed exercise for a clinician."""

from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_stages import load_words


def dose_words(practice: PrescribedExercise, stage: ExerciseStage, us_units: bool = False) -> str:
    """Returns a stage's sets, amount and load in words."""
    exercise = practice.rung(stage)
    load = load_words(exercise, stage.load, us_units)
    return ", ".join(filter(None, [f"{stage.sets} × {stage.amount} {exercise.unit}", load]))


def stage_words(practice: PrescribedExercise, stage: ExerciseStage, us_units: bool = False) -> str:
    """Returns a stage's exercise with its dose."""
    return f"{practice.rung(stage).name}, {dose_words(practice, stage, us_units)}"


def full_words(practice: PrescribedExercise, stage: ExerciseStage, us_units: bool = False) -> str:
    """Returns a stage's exercise and dose, with any side, hold and times a day."""
    side = f"{practice.side} side" if practice.side else "each side"
    hold = practice.hold_in(stage)
    parts = (
        stage_words(practice, stage, us_units),
        side if practice.rung(stage).each_side else "",
        f"held {hold} s" if hold else "",
        f"{practice.times_a_day} times a day" if practice.times_a_day > 1 else "",
    )
    return ", ".join(filter(None, parts))
