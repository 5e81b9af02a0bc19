"""Puts the person, the furniture and the arrows of an exercise's frames on one page."""

from collections.abc import Sequence
from typing import Any

from core.reports.drawings import furniture, props, shapes, signs
from core.reports.drawings.figure import Figure, Layer
from core.reports.drawings.shapes import Mark
from core.reports.drawings.skeleton import SIDES, Frame, Skeleton
from core.reports.drawings.space import Camera, X, Y, Z

_GAP = 18  # centimetres between frames


def scene(
    frames: Sequence[Frame],
    female: bool,
    heavy: bool,
    aid: str,
    side: str,
    weights: bool,
    held: bool,
    small: bool,
) -> list[Mark]:
    """Draws the frames in a row, or in a column if they are wide. `aid` is parked, or sat in."""
    shown = [index for index, frame in enumerate(frames) if not frame.get("hidden")]
    posed = [index for index in shown if "prints" not in frames[index]]
    chosen = [index for index in posed if frames[index].get("thumbnail")] or posed
    if small:
        shown = [index for index in shown if index == chosen[-1] or index not in posed]
    # A person's mirror image works the other side, from whichever way they are seen.
    named = [part.partition("_")[0] for frame in frames for part in frame.get("works", ())]
    drawn = next((each for each in named if each in SIDES), "")
    mirrored = bool(drawn) and side in SIDES and side != drawn
    panels = []
    for index in shown:
        frame = frames[index]
        if "prints" in frame:
            arrows, guide = frame.get("arrows", ()), frame.get("line", ())
            panels.append(props.footprints(frame["prints"], arrows, guide, bool(drawn)))
            continue
        figure = Figure(Skeleton(frame), Camera(frame.get("view", "side")), female, heavy)
        # The aid stays at the picture's outer edge.
        parked = aid if index == posed[-1 if mirrored else 0] and not small else ""
        panel = _panel(figure, frames[index - 1], aid == "wheelchair", parked, weights)
        badges = [cue for cue in frame.get("cues", ()) if cue in signs.BADGES]
        if "fingertip" in frame.get("holds", ()) and (small or index == posed[0]):
            badges.append("fingertip")
        if held and (small or index == chosen[-1]):
            badges.append("hold")
        for name in badges:
            panel += signs.badge(name, panel, figure.camera.page(figure.body.at("head")))
        panels.append(panel)
    if mirrored:
        panels = [[mark.mirrored() for mark in panel] for panel in panels]

    sizes = [high - low for low, high in map(shapes.bounds, panels)]
    stacked = len(panels) > 1 and all(size.real > 1.5 * size.imag for size in sizes)
    marks = panels[0]
    for index, panel in zip(shown[1:], panels[1:], strict=True):
        (low, high), (own_low, own_high) = shapes.bounds(marks), shapes.bounds(panel)
        offset = complex(high.real + _GAP - own_low.real)
        chevron = props.next_frame_mark(complex(high.real + _GAP / 2, 0.6 * high.imag))
        if stacked:
            offset = 1j * (low.imag - _GAP - own_high.imag)
            down = [-1j * point for point in props.next_frame_mark(0j).path]
            chevron = chevron._replace(path=down).moved(1j * (low.imag - _GAP / 2))
        marks += [mark.moved(offset) for mark in panel]
        if "prints" not in frames[index]:
            marks.append(chevron)
    return marks


