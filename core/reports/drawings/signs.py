"""Draws the signs for what a pose cannot show: time, speed, breath, speech and inner effort."""

import cmath
import math

from core.reports.drawings import shapes
from core.reports.drawings.shapes import DARK, INK, MID, WHITE, Mark, hull, line, points


def _solid(*discs: shapes.Disc, fill: float = INK) -> Mark:
    return Mark(hull(*discs), fill, None)


def _die(number: int, at: complex, half: float = 5) -> list[Mark]:
    pips = {1: [0j], 2: [-0.5 - 0.5j, 0.5 + 0.5j], 3: [-0.55 - 0.55j, 0j, 0.55 + 0.55j]}[number]
    face = Mark([at + half * (1 + 1j) * 1j**corner for corner in range(4)], WHITE, width=0.9)
    return [face, *(_solid((at + half * pip, half / 4)) for pip in pips)]


def _house(x: float, high: float) -> Mark:
    return Mark(points([x - 5, -7, x + 5, -7, x + 5, high, x, high + 6, x - 5, high]), MID)


# Each fits within BADGE of 0, and stands in a clear place near the head.
BADGE = 19
BADGES = {
    "hold": [
        line([11j, 16j], 2.4),
        line([-3.5 + 16j, 3.5 + 16j], 2.6),
        Mark(hull((-1j, 13)), WHITE, width=2),
        Mark(
            [-1j, *(cmath.rect(10.5, math.pi * n / 12) - 1j for n in range(6, -3, -1))], MID, None
        ),
        line([8j, -1j, 7 - 5j], 1.8),
    ],
    "fast": [  # a hare
        _solid((-3 - 2j, 5.5), (6 - 1j, 4.5)),
        _solid((11 + 4j, 3.6), (16 + 2.5j, 1.8)),
        *(_solid((10 + 6j, 1), (tip, 1.8)) for tip in (1 + 14j, 7 + 16j)),
        _solid((-9 + 2j, 2.2)),
        line([-4 - 4j, -9 - 8j, -16 - 9j], 2.8, INK),
        line([7 - 3j, 12 - 6j, 17 - 6j], 2.2, INK),
        _solid((12.5 + 4.6j, 0.8), fill=WHITE),
        *(line([-20 + y, -13 + y], 1) for y in (-4j, 0j, 4j)),
    ],
    "slow": [  # a snail
        line([-17 - 9j, 9 - 9j, 13 - 2j], 4.4, INK),
        *(line([13 - 2j, tip], 1.2) for tip in (11 + 7j, 18 + 6j)),
        Mark(hull((-3 + 2j, 10)), WHITE),
        line([-3 + 2j + cmath.rect(n / 3, n / 2.4) for n in range(30)]),
    ],
    "fingertip": [
        Mark(hull((0j, BADGE)), WHITE, DARK, 1),
        line([-11 - 13j, 11 - 13j], 3, MID),
        line([-12 + 11j, -3 + 6j], 8, MID),
        Mark(hull((-3 + 7j, 5), (4 + 7j, 5)), WHITE),
        *(Mark(hull((x + 4j, 1.7), (x + 0j, 1.7)), WHITE, width=1) for x in (-4, -0.6, 2.8)),
        Mark(hull((6.6 + 5j, 2), (6.6 - 9.5j, 1.9)), WHITE),
        _solid((-3 + 7j, 4.2), (4 + 7j, 4.2), (6.6 + 3j, 1.3), fill=WHITE),
    ],
}
_LIPS = points([0.5, 1, 4, 0.9, 5, -0.2, 2, -1.2, 5, -2.2, 4, -3.3, 0, -3])
_SAID = {
    "count": [*_die(1, -13), *_die(2, 0), *_die(3, 13)],
    "count_down": [
        *_die(3, -19 + 3j, 7.5),
        *_die(2, -2 - 6j, 7),
        *_die(1, 14 - 12j, 6),
        *shapes.arrow([-5 + 16j, 27 + 0j]),
    ],
    "name_things": [  # an apple and a fish
        *(_solid((x - 1j, 4.8)) for x in (-14, -11)),
        line([-12.5 + 2j, -12 + 6j, -9 + 8j], 1.5),
        _solid((3, 1), (10, 4.6), (17, 1.2)),
        Mark(points([4, 0, -2, 5, -2, -5]), INK, None),
        _solid((13.5 + 1j, 0.9), fill=WHITE),
    ],
    "name_towns": [_house(-12, 0), _house(0, 4), _house(12, 0)],
}


