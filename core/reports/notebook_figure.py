"""Makes figures that a researcher can show in a notebook, change and save."""

from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from core.reports.figures import Draw, in_style

SAVED_DPI, SHOWN_DPI = 300, 130


class NotebookFigure(Figure):
    """A figure that needs no pyplot, which would choose a backend and might load Qt."""

    def savefig(self, fname: Any, **options: Any) -> None:
        """Saves the figure in the style in which it was drawn, at a journal's resolution."""
        with in_style():
            super().savefig(fname, **{"dpi": SAVED_DPI, **options})

    def _repr_png_(self) -> bytes:
        self.savefig(out := BytesIO(), format="png", dpi=SHOWN_DPI)
        return out.getvalue()


def figure_of(draw: Draw, inches: tuple[float, float]) -> Figure:
    """Calls `draw` on a new figure, and returns that."""
    with in_style():
        draw(figure := NotebookFigure(inches, SHOWN_DPI, layout="constrained"))
    return figure
