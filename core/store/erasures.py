"""Erasing a patient, and doing so again in a backup that still holds them.

A file beside the database lists the audit links of the entries that added the erased records. A
link tells nothing of the patient, and no later record under the same ID has it.
"""

from collections.abc import Iterable
from pathlib import Path

from core.files import writing
from core.store import audit, patients, records
from core.store.folder import ERASED
from core.store.session import Change


def erase(change: Change, patient_id: str) -> set[str]:
    """Erases a patient, and returns the links to remember once the change is saved."""
    links = _links(change, patient_id)
    records.erase(change, patient_id)
    change.audit(audit.ERASED, detail=f"{audit.blank(change.db, patient_id)} entries blanked")
    return links


def erase_again(change: Change, links: set[str]) -> int:
    """Erases the patients whose links were remembered, and returns how many there were."""
    query = "SELECT patient_id, link FROM audit WHERE action = 'added' AND patient_id NOTNULL"
    named = {whose for whose, link in change.db.execute(query) if link in links}
    # One that was merged into another before the backup is found under the other's ID.
    merges = "SELECT patient_id FROM audit WHERE action = ? AND patient_id NOTNULL"
    named |= {row[0] for row in change.db.execute(merges, [audit.MERGED])} if named else set()
    found = [p for p in named if patients.find(change.db, p) and links & _links(change, p)]
    for patient_id in found:
        erase(change, patient_id)
    return len(found)


def remembered(*folders: Path) -> set[str]:
    """Returns the links that these clinic folders remember."""
    files = (folder / ERASED for folder in folders)
    return {link for file in files if file.is_file() for link in file.read_text("latin-1").split()}


def remember(folder: Path, links: Iterable[str]) -> None:
    """Adds links to a clinic folder's file."""
    everything = sorted(remembered(folder).union(links))
    with writing(folder / ERASED, clinics_own=True) as file:
        file.write("\n".join(everything).encode("latin-1"))


def _links(change: Change, patient_id: str) -> set[str]:
    return {
        each["link"] for each in audit.about(change.db, patient_id) if each["action"] == "added"
    }
