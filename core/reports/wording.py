"""Holds the words that the window and the printed pages must say in the same way."""

from collections.abc import Sequence

from core.clinical.zones import Target
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_stages import load_words
from core.prescription.plan import Week
from core.settings import Settings
from core.translation import _


def number_range(low: int, high: int) -> str:
    """Formats a range as "3-5", or as one number if its ends are equal."""
    return str(low) if low == high else f"{low}–{high}"


def week_numbers(stage: Sequence[Week]) -> str:
    """Formats the range of weeks that a stage covers."""
    return number_range(stage[0].number, stage[-1].number)


def pulse(target: Target) -> str:
    """Formats the target's range of heart rate or its upper limit, or "" if it has neither."""
    if target.hr_high is None:
        return ""
    low = target.hr_from
    return number_range(low, target.hr_high) if low else f"up to {target.hr_high}"


def effort(target: Target) -> str:
    """Formats the target's range of effort, out of 10."""
    return number_range(*target.out_of_ten)


def stage_words(practice: PrescribedExercise, stage: ExerciseStage) -> str:
    """Describes one stage of an exercise for a clinician."""
    exercise, hold = practice.rung(stage), practice.hold_in(stage)
    side = f"{practice.side} side" if practice.side else "each side"
    parts = (
        f"{exercise.name}, {stage.sets} × {stage.amount} {exercise.unit}",
        side if exercise.each_side else "",
        f"held {hold} s" if hold else "",
        load_words(exercise, stage.load),
        f"{practice.times_a_day} times a day" if practice.times_a_day > 1 else "",
    )
    return ", ".join(filter(None, parts))


def emergency(settings: Settings) -> str:
    """Returns the emergency number, or "an ambulance" if none is set."""
    return settings.emergency_phone or _("an ambulance")
