"""Reads the activity model's data."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from core.clinical.chart import Observation
from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.cohort.member import member_of
from core.cohort.rules import StudyRules
from core.lab.activity.wearers import Wearer
from core.lab.participants import OWN_CLOCK, read_participants, recordings_in
from core.lifelog.recording import Recording, dates_of
from core.progress import Progress
from core.readers.cohort import participant_table
from core.store import patients, recordings, wear_marks
from core.store.clinic import Clinic
from core.workflows.patients import members
from core.workflows.roles import ADMINISTRATOR, RESEARCHER, open_to


def read_folder(folder: Path, progress: Progress) -> list[Wearer]:
    """Reads a folder's wearers, with what its table of participants says about them."""
    table = participant_table([folder])
    known = read_participants(table) if table else {}
    return [
        Wearer([recording], OWN_CLOCK, facts=_facts(*about, [recording]) if about else {})
        for person, recording in recordings_in(folder, known, progress).items()
        for about in [known.get(person)]
    ]


@open_to(RESEARCHER, ADMINISTRATOR)
def read_clinic(clinic: Clinic, study: str | None, progress: Progress) -> list[Wearer]:
    """Reads everyone with recordings in a study or, with None, the clinic."""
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
    """Returns what is known of a person at the end of their recording."""
    last = max((day for each in worn for day in dates_of(each, patient.zone)), default=date.today())
    member = member_of(chart_on(patient, observations, date.max), last, [], StudyRules())
    facts = {name: float(answer) for name, answer in member.traits.items()}
    if "female" in facts:
        facts["male"] = 1 - facts.pop("female")
    return facts | {name: value for name, value in member.measures.items() if name == "age"}
