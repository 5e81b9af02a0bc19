"""Keeping a patient's unsigned plan in the clinic while it is edited."""

from core.errors import ChangedMeanwhileError
from core.store import audit, drafts, patients
from core.store.clinic import Clinic
from core.store.drafts import Edits, SavedDraft
from core.workflows.roles import CLINICIAN, open_to

EDITED, DISCARDED = "edited a draft", "discarded a draft"


@open_to(CLINICIAN)
def saved_draft(clinic: Clinic, patient_id: str) -> SavedDraft | None:
    """Returns a patient's unsigned plan, if they have one."""
    with clinic.reading() as db:
        return drafts.get(db, patient_id)


@open_to(CLINICIAN)
def save_draft(
    clinic: Clinic, patient_id: str, edits: Edits | None, seen: SavedDraft | None
) -> SavedDraft | None:
    """Saves a draft, or discards it for None, and returns what is now stored.

    The draft is not checked, so that one half mended is kept too. A run of edits by one user gets
    one audit entry.
    """
    with clinic.changing() as change:
        patient_id = patients.get(change.db, patient_id).patient_id
        if drafts.get(change.db, patient_id) != seen:
            raise ChangedMeanwhileError("this draft")
        drafts.save(change, patient_id, edits)
        action = EDITED if edits else DISCARDED
        latest = audit.entries(change.db, 1, patient_id=patient_id)
        if [(each["user"], each["action"]) for each in latest] != [(change.user, action)]:
            change.audit(action, patient_id)
        return drafts.get(change.db, patient_id)
