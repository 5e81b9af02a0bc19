"""Removes a patient's record, by merging it into another or by erasing it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import Patient
from core.errors import FieldError
from core.formatting import long_date
from core.ids import id_key
from core.store.clinic import Clinic
from core.workflows import patient_records
from core.workflows.patients import patient_with
from gui.tasks import result_of, wait_for
from gui.widgets.controls import label
from gui.widgets.dialogs import confirm
from gui.widgets.form import FormDialog


def _who(patient: Patient) -> str:
    born = f", born {long_date(patient.birth_date)}" if patient.birth_date else ""
    return f"{patient.display_name} (ID {patient.patient_id}{born})"


class _RemovalDialog(FormDialog):
    removed = Signal(str)  # the ID that is no more

    def finish(self, patient_id: str) -> None:
        """Closes the dialog, and announces which patient was removed."""
        self.accept()
        self.removed.emit(patient_id)


class MergeDialog(_RemovalDialog):
    """Asks for the ID of a duplicate of this patient."""

    def __init__(self, parent: QWidget, clinic: Clinic, patient: Patient) -> None:
        self._clinic, self._kept, self._other = clinic, patient, QLineEdit()
        note = label(
            f"Everything in the duplicate moves to {_who(patient)}, and the duplicate is removed. "
            "Conditions, medicines, symptoms and falls from both are kept. The later clearance "
            "and the later plan stand.",
            "muted",
        )
        fields = {"duplicate": ("The duplicate's ID", self._other)}
        super().__init__(parent, "Merge a duplicate", fields, "Merge…", note)

    def submit(self) -> None:
        """Asks for confirmation, and merges the duplicate into this patient."""
        other = result_of(self, patient_with, self._clinic, self._other.text())
        question = (
            f"Is {_who(other)} the same person as {_who(self._kept)}? A merge cannot be undone."
        )
        if confirm(self, question, "Merge"):
            ids = self._kept.patient_id, other.patient_id
            work = partial(patient_records.merge_patients, self._clinic, *ids)
            wait_for(
                self,
                "Merging",
                lambda _: work(),
                lambda _: self.finish(ids[1]),
                self.form.show_error,
            )


class EraseDialog(_RemovalDialog):
    """Asks the user to confirm an erasure by typing the patient's ID."""

    def __init__(self, parent: QWidget, clinic: Clinic, patient: Patient) -> None:
        self._clinic, self._id, self._typed = clinic, patient.patient_id, QLineEdit()
        note = label(
            f"This erases everything about {_who(patient)}, signed plans too, for good. "
            "Check first that the law lets you. Automatic backups hold them for five more weeks.",
            "banner",
            tone="danger",
        )
        fields = {"confirm": ("Type their ID", self._typed)}
        super().__init__(parent, "Erase a patient", fields, "Erase", note)

    def submit(self) -> None:
        """Erases the patient if the typed ID is theirs."""
        if id_key(self._typed.text()) != id_key(self._id):
            raise FieldError("confirm", "That is not their ID.")
        result_of(self, patient_records.erase_patient, self._clinic, self._id)
        self.finish(self._id)
