"""Places things in a room, in centimetres: x is forward, y is up and z is the person's right."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Ball = tuple[Vector, float]

X, Y, Z = 0, 1, 2
# Degrees round from the person's right towards their front, and degrees above the level.
VIEWS = {
    "side": (0, 0),
    "front": (90, 0),
    "back": (-90, 0),
    "angled": (50, 10),
    "behind": (-50, 10),
    "above": (20, 48),
}


def vector(x: float, y: float, z: float = 0) -> Vector:
    """Returns a point or a direction."""
    return np.array((x, y, z), dtype=float)


def length(offset: Vector) -> float:
    """Returns how long an offset is."""
    return math.hypot(*offset)


def unit(offset: Vector) -> Vector:
    """Returns an offset's direction."""
    return offset / (length(offset) or 1)


def rotation(axis: int, degrees: float) -> Vector:
    """Returns the matrix of a right-handed turn about an axis."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = cos
    matrix[second, first], matrix[first, second] = sin, -sin
    return matrix


class Camera:
    """Looks at the room without perspective, so that a limb is foreshortened but never shrunk."""

    def __init__(self, view: str | Sequence[float]) -> None:
        around, above = VIEWS[view] if isinstance(view, str) else view
        self._matrix = rotation(X, above) @ rotation(Y, -around)
        self.towards: Vector = self._matrix[Z]
        self.level = not above

    def page(self, point: Vector) -> complex:
        """Returns where a point is on the page."""
        x, y, _ = (self._matrix @ point).tolist()
        return complex(x, y)

    def depth(self, point: Vector) -> float:
        """Returns how far a point is towards the viewer."""
        return float(self.towards @ point)
