"""Lists a patient's imports and wear marks, and lets the user undo or move them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import Patient
from core.formatting import date_and_time, period
from core.lifelog import clock
from core.lifelog.wear_marks import WearMark
from core.store.clinic import Clinic
from core.store.recordings import Import
from core.workflows import imports, wear_marks
from core.workflows.patients import patient_with
from gui.tasks import result_of, wait_for
from gui.widgets.controls import button, label
from gui.widgets.dialogs import confirm
from gui.widgets.form import FormDialog
from gui.widgets.layouts import column, panel, row
from gui.widgets.table import ItemTable


class ImportsView(QWidget):
    """The tables of a patient's imports and wear marks, with their buttons."""

    changed = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic = clinic
        headings = ["Imported", "By", "Source", "Dates", "Files"]
        self.imports = ItemTable("Imports", headings, _import_cells)
        self.marks = ItemTable("Wear marks", ["From", "To", "Marked as"], self._mark_cells)
        self._unmark = button("Remove the selected mark", self._remove_mark)
        undo = button("Undo the selected import…", self._undo)
        self._actions = panel(row(undo, button("Move it to another patient…", self._move), None))
        marks = label("Wear marks", "heading"), self.marks, row(self._unmark, None)
        self.setLayout(column(self.imports, self._actions, *marks))

    def show_patient(self, patient: Patient) -> None:
        """Lists this patient's imports and wear marks."""
        self._patient, patient_id = patient, patient.patient_id
        self.imports.show_items(
            result_of(self, imports.imports_of, self._clinic, patient_id), select_first=True
        )
        self.marks.show_items(
            result_of(self, wear_marks.marks_of, self._clinic, patient_id), select_first=True
        )
        self._actions.setEnabled(bool(self.imports.items))
        self._unmark.setEnabled(bool(self.marks.items))

    def _mark_cells(self, mark: WearMark) -> list[str]:
        ends = (clock.moment(at, self._patient.zone) for at in (mark.start, mark.end))
        return [*map(date_and_time, ends), "Worn" if mark.worn else "Not worn"]

    def _remove(self, work: Callable[[], object]) -> None:
        wait_for(self, "Removing", lambda _: work(), lambda _: self.changed.emit())

    def _undo(self) -> None:
        patient, chosen = self._patient, self.imports.current_item
        dates = period(chosen.first_day, chosen.last_day)
        question = (
            f"Remove this import ({dates}) from {patient.display_name}? The original "
            "files are not touched."
        )
        if confirm(self, question, "Remove"):
            self._remove(partial(imports.undo_import, self._clinic, patient.patient_id, chosen))

    def _move(self) -> None:
        chosen = self.imports.current_item
        MoveImportDialog(self, self._clinic, self._patient, chosen).open_then(self.changed.emit)

    def _remove_mark(self) -> None:
        patient_id, mark = self._patient.patient_id, self.marks.current_item
        self._remove(partial(wear_marks.remove_mark, self._clinic, patient_id, mark))


def _import_cells(past: Import) -> list[str]:
    when, dates = (
        date_and_time(past.imported_at.astimezone()),
        period(past.first_day, past.last_day),
    )
    return [when, past.imported_by, past.source, dates, ", ".join(past.files[:20])]


class MoveImportDialog(FormDialog):
    """Asks which patient an import belongs to."""

    def __init__(self, parent: QWidget, clinic: Clinic, patient: Patient, chosen: Import) -> None:
        self._clinic, self._patient, self._chosen, self._id = clinic, patient, chosen, QLineEdit()
        note = label(f"{chosen.source}, {period(chosen.first_day, chosen.last_day)}.", "muted")
        fields = {"patient_id": ("To the patient with ID", self._id)}
        super().__init__(parent, "Move this import", fields, "Move", note)

    def submit(self) -> None:
        """Asks for confirmation, and moves the import."""
        other = result_of(self, patient_with, self._clinic, self._id.text())
        if confirm(
            self, f"Move it from {self._patient.display_name} to {other.display_name}?", "Move"
        ):
            ids = self._patient.patient_id, other.patient_id
            self.accept_after(
                "Moving", lambda _: imports.move_import(self._clinic, *ids, self._chosen)
            )
