"""Asks for the answers and test results that sharpen the risk. All of them are optional."""

from functools import partial

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from core.clinical.fields import FIELDS
from core.errors import FieldError, UserError
from core.formatting import long_date
from core.models.risk.optional import ON_CHART
from core.prescription.snapshot import PatientSnapshot
from core.readers.form_parsing import typed_date
from core.store.clinic import Clinic
from core.workflows.patients import record_assessment
from gui.assessment.answer_controls import TypedAnswer, control_for
from gui.assessment.sections import HINTS
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import FormDialog
from gui.widgets.layouts import Stretched, panel, row


class OptionalInputsDialog(FormDialog):
    """Saves whichever optional inputs are filled in, under the date on which they were found."""

    def __init__(self, parent: QWidget, clinic: Clinic, snapshot: PatientSnapshot) -> None:
        self._clinic, self._snapshot = clinic, snapshot
        self._date = QLineEdit(long_date(snapshot.as_of))
        self.controls = {each.field: control_for(FIELDS[each.field]) for each in ON_CHART}
        fields: dict[str, tuple[str, QWidget]] = {"measured_on": ("Asked or tested on", self._date)}
        for name, control in self.controls.items():
            control.show_answer(None, snapshot.settings.us_units)
            control.setAccessibleName(FIELDS[name].label)
            unit = FIELDS[name].shown_in(snapshot.settings.us_units).name
            beside = [label(unit, "strong", wrap=False)] if unit else []
            note = label(self._note(name), "small")
            control.edited.connect(partial(self._show_note, name, note))
            fields[name] = (FIELDS[name].label, panel(row(control, *beside, Stretched(note))))
        advice = label("Fill in only what you know. Each counts for a year from its date.", "muted")
        super().__init__(parent, "Answers and test results", fields, "Save", advice, width=720)

    def _show_note(self, name: str, note: QLabel) -> None:
        note.setText(self._reading(name) or self._note(name))

    def _reading(self, name: str) -> str:
        control = self.controls[name]
        return control.reading_note() if isinstance(control, TypedAnswer) else ""

    def _note(self, name: str) -> str:
        spec, chart, us_units = FIELDS[name], self._snapshot.chart, self._snapshot.settings.us_units
        parts = [HINTS.get(name, "")]
        if name in chart.answers:
            was = spec.describe(chart.answers[name], us_units)
            parts.append(f"last {was}, on {long_date(chart.dates[name])}")
        return " · ".join(filter(None, parts))

    def submit(self) -> None:
        """Saves the answers that were given."""
        if (day := typed_date("measured_on", self._date.text())) is None:
            raise FieldError("measured_on", "Give the date of these answers or results.")
        answers = {name: control.answer() for name, control in self.controls.items()}
        given = {name: answer for name, answer in answers.items() if answer is not None}
        if not given:
            why = "can be saved" if any(map(self._reading, answers)) else "is filled in"
            raise UserError(f"Nothing {why}. Give an answer or a result, or choose Cancel.")
        result_of(
            self, record_assessment, self._clinic, self._snapshot.patient.patient_id, given, day
        )
        self.accept()
