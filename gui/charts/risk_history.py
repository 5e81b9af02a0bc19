"""Draws a patient's risk over time, against the limits of the classes."""

from collections.abc import Sequence
from datetime import timedelta

import pyqtgraph as pg

from core.models.risk.model import HIGH_FROM, MODERATE_FROM
from core.prescription.risk_report import Point
from gui import theme
from gui.charts.base import CLASS_LIMIT_COLOUR, BaseChart, add_text, dashed
from gui.charts.time_axis import date_ticks


class RiskHistoryChart(BaseChart):
    """A line of risks by date. A point is hollow if it did not use steps."""

    def __init__(self) -> None:
        super().__init__("Five-year mortality over time")
        self.plot = self.add_plot()
        self.plot.getAxis("left").setWidth(38)

    def show_points(self, points: Sequence[Point]) -> None:
        """Draws these risks, which are in date order."""
        self.plot.clear()
        pad = timedelta(max((points[-1].on - points[0].on).days // 12, 7))
        first, last = points[0].on - pad, points[-1].on + pad
        for name, cut in (("Moderate", MODERATE_FROM), ("High", HIGH_FROM)):
            self.plot.addItem(pg.InfiniteLine(cut, 0, dashed(CLASS_LIMIT_COLOUR)))
            add_text(self.plot, name, (first.toordinal(), cut), (0, 1), colour=theme.MUTED)
        self.plot.plot(
            [point.on.toordinal() for point in points],
            [point.probability for point in points],
            pen=theme.ACCENT,
            symbolPen=theme.ACCENT,
            symbolBrush=[theme.ACCENT if point.used_steps else "white" for point in points],
        )
        top = 1.2 * max(HIGH_FROM, *(point.probability for point in points))
        self.plot.getAxis("left").setTicks(
            [[(p, f"{p:.0%}") for p in (0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9)]]
        )
        self.plot.getAxis("bottom").setTicks(
            [[(day.toordinal(), text) for day, text in date_ticks(first, last, 6)]]
        )
        self.plot.setRange(xRange=(first.toordinal(), last.toordinal()), yRange=(0, top), padding=0)
