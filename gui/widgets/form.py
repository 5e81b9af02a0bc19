"""Provides forms that show each error beside its field, and their controls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QFormLayout,
    QLabel,
    QLineEdit,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from core.clinical.patient import zone_names
from core.errors import FieldError, UserError
from core.progress import Progress
from gui.tasks import wait_for
from gui.widgets.controls import Banner, button, label, restyle
from gui.widgets.dialogs import Dialog
from gui.widgets.layouts import Part, column, row

Fields = dict[str, tuple[str, QWidget]]  # each field's key, with its caption and its control
UNITS = {False: "Metric (kg, cm, mmol/L)", True: "US (lb, in, mg/dL)"}


class Form:
    """Controls by field, each with a place for its error. The rows may span several layouts."""

    def __init__(self) -> None:
        self.controls: dict[str, QWidget] = {}
        self.errors: dict[str, QLabel] = {}
        self.banner = Banner()

    def section(self) -> QFormLayout:
        """Returns an empty layout to add rows to."""
        layout = QFormLayout()
        layout.setVerticalSpacing(6)
        layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        return layout

    def add(
        self, layout: QFormLayout, name: str, title: str, control: QWidget, *beside: Part
    ) -> QWidget:
        """Adds a row with a caption, the control for the field `name`, and any parts beside it.
        Returns the caption."""
        control.setAccessibleName(title)
        control.setObjectName(name)
        if control.layout():  # several boxes on one row
            control.setFocusProxy(control.findChildren(QWidget)[0])
        self.controls[name], self.errors[name] = control, label(role="error")
        self.errors[name].hide()
        caption = label(title, wrap=False)
        caption.setMinimumHeight(28)
        layout.addRow(caption, column(row(control, *beside), self.errors[name], spacing=2))
        return caption

    def refused(self, name: str) -> bool:
        """Returns whether a field has an error."""
        return bool(self.controls[name].property("refused"))

    def clear_errors(self) -> None:
        """Hides the banner and every field's error."""
        self.banner.say()
        for name, error in self.errors.items():
            if self.refused(name):
                error.hide()
                restyle(self.controls[name], "refused", False)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Clears the last errors, and shows any UserError that the block raises."""
        self.clear_errors()
        try:
            yield
        except UserError as error:
            self.show_error(error)

    def show_error(self, error: Exception) -> None:
        """Shows an error under its field and focuses that, or else shows it in the banner."""
        if isinstance(error, FieldError) and error.field in self.controls:
            self.errors[error.field].setText(str(error))
            self.errors[error.field].show()
            restyle(self.controls[error.field], "refused", True)
            self.controls[error.field].setFocus()
            QTimer.singleShot(0, shown := self.errors[error.field], partial(_scroll_to, shown))
        else:
            self.banner.show_error(error)
        if isinstance(window := self.banner.window(), Dialog):
            window.refit()


def _scroll_to(widget: QWidget) -> None:
    for area in widget.window().findChildren(QScrollArea):
        if area.isAncestorOf(widget):
            area.ensureWidgetVisible(widget)


class Dropdown(QComboBox):
    """A combo box of values, each with a caption. Scrolling past it does not change it."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[Any, str], start: object = None) -> None:
        super().__init__()
        self.set_options(options, start)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda: self.chosen.emit(self.value))

    @property
    def value(self) -> object:
        return self.values[self.currentIndex()]

    def set_options(self, options: Mapping[Any, str], start: object = None) -> None:
        """Replaces the options, and chooses `start` if it is one of them, or else the first."""
        self.values = list(options)
        self.clear()
        self.addItems(list(options.values()))
        if start is not None and start in options:
            self.choose(start)

    def choose(self, value: object) -> None:
        """Selects the option that has this value, without emitting `chosen`."""
        self.setCurrentIndex(self.values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberBox(QSpinBox):
    """A box for a whole number. Scrolling a page past it does not change a dose."""

    def __init__(self, low: int, high: int, value: int) -> None:
        super().__init__()
        self.setRange(low, high)
        self.setValue(value)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class FormDialog(Dialog):
    """A dialog with a few fields and one action. A subclass implements `submit`."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, tuple[str, QWidget]],
        action: str,
        *notes: Part,
        width: int = 520,
        other_actions: Sequence[QWidget] = (),
    ) -> None:
        super().__init__(parent)
        self.form = Form()
        section = self.form.section()
        for name, (caption, control) in fields.items():
            self.form.add(section, name, caption, control)
        self.action = accept = button(action, self._try, primary=True)
        accept.setDefault(True)
        actions = row(None, button("Cancel", self.reject), *other_actions, accept)
        body: list[Part] = [label(title, "title"), *notes]
        below: list[Part] = [self.form.banner, actions]
        if len(fields) == 1:  # it must not scroll out of sight under a long note
            below.insert(0, section)
        else:
            body.append(section)
        self.lay_out(*body, actions=column(*below, spacing=12), width=width)
        next(iter(self.form.controls.values()), accept).setFocus()

    def submit(self) -> None:
        """Does the action, and accepts the dialog. The form shows any UserError that it raises."""
        raise NotImplementedError

    def accept_after(self, title: str, work: Callable[[Progress], object]) -> None:
        """Runs slow work behind a progress bar, and then accepts the dialog or shows the error."""
        wait_for(self, title, work, lambda _: self.accept(), self.form.show_error)

    def _try(self) -> None:
        with self.form.showing_errors():
            self.submit()


def password_box() -> QLineEdit:
    """Returns a box that hides what is typed in it."""
    return QLineEdit(echoMode=QLineEdit.EchoMode.Password)


def same_passwords(password: QLineEdit, again: QLineEdit) -> str:
    """Returns the password, or raises a FieldError if the two boxes differ."""
    if password.text() != again.text():
        raise FieldError("again", "The two passwords differ. Type them again.")
    return password.text()


def zone_box(current: str) -> QLineEdit:
    """Returns a box that completes the names of time zones."""
    box = QLineEdit(current, placeholderText="Type a city, such as London")
    completer = QCompleter(list(zone_names().values()), box)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    box.setCompleter(completer)
    return box
