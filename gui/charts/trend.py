"""Draws one test's results over time, against its norm and its meaningful change."""

from math import nan

import pyqtgraph as pg
from PySide6.QtCore import Qt

from core.formatting import long_date
from core.reports.function import Trend
from gui import theme
from gui.charts.base import BaseChart, add_text, dashed


class TrendChart(BaseChart):
    """A small line of results. "Unable" is a cross beyond the worst result, off the line."""

    def __init__(self, trend: Trend) -> None:
        super().__init__(f"{trend.label} over time")
        spoken = "\n".join(f"{long_date(each.on)}: {each.words}" for each in trend.results)
        self.setAccessibleDescription(spoken)
        self.setToolTip(spoken)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(74)
        self.ci.setContentsMargins(0, 0, 0, 0)
        self.plot = self.add_plot()
        self.plot.getAxis("left").setWidth(32)
        self.plot.getAxis("bottom").setHeight(22)
        marks = [each.value for each in trend.results if each.value is not None]
        if trend.band:
            band = pg.LinearRegionItem(trend.band, "horizontal", theme.TINT, pg.mkPen(None))
            band.setMovable(False)
            band.setZValue(-10)
            self.plot.addItem(band)
        if trend.norm:
            self.plot.addItem(pg.InfiniteLine(trend.norm.limit, 0, dashed(theme.MUTED)))
            marks.append(trend.norm.limit)
        self._draw(trend, [*marks, *(trend.band or ())] or [0])
        limits = [trend.norm.limit] if trend.norm else marks[:1]
        ticks = [(each, f"{each:.0f}" if each >= 100 else f"{each:.3g}") for each in limits]
        self.plot.getAxis("left").setTicks([ticks])

    def _draw(self, trend: Trend, marks: list[float]) -> None:
        low, high = min(marks), max(marks)
        room = (high - low) * 0.2 or 1
        days = [each.on.toordinal() for each in trend.results]
        values = [nan if each.value is None else each.value for each in trend.results]
        pen = pg.mkPen(theme.ACCENT, width=2)
        self.line = self.plot.plot(days, values, pen=pen, connect="finite", antialias=True)
        measured = [(e.on.toordinal(), e.value) for e in trend.results if e.value is not None]
        if measured:
            dots = pg.ScatterPlotItem(pos=measured, pen="white", brush=theme.ACCENT, size=9)
            self.plot.addItem(dots)
        if unable := [each.on.toordinal() for each in trend.results if each.value is None]:
            worst = high + 2 * room if trend.lower_is_better else low - 2 * room
            for day in unable:
                add_text(self.plot, "Unable", (day, worst), (0.5, 0.5), 11, theme.MUTED)
            low, high = min(low, worst), max(high, worst)
        first, last = trend.results[0].on, trend.results[-1].on
        ends = [(day.toordinal(), long_date(day)) for day in dict.fromkeys((first, last))]
        self.plot.getAxis("bottom").setTicks([ends])
        side = (days[-1] - days[0]) * 0.28 or 1
        across = days[0] - side, days[-1] + side
        self.plot.setRange(xRange=across, yRange=(low - room, high + room), padding=0)
