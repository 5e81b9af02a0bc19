"""Unsigned plans, of which a patient has one at most."""

import json
from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from core.prescription.draft import Draft
from core.store.clinic import Change
from core.store.plan_json import draft_from_json, to_json


@dataclass(frozen=True)
class Edits:
    """A draft, and the suggestion that it was made from, so that a newer one can be noticed."""

    draft: Draft
    suggested: Draft


@dataclass(frozen=True)
class SavedDraft:
    edits: Edits
    saved_at: datetime
    saved_by: str


def get(db: Database, patient_id: str) -> SavedDraft | None:
    """Returns a patient's unsigned plan, if they have one."""
    query = "SELECT draft, saved_at, saved_by FROM drafts WHERE patient_id = ?"
    if (row := db.execute(query, [patient_id]).fetchone()) is None:
        return None
    parts = {name: draft_from_json(json.dumps(each)) for name, each in json.loads(row[0]).items()}
    return SavedDraft(Edits(**parts), datetime.fromisoformat(row[1]), row[2])


def save(change: Change, patient_id: str, edits: Edits | None) -> None:
    """Saves a patient's unsigned plan. None removes it."""
    change.db.execute("DELETE FROM drafts WHERE patient_id = ?", [patient_id])
    if edits:
        parts = {name: json.loads(to_json(each)) for name, each in vars(edits).items()}
        row = [patient_id, json.dumps(parts), change.at, change.user]
        change.db.execute("INSERT INTO drafts VALUES (?, ?, ?, ?)", row)


def patients_with_one(db: Database) -> dict[str, datetime]:
    """Returns the ID of each patient who has an unsigned plan, and when it was last edited."""
    rows = db.execute("SELECT patient_id, saved_at FROM drafts ORDER BY saved_at")
    return {patient_id: datetime.fromisoformat(at) for patient_id, at in rows}
