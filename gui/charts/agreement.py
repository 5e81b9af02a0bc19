"""Draws a Bland-Altman plot of retests against what was expected."""

import pyqtgraph as pg

from core.prescription.retests import Agreement
from gui import theme
from gui.charts.base import BaseChart, dashed


class AgreementChart(BaseChart):
    """A point for each retest, with lines for the bias and the limits of agreement."""

    def __init__(self, agreement: Agreement) -> None:
        super().__init__("Bland-Altman plot of retests against the expected VO2max")
        plot = self.add_plot()
        plot.setLabel("bottom", "Mean of retest and expected, mL/kg/min")
        plot.setLabel("left", "Retest − expected")
        plot.plot(
            agreement.means,
            agreement.differences,
            pen=None,
            symbolBrush=theme.ACCENT,
            symbolPen=None,
        )
        low, high = agreement.limits
        words = {"color": theme.INK, "position": 0.92, "anchors": [(0.5, 1), (0.5, 1)]}
        for name, value, pen in (
            ("Bias", agreement.bias, pg.mkPen(theme.MUTED)),
            ("−1.96 SD", low, dashed(theme.MUTED)),
            ("+1.96 SD", high, dashed(theme.MUTED)),
        ):
            text = f"{name} {value:+.1f}"
            plot.addItem(pg.InfiniteLine(value, 0, pen, label=text, labelOpts=words))
        heights = [low, high, *agreement.differences]
        plot.setRange(
            xRange=(min(agreement.means), max(agreement.means)),
            yRange=(min(heights), max(heights)),
            padding=0.2,
        )
        self.setFixedHeight(240)
