"""Patients and their dated answers."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from core.clinical.chart import Observation
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.fields import FIELDS, Answer, AnswerKind
from core.clinical.patient import Patient
from core.clinical.rough_dates import from_stored, to_stored
from core.errors import UserError
from core.ids import id_key
from core.store import classifications
from core.store.clinic import Change


def find(db: Database, patient_id: str) -> Patient | None:
    """Returns the patient with an ID, or None. Where two IDs have one key, the spelling must
    match."""
    query = "SELECT *, patient_id = ? AS spelled_so FROM patients WHERE id_key = ?"
    rows = list(db.query(query, [patient_id.strip(), id_key(patient_id)]))
    return next((from_row(row) for row in rows if row["spelled_so"] or len(rows) == 1), None)


def with_leading_zeros(db: Database, number: str) -> Patient | None:
    """Returns a patient whose ID is this number with zeros before it."""
    padded = [number.zfill(len(number) + zeros) for zeros in range(1, 9)]
    rows = db.query(f"SELECT * FROM patients WHERE id_key IN (?{', ?' * 7})", padded)
    return next(map(from_row, rows), None)


def spaced_numbers(db: Database) -> dict[str, str]:
    """Returns each ID that is a number with spaces in it, such as an NHS number, by its digits."""
    rows = db.execute("SELECT patient_id FROM patients WHERE patient_id GLOB '[0-9]* *'")
    return {patient_id.replace(" ", ""): patient_id for (patient_id,) in rows}


def twins(db: Database) -> frozenset[str]:
    """Returns the keys that more than one patient has, for `id_key`."""
    query = "SELECT id_key FROM patients GROUP BY id_key HAVING count(*) > 1"
    return frozenset(row[0] for row in db.execute(query))


def get(db: Database, patient_id: str) -> Patient:
    """Returns the patient with an ID, or refuses an unknown one."""
    patient = find(db, patient_id)
    if patient is None:
        raise UserError(f"There is no patient with the ID “{patient_id}”. Check it, or add them.")
    return patient


def everyone(db: Database) -> list[Patient]:
    """Returns every patient and participant, in the order of their IDs."""
    return [from_row(row) for row in db.table("patients").rows_where(order_by="patient_id")]


def as_they_are_now(db: Database, people: Iterable[Patient]) -> list[Patient]:
    """Returns these patients' details afresh, without any who have since been erased."""
    query = "SELECT patients.* FROM json_each(?) JOIN patients ON patient_id = value ORDER BY key"
    return list(map(from_row, db.query(query, [json.dumps([e.patient_id for e in people])])))


def count(db: Database) -> int:
    """Returns the number of patients and participants."""
    return db.table("patients").count


def studies(db: Database) -> list[str]:
    """Returns the names of the studies that have participants."""
    query = "SELECT DISTINCT study FROM patients WHERE study IS NOT NULL ORDER BY study"
    return [row[0] for row in db.execute(query)]


def save(change: Change, patient: Patient) -> None:
    """Adds a patient, or updates their details."""
    change.db.execute(
        """INSERT INTO patients
        (patient_id, id_key, timezone, name, birth_date, sex, study, archived)
        VALUES (:patient_id, :id_key, :timezone, :name, :birth_date, :sex, :study, :archived)
        ON CONFLICT DO UPDATE SET timezone = :timezone, name = :name, birth_date = :birth_date,
            sex = :sex, study = :study, archived = :archived""",
        as_row(patient) | {"id_key": id_key(patient.patient_id)},
    )


def observations(db: Database, patient_id: str) -> list[Observation]:
    """Returns a patient's answers in the order that they were recorded."""
    rows = db.execute(
        """SELECT field, answer, measured_on, recorded_at, undated FROM observations
        WHERE patient_id = ? ORDER BY id""",
        [patient_id],
    )
    found, latest, entries = [], "", set[tuple[str, str]]()
    for field, text, on, at, undated in rows:
        day, answer = date.fromisoformat(on), _answer(field, text)
        # `at` is in UTC, so the patient's own date may be a day from it.
        went_back = at < latest and abs(day - date.fromisoformat(at[:10])).days <= 1
        latest = at if at > latest else latest
        found.append(Observation(field, answer, day, {}, went_back, bool(undated)))
        if field in ENTRY_FIELDS and isinstance(answer, frozenset):
            entries.update((field, text) for text in answer)
    if meant := classifications.of_entries(db, entries):
        return [replace(e, meanings=meant) if e.field in ENTRY_FIELDS else e for e in found]
    return found


def visit_dates(db: Database, patient_id: str) -> set[date]:
    """Returns the dates of a patient's answers."""
    query = "SELECT DISTINCT measured_on FROM observations WHERE patient_id = ?"
    return {date.fromisoformat(on) for (on,) in db.execute(query, [patient_id])}


def typed_answers(db: Database, patient_id: str) -> set[tuple[str, date]]:
    """Returns the field and date of each of a patient's answers that no table brought."""
    query = """SELECT field, measured_on FROM observations
    WHERE patient_id = ? AND table_import IS NULL"""
    return {(field, date.fromisoformat(on)) for field, on in db.execute(query, [patient_id])}


@lru_cache(maxsize=4096)  # most answers are one of a few
def _answer(field: str, text: str) -> Answer | None:
    return stored_answer(field, json.loads(text))


def add_observations(
    change: Change, patient_id: str, new: Iterable[Observation], table_import: int | None = None
) -> None:
    """Saves answers, with the number of the table import that brought them, if one did."""
    as_json = json.JSONEncoder(default=plain).encode
    change.db.conn.executemany(
        """INSERT INTO observations
        (patient_id, field, answer, measured_on, recorded_at, recorded_by, table_import, undated)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            (
                patient_id,
                each.field,
                as_json(each.answer),
                each.measured_on.isoformat(),
                change.at,
                change.user,
                table_import,
                each.undated,
            )
            for each in new
        ],
    )


def move_answers(
    change: Change,
    patient_id: str,
    wrong: Collection[tuple[str, date]],
    to: date,
    mend: Callable[[str, Answer], Answer],
) -> None:
    """Gives the date `to` to the answers of these fields and dates, each passed through `mend`."""
    query = "SELECT id, field, answer, measured_on FROM observations WHERE patient_id = ?"
    for number, field, text, on in change.db.execute(query, [patient_id]).fetchall():
        if (field, date.fromisoformat(on)) not in wrong:
            continue
        answer = _answer(field, text)
        text = text if answer is None else json.dumps(mend(field, answer), default=plain)
        statement = "UPDATE observations SET measured_on = ?, answer = ?, undated = 0 WHERE id = ?"
        change.db.execute(statement, [str(to), text, number])


def as_row(patient: Patient) -> dict[str, Any]:
    """Returns a patient's details as they are stored."""
    born = patient.birth_date
    return vars(patient) | {"birth_date": born and born.isoformat()}


def from_row(row: dict[str, Any]) -> Patient:
    """Returns a patient from their stored details."""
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
    """Returns a date or a list in a form that JSON can hold."""
    return to_stored(answer) if isinstance(answer, date) else sorted(answer)


def stored_answer(field: str, stored: Any) -> Answer | None:
    """Returns an answer from its JSON form."""
    if isinstance(stored, list):
        return frozenset(stored)
    return from_stored(stored) if stored and FIELDS[field].kind is AnswerKind.DATE else stored
