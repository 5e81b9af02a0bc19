"""Builds the furniture from boxes and bars, and draws it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core.reports.drawings import props, shapes
from core.reports.drawings.shapes import DARK, LIGHT, MID, PALE, WHITE, Mark
from core.reports.drawings.space import Camera, Vector, X, Y, Z, length, rotation, vector

SEAT, HIGH_SEAT, WORKTOP, STEP, BED, MAT = 41, 60, 90, 16, 45, 2


@dataclass(frozen=True)
class Piece:
    """A box between two corners or, if it has a radius, a bar between two ends."""

    start: Vector
    end: Vector
    uses: str = ""  # any of: hold, sit, stand, soft, pad
    shade: float = PALE
    radius: float = 0
    name: str = ""

    def nearest(self, point: Vector) -> Vector:
        """Returns the point of the box, or of the bar's axis, that is nearest to another."""
        if not self.radius:
            return np.clip(point, self.start, self.end)
        along = self.end - self.start
        share = float((point - self.start) @ along / (along @ along))
        return self.start + along * min(max(share, 0), 1)

    def distance(self, point: Vector) -> float:
        """Returns how far a point is outside the piece, or less than 0 inside it."""
        outside = length(point - self.nearest(point))
        if outside or self.radius:
            return outside - self.radius
        return -float(min(*(point - self.start), *(self.end - point)))


Span = tuple[float, float]


def _box(x: Span, y: Span, z: Span, uses: str = "", shade: float = PALE) -> Piece:
    return Piece(vector(x[0], y[0], z[0]), vector(x[1], y[1], z[1]), uses, shade)


def _chair(seat: float = SEAT, arms: bool = False, legs: bool = True) -> list[Piece]:
    # Tall legs alone would pass for an ordinary chair, so a high seat has a thick cushion too.
    board = seat - 14 if seat > SEAT else seat
    pieces = [
        _box(
            (-15, 26), (board - 5, board), (-25, 25), "hold" if board < seat else "sit hold", LIGHT
        ),
        _box((-19, -15), (seat + 28, seat + 45), (-22, 22), "hold"),
    ]
    if board < seat:
        pieces.append(_box((-15, 26), (board, seat), (-21, 21), "sit pad"))
    for z in ((-26, -22), (22, 26)):
        pieces.append(_box((-19, -15), (0 if legs else seat - 5, seat + 47), z))
        if legs:
            pieces.append(_box((21, 25), (0, board - 5), z))
        if arms:
            pieces.append(_box((21, 25), (board, seat + 19), z))
            pieces.append(_box((-15, 27), (seat + 19, seat + 23), z, "hold"))
    return pieces


def _counter(x: Span, z: Span) -> list[Piece]:
    cupboard = _box((x[0] + 6, x[1]), (0, WORKTOP - 5), (z[0], z[1] - 4), shade=0.97)
    return [cupboard, _box(x, (WORKTOP - 5, WORKTOP), z, "hold", LIGHT)]


def _stair() -> list[Piece]:
    return [
        _box((0, 62), (0, STEP), (-38, 38), "stand", LIGHT),
        _box((36, 62), (STEP, 2 * STEP), (-38, 38), "stand", LIGHT),
        _box((-8, -4), (0, 92), (-42, -38)),
        _box((56, 60), (0, 123), (-42, -38)),
        Piece(vector(-14, 90, -38), vector(64, 127, -38), "hold", MID, 2.6),
    ]


def _bed() -> list[Piece]:
    legs = [_box((x, x + 6), (0, BED - 16), (z, z + 6)) for x in (-92, 92) for z in (-48, 48)]
    head = _box((-100, -95), (0, BED + 28), (-50, 56), shade=LIGHT)
    return [*legs, head, _box((-95, 102), (BED - 16, BED), (-50, 56), "stand")]


FURNITURE: dict[str, Callable[[], list[Piece]]] = {
    "chair": _chair,
    "armchair": partial(_chair, arms=True),
    "high_chair": partial(_chair, HIGH_SEAT),
    "high_armchair": partial(_chair, HIGH_SEAT, arms=True),
    "counter": partial(_counter, (0, 30), (-60, 60)),
    "long_counter": partial(_counter, (-58, 52), (-62, -32)),
    "wall": lambda: [_box((0, 8), (0, 188), (-45, 45), "hold", 0.97)],
    "stair": _stair,
    "bed": _bed,
    "mat": lambda: [_box((-95, 95), (0, MAT), (-36, 36), "stand", LIGHT)],
    "pillow": lambda: [Piece(vector(-11, 4), vector(11, 4), "soft stand", WHITE, 5.5)],
    "cushion": lambda: [_box((-20, 20), (0, 6), (-20, 20), "soft stand", LIGHT)],
    "towel": lambda: [Piece(vector(0, 6, -12), vector(0, 6, 12), "soft stand", WHITE, 6)],
    "tape": lambda: [_box((-3, 3), (0, 0.3), (-30, 30), "soft", DARK)],
}


