"""Provides a control for each kind of answer. Each can be left as "not asked"."""

from datetime import date
from functools import partial
from typing import cast

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from core.clinical.fields import Answer, AnswerKind, Field
from core.clinical.form_rules import latest_day_named
from core.errors import FieldError
from core.formatting import long_date
from core.readers.form_parsing import (
    EVENT_DATES,
    as_typed,
    bound_note,
    latest_day_of,
    typed_answer,
)
from gui import theme
from gui.widgets.controls import button, named
from gui.widgets.form import Dropdown
from gui.widgets.layouts import row

MOST_COLUMNS = 3
CHOSEN_STYLE = f"QPushButton:checked {{ background: {theme.ACCENT}; color: white; }}"


class TypedAnswer(QLineEdit):
    """A box for a number, a date or a line of text."""

    edited = Signal()

    def __init__(self, spec: Field) -> None:
        super().__init__()
        self._spec, self._us_units = spec, False
        self._shown: tuple[str, Answer | None] = ("", None)
        self.visit_on = date.max
        if spec.kind is not AnswerKind.TEXT:
            self.setFixedWidth(130 if spec.kind is AnswerKind.DATE else 70)
        else:
            self.setMinimumWidth(130)
        if spec.kind is AnswerKind.DATE:
            self.setPlaceholderText("e.g. 3 Mar 2024")
        self.textEdited.connect(self.edited)

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        """Shows an answer in the clinic's units."""
        self._us_units, self._shown = us_units, (as_typed(self._spec, answer, us_units), answer)
        if self.text() != self._shown[0]:  # or the cursor and the selection would be lost
            self.setText(self._shown[0])
        self.setModified(False)

    def answer(self) -> Answer | None:
        """Returns the answer as it is stored, or None if blank. Raises FieldError if unreadable."""
        text, exact = self._shown  # so that rounding for display never changes a stored value
        if self.text() == text:
            return exact
        return self._rough_date() or typed_answer(self._spec, self.text(), self._us_units)

    def _rough_date(self) -> date | None:
        name, text = self._spec.name, self.text()
        without_a_year = latest_day_named(text, self.visit_on) if name in EVENT_DATES else None
        return without_a_year or latest_day_of(name, text, self.visit_on)

    def reading_note(self) -> str:
        """Says how a partial date or a bounded result is read, or why it cannot be. Else ""."""
        if self._spec.kind is not AnswerKind.DATE:
            return bound_note(self._spec, self.text(), self._us_units)
        try:
            self.answer()
        except FieldError as error:
            return str(error)
        day = self._rough_date()
        return f"Taken as {long_date(day)}, the latest it could be" if day else ""


class YesNoAnswer(QWidget):
    """A button for No and one for Yes. Pressing the chosen one again leaves it not asked."""

    edited = Signal()

    def __init__(self, spec: Field) -> None:
        super().__init__()
        self.buttons = {
            answer: named(f"{spec.label}: {words}", button(words, partial(self._pressed, answer)))
            for answer, words in {False: "No", True: "Yes"}.items()
        }
        for each in self.buttons.values():
            each.setCheckable(True)
            each.setFixedWidth(52)
        self.setStyleSheet(CHOSEN_STYLE)
        self.setLayout(row(*self.buttons.values(), spacing=4))
        self.setFocusProxy(self.buttons[False])

    def _pressed(self, answer: bool) -> None:
        self.buttons[not answer].setChecked(False)
        self.edited.emit()

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        """Presses the answer's button, or neither for None."""
        for value, each in self.buttons.items():
            each.setChecked(answer is value)

    def answer(self) -> Answer | None:
        """Returns the answer, or None if the question was not asked."""
        return next((value for value, each in self.buttons.items() if each.isChecked()), None)


class ChosenAnswer(Dropdown):
    """A dropdown for one of several options."""

    edited = Signal()

    def __init__(self, spec: Field) -> None:
        super().__init__({None: "Not asked", **spec.options})
        self.setMinimumWidth(120)
        self.activated.connect(self.edited)

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        """Chooses the answer, or "Not asked" for None."""
        self.choose(answer)

    def answer(self) -> Answer | None:
        """Returns the chosen option's key, or None if the question was not asked."""
        return cast(Answer | None, self.value)


class ListAnswer(QWidget):
    """A checkbox for each option, and one for "None of these"."""

    edited = Signal()

    def __init__(self, spec: Field) -> None:
        super().__init__()
        self.none = named(f"{spec.label}: none of these", QCheckBox("None of these"))
        self.none.setStyleSheet("font-weight: 600")
        self._options = spec.options
        self._tested: dict[str, bool] = {}  # each with whether it is also part of the answer
        self.boxes = {key: QCheckBox(words) for key, words in spec.options.items()}
        self._grid, self._all = QGridLayout(self), [self.none, *self.boxes.values()]
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        self._arrange(MOST_COLUMNS)
        self.none.toggled.connect(self._skip_boxes)
        for box in self._all:
            box.clicked.connect(lambda _=False, box=box: self._clicked(box))

    def _skip_boxes(self, none: bool) -> None:
        """Makes Tab go straight to the next question once “None of these” is ticked."""
        for box in self.boxes.values():
            box.setFocusPolicy(Qt.FocusPolicy.ClickFocus if none else Qt.FocusPolicy.StrongFocus)

    def _arrange(self, columns: int) -> None:
        self._columns = columns
        for at, box in enumerate(self._all):
            self._grid.removeWidget(box)
            self._grid.addWidget(box, at // columns, at % columns)
        for at in range(MOST_COLUMNS):
            self._grid.setColumnStretch(at, at < columns)

    def _widest(self) -> int:
        return max(box.sizeHint().width() for box in self._all) + self._grid.horizontalSpacing()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._widest(), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (columns := min(max(self.width() // self._widest(), 1), MOST_COLUMNS)) != self._columns:
            self._arrange(columns)

    def _clicked(self, box: QCheckBox) -> None:
        for other in self.boxes.values() if box is self.none else [self.none]:
            other.setChecked(not other.isEnabled())
        self.edited.emit()

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        """Ticks the answer's options, or "None of these" for an empty answer."""
        self.none.setChecked(answer == frozenset())
        for key, box in self.boxes.items():
            chosen = isinstance(answer, frozenset) and key in answer
            box.setChecked(chosen or key in self._tested)
            if key in self._tested:
                self._tested[key] = chosen

    def show_tested(self, keys: frozenset[str]) -> None:
        """Ticks and locks the options that tests have settled, without changing the answer."""
        if keys == self._tested.keys():
            return
        answer, self._tested = self.answer(), dict.fromkeys(keys, False)
        for key, box in self.boxes.items():
            box.setEnabled(key not in keys)
            box.setText(f"{self._options[key]}: tested" if key in keys else self._options[key])
        self.show_answer(answer, False)

    def answer(self) -> Answer | None:
        """Returns the ticked options' keys, or None if nothing at all is ticked."""
        ticked = frozenset(
            key for key, box in self.boxes.items() if self._tested.get(key, box.isChecked())
        )
        return ticked if ticked or self.none.isChecked() else None


Control = TypedAnswer | YesNoAnswer | ChosenAnswer | ListAnswer


def control_for(spec: Field) -> Control:
    """Returns the control that suits a question's kind of answer."""
    if spec.kind is AnswerKind.LIST:
        return ListAnswer(spec)
    if spec.kind is AnswerKind.YES_NO:
        return YesNoAnswer(spec)
    return ChosenAnswer(spec) if spec.kind is AnswerKind.CHOICE else TypedAnswer(spec)
