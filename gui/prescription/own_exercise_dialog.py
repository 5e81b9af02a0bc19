"""Adds or edits one of the clinic's own exercises."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from core.clinical.demands import Demand
from core.prescription.editing import steps_from
from core.prescription.exercises import Counted, Exercise, ExerciseKind, Position
from core.prescription.own_exercises import LOAD_DEMANDS, LONGEST_NAME, implied_demands
from core.reports.logo import read_photo
from core.store.clinic import Clinic
from core.workflows.own_exercises import save_own_exercise
from gui.prescription.thumbnails import photo_pixmap
from gui.tasks import result_of, wait_for
from gui.widgets.controls import button, label, named
from gui.widgets.files import file_to_open
from gui.widgets.form import Dropdown, Fields, FormDialog
from gui.widgets.layouts import Stretched, panel, row

LEVELS = {
    0: "For anyone, however frail",
    1: "For the frail or recovering",
    2: "For the independent",
    3: "For the robust",
    4: "For the fit",
}
PHOTO_HEIGHT = 32
_BLANK = Exercise(
    "", "", ExerciseKind.STRENGTH, Position.STANDING, Counted.TIMES, (), frozenset(), level=2
)


class OwnExerciseDialog(FormDialog):
    """The confirmation of the demands starts unticked, and is undone by any change to them."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        seen: Exercise | None,
        saved: Callable[[Exercise], object],
    ) -> None:
        self._clinic, self._seen, self._saved = clinic, seen, saved
        start = seen or _BLANK
        self._name = QLineEdit(start.name, maxLength=LONGEST_NAME)
        options: dict[str, tuple[str, dict[Any, str]]] = {
            "kind": ("Kind", {each: each.label for each in ExerciseKind}),
            "position": ("Position", {each: each.capitalize() for each in Position}),
            "level": ("Level", LEVELS),
            "unit": ("Unit", {each: f"Counted in {each}" for each in Counted}),
            "load": ("Load", {None: "No load"} | {e: e.label.capitalize() for e in LOAD_DEMANDS}),
        }
        self.choices = {
            name: named(title, Dropdown(listed, getattr(start, name)))
            for name, (title, listed) in options.items()
        }
        self._each_side = QCheckBox("Done on each side")
        self._each_side.setChecked(start.each_side)
        self._steps = QPlainTextEdit("\n".join(start.steps), tabChangesFocus=True)
        self._steps.setPlaceholderText("One step a line, in the words that the patient will read")
        self._steps.setFixedHeight(72)
        self._preview = label(wrap=False)
        self._no_photo = button("Remove the photo", lambda: self._show_photo(""))
        photo = row(
            button("Choose a photo…", self._choose_photo), self._preview, self._no_photo, None
        )

        self.confirmed = QCheckBox("I have read every demand, and it makes none that is unticked")
        self.demands = {each: QCheckBox(each.label.capitalize()) for each in Demand}
        grid = QGridLayout()
        grid.setContentsMargins(0, 4, 0, 0)
        grid.setVerticalSpacing(2)
        for at, (demand, box) in enumerate(self.demands.items()):
            box.setChecked(demand in start.demands)
            box.toggled.connect(lambda: self.confirmed.setChecked(False))
            grid.addWidget(box, *divmod(at, 2))
        for name in ("position", "load"):
            self.choices[name].chosen.connect(self._tick_implied)
        self._implied: frozenset[Demand] = frozenset()
        self._tick_implied()

        def together(*names: str, last: QWidget | None = None) -> QWidget:
            boxes = [*(self.choices[name] for name in names), *filter(None, [last])]
            return panel(row(*map(Stretched, boxes)))

        fields: Fields = {
            "name": ("Name", self._name),
            "kind": ("Kind", together("kind", "position", "level")),
            "unit": ("Dose", together("unit", "load", last=self._each_side)),
            "steps": ("Steps", self._steps),
            "photo": ("Photo", panel(photo)),
            "demands": ("It demands", panel(grid)),
            "confirmed": ("Confirm", self.confirmed),
        }
        note = label(
            "Everyone at the clinic can prescribe it. A patient's limits rule it out only through "
            "the demands that you tick.",
            "muted",
        )
        title = "Edit the clinic's exercise" if seen else "A new exercise for the clinic"
        super().__init__(parent, title, fields, "Save", note, width=860)
        self._show_photo(start.photo)

    def _tick_implied(self) -> None:
        chosen: list[Any] = [self.choices[name].value for name in ("position", "load")]
        implied = implied_demands(*chosen)
        for demand in implied ^ self._implied:
            self.demands[demand].setChecked(demand in implied)
            self.demands[demand].setEnabled(demand not in implied)
        self._implied = implied

    def _choose_photo(self) -> None:
        if path := file_to_open(self, "Choose a photo", "Pictures (*.jpg *.jpeg *.png *.webp)"):
            failed = self.form.show_error
            wait_for(
                self, "Reading the photo", lambda _: read_photo(path), self._show_photo, failed
            )

    def _show_photo(self, photo: str) -> None:
        self._photo = photo
        self._no_photo.setVisible(bool(photo))
        self._preview.setPixmap(
            photo_pixmap(photo).scaledToHeight(PHOTO_HEIGHT) if photo else QPixmap()
        )
        self.refit()

    def submit(self) -> None:
        """Saves the exercise, and passes it to `saved`."""
        chosen: dict[str, Any] = {name: box.value for name, box in self.choices.items()}
        exercise = replace(
            _BLANK,
            name=self._name.text(),
            steps=steps_from(self._steps.toPlainText()),
            each_side=self._each_side.isChecked(),
            demands=frozenset(each for each, box in self.demands.items() if box.isChecked()),
            photo=self._photo,
            **chosen,
        )
        saved = result_of(
            self, save_own_exercise, self._clinic, exercise, self.confirmed.isChecked(), self._seen
        )
        self.accept()
        self._saved(saved)
