"""Who a model trains on: a study or the clinic, or a table of participants in a folder."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from core.clinical.chart import Observation, check_answers, observations_of
from core.clinical.fields import FIELDS
from core.clinical.patient import Patient, zone_name
from core.errors import FieldError, UserError
from core.progress import Progress
from core.readers.patients import PatientRow, read_patients
from core.store import patients
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def members(clinic: Clinic, study: str | None, progress: Progress) -> Iterator[Patient]:
    """Archived patients too: leaving out those who died or left would bias a model."""
    with clinic.reading() as db:
        chosen = [each for each in patients.everyone(db) if each.study == study]
    for done, patient in enumerate(chosen):
        progress(done / len(chosen), "Collecting the data")
        yield patient


def read_participants(table: Path) -> dict[str, tuple[Patient, list[Observation]]]:
    return participants_in(read_patients(table).rows, "UTC")


def participants_in(
    rows: list[PatientRow], timezone: str
) -> dict[str, tuple[Patient, list[Observation]]]:
    """By ID in lower case."""
    found: dict[str, tuple[Patient, list[Observation]]] = {}
    for row in rows:
        given, today = row.values, date.today()
        if "patient_id" not in given:
            raise UserError(f"{row.place}: there is no patient ID.")
        answers = {name: value for name, value in given.items() if name in FIELDS}
        details = {name: given[name] for name in given.keys() & {"birth_date", "sex"}}
        try:
            check_answers(answers, given.get("measured_on", today), today)
            if "timezone" in given:
                details["timezone"] = zone_name(given["timezone"])
        except FieldError as error:
            raise UserError(f"{row.place}: {error}") from error
        key = given["patient_id"].casefold()
        patient, observations = found.get(key, (Patient(given["patient_id"], timezone), []))
        observations += observations_of(answers, given.get("measured_on", today))
        found[key] = replace(patient, **details), observations
    return found
