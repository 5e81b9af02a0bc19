"""Classes, with their programmes and registers. A class's members are a group in `studies`."""

import json
from collections.abc import Sequence
from datetime import date

from sqlite_utils import Database

from core.prescription.attendance import Attendance, RegisterMark
from core.store import studies
from core.store.clinic import Change


def names(db: Database) -> list[str]:
    """Returns every class's name. A group is a class, and so is a programme with no members."""
    query = "SELECT name FROM class_programmes UNION SELECT name FROM group_members ORDER BY 1"
    return [row[0] for row in db.execute(query)]


def joined_by(db: Database, patient_id: str) -> list[str]:
    """Returns the names of a patient's classes."""
    query = "SELECT name FROM group_members WHERE patient_id = ? ORDER BY name"
    return [row[0] for row in db.execute(query, [patient_id])]


def remove_members(change: Change, name: str, patient_ids: Sequence[str]) -> None:
    """Takes patients out of a class, which stays even with no one left in it."""
    if kept := next((e for e in names(change.db) if e.casefold() == name.casefold()), None):
        save_programme(change, kept, programme(change.db, kept))
    studies.set_membership(change, name, patient_ids, joined=False)
    change.audit("removed from a group", detail=f"{name}: {len(patient_ids)}")


def programme(db: Database, name: str) -> list[str]:
    """Returns the keys of a class's exercises, in order."""
    row = db.execute("SELECT draft FROM class_programmes WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else []


def save_programme(change: Change, name: str, exercise_keys: Sequence[str]) -> None:
    """Saves a class's exercises, and makes the class if it is new."""
    row = [name, json.dumps(list(exercise_keys))]
    change.db.execute("INSERT OR REPLACE INTO class_programmes VALUES (?, ?)", row)


def rename(change: Change, old: str, new: str) -> None:
    """Renames a class, with its members, programme and register."""
    tables = {"class_programmes": "name", "group_members": "name", "attendance": "class_name"}
    for table, column in tables.items():
        statement = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"
        change.db.execute(statement, [new, old])


def delete(change: Change, name: str) -> None:
    """Deletes a class. Attendance is part of each patient's record, so it stays."""
    for table in ("class_programmes", "group_members"):
        change.db.execute(f"DELETE FROM {table} WHERE name = ?", [name])


def save_mark(
    change: Change, name: str, patient_id: str, on: date, mark: RegisterMark | None
) -> None:
    """Saves a line of the register, or removes it for None. The caller audits the patient."""
    key = [patient_id, name, str(on)]
    if mark is None:
        where = "patient_id = ? AND class_name = ? AND held_on = ?"
        change.db.execute(f"DELETE FROM attendance WHERE {where}", key)
    else:
        row = [*key, mark.value]
        change.db.execute("INSERT OR REPLACE INTO attendance VALUES (?, ?, ?, ?)", row)


def attendance(db: Database, patient_id: str) -> list[Attendance]:
    """Returns a patient's lines in every class's register, oldest first."""
    rows = db.execute(
        "SELECT class_name, held_on, present FROM attendance WHERE patient_id = ? ORDER BY held_on",
        [patient_id],
    )
    return [Attendance(name, date.fromisoformat(on), RegisterMark(mark)) for name, on, mark in rows]