def pieces(things: Mapping[str, Any], wheelchair: bool = False) -> list[Piece]:
    """Returns the pieces of a frame's `props`, each in its place."""
    placed = []
    for name, place in things.items():
        kind = name.removesuffix("_2")
        origin, turn = _place(place)
        wheeled = wheelchair and kind.endswith("chair")
        for piece in _chair(arms="arm" in kind, legs=False) if wheeled else FURNITURE[kind]():
            start, end = origin + turn @ piece.start, origin + turn @ piece.end
            if not piece.radius:
                start, end = np.minimum(start, end), np.maximum(start, end)
            placed.append(replace(piece, start=start, end=end, name=name))
    return placed


def wheels(place: float | Sequence[float], camera: Camera) -> list[tuple[float, list[Mark]]]:
    """Draws each side of a wheelchair, with its depth."""
    origin, turn = _place(place)
    circle = shapes.hull((0j, 1))

    def path(flat: Sequence[complex], z: float) -> list[complex]:
        return [camera.page(origin + turn @ vector(at.real, at.imag, z)) for at in flat]

    sides = []
    for z in (-31, 31):
        tubes = ([-17 + 86j, -29 + 86j], [-10 + 29j, -10 + 37j, 24 + 37j, 27 + 7j])
        marks = [shapes.line(path(tube, z * 0.8), 3, DARK) for tube in tubes]
        for hub, radius, width in ((-10 + 29j, 28, 3.4), (-10 + 29j, 22, 1), (27 + 6j, 5, 3)):
            rim = [hub + radius * out for out in (*circle, circle[0])]
            marks.append(shapes.line(path(rim, z), width, DARK))
        for out in circle[:10:3]:
            spoke = [-10 + 29j + 27 * out, -10 + 29j - 27 * out]
            marks.append(shapes.line(path(spoke, z), 0.6, DARK))
        sides.append((camera.depth(origin + turn @ vector(0, 30, z)), marks))
    return sides


def draw(piece: Piece, camera: Camera) -> list[Mark]:
    """Draws a bar, or the faces of a box that show."""
    start, end = camera.page(piece.start), camera.page(piece.end)
    if piece.name == "cushion":
        return props.pillow((start + end) / 2 + 2j, 1, 25, 6)
    if "pad" in piece.uses:
        return props.pillow((start + end) / 2, 1, 19, 7)
    if piece.radius:
        bar = Mark(shapes.hull((start, piece.radius), (end, piece.radius)), piece.shade, DARK, 1.1)
        if piece.name != "towel":
            return [bar]
        spiral = [end + n / 5 * 1j ** (n / 3) for n in range(31)]
        return [
            *(mark.moved(end) for mark in props.towel(-6, 7, -17, -4)),
            bar,
            shapes.line(spiral, 0.9),
        ]
    faces = []
    for axis in (X, Y, Z):
        if abs(camera.towards[axis]) < 0.01:
            continue
        corners = []
        for first, second in ((0, 0), (0, 1), (1, 1), (1, 0)):
            far = np.roll([camera.towards[axis] > 0, first, second], axis)
            corners.append(camera.page(np.where(far, piece.end, piece.start)))
        faces.append(Mark(corners, piece.shade, DARK, 1))
        if piece.name == "wall" and axis != Y:
            faces += _bricks(corners)
    return faces


def _bricks(face: list[complex]) -> list[Mark]:
    low, high = shapes.bounds([Mark(face, None)])
    marks = []
    for row, y in enumerate(np.arange(low.imag, high.imag - 1, 11.75)):
        marks.append(shapes.line([complex(low.real, y), complex(high.real, y)], 0.6, MID))
        for x in np.arange(low.real + 10 * (1 + row % 2), high.real - 2, 20):
            marks.append(shapes.line([complex(x, y), complex(x, y + 11.75)], 0.6, MID))
    return marks


def hides(piece: Piece, point: Vector, camera: Camera) -> bool:
    """Says whether a piece stands between a point and the viewer."""
    gap = (piece.nearest(point) - point) * camera.towards
    underfoot = "stand" in piece.uses or piece.name == "bed"
    return not underfoot and bool(max(gap[X], gap[Z]) > 1 > -min(gap[X], gap[Z]))


def _place(place: float | Sequence[float]) -> tuple[Vector, Vector]:
    x, y, z, turn = [*(place if isinstance(place, Sequence) else [place]), 0, 0, 0][:4]
    return vector(x, y, z), rotation(Y, turn)
