import base64
import io
import re
from dataclasses import replace

import PIL.Image
import PIL.ImageChops
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtPdf import QPdfDocument
from PySide6.QtSvg import QSvgRenderer
from reportlab.graphics import renderPDF, renderSVG
from reportlab.graphics.shapes import Group
from reportlab.pdfgen.canvas import Canvas

from core.clinical.demands import Demand
from core.clinical.vocabulary import AIDS
from core.prescription.exercises import frames, library
from core.reports.drawings import Likeness, picture, signs
from core.reports.drawings.scene import scene
from core.reports.drawings.shapes import INK, bounds
from core.reports.drawings.skeleton import FOREARM, SHIN, SIDES, THIGH, UPPER_ARM
from core.reports.drawings.space import length
from tests.core.reports import pose_faults as faults

DRAWN = [exercise for key, exercise in library().items() if frames(key)]
each = pytest.mark.parametrize("exercise", DRAWN, ids=lambda e: f"{e.ladder}-{e.key}")

STAND = {"hip": [0, 87], "hands": ["hold"] * 2, "ankles": [[0, 7]] * 2, "props": {"counter": 30}}
SIT = {"hip": [0, 50], "hands": ["lap"] * 2, "ankles": [[40, 7]] * 2, "props": {"chair": 0}}
GOOD = {
    "heel_raise": STAND,
    "knee_straighten": SIT | {"works": ["right_leg"]},
    "free_heel_raise": STAND | {"hands": ["hover"] * 2},
}
WRONG = [
    ("heel_raise", {"hnads": []}, "hnads is unknown"),
    ("heel_raise", {"cues": ["speech"]}, "speech is unknown"),
    ("heel_raise", {"hip": [0, 80], "knees": [[-1, 0], 0]}, r"right knee bend is -\d+"),
    ("heel_raise", {"hands": [[5, 135, 17], "hold"]}, "right elbow bend"),
    ("heel_raise", {"ankles": [[-70, 50], [0, 7]]}, "right hip bend is -"),
    ("heel_raise", {"ankles": [[0, 70, 85], [0, 7]]}, "right hip opening"),
    ("heel_raise", {"hands": [[-59, 135], "hold"]}, "right shoulder reach behind"),
    ("heel_raise", {"toes": [70, 0]}, "right ankle lift is 70"),
    ("heel_raise", {"look": 120}, "look is 120, outside"),
    ("heel_raise", {"arch": 60}, "arch is 60, outside"),
    ("heel_raise", {"hip": [0, 97]}, "left_ankle is 10.0 cm out of reach"),
    ("heel_raise", {"ankles": [[0, 12]] * 2}, "5.0 cm off the ground"),
    ("heel_raise", {"hip": [0, 82], "ankles": [[0, 2]] * 2}, "5.0 cm into the ground"),
    ("heel_raise", {"hands": ["hover"] * 2}, "no UNSUPPORTED tag"),
    ("free_heel_raise", {"hands": ["hold"] * 2}, "tagged UNSUPPORTED"),
    ("heel_raise", {"ankles": [[45, 30], [0, 7]]}, "right_ankle is .* into the counter"),
    ("heel_raise", {"view": "back"}, "the view is back"),
    ("heel_raise", {"hands": ["up", "hold"]}, "no OVERHEAD tag"),
    ("heel_raise", {"bands": [["hip", "neck"]]}, "a band is drawn"),
    ("knee_straighten", {"hip": [0, 53]}, "3.0 cm above the seat"),
    ("knee_straighten", {"lean": 30}, "no DEEP_HIP_FLEXION tag"),
    ("knee_straighten", STAND, "the frames are seated, standing"),
]


def found(exercise, posed):
    return "\n".join(fault for check in faults.CHECKS for fault in check(exercise, posed))


def svg(key, likeness=None, **options):
    return renderSVG.drawToString(picture(library()[key], 235, likeness or Likeness(), **options))


def in_qt(drawing):
    image = QImage(int(drawing.width), int(drawing.height), QImage.Format.Format_RGB32)
    image.fill(0xFFFFFF)
    painter = QPainter(image)
    QSvgRenderer(renderSVG.drawToString(drawing).encode()).render(painter)
    painter.end()
    return image


def test_every_exercise_has_frames():
    assert [key for key in library() if not frames(key)] == []


@pytest.mark.slow
@each
def test_the_pose_is_sound(exercise):
    if report := found(exercise, frames(exercise.key)):
        pytest.fail(report, pytrace=False)


@each
def test_limbs_keep_their_lengths(exercise):
    for _, body in faults.bodies(frames(exercise.key)):
        for side in SIDES:
            for kind, bones in (("arm", (UPPER_ARM, FOREARM)), ("leg", (THIGH, SHIN))):
                root, joint, end = body.limb(side, kind)
                assert (length(joint - root), length(end - joint)) == pytest.approx(bones, abs=0.1)


@pytest.mark.parametrize(("key", "change", "complaint"), WRONG)
def test_a_wrong_pose_is_caught(key, change, complaint):
    exercise, good = library()[key], GOOD[key]
    assert not found(exercise, [good])
    posed = [good | change] if Demand.UNSUPPORTED in exercise.demands else [good, good | change]
    assert re.search(complaint, found(exercise, posed))


def test_an_unmarked_side_is_caught():
    assert "names no right_ or left_ part" in found(library()["knee_straighten"], [SIT])


