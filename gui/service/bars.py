"""Draws the service's results as rows of bars."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from core.reports.service import LEGEND, Bar, Segment
from gui import theme
from gui.widgets.controls import label, named
from gui.widgets.layouts import ALL_ROOM, Stretched, column, row


class BarPicture(QWidget):
    """Segments from left to right, each with its count where that fits."""

    def __init__(self, segments: Sequence[Segment], height: int) -> None:
        super().__init__()
        self._segments = segments
        self.setMinimumHeight(height)
        self.setMaximumHeight(2 * height)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, outline, left = QPainter(self), QPainterPath(), 0.0
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        outline.addRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.setClipPath(outline)
        for segment in self._segments:
            place = QRectF(left, 0, segment.share * self.width(), self.height())
            painter.fillRect(place, QColor(segment.shade.fill))
            if self.fontMetrics().horizontalAdvance(segment.words) + 4 < place.width():
                painter.setPen(QColor(segment.shade.ink))
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, segment.words)
            left = place.right()
        painter.setClipping(False)
        painter.setPen(QColor(theme.LINE))
        painter.drawPath(outline)


def bar_rows(bars: Sequence[Bar], height: int, value_role: str = "figure") -> QGridLayout:
    """Returns a row for each bar: its title, its picture over its counts, and its figure."""
    grid, top = QGridLayout(), Qt.AlignmentFlag.AlignTop
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    grid.setColumnMinimumWidth(1, 60)
    for at, bar in enumerate(bars):
        name = column(label(bar.title, wrap=False), spacing=2)
        picture = column(
            Stretched(named(bar.title, BarPicture(bar.segments, height)), ALL_ROOM), spacing=2
        )
        for under, words in ((name, bar.subtitle), (picture, bar.detail)):
            if words:
                under.addWidget(label(words, "small"))
            under.addStretch(1)
        grid.setRowStretch(at, 1)
        grid.addLayout(name, at, 0)
        grid.addLayout(picture, at, 1)
        value = label(bar.value, value_role, wrap=False)
        grid.addWidget(value, at, 2, top | Qt.AlignmentFlag.AlignRight)
    return grid


def legend() -> QHBoxLayout:
    """Returns the key to the colours of the tests' bars."""
    keys = []
    for words, shade in LEGEND.values():
        (swatch := BarPicture([Segment(1, "", shade)], 12)).setFixedSize(12, 12)
        keys.append(row(swatch, label(words, "small", wrap=False), spacing=5))
    return row(*keys, None, spacing=14)
