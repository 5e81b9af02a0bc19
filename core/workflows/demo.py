"""A throw-away clinic of fictitious patients."""

import secrets
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import cycle
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.notes import DischargeReason
from core.clinical.patient import Patient
from core.cohort.variables import Entry
from core.demo import walking_trial
from core.demo.diaries import DIARIES
from core.demo.events import logs_of
from core.demo.lifelogs import generate
from core.demo.people import EarlierPlan, Person, people
from core.demo.strength_class import CLASS_NAME, PROGRAMME, register
from core.prescription.attendance import RegisterMark
from core.prescription.draft import Draft
from core.prescription.exercise_review import Done, ExerciseReport, Felt
from core.prescription.exercise_selection import exercise_days
from core.prescription.minutes_done import Ticks
from core.prescription.snapshot import PatientSnapshot
from core.prescription.suggestion import Suggestion, suggest
from core.progress import Progress, silent
from core.readers.diary import DiaryRow
from core.settings import Settings
from core.store import classes, days, drafts, notes, prescriptions, studies, variables
from core.store import clinic as store
from core.store.clinic import Change, Clinic
from core.store.drafts import Edits
from core.workflows.cohort.importing import save_windows
from core.workflows.diary import add_rows
from core.workflows.imports import save_recording
from core.workflows.patients import save_answers, save_patient
from core.workflows.prescribing import save_signed
from core.workflows.snapshots import read_snapshot


def create_demo(folder: Path, timezone: str, progress: Progress = silent) -> Clinic:
    """Creates a clinic of fictitious patients, with their data, plans, notes and class, and a
    small study."""
    settings = Settings(timezone, "Demo Health Centre", "555 0100", "112", fictitious=True)
    clinic, _ = store.create(folder, "demo", secrets.token_urlsafe(), settings)
    today = datetime.now(ZoneInfo(timezone)).date()
    cast = people(today)
    with clinic.changing() as change:
        for number, person in enumerate(cast, 1):
            progress(number / len(cast), "Making up some patients")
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
            for log in logs_of(person.name, today, patient.zone):
                save_recording(change, patient, log, [])
            if person.habits:
                recording = generate(person.habits, today, patient.zone, seed=number)
                save_recording(change, patient, recording, [])
                if person.habits.ended_days_ago > settings.recent_days:
                    visit = today - timedelta(person.habits.ended_days_ago)
                    save_answers(change, patient, person.answers, visit)
            _add_visits(change, patient, person)
        _add_class(change, cast, today)
        _add_study(change, timezone, today)
    for number, person in enumerate(cast, 1):
        written = DIARIES.get(person.name, [])
        if rows := [DiaryRow(words, today - timedelta(ago), at) for ago, at, words in written]:
            add_rows(clinic, f"DEMO-{number:02}", rows, [""] * len(rows), silent)
    return clinic


def _add_visits(change: Change, patient: Patient, person: Person) -> None:
    today, patient_id = patient.today(), patient.patient_id
    for ago, tests in person.tests.items():
        save_answers(change, patient, tests, today - timedelta(ago))
    if person.plan:
        _sign_earlier(change, patient, person, person.plan)
    seen = today - timedelta(person.seen_days_ago)
    save_answers(change, patient, person.answers, seen)
    for ago, kind, text in person.notes:
        notes.add(change, patient_id, kind, today - timedelta(ago), text)
    if person.discharged:
        notes.add_discharge(change, patient_id, seen, DischargeReason.COMPLETED)
    if person.has_draft:
        *_, draft = _suggested(change, patient, today)
        drafts.save(change, patient_id, Edits(replace(draft, goal="Drive again"), draft))


def _suggested(
    change: Change, patient: Patient, day: date
) -> tuple[PatientSnapshot, Suggestion, Draft]:
    patient_id = patient.patient_id
    then = read_snapshot(change.db, patient_id, days.summaries(change.db, patient_id), day)
    suggestion = suggest(then.chart, then.recent_days, then.settings.limits, then.dose_model)
    assert suggestion.draft is not None
    return then, suggestion, suggestion.draft


def _sign_earlier(change: Change, patient: Patient, person: Person, earlier: EarlierPlan) -> None:
    day = patient.today() - timedelta(earlier.days_ago)
    save_answers(change, patient, person.answers | earlier.answers, day)
    then, suggestion, draft = _suggested(change, patient, day)
    draft = replace(draft, goal=earlier.goal)
    signed = save_signed(change, then, suggestion, draft, "Demo Physiotherapist")
    for week, (done, effort) in zip(signed.plan.weeks, earlier.diary, strict=False):
        ticks = Ticks(move_days=min(done, exercise_days(draft)))
        if week.minutes:
            ticks = replace(ticks, minutes=(week.minutes,) * done, effort=effort)
        prescriptions.save_ticks(change, signed.number, week.number, ticks)
    if earlier.followed_up_days_ago is not None:
        on = patient.today() - timedelta(earlier.followed_up_days_ago)
        felt = cycle((Felt.EASY, Felt.RIGHT, Felt.EASY, Felt.HARD))
        reports = {
            at: ExerciseReport(on, each.stages[-1].week, Done.MOST, next(felt))
            for at, each in enumerate(draft.practices)
        }
        prescriptions.save_exercise_reports(change, signed.number, reports)


def _add_study(change: Change, timezone: str, today: date) -> None:
    study = walking_trial.STUDY
    studies.save_rules(change, study, studies.rules_of(change.db, study))
    for number, person in enumerate(walking_trial.volunteers(), 1):
        patient = Patient(f"TRIAL-{number:02}", timezone, study=study)
        save_patient(change, patient)
        entries = [Entry(name, name, text, None, None) for name, text in person.variables.items()]
        variables.add(change, patient.patient_id, entries)
        first_visit = today - timedelta(person.habits[0].ended_days_ago + walking_trial.WORN_DAYS)
        save_answers(change, patient, {"age": person.age}, first_visit)
        for at, habits in enumerate(person.habits):
            recording = generate(habits, today, patient.zone, seed=100 * number + at)
            save_recording(change, patient, recording, [])
    save_windows(change, study, walking_trial.WINDOWS)


def _add_class(change: Change, cast: list[Person], today: date) -> None:
    members = {f"DEMO-{n:02}": person for n, person in enumerate(cast, 1) if person.in_class}
    studies.set_membership(change, CLASS_NAME, members, joined=True)
    classes.save_programme(change, CLASS_NAME, PROGRAMME)
    for place, (patient_id, person) in enumerate(members.items()):
        for on, came in register(person, place, today):
            mark = RegisterMark.PRESENT if came else RegisterMark.ABSENT
            classes.save_mark(change, CLASS_NAME, patient_id, on, mark)
