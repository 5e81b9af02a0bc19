"""Holds the words that the window and the printed pages must say in the same way."""

from collections.abc import Sequence

from core.clinical.intensity import Intensity
from core.clinical.zones import Target
from core.formatting import counted
from core.prescription.draft import PrescribedExercise
from core.prescription.exercises import Exercise
from core.prescription.plan import Week
from core.settings import Settings

FEELS = {Intensity.LIGHT: "Easy", Intensity.MODERATE: "Steady", Intensity.VIGOROUS: "Hard"}
TALK_TEST = {
    Intensity.LIGHT: "You can talk with ease.",
    Intensity.MODERATE: "You can talk, but not sing.",
    Intensity.VIGOROUS: "You can say just a few words at a time.",
}
STOP_SIGNS = (
    "pain or tightness in your chest, neck, jaw or arm",
    "dizzy, faint, confused, sick or cold and sweaty",
    "very short of breath, or a racing or uneven pulse",
)


def number_range(low: int, high: int) -> str:
    """Formats a range as "3-5", or as one number if its ends are equal."""
    return str(low) if low == high else f"{low}–{high}"


def week_numbers(stage: Sequence[Week]) -> str:
    """Formats the range of weeks that a stage covers."""
    return number_range(stage[0].number, stage[-1].number)


def pulse(target: Target) -> str:
    """Formats the target's range of heart rate, or returns "" if it has none."""
    low, high = target.hr_low, target.hr_high
    return "" if low is None or high is None else number_range(low, high)


def either(options: Sequence[str]) -> str:
    """Joins the options as "a, b or c"."""
    return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))


def effort(target: Target) -> str:
    """Formats the target's range of effort on the Borg scale."""
    return number_range(target.rpe_low, target.rpe_high)


def amount(practice: PrescribedExercise, exercise: Exercise) -> str:
    """Says how much of an exercise to do, and how often."""
    once = f"{practice.amount} {exercise.unit}{' each side' if exercise.each_side else ''}"
    rounds = f", {practice.sets} rounds" if practice.sets > 1 else ""
    if exercise.region == "pelvic_floor" and rounds:
        rounds += " spread through the day"
    return f"{once}{rounds}, on {days(practice.days)} a week"


def days(count: int) -> str:
    """Formats a count as "1 day" or "3 days"."""
    return counted(count, "day")


def call_clinic(settings: Settings) -> str:
    """Returns the words that ask the patient to call, with the clinic's number if it has one."""
    return f"call us on {settings.clinic_phone}" if settings.clinic_phone else "call the clinic"


def emergency(settings: Settings) -> str:
    """Returns the emergency number, or "an ambulance" if none is set."""
    return settings.emergency_phone or "an ambulance"


def call_emergency(settings: Settings) -> str:
    """Returns the sentence that says when to call the emergency number."""
    number = emergency(settings)
    return f"Call {number} for chest pain that lasts 5 minutes, a collapse, or signs of a stroke."
