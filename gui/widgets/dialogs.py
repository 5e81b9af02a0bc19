"""Provides message boxes, and the frame of every dialog."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QWidget

from gui.widgets.controls import button
from gui.widgets.keyboard import tab_to_next
from gui.widgets.layouts import Part, column, row, scrolling

MARGIN, SPACING, TITLE_BAR, SCROLL_BAR = 20, 12, 36, 24
REFOCUS_MS = 100
Key = TypeVar("Key")


class Dialog(QDialog):
    """A dialog that never outgrows the screen: its body scrolls, and its buttons stay in view."""

    def __init__(self, parent: QWidget, title: str = "StrideRx") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)

    def lay_out(self, *body: Part, actions: Part, width: int, height: int = 0) -> None:
        """Sets the body, and the buttons under it. Without a height, it is as tall as its body."""
        self._body, self._wanted = column(*body, spacing=SPACING), QSize(width, height)
        area = scrolling(self._body, self.windowTitle())
        area.setMinimumHeight(24)
        self._actions = column(actions)
        self.setLayout(column(area, self._actions, margin=MARGIN, spacing=SPACING))
        self._fit()
        self.refit()

    def open_then(self, *actions: Callable[[], object]) -> None:
        """Opens the dialog, and calls each action in turn if it is accepted."""
        for action in actions:
            self.accepted.connect(action)
        self.open()

    def refit(self) -> None:
        """Resizes the dialog after its body's next layout, since wrapped text needs more room."""
        QTimer.singleShot(0, self, self._fit)

    def _fit(self) -> None:
        room = self.screen().availableGeometry().adjusted(0, TITLE_BAR, 0, 0)
        least = self._body.minimumSize().width() + 2 * MARGIN + SCROLL_BAR
        width = min(max(self._wanted.width(), least), room.width())
        # A scroll bar that shows for a moment would wrap the text further, and so stay.
        inner = width - 2 * MARGIN - SCROLL_BAR
        parts = (
            each.heightForWidth(inner) if each.hasHeightForWidth() else each.sizeHint().height()
            for each in (self._body, self._actions)
        )
        height = self._wanted.height() or sum(parts) + SPACING + 2 * MARGIN + 2
        self.resize(width, min(height, room.height()))
        if self.isVisible():
            top = self.geometry().top()
            wanted = max(min(top, room.bottom() + 1 - self.height()), room.top())
            if wanted != top:
                self.setGeometry(self.geometry().translated(0, wanted - top))

    def done(self, result: int) -> None:
        super().done(result)
        if parent := self.parentWidget():
            # When a dialog and its progress close together, X11 leaves no window with the keyboard.
            QTimer.singleShot(REFOCUS_MS, parent, partial(_refocus, parent.window()))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return tab_to_next(self, forwards)


def _refocus(window: QWidget) -> None:
    if QApplication.activeWindow() is None:
        (QApplication.activeModalWidget() or window).activateWindow()


def show_dialog(parent: QWidget, title: str, *body: Part, width: int, height: int = 0) -> None:
    """Opens a dialog that is only read, with a Close button."""
    dialog = Dialog(parent, title)
    actions = row(None, button("Close", dialog.accept))
    dialog.lay_out(*body, actions=actions, width=width, height=height)
    dialog.open()


def ask(parent: QWidget | None, text: str, choices: Mapping[Key, str], default: int = 0) -> Key:
    """Asks a question, and returns the key of the button that was pressed.

    Enter presses the button at position `default`. Escape presses the last, so make that the safe
    one.
    """
    box = QMessageBox(parent)
    box.setWindowTitle("StrideRx")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = [box.addButton(each, QMessageBox.ButtonRole.ActionRole) for each in choices.values()]
    box.setDefaultButton(buttons[default])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    pressed = box.clickedButton()
    return list(choices)[buttons.index(pressed) if pressed in buttons else -1]


def confirm(parent: QWidget, question: str, action: str, refusal: str = "Cancel") -> bool:
    """Returns whether the user agrees to an action.

    Enter refuses, since the Enter that raised the question may be pressed twice.
    """
    return ask(parent, question, {True: action, False: refusal}, default=1)


def ask_to_save(
    parent: QWidget, question: str, save: Callable[[], bool], discard: Callable[[], None]
) -> bool:
    """Offers to save or discard edits. Returns False if the user keeps editing or saving fails."""
    choice = ask(parent, question, {"save": "Save", "discard": "Discard", "stay": "Keep editing"})
    if choice == "discard":
        discard()
        return True
    return choice == "save" and save()


def tell(parent: QWidget | None, text: str) -> None:
    """Shows a message, and waits for OK."""
    ask(parent, text, {None: "OK"})
