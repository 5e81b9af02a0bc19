"""Takes a clinician's signature on a plan."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.clinical.written_limits import read_limits
from core.errors import FieldError
from core.prescription.checks import LONGEST_WORDS
from core.prescription.draft import Draft
from core.prescription.signed import SignedPlan
from core.prescription.snapshot import PatientSnapshot
from core.reports.overview import reasons_to_reassess
from core.reports.treatment import REASSESS
from core.store.clinic import Clinic
from core.workflows import prescribing
from gui.tasks import result_of, wait_for
from gui.widgets.controls import button_row, label
from gui.widgets.form import Fields, FormDialog
from gui.widgets.layouts import Part


class SignDialog(FormDialog):
    """Asks who prescribes, and about setbacks, written limits or a higher dose."""

    limits_wanted = Signal()

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        snapshot: PatientSnapshot,
        draft: Draft,
        exceeded: list[str],
        signed: Callable[[SignedPlan], object],
        check_latest: Callable[[], None],
    ) -> None:
        """`check_latest` refuses if someone else has changed the draft, or an exercise in it."""
        self._check_latest = check_latest
        self._clinic, self._snapshot, self._draft, self._signed = clinic, snapshot, draft, signed
        self._prescriber = QLineEdit(result_of(parent, prescribing.usual_prescriber, clinic))
        self._reason = QLineEdit(maxLength=LONGEST_WORDS["reason"])
        fields: Fields = {"prescriber": ("Prescriber", self._prescriber)}
        notes: list[Part] = [
            label("A signed plan cannot be changed. It replaces any earlier one.", "muted")
        ]
        self.reassessed = QCheckBox("I have reassessed the patient, and this plan suits them")
        self._setbacks = reasons_to_reassess(snapshot, snapshot.chart)
        if self._setbacks:
            notes.append(
                label("\n".join([f"{REASSESS}.", *self._setbacks]), "banner", tone="danger")
            )
            fields["reassessed"] = ("Reassessed", self.reassessed)
        self.keeps_limits = QCheckBox("I have checked that the plan keeps them")
        if terms := snapshot.chart.answers.get("clearance_limits"):
            kept = read_limits(str(terms)).in_words
            checked = (
                f"Of these words, the plan is checked only against: {kept}."
                if kept
                else "StrideRx cannot check these."
            )
            notes.append(label(f"The written limits: {terms}\n{checked}", "banner", tone="caution"))
            notes.append(button_row("Turn them into limits…", self._turn_into_limits))
            fields["limits"] = ("Written limits", self.keeps_limits)
        if exceeded:
            notes.append(label("\n".join(exceeded), "banner", tone="caution"))
            fields["reason"] = ("Your reason", self._reason)
        kind = "interim plan" if snapshot.screening.interim else "plan"
        title = f"Sign the {kind} for {snapshot.patient.display_name}"
        super().__init__(parent, title, fields, "Sign", *notes)

    def _turn_into_limits(self) -> None:
        self.accept()
        self.limits_wanted.emit()

    def submit(self) -> None:
        """Signs the plan, and passes it to `signed`."""
        if self._setbacks and not self.reassessed.isChecked():
            raise FieldError("reassessed", "Reassess the patient, and tick this to sign.")

        def done(signed: SignedPlan) -> None:
            self.accept()
            self._signed(signed)

        draft = replace(self._draft, reason=self._reason.text().strip())
        prescriber, checked = self._prescriber.text(), self.keeps_limits.isChecked()

        def work(_: object) -> SignedPlan:
            self._check_latest()
            return prescribing.sign(self._clinic, self._snapshot, draft, prescriber, checked)

        wait_for(self, "Signing", work, done, self.form.show_error)
