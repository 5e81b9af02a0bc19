"""Draws the patient's scale of effort, from 0 for sitting to 10 for all out."""

import math

from reportlab.graphics.shapes import Circle, Drawing, Ellipse, Line, PolyLine
from reportlab.lib.colors import black, white
from reportlab.platypus import Flowable

from core.clinical.intensity import Intensity
from core.reports import pdf_layout
from core.reports.pdf_layout import text
from core.translation import _

FACE = 36  # points


def feels(intensity: Intensity) -> str:
    """Returns the patient's word for a class of intensity."""
    return (_("Easy"), _("Steady"), _("Hard"))[intensity - 1]


def talk_test(intensity: Intensity) -> str:
    """Returns how well someone can talk at a class of intensity."""
    return (
        _("You can talk with ease."),
        _("You can talk, but not sing."),
        _("You can say just a few words at a time."),
    )[intensity - 1]


def effort_scale(width: float) -> Flowable:
    """Returns a row for each band of the scale, with a face, its numbers and its words."""
    bands = [
        (_("Resting"), _("You are sitting still, or barely moving.")),
        *((feels(each), talk_test(each)) for each in Intensity),
        (_("Too hard"), _("You cannot talk. Stop and rest.")),
    ]
    rows = []
    for at, (word, talk) in enumerate(bands):
        numbers = text(f"{2 * at + bool(at)}–{2 * at + 2}", pdf_layout.STRONG)
        cells = [_face(at), numbers, text(talk, lead=word)]
        widths = [FACE + 10, 50, width - FACE - 60 - 2 * pdf_layout.CELL_PADDING]
        rows.append([pdf_layout.columns(cells, widths, middle=True)])
    return pdf_layout.ruled_rows(rows, padding=0)


def _face(strain: int) -> Drawing:
    """A face whose smile fades, whose mouth opens, and which sweats, as `strain` goes to 4."""
    middle, pen = FACE / 2, {"strokeColor": black, "strokeWidth": 1.5, "strokeLineCap": 1}
    face = Drawing(FACE + 8, FACE, Circle(middle, middle, middle - 1, fillColor=white, **pen))
    for side in (-1, 1):
        x = middle + 6 * side
        face.add(Circle(x, 22, 1.2, fillColor=black, **pen))
        if strain > 2:
            face.add(Line(x - 3 * side, 26 + strain / 2, x + 3 * side, 25.5, **pen))
    if strain < 3:
        curve = [(middle + x, 13 - (4.5 - 2 * strain) * math.cos(x / 5.2)) for x in range(-8, 9)]
        face.add(PolyLine([each for point in curve for each in point], **pen))
    else:
        face.add(Ellipse(middle, 11, 2 * strain - 2, 2 * strain - 3.5, fillColor=black, **pen))
    for drop in range(strain - 1):
        face.add(Ellipse(FACE + 3, 30 - 9 * drop, 1.6, 2.8, fillColor=black, strokeWidth=0))
    return face
