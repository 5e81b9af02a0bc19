"""Provides what every chart shares."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication

from core.lifelog.levels import LEVEL_COLOURS, SLEEP_COLOUR
from core.lifelog.timeline import Timeline
from gui import theme

Pair = tuple[float, float]
CLASS_LIMIT_COLOUR = "#AAB4BC"
# By the states of core.lifelog.timeline: five levels, sleep, and no data.
STATE_COLOURS = np.array(
    [pg.mkColor(colour).getRgb() for colour in (*LEVEL_COLOURS, SLEEP_COLOUR, "#FFFFFF")], np.uint8
)


def small_font(pixels: int = 11) -> QFont:
    """Returns the application's font at a size in pixels."""
    font = QApplication.font()
    font.setPixelSize(pixels)
    return font


def dashed(colour: str) -> QPen:
    """Returns a dashed pen."""
    return pg.mkPen(colour, style=Qt.PenStyle.DashLine)


def add_bars(plot: Any, **options: Any) -> None:
    """Draws bars without outlines. The options are those of pyqtgraph's BarGraphItem."""
    plot.addItem(pg.BarGraphItem(pen=pg.mkPen(None), **options))


def add_text(
    plot: Any, text: str, at: Pair, anchor: Pair, pixels: int = 11, colour: str = theme.INK
) -> None:
    """Writes text at a point of the plot. `anchor` is the part of the text that lies on it."""
    item = pg.TextItem(text, colour, anchor=anchor)
    item.setFont(small_font(pixels))
    item.setPos(*at)
    plot.addItem(item)


def simplify_plot(plot: Any) -> None:
    """Turns off a plot's menu, buttons, dragging and auto-range, and mutes its axes."""
    plot.hideButtons()
    plot.setMenuEnabled(False)
    plot.setMouseEnabled(False, False)
    plot.disableAutoRange()
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.LINE)
        axis.setTextPen(theme.MUTED)
        axis.setTickFont(small_font())
        axis.setStyle(tickLength=3, maxTickLevel=0)
        axis.enableAutoSIPrefix(False)


class BaseChart(pg.GraphicsLayoutWidget):
    """A white chart with an accessible name. The wheel zooms it only if `zooms` is set."""

    zooms = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setBackground("white")
        self.setAccessibleName(name)
        self.ci.setContentsMargins(0, 6, 6, 0)

    def add_plot(self, row: int = 0, **options: Any) -> Any:
        """Adds a plot in the shared style, and returns it."""
        simplify_plot(plot := self.addPlot(row=row, col=0, enableMenu=False, **options))
        return plot

    def add_legend(self, plot: Any) -> None:
        """Adds a legend beside the plot, where it hides no line."""
        plot.legend = pg.LegendItem(labelTextColor=theme.INK, labelTextSize="8pt", verSpacing=-4)
        holder = self.addViewBox(row=0, col=1, enableMenu=False, enableMouse=False)
        plot.legend.geometryChanged.connect(lambda: holder.setFixedWidth(plot.legend.width()))
        plot.legend.setParentItem(holder)
        plot.legend.anchor((0, 0), (0, 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.zooms:
            super().wheelEvent(event)
        else:
            event.ignore()  # so that the page scrolls

    def sizeHint(self) -> QSize:
        return QSize(200, 100)


class TimelineChart(BaseChart):
    """A zoomable chart of a timeline. It emits the minute clicked, and the values pointed at."""

    zooms = True
    picked = Signal(int)
    hovered = Signal(str)

    def __init__(self, name: str, bin_minutes: int) -> None:
        super().__init__(name)
        self._timeline: Timeline | None = None
        self.bin_minutes = bin_minutes
        self.scene().sigMouseClicked.connect(self._clicked)
        self.scene().sigMouseMoved.connect(self._moved)

    def _minute_at(self, position: QPointF) -> int | None:
        raise NotImplementedError

    def _clicked(self, event: Any) -> None:
        if (minute := self._minute_at(event.scenePos())) is not None:
            self.picked.emit(minute)

    def _moved(self, position: QPointF) -> None:
        if self._timeline and (minute := self._minute_at(position)) is not None:
            self.hovered.emit(self._timeline.read_out(minute, self.bin_minutes))
