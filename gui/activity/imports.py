"""Where a patient's activity came from: imports to undo or move, and wear marks."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import Patient
from core.formatting import date_and_time, period
from core.lifelog import clock
from core.lifelog.wear_marks import WearMark
from core.readers.form_parsing import typed_moment
from core.store.clinic import Clinic
from core.store.recordings import Import
from core.workflows import imports, wear_marks
from core.workflows.patients import patient_with
from gui.tasks import wait_for
from gui.widgets.basics import button, column, label, panel, row
from gui.widgets.dialogs import confirm
from gui.widgets.form import Choice, FormDialog
from gui.widgets.table import TextTable


class SourcesView(QWidget):
    changed = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic = clinic
        self.imports = TextTable("Imports", ["Imported", "By", "Source", "Dates", "Files"])
        self.marks = TextTable("Wear marks", ["From", "To", "Marked as"])
        self._unmark = button("Remove the selected mark", self._remove_mark)
        undo = button("Undo the selected import…", self._undo)
        self._actions = panel(row(undo, button("Move it to another patient…", self._move), None))
        self.setLayout(
            column(
                self.imports,
                self._actions,
                label("Wear marks", "heading"),
                self.marks,
                row(self._unmark, None),
            )
        )

    def show_patient(self, patient: Patient) -> None:
        self._patient = patient
        self._imports = imports.imports_of(self._clinic, patient.patient_id)
        self._marks: list[WearMark] = wear_marks.marks_of(self._clinic, patient.patient_id)
        self.imports.show_rows(
            [
                [
                    date_and_time(each.imported_at.astimezone()),
                    each.imported_by,
                    each.source,
                    period(each.first_day, each.last_day),
                    ", ".join(each.files[:20]),
                ]
                for each in self._imports
            ]
        )
        self.marks.show_rows(
            [
                [
                    *(date_and_time(clock.moment(at, patient.zone)) for at in (m.start, m.end)),
                    "Worn" if m.worn else "Not worn",
                ]
                for m in self._marks
            ]
        )
        self.imports.selectRow(0)
        self.marks.selectRow(0)
        self._actions.setEnabled(bool(self._imports))
        self._unmark.setEnabled(bool(self._marks))

    def _chosen(self) -> Import:
        return self._imports[max(self.imports.currentIndex().row(), 0)]

    def _undo(self) -> None:
        patient, chosen = self._patient, self._chosen()
        dates = period(chosen.first_day, chosen.last_day)
        question = (
            f"Remove this import ({dates}) from {patient.display_name}? The original "
            "files are not touched."
        )
        if confirm(self, question, "Remove"):
            wait_for(
                self,
                "Removing",
                lambda _: imports.undo_import(self._clinic, patient.patient_id, chosen),
                lambda _: self.changed.emit(),
            )

    def _move(self) -> None:
        MoveDialog(self, self._clinic, self._patient, self._chosen(), self.changed.emit).open()

    def _remove_mark(self) -> None:
        patient, mark = self._patient, self._marks[max(self.marks.currentIndex().row(), 0)]
        wait_for(
            self,
            "Removing",
            lambda _: wear_marks.remove_mark(self._clinic, patient.patient_id, mark),
            lambda _: self.changed.emit(),
        )


class MoveDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        patient: Patient,
        chosen: Import,
        moved: Callable[[], object],
    ) -> None:
        self._clinic, self._patient, self._chosen, self._id = clinic, patient, chosen, QLineEdit()
        note = label(f"{chosen.source}, {period(chosen.first_day, chosen.last_day)}.", "muted")
        super().__init__(
            parent,
            "Move this import",
            {"patient_id": ("To the patient with ID", self._id)},
            "Move",
            note,
        )
        self.accepted.connect(moved)

    def submit(self) -> None:
        other = patient_with(self._clinic, self._id.text())
        if confirm(
            self, f"Move it from {self._patient.display_name} to {other.display_name}?", "Move"
        ):
            ids = self._patient.patient_id, other.patient_id
            wait_for(
                self,
                "Moving",
                lambda _: imports.move_import(self._clinic, *ids, self._chosen),
                lambda _: self.accept(),
                self.form.refuse,
            )


class MarkDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        patient: Patient,
        stretch: tuple[int, int],
        marked: Callable[[], object],
    ) -> None:
        self._clinic, self._patient_id = clinic, patient.patient_id
        self._start, self._end = (
            QLineEdit(date_and_time(clock.moment(at, patient.zone))) for at in stretch
        )
        self._worn = Choice({False: "Not worn, or worn by someone else", True: "Worn"})
        fields: dict[str, tuple[str, QWidget]] = {
            "start": ("From", self._start),
            "end": ("To", self._end),
            "worn": ("The device was", self._worn),
        }
        note = label(
            "Readings in an unworn stretch are left out. Nothing is deleted, and the mark can be "
            "removed under Imports.",
            "muted",
        )
        super().__init__(parent, "Mark wear", fields, "Mark", note)
        self.accepted.connect(marked)

    def submit(self) -> None:
        start, end = (
            typed_moment("start", self._start.text()),
            typed_moment("end", self._end.text()),
        )
        worn = bool(self._worn.value)
        wait_for(
            self,
            "Marking",
            lambda _: wear_marks.mark_wear(self._clinic, self._patient_id, start, end, worn),
            lambda _: self.accept(),
            self.form.refuse,
        )
