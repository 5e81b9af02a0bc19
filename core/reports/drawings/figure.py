"""Draws a person, posed by where the hips, hands and ankles are. Lengths are in centimetres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from reportlab.graphics.shapes import Group

from core.reports.drawings import props, shapes
from core.reports.drawings.shapes import hull, solid, turn

TRUNK, UPPER_ARM, FOREARM, THIGH, SHIN = 48, 28, 31, 40, 40
_SLACK = 2  # how far a straight limb may fall short of its mark

Limb = tuple[complex, complex, complex]


@dataclass(frozen=True)
class Pose:
    """A body's position. The fields are described in the library's `poses.toml`."""

    hip: Sequence[float]
    hands: Sequence[Sequence[float]]
    ankles: Sequence[Sequence[float]]
    view: str = "side"
    toes: Sequence[float] = (0, 0)
    lean: float = 0
    arch: float = 0
    nod: float = 0
    look: float = 0
    band: Sequence[float] = ()
    tins: bool = False
    pillow: bool = False

    @classmethod
    def of(cls, frame: dict[str, Any]) -> Self:
        """Reads the pose in one frame of `poses.toml`."""
        return cls(
            **{field.name: frame[field.name] for field in fields(cls) if field.name in frame}
        )

    @property
    def side_on(self) -> bool:
        return self.view == "side"

    def trunk(self, offset: complex) -> complex:
        """Returns where a point measured from the upright hips ends up when the trunk leans."""
        return complex(*self.hip) + offset * turn(-self.lean)

    def arm(self, index: int) -> Limb:
        """Returns where an arm's shoulder, elbow and hand are."""
        out = 0 if self.side_on else (1, -1)[index]
        shoulder = self.trunk(complex(17 * out, TRUNK))
        return _limb(shoulder, self.hands[index], UPPER_ARM, FOREARM, out or -1)

    def leg(self, index: int) -> Limb:
        """Returns where a leg's hip, knee and ankle are."""
        out = 0 if self.side_on else (1, -1)[index]
        return _limb(complex(*self.hip) + 8 * out, self.ankles[index], THIGH, SHIN, out or 1)

    def shoe(self, index: int) -> list[complex]:
        """Returns the outline of a shoe."""
        out = (1, -1)[index]
        discs = (
            [(-2 - 3j, 4), (1j, 4.2), (15 - 4j, 3)]
            if self.side_on
            else [(0j, 4.2), (5 * out - 3.5j, 3.5), (-out - 3.5j, 3.5)]
        )
        ankle, tilt = self.leg(index)[2], turn(self.toes[index])
        return hull(*((ankle + centre * tilt, radius) for centre, radius in discs))


def figure(pose: Pose) -> Group:
    """Draws the person. Far parts come first, so that near ones cover them."""
    band = [props.band(shapes.points(pose.band))] if pose.band else []
    if pose.side_on:
        far = [_arm(pose, 1, shapes.MID), _far_leg(pose)]
        return Group(*far, _legs(pose, 0), _head(pose), _trunk(pose), *band, _arm(pose, 0))
    body = [_legs(pose, 0, 1), _head(pose), _trunk(pose)]
    arms = [_arm(pose, 1), _arm(pose, 0)]
    if pose.view == "back" and len(pose.ankles[0]) > 2:
        # Seated and seen from behind: the knees are hidden, and so are the hands in the lap.
        return Group(*arms, *body)
    pillow = [props.pillow((pose.leg(0)[1] + pose.leg(1)[1]) / 2)] if pose.pillow else []
    return Group(*body, *pillow, *_knees(pose), *arms, *band)


def _limb(root: complex, mark: Sequence[float], upper: float, lower: float, bend: int) -> Limb:
    *joint, end = shapes.points(mark)
    if joint:
        return root, joint[0], end
    reach = abs(end - root)
    if reach > upper + lower + _SLACK:
        raise ValueError(f"{list(mark)} is {reach - upper - lower:.1f} cm out of the limb's reach.")
    along = (end - root) / reach
    reach = min(reach, upper + lower)
    angle = math.degrees(math.acos(min(1, (upper**2 + reach**2 - lower**2) / (2 * upper * reach))))
    return root, root + upper * along * turn(bend * angle), root + reach * along


def _trouser_leg(pose: Pose, index: int) -> list[list[complex]]:
    hip, knee, ankle = pose.leg(index)
    cuff = ankle + 4 * (knee - ankle) / abs(knee - ankle)
    return [hull((hip, 8), (knee, 6)), hull((knee, 6), (cuff, 4))]


