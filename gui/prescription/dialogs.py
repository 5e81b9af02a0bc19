"""Signing a plan, and asking for the numbers that every printed page needs."""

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
from core.store.clinic import Clinic
from core.workflows import access, prescribing
from gui.tasks import wait_for
from gui.widgets.basics import Part, button, label, row
from gui.widgets.form import FormDialog


class PhonesDialog(FormDialog):
    def __init__(self, parent: QWidget, clinic: Clinic, saved: Callable[[], object]) -> None:
        self._clinic, self._saved = clinic, saved
        settings = access.settings_of(clinic)
        self._boxes = {
            name: QLineEdit(getattr(settings, name)) for name in ("clinic_phone", "emergency_phone")
        }
        titles = ("Clinic's phone", "Emergency number")
        fields = {
            name: (title, box)
            for title, (name, box) in zip(titles, self._boxes.items(), strict=True)
        }
        super().__init__(
            parent,
            "Whom should patients call?",
            fields,
            "Save",
            label("Both numbers are printed on every plan. You are asked once.", "muted"),
        )

    def submit(self) -> None:
        values = {name: box.text().strip() for name, box in self._boxes.items()}
        for name, value in values.items():
            if not any(letter.isdigit() for letter in value):
                raise FieldError(name, "Enter a phone number.")
        access.change_settings(self._clinic, dict(values))
        self.accept()
        self._saved()


class SignDialog(FormDialog):
    limits_wanted = Signal()

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        review: PatientSnapshot,
        draft: Draft,
        exceeded: list[str],
        signed: Callable[[SignedPlan], object],
    ) -> None:
        self._clinic, self._review, self._draft, self._signed = clinic, review, draft, signed
        self._prescriber = QLineEdit(prescribing.usual_prescriber(clinic))
        self._reason = QLineEdit(maxLength=LONGEST_WORDS["reason"])
        fields: dict[str, tuple[str, QWidget]] = {"prescriber": ("Prescriber", self._prescriber)}
        notes: list[Part] = [
            label("A signed plan cannot be changed. It replaces any earlier one.", "muted")
        ]
        self.keeps_limits = QCheckBox("I have checked that the plan keeps them")
        if terms := review.chart.answers.get("clearance_limits"):
            kept = read_limits(str(terms)).in_words
            checked = (
                f"The plan is checked only against: {kept}."
                if kept
                else "StrideRx cannot check these."
            )
            notes.append(label(f"The written limits: {terms}\n{checked}", "banner", tone="caution"))
            notes.append(row(button("Turn them into limits…", self._turn_into_limits), None))
            fields["limits"] = ("Written limits", self.keeps_limits)
        if exceeded:
            notes.append(label("\n".join(exceeded), "banner", tone="caution"))
            fields["reason"] = ("Your reason", self._reason)
        kind = "interim plan" if review.screening.interim else "plan"
        title = f"Sign the {kind} for {review.patient.display_name}"
        super().__init__(parent, title, fields, "Sign", *notes)

    def _turn_into_limits(self) -> None:
        self.accept()
        self.limits_wanted.emit()

    def submit(self) -> None:
        def done(signed: SignedPlan) -> None:
            self.accept()
            self._signed(signed)

        draft, prescriber = (
            replace(self._draft, reason=self._reason.text().strip()),
            self._prescriber.text(),
        )
        checked = self.keeps_limits.isChecked()
        wait_for(
            self,
            "Signing",
            lambda _: prescribing.sign(self._clinic, self._review, draft, prescriber, checked),
            done,
            self.form.refuse,
        )
