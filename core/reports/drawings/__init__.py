"""Draws each exercise as one figure, posed by the library, in greys that survive a copier."""

from typing import Any

from reportlab.graphics.shapes import Drawing, Group

from core.prescription import exercises
from core.reports.drawings import props, shapes
from core.reports.drawings.figure import Pose, figure

ASPECT = 7 / 5
_GAP, _MARGIN = 20, 4  # centimetres, like everything before the final scaling


def drawing(key: str, width: float) -> Drawing:
    """Draws the exercise's frames side by side, as large as they fit."""
    scene, edge = Group(), 0.0
    for frame in exercises.frames(key):
        picture = _picture(frame)
        left, _, right, _ = picture.getBounds()
        picture.translate(edge - left, 0)
        if edge and "prints" not in frame:
            scene.add(props.next_frame_mark(edge - _GAP / 2))
        scene.add(picture)
        edge += right - left + _GAP

    left, bottom, right, top = scene.getBounds()
    height = width / ASPECT
    scale = min(width / (right - left + 2 * _MARGIN), height / (top - bottom + 2 * _MARGIN))
    scene.translate((width - scale * (left + right)) / 2, (height - scale * (bottom + top)) / 2)
    scene.scale(scale, scale)
    return Drawing(width, height, scene)


def _picture(frame: dict[str, Any]) -> Group:
    if "prints" in frame:
        return props.footprints(frame["prints"], frame.get("arrows", []))
    furniture = {name: props.FURNITURE[name](x) for name, x in frame.get("props", {}).items()}
    picture = Group(
        *(item for name, item in furniture.items() if name not in props.IN_FRONT_OF_FIGURE),
        figure(Pose.of(frame)),
        *(item for name, item in furniture.items() if name in props.IN_FRONT_OF_FIGURE),
        *(shapes.arrow(shapes.points(path)) for path in frame.get("arrows", [])),
    )
    left, _, right, _ = picture.getBounds()
    picture.add(shapes.line([complex(left - 3, -1), complex(right + 3, -1)], 2))
    return picture
