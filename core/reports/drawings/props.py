"""Draws what is held, worn or parked, and the signs for what cannot be seen. All lie flat."""

from collections.abc import Sequence
from itertools import pairwise

from core.reports.drawings import shapes
from core.reports.drawings.shapes import (
    BLACK,
    DARK,
    INK,
    LIGHT,
    MID,
    WHITE,
    Mark,
    hull,
    line,
    points,
    ring,
)


def _patch(fill: float, *corners: float) -> Mark:
    return Mark(points(corners), fill)


def _tube(*path: float) -> Mark:
    return line(points(path), 2.6, DARK)


# Each is drawn round a hand at 0.
HELD = {
    "weight": [
        line([-9 + 0j, 9 + 0j], 3),
        *(_patch(DARK, x, -6.5, x + 6, -6.5, x + 6, 6.5, x, 6.5) for x in (-12, 6)),
    ],
    "bag": [
        line([-7 - 13j, 0j, 7 - 13j], 1.6),
        _patch(LIGHT, -13, -12, 13, -12, 15, -40, -15, -40),
    ],
    "cup": [_patch(LIGHT, 1, -5, 9, -5, 11, 9, -1, 9), line([-4 + 10.5j, 15 + 10.5j], 1.6)],
    "towel": [Mark(hull((-9j, 4.5), (9j, 4.5)), LIGHT), ring(9j, 2, 0.8)],
    "fingertip": [line([4j, 1.5 - 2j], 4), line([4j, 1.5 - 2j], 1.8, WHITE)],
    "spread": [line([0j, tip], 1.8) for tip in hull((0j, 8))[1:10:2]],
}
# Each stands on the floor at 0.
AIDS = {
    "stick": [_tube(4, 1, 4, 82, 2, 87, -3, 89, -8, 86, -9, 82), line([4 + 1j, 4 + 4j], 4.4)],
    "crutches": [
        mark.moved(x)
        for x in (0, 15)
        for mark in (_tube(0, 1, 0, 86, -4, 108), _tube(0, 85, 9, 85), ring(-3 + 108j, 4, 2, DARK))
    ],
    "frame": [
        _tube(0, 1, 6, 80, 10, 84, 30, 84, 34, 80, 40, 1),
        *(_tube(2 + y / 30, y, 38 - y / 30, y) for y in (30, 58)),
        line([13 + 84j, 27 + 84j], 4.6),
    ],
    "rollator": [
        _tube(44, 8, 12, 86, 0, 86),
        _tube(4, 8, 26, 52),
        _patch(MID, 12, 50, 38, 50, 38, 55, 12, 55),
        line([86j, 9 + 86j], 4.6),
        *(ring(x + 8j, 7, 3, DARK) for x in (4, 44)),
    ],
}


def ankle_weight(low: complex, high: complex) -> list[Mark]:
    """Draws a padded cuff between two points of a shin."""
    along = (high - low) / (abs(high - low) or 1) or 1j
    pads = (low + 5.5j * along * place for place in (-1, 1, 0))
    return [Mark(hull((pad, 3), (pad + high - low, 3)), LIGHT) for pad in pads]


def band(path: Sequence[complex]) -> list[Mark]:
    """Draws a resistance band, striped so that it is not taken for an arrow or a stick."""
    marks = []
    for start, end in pairwise(path):
        marks += [line([start, end], 4.4), line([start, end], 2.4, WHITE)]
        count = int(abs(end - start) / 6) + 1
        dots = (start + (end - start) * (step + 0.5) / count for step in range(count))
        marks += [line([dot, dot + 0.1], 2.6) for dot in dots]
    return marks


def pillow(centre: complex, flat: bool) -> list[Mark]:
    """Draws a pillow, upright or lying flat."""
    outline = points([-8, -16, 0, -14, 8, -16, 7, 0, 8, 16, 0, 14, -8, 16, -7, 0])
    return [Mark([centre + point * (0.8j if flat else 1) for point in outline], WHITE)]


def cue(name: str, mouth: complex, way: complex, hip: complex) -> list[Mark]:
    """Draws a sign at the mouth, which faces `way`, or in the pelvis."""
    if name == "pelvic_floor":
        sling = line([hip + point for point in points([-9, 1, -6, -5, 0, -7, 6, -5, 9, 1])], 2.4)
        return [Mark(hull((hip + 3j, 14)), WHITE), sling, *shapes.arrow([hip - 2j, hip + 15j])[2:]]
    if name == "breath_in":
        return shapes.arrow([mouth + 32 * way - 8j, mouth + 20 * way - 5j, mouth + 6 * way + 2j])
    if name == "breath_out":
        fan = (way * (1 + spread) for spread in (-0.3j, 0, 0.3j))
        return [line([mouth + 7 * ray, mouth + 28 * ray], 1.6) for ray in fan]
    centre = mouth + 30 * way + 17j
    bubble = Mark(hull((centre - 7, 10), (centre + 7, 10)), WHITE)
    dots = [line([centre + x, centre + x + 0.1], 3.2) for x in (-7, 0, 7)]
    tail = {
        "speech": [Mark([mouth + 6 * way, centre - 9 * way, centre - 8j], WHITE)],
        "thought": [ring(mouth + 6 * way + 11j, 1.3), ring(mouth + 10 * way + 14j, 2)],
    }
    return [*tail[name], bubble, *dots]


def next_frame_mark(at: complex) -> Mark:
    """Draws the chevron between a start position and an end position."""
    return line([at - 2.5 + 7j, at + 3, at - 2.5 - 7j], 2.6, 0.45)


def footprints(prints: Sequence[Sequence[float]], arrows: Sequence[Sequence[float]]) -> list[Mark]:
    """Draws shoe prints from above, in a panel that fits them, at about the height of the hips."""
    marks = []
    for x, y, side, *turned in prints:
        turn = 1j ** (turned[0] / 90) if turned else 1
        for part in ([(0, -14, 5), (0, -11, 5)], [(0.5, 0, 5), (0.5, 7, 6.8), (-1, 14, 4.6)]):
            discs = ((complex(x, y) + complex(side * dx, dy) * turn, r) for dx, dy, r in part)
            marks.append(Mark(hull(*discs), INK if side > 0 else MID, BLACK, 0.8))
    for path in arrows:
        marks += shapes.arrow(points(path))
    low, high = shapes.bounds(marks)
    corners = (low, high, complex(low.real, high.imag), complex(high.real, low.imag))
    panel = Mark(hull(*((corner, 7) for corner in corners)), WHITE, DARK)
    return [mark.moved(80j - (low + high) / 2) for mark in (panel, *marks)]


def no_photo() -> list[Mark]:
    """Draws the sign of a picture, for a clinic's exercise that has none."""
    hills = Mark(points([12, 12, 38, 48, 54, 28, 66, 40, 88, 12]), LIGHT, None)
    border = Mark(points([0, 0, 100, 0, 100, 76, 0, 76]), WHITE, MID, 2)
    return [border, hills, Mark(hull((72 + 57j, 7)), LIGHT, None)]
