"""Signs that wearable data is about to go to the wrong person."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np

from core.clinical.patient import Patient
from core.formatting import long_date
from core.lifelog import copies
from core.lifelog.merge import daily_steps, merge
from core.lifelog.recording import Recording, Signal, dates_of
from core.readers.file_report import Owner
from core.store import days, patients, recordings

if TYPE_CHECKING:
    from sqlite_utils import Database


@dataclass(frozen=True)
class Rulings:
    """The user's answers, for a whole cohort, to what an import may ask."""

    accept_doubts: bool = False
    replace: bool | None = None  # whether a table's lower figure stands; None if not yet asked


def about_owners(owners: Iterable[Owner], patient: Patient) -> list[str]:
    """Where what an export says of its wearer is not true of the patient."""
    found, whose = [], f"which is not {patient.display_name}'s."
    for owner in owners:
        if owner.birth_date and patient.birth_date not in (None, owner.birth_date):
            found.append(f"The export's date of birth is {long_date(owner.birth_date)}, {whose}")
        if owner.sex and patient.sex not in (None, owner.sex):
            found.append(f"The export's sex is {owner.sex}, {whose}")
    return sorted(set(found))


def about_holders(holders: Iterable[Patient], patient_id: str) -> list[str]:
    others = [each for each in holders if each.patient_id != patient_id]
    return [
        f"The same data is already stored for {each.display_name} (ID {each.patient_id})."
        for each in others[:3]
    ]


def holders_of_steps(db: "Database", steps: dict[date, int]) -> tuple[list[str], list[str]]:
    """The IDs of those who have these daily steps beyond chance, and of the others who have any."""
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


def holders_of(db: "Database", recording: Recording, zone: ZoneInfo) -> list[Patient]:
    """The patients whose data this plainly is."""
    steps = daily_steps(recording, zone)
    found, possible = holders_of_steps(db, steps)
    if len(steps) < copies.LEAST_DAYS + 1 or not any(steps.values()):  # too few totals to tell by
        found += (each for each in possible if _has_minutes(db, each, recording, zone))
        if any(copies.is_distinctive(each.values) for each in recording.series):
            found += recordings.holders(
                db, recordings.packed(recording, [], dates_of(recording, zone)).digest
            )
    return [patients.get(db, each) for each in dict.fromkeys(found)]


def _has_minutes(db: "Database", patient_id: str, recording: Recording, zone: ZoneInfo) -> bool:
    for minutes in merge([recording], zone):
        for today, part in minutes.days():
            steps = minutes.exact(Signal.STEPS)[part]
            if copies.is_distinctive(steps) and any(
                np.array_equal(log.minutes["steps"], steps, equal_nan=True)
                for log in days.logs(db, patient_id, today, today)
            ):
                return True
    return False
