"""Clothes a skeleton as an older person. The part that works is black, inside a halo."""

from collections.abc import Sequence

from core.reports.drawings import props, shapes
from core.reports.drawings.shapes import BLACK, DARK, INK, LIGHT, MID, OUTLINE, WHITE, Mark
from core.reports.drawings.skeleton import SIDES, Skeleton
from core.reports.drawings.space import Ball, Camera, Vector, X, Y, Z, length, unit, vector

Layer = tuple[float, list[Mark]]  # the nearer to the viewer, the later it is drawn

_TOP, _TROUSERS, _FAR_TROUSERS, _HAIR = 0.88, 0.56, 0.72, 0.84
# The third of the trunk that each name darkens, from the seat upwards.
PATCHES = {"buttocks": 0, "tummy": 1, "back": 2, "chest": 2, "shoulder_blades": 2}


class Figure:
    """One person in one pose, as one camera sees them."""

    def __init__(self, body: Skeleton, camera: Camera, female: bool, heavy: bool) -> None:
        self.body, self.camera, self.female, self.heavy = body, camera, female, heavy
        self.works = set(body.frame.get("works", ()))
        self._haloed: list[Sequence[Ball]] = []

    def layers(self, ankle_weights: bool = False) -> list[Layer]:
        """Draws the trunk and each limb."""
        depth = self.camera.depth(self.body.at("hip"))
        seat, *trunk = self._trunk()
        # The seat's outline goes under the legs, so that the trousers are all one piece.
        layers = [(depth - 4, [seat]), (depth, trunk + self._head())]
        one_leg = [side for side in SIDES if self._working(side, "leg", "thigh", "shin")]
        for index, side in enumerate(SIDES):
            weighted = ankle_weights and side in (one_leg or SIDES)
            layers += [self._leg(side, weighted), self._arm(side, index)]
        # A halo goes behind the whole body, or it would cut its limb off.
        rings = ((DARK, 4), (WHITE, 3))
        halo = [self._blob(part, shade, None, by) for shade, by in rings for part in self._haloed]
        return [(depth - 100, halo), *layers]

    def ghost(self, start: Skeleton) -> list[Mark]:
        """Draws faintly where each limb that has moved was before."""
        marks = []
        for side in SIDES:
            for kind, radii in (("leg", (7.5, 6, 4.5)), ("arm", (4.5, 3.8, 3.2))):
                joints = start.limb(side, kind)
                if length(joints[2] - self.body.limb(side, kind)[2]) > 8:
                    balls = list(zip(joints, radii, strict=True))
                    if kind == "leg":
                        marks.append(self._blob(start.shoe(side), WHITE, MID))
                    marks += self._joined(balls[:2], balls[1:], WHITE, WHITE, MID)
        return marks

    def _working(self, side: str, *parts: str) -> bool:
        return any(f"{side}_{part}" in self.works for part in parts)

    def _blob(
        self, balls: Sequence[Ball], fill: float, edge: float | None = BLACK, grow: float = 0
    ) -> Mark:
        discs = ((self.camera.page(centre), radius + grow) for centre, radius in balls)
        return Mark(shapes.hull(*discs), fill, edge)

    def _joined(
        self,
        first: Sequence[Ball],
        second: Sequence[Ball],
        fill: float,
        second_fill: float,
        edge: float = BLACK,
    ) -> list[Mark]:
        """Draws two parts, and paints out the seam between them."""
        parts = [self._blob(first, fill, edge), self._blob(second, second_fill, edge)]
        return [*parts, self._blob(first, fill, None, -OUTLINE / 2)]

    def _leg(self, side: str, weighted: bool) -> Layer:
        hip, knee, ankle = self.body.limb(side, "leg")
        more, up = 1.5 * self.heavy, unit(knee - ankle)
        thigh = [(hip, 8 + more), (knee, 6 + more)]
        shin = [(knee, 6 + more), (ankle + 6 * up, 4.3 + more / 2)]
        nearer = self.camera.depth(hip - self.body.at("hip"))
        cloth = _FAR_TROUSERS if nearer < -4 else _TROUSERS
        parts = {"thigh": thigh, "shin": shin, "foot": self.body.shoe(side)}
        marked = [name for name in parts if self._working(side, "leg", name)]
        self._haloed += [parts[name] for name in marked]
        marks = [self._blob(parts["foot"], INK if marked == ["foot"] else WHITE)]
        foot = self.body.feet[side]
        if abs(self.camera.depth(foot[:, Y])) < 0.3:
            sole = [(ankle + foot @ vector(x, -6, z), 1) for x in (-3, 16) for z in (-3, 3)]
            marks.append(self._blob(sole, BLACK, None))
        fills = [INK if name in marked else cloth for name in ("thigh", "shin")]
        if self.camera.depth(knee - hip) > 15:
            # A lap that points at the viewer keeps its outline, or the figure would seem to stand.
            marks += [self._blob(shin, fills[1]), self._blob(thigh, fills[0])]
        else:
            marks += self._joined(thigh, shin, fills[0], fills[1])
        if weighted:
            marks += props.ankle_weight(*(self.camera.page(ankle + up * far) for far in (7, 15)))
        return self.camera.depth(0.8 * hip + 0.2 * knee) - 0.5, marks

    def _arm(self, side: str, index: int) -> Layer:
        shoulder, elbow, hand = self.body.limb(side, "arm")
        more, along = 1.1 * self.heavy, unit(hand - elbow)
        upper = [(shoulder, 4.8 + more), (elbow, 3.9 + more)]
        lower = [upper[1], (hand - 7 * along, 3 + more / 2)]
        palm = [(hand - 2.5 * along, 3.1), (hand + 2 * along, 3)]
        working, at = self._working(side, "arm"), self.camera.page(hand)
        self._haloed += [upper, lower] if working else []
        held, marks = self.body.frame.get("holds", ("", ""))[index], []
        if held == "fingertip":
            palm = [(centre + vector(0, 7), radius) for centre, radius in palm]
            lower[1] = (lower[1][0] + vector(0, 6), lower[1][1])
            marks.append(Mark(shapes.hull((at + 2 + 7j, 1.6), (at + 3 - 1.5j, 1.5)), WHITE))
        elif held == "spread":
            way = at - self.camera.page(elbow)
            tips = (way / abs(way) * tip for tip in (3 - 7j, 9 - 4j, 10.5, 9.5 + 3.6j, 7 + 6.4j))
            marks += [
                Mark(shapes.hull((at, 1.5), (at + tip, 1.4)), WHITE, width=0.9) for tip in tips
            ]
        elif held:
            marks += [mark.moved(at) for mark in props.HELD[held]]
        fill = INK if working else _TOP
        skin = [self._blob(palm, INK if self._working(side, "hand") else WHITE)]
        sleeve = self._joined(upper, lower, fill, fill)
        marks += sleeve + skin if self.camera.depth(along) > 0.3 else skin + sleeve
        # An arm is measured from the shoulders' level, as the trunk is from the hips'.
        lean = self.camera.depth(self.body.at("neck") - self.body.at("hip"))
        return self.camera.depth(0.4 * elbow + 0.6 * hand) - min(lean, 0) + 4, marks

    def _trunk(self) -> list[Mark]:
        body, more = self.body, 2.5 * self.heavy

        seat = self._pair("hip", 0, 1, 8, 8.8 + more / 2)
        hem = self._pair("hip", more / 2, 14, 6.5 + more / 2, 9.8 + more)
        waist = self._pair("waist", more, 1, 5 + more / 2, 9.8 + 1.3 * more)
        chest = self._pair("chest", 1 + self.female, 0, 5.5, 10.5 + more)
        top = self._pair("chest", -1, 10.5, 11.5 if self.female else 13, 6.5)
        dark = {PATCHES.get(name) for name in self.works}
        fills = [DARK if n in dark else usual for n, usual in enumerate((_TROUSERS, _TOP, _TOP))]
        marks = [self._blob(seat + hem, fills[0])]
        marks.append(self._blob(seat + hem, fills[0], None, -OUTLINE / 2))
        if 0 in dark:
            marks[1] = self._blob(seat, INK)
        marks += self._joined(hem + waist, waist + chest + top, fills[1], fills[2])
        facing = self.camera.depth(body.chest[:, X])
        if facing > 0.4:
            for up in (-14, -5, 4):
                button = body.at("chest") + body.chest @ vector(11 + more, up)
                marks.append(self._blob([(button, 1.1)], DARK, None))
        return marks

    def _pair(self, joint: str, x: float, y: float, z: float, radius: float) -> list[Ball]:
        axes = self.body.chest if joint == "chest" else self.body.pelvis
        return [(self.body.at(joint) + axes @ vector(x, y, z * out), radius) for out in (1, -1)]

    def _head(self) -> list[Mark]:
        body, camera = self.body, self.camera

        def at(x: float, y: float, z: float = 0) -> Vector:
            return body.at("head") + body.head @ vector(x, y, z)

        def stroke(width: float, *path: tuple[float, float, float]) -> Mark:
            return shapes.line([camera.page(at(*point)) for point in path], width)

        throat = [(body.at("neck"), 4), (at(-1, -6), 4)]
        neck = [self._blob(throat, MID if "neck" in self.works else WHITE)]
        if self.female:
            crown = [(at(-1.5, 2.5, z), 10.4) for z in (-1, 1)]
            hair = [self._blob([(at(-9, 11), 4.8)], _HAIR), self._blob(crown, _HAIR)]
            face = [(at(3, -0.8), 8.3), (at(5, -6), 5.2)]
        else:
            hair = [self._blob([(at(-3, 1.5, z), 8.6) for z in (-2.2, 2.2)], _HAIR)]
            face = [(at(2.6, 3), 8.4), (at(4.6, -5.5), 6)]
        skin = [self._blob([(at(10, 0), 1), (at(12.2, -3), 1.6)], WHITE), self._blob(face, WHITE)]
        facing, across = camera.depth(body.head[:, X]), camera.depth(body.head[:, Z])
        if facing < -0.35:
            return neck + skin + hair[::-1]
        marks = neck + hair + skin
        near = 1 if across > 0 else -1
        for out in (1, -1) if facing > 0.45 else (near,):
            eye = camera.page(at(7.8, 0.4, 3.9 * out))
            marks += [shapes.ring(eye, 3, 0.8), shapes.line([eye, eye + 0.1j], 1.6)]
        if abs(across) > 0.4:
            marks.append(stroke(0.8, (5, 1, 6 * near), (-2, 1.4, 8.5 * near)))
        for cue, radius in (("breath_out", 1.5), ("huff", 3.2)):
            if cue in body.frame.get("cues", ()):
                return [*marks, self._blob([(at(8.5, -7), radius)], INK)]
        if "blow" in body.frame.get("cues", ()):
            return marks  # its sign draws the lips
        smile = [(6.5, -5.6, 3.2 * near), (8.4, -7, 1.2 * near), (8.8, -7, -1.2 * near)]
        if facing > 0.45:
            smile.append((6.5, -5.6, -3.2 * near))
            marks.append(shapes.line([camera.page(at(10, y)) for y in (-2.6, -3.4)], 1.2, LIGHT))
        return [*marks, stroke(0.9, *smile)]
