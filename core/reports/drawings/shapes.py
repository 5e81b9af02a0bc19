"""Provides the few marks that every drawing is made of. A point is a complex number, x + yj."""

import cmath
import math
from collections.abc import Sequence

from reportlab.graphics.shapes import Group, Polygon, PolyLine
from reportlab.lib.colors import Color

Disc = tuple[complex, float]

BLACK, DARK, MID, LIGHT, PALE, WHITE = 0.0, 0.25, 0.62, 0.8, 0.93, 1.0
OUTLINE = 1.3
_ROUND = 1


def turn(degrees: float) -> complex:
    """Returns the number that rotates a point anticlockwise when multiplied by it."""
    return cmath.rect(1, math.radians(degrees))


def points(numbers: Sequence[float]) -> list[complex]:
    """Reads [x1, y1, x2, y2, ...] as points."""
    return [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]


def line(path: Sequence[complex], width: float = OUTLINE, shade: float = BLACK) -> PolyLine:
    """Draws a line through the points, with round ends."""
    return PolyLine(
        _flat(path),
        strokeColor=_grey(shade),
        strokeWidth=width,
        strokeLineCap=_ROUND,
        strokeLineJoin=_ROUND,
    )


def polygon(
    corners: Sequence[complex], fill: float, edge: float = BLACK, width: float = OUTLINE
) -> Polygon:
    """Draws a filled polygon. `fill` and `edge` are greys, from 0 for black to 1 for white."""
    return Polygon(
        _flat(corners),
        fillColor=_grey(fill),
        strokeColor=_grey(edge),
        strokeWidth=width,
        strokeLineJoin=_ROUND,
    )


def box(left: float, bottom: float, right: float, top: float, fill: float = PALE) -> Polygon:
    """Draws a filled rectangle."""
    corners = points([left, bottom, right, bottom, right, top, left, top])
    return polygon(corners, fill, DARK, 1.1)


def hull(*discs: Disc) -> list[complex]:
    """Returns the discs' convex hull: the outline of a string pulled tight round them."""
    outline = []
    for degrees in range(0, 360, 6):
        out = turn(degrees)
        centre, radius = max(discs, key=lambda disc: (disc[0] / out).real + disc[1])
        outline.append(centre + radius * out)
    return outline


def solid(fill: float, *parts: Sequence[complex]) -> Group:
    """Draws overlapping parts with one outline round them all, so that joints show no seam."""
    return Group(
        *(polygon(part, BLACK, BLACK, 2 * OUTLINE) for part in parts),
        *(polygon(part, fill, fill, 0.1) for part in parts),
    )


def arrow(path: Sequence[complex]) -> Group:
    """Draws an arrow that is straight between two points, or curved through three."""
    if len(path) == 3:
        start, middle, end = path
        pull = 2 * middle - (start + end) / 2
        shares = [step / 16 for step in range(17)]
        path = [(1 - t) ** 2 * start + 2 * t * (1 - t) * pull + t**2 * end for t in shares]
    tip = path[-1]
    shaft = [point for point in path if abs(point - tip) > 9]
    along = (tip - shaft[-1]) / abs(tip - shaft[-1])
    shaft.append(tip - 8 * along)
    head = [tip, tip + (-10 + 6j) * along, tip + (-10 - 6j) * along]
    # The white rim keeps an arrow clear where it crosses something else.
    return Group(
        line(shaft, 6.5, WHITE),
        polygon(head, WHITE, WHITE, 3.5),
        line(shaft, 3.8),
        polygon(head, BLACK, BLACK, 0.6),
    )


def _flat(path: Sequence[complex]) -> list[float]:
    return [number for point in path for number in (point.real, point.imag)]


def _grey(shade: float) -> Color:
    return Color(shade, shade, shade)
