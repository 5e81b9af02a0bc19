"""Edits the dated log of falls."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.clinical.fall_log import Fall, Feature, read_fall
from core.clinical.fields import FIELDS, LONGEST_TEXT, Answer
from core.clinical.form_rules import latest_day_named
from core.errors import FieldError
from core.formatting import long_date
from core.readers.form_parsing import typed_date
from gui.widgets.controls import button, label, named, remove_button
from gui.widgets.form import Fields, FormDialog
from gui.widgets.layouts import Part, Stretched, column, fill, panel, row


class FallDialog(FormDialog):
    """Asks for one fall's date and details."""

    def __init__(
        self, parent: QWidget, fall: Fall | None, today: date, done: Callable[[Fall], None]
    ) -> None:
        self._today, self._done = today, done
        self.date = QLineEdit(long_date(fall.on) if fall else "", placeholderText="e.g. 3 Mar")
        self.note = QLineEdit(fall.note if fall else "", maxLength=LONGEST_TEXT)
        self.boxes = {each: QCheckBox(each.label) for each in Feature}
        for feature, box in self.boxes.items():
            box.setChecked(fall is not None and feature in fall.features)
        self.taken_as = label(role="small")
        self.date.textChanged.connect(self._show_day)
        fields: Fields = {
            "fall_log": ("Date", self.date),
            "taken_as": ("", self.taken_as),
            "features": ("What happened", panel(column(*self.boxes.values(), spacing=4))),
            "note": ("Where and how", self.note),
        }
        super().__init__(parent, "A fall", fields, "Log the fall")

    def _show_day(self, text: str) -> None:
        day = latest_day_named(text, self._today)
        self.taken_as.setText(f"Taken as {long_date(day)}" if day else "")

    def submit(self) -> None:
        """Checks the fall, and passes it to `done`."""
        text = self.date.text()
        day = latest_day_named(text, self._today) or typed_date("fall_log", text)
        if day is None:
            raise FieldError("fall_log", "Enter the date of the fall, as near as is known.")
        features = frozenset(each for each, box in self.boxes.items() if box.isChecked())
        fall = Fall(day, features, self.note.text())
        FIELDS["fall_log"].check(frozenset({str(fall)}), self._today)
        self._done(fall)
        self.accept()


class FallList(QWidget):
    """The logged falls, newest first, with buttons to add, change and remove one."""

    edited = Signal()
    logged = Signal(object, bool)  # a fall, and whether it is new rather than changed

    def __init__(self, today: Callable[[], date]) -> None:
        super().__init__()
        self._today = today
        self._lines: frozenset[str] | None = None
        self._rows, self._add = column(spacing=4), button("Log a fall…", self._ask)
        self.setLayout(column(self._rows, row(self._add, None), spacing=4))

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        """Lists the answer's falls."""
        self._lines = answer if isinstance(answer, frozenset) else None
        fill(self._rows, *map(self._row, sorted(self._lines or (), reverse=True)))

    def answer(self) -> Answer | None:
        """Returns each fall as its stored line, or None if there is no log."""
        return self._lines

    def _row(self, line: str) -> Part:
        fall = read_fall(line)
        name = f"the fall of {long_date(fall.on)}"
        change = named(f"Change {name}", button("Change…", partial(self._ask, line)))
        remove = remove_button(name, partial(self._set, line, None))
        return row(remove, Stretched(label(fall.in_words)), change)

    def _ask(self, line: str = "") -> None:
        fall = read_fall(line) if line else None
        FallDialog(self, fall, self._today(), partial(self._set, line)).open()

    def _set(self, old: str, fall: Fall | None) -> None:
        others = (self._lines or frozenset()) - {old}
        if fall and str(fall) in others:
            raise FieldError("note", "This fall is logged. For a second one, say how it differed.")
        self._add.setFocus()
        self.show_answer(others | ({str(fall)} if fall else set()), False)
        if fall:
            self.logged.emit(fall, not old)
        self.edited.emit()
