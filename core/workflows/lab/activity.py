"""The level model's data."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.chart import Observation, chart_on
from core.clinical.patient import Patient
from core.errors import UserError
from core.lifelog.recording import Recording, dates_of
from core.models.activity.cohort import Wearer
from core.models.activity.training import train
from core.progress import Progress
from core.readers.wearables import read_exports
from core.store import patients, recordings, wear_marks
from core.store.clinic import Clinic
from core.workflows.lab.people import members, participant_table, read_participants

__all__ = ["read_clinic", "read_folder", "train"]
_OWN_CLOCK = ZoneInfo("UTC")  # keeps the times as the files give them


def read_folder(folder: Path, progress: Progress) -> list[Wearer]:
    table = participant_table(folder)
    known = read_participants(table) if table else {}
    export = read_exports([folder], lambda person: _OWN_CLOCK, progress=progress)
    if export.failures:
        raise UserError("\n".join(export.failures))
    return [
        Wearer([recording], _OWN_CLOCK, facts=_facts(*about, [recording]) if about else {})
        for person, recording in export.people.items()
        for about in [known.get(person.casefold())]
    ]


def read_clinic(clinic: Clinic, study: str | None, progress: Progress) -> list[Wearer]:
    wearers = []
    for patient in members(clinic, study, progress):
        with clinic.reading() as db:
            if stored := recordings.load(db, patient.patient_id):
                facts = _facts(patient, patients.observations(db, patient.patient_id), stored)
                marks = wear_marks.of_patient(db, patient.patient_id)
                wearers.append(Wearer(stored, patient.zone, marks, facts))
    return wearers


def _facts(
    patient: Patient, observations: list[Observation], worn: Sequence[Recording]
) -> dict[str, float]:
    """The latest answers, and the age at the end of the recording if the birth date is known."""
    chart = chart_on(patient, observations, date.max)
    last = max((day for each in worn for day in dates_of(each, patient.zone)), default=date.today())
    smoking, listed = chart.answers.get("smoking"), "conditions" in chart.answers
    facts = {
        "age": chart_on(patient, [], last).age if patient.birth_date else chart.number("age"),
        "male": patient.sex and patient.sex == "male",
        "drinks": chart.says("drinks_alcohol") if "drinks_alcohol" in chart.answers else None,
        "smokes": smoking and smoking == "current",
        **{c: chart.has(c) for c in ("hypertension", "diabetes", "dyslipidaemia") if listed},
    }
    return {name: float(v) for name, v in facts.items() if isinstance(v, int | float)}
