"""Generated wearers whose devices give levels. Every one is fictitious."""

from datetime import date

from core.clinical.patient import Patient
from core.demo.lifelogs import Habits, generate
from core.models.activity.cohort import Wearer
from core.workflows.imports import save_recording
from core.workflows.patients import save_patient
from tests.helpers import UTC


def recording(number, days=4):
    habits = Habits(days, (50, 50), (112, 142)[number % 2], forgets=0)
    return generate(habits, date(2024, 5, 6), UTC, number)


def wearers(count=6):
    return [Wearer([recording(number)], UTC) for number in range(count)]


def enrol(clinic, study, count=6):
    with clinic.changing() as change:
        for number in range(count):
            patient = Patient(f"S{number}", "UTC", f"Sam Fictitious {number}", study=study)
            save_patient(change, patient)
            save_recording(change, patient, recording(number), [])
