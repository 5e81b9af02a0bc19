"""Puts the person, the furniture and the arrows of an exercise's frames on one page."""

from collections.abc import Sequence
from typing import Any

from core.reports.drawings import furniture, props, shapes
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
    small: bool,
) -> list[Mark]:
    """Draws the frames in a row, or in a column if they are wide. `aid` is parked, or sat in."""
    shown = [index for index, frame in enumerate(frames) if not frame.get("hidden")]
    if small:
        posed = [index for index in shown if "prints" not in frames[index]]
        shown = ([index for index in shown if frames[index].get("thumbnail")] or posed)[-1:]
    panels = []
    for index in shown:
        frame = frames[index]
        if "prints" in frame:
            panels.append(props.footprints(frame["prints"], frame.get("arrows", ())))
            continue
        figure = Figure(Skeleton(frame), Camera(frame.get("view", "side")), female, heavy)
        parked = aid if index == shown[0] and not small else ""
        panels.append(_panel(figure, frames[index - 1], aid == "wheelchair", parked, weights))
    # A person's mirror image works the other side, from whichever way they are seen.
    sided = (part.partition("_")[0] for frame in frames for part in frame.get("works", ()))
    if side in SIDES and side != next((each for each in sided if each in SIDES), side):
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
    hip = body.at("hip")
    behind: list[Layer] = []
    layers = figure.layers(weights)
    for piece in furniture.pieces(frame.get("props", {}), wheeled):
        depth = camera.depth((piece.start + piece.end) / 2)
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
        layers.append((camera.depth(middle) + 1, props.pillow(camera.page(middle), flat)))

    marks = _in_order(behind)
    if frame.get("ghost"):
        marks += figure.ghost(Skeleton(before))
    marks += _in_order(layers)
    for path in frame.get("bands", ()):
        marks += props.band([camera.page(body.at(place)) for place in path])
    facing = camera.page(body.head[:, X])
    way = facing / abs(facing) if abs(facing) > 0.3 else 1
    for name in frame.get("cues", ()):
        marks += props.cue(name, camera.page(body.at("mouth")), way, camera.page(hip))
    for path in frame.get("arrows", ()):
        marks += shapes.arrow(_arrow_path(path, body, before, camera))
    if parked in props.AIDS:
        marks = _parked(props.AIDS[parked], marks, camera.page(hip * (1, 0, 1))) + marks
    if camera.level:
        low, high = shapes.bounds(marks)
        marks.insert(0, shapes.line([low.real - 3 - 1j, high.real + 3 - 1j], 2))
    return marks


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


def _parked(aid: list[Mark], others: list[Mark], feet: complex) -> list[Mark]:
    """Stands an aid clear of everything else, on whichever side is nearer to the person."""
    (low, high), (own_low, own_high) = shapes.bounds(others), shapes.bounds(aid)
    left = feet.real - low.real <= high.real - feet.real
    x = low.real - 5 - own_high.real if left else high.real + 5 - own_low.real
    return [mark.moved(complex(x, feet.imag)) for mark in aid]