def _panel(figure: Figure, before: Frame, wheeled: bool, parked: str, weights: bool) -> list[Mark]:
    body, camera, frame = figure.body, figure.camera, figure.body.frame
    hip, on_bed = body.at("hip"), "bed" in frame.get("props", {})
    behind: list[Layer] = []
    layers = figure.layers(weights)
    for piece in furniture.pieces(frame.get("props", {}), wheeled):
        depth = camera.depth((piece.start + piece.end) / 2)
        if piece.name in ("towel", "cushion") or (piece.name == "pillow" and not on_bed):
            layers.append((depth - 10, furniture.draw(piece, camera)))  # over any halo
            continue
        if "soft" in piece.uses:
            depth += 500  # it lies on whatever is under it
        elif piece.name in ("bed", "mat") and piece.uses:
            depth += 100 * (not camera.level)
        into = layers if furniture.hides(piece, hip, camera) else behind
        into.append((depth, furniture.draw(piece, camera)))
    for name, place in frame.get("props", {}).items():
        if wheeled and name.endswith("chair"):
            for depth, wheel in furniture.wheels(place, camera):
                (layers if depth > camera.depth(hip) + 10 else behind).append((depth - 12, wheel))
    if frame.get("pillow"):
        right, left = body.at("right_knee"), body.at("left_knee")
        flat = abs(body.pelvis[Y, Z]) > 0.7
        middle = left + 11 * body.pelvis[:, Z] if flat else (right + left) / 2
        layers.append(
            (camera.depth(middle) + 1, props.pillow(camera.page(middle), 1 if flat else 1j))
        )

    marks, person, cues = _in_order(behind), _in_order(layers), frame.get("cues", ())
    if frame.get("ghost"):
        person = figure.ghost(Skeleton(before)) + person
    if "bump" in cues:
        marks += signs.bump(camera.page(body.at("right_ankle") * (1, 0, 1)) - 3)
    for path in frame.get("bands", ()):
        ends = [camera.page(body.at(end)) for end in (path[0], path[-1]) if "hand" in end]
        person += props.band([camera.page(body.at(place)) for place in path], ends)
    facing, up = camera.page(body.head[:, X]), camera.page(body.pelvis[:, Y])
    way = facing / abs(facing) if abs(facing) > 0.3 else 1
    for name in cues:
        person += signs.at_mouth(name, camera.page(body.at("mouth")), way)
    if "pelvic_floor" in cues:
        person += signs.pelvic_lift(camera.page(hip), up / abs(up))
    if "sink" in cues:
        person += signs.sink(camera.page(body.at("right_knee")))
    for path in frame.get("arrows", ()):
        person += shapes.arrow(_arrow_path(path, body, before, camera))
    if parked in props.AIDS:
        marks += _parked(props.AIDS[parked], person, body, camera)
    marks += person
    low, high = shapes.bounds(marks)
    if camera.level:
        return [shapes.line([low.real - 3 - 1j, high.real + 3 - 1j], 2), *marks]
    if on_bed:
        return marks
    far = camera.page(hip * (1, 0, 1)).imag + 12
    floor = [low.real, low.imag - 2, high.real, low.imag - 2, high.real, far, low.real, far]
    return [Mark(shapes.points(floor), shapes.PALE, None), *marks]


def _in_order(layers: list[Layer]) -> list[Mark]:
    return [mark for _, marks in sorted(layers, key=lambda layer: layer[0]) for mark in marks]


def _arrow_path(path: Any, body: Skeleton, before: Frame, camera: Camera) -> list[complex]:
    if isinstance(path, str):
        start, end = camera.page(Skeleton(before).at(path)), camera.page(body.at(path))
        along = (end - start) / (abs(end - start) or 1)
        # The arrow runs beside the joint's path, on the side away from the trunk.
        outward = (start + end) / 2 - camera.page(body.at("waist"))
        aside = along * (1j if (outward / (along or 1)).imag > 0 else -1j)
        start = end - along * max(abs(end - start), 20)
        return [start + 17 * aside, (start + end) / 2 + 22 * aside, end + 17 * aside]
    if isinstance(path[0], int | float):
        return shapes.points(path)
    return [camera.page(body.at(place)) for place in path]


def _parked(aid: list[Mark], person: list[Mark], body: Skeleton, camera: Camera) -> list[Mark]:
    """Stands an aid just behind the person, or beside them if a chair or a wall is there."""
    hip = body.at("hip")
    feet = camera.page(hip * (1, 0, 1))
    backs = (piece for piece in body.pieces if piece.name == "wall" or "sit" in piece.uses)
    if any(piece.start[X] < hip[X] for piece in backs):
        x = feet.real + 22
    else:
        x = shapes.bounds(person)[0].real - 4 - shapes.bounds(aid)[1].real
    return [mark.moved(complex(x, feet.imag)) for mark in aid]
