"""Draws blood pressure and weight over time, with the clinic's own readings marked apart."""

from typing import Any
from zoneinfo import ZoneInfo

import pyqtgraph as pg

from core.lifelog.clock import DAY
from core.reports.home_readings import Measure, Span
from gui import theme
from gui.charts.base import BaseChart, dashed, small_font
from gui.charts.time_axis import TimeAxis

HOME_COLOURS = (theme.ACCENT, theme.LOWERS)
CLINIC_COLOUR = theme.RAISES


class HomeChart(BaseChart):
    """A plot for each kind of reading, on one time axis that can be dragged and zoomed."""

    zooms = True

    def __init__(self, plots: dict[str, list[Measure]], span: Span, zone: ZoneInfo) -> None:
        super().__init__("Home readings over time")
        self.setMinimumHeight(130 * len(plots))
        self.plots: list[Any] = []
        for place, (title, measures) in enumerate(plots.items()):
            axis = TimeAxis()
            axis.zone = zone
            self.plots.append(plot := self.add_plot(place, axisItems={"bottom": axis}))
            self.ci.layout.setRowStretchFactor(place, 1 + len(measures))
            plot.getAxis("left").setWidth(52)
            plot.getAxis("left").label.setFont(small_font())
            plot.setLabel("left", title, color=theme.MUTED)
            for measure, colour in zip(measures, HOME_COLOURS, strict=False):
                _draw(plot, measure, colour)
            values = [value for each in measures for value in each.values]
            plot.setYRange(min(values) - 1, max(values) + 1, padding=0.08)
            plot.setMouseEnabled(x=True, y=False)
            plot.setLimits(xMin=span.first, xMax=span.last, minXRange=DAY)
            plot.setXLink(self.plots[0] if place else None)
            plot.setXRange(span.shown_from, span.last, padding=0)


def _draw(plot: Any, measure: Measure, colour: str) -> None:
    if measure.high_from:
        limit = pg.InfiniteLine(measure.high_from, 0, dashed(colour))
        words = f"High from {measure.high_from:g}"
        pg.InfLineLabel(limit, words, position=0, color=colour, anchors=[(0, 0)] * 2).setFont(
            small_font()
        )
        plot.addItem(limit)
    for points, look in (
        (measure.home, {"size": 6, "brush": colour, "pen": None}),
        (measure.clinic, {"symbol": "d", "size": 13, "brush": CLINIC_COLOUR, "pen": "white"}),
    ):
        if points:
            plot.addItem(pg.ScatterPlotItem(pos=points, **look))
