"""Corrects the date of answers that were saved under a wrong clock."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.chart import Chart
from core.errors import FieldError
from core.formatting import long_date
from core.readers.form_parsing import typed_date
from core.store.clinic import Clinic
from core.workflows.redating import redate
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import Fields, FormDialog


class RedateDialog(FormDialog):
    """Asks for the true date of the visit."""

    def __init__(self, parent: QWidget, clinic: Clinic, chart: Chart) -> None:
        self._clinic, self._patient_id = clinic, chart.patient.patient_id
        self.day = QLineEdit(long_date(chart.as_of))
        note = label(
            f"This computer says that today is {long_date(chart.as_of)}. If that is wrong, cancel "
            "and set its clock. If it is right, give the date on which the answers were taken.",
            "muted",
        )
        fields: Fields = {"measured_on": ("Date of the visit", self.day)}
        super().__init__(parent, "Correct the date", fields, "Correct it", note)

    def submit(self) -> None:
        """Moves the misdated answers to that date."""
        if (day := typed_date("measured_on", self.day.text())) is None:
            raise FieldError("measured_on", "Enter the date of the visit.")
        result_of(self, redate, self._clinic, self._patient_id, day)
        self.accept()
