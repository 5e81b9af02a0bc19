"""Who a model trains on: a study or the clinic, or a table of participants in a folder."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.chart import Observation, check_answers, observations_of
from core.clinical.fields import FIELDS
from core.clinical.patient import Patient, zone_name
from core.errors import FieldError, UserError
from core.ids import id_key
from core.lifelog.recording import Recording
from core.progress import Progress
from core.readers.cohort import find_cohort
from core.readers.hints import NO_HINTS
from core.readers.patients import PatientRow, read_patients
from core.readers.shares import read_share
from core.store import patients
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, open_to

OWN_CLOCK = ZoneInfo("UTC")


@open_to(CLINICIAN)
def members(clinic: Clinic, study: str | None, progress: Progress) -> Iterator[Patient]:
    """Archived patients too: leaving out those who died or left would bias a model."""
    with clinic.reading() as db:
        chosen = [each for each in patients.everyone(db) if each.study == study]
    for done, patient in enumerate(chosen):
        progress(done / len(chosen), "Collecting the data")
        yield patient


def read_participants(table: Path) -> dict[str, tuple[Patient, list[Observation]]]:
    read = read_patients(table)
    if read.left_out:
        raise UserError(f"{read.left_out[0]} Remove that sheet.")
    return participants_in(read.rows, "UTC")


def participants_in(
    rows: list[PatientRow], timezone: str
) -> dict[str, tuple[Patient, list[Observation]]]:
    """By `id_key`."""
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
        key = id_key(given["patient_id"])
        patient, observations = found.get(key, (Patient(given["patient_id"], timezone), []))
        observations += observations_of(answers, given.get("measured_on", today))
        found[key] = replace(patient, **details), observations
    return found


def recordings_in(folder: Path, known: Collection[str], progress: Progress) -> dict[str, Recording]:
    """By `id_key`, with the times as the files give them."""

    def hold(content: bytes | memoryview) -> Callable[[], bytes]:
        return partial(bytes, bytes(content))

    shares = find_cohort(
        [folder], known, NO_HINTS, hold, lambda _, doing: progress(0, doing)
    ).shares
    found = {}
    for done, (person, share) in enumerate(shares.items()):
        progress(done / len(shares), "Reading the data")
        if share.names or share.faults:
            found[person] = read_share(share, OWN_CLOCK, NO_HINTS).recording
    return found
