"""A throw-away clinic of fictitious patients."""

import secrets
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.patient import Patient
from core.demo.diaries import DIARIES
from core.demo.lifelogs import generate
from core.demo.people import EarlierPlan, Person, people
from core.prescription.adherence import Ticks
from core.prescription.suggestion import suggest
from core.progress import Progress, silent
from core.readers.diary import DiaryRow
from core.settings import Settings
from core.store import clinic as store
from core.store import days, prescriptions
from core.store.clinic import Change, Clinic
from core.workflows.diary import add_rows
from core.workflows.imports import save_recording
from core.workflows.patients import save_answers, save_patient
from core.workflows.prescribing import save_signed
from core.workflows.snapshots import read_snapshot


def create_demo(folder: Path, timezone: str, progress: Progress = silent) -> Clinic:
    """Creates a clinic of fictitious patients, with their data, plans and diaries."""
    settings = Settings(timezone, "Demo Health Centre", "555 0100", "112", fictitious=True)
    clinic, _ = store.create(folder, "demo", secrets.token_urlsafe(), settings)
    today = datetime.now(ZoneInfo(timezone)).date()
    cast = people(today)
    with clinic.changing() as change:
        for number, person in enumerate(cast, 1):
            progress(number / len(cast), "Making up a dozen patients")
            born = today - timedelta(round(365.25 * person.age) + 25 * number)
            patient = Patient(
                f"DEMO-{number:02}",
                timezone,
                person.name,
                born,
                person.sex,
                archived=person.archived,
            )
            save_patient(change, patient)
            if person.habits:
                recording = generate(person.habits, today, patient.zone, seed=number)
                save_recording(change, patient, recording, [])
                if person.habits.ended_days_ago > settings.recent_days:
                    visit = today - timedelta(person.habits.ended_days_ago)
                    save_answers(change, patient, person.answers, visit)
            if person.plan:
                _sign_earlier(change, patient, person, person.plan)
            save_answers(change, patient, person.answers, today)
    for number, person in enumerate(cast, 1):
        written = DIARIES.get(person.name, [])
        if rows := [DiaryRow(words, today - timedelta(ago), at) for ago, at, words in written]:
            add_rows(clinic, f"DEMO-{number:02}", rows, [""] * len(rows), silent)
    return clinic


def _sign_earlier(change: Change, patient: Patient, person: Person, earlier: EarlierPlan) -> None:
    day, patient_id = patient.today() - timedelta(earlier.days_ago), patient.patient_id
    save_answers(change, patient, person.answers | earlier.answers, day)
    then = read_snapshot(change.db, patient_id, days.summaries(change.db, patient_id), day)
    suggestion = suggest(then.chart, then.recent_days, then.settings.limits, then.dose_model)
    assert suggestion.draft is not None
    signed = save_signed(change, then, suggestion, suggestion.draft, "Demo Physiotherapist")
    for week, ticks in enumerate(earlier.diary, 1):
        prescriptions.save_ticks(change, signed.number, week, Ticks(*ticks))
