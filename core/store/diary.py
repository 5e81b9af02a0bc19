"""Patients' diary entries."""

import json
from collections.abc import Iterable
from datetime import date, time

from sqlite_utils import Database

from core.lifelog.diary import AlertStatus, DiaryEntry
from core.store.clinic import Change

_COLUMNS = (
    "date, time, text, activity, minutes, unsure, confidence, words, place, tags, confirmed_by, "
    "model_version"
)


def add(change: Change, patient_id: str, entries: Iterable[DiaryEntry]) -> None:
    """Saves new entries."""
    change.db.conn.executemany(
        f"INSERT INTO diary_entries (patient_id, {_COLUMNS}) VALUES (?{', ?' * 12})",
        [
            (
                *(patient_id, str(e.on), e.at and f"{e.at:%H:%M}", e.text, e.activity, e.minutes),
                *(e.unsure, e.confidence, json.dumps(e.words), e.place, json.dumps(e.tags)),
                *(e.confirmed_by, e.model_version),
            )
            for e in entries
        ],
    )


def confirm(
    change: Change, patient_id: str, number: int, activity: str, minutes: int | None
) -> None:
    """Saves a clinician's activity and minutes for an entry. The model's highlighted words stay
    only if its answer does."""
    change.db.execute(
        """UPDATE diary_entries SET words = iif(activity = ?, words, '[]'), activity = ?,
        minutes = ?, unsure = 0, confirmed_by = ? WHERE patient_id = ? AND id = ?""",
        [activity, activity, minutes, change.user, patient_id, number],
    )


def settle_alert(change: Change, patient_id: str, number: int, status: AlertStatus) -> None:
    """Saves what became of an entry's alert."""
    query = "UPDATE diary_entries SET alert_status = ? WHERE patient_id = ? AND id = ?"
    change.db.execute(query, [status.value, patient_id, number])


def remove(change: Change, patient_id: str, number: int) -> None:
    """Deletes an entry."""
    query = "DELETE FROM diary_entries WHERE patient_id = ? AND id = ?"
    change.db.execute(query, [patient_id, number])


def forget_places(change: Change) -> None:
    """Erases the place of every entry in the clinic."""
    change.db.execute("UPDATE diary_entries SET place = '' WHERE place != ''")


def of_patient(db: Database, patient_id: str) -> list[DiaryEntry]:
    """Returns a patient's entries, oldest first."""
    rows = db.execute(
        f"SELECT alert_status, {_COLUMNS}, id FROM diary_entries WHERE patient_id = ? "
        "ORDER BY date, time, id",
        [patient_id],
    )
    return [
        DiaryEntry(
            date.fromisoformat(on),
            at and time.fromisoformat(at),
            text,
            activity,
            minutes,
            bool(unsure),
            confidence,
            tuple(map(tuple, json.loads(words))),
            place,
            tuple(json.loads(tags)),
            by,
            version,
            number,
            AlertStatus(status),
        )
        for status, on, at, text, activity, minutes, unsure, confidence, *rest in rows
        for words, place, tags, by, version, number in [rest]
    ]


def move_back(change: Change, patient_id: str, after: date, to: date) -> None:
    """Gives the date `to` to each entry dated later than `after`."""
    statement = "UPDATE diary_entries SET date = ? WHERE patient_id = ? AND date > ?"
    change.db.execute(statement, [str(to), patient_id, str(after)])
