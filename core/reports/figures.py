"""Renders matplotlib plots for saving or printing."""

import textwrap
import threading
from collections.abc import Callable
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

Draw = Callable[[Figure], None]
POINTS = 72  # in an inch
COLUMN_INCHES, PAGE_INCHES = 3.5, 7.2  # a journal's one column, and its two
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that words are as wide as `wrapped` measured, at any dpi
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3 fonts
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


def wrapped(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Returns the text as lines that fit a width. Both it and the font's size are in points."""
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    indent = "   " if text.startswith("• ") else ""
    for letters in range(max(int(2.2 * width / size), 5), 4, -1):
        lines = textwrap.wrap(text, letters, subsequent_indent=indent)
        widths = (text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines)
        if all(each <= width for each in widths):
            break
    return lines
