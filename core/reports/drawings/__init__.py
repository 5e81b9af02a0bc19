"""Draws each exercise as one figure, posed by the library, in greys that survive a copier."""

from dataclasses import dataclass
from typing import Any

from reportlab.graphics.shapes import Drawing, Group

from core.clinical.chart import Chart
from core.prescription import exercises
from core.prescription.exercises import Exercise
from core.reports.drawings import props, shapes
from core.reports.drawings.figure import Pose, figure

ASPECT = 7 / 5
_GAP, _MARGIN = 20, 4  # centimetres, like everything before the final scaling


@dataclass(frozen=True)
class Likeness:
    """Whom the figure should resemble."""

    female: bool = True
    heavy: bool = False
    aid: str = ""  # a key of vocabulary.AIDS

    @classmethod
    def of(cls, chart: Chart) -> "Likeness":
        """Returns a patient's likeness."""
        aid = str(chart.answers.get("aid", ""))
        return cls(chart.patient.sex != "male", (chart.bmi or 0) >= 30, aid)


def picture(
    exercise: Exercise,
    width: float,
    likeness: Likeness,
    side: str = "",
    loaded: bool = False,
    small: bool = False,
) -> Drawing:
    """Returns an exercise's drawing, or a clinic's own photo.

    `side` is the one that works, and `loaded` adds any ankle weight. A `small` picture is square,
    and has only the frame that says most.
    """
    if not exercise.ladder or not exercises.frames(exercise.key):
        return Drawing(width, width if small else width / ASPECT)
    return drawing(exercise.key, width)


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
