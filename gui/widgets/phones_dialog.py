"""Asks for the phone numbers that every printed plan needs."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.errors import FieldError
from core.store.clinic import Clinic
from core.workflows import access
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import FormDialog


class PhonesDialog(FormDialog):
    """Asks for the clinic's phone and the emergency number."""

    def __init__(self, parent: QWidget, clinic: Clinic) -> None:
        self._clinic, settings = clinic, result_of(parent, access.settings_of, clinic)
        titles = {"clinic_phone": "Clinic's phone", "emergency_phone": "Emergency number"}
        self._boxes = {name: QLineEdit(getattr(settings, name)) for name in titles}
        fields = {name: (titles[name], box) for name, box in self._boxes.items()}
        note = label("Both numbers are printed on every plan. You are asked once.", "muted")
        super().__init__(parent, "Whom should patients call?", fields, "Save", note)

    def submit(self) -> None:
        """Saves both numbers in the clinic's settings."""
        values = {name: box.text().strip() for name, box in self._boxes.items()}
        for name, value in values.items():
            if not any(letter.isdigit() for letter in value):
                raise FieldError(name, "Enter a phone number.")
        result_of(self, access.change_settings, self._clinic, dict(values))
        self.accept()
