"""Who a patient is."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from core.clinical.fields import SEXES
from core.errors import FieldError

LONGEST_ID, LONGEST_NAME, OLDEST = 64, 120, 120
LONGEST_STUDY, ADULT_AGE = 30, 18


@dataclass(frozen=True)
class Patient:
    patient_id: str
    timezone: str
    name: str = ""
    birth_date: date | None = None
    sex: str | None = None
    study: str | None = None
    archived: bool = False

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def display_name(self) -> str:
        return self.name or f"Patient {self.patient_id}"

    def today(self) -> date:
        """Returns today's date on the patient's clock."""
        return datetime.now(self.zone).date()


def check_patient(patient: Patient) -> None:
    """Refuses an impossible ID, name, sex, time zone or birth date."""
    if not any(letter.isalnum() for letter in patient.patient_id):
        raise FieldError("patient_id", "Enter a patient ID.")
    if not patient.patient_id.isprintable():
        raise FieldError(
            "patient_id", "This ID has a line break or an unseen character. Retype it."
        )
    if len(patient.patient_id) > LONGEST_ID:
        raise FieldError("patient_id", f"An ID has up to {LONGEST_ID} characters.")
    if len(patient.name) > LONGEST_NAME:
        raise FieldError("name", f"A name may have up to {LONGEST_NAME} characters.")
    if patient.sex not in (None, *SEXES):
        raise FieldError("sex", f"Sex: “{patient.sex}” is not female or male.")
    zone_name(patient.timezone)
    born = patient.birth_date
    if born and not 0 <= years_between(born, patient.today()) <= OLDEST:
        raise FieldError("birth_date", f"The birth date must be in the past {OLDEST} years.")


def years_between(earlier: date, later: date) -> int:
    """Returns the whole years between two dates, as an age is counted."""
    return later.year - earlier.year - ((later.month, later.day) < (earlier.month, earlier.day))


@cache
def zone_names() -> dict[str, str]:
    """Returns every time zone, by its name in lower case."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


def zone_name(typed: str) -> str:
    """Returns the proper spelling of a typed time zone, or refuses it."""
    name = zone_names().get(typed.strip().replace(" ", "_").lower())
    if name is None:
        raise FieldError("timezone", f"“{typed}” is not a time zone. Use one like Europe/London.")
    return name


class PatientIndex:
    """Patients in the order of their names, made ready to be searched at each keystroke."""

    def __init__(self, patients: Sequence[Patient] = ()) -> None:
        self.patients = sorted(patients, key=lambda patient: folded(patient.display_name))
        self._texts = [folded(f"{each.name} {each.patient_id}") for each in self.patients]

    def search(self, typed: str) -> list[Patient]:
        """Returns those whose name or ID holds every typed word, whatever its case or accents."""
        places: Sequence[int] = range(len(self.patients))
        for word in folded(typed).split():
            places = [at for at in places if word in self._texts[at]]
        return [self.patients[at] for at in places]


def folded(text: str) -> str:
    """Returns text in lower case and without accents, for searching."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))
