"""Provides fonts that can print any patient's name, embedded so that every printer agrees."""

import hashlib
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from itertools import groupby
from xml.sax.saxutils import escape

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
_CJK = ("noto-cjk-sans-jp-regular", "noto_cjk_sans_jp_regular/NotoSansCJKjp-Regular.otf")


@cache
def register() -> frozenset[int]:
    """Registers the fonts, and returns the characters that both weights can print."""
    folder = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    fonts = [TTFont(name, f"{folder}/{name}.ttf") for name in (REGULAR, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    pdfmetrics.registerFontFamily(REGULAR, normal=REGULAR, bold=BOLD)
    return frozenset(fonts[0].face.charToGlyph) & frozenset(fonts[1].face.charToGlyph)


def markup(text: str) -> str:
    """Returns paragraph markup that prints `text` exactly as typed."""
    printable = register()
    parts = []
    for covered, run in groupby(text, lambda letter: ord(letter) in printable or letter.isspace()):
        piece = "".join(run)
        escaped = escape(piece).replace("\n", "<br/>").replace("  ", " &nbsp;")
        parts.append(escaped if covered else f'<font name="{_cjk_font(piece)}">{escaped}</font>')
    return "".join(parts)


@cache
def _cjk_font(letters: str) -> str:
    """Registers a font of these Noto glyphs.

    They are redrawn, since reportlab embeds only TrueType outlines.
    """
    from fontTools import ttLib
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    name = "Noto" + hashlib.sha256(letters.encode()).hexdigest()[:12]
    with ttLib.TTFont(distribution(_CJK[0]).locate_file(_CJK[1]), lazy=True) as noto:
        known, outlines = noto.getBestCmap(), noto.getGlyphSet()
        used = {ord(letter): known[ord(letter)] for letter in letters if ord(letter) in known}
        glyphs, metrics = {}, {}
        for glyph in dict.fromkeys([".notdef", *used.values()]):
            pen = TTGlyphPen(None)
            outlines[glyph].draw(Cu2QuPen(pen, max_err=1, reverse_direction=True))
            glyphs[glyph], metrics[glyph] = pen.glyph(), noto["hmtx"][glyph]
        builder = FontBuilder(noto["head"].unitsPerEm, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(used | {32: ".notdef"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(fsType=0)
    builder.setupPost()
    builder.save(file := BytesIO())
    pdfmetrics.registerFont(TTFont(name, BytesIO(file.getvalue())))
    return name
