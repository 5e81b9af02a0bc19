"""Shows one exercise of a draft: its picture, its start, and the buttons that change it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from core.prescription import editing
from core.prescription.ability import Ability
from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_stages import moved
from gui.prescription.controls import small_button
from gui.prescription.exercise_details import ExerciseDetails
from gui.prescription.summary import describe_lack, describe_progress, describe_start
from gui.prescription.thumbnails import Picture, Thumbnails
from gui.theme import ACCENT, TONES
from gui.widgets.controls import label, restyle
from gui.widgets.layouts import Stretched, column, row

PICTURE = 62
_STYLE = f"""
ExerciseRow#card[current="true"] {{ border-color: {ACCENT}; }}
ExerciseRow#card[barred="true"] {{ border-color: {TONES["danger"][0]}; }}
"""


class ExerciseRow(QFrame):
    """A row whose details open on demand. It holds its exercise, and says when that changes."""

    edited, touched, removal_wanted, swap_wanted = Signal(), Signal(), Signal(), Signal()

    def __init__(
        self, practice: PrescribedExercise, ability: Ability, us_units: bool, thumbnails: Thumbnails
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.practice, self._ability, self._us_units = practice, ability, us_units
        self.details: ExerciseDetails | None = None
        self._picture = Picture(thumbnails, PICTURE, PICTURE)
        self.name, self.dose = label(), label()
        self._progress, self.warning = label(role="small"), label(role="banner")
        self.name.setStyleSheet("font-weight: 600")
        self.warning.setStyleSheet("padding: 3px 8px; font-size: 12px")
        self.easier = small_button("Easier", partial(self._move, False))
        self.harder = small_button("Harder", partial(self._move, True))
        self.more = small_button("▾", self._toggle)
        self.more.setFixedWidth(28)
        self.more.setToolTip("Sets, load, steps and stages")
        self.remove = small_button("✕", self.removal_wanted.emit)
        self.remove.setFixedWidth(28)
        buttons = row(self.easier, self.harder, self.more, self.remove, spacing=4)
        # The buttons stay at the top, so that they are still under the pointer after a click.
        first = row(Stretched(self.name), column(buttons, None, spacing=0))
        words = column(first, self.dose, self._progress, None, spacing=0)
        top = row(column(self._picture, None, spacing=0), Stretched(words))
        self._layout = column(top, self.warning, margin=6, spacing=6)
        self.setLayout(self._layout)
        self.setStyleSheet(_STYLE)

    def describe(self, number: int, others: set[str]) -> None:
        """Shows the exercise as it now is. `others` are the keys of the rest of the plan."""
        practice, exercise = self.practice, self.practice.rung()
        self._picture.show_exercise(exercise, practice.side, practice.load > 0)
        self.name.setText(f"{number}. {exercise.name}")
        self.dose.setText(describe_start(practice, self._us_units))
        self._progress.setText(describe_progress(practice, self._us_units))
        barred = editing.why_barred(practice, self._ability)
        lacking = describe_lack(editing.lacking(practice, self._ability))
        self.warning.setText(barred or lacking)
        self.warning.setVisible(bool(barred or lacking))
        restyle(self.warning, "tone", "danger" if barred else "caution")
        restyle(self, "barred", bool(barred))
        for each, up in ((self.easier, False), (self.harder, True)):
            found = moved(practice, self._ability, up)
            each.setAccessibleName(f"{each.text()}: {exercise.name}")
            each.setEnabled(found is not None and found.exercise not in others)
        self.more.setAccessibleName(f"Details: {exercise.name}")
        self.remove.setAccessibleName(f"Remove {exercise.name}")

    def change_to(self, practice: PrescribedExercise) -> None:
        """Puts another exercise or dose in this row."""
        if self.details:
            self.details.load(practice)
        self._edited(practice)

    def open_details(self, wanted: bool) -> None:
        """Shows or removes the details."""
        self.more.setText("▴" if wanted else "▾")
        if wanted and not self.details:
            self.details = ExerciseDetails(self._ability, self._us_units, self.swap_wanted.emit)
            self.details.load(self.practice)
            self.details.edited.connect(self._edited)
            self._layout.addWidget(self.details)
        elif self.details and not wanted:
            self.details.hide()
            self.details.deleteLater()
            self.details = None

    def _edited(self, practice: PrescribedExercise) -> None:
        self.practice = practice
        self.edited.emit()

    def _move(self, up: bool) -> None:
        if found := moved(self.practice, self._ability, up):
            self.change_to(found)

    def _toggle(self) -> None:
        self.open_details(not self.details)
        self.touched.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (self.details and self.details.geometry().contains(event.position().toPoint())):
            self.more.setFocus()
            self._toggle()
