"""Provides what every printed document shares: large type, black ink, and a name on every page."""

import base64
import threading
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib import colors, pagesizes
from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    HRFlowable,
    Image,
    PageTemplate,
    Paragraph,
    Table,
)

from core.clinical.patient import Patient
from core.reports import fonts
from core.reports.typesetting.bidi import isolated
from core.reports.typesetting.paragraph import shaped_paragraph
from core.settings import Settings
from core.translation import _, bilingual, date_words

_ONE_AT_A_TIME = threading.Lock()  # every document reads from the same open fonts
MARGIN = 15 * mm
CELL_PADDING = 6
SHADE = colors.Color(0.93, 0.93, 0.93)

BODY = ParagraphStyle("body", fontName=fonts.REGULAR, fontSize=14, leading=18.5, spaceAfter=3)
STEP = ParagraphStyle("step", BODY, spaceBefore=8)
LEAD_IN = ParagraphStyle("lead-in", BODY, keepWithNext=True)
STRONG = ParagraphStyle("strong", BODY, fontName=fonts.BOLD)
BULLET = ParagraphStyle(
    "bullet", BODY, leftIndent=16, spaceAfter=2, bulletFontName=fonts.REGULAR, bulletFontSize=14
)
HEADING = ParagraphStyle(
    "heading", STRONG, fontSize=17, leading=21, spaceBefore=10, keepWithNext=True
)
CARD_TITLE = ParagraphStyle("card", HEADING, spaceBefore=0, keepWithNext=False)
CAPTION = ParagraphStyle("caption", STRONG, alignment=TA_CENTER, leading=16, spaceAfter=0)
TITLE = ParagraphStyle("title", STRONG, fontSize=24, leading=29, spaceAfter=6)
_PAGE_NUMBER = ParagraphStyle("page", BODY, alignment=TA_RIGHT)


def text(words: str, style: ParagraphStyle = BODY, lead: str = "") -> Flowable:
    """Returns a paragraph of the words as typed, never as markup. `lead` comes first, in bold."""
    return _paragraph(words, style, lead)


def _paragraph(words: str, style: ParagraphStyle, lead: str = "", bullet: str = "") -> Flowable:
    if not fonts.register().issuperset(lead + words):
        return shaped_paragraph(words, style, lead, bullet)
    lead, words = (
        escape(each).replace("\n", "<br/>").replace("  ", " &nbsp;") for each in (lead, words)
    )
    return Paragraph(f"<b>{lead}</b> {words}", style, bullet or None)


def heading(words: str) -> Flowable:
    """Returns a section's heading."""
    return text(words, HEADING)


def bullets(lines: Iterable[str]) -> list[Flowable]:
    """Returns a bulleted paragraph for each line."""
    return [_paragraph(line, BULLET, bullet="•") for line in lines]


def box(content: Sequence[Flowable], shaded: bool = False) -> Table:
    """Returns the content in a box that is outlined, or else shaded."""
    style: list[tuple[Any, ...]] = [
        ("BACKGROUND", (0, 0), (-1, -1), SHADE)
        if shaded
        else ("BOX", (0, 0), (-1, -1), 2, colors.black),
        *((f"{side}PADDING", (0, 0), (-1, -1), 8) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
    ]
    return Table([[list(content)]], ["100%"], style=style, spaceBefore=6, spaceAfter=4)


def grid(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    shares: Sequence[float],
    size: ParagraphStyle = BODY,
    tight: bool = False,
    width: float = 0,
) -> Table:
    """Returns a ruled table. `shares` are the relative widths of its columns.

    Given the table's `width`, a column takes room from the others rather than split a word.
    """
    strong = ParagraphStyle("header", size, fontName=fonts.BOLD)
    cells = [
        [text(cell, strong) for cell in header],
        *([text(cell, size) for cell in row] for row in rows),
    ]
    style: list[tuple[Any, ...]] = [
        ("GRID", (0, 0), (-1, -1), 0.75, colors.black),
        ("BACKGROUND", (0, 0), (-1, 0), SHADE),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("TOPPADDING", (0, 0), (-1, -1), 0 if tight else 3),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2 if tight else 5),
        ("RIGHTPADDING", (0, 0), (-1, -1), 0),
        ("LEFTPADDING", (0, 0), (-1, -1), 3),
    ]
    if width:
        least = _least_widths(cells)
        usual = [width * share / sum(shares) for share in shares]
        spare = [max(each - needed, 0) for each, needed in zip(usual, least, strict=True)]
        kept = max(width - sum(least), 0) / (sum(spare) or 1)
        shares = [needed + kept * each for needed, each in zip(least, spare, strict=True)]
    widths = [f"{100 * share / sum(shares)}%" for share in shares]
    return Table(cells, widths, style=style, repeatRows=1, spaceBefore=4, spaceAfter=6)


def least_width(lines: Sequence[Sequence[str]]) -> float:
    """Returns the width that a `grid` of these lines needs, if it is to split no word."""
    header, *rows = lines
    cells = [[text(each, STRONG) for each in header], *([*map(text, row)] for row in rows)]
    return sum(_least_widths(cells))


def _least_widths(cells: Sequence[Sequence[Flowable]]) -> list[float]:
    return [max(cell.minWidth() for cell in each) + 5 for each in zip(*cells, strict=True)]


