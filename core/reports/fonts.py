"""Provides the sheets' main fonts, which are embedded so that every printer agrees."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from unicodedata import bidirectional, category

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"


def file_of(name: str) -> Path:
    """Returns the file of REGULAR or BOLD."""
    folder = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    return Path(f"{folder}/{name}.ttf")


@cache
def register() -> frozenset[str]:
    """Registers the fonts, and returns the characters that both print without shaping."""
    fonts = [TTFont(name, str(file_of(name))) for name in (REGULAR, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    pdfmetrics.registerFontFamily(REGULAR, normal=REGULAR, bold=BOLD)
    shared = map(chr, fonts[0].face.charToGlyph.keys() & fonts[1].face.charToGlyph.keys())
    return frozenset("\t\r\n").union(
        letter
        for letter in shared
        if category(letter)[0] not in "MC" and bidirectional(letter) not in ("R", "AL", "AN")
    )
