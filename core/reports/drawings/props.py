"""Draws what is held, worn or parked, and shoe prints. All lie flat."""

from collections.abc import Sequence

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
    return line(points(path), 2.6, MID)


def towel(left: float, right: float, foot: float, top: float) -> list[Mark]:
    """Draws a towel that hangs, with a rolled top, two stripes and a fringe."""
    fringe = [complex(left + (right - left) * n / 4, foot) for n in range(5)]
    return [
        _patch(WHITE, left, foot, right, foot, right, top, left, top),
        Mark(hull((complex(left + 2, top), 3.5), (complex(right - 2, top), 3.5)), WHITE),
        *(line([fringe[0] + up, fringe[-1] + up], 1.6, DARK) for up in (3j, 7j)),
        *(line([at, at - 4j], 0.9) for at in fringe),
    ]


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
    "cup": [
        ring(3 + 1j, 4.5, 1.8),
        Mark(hull((9 - 3j, 4), (15 - 3j, 4), (5 + 8j, 0.5), (19 + 8j, 0.5)), WHITE),
        line([-1 + 10j, 22 + 10j], 1.6),
        Mark(hull((23 + 10.5j, 1.2), (27 + 11j, 2.6), (30 + 11j, 2)), MID),
    ],
    "towel": towel(-6, 6, -20, 12),
}
# Each stands on the floor at 0.
AIDS = {
    "stick": [_tube(4, 1, 4, 82, 2, 87, -3, 89, -8, 86, -9, 82), line([4 + 1j, 4 + 4j], 4.4)],
    "crutches": [
        mark.moved(x)
        for x in (0, 15)
        for mark in (_tube(0, 1, 0, 86, -4, 108), _tube(0, 85, 9, 85), ring(-3 + 108j, 4, 2, MID))
    ],
    "frame": [
        _tube(0, 1, 6, 80, 10, 84, 30, 84, 34, 80, 40, 1),
        *(_tube(2 + y / 30, y, 38 - y / 30, y) for y in (30, 58)),
        line([13 + 84j, 27 + 84j], 4.6, DARK),
    ],
    "rollator": [
        _tube(44, 8, 12, 86, 0, 86),
        _tube(4, 8, 26, 52),
        _patch(MID, 12, 50, 38, 50, 38, 55, 12, 55),
        line([86j, 9 + 86j], 4.6, DARK),
        *(ring(x + 8j, 7, 3, MID) for x in (4, 44)),
    ],
}


def ankle_weight(low: complex, high: complex) -> list[Mark]:
    """Draws a padded cuff between two points of a shin."""
    along = (high - low) / (abs(high - low) or 1) or 1j
    pads = (low + 5.5j * along * place for place in (-1, 1, 0))
    return [Mark(hull((pad, 3), (pad + high - low, 3)), LIGHT) for pad in pads]


def band(path: Sequence[complex], loose: Sequence[complex]) -> list[Mark]:
    """Draws a resistance band as a ribbon, with an end that dangles at each `loose` point."""
    tails = ([at + point for point in (-3j, 2 - 7j, -1 - 11j, 2 - 15j, 1 - 18j)] for at in loose)
    ribbons = [path, *tails]
    return [line(each, *pen) for pen in ((4.2, BLACK), (2.6, MID)) for each in ribbons]


def pillow(centre: complex, along: complex, half: float = 16, thick: float = 9) -> list[Mark]:
    """Draws a plump, spotted pillow with pointed corners."""
    side = points([-1.1, 1, -0.75, 0.8, -0.3, 1, 0.3, 1, 0.75, 0.8, 1.1, 1, 0.95, 0])
    spots = points([-0.6, 0.3, -0.3, -0.35, 0, 0.3, 0.3, -0.35, 0.6, 0.3])

    def placed(point: complex) -> complex:
        return centre + along * complex(half * point.real, thick * point.imag)

    outline = [placed(turn * point) for turn in (1, -1) for point in side]
    return [Mark(outline, WHITE), *(Mark(hull((placed(at), 1.2)), MID, None) for at in spots)]


def next_frame_mark(at: complex) -> Mark:
    """Draws the chevron between a start position and an end position."""
    return line([at - 2.5 + 7j, at + 3, at - 2.5 - 7j], 2.6, 0.45)


def footprints(
    prints: Sequence[Sequence[float]],
    arrows: Sequence[Sequence[float]],
    guide: Sequence[float],
    sided: bool,
) -> list[Mark]:
    """Draws shoe prints from above, in a panel. The left ones are pale if one side works."""
    marks = [line(points(guide), 4, MID)] if guide else []
    for x, y, side, *turned in prints:
        turn = 1j ** (turned[0] / 90) if turned else 1
        for part in ([(0, -14, 5), (0, -11, 5)], [(0.5, 0, 5), (0.5, 7, 6.8), (-1, 14, 4.6)]):
            discs = ((complex(x, y) + complex(side * dx, dy) * turn, r) for dx, dy, r in part)
            marks.append(Mark(hull(*discs), MID if sided and side < 0 else INK, BLACK, 0.8))
    for path in arrows:
        marks += shapes.arrow(points(path))
    low, high = shapes.bounds(marks)
    corners = (low, high, complex(low.real, high.imag), complex(high.real, low.imag))
    marks.insert(0, Mark(hull(*((corner, 7) for corner in corners)), WHITE, DARK))
    middle, zoom = (low + high) / 2, max(1, 90 / abs(high - low))
    return [m._replace(path=[80j + zoom * (at - middle) for at in m.path]) for m in marks]


def no_photo() -> list[Mark]:
    """Draws the sign of a picture, for a clinic's exercise that has none."""
    hills = Mark(points([12, 12, 38, 48, 54, 28, 66, 40, 88, 12]), LIGHT, None)
    border = Mark(points([0, 0, 100, 0, 100, 76, 0, 76]), WHITE, MID, 2)
    return [border, hills, Mark(hull((72 + 57j, 7)), LIGHT, None)]
