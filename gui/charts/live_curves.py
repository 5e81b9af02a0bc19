"""Draws learning curves that grow as a model trains."""

from typing import Any

import pyqtgraph as pg

from gui.charts.base import BaseChart
from gui.charts.card_plot import LINE_COLOURS, use_loss_axes
from gui.widgets.controls import timer

MOST_CURVES = 6


class LiveCurves(BaseChart):
    """The latest few learning curves."""

    def __init__(self) -> None:
        super().__init__("Learning curves")
        self.plot = self.add_plot()
        self.add_legend(self.plot)
        use_loss_axes(self.plot, ["Epoch or round", "Loss"])
        self.points: dict[str, tuple[list[float], list[float]]] = {}
        self._lines: dict[str, Any] = {}
        self._begun = 0
        self._redraw = timer(self, 150, self._draw, once=True)

    def reset(self) -> None:
        """Removes every curve."""
        self.plot.clear()
        self.points, self._lines = {}, {}

    def add(self, name: str, step: float, loss: float) -> None:
        """Adds a point to the named curve. A new curve may push out the oldest."""
        if name not in self.points:
            if len(self.points) == MOST_CURVES:
                del self.points[oldest := next(iter(self.points))]
                self.plot.removeItem(self._lines.pop(oldest))
            pen = pg.mkPen(LINE_COLOURS[self._begun % MOST_CURVES])
            self.points[name], self._lines[name] = ([], []), self.plot.plot(name=name, pen=pen)
            self._begun += 1
        steps, losses = self.points[name]
        if steps and step <= steps[-1]:  # another fit under the same name
            steps.clear()
            losses.clear()
        steps.append(step)
        losses.append(loss)
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        for name, line in self._lines.items():
            line.setData(*self.points[name])
