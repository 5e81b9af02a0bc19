"""A control for each kind of answer. Every one can be left as "not asked"."""

from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from core.clinical.fields import Answer, Field, Kind
from core.workflows.typed import as_typed, typed_answer
from gui.widgets.form import Choice


class TypedAnswer(QLineEdit):
    edited = Signal()

    def __init__(self, spec: Field) -> None:
        super().__init__()
        self._spec, self._us_units = spec, False
        self._shown: tuple[str, Answer | None] = ("", None)
        if spec.kind is not Kind.TEXT:
            self.setFixedWidth(120 if spec.kind is Kind.DATE else 70)
        else:
            self.setMinimumWidth(190)
        if spec.kind is Kind.DATE:
            self.setPlaceholderText("3 Mar 2024")
        self.textEdited.connect(self.edited)

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        self._us_units, self._shown = us_units, (as_typed(self._spec, answer, us_units), answer)
        self.setText(self._shown[0])

    def answer(self) -> Answer | None:
        text, exact = self._shown  # so that rounding for display never changes a stored value
        return (
            exact if self.text() == text else typed_answer(self._spec, self.text(), self._us_units)
        )


class ChosenAnswer(Choice):
    edited = Signal()

    def __init__(self, spec: Field) -> None:
        options: dict[Any, str] = spec.options or {False: "No", True: "Yes"}
        super().__init__({None: "Not asked", **options})
        self.setMinimumWidth(120)
        self.activated.connect(self.edited)

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        self.choose(answer)

    def answer(self) -> Answer | None:
        return cast(Answer | None, self.value)


class ListAnswer(QWidget):
    edited = Signal()

    def __init__(self, spec: Field, columns: int = 3) -> None:
        super().__init__()
        self.none = QCheckBox("None of these")
        self.none.setAccessibleName(f"{spec.label}: none of these")
        self.none.setStyleSheet("font-weight: 600")
        self.boxes = {key: QCheckBox(words) for key, words in spec.options.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        for at, box in enumerate([self.none, *self.boxes.values()]):
            grid.addWidget(box, at // columns, at % columns)
            grid.setColumnStretch(at % columns, 1)
            box.clicked.connect(lambda _=False, box=box: self._clicked(box))

    def _clicked(self, box: QCheckBox) -> None:
        for other in self.boxes.values() if box is self.none else [self.none]:
            other.setChecked(False)
        self.edited.emit()

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        self.none.setChecked(answer == frozenset())
        for key, box in self.boxes.items():
            box.setChecked(isinstance(answer, frozenset) and key in answer)

    def answer(self) -> Answer | None:
        ticked = frozenset(key for key, box in self.boxes.items() if box.isChecked())
        return ticked if ticked or self.none.isChecked() else None


Control = TypedAnswer | ChosenAnswer | ListAnswer


def control_for(spec: Field) -> Control:
    if spec.kind is Kind.LIST:
        return ListAnswer(spec)
    return ChosenAnswer(spec) if spec.kind in (Kind.YES_NO, Kind.CHOICE) else TypedAnswer(spec)
