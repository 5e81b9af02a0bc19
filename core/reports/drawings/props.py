"""Draws what stands round the figure, in centimetres. The floor is at height 0."""

from collections.abc import Callable, Sequence
from functools import partial

from reportlab.graphics.shapes import Group, PolyLine

from core.reports.drawings import shapes
from core.reports.drawings.shapes import box

SEAT, HIGH_SEAT, WORKTOP, STEP = 41, 54, 90, 16


def _chair(x: float, seat: float = SEAT) -> Group:
    return Group(
        box(x - 19, 0, x - 14, seat + 47),
        box(x + 21, 0, x + 26, seat),
        box(x - 19, seat - 5, x + 28, seat),
    )


def _armchair(x: float, seat: float = SEAT) -> Group:
    post, arm = box(x + 21, seat, x + 26, seat + 21), box(x - 15, seat + 19, x + 28, seat + 23)
    return Group(post, arm, _chair(x, seat))


def _chair_front(x: float) -> Group:
    posts = (box(x + side - 2, 0, x + side + 2, 88) for side in (-24, 24))
    return Group(box(x - 24, 72, x + 24, 86), *posts, box(x - 28, 36, x + 28, SEAT))


def _chair_back(x: float) -> Group:
    """Draws a chair from behind, low and open so that the shoulder blades and hips show."""
    posts = (box(x + side - 2, 0, x + side + 2, 78) for side in (-24, 24))
    return Group(box(x - 28, 36, x + 28, SEAT), box(x - 24, 66, x + 24, 76), *posts)


def _counter(x: float) -> Group:
    return Group(box(x + 6, 0, x + 26, WORKTOP), box(x, WORKTOP - 5, x + 26, WORKTOP, shapes.LIGHT))


def _long_counter(x: float) -> Group:
    top = box(x - 54, WORKTOP - 5, x + 54, WORKTOP, shapes.LIGHT)
    return Group(box(x - 51, 0, x + 51, WORKTOP, 0.97), top)


def _wall(x: float) -> Group:
    hatching = (
        shapes.line([complex(x, y), complex(x + 9, y + 9)], 0.8, shapes.DARK)
        for y in range(2, 180, 12)
    )
    return Group(box(x, 0, x + 9, 188), *hatching)


def _stair(x: float) -> Group:
    return Group(
        box(x + 42, STEP, x + 47, 112),
        box(x - 8, 0, x - 3, 94),
        shapes.polygon(
            shapes.points([x - 12, 90, x + 50, 110, x + 50, 115, x - 12, 95]), shapes.LIGHT
        ),
        box(x, 0, x + 50, STEP, shapes.LIGHT),
    )


FURNITURE: dict[str, Callable[[float], Group]] = {
    "chair": _chair,
    "armchair": _armchair,
    "high_chair": partial(_chair, seat=HIGH_SEAT),
    "high_armchair": partial(_armchair, seat=HIGH_SEAT),
    "chair_front": _chair_front,
    "chair_back": _chair_back,
    "counter": _counter,
    "long_counter": _long_counter,
    "wall": _wall,
    "stair": _stair,
}
IN_FRONT_OF_FIGURE = {"chair_back"}


def band(path: Sequence[complex]) -> Group:
    """Draws a resistance band, striped so that it is not taken for an arrow or a stick."""
    stripes = shapes.line(path, 2.2, shapes.WHITE)
    stripes.strokeDashArray, stripes.strokeLineCap = [1.6, 2.6], 0
    return Group(shapes.line(path, 4.2), stripes)


def tin(hand: complex) -> Group:
    """Draws a tin of food, held as a weight."""
    x, y = hand.real, hand.imag
    return Group(
        box(x - 6, y - 9, x + 6, y + 9, shapes.WHITE), box(x - 6, y - 6, x + 6, y + 6, shapes.MID)
    )


def pillow(centre: complex) -> Group:
    """Draws a pillow."""
    outline = shapes.points([-13, -16, 0, -13, 13, -16, 11, 0, 13, 16, 0, 13, -13, 16, -11, 0])
    return shapes.solid(shapes.WHITE, [centre + point for point in outline])


def next_frame_mark(x: float) -> PolyLine:
    """Draws the chevron between a start position and an end position."""
    return shapes.line(shapes.points([x - 2.5, 112, x + 3, 105, x - 2.5, 98]), 2.6, 0.45)


def footprints(prints: Sequence[Sequence[float]], arrows: Sequence[Sequence[float]]) -> Group:
    """Draws feet from above, toes up the page: [x, y, 1] is a right foot and [x, y, -1] a left."""
    panel = shapes.hull(
        *((corner, 8) for corner in shapes.points([-28, 20, 28, 20, 28, 140, -28, 140]))
    )
    group = Group(shapes.polygon(panel, shapes.WHITE, shapes.DARK))
    sole = [(0, -15, 5), (1.5, -2, 4.2), (0, 7, 7)]
    toes = [(-4.4, 17.6, 2.7), (0.2, 17.6, 1.8), (3.6, 16.2, 1.6), (6.3, 13.9, 1.4)]
    size = 1.5 if len(prints) < 3 else 1
    for x, y, side in prints:
        discs = [
            (80j + size * complex(x + side * dx, y + dy), size * r) for dx, dy, r in sole + toes
        ]
        for part in (discs[:2], discs[1:3], *([toe] for toe in discs[3:])):
            group.add(shapes.polygon(shapes.hull(*part), shapes.BLACK, width=0.1))
    for path in arrows:
        group.add(shapes.arrow([point + 80j for point in shapes.points(path)]))
    return group
