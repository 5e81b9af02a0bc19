"""Asks the questions that would change a plan, just before it is signed."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.clinical.fields import FIELDS
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows.patients import record_assessment
from gui.assessment.answer_controls import ListAnswer, TypedAnswer, control_for
from gui.assessment.sections import HINTS
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import Fields, FormDialog
from gui.widgets.layouts import panel, row


class QuestionsDialog(FormDialog):
    """The screening's open questions, each of which may be left unanswered."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        snapshot: PatientSnapshot,
        answered: Callable[[], object],
        skipped: Callable[[], object],
    ) -> None:
        self._clinic, self._snapshot = clinic, snapshot
        self._answered, self._skipped = answered, skipped
        self.controls = {name: control_for(FIELDS[name]) for name in snapshot.screening.questions}
        us_units = snapshot.settings.us_units
        fields: Fields = {}
        for name, control in self.controls.items():
            spec = FIELDS[name]
            if isinstance(control, TypedAnswer):
                control.visit_on = snapshot.as_of
            control.show_answer(None, us_units)
            control.setAccessibleName(spec.label)
            hint = " · ".join(filter(None, [spec.shown_in(us_units).name, HINTS.get(name)]))
            beside = row(control, label(hint, "small", wrap=False), None)
            fields[name] = spec.label, control if isinstance(control, ListAnswer) else panel(beside)
        note = (
            "An answer is saved, and the plan is drawn again for you to look over. What you leave "
            "unanswered keeps the careful reading."
        )
        super().__init__(
            parent, "Before you sign", fields, "Continue", label(note, "muted"), width=680
        )

    def submit(self) -> None:
        """Saves any answers and calls `answered`, or calls `skipped` if there are none."""
        given = {name: control.answer() for name, control in self.controls.items()}
        answers = {name: answer for name, answer in given.items() if answer is not None}
        if answers:
            snapshot = self._snapshot
            result_of(
                self,
                record_assessment,
                self._clinic,
                snapshot.patient.patient_id,
                answers,
                snapshot.as_of,
                snapshot.observations,
            )
        self.accept()
        (self._answered if answers else self._skipped)()
