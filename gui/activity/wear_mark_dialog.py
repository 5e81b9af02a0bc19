"""Lets a clinician mark a stretch of time as worn or not worn."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.patient import Patient
from core.formatting import date_and_time
from core.lifelog import clock
from core.readers.form_parsing import typed_moment
from core.store.clinic import Clinic
from core.workflows import wear_marks
from gui.widgets.controls import label
from gui.widgets.form import Dropdown, Fields, FormDialog


class WearMarkDialog(FormDialog):
    """Asks when the stretch began and ended, and whether the device was worn."""

    def __init__(
        self, parent: QWidget, clinic: Clinic, patient: Patient, stretch: tuple[int, int]
    ) -> None:
        self._clinic, self._patient_id = clinic, patient.patient_id
        self._start, self._end = (
            QLineEdit(date_and_time(clock.moment(at, patient.zone))) for at in stretch
        )
        self._worn = Dropdown({False: "Not worn, or worn by someone else", True: "Worn"})
        fields: Fields = {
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

    def submit(self) -> None:
        """Saves the mark."""
        start = typed_moment("start", self._start.text())
        end, worn = typed_moment("end", self._end.text()), bool(self._worn.value)
        work = partial(wear_marks.mark_wear, self._clinic, self._patient_id, start, end, worn)
        self.accept_after("Marking", lambda _: work())
