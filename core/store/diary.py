"""Patients' diary entries."""

import json
from collections.abc import Iterable, Mapping
from datetime import date, time
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from core.lifelog.diary import AlertStatus, DiaryActivity, DiaryEntry
from core.store.clinic import Change

_SPANS = ("words", "passages")


def add(change: Change, patient_id: str, entries: Iterable[DiaryEntry]) -> None:
    """Saves new entries."""
    for entry in entries:
        row = _activity_columns(entry) | {
            "patient_id": patient_id,
            "date": str(entry.on),
            "time": entry.at and f"{entry.at:%H:%M}",
            "text": entry.text,
            "place": entry.place,
            "tags": json.dumps(entry.tags),
            "model_version": entry.model_version,
            "model_alerts": json.dumps(entry.model_alerts),
        }
        names, values = ", ".join(row), ", ".join(f":{name}" for name in row)
        change.db.execute(f"INSERT INTO diary_entries ({names}) VALUES ({values})", row)


def save_activities(change: Change, patient_id: str, entry: DiaryEntry) -> None:
    """Replaces a stored entry's activities with those that it has now."""
    row = _activity_columns(entry)
    settings = ", ".join(f"{name} = ?" for name in row)
    change.db.execute(
        f"UPDATE diary_entries SET {settings} WHERE patient_id = ? AND id = ?",
        [*row.values(), patient_id, entry.number],
    )


def _activity_columns(entry: DiaryEntry) -> dict[str, Any]:
    """Returns a column for each field of the first activity, and one that lists the others."""
    first, *others = map(vars, entry.activities)
    spans = {name: json.dumps(first[name]) for name in _SPANS}
    return first | spans | {"other_activities": json.dumps(others)}


def settle_alerts(
    change: Change, patient_id: str, entry: DiaryEntry, answers: Mapping[str, AlertStatus]
) -> None:
    """Saves what became of these alerts of an entry. Its other alerts stay as they are."""
    query = "UPDATE diary_entries SET alert_answers = ? WHERE patient_id = ? AND id = ?"
    merged = {**dict(entry.alert_answers), **answers}
    change.db.execute(query, [json.dumps(list(merged.items())), patient_id, entry.number])


def remove(change: Change, patient_id: str, number: int) -> None:
    """Deletes an entry."""
    query = "DELETE FROM diary_entries WHERE patient_id = ? AND id = ?"
    change.db.execute(query, [patient_id, number])


def forget_places(change: Change) -> None:
    """Erases the place of every entry in the clinic."""
    change.db.execute("UPDATE diary_entries SET place = '' WHERE place != ''")


def of_patient(db: Database, patient_id: str) -> list[DiaryEntry]:
    """Returns a patient's entries, oldest first."""
    query = "SELECT * FROM diary_entries WHERE patient_id = ? ORDER BY date, time, id"
    return [_entry(row) for row in db.query(query, [patient_id])]


def dates(db: Database, patient_id: str) -> set[date]:
    """Returns the dates of a patient's entries."""
    query = "SELECT DISTINCT date FROM diary_entries WHERE patient_id = ?"
    return {date.fromisoformat(on) for (on,) in db.execute(query, [patient_id])}


def _entry(row: dict[str, Any]) -> DiaryEntry:
    others = (each | _spans(each) for each in json.loads(row["other_activities"]))
    return DiaryEntry(
        date.fromisoformat(row["date"]),
        row["time"] and time.fromisoformat(row["time"]),
        row["text"],
        row["activity"],
        row["minutes"],
        bool(row["unsure"]),
        row["confidence"],
        place=row["place"],
        tags=_tuples(row["tags"]),
        confirmed_by=row["confirmed_by"],
        model_version=row["model_version"],
        number=row["id"],
        alert_status=AlertStatus(row["alert_status"]),
        others=tuple(DiaryActivity(**each) for each in others),
        model_alerts=_tuples(row["model_alerts"]),
        alert_answers=tuple((name, AlertStatus(s)) for name, s in _tuples(row["alert_answers"])),
        row_minutes=row["row_minutes"],
        minutes_checked=bool(row["minutes_checked"]),
        words=_tuples(row["words"]),
        passages=_tuples(row["passages"]),
    )


@lru_cache(maxsize=1024)  # nearly all are empty
def _tuples(text: str) -> tuple[Any, ...]:
    return tuple(tuple(each) if isinstance(each, list) else each for each in json.loads(text))


def _spans(lists: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(map(tuple, lists[name])) for name in _SPANS}


def move_back(change: Change, patient_id: str, after: date, to: date) -> None:
    """Gives the date `to` to each entry dated later than `after`."""
    statement = "UPDATE diary_entries SET date = ? WHERE patient_id = ? AND date > ?"
    change.db.execute(statement, [str(to), patient_id, str(after)])