def at_mouth(name: str, mouth: complex, way: complex) -> list[Mark]:
    """Draws a breath or a speech bubble at a mouth that faces `way`. Other cues draw nothing."""
    if name in _SAID:
        radius = max(13, shapes.bounds(_SAID[name])[1].imag + 7)
        centre = mouth + (23 + radius) * way + 17j
        tail = Mark([mouth + 6 * way, centre - 16 * way, centre - 10j], WHITE)
        bubble = Mark(hull((centre - 11, radius), (centre + 11, radius)), WHITE)
        return [tail, bubble, *(mark.moved(centre) for mark in _SAID[name])]
    if name == "huff":
        puffs = [(mouth + way * at, 6.5) for at in (31, 37 + 7j, 37 - 7j, 45 + 5j, 45 - 5j)]
        cloud = [Mark(hull(puff), WHITE, width=2.4) for puff in puffs]
        cloud += [_solid(puff, fill=WHITE) for puff in (*puffs, (mouth + 39 * way, 6))]
        return cloud + [
            line([mouth + way * (6 + y), mouth + way * (21 + 3 * y)]) for y in (2j, -2j)
        ]
    if name == "blow":
        lips = line([mouth + way * at for at in _LIPS], 0.9)
        air = [mouth + way * complex(far, 1.1 * math.sin(far / 2.5) - 1) for far in range(9, 64)]
        head = [mouth + way * corner for corner in (70 - 1j, 63 + 1.6j, 63 - 3.6j)]
        return [lips, line(air, 1.2), Mark(head, INK, None)]
    if name not in ("breath_in", "breath_out"):
        return []
    # Air is thin and wavy, so that it is not taken for the arrow of a movement.
    marks, inward = [], name == "breath_in"
    for ray in (way * (1 + spread) for spread in (-0.42j, 0, 0.42j)):
        air = [ray * complex(far, 1.3 * math.sin(far / 1.9)) for far in range(13, 31)]
        tip, along = (3j + 7 * ray, -ray) if inward else (37 * ray, ray)
        marks.append(line([mouth + 3j * inward + point for point in air], 1.2))
        head = [mouth + tip + along * corner for corner in (0, -6.5 + 2.4j, -6.5 - 2.4j)]
        marks.append(Mark(head, INK, None))
    return marks


def pelvic_lift(hip: complex, up: complex) -> list[Mark]:
    """Draws the pelvic floor as a sling, drawn towards the head, which is `up` from the hips."""
    sling = [hip + up * point for point in points([3, -11, -3, -8, -6, 0, -3, 8, 3, 11])]
    return [line(sling, 7, WHITE), line(sling, 4), *shapes.arrow([hip + up, hip + 24 * up])]


def sink(knee: complex) -> list[Mark]:
    """Draws a dotted arrow down to a knee, which sinks by its own weight and is not pushed."""
    dots = [_solid((knee + up, 1.8), fill=DARK) for up in (26j, 32j, 38j)]
    return [*dots, Mark([knee + corner for corner in (13j, 6 + 22j, -6 + 22j)], DARK, None)]


def bump(floor: complex) -> list[Mark]:
    """Draws the burst of a heel that strikes the floor."""
    rays = (cmath.rect(26 if n % 2 else 13, math.tau * n / 20) for n in range(20))
    return [Mark([floor + complex(ray.real, 0.75 * ray.imag) for ray in rays], WHITE, width=1.6)]


def badge(name: str, others: list[Mark], head: complex) -> list[Mark]:
    """Draws a badge in a clear place near the head, by choice one that widens nothing."""
    boxes = [shapes.bounds([mark]) for mark in others]
    low, high = shapes.bounds(others)
    room = BADGE + 2

    def gap(at: complex, low: complex, high: complex) -> float:
        x, y = min(max(at.real, low.real), high.real), min(max(at.imag, low.imag), high.imag)
        return abs(at - complex(x, y))

    def cost(at: complex) -> float:
        return abs(at - head) + 2 * gap(at, low + room * (1 + 1j), high - room * (1 + 1j))

    near = (head + complex(x, y) for x in range(-96, 97, 8) for y in range(-16, 145, 8))
    clear = (at for at in sorted(near, key=cost) if all(gap(at, *box) > room for box in boxes))
    at = next(clear, high + room)
    return [mark.moved(at) for mark in BADGES[name]]
