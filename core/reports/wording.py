"""Holds the words that the window and the printed pages must say in the same way."""

from collections.abc import Sequence

from core.clinical.zones import Target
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


def emergency(settings: Settings) -> str:
    """Returns the emergency number, or "an ambulance" if none is set."""
    return settings.emergency_phone or _("an ambulance")
