"""Finds who in the clinic already has some wearable data, or a participant's ID."""

from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
from sqlite_utils import Database

from core.clinical.patient import LONGEST_ID, Patient
from core.errors import FieldError
from core.lifelog import copies
from core.lifelog.days import Day
from core.lifelog.merge import daily_steps, merge
from core.lifelog.recording import Recording, Signal
from core.store import days, patients, recordings


def id_in_study(db: Database, study: str, person: str) -> str:
    """Returns a participant's ID in the clinic, with the study's name in front if it is taken.

    Studies often number people alike, and one must never be taken for another or a patient.
    """
    apart = f"{study}:{person}"
    for patient_id in (apart, person):
        if (patient := patients.find(db, patient_id)) and patient.study == study:
            return patient.patient_id
    if not patients.find(db, person):
        return person
    if patients.find(db, apart) or len(apart) > LONGEST_ID:
        raise FieldError(
            "patient_id", f"The ID {person[:70]} belongs to someone outside this study."
        )
    return apart


def _holders_of_steps(db: Database, steps: dict[date, int]) -> tuple[list[str], list[str]]:
    """Returns the IDs that have these daily steps beyond chance, and the others that have any."""
    telling = {day: count for day, count in steps.items() if count >= copies.LEAST_STEPS}
    matches = days.patients_with_steps(db, telling)
    people = patients.count(db) if matches else 0
    sure = []
    for patient_id, on in matches.items():
        if len(on) < copies.LEAST_DAYS:
            continue
        theirs = days.summaries(db, patient_id, min(telling), max(telling))
        shared = sum(day.date in telling and bool(day.steps) for day in theirs)
        if copies.is_copy([telling[day] for day in on], shared, people):
            sure.append(patient_id)
    return sure, [each for each in matches if each not in sure]


def holders_of(db: Database, recording: Recording, zone: ZoneInfo) -> list[Patient]:
    """Returns the patients whose data this plainly is."""
    steps = daily_steps(recording, zone)
    found, possible = _holders_of_steps(db, steps)
    if len(steps) < copies.LEAST_DAYS + 1 or not any(steps.values()):  # too few totals to tell by
        found += (each for each in possible if _has_minutes(db, each, recording, zone))
        if any(copies.is_distinctive(each.values) for each in recording.series):
            found += recordings.holders(db, recordings.import_digest(recording))
    return [patients.get(db, each) for each in dict.fromkeys(found)]


def holders_in_study(
    db: Database, study: str, new: recordings.PackedRecording, summaries: list[Day]
) -> list[Patient]:
    """Returns the study's participants who plainly have the new recording's daily steps.

    No one else is compared, since one person may be in two studies and be a patient too.
    """
    steps = {
        d.date: d.steps for d in summaries if d.steps and new.first_day <= d.date <= new.last_day
    }
    holders = (patients.get(db, each) for each in _holders_of_steps(db, steps)[0])
    return [each for each in holders if each.study == study]


def _has_minutes(db: Database, patient_id: str, recording: Recording, zone: ZoneInfo) -> bool:
    for minutes in merge([recording], zone):
        for today, part in minutes.days():
            steps = minutes.exact(Signal.STEPS)[part]
            if copies.is_distinctive(steps) and any(
                np.array_equal(log.minutes["steps"], steps, equal_nan=True)
                for log in days.logs(db, patient_id, today, today)
            ):
                return True
    return False
