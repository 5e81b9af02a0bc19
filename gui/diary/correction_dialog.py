"""Lets a clinician correct or add an activity of a diary entry."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.form_rules import mets_to_show
from core.errors import FieldError
from core.lifelog.diary import DiaryActivity, DiaryEntry
from core.models.diary.classes import NOT_EXERCISE, activity_words
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows import diary
from gui.diary.entry_table import why_at_odds
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import Dropdown, FormDialog


class CorrectionDialog(FormDialog):
    """Asks for the activity at `index` in an entry and its minutes or, without one, for another."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        snapshot: PatientSnapshot,
        entry: DiaryEntry,
        index: int | None = None,
    ) -> None:
        self._clinic, self._patient_id, self._entry = clinic, snapshot.patient.patient_id, entry
        self._index = index
        done = DiaryActivity("walking") if index is None else entry.activities[index]
        names = result_of(parent, diary.activities, clinic, snapshot.patient)
        names.setdefault(done.activity, activity_words(done.activity))
        for name, met in mets_to_show(snapshot.chart.age).items():
            if name in names:
                names[name] += f" ({met:.1f} MET)"
        self.activity = Dropdown(names, done.activity)
        self.minutes = QLineEdit(str(done.minutes or ""), placeholderText="Blank if not known")
        extras = {"Place": entry.place, "In the photo": ", ".join(entry.tags)}
        extras["To settle"] = why_at_odds(entry, done)
        extras["Also in this entry"] = "; ".join(
            activity_words(each.activity) + (f", {each.minutes} min" if each.minutes else "")
            for at, each in enumerate(entry.activities)
            if at != index and each.activity not in NOT_EXERCISE
        )
        super().__init__(
            parent,
            "Add an activity" if index is None else "Correct the activity",
            {"activity": ("What they did", self.activity), "minutes": ("Minutes", self.minutes)},
            "Confirm",
            label(entry.text),
            *(label(f"{name}: {words}", "muted") for name, words in extras.items() if words),
        )

    def submit(self) -> None:
        """Saves the activity as confirmed."""
        typed = self.minutes.text().strip()
        if typed and not typed.isdecimal():
            raise FieldError("minutes", "Enter whole minutes, or leave it blank.")
        minutes, activity = int(typed) if typed else None, str(self.activity.value)
        answer = self._clinic, self._patient_id, self._entry, activity, minutes
        if self._index is None:
            result_of(self, diary.add_activity, *answer)
        else:
            result_of(self, diary.confirm_entry, *answer, self._index)
        self.accept()