def ruled_rows(rows: Sequence[Sequence[Flowable]], padding: float = 3, after: float = 6) -> Table:
    """Returns one column of boxes, each of which holds some flowables."""
    style: list[tuple[Any, ...]] = [("GRID", (0, 0), (-1, -1), 0.75, colors.black)]
    style += [(f"{side}PADDING", (0, 0), (-1, -1), CELL_PADDING) for side in ("LEFT", "RIGHT")]
    style += [(f"{side}PADDING", (0, 0), (-1, -1), padding) for side in ("TOP", "BOTTOM")]
    return Table([[list(row)] for row in rows], ["100%"], style=style, spaceAfter=after)


def rule() -> Flowable:
    """Returns a line across the page."""
    return HRFlowable("100%", 1.5, color=colors.black, spaceBefore=6, spaceAfter=3)


class PageMark(Flowable):
    """Takes no room, and reports the page, from 0, on which what follows it falls."""

    keepWithNext = True

    def __init__(self, report: Callable[[int], None]) -> None:
        super().__init__()
        self._report = report

    def draw(self) -> None:
        """Reports the page, and draws nothing."""
        self._report(self.canv.getPageNumber() - 1)


def height_of(story: Iterable[Flowable], width: float) -> float:
    """Returns the most height that these flowables take, one under another."""
    return sum(
        each.wrap(width, 10_000)[1] + each.getSpaceBefore() + each.getSpaceAfter() for each in story
    )


def room(settings: Settings, size: float = BODY.fontSize) -> tuple[float, float]:
    """Returns the width and height in which a story is laid out, above a footer of one line."""
    scale = size / BODY.fontSize
    width, height = pagesizes.LETTER if settings.letter_paper else pagesizes.A4
    return (width - 2 * MARGIN) / scale, (height - 24 * mm) / scale - BODY.leading


def room_above_footer(patient: Patient, settings: Settings, status: str, size: float) -> float:
    """Returns the height of `room`, less any further lines that a patient's footer takes."""
    width, height = room(settings, size)
    return height + BODY.leading - _footer_name(patient, settings, status, width).height


def _footer_name(
    patient: Patient | None, settings: Settings, status: str, width: float
) -> Flowable:
    """The footer's words, wrapped to leave room for the page's number."""
    fictitious = _("Fictitious patient") if settings.fictitious and patient else ""
    marks = filter(None, [bilingual(status), fictitious])
    name = text(
        patient.display_name if patient else settings.clinic_name,
        lead="".join(f"{mark} · " for mark in marks),
    )
    name.wrap(width - 28 * mm, 10_000)
    return name


def identity(patient: Patient) -> str:
    """Returns the patient's name, ID and date of birth, as far as they are known."""
    name = isolated(patient.display_name)
    if patient.name:
        name = f"{name} (ID {isolated(patient.patient_id)})"
    if not patient.birth_date:
        return name
    return _("{name}, born {date}").format(name=name, date=date_words(patient.birth_date))


def masthead(title: str, patient: Patient, settings: Settings, details: str) -> Flowable:
    """Returns the top of a page: the title, whose page it is, who it is from, and the logo."""
    sender = " · ".join(filter(None, [isolated(settings.clinic_name), details]))
    cells: list[Any] = [[text(title, TITLE), text(identity(patient), STRONG), text(sender)]]
    if settings.logo:
        cells.append(Image(BytesIO(base64.b64decode(settings.logo)), 100, 60, "proportional"))
    return columns(cells, ["*", 105][: len(cells)])


def columns(cells: Sequence[Any], widths: Sequence[Any], middle: bool = False) -> Table:
    """Returns the cells side by side, level at their tops or else at their middles."""
    style: list[tuple[Any, ...]] = [("VALIGN", (0, 0), (-1, -1), "MIDDLE" if middle else "TOP")]
    style += [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT")]
    return Table(
        [list(cells)], [*widths] if len(widths) > 1 else ["100%"], style=style, hAlign="LEFT"
    )


def render(
    story: list[Flowable],
    title: str,
    patient: Patient | None,
    settings: Settings,
    status: str = "",
    size: float = BODY.fontSize,
) -> bytes:
    """Returns the story as a PDF, with a name, the page number and any `status` on every page.

    `status` is a word such as DRAFT. `size` is the body's, in points: the story is laid out on a
    smaller page, which is enlarged to fill the paper.
    """
    paper, scale = pagesizes.LETTER if settings.letter_paper else pagesizes.A4, size / BODY.fontSize
    width, height = (each / scale for each in paper)
    margin, edge, baseline = MARGIN / scale, 12 * mm / scale, 9 * mm / scale
    name = _footer_name(patient, settings, status, width - 2 * margin)
    foot = name.height + edge

    def footer(canvas: Any, document: Any) -> None:
        canvas.scale(scale, scale)
        name.drawOn(canvas, margin, baseline)
        number = text(_("Page {number}").format(number=document.page), _PAGE_NUMBER)
        number.wrap(width - 2 * margin, height)
        number.drawOn(canvas, margin, baseline)
        canvas.line(margin, foot - 1.5 * mm, width - margin, foot - 1.5 * mm)

    frame = Frame(margin, foot, width - 2 * margin, height - foot - edge, 0, 0, 0, 0)
    output = BytesIO()
    document = BaseDocTemplate(
        output,
        pagesize=paper,
        pageTemplates=[PageTemplate(frames=[frame], onPage=footer)],
        title=title,
        author=settings.clinic_name,
        creator="StrideRx",
        initialFontName=fonts.REGULAR,
    )
    with _ONE_AT_A_TIME:
        document.build(story)
    return output.getvalue()
