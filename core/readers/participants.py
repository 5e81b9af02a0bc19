"""Reads a study's participants and their answers from a patient table's rows, with no clinic."""

from dataclasses import replace
from datetime import date

from core.clinical.answer_checks import check_answers
from core.clinical.chart import Observation
from core.clinical.charting import observations_of
from core.clinical.fields import FIELDS
from core.clinical.patient import Patient, zone_name
from core.errors import FieldError, UserError
from core.ids import id_key
from core.readers.patients import PatientRow


def by_participant(rows: list[PatientRow]) -> dict[str, list[PatientRow]]:
    """Returns the rows under each ID, as it is first spelled."""
    found: dict[str, tuple[str, list[PatientRow]]] = {}
    for row in rows:
        found.setdefault(id_key(person := _id_of(row)), (person, []))[1].append(row)
    return dict(found.values())


def _id_of(row: PatientRow) -> str:
    if not (person := row.values.get("patient_id")):
        raise UserError(f"{row.place}: there is no patient ID.")
    return str(person)


def participants_in(
    rows: list[PatientRow], timezone: str
) -> dict[str, tuple[Patient, list[Observation]]]:
    """Returns each participant and their answers, by `id_key`."""
    found: dict[str, tuple[Patient, list[Observation]]] = {}
    for row in rows:
        person, given, today = _id_of(row), row.values, date.today()
        answers = {name: value for name, value in given.items() if name in FIELDS}
        details = {name: given[name] for name in given.keys() & {"birth_date", "sex"}}
        try:
            check_answers(answers, given.get("measured_on", today), today)
            if "timezone" in given:
                details["timezone"] = zone_name(given["timezone"])
        except FieldError as error:
            raise UserError(f"{row.place}: {error}") from error
        key = id_key(person)
        patient, observations = found.get(key, (Patient(person, timezone), []))
        observations += observations_of(answers, given.get("measured_on", today))
        found[key] = replace(patient, **details), observations
    return found
