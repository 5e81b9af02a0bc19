"""Draws one test's results over time, against its norm and its meaningful change."""

from datetime import date
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.formatting import long_date
from core.reports.function import Trend
from gui import theme
from gui.charts.base import dashed, small_font

LEFT, BOTTOM, TICK, DOT = 32, 22, 3, 4.5  # pixels
_CENTRED = Qt.AlignmentFlag.AlignCenter


class TrendChart(QWidget):
    """A small line of results. "Unable" is written beyond the worst result, off the line.

    It paints itself, since every patient opens on several, and a pyqtgraph plot is slow to build.
    """

    def __init__(self, trend: Trend) -> None:
        super().__init__()
        self._trend = trend
        spoken = "\n".join(f"{long_date(each.on)}: {each.words}" for each in trend.results)
        self.setAccessibleName(f"{trend.label} over time")
        self.setAccessibleDescription(spoken)
        self.setToolTip(spoken)
        self.setMinimumHeight(74)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        values = [each.value for each in trend.results if each.value is not None]
        self._labelled = [trend.norm.limit] if trend.norm else values[:1]
        marks = [*values, *self._labelled, *(trend.band or ())] or [0]
        low, high = min(marks), max(marks)
        room = (high - low) * 0.2 or 1
        self._unable = high + 2 * room if trend.lower_is_better else low - 2 * room
        if len(values) < len(trend.results):
            low, high = min(low, self._unable), max(high, self._unable)
        first, last = trend.results[0].on.toordinal(), trend.results[-1].on.toordinal()
        side = (last - first) * 0.28 or 1
        self._across, self._up = (first - side, last + side), (low - room, high + room)

    def sizeHint(self) -> QSize:
        return QSize(200, 100)

    @property
    def points(self) -> list[QPointF | None]:
        """Where each result lies on the line, or None where the patient was unable."""
        return [
            None if each.value is None else QPointF(self._x(each.on), self._y(each.value))
            for each in self._trend.results
        ]

    def _x(self, day: date) -> float:
        first, last = self._across
        return LEFT + (self.width() - LEFT) * (day.toordinal() - first) / (last - first)

    def _y(self, value: float) -> float:
        low, high = self._up
        return (self.height() - BOTTOM) * (high - value) / (high - low)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(small_font())
            self._paint_limits(painter)
            self._paint_axes(painter)
            self._paint_results(painter)

    def _paint_limits(self, painter: QPainter) -> None:
        if band := self._trend.band:
            corners = QPointF(LEFT, self._y(band[0])), QPointF(self.width(), self._y(band[1]))
            painter.fillRect(QRectF(*corners).normalized(), QColor(theme.TINT))
        if norm := self._trend.norm:
            painter.setPen(dashed(theme.MUTED))
            painter.drawLine(QLineF(LEFT, y := self._y(norm.limit), self.width(), y))

    def _paint_axes(self, painter: QPainter) -> None:
        floor, results = self.height() - BOTTOM, self._trend.results
        lines = [QLineF(LEFT, 0, LEFT, floor), QLineF(LEFT, floor, self.width(), floor)]
        for value in self._labelled:
            lines.append(QLineF(LEFT - TICK, y := self._y(value), LEFT, y))
            words = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
            _write(painter, words, (LEFT - TICK) / 2, y)
        for day in {results[0].on, results[-1].on}:
            lines.append(QLineF(x := self._x(day), floor, x, floor + TICK))
            _write(painter, long_date(day), x, floor + (BOTTOM + TICK) / 2)
        painter.setPen(QColor(theme.LINE))
        painter.drawLines(lines)

    def _paint_results(self, painter: QPainter) -> None:
        for each in self._trend.results:
            if each.value is None:
                _write(painter, "Unable", self._x(each.on), self._y(self._unable))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.ACCENT), 2))
        for start, end in pairwise(points := self.points):
            if start is not None and end is not None:
                painter.drawLine(start, end)
        painter.setPen(QColor("white"))
        painter.setBrush(QColor(theme.ACCENT))
        for point in points:
            if point is not None:
                painter.drawEllipse(point, DOT, DOT)


def _write(painter: QPainter, words: str, x: float, y: float) -> None:
    """Centres words on a point, or as near to it as keeps them within the chart."""
    half = painter.fontMetrics().horizontalAdvance(words) / 2
    x = max(half, min(x, painter.window().width() - half))
    painter.setPen(QColor(theme.MUTED))
    painter.drawText(QRectF(x - half, y - BOTTOM / 2, 2 * half, BOTTOM), _CENTRED, words)
