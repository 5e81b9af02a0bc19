"""The Notes tab."""

from core.prescription.snapshot import PatientSnapshot
from gui.patients.base_tab import PatientTab


class NotesTab(PatientTab):
    def clear(self) -> None:
        """Removes the last patient's notes."""

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Shows the patient's notes."""
