"""Describes a prescribed exercise for a clinician."""

from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_stages import load_words


def dose_words(practice: PrescribedExercise, stage: ExerciseStage) -> str:
    """Returns a stage's sets, amount and load in words."""
    exercise = practice.rung(stage)
    parts = f"{stage.sets} × {stage.amount} {exercise.unit}", load_words(exercise, stage.load)
    return ", ".join(filter(None, parts))


def stage_words(practice: PrescribedExercise, stage: ExerciseStage) -> str:
    """Returns a stage's exercise with its dose."""
    return f"{practice.rung(stage).name}, {dose_words(practice, stage)}"
