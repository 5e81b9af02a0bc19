"""Lets a clinician correct a diary entry."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.form_rules import mets_to_show
from core.errors import FieldError
from core.lifelog.diary import DiaryEntry
from core.models.diary.classes import activity_words
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows import diary
from gui.widgets.controls import label
from gui.widgets.form import Dropdown, FormDialog


class CorrectionDialog(FormDialog):
    """Asks for an entry's activity and minutes."""

    def __init__(
        self, parent: QWidget, clinic: Clinic, snapshot: PatientSnapshot, entry: DiaryEntry
    ) -> None:
        self._clinic, self._patient_id, self._entry = clinic, snapshot.patient.patient_id, entry
        names = diary.activities(clinic, snapshot.patient)
        names.setdefault(entry.activity, activity_words(entry.activity))
        for name, met in mets_to_show(snapshot.chart.age).items():
            if name in names:
                names[name] += f" ({met:.1f} MET)"
        self.activity = Dropdown(names, entry.activity)
        self.minutes = QLineEdit(str(entry.minutes or ""), placeholderText="Blank if not known")
        extras = {"Place": entry.place, "In the photo": ", ".join(entry.tags)}
        super().__init__(
            parent,
            "Correct the entry",
            {"activity": ("What they did", self.activity), "minutes": ("Minutes", self.minutes)},
            "Confirm",
            label(entry.text),
            *(label(f"{name}: {words}", "muted") for name, words in extras.items() if words),
        )

    def submit(self) -> None:
        """Saves the entry as confirmed."""
        typed = self.minutes.text().strip()
        if typed and not typed.isdecimal():
            raise FieldError("minutes", "Enter whole minutes, or leave it blank.")
        minutes, activity = int(typed) if typed else None, str(self.activity.value)
        diary.confirm_entry(self._clinic, self._patient_id, self._entry, activity, minutes)
        self.accept()
