"""Patients and their dated answers."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from typing import Any

from sqlite_utils import Database

from core.clinical.chart import Observation
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.fields import FIELDS, Answer, Kind
from core.clinical.patient import Patient
from core.errors import UserError
from core.store import meanings
from core.store.clinic import Change


def find(db: Database, patient_id: str) -> Patient | None:
    return next(
        map(_patient, db.table("patients").rows_where("patient_id = ?", [patient_id])), None
    )


def get(db: Database, patient_id: str) -> Patient:
    patient = find(db, patient_id.strip())
    if patient is None:
        raise UserError(f"There is no patient with the ID “{patient_id}”. Check it, or add them.")
    return patient


def everyone(db: Database) -> list[Patient]:
    return [_patient(row) for row in db.table("patients").rows_where(order_by="patient_id")]


def studies(db: Database) -> list[str]:
    query = "SELECT DISTINCT study FROM patients WHERE study IS NOT NULL ORDER BY study"
    return [row[0] for row in db.execute(query)]


def save(change: Change, patient: Patient) -> None:
    born = patient.birth_date
    change.db.execute(
        """INSERT INTO patients (patient_id, timezone, name, birth_date, sex, study, archived)
        VALUES (:patient_id, :timezone, :name, :birth_date, :sex, :study, :archived)
        ON CONFLICT DO UPDATE SET timezone = :timezone, name = :name, birth_date = :birth_date,
            sex = :sex, study = :study, archived = :archived""",
        asdict(patient) | {"birth_date": born and born.isoformat()},
    )


def observations(db: Database, patient_id: str) -> list[Observation]:
    """In the order recorded."""
    rows = db.execute(
        "SELECT field, answer, measured_on FROM observations WHERE patient_id = ? ORDER BY id",
        [patient_id],
    )
    found = [(field, stored_answer(field, json.loads(text)), on) for field, text, on in rows]
    entries = {
        (field, text)
        for field, answer, _ in found
        if field in ENTRY_FIELDS and isinstance(answer, frozenset)
        for text in answer
    }
    meant = meanings.of_entries(db, entries)
    return [
        Observation(field, answer, date.fromisoformat(on), meant if field in ENTRY_FIELDS else {})
        for field, answer, on in found
    ]


def add_observations(change: Change, patient_id: str, new: Iterable[Observation]) -> None:
    change.db.conn.executemany(
        """INSERT INTO observations
        (patient_id, field, answer, measured_on, recorded_at, recorded_by)
        VALUES (?, ?, ?, ?, ?, ?)""",
        [
            (
                patient_id,
                each.field,
                json.dumps(each.answer, default=plain),
                each.measured_on.isoformat(),
                change.at,
                change.user,
            )
            for each in new
        ],
    )


def _patient(row: dict[str, Any]) -> Patient:
    born = row["birth_date"] and date.fromisoformat(row["birth_date"])
    return Patient(
        row["patient_id"],
        row["timezone"],
        row["name"],
        born,
        row["sex"],
        row["study"],
        bool(row["archived"]),
    )


def plain(answer: date | frozenset[str]) -> str | list[str]:
    return answer.isoformat() if isinstance(answer, date) else sorted(answer)


def stored_answer(field: str, stored: Any) -> Answer | None:
    if isinstance(stored, list):
        return frozenset(stored)
    return date.fromisoformat(stored) if stored and FIELDS[field].kind is Kind.DATE else stored
