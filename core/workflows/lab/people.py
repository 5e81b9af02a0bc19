"""Who a model trains on: a study or the clinic, or a table of participants in a folder."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from core.clinical.chart import Observation, observations_of
from core.clinical.fields import FIELDS
from core.clinical.patient import Patient
from core.errors import FieldError, UserError
from core.progress import Progress
from core.readers.patients import read_patients
from core.store import patients
from core.store.clinic import Clinic

TABLE_NAMES = ("participants", "patients")


def members(clinic: Clinic, study: str | None, progress: Progress) -> Iterator[Patient]:
    """Archived patients too: leaving out those who died or left would bias a model."""
    with clinic.reading() as db:
        chosen = [each for each in patients.everyone(db) if each.study == study]
    for done, patient in enumerate(chosen):
        progress(done / len(chosen), "Collecting the data")
        yield patient


def participant_table(folder: Path) -> Path | None:
    found = (path for path in sorted(folder.glob("*")) if path.stem.lower() in TABLE_NAMES)
    return next(filter(Path.is_file, found), None)


def read_participants(table: Path) -> dict[str, tuple[Patient, list[Observation]]]:
    """By ID in lower case."""
    found: dict[str, tuple[Patient, list[Observation]]] = {}
    for row in read_patients(table).rows:
        given, today = row.values, date.today()
        if "patient_id" not in given:
            raise UserError(f"{row.place}: there is no patient ID.")
        answers = {name: value for name, value in given.items() if name in FIELDS}
        try:
            for name, answer in answers.items():
                FIELDS[name].check(answer, today)
        except FieldError as error:
            raise UserError(f"{row.place}: {error}") from error
        patient = Patient(given["patient_id"], "UTC", "", given.get("birth_date"), given.get("sex"))
        _, observations = found.setdefault(patient.patient_id.casefold(), (patient, []))
        observations += observations_of(answers, given.get("measured_on", today))
    return found
