"""Renders matplotlib plots for saving or printing."""

import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from core.reports.typesetting.font_search import cjk_file, main_font

Draw = Callable[[Figure], None]
POINTS = 72  # in an inch
COLUMN_INCHES, PAGE_INCHES = 3.5, 7.2  # a journal's one column, and its two
fontManager.addfont(cjk_file())
fontManager.ttflist.append(
    replace(fontManager.ttflist[-1], weight=700)
)  # it has no bold of its own
_FAMILIES = ["DejaVu Sans", FontProperties(fname=cjk_file()).get_name()]  # for what the first lacks
_STYLE: Any = {
    "font.family": _FAMILIES,
    "font.size": 9,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that words are as wide as `wrapped` measured, at any dpi
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's settings and fonts are shared


@contextmanager
def in_style() -> Iterator[None]:
    """Gives StrideRx's style to whatever is drawn or saved within it."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_STYLE):
        yield


def render_figure(draw: Draw, form: str, inches: tuple[float, float], dpi: float) -> bytes:
    """Calls `draw` on a new figure, and returns the image in the format `form`, such as "png"."""
    with in_style():
        draw(figure := Figure(inches, dpi, layout="constrained"))
        letters = {x for each in figure.findobj(Text) for x in each.get_text() if not x.isspace()}
        if not all(main_font(False).get_nominal_glyph(ord(letter)) for letter in letters):
            # The second font is not TrueType, and a PDF that embeds it as such is malformed.
            matplotlib.rcParams["pdf.fonttype"] = 3
        figure.savefig(out := BytesIO(), format=form)
    return out.getvalue()


def wrapped(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Returns the text as lines that fit a width. Both it and the font's size are in points."""
    font = FontProperties(family=_FAMILIES, size=size, weight="bold" if bold else "normal")
    indent = "   " if text.startswith("• ") else ""
    for letters in range(max(int(2.2 * width / size), 5), 4, -1):
        lines = textwrap.wrap(text, letters, subsequent_indent=indent)
        widths = (text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines)
        if all(each <= width for each in widths):
            break
    return lines
