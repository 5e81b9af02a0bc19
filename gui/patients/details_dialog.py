"""Adds a patient, or edits who they are."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.fields import SEXES
from core.clinical.patient import Patient, zone_name
from core.formatting import long_date
from core.readers.form_parsing import DATE_EXAMPLE, typed_date
from core.store.clinic import Clinic
from core.workflows import patients
from core.workflows.access import settings_of
from gui.tasks import result_of
from gui.widgets.form import Dropdown, Fields, FormDialog, zone_box


class PatientDialog(FormDialog):
    """Asks for a patient's name, ID, date of birth, sex and time zone."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        patient: Patient | None,
        saved: Callable[[str], object],
    ) -> None:
        self._clinic, self._saved, self._new = clinic, saved, patient is None
        self._patient = patient = patient or Patient(
            "", result_of(parent, settings_of, clinic).timezone
        )
        self._id = QLineEdit(patient.patient_id, readOnly=not self._new)
        self._id.setPlaceholderText("The record number, or the ID in their export")
        self._name = QLineEdit(patient.name)
        self._born = QLineEdit(long_date(patient.birth_date) if patient.birth_date else "")
        self._born.setPlaceholderText(f"Such as {DATE_EXAMPLE}")
        self._sex = Dropdown({None: "Not recorded"} | SEXES, patient.sex)
        self._zone = zone_box(patient.timezone)
        fields: Fields = {
            "name": ("Name", self._name),
            "patient_id": ("Patient ID", self._id),
            "birth_date": ("Date of birth", self._born),
            "sex": ("Sex", self._sex),
            "timezone": ("Time zone", self._zone),
        }
        super().__init__(parent, "Add a patient" if self._new else "Edit patient", fields, "Save")

    def submit(self) -> None:
        """Saves the patient, and passes their ID to `saved`."""
        patient = replace(
            self._patient,
            patient_id=self._id.text().strip(),
            name=" ".join(self._name.text().split()),
            birth_date=typed_date("birth_date", self._born.text()),
            sex=str(self._sex.value) if self._sex.value else None,
            timezone=zone_name(self._zone.text()),
        )
        if self._new:
            result_of(self, patients.add_patient, self._clinic, patient)
        else:
            result_of(self, patients.edit_patient, self._clinic, patient, seen=self._patient)
        self.accept()
        self._saved(patient.patient_id)
