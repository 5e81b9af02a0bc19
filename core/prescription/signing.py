"""What must be settled before a plan is signed."""

from dataclasses import dataclass

from core.clinical.fields import FIELDS
from core.clinical.precaution import Need
from core.prescription.concerns import open_alerts
from core.prescription.snapshot import PatientSnapshot
from core.prescription.suggestion import CONFIRMED_ON_THE_DAY
from core.settings import Settings

UNFINISHED_VISIT = (
    "An unfinished visit has answers that this plan does not use. Before signing, save or discard "
    "them on the Visit tab."
)


@dataclass(frozen=True)
class Unsettled:
    text: str
    question: str = ""  # the field that settles it; without one, the diary does


def unsettled(snapshot: PatientSnapshot) -> list[Unsettled]:
    """Returns what a clinician must settle before any plan is signed. There is no signing past
    these."""
    found = [
        Unsettled(f"Before signing, say what “{each.text}” means.", "conditions")
        for each in snapshot.chart.entries("conditions")
        if each.is_open
    ]
    if Need.CARER in snapshot.screening.needs and "helper_available" not in snapshot.chart.answers:
        text = "Before signing, record whether someone can be with the patient."
        found.append(Unsettled(text, "helper_available"))
    if open_alerts(snapshot.entries, snapshot.as_of):
        found.append(Unsettled("Before signing, follow up the diary's alert."))
    return found


def unconfirmed(snapshot: PatientSnapshot) -> str:
    """Returns what must be recorded today before a plan is signed. Empty if nothing."""
    old = [
        FIELDS[name].label.lower()
        for name in CONFIRMED_ON_THE_DAY
        if snapshot.chart.dates.get(name) != snapshot.as_of
    ]
    return f"Before signing, record today's {', '.join(old)}." if old else ""


def lacks_phones(settings: Settings) -> bool:
    """Returns whether the clinic's phone or the emergency number is missing."""
    return not (settings.clinic_phone and settings.emergency_phone)
