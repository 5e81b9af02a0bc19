"""Draws each week's minutes inside the outline of what was prescribed."""

from collections.abc import Sequence

import pyqtgraph as pg

from core.prescription.adherence import Verdict, WeekReport
from core.prescription.plan import Week
from gui import theme
from gui.charts.base import BaseChart, add_bars, add_text


class AdherenceChart(BaseChart):
    """Bars of the minutes done and planned. A week with no verdict has a question mark."""

    def __init__(self) -> None:
        super().__init__("Minutes done each week, against the plan")
        self.plot = self.add_plot()

    def show_weeks(self, planned: Sequence[Week], reports: Sequence[WeekReport]) -> None:
        """Draws every planned week, and the minutes of those that have a report."""
        self.plot.clear()
        targets = [week.days * week.minutes for week in planned]
        numbers = [week.number for week in planned]
        done = [report.minutes or 0 for report in reports]
        self.plot.addItem(
            pg.BarGraphItem(x=numbers, height=targets, width=0.8, brush=theme.PAGE, pen=theme.MUTED)
        )
        if done:
            add_bars(self.plot, x=numbers[: len(done)], height=done, width=0.5, brush=theme.ACCENT)
        for report, minutes, target in zip(reports, done, targets, strict=False):
            if report.verdict is Verdict.UNKNOWN:
                add_text(self.plot, "?", (report.week.number, max(minutes, target)), (0.5, 0.9), 13)
        self.plot.getAxis("bottom").setTicks(
            [[(n, f"Week {n}" if n == 1 else str(n)) for n in numbers]]
        )
        self.plot.setRange(
            xRange=(0.3, len(planned) + 0.6), yRange=(0, 1.2 * max(targets + done)), padding=0
        )
