"""Works out where every joint is, from a frame. `poses.toml` describes the fields."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core.reports.drawings import furniture
from core.reports.drawings.space import Ball, Vector, X, Y, Z, length, rotation, unit, vector

Frame = Mapping[str, Any]

UPPER_ARM, FOREARM, THIGH, SHIN = 28, 31, 40, 40
SIDES = {"right": 1, "left": -1}
# From the shoulder, as the chest faces: forward, up and outward.
_HANDS = {
    "forward": (58.5, -4, 0),
    "up": (12, 57, 5),
    "wide": (6, -2, 58),
    "crossed": (15, -6, -26),
    "chest": (19, -14, -13),
    "tummy": (16, -30, -13),
    "ribs": (9, -23, -1),
    "waist": (2, -36, 2),
    "shoulder": (14, 3, 8),
}


class Skeleton:
    """A posed body. `joints` holds named points; each matrix's columns are forward, up, right."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.pieces = furniture.pieces(frame.get("props", {}))
        self.heading = self._turned((Y, "turn", 1))
        self.pelvis = self.heading @ self._turned((Z, "lean", -1), (X, "tilt", 1), (Y, "roll", 1))
        self.chest = self.pelvis @ self._turned((Z, "arch", 1), (X, "bend", 1), (Y, "twist", 1))
        self.head = self.chest @ self._turned((Y, "look", 1), (Z, "nod", -1))
        hip = vector(*frame["hip"])
        waist = hip + self.pelvis @ vector(0, 20)
        neck = waist + self.chest @ vector(0, 33)
        head = neck + self.head @ vector(1.5 + frame.get("chin", 0), 14)
        self.joints = {"hip": hip, "waist": waist, "neck": neck, "head": head}
        self.joints["chest"] = waist + self.chest @ vector(0, 16)
        self.joints["mouth"] = head + self.head @ vector(10, -6)
        self.feet: dict[str, Vector] = {}
        self.short: dict[str, float] = {}  # how far each hand and ankle falls short of its mark
        for index, side in enumerate(SIDES):
            self._leg(index, side)
            self._arm(index, side)

    def at(self, place: str | Sequence[float]) -> Vector:
        """Returns a named joint, or a point."""
        return self.joints[place] if isinstance(place, str) else vector(*place)

    def limb(self, side: str, kind: str) -> list[Vector]:
        """Returns the three joints of an "arm" or a "leg", from the trunk outwards."""
        names = ("shoulder", "elbow", "hand") if kind == "arm" else ("hip", "knee", "ankle")
        return [self.joints[f"{side}_{name}"] for name in names]

    def shoe(self, side: str) -> list[Ball]:
        """Returns the balls that a shoe is stretched over."""
        ankle, foot = self.joints[f"{side}_ankle"], self.feet[side]
        balls = [(-2, -3, 0, 4), (0, 1, 0, 4.2), (15, -4, -2, 3), (15, -4, 2, 3)]
        return [(ankle + foot @ vector(x, y, z), radius) for x, y, z, radius in balls]

    def _turned(self, *turns: tuple[int, str, int]) -> Vector:
        matrix = np.eye(3)
        for axis, field, sign in turns:
            if field in self.frame:
                matrix = matrix @ rotation(axis, sign * self.frame[field])
        return matrix

    def _own(self, field: str, index: int) -> Any:
        return self.frame.get(field, (0, 0))[index]

    def _leg(self, index: int, side: str) -> None:
        right = self.pelvis[:, Z]
        hip = self.joints["hip"] + 8.5 * SIDES[side] * right
        mark = vector(*[*self._own("ankles", index), hip[Z]][:3])
        points = self._own("knees", index)
        pole = vector(*points) if points else np.cross(right, mark - hip)
        knee, ankle = _reach(hip, mark, THIGH, SHIN, pole)
        toes = self._own("toes", index)
        if toes == "free":
            up = unit(knee - ankle)
            forward = unit(np.cross(up, right))
            foot = np.column_stack([forward, up, np.cross(forward, up)])
        else:
            splay = rotation(Y, -SIDES[side] * self._own("splay", index))
            foot = self.heading @ splay @ rotation(Z, toes)
        self.feet[side], self.short[f"{side}_ankle"] = foot, length(mark - ankle)
        sole, toe = ankle + foot @ vector(7, -7), ankle + foot @ vector(17, -4)
        named = {"hip": hip, "knee": knee, "ankle": ankle, "sole": sole, "toe": toe}
        self.joints |= {f"{side}_{name}": point for name, point in named.items()}

    def _arm(self, index: int, side: str) -> None:
        out = SIDES[side]
        shoulder = self.joints["waist"] + self.chest @ vector(
            0, 28 + self.frame.get("shrug", 0), 17 * out
        )
        mark = self._hand(self._own("hands", index), side, shoulder)
        points = self._own("elbows", index)
        usual = np.cross(unit(mark - shoulder), self.chest[:, Z])
        usual = usual + self.chest @ vector(-0.1, -0.2, 0.35 * out)
        pole = vector(*points) if points else usual
        elbow, hand = _reach(shoulder, mark, UPPER_ARM, FOREARM, pole)
        self.short[f"{side}_hand"] = length(mark - hand)
        named = {"shoulder": shoulder, "elbow": elbow, "hand": hand}
        self.joints |= {f"{side}_{name}": point for name, point in named.items()}

    def _hand(self, place: str | Sequence[float], side: str, shoulder: Vector) -> Vector:
        out = SIDES[side]
        if not isinstance(place, str):
            return vector(*[*place, shoulder[Z] + 6 * out][:3])
        if place == "hang":
            wide = 13 if any("sit" in piece.uses for piece in self.pieces) else 7
            return shoulder + self.heading @ vector(3, -57, wide * out)
        if place == "lap":
            hip, knee, _ = self.limb(side, "leg")
            return hip + 0.7 * (knee - hip) + self.heading @ vector(0, 10, 3 * out)
        if place in ("hold", "hover"):
            wanted = shoulder + self.heading @ vector(24, -16, 8 * out)
            holds = (piece for piece in self.pieces if "hold" in piece.uses)
            piece = min(holds, key=lambda piece: piece.distance(wanted))
            near = piece.nearest(wanted)
            away = unit(wanted - near) if piece.name == "wall" else vector(0, 1)
            inward = vector(1, 0, 1) * ((piece.start + piece.end) / 2 - near)
            onto = 4 * unit(inward) if "counter" in piece.name else 0
            return near + onto + away * (piece.radius + (3 if place == "hold" else 15))
        if place in _HANDS:
            forward, up, outward = _HANDS[place]
            return shoulder + self.chest @ vector(forward, up, outward * out)
        return self.joints[place]


def _reach(
    root: Vector, mark: Vector, upper: float, lower: float, pole: Vector
) -> tuple[Vector, Vector]:
    """Returns a limb's middle joint, bent towards `pole`, and its end, at or near `mark`."""
    along = unit(mark - root)
    reach = min(max(length(mark - root), 4), upper + lower)
    part = (upper**2 + reach**2 - lower**2) / (2 * reach)
    aside = unit(pole - (pole @ along) * along) * math.sqrt(max(upper**2 - part**2, 0))
    return root + part * along + aside, root + reach * along
