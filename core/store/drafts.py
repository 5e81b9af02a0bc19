"""Unsigned plans, of which a patient has one at most."""

from dataclasses import dataclass

from sqlite_utils import Database

from core.prescription.draft import Draft
from core.store.clinic import Change
from core.store.plan_json import draft_from_json, to_json


@dataclass(frozen=True)
class SavedDraft:
    draft: Draft
    saved_at: str
    saved_by: str


def get(db: Database, patient_id: str) -> SavedDraft | None:
    """Returns a patient's unsigned plan, if they have one."""
    query = "SELECT draft, saved_at, saved_by FROM drafts WHERE patient_id = ?"
    row = db.execute(query, [patient_id]).fetchone()
    return SavedDraft(draft_from_json(row[0]), *row[1:]) if row else None


def save(change: Change, patient_id: str, draft: Draft | None) -> None:
    """Saves a patient's unsigned plan. None removes it."""
    change.db.execute("DELETE FROM drafts WHERE patient_id = ?", [patient_id])
    if draft:
        row = [patient_id, to_json(draft), change.at, change.user]
        change.db.execute("INSERT INTO drafts VALUES (?, ?, ?, ?)", row)
