"""Builds labels, buttons and layouts. A label here never treats its text as markup."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from core.errors import explain

W = TypeVar("W", bound=QWidget)


@dataclass(frozen=True)
class Stretched:
    """A widget or layout that takes a share of the spare room in its row or column."""

    part: QWidget | QLayout
    share: int = 1


Part = QWidget | QLayout | Stretched | None  # None is empty space, with a share of 1
ALL = 100  # a share that leaves the empty space almost nothing while the part can still grow


def named(name: str, widget: W) -> W:
    """Gives a widget the name that a screen reader speaks, and returns it."""
    widget.setAccessibleName(name)
    return widget


def timer(owner: QObject, ms: int, action: Callable[[], object], once: bool = False) -> QTimer:
    """Returns a timer, not yet started, that calls `action` every `ms` or just once."""
    made = QTimer(owner, interval=ms, singleShot=once)
    made.timeout.connect(action)
    return made


def label(text: str = "", role: str = "", wrap: bool = True, tone: str = "") -> QLabel:
    """Returns a plain-text label. `role` and `tone` choose its style in `gui.theme`."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    made.setProperty("tone", tone)
    return made


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet tests, and applies the style again."""
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


class Button(QPushButton):
    """A button that Enter presses when it has the focus.

    Qt would pass Enter on to a dialog's main button, even from Cancel.
    """

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.click()


def button(text: str, action: Callable[[], object], primary: bool = False) -> QPushButton:
    """Returns a button that calls `action`. A primary one has the accent colour."""
    made = Button(text)
    made.setProperty("primary", primary)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    return made


def remove_button(what: str, action: Callable[[], object]) -> QPushButton:
    """Returns a small ✕ button, whose accessible name says what it removes."""
    made = named(f"Remove {what}", button("✕", action))
    made.setFixedWidth(28)
    made.setStyleSheet("padding: 4px 0")
    return made


def button_row(text: str, action: Callable[[], object], primary: bool = False) -> QHBoxLayout:
    """Returns a row that holds one button, at the left."""
    return row(button(text, action, primary), None)


def menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    """Returns a button that opens a menu of these captions and actions."""
    made = Button(text)
    made.setAutoDefault(False)
    made.setStyleSheet("padding-right: 22px")
    menu = QMenu(made)
    for name, action in actions.items():
        menu.addAction(name).triggered.connect(lambda _=False, action=action: action())
    made.setMenu(menu)
    return made


def row(*parts: Part, spacing: int = 8) -> QHBoxLayout:
    """Returns a layout with the parts from left to right."""
    fill(layout := QHBoxLayout(), *parts)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    """Returns a layout with the parts from top to bottom."""
    fill(layout := QVBoxLayout(), *parts)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


def fill(layout: QBoxLayout, *parts: Part) -> None:
    """Deletes whatever the layout holds, and puts these parts in it."""
    _empty(layout)
    for part in parts:
        item, share = (part.part, part.share) if isinstance(part, Stretched) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)


def _empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            _empty(inner)


def panel(layout: QLayout, name: str = "") -> QFrame:
    """Returns a frame around a layout. `name` chooses its style in `gui.theme`."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(*parts: Part, spacing: int = 6, margin: int = 12) -> QFrame:
    """Returns a white, bordered frame with the parts from top to bottom."""
    return panel(column(*parts, spacing=spacing, margin=margin), "card")


def scrolling(layout: QLayout, name: str) -> QScrollArea:
    """Returns a scroll area around a layout.

    Tab stops at it only while it can scroll, so that the arrow keys reach all of its text.
    """
    area = named(name, QScrollArea(widgetResizable=True))
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(layout))

    def overflowing(_: int, by: int) -> None:
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus if by else Qt.FocusPolicy.NoFocus)

    area.verticalScrollBar().rangeChanged.connect(overflowing)
    return area


def tab_widget(*tabs: tuple[str, QWidget]) -> QTabWidget:
    """Returns tabs with these titles and pages."""
    made = QTabWidget()
    for title, page in tabs:
        made.addTab(page, title)
    return made


class SideBySide(QWidget):
    """Gives its parts equal shares of a row, or stacks them where the row would not fit."""

    def __init__(self, *parts: QWidget, spacing: int = 10) -> None:
        super().__init__()
        self._parts, self._row = parts, row(*map(Stretched, parts), spacing=spacing)
        self.setLayout(self._row)

    def _widths(self) -> list[int]:
        return [part.minimumSizeHint().width() for part in self._parts]

    def minimumSizeHint(self) -> QSize:
        return QSize(max(self._widths()), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = self.width() >= sum(self._widths()) + self._row.spacing() * (len(self._parts) - 1)
        ways = QBoxLayout.Direction
        self._row.setDirection(ways.LeftToRight if fits else ways.TopToBottom)
        for at in range(len(self._parts)):
            self._row.setStretch(at, fits)


def centred(*parts: Part, width: int = 440) -> QFrame:
    """Returns a frame with a column in its middle, for first screens and empty states."""
    inner = panel(column(*parts, spacing=10))
    inner.setFixedWidth(width)
    return panel(column(None, row(None, inner, None), None))


class Banner(QLabel):
    """A coloured message within a page, which is hidden while it has no text."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "banner")
        self.hide()

    def say(self, text: str = "", tone: str = "danger") -> None:
        """Shows a message in one of the theme's tones, or hides the banner if there is no text."""
        self.setText(text)
        restyle(self, "tone", tone)
        self.setVisible(bool(text))

    def show_error(self, error: Exception) -> None:
        """Shows an error in the words that a user may see."""
        self.say(explain(error))
