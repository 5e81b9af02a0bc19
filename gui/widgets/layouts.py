"""Arranges widgets in rows, columns, cards, tabs and scroll areas."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)


@dataclass(frozen=True)
class Stretched:
    """A widget or layout that takes a share of the spare room in its row or column."""

    part: QWidget | QLayout
    share: int = 1


Part = QWidget | QLayout | Stretched | None  # None is empty space, with a share of 1


ALL_ROOM = 100  # a share that leaves the empty space almost nothing while the part can still grow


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
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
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
