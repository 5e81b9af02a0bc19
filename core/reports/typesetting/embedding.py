"""Embeds the shaped text of a PDF as one TrueType font, with a glyph for each distinct cluster.

reportlab embeds only whole characters of TrueType fonts. Redrawn outlines can come from any kind
of font, and a glyph for a whole cluster can be mapped back to its text, for searching and copying.
"""

from functools import lru_cache
from hashlib import sha256
from io import BytesIO
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables._g_l_y_f import Glyph
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFStream, PDFString, PDFZCompress

from core.reports.typesetting.font_search import EM
from core.reports.typesetting.shaping import Cluster, Glyphs

NAME = "Shaped"  # what a page calls the font
_BOUNDS = (-1, -1, 4, 2)  # in ems: left, bottom, right and top
_ASCENT, _DESCENT = 0.88, -0.24


class EmbeddedFont:
    """Collects the clusters that a document draws, and writes their font when it is saved."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, Glyphs], int] = {}

    @classmethod
    def of(cls, canvas: Any) -> "EmbeddedFont":
        """Returns the font of the document that a canvas draws."""
        pending = canvas._doc.delayedFonts
        if not any(isinstance(font, cls) for font in pending):
            pending.append(cls())
        return next(font for font in pending if isinstance(font, cls))

    def code(self, cluster: Cluster) -> str:
        """Returns the four hexadecimal digits that draw a cluster."""
        # Readers turn a right-to-left line round letter by letter, those within a cluster too.
        text = cluster.text[::-1] if cluster.level % 2 else cluster.text
        return f"{self._codes.setdefault((text, cluster.glyphs), len(self._codes) + 1):04X}"

    def addObjects(self, document: Any) -> None:
        """Adds the font to the PDF. reportlab calls this."""

        def stream(content: bytes, **entries: int) -> Any:
            return document.Reference(PDFStream(PDFDictionary(entries), content, [PDFZCompress]))

        def entry(**entries: Any) -> Any:
            return document.Reference(PDFDictionary(entries))

        shapes = [glyphs for _, glyphs in self._codes]
        file = _font_file(shapes)
        # Its own name, so that a printer does not confuse the fonts of sheets that were joined.
        tag = "".join(chr(ord("A") + byte % 26) for byte in sha256(file).digest()[:6])
        name = f"/{tag}+{NAME}"
        descriptor = entry(
            Type="/FontDescriptor",
            FontName=name,
            Flags=4,
            FontBBox=PDFArray([1000 * edge for edge in _BOUNDS]),
            ItalicAngle=0,
            Ascent=1000 * _ASCENT,
            Descent=1000 * _DESCENT,
            CapHeight=730,
            StemV=80,
            FontFile2=stream(file, Length1=len(file)),
        )
        system = {"Registry": PDFString("Adobe"), "Ordering": PDFString("Identity")}
        glyphs = entry(
            Type="/Font",
            Subtype="/CIDFontType2",
            BaseFont=name,
            CIDSystemInfo=PDFDictionary({**system, "Supplement": 0}),
            FontDescriptor=descriptor,
            CIDToGIDMap="/Identity",
            W=PDFArray([1, PDFArray([round(1000 * each.width / EM) for each in shapes])]),
        )
        document.idToObject["BasicFonts"].dict[NAME] = entry(
            Type="/Font",
            Subtype="/Type0",
            BaseFont=name,
            Encoding="/Identity-H",
            DescendantFonts=PDFArray([glyphs]),
            ToUnicode=stream(_text_map([text for text, _ in self._codes])),
        )


@lru_cache(10_000)
def _outline(glyphs: Glyphs) -> bytes:
    """Returns a cluster's outline as a TrueType glyph."""
    pen = TTGlyphPen(None)
    for number, x, y in glyphs.placed:
        moved = TransformPen(Cu2QuPen(pen, max_err=2), (1, 0, 0, 1, x, y))
        glyphs.font.draw_glyph_with_pen(number, moved)
    return pen.glyph().compile(None)


def _font_file(shapes: list[Glyphs]) -> bytes:
    outlines = {".notdef": b""} | {f"g{at}": _outline(each) for at, each in enumerate(shapes)}
    widths = [0, *(max(each.width, 0) for each in shapes)]
    lefts = [int.from_bytes(outline[2:4], signed=True) for outline in outlines.values()]
    builder = FontBuilder(EM, isTTF=True)
    # Measuring the outlines would unpack each one again, so generous limits are given instead.
    builder.font.recalcBBoxes = False
    left, bottom, right, top = (edge * EM for edge in _BOUNDS)
    builder.updateHead(xMin=left, yMin=bottom, xMax=right, yMax=top)
    builder.font["maxp"].maxPoints, builder.font["maxp"].maxContours = 4000, 400
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({})
    builder.setupGlyf({})
    builder.font["glyf"].glyphs = {name: Glyph(outline) for name, outline in outlines.items()}
    metrics = zip(widths, lefts, strict=True)
    builder.setupHorizontalMetrics(dict(zip(outlines, metrics, strict=True)))
    builder.setupHorizontalHeader(ascent=round(_ASCENT * EM), descent=round(_DESCENT * EM))
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular", "psName": NAME})
    builder.setupPost(keepGlyphNames=False)
    builder.save(file := BytesIO())
    return file.getvalue()


def _text_map(texts: list[str]) -> bytes:
    """Returns the ToUnicode CMap that gives the text of each code, from 1."""
    pairs = [f"<{at:04X}> <{text.encode('utf-16-be').hex()}>" for at, text in enumerate(texts, 1)]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange",
    ]
    for at in range(0, len(pairs), 100):  # the most that one block may hold
        block = pairs[at : at + 100]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    lines.append("endcmap CMapName currentdict /CMap defineresource pop end end")
    return "\n".join(lines).encode()
