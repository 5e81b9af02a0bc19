"""Provides a paragraph in any script, which reportlab can place, wrap and split across pages."""

import re
from itertools import groupby
from typing import NamedTuple

from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable

from core.reports import fonts
from core.reports.typesetting import bidi, embedding
from core.reports.typesetting.font_search import EM, unprintable
from core.reports.typesetting.line_breaks import break_lines, width_of, words
from core.reports.typesetting.shaping import Cluster, shape
from core.translation import _, current_language

_STROKE = 0.028  # of the type's size: looks bold, and leaves a dense Chinese character open


class Line(NamedTuple):
    """Clusters in reading order, and whether they are set against the right margin."""

    clusters: list[Cluster]
    from_right: bool


def shaped_paragraph(text: str, style: ParagraphStyle, lead: str, bullet: str) -> Flowable:
    """Returns a paragraph that starts with `lead` in bold, and says if it lacks any letters."""
    bold, language = style.fontName == fonts.BOLD, current_language()
    lead = "".join(" " if letter.isspace() else letter for letter in lead).strip()
    if lead and not lead.endswith(("：", "。", "！", "？")):  # these hold their own space
        lead += " "
    lines = re.sub("[\t\x1f]", " ", text).strip().splitlines() or [""]
    if unprintable(lead + text):
        lines.append(_("(Some letters could not be printed.)"))
    typed = []
    for line in lines:
        whole = lead + bidi.isolated(line) if lead else line
        base = bidi.base_level(whole)
        levels, cut = bidi.levels(whole, base), len(lead)
        clusters = shape(lead, levels[:cut], True, language)
        clusters += shape(whole[cut:], levels[cut:], bold, language)
        typed.append(Line(clusters, bool(base)))
        lead = ""
    return ShapedParagraph(typed, style, bullet)


class ShapedParagraph(Flowable):
    """Draws shaped text with the measures of a reportlab Paragraph of the same style."""

    def __init__(self, typed: list[Line], style: ParagraphStyle, bullet: str) -> None:
        super().__init__()
        self.style, self._typed, self._bullet = style, typed, bullet
        self._unit = style.fontSize / EM
        self._indents = style.leftIndent + style.rightIndent
        self._lines: list[Line] = []

    def minWidth(self) -> float:
        """Returns the width of the longest word."""
        widths = (width_of(word) for line in self._typed for word in words(line.clusters))
        return max(widths) * self._unit + self._indents

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        """Breaks the lines to fit a width, and returns the room that they take."""
        self._lines = [
            Line(clusters, line.from_right)
            for line in self._typed
            for clusters in break_lines(line.clusters, (width - self._indents) / self._unit)
        ]
        self.width, self.height = width, len(self._lines) * self.style.leading
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        """Returns the lines that fit and the rest, or nothing if fewer than two fit."""
        self.wrap(width, height)
        count = int(height / self.style.leading)
        if count >= len(self._lines):
            return [self]
        if count < 2:
            return []
        return [
            ShapedParagraph(self._lines[:count], self.style, self._bullet),
            ShapedParagraph(self._lines[count:], self.style, ""),
        ]

    def draw(self) -> None:
        """Draws the bullet and the lines."""
        canvas, style = self.canv, self.style
        font, y = embedding.EmbeddedFont.of(canvas), self.height - style.fontSize
        canvas.setFillColor(style.textColor)
        canvas.setStrokeColor(style.textColor)
        canvas.setLineWidth(_STROKE * style.fontSize)
        canvas.setLineJoin(1)
        if self._bullet:
            canvas.setFont(style.bulletFontName, style.bulletFontSize)
            canvas.drawString(style.bulletIndent, y, self._bullet)
        code = [f"BT /{embedding.NAME} {style.fontSize} Tf"]
        for line in self._lines:
            code.append(f"1 0 0 1 {self._left_of(line):.2f} {y:.2f} Tm")
            order = bidi.visual_order([cluster.level for cluster in line.clusters])
            clusters = (line.clusters[at] for at in order)
            for thickened, run in groupby(clusters, lambda cluster: cluster.thickened):
                code.append(f"{2 if thickened else 0} Tr <{''.join(map(font.code, run))}> Tj")
            y -= style.leading
        canvas.addLiteral(" ".join([*code, "ET"]))

    def _left_of(self, line: Line) -> float:
        spare = self.width - self._indents - width_of(line.clusters) * self._unit
        if self.style.alignment == TA_CENTER:
            return self.style.leftIndent + spare / 2
        # One line, such as a name, stays level with the rest of a left-to-right sheet.
        to_right = self.style.alignment == TA_RIGHT or (line.from_right and len(self._lines) > 1)
        return self.style.leftIndent + (spare if to_right else 0)