def _far_leg(pose: Pose) -> Group:
    return Group(solid(shapes.LIGHT, pose.shoe(1)), solid(shapes.MID, *_trouser_leg(pose, 1)))


def _legs(pose: Pose, *indices: int) -> Group:
    across = [0] if pose.side_on else [-8, 8]
    waist = [(pose.trunk(x + 9j), 9.5 if pose.side_on else 7) for x in across]
    seat = hull(*waist, *((complex(*pose.hip) + x, 8) for x in across))
    parts = (part for index in indices for part in _trouser_leg(pose, index))
    shoes = (solid(shapes.WHITE, pose.shoe(index)) for index in indices)
    return Group(*shoes, solid(shapes.DARK, seat, *parts))


def _knees(pose: Pose) -> list[Group]:
    """Draws knees that point out of the page, which are what make a front view look seated."""
    legs = [pose.leg(index) for index in (0, 1) if len(pose.ankles[index]) > 2]
    return [
        Group(
            shapes.polygon(hull((knee, 8), ((knee + ankle) / 2, 5.5)), shapes.DARK, shapes.DARK),
            shapes.line([knee + 8 * turn(angle) for angle in range(0, 181, 10)], 1.1, shapes.WHITE),
        )
        for _, knee, ankle in legs
    ]


def _arm(pose: Pose, index: int, shade: float = shapes.WHITE) -> Group:
    shoulder, elbow, hand = pose.arm(index)
    along = (hand - elbow) / abs(hand - elbow)
    wrist = hand - 5 * along
    skin = solid(
        shade,
        hull((shoulder, 4.4), (elbow, 3.6)),
        hull((elbow, 3.6), (wrist, 2.3)),
        hull((hand - along, 3.4), (hand + 2.5 * along, 2.8)),
    )
    return Group(props.tin(hand), skin) if pose.tins and shade == shapes.WHITE else skin


def _trunk(pose: Pose) -> Group:
    rows = (
        [([12j], 9.8), ([pose.arch + 22j], 9.8), ([pose.arch + 1 + 36j], 11), ([46j], 8)]
        if pose.side_on
        else [
            ([-10.5 + 11j, 10.5 + 11j], 5),
            ([-9 + 23j, 9 + 23j], 5),
            ([-13 + 47j, 50j, 13 + 47j], 5),
        ]
    )
    rings = [[(pose.trunk(centre), radius) for centre in centres] for centres, radius in rows]
    parts = (hull(*rings[row], *rings[row + 1]) for row in range(len(rings) - 1))
    return solid(shapes.LIGHT, *parts)


def _head(pose: Pose) -> Group:
    nape, tilt = pose.trunk(55j), turn(-pose.lean - pose.nod)

    def at(offset: complex) -> complex:
        return nape + (offset + 14j) * tilt

    def blob(*discs: shapes.Disc) -> list[complex]:
        return hull(*((at(centre), radius) for centre, radius in discs))

    def cap(start: int, end: int, *fringe: complex) -> list[complex]:
        crown = [1j + 10.8 * turn(degrees) for degrees in range(start, end + 1, 10)]
        return [at(point) for point in (*crown, *fringe)]

    neck = hull((pose.trunk(50j), 4), (at(-5j), 3.8))
    if pose.side_on or pose.look:
        way = pose.look or 1
        nose = [at(complex(way * x, y)) for x, y in ((9, 2), (13, -3), (8, -4.5))]
        skin = [blob((1j, 9.8), (3.5 * way - 5j, 5.5)), nose]
        hair = cap(50, 230, -2 - 3j, 0 + 4j) if way > 0 else cap(-50, 130, 0 + 4j, 2 - 3j)
        eyes, mouth = [5.8 * way + 1.5j], [5 * way - 6j, 8.6 * way - 6.5j]
    else:
        skin = [blob((1j, 9.6), (-4j, 7))]
        eyes, mouth = [-3.7 + 0j, 3.7 + 0j], [-3 - 5.2j, -1 - 6.2j, 1 - 6.2j, 3 - 5.2j]
        hair = cap(-10, 190, -7 + 4.5j, 6.5j, 7 + 4.5j)
    head = Group(solid(shapes.WHITE, neck), solid(shapes.WHITE, *skin))
    if pose.view == "back":
        head.add(shapes.polygon(cap(-50, 230), shapes.MID))
        return head
    head.add(shapes.polygon(hair, shapes.MID))
    head.add(shapes.line([at(point) for point in mouth], 0.9))
    for eye in eyes:
        head.add(shapes.polygon(blob((eye, 0.6)), shapes.BLACK))
    return head
