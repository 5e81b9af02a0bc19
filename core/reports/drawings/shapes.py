"""Provides the few marks that every drawing is made of. A point on the page is x + yj."""

import cmath
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reportlab.graphics.shapes import Path, Polygon
from reportlab.lib.colors import Color

Disc = tuple[complex, float]

BLACK, INK, DARK, MID, LIGHT, PALE, WHITE = 0.0, 0.14, 0.35, 0.6, 0.8, 0.93, 1.0
OUTLINE = 1.3
_THINNEST = 0.3  # points
_AROUND = [cmath.rect(1, math.tau * step / 20) for step in range(20)]


class Mark(NamedTuple):
    """A polygon, or a line if it has no fill. Greys run from 0 for black to 1 for white."""

    path: Sequence[complex]
    fill: float | None
    edge: float | None = BLACK
    width: float = OUTLINE

    def moved(self, offset: complex) -> "Mark":
        """Returns the same mark somewhere else."""
        return self._replace(path=[point + offset for point in self.path])

    def mirrored(self) -> "Mark":
        """Returns the same mark with left and right swapped."""
        return self._replace(path=[-point.conjugate() for point in self.path])


def points(numbers: Sequence[float]) -> list[complex]:
    """Reads [x1, y1, x2, y2, ...] as points."""
    return [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]


def line(path: Sequence[complex], width: float = OUTLINE, shade: float = BLACK) -> Mark:
    """Draws a line through the points, with round ends."""
    return Mark(path, None, shade, width)


def hull(*discs: Disc) -> list[complex]:
    """Returns the outline of a string pulled tight round the discs."""
    outline = []
    for out in _AROUND:
        reach = [(centre / out).real + radius for centre, radius in discs]
        centre, radius = discs[reach.index(max(reach))]
        outline.append(centre + radius * out)
    return outline


def ring(centre: complex, radius: float, width: float = OUTLINE, shade: float = BLACK) -> Mark:
    """Draws a circle that hides nothing."""
    return line([centre + radius * out for out in (*_AROUND, _AROUND[0])], width, shade)


def arrow(path: Sequence[complex]) -> list[Mark]:
    """Draws an arrow that is straight between two points, curved through three, or follows more.

    Three points that end where they began make one arrow with two heads, for there and back.
    """
    if len(path) == 3 and path[0] == path[2]:
        middle = (path[0] + path[1]) / 2
        there, back = arrow([middle, path[1]]), arrow([middle, path[0]])
        return there[:2] + back + there[2:]
    if len(path) == 3:
        start, middle, end = path
        pull = 2 * middle - (start + end) / 2
        shares = [step / 12 for step in range(13)]
        path = [(1 - t) ** 2 * start + 2 * t * (1 - t) * pull + t**2 * end for t in shares]
    tip, shaft = path[-1], list(path[:-1])
    while len(shaft) > 1 and abs(shaft[-1] - tip) < 9:
        shaft.pop()
    along = cmath.rect(1, cmath.phase(tip - shaft[-1]))
    shaft.append(tip - 8 * along)
    head = [tip, tip + (-10 + 6j) * along, tip + (-10 - 6j) * along]
    # The white rim keeps an arrow clear where it crosses something else.
    rim = [line(shaft, 6.2, WHITE), Mark(head, WHITE, WHITE, 3)]
    return [*rim, line(shaft, 3.6), Mark(head, BLACK, None)]


def bounds(marks: Iterable[Mark]) -> tuple[complex, complex]:
    """Returns the bottom left and top right corners of the marks."""
    xs, ys = zip(*((point.real, point.imag) for mark in marks for point in mark.path), strict=True)
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def shape(mark: Mark, scale: float, origin: complex) -> Polygon | Path:
    """Returns a mark as ReportLab draws it, in points."""
    flat = []
    for point in mark.path:
        placed = origin + scale * point
        flat += [round(placed.real, 2), round(placed.imag, 2)]
    # A line is a move and then draws. As a PolyLine, Qt would fill it with black.
    steps = [0] + [1] * (len(mark.path) - 1)
    drawn = Path(flat, steps) if mark.fill is None else Polygon(flat)
    # ReportLab checks each attribute as it is set, which would take most of a picture's time.
    vars(drawn).update(
        fillColor=_grey(mark.fill),
        strokeColor=_grey(mark.edge),
        strokeWidth=_pen_width(mark, scale),
        strokeLineCap=1,
        strokeLineJoin=1,
    )
    return drawn


def pdf_operators(mark: Mark, scale: float, origin: complex) -> str:
    """Returns a mark in PDF's own drawing language, in points."""
    placed = (origin + scale * point for point in mark.path)
    first, *rest = (f"{point.real:.2f} {point.imag:.2f}" for point in placed)
    path = f"{first} m {' l '.join(rest)} l"
    if mark.edge is None:
        return f"{mark.fill} g {path} f"
    pen = f"{mark.edge} G {_pen_width(mark, scale)} w"
    return f"{pen} {path} S" if mark.fill is None else f"{pen} {mark.fill} g {path} b"


def _pen_width(mark: Mark, scale: float) -> float:
    return round(max(mark.width * scale, _THINNEST), 2)


def _grey(shade: float | None) -> Color | None:
    return None if shade is None else Color(shade, shade, shade)
