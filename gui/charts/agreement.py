"""A Bland-Altman plot of retests against what was expected."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from core.prescription.retests import Agreement
from gui import theme
from gui.charts.base import BaseChart


class AgreementChart(BaseChart):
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
        for name, value in (("Bias", agreement.bias), ("−1.96 SD", low), ("+1.96 SD", high)):
            style = Qt.PenStyle.SolidLine if name == "Bias" else Qt.PenStyle.DashLine
            words = {"color": theme.INK, "position": 0.92, "anchors": [(0.5, 1), (0.5, 1)]}
            plot.addItem(
                pg.InfiniteLine(
                    value,
                    0,
                    pg.mkPen(theme.MUTED, style=style),
                    label=f"{name} {value:+.1f}",
                    labelOpts=words,
                )
            )
        heights = [low, high, *agreement.differences]
        plot.setRange(
            xRange=(min(agreement.means), max(agreement.means)),
            yRange=(min(heights), max(heights)),
            padding=0.2,
        )
        self.setFixedHeight(240)