@pytest.mark.slow
@each
@pytest.mark.parametrize(
    "likeness", [Likeness(), Likeness(False, True, "rollator")], ids=["a", "b"]
)
def test_a_drawing_fills_its_box_and_stays_inside(exercise, likeness):
    for width, height, small in ((235, 235 * 5 / 7, False), (60, 60, True)):
        drawing = picture(exercise, width, likeness, "left", True, small)
        assert (drawing.width, drawing.height) == pytest.approx((width, height))
        left, bottom, right, top = Group(*drawing.getContents()[1:]).getBounds()
        assert 0 < left < right < width
        assert 0 < bottom < top < height
        assert max((right - left) / width, (top - bottom) / height) > 0.85


@pytest.mark.slow
def test_drawings_are_distinct_wordless_and_printable():
    seen = {}
    for exercise in DRAWN:
        source = svg(exercise.key)
        assert "<text" not in source
        assert seen.setdefault(source, exercise.key) == exercise.key
        assert renderPDF.drawToString(picture(exercise, 235, Likeness())).startswith(b"%PDF")


@pytest.mark.parametrize(
    ("view", "side", "on_page_right"),
    [
        ("back", "right", True),
        ("back", "left", False),
        ("front", "right", False),
        ("front", "left", True),
    ],
)
def test_the_true_side_is_marked(view, side, on_page_right, monkeypatch):
    frame = STAND | {"view": view, "works": ["right_leg"], "props": {}, "hands": ["hang"] * 2}
    monkeypatch.setattr("core.prescription.exercises.frames", lambda _: [frame])
    exercise = replace(library()["side_leg_lift"], key=f"seen from the {view}")
    shapes = picture(exercise, 200, Likeness(), side).getContents()
    black = [s for s in shapes if getattr(s, "fillColor", None) and s.fillColor.red == INK]
    assert {shape.points[0] > 100 for shape in black} == {on_page_right}


def test_mirrored_frames_still_read_from_left_to_right():
    shapes = picture(library()["knee_straighten"], 200, Likeness(), "left").getContents()[1:]
    assert shapes[0].getBounds()[2] < shapes[-2].getBounds()[2]


def test_only_a_held_exercise_has_a_stopwatch():
    held = library()["knee_hold"]
    timed = replace(held, hold=0, unit=library()["plank"].unit)
    marks = [
        len(picture(e, 235, Likeness()).getContents()) for e in (held, timed, replace(held, hold=0))
    ]
    assert marks[0] == marks[1] == marks[2] + len(signs.BADGES["hold"])


def test_a_thumbnail_keeps_the_shoe_prints():
    posed = frames("heel_toe_stand")
    both, alone = (scene(f, True, False, "", "", False, False, True) for f in (posed, posed[:1]))
    assert bounds(both)[1].real > bounds(alone)[1].real


def test_an_aid_is_parked_on_the_persons_side_of_a_wall():
    posed = frames("wall_stand")
    parked, bare = (scene(posed, True, False, a, "", False, False, False) for a in ("frame", ""))
    assert bounds(parked)[0].real == bounds(bare)[0].real


def test_the_figure_follows_the_patient():
    likenesses = [Likeness(female, heavy) for female in (True, False) for heavy in (True, False)]
    assert len({svg("heel_raise", likeness) for likeness in likenesses}) == 4
    assert svg("knee_straighten", loaded=True) != svg("knee_straighten")
    assert svg("ankle_pump", loaded=True) == svg("ankle_pump")


@pytest.mark.parametrize("aid", AIDS)
def test_an_aid_is_shown_only_where_it_matters(aid):
    keys = ("knee_straighten", "sit_to_stand", "bridge")
    shown = [key for key in keys if svg(key, Likeness(aid=aid)) != svg(key)]
    assert shown == ["knee_straighten" if aid == "wheelchair" else "sit_to_stand"]


def test_a_clinics_photo_is_fitted_and_a_broken_one_is_replaced():
    jpeg = io.BytesIO()
    PIL.Image.new("RGB", (300, 600), "red").save(jpeg, "JPEG")
    own = replace(library()["bridge"], ladder="", photo=base64.b64encode(jpeg.getvalue()).decode())
    drawing = picture(own, 140, Likeness())
    assert drawing.getContents()[-1].getBounds() == pytest.approx((45, 0, 95, 100))
    assert renderPDF.drawToString(drawing).startswith(b"%PDF")
    assert in_qt(drawing).pixelColor(70, 50).green() < 20
    none, broken = (picture(replace(own, photo=text), 140, Likeness()) for text in ("", "AAAA"))
    assert renderSVG.drawToString(none) == renderSVG.drawToString(broken)


def test_a_document_prints_the_same_picture_as_the_shapes(tmp_path):
    drawing = picture(library()["no_push_stand"], 235, Likeness())
    canvas = Canvas(str(tmp_path / "both.pdf"), (drawing.width, drawing.height))
    drawing.drawOn(canvas, 0, 0)
    canvas.showPage()
    renderPDF.draw(drawing, canvas, 0, 0)
    canvas.save()
    (document := QPdfDocument()).load(str(tmp_path / "both.pdf"))
    pages = []
    for page in (0, 1):
        image = document.render(page, QSize(235, 168))
        pixels = PIL.Image.frombytes("RGBA", (235, 168), bytes(image.constBits()))
        paper = PIL.Image.new("RGBA", pixels.size, "white")
        pages.append(PIL.Image.alpha_composite(paper, pixels).convert("L"))
    assert pages[0].getextrema() == (0, 255)
    assert PIL.ImageChops.difference(*pages).getextrema()[1] < 40


def test_qt_draws_a_picture():
    image = in_qt(picture(library()["knee_straighten"], 84, Likeness(), small=True))
    dark = sum(image.pixelColor(x, y).red() < 80 for x in range(84) for y in range(84))
    assert 200 < dark < 2000
