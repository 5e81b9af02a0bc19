"""Discharges a patient, with the reason and their outcomes."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from core.clinical.notes import DischargeReason, GoalResult
from core.errors import FieldError
from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import DATE_EXAMPLE, typed_date
from core.store.clinic import Clinic
from core.workflows import classes, notes
from gui.notes.text_box import TextBox
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.dialogs import confirm
from gui.widgets.form import Dropdown, Fields, FormDialog


class DischargeDialog(FormDialog):
    """Asks for the reason, the goal, the outcomes, their classes and, after a death, its date."""

    def __init__(self, parent: QWidget, clinic: Clinic, snapshot: PatientSnapshot) -> None:
        self._clinic, self._patient_id = clinic, snapshot.patient.patient_id
        died = snapshot.chart.day("died_on")
        reasons = {None: "Choose a reason"} | {each: each.label for each in DischargeReason}
        self._reason = Dropdown(reasons, DischargeReason.DIED if died else None)
        self._died_on = QLineEdit(long_date(died) if died else "")
        self._died_on.setPlaceholderText(f"Such as {DATE_EXAMPLE}")
        self._outcomes = TextBox(
            "Outcomes", result_of(parent, notes.draft_outcomes, clinic, snapshot)
        )
        self.with_letter = QCheckBox("Write to the doctor next")
        self.with_letter.setChecked(True)
        goals = {None: "Not recorded"} | {each: each.capitalize() for each in GoalResult}
        self._goal = Dropdown(goals)
        joined = result_of(parent, classes.classes_of, clinic, self._patient_id)
        self._leave = QCheckBox(f"Take them out of {', '.join(joined)}".replace("&", "&&"))
        self._leave.setChecked(bool(joined))
        fields: Fields = {
            "reason": ("Reason", self._reason),
            "died_on": ("Date of death", self._died_on),
            "goal": ("Was the goal met?", self._goal),
            "text": ("Outcomes", self._outcomes),
            **({"classes": ("Classes", self._leave)} if joined else {}),
            "letter": ("Letter", self.with_letter),
        }
        note = label("A signed plan stays in force, and the patient is not archived.", "muted")
        title = f"Discharge {snapshot.patient.display_name}"
        super().__init__(parent, title, fields, "Discharge", note, width=760)
        self._reason.currentIndexChanged.connect(self._ask_for_the_date)
        self._ask_for_the_date()

    def _ask_for_the_date(self) -> None:
        for rows in self.findChildren(QFormLayout):
            rows.setRowVisible(1, self._reason.value is DischargeReason.DIED)
        self.form.errors["died_on"].hide()
        self.refit()

    def submit(self) -> None:
        """Saves the discharge."""
        reason = self._reason.value
        if not isinstance(reason, DischargeReason):
            raise FieldError("reason", "Choose the reason for the discharge.")
        died = reason is DischargeReason.DIED
        died_on = typed_date("died_on", self._died_on.text()) if died else None
        goal = self._goal.value if isinstance(self._goal.value, GoalResult) else None
        outcomes, leave = self._outcomes.text, self._leave.isChecked()
        given = reason, outcomes, died_on, goal, leave
        result_of(self, notes.discharge, self._clinic, self._patient_id, *given)
        self.accept()

    def reject(self) -> None:
        """Closes the dialog, after asking about outcomes that were typed."""
        question = "Discard what you typed? The patient has not been discharged."
        if not self._outcomes.edited or confirm(self, question, "Discard", "Keep editing"):
            super().reject()
