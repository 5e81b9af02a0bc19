"""Builds a small clinic and a large one for the benchmarks. Every patient is fictitious.

python -m benchmarks.clinics FOLDER

Two patients are in both, with the same last month. In the large clinic, `WEARER` has ten years of
minutes, and `SUBJECT` also has ten years of visits, plans, notes, diary, workouts and readings.
"""

import sys
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path
from random import Random

from core.clinical.notes import NoteKind
from core.clinical.patient import Patient
from core.demo.lifelogs import Habits, generate
from core.demo.people import people
from core.demo.strength_class import PROGRAMME
from core.lifelog import clock
from core.lifelog.home_readings import HomeReading
from core.lifelog.recording import Recording
from core.lifelog.workouts import Workout
from core.prescription.attendance import RegisterMark
from core.prescription.suggestion import suggest
from core.progress import silent
from core.readers.diary import DiaryRow
from core.store import audit, classes, days, notes, prescriptions, studies
from core.workflows.access import change_settings, create_clinic, sign_in
from core.workflows.diary import add_rows
from core.workflows.imports import save_recording
from core.workflows.notes import save_note
from core.workflows.patients import save_answers, save_patient
from core.workflows.prescribing import save_signed
from core.workflows.snapshots import read_snapshot

USER, PASSWORD, ZONE = "bench", "a test password", "Europe/London"
SUBJECT, WEARER, NEIGHBOUR = "P00000", "W00000", "P00001"
CLASS_SIZE, LAST_PLAN_DAYS_AGO = 12, 21
WRITTEN = (
    "walked to the park and back, 30 mins",
    "Pruned the roses, 45 minutes",
    "chair exercise class for half an hour",
    "Watched the tennis all afternoon",
)
GIVEN = ("Ada", "Ben", "Carmen", "Dev", "Elin", "Farid", "Gus", "Hana", "Ines", "Jun")
FAMILY = ("Example", "Sample", "Ficticia", "Specimen", "Makebelieve", "Placeholder", "Notreal")


@dataclass(frozen=True)
class Size:
    name: str
    patients: int
    days: int  # of the subject's record
    classes: int


SMALL, LARGE = Size("small", 20, 30, 1), Size("large", 10_000, 3653, 20)


def clinic_of(size, parent):
    """Returns the clinic of this size in `parent`, signed in. It is built unless it is there."""
    folder = Path(parent) / size.name
    if not (finished := folder.with_suffix(".built")).exists():
        build(size, folder)
        finished.touch()
    return sign_in(folder, USER, PASSWORD)


def build(size, folder):
    """Creates a clinic through the functions that the workflows save with."""
    clinic, _ = create_clinic(folder, USER, PASSWORD, ZONE, "Benchmark Health Centre")
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    subject = _patient(SUBJECT, "Ada Longrecord")
    with clinic.changing() as change:
        _add_patient(change, subject, size.days, size.days)
        _add_patient(change, _patient(WEARER, "Ada Longwear"), size.days, SMALL.days)
        _add_others(change, subject.today(), size.patients - 2)
        _add_classes(change, subject.today(), size)
    _add_diary(clinic, SUBJECT, subject.today(), size.days)
    _add_diary(clinic, WEARER, subject.today(), SMALL.days)


def _add_diary(clinic, patient_id, today, length):
    rows = [
        DiaryRow(WRITTEN[ago % len(WRITTEN)], today - timedelta(ago), time(11))
        for ago in range(1, length, 3)
    ]
    add_rows(clinic, patient_id, rows, [""] * len(rows), silent)


def _patient(patient_id, name):
    return Patient(patient_id, ZONE, name, date(date.today().year - 78, 1, 1), "female")


def _add_patient(change, patient, worn, length):
    """Minutes for `worn` days. For `length` days, three home readings a day, a swim each week, a
    visit and a note each month, and a plan twice a year."""
    today, chance = patient.today(), Random(0)
    save_patient(change, patient)

    def minute(ago, hour):
        return clock.midnight(today - timedelta(ago), patient.zone) + 60 * hour

    swims = tuple(Workout(minute(ago, 14), 30, "swimming") for ago in range(2, length, 7))
    readings = []
    for ago in range(1, length):
        for hour in (8, 20):
            pressure = (round(chance.gauss(usual, 4)) for usual in (126, 76, 70))
            readings.append(HomeReading(60 * minute(ago, hour), *pressure))
        kg = round(chance.gauss(69, 0.2), 1)
        readings.append(HomeReading(60 * minute(ago, 7), weight_kg=kg))
    save_recording(change, patient, Recording("Home", workouts=swims, readings=tuple(readings)), [])
    save_recording(change, patient, generate(Habits(worn, (30, 30)), today, patient.zone, 0), [])
    answers = people(today)[0].answers
    for month, ago in reversed([*enumerate(range(LAST_PLAN_DAYS_AGO, length, 30))]):
        day = today - timedelta(ago)
        save_answers(change, patient, answers, day)
        text = f"Walking on most days, and swims once a week. No pain. Visit {month}."
        notes.add(change, patient.patient_id, NoteKind.CALL, day, text)
        if month % 6 == 0:
            _sign(change, patient, day)
    save_answers(change, patient, answers, today)


def _sign(change, patient, day):
    found = days.summaries(change.db, patient.patient_id)
    then = read_snapshot(change.db, patient.patient_id, found, day)
    suggestion = suggest(then.chart, then.recent_days, then.settings.limits, then.dose_model)
    return save_signed(change, then, suggestion, suggestion.draft, "Benchmark Physiotherapist")


def _add_others(change, today, count):
    """Everyone has a visit, a note and 20 views. One in ten has a plan, which is a copy of the
    first, since printing a thousand handouts would take minutes."""
    cast = [each for each in people(today) if each.answers]
    first = None
    for number in range(1, count + 1):
        has_plan = number % 10 == 1
        person = cast[0 if has_plan else number % len(cast)]
        name = f"{GIVEN[number % len(GIVEN)]} {FAMILY[number % len(FAMILY)]} {number}"
        born = date(today.year - person.age, 1, 1)
        save_patient(change, patient := Patient(f"P{number:05}", ZONE, name, born, person.sex))
        seen = today - timedelta(number % 150 if has_plan else 0)
        save_answers(change, patient, person.answers, seen)
        save_note(change, patient.patient_id, NoteKind.CALL, "Phoned. Keeping well.")
        if has_plan and first is None:
            first = _sign(change, patient, seen)
            pdfs = tuple(prescriptions.pdf(change.db, first.number, each) for each in (True, False))
        elif has_plan:
            chart = read_snapshot(change.db, patient.patient_id, [], seen).chart
            signed = prescriptions.add(change, chart, first.prescriber, first.plan, {}, pdfs)
            change.audit("signed", patient.patient_id, f"plan {signed.number}")
    for view in range(20 * count):
        change.audit(audit.VIEWED, f"P{view % count + 1:05}")


def _add_classes(change, today, size):
    for number in range(size.classes):
        name = f"Strength and balance {number + 1}"
        members = [f"P{number * CLASS_SIZE + place + 2:05}" for place in range(CLASS_SIZE)]
        studies.set_membership(change, name, members, joined=True)
        classes.save_programme(change, name, PROGRAMME)
        for patient_id in members:
            for ago in range(7, min(size.days, 365), 7):
                on = today - timedelta(ago)
                classes.save_mark(change, name, patient_id, on, RegisterMark.PRESENT)


if __name__ == "__main__":
    for each in (SMALL, LARGE):
        clinic_of(each, sys.argv[1])
