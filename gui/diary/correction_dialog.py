"""Correcting or removing an entry."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical import energy
from core.clinical.patient import ADULT_AGE
from core.errors import FieldError
from core.lifelog.diary import DiaryEntry
from core.models.diary.classes import activity_words
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows import diary
from gui.widgets.basics import label
from gui.widgets.form import Dropdown, FormDialog


class CorrectionDialog(FormDialog):
    def __init__(
        self, parent: QWidget, clinic: Clinic, snapshot: PatientSnapshot, entry: DiaryEntry
    ) -> None:
        self._clinic, self._patient_id, self._entry = clinic, snapshot.patient.patient_id, entry
        age = snapshot.chart.age
        names = diary.activities(clinic, snapshot.patient)
        names.setdefault(entry.activity, activity_words(entry.activity))
        rated = energy.ACTIVITIES if age is not None and age >= ADULT_AGE else {}
        self.activity = Dropdown(
            {
                name: f"{words} ({energy.met(name, age or 0):.1f} MET)" if name in rated else words
                for name, words in names.items()
            }
        )
        self.activity.choose(entry.activity)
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
        typed = self.minutes.text().strip()
        if typed and not typed.isdecimal():
            raise FieldError("minutes", "Enter whole minutes, or leave it blank.")
        minutes, activity = int(typed) if typed else None, str(self.activity.value)
        diary.confirm_entry(self._clinic, self._patient_id, self._entry, activity, minutes)
        self.accept()
