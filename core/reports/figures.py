"""Renders matplotlib plots for saving or printing."""

import threading
from collections.abc import Callable
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Draw = Callable[[Figure], None]
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings and fonts are shared


def render_figure(draw: Draw, form: str, inches: tuple[float, float], dpi: float) -> bytes:
    """Calls `draw` on a new figure, and returns the image in the format `form`, such as "png"."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_STYLE):
        draw(figure := Figure(inches, dpi, layout="constrained"))
        figure.savefig(out := BytesIO(), format=form)
    return out.getvalue()
