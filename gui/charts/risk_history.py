"""A patient's risk over time, against the limits of the classes."""

from collections.abc import Sequence
from datetime import timedelta

import pyqtgraph as pg
from PySide6.QtCore import Qt

from core.models.risk.model import HIGH_FROM, MODERATE_FROM
from core.prescription.risk_report import Point
from gui import theme
from gui.charts.base import BaseChart, small_font
from gui.charts.time_axis import marked_dates


class RiskHistory(BaseChart):
    def __init__(self) -> None:
        super().__init__("Five-year mortality over time")
        self.plot = self.add_plot()
        self.plot.getAxis("left").setWidth(38)

    def show_points(self, points: Sequence[Point]) -> None:
        self.plot.clear()
        pad = timedelta(max((points[-1].on - points[0].on).days // 12, 7))
        first, last = points[0].on - pad, points[-1].on + pad
        for name, cut in (("Moderate", MODERATE_FROM), ("High", HIGH_FROM)):
            self.plot.addItem(
                pg.InfiniteLine(cut, 0, pg.mkPen("#AAB4BC", style=Qt.PenStyle.DashLine))
            )
            self.plot.addItem(words := pg.TextItem(name, theme.MUTED, anchor=(0, 1)))
            words.setFont(small_font())
            words.setPos(first.toordinal(), cut)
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
            [[(day.toordinal(), text) for day, text in marked_dates(first, last, 6)]]
        )
        self.plot.setRange(xRange=(first.toordinal(), last.toordinal()), yRange=(0, top), padding=0)
