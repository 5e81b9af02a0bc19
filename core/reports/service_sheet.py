"""Prints the service's results on one page."""

from collections.abc import Sequence

from reportlab.graphics.shapes import Drawing, Rect, String
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable, KeepInFrame, Spacer

from core.reports import fonts
from core.reports.pdf_layout import BODY, STRONG, TITLE, columns, render, room, rule, text
from core.reports.service import (
    CAUTION,
    DEFINITIONS,
    FALLS_TITLE,
    LEGEND,
    TESTS_TITLE,
    Bar,
    ServiceReport,
)
from core.settings import Settings

SIZE, BAR_HEIGHT, GAP = 10, 19, 30  # the body's printed size, and lengths before it is scaled
_SMALL = ParagraphStyle("small", BODY, fontSize=11.5, leading=14.5, spaceAfter=3)
_DETAIL = ParagraphStyle("detail", _SMALL, rightIndent=14)
_FIGURE = ParagraphStyle("figure", STRONG, fontSize=30, leading=35, spaceAfter=0)
_HEADING = ParagraphStyle("part", STRONG, fontSize=17, leading=21, spaceBefore=8, spaceAfter=6)
_VALUE = ParagraphStyle("value", STRONG, alignment=TA_RIGHT)


def service_sheet(report: ServiceReport, settings: Settings) -> bytes:
    """Returns the page as a PDF."""
    width, height = room(settings, SIZE)
    half = (width - GAP) / 2
    figures = [
        [text(each.title, _DETAIL), text(each.value, _FIGURE), text(each.detail, _DETAIL)]
        for each in report.figures
    ]
    endings = [text(report.endings_title, _HEADING), *_rows(report.endings, half, 205, 48)]
    falls = [
        text(FALLS_TITLE, _HEADING),
        *_rows(report.falls, half, 92, 58),
        *(text(each, _SMALL) for each in (*report.falls_notes, CAUTION)),
    ]
    story = [
        text("Service results", TITLE),
        text(report.scope, STRONG),
        *([text("Every patient here is fictitious.")] if settings.fictitious else []),
        rule(),
        columns(figures, [width / len(figures)] * len(figures)),
        rule(),
        text(TESTS_TITLE, _HEADING),
        _legend(width),
        Spacer(0, 6),
        *_rows(report.tests, width, 180, 55),
        rule(),
        columns([endings, "", falls], [half, GAP, half]),
        rule(),
        *(text(words, _SMALL, lead) for lead, words in DEFINITIONS.items()),
    ]
    return render([KeepInFrame(width, height, story)], "Service results", None, settings, size=SIZE)


def _rows(bars: Sequence[Bar], width: float, left: float, right: float) -> list[Flowable]:
    rows: list[Flowable] = []
    for bar in bars:
        name = [text(bar.title), *([text(bar.subtitle, _SMALL)] if bar.subtitle else [])]
        picture = [_bar(bar, width - left - right - 8)]
        picture += [text(bar.detail, _SMALL)] if bar.detail else []
        cells = [name, picture, text(bar.value, _VALUE)]
        rows += [columns(cells, [left, width - left - right, right]), Spacer(0, 1)]
    return rows


def _block(x: float, width: float, height: float, colour: str) -> Rect:
    return Rect(x, 2, width, height, fillColor=HexColor(colour), strokeWidth=0.4)


def _bar(bar: Bar, width: float) -> Drawing:
    drawing, x = Drawing(width, BAR_HEIGHT + 3), 0.0
    for segment in bar.segments:
        length = segment.share * width
        drawing.add(_block(x, length, BAR_HEIGHT, segment.shade.fill))
        if segment.words and stringWidth(segment.words, fonts.BOLD, 12) + 4 < length:
            count = String(x + length / 2, 7.5, segment.words, fontName=fonts.BOLD, fontSize=12)
            count.textAnchor, count.fillColor = "middle", HexColor(segment.shade.ink)
            drawing.add(count)
        x += length
    return drawing


def _legend(width: float) -> Drawing:
    drawing, x = Drawing(width, 18), 0.0
    for words, shade in LEGEND.values():
        drawing.add(_block(x, 11, 11, shade.fill))
        drawing.add(String(x + 16, 3, words, fontName=fonts.REGULAR, fontSize=12))
        x += stringWidth(words, fonts.REGULAR, 12) + 40
    return drawing
