"""A clinic's settings, and what each may be set to."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Any

from core.clinical.limits import Limits
from core.clinical.patient import zone_name
from core.errors import FieldError
from core.lifelog.rules import WearRules


@dataclass(frozen=True)
class Settings:
    timezone: str
    clinic_name: str = ""
    clinic_phone: str = ""
    emergency_phone: str = ""
    logo: str = ""  # a PNG, in base64
    us_units: bool = False
    letter_paper: bool = False
    fictitious: bool = False
    keep_places: bool = False  # of diary entries
    image_model: str = ""  # a hub name or a folder; without one, photos are not used
    backup_folder: str = ""  # a second place for the automatic backups
    idle_minutes: int = 10
    recent_days: int = 30
    limits: Limits = field(default_factory=Limits)
    wear: WearRules = field(default_factory=WearRules)

    def flat(self) -> dict[str, Any]:
        """Returns every setting by its name, as it is stored."""
        own = {name: value for name, value in vars(self).items() if name not in ("limits", "wear")}
        return own | vars(self.limits) | vars(self.wear)

    def updated(self, values: dict[str, Any]) -> "Settings":
        """Returns the settings with new values, given by the names that `flat` uses."""

        def part(of: Any) -> Any:
            return replace(of, **{f.name: values[f.name] for f in fields(of) if f.name in values})

        return replace(part(self), limits=part(self.limits), wear=part(self.wear))


@dataclass(frozen=True)
class Convention:
    label: str
    low: int
    high: int
    unit: str

    def check(self, name: str, value: int) -> None:
        """Refuses a value that is out of this setting's range."""
        if not self.low <= value <= self.high:
            raise FieldError(name, f"“{self.label}” may be {self.low} to {self.high}.")


# A safety limit can be loosened only as far as a published source goes.
CONVENTIONS = {
    "highest_systolic": Convention("Hold above systolic", 140, 180, "mmHg"),
    "lowest_systolic": Convention("Hold below systolic", 70, 110, "mmHg"),
    "highest_diastolic": Convention("Hold above diastolic", 90, 110, "mmHg"),
    "highest_pulse": Convention("Hold above seated pulse", 90, 120, "bpm"),
    "lowest_pulse": Convention("Hold below seated pulse", 40, 60, "bpm"),
    "lowest_spo2": Convention("Hold below oxygen saturation", 88, 95, "%"),
    "clearance_months": Convention("A clearance lasts", 1, 12, "months"),
    "defibrillator_margin": Convention("Margin below a defibrillator", 10, 40, "bpm"),
    "high_risk_falls": Convention("High risk of falls from", 1, 2, "falls a year"),
    "recent_fall_days": Convention("A long lie or head knock is urgent for", 2, 30, "days"),
    "head_knock_days": Convention("A knock on a blood thinner is same-day for", 30, 365, "days"),
    "interim_weeks": Convention("An interim plan lasts", 1, 12, "weeks"),
    "weeks_per_step": Convention("A plan steps up every", 1, 4, "weeks"),
    "falls_minutes": Convention("Against falls, strength and balance reach", 90, 180, "min a week"),
    "stretches_a_day": Convention("An operated knee is stretched", 1, 4, "times a day"),
    "ankle_weight_kg": Convention("Ankle weights start at", 1, 2, "kg"),
    "hand_weight_kg": Convention("Hand weights for the robust start at", 1, 5, "kg"),
    "light_load_kg": Convention("Without straining, suggest loads up to", 1, 4, "kg"),
    "heaviest_load_kg": Convention("Otherwise, suggest loads up to", 2, 20, "kg"),
    "review_percent_of_peers": Convention("Review a risk from", 120, 300, "% of peers'"),
    "zone_drift": Convention("Suspend if a zone is too high by", 0, 10, "bpm"),
    "review_weeks": Convention("A plan is reviewed after", 1, 12, "weeks"),
    "adherence_percent": Convention("A week is kept from", 50, 100, "% of its minutes"),
    "flagged_minutes": Convention("Flag time above the ceiling from", 1, 10, "min"),
    "light_cadence": Convention("Light walking counts from", 30, 99, "steps/min"),
    "overdone_percent": Convention("A week earns no points above", 120, 400, "% of its minutes"),
    "steps_fall_percent": Convention("Worklist: steps have fallen by", 10, 75, "%"),
    "resting_rise": Convention("Worklist: resting rate has risen by", 3, 20, "bpm"),
    "idle_minutes": Convention("The window locks when idle for", 1, 60, "min"),
    "recent_days": Convention("Wearable days count for", 7, 90, "days"),
    "longest_still_minutes": Convention("No heart rate: worn if still up to", 60, 300, "min"),
    "long_sitting_minutes": Convention("A long sitting bout lasts", 10, 120, "min"),
    "daily_total_min_steps": Convention("A daily total is valid from", 1, 2000, "steps"),
}
LONGEST_TEXT = {"clinic_name": 80, "clinic_phone": 30, "emergency_phone": 30}
_PHONE = re.compile(r"(?:[\d+()#*,./\s–-]|or|ext|x|option)*\d\)?", re.IGNORECASE)


def check_phones(old: Settings, new: Settings) -> None:
    """Refuses a newly typed phone that is not a number, since a patient is told to call it."""
    for name in ("clinic_phone", "emergency_phone"):
        typed = getattr(new, name).strip()
        if typed and typed != getattr(old, name) and not _PHONE.fullmatch(typed):
            raise FieldError(name, "Type the number in figures, as a patient would dial it.")


def check_settings(settings: Settings) -> None:
    """Refuses any setting that is out of its range."""
    zone_name(settings.timezone)
    values = settings.flat()
    for name, longest in LONGEST_TEXT.items():
        if len(values[name]) > longest:
            raise FieldError(name, f"Use up to {longest} characters.")
    for name, allowed in CONVENTIONS.items():
        allowed.check(name, values[name])
