import re
from collections import Counter

import pytest
from reportlab.graphics import renderPDF, renderSVG

from core.clinical.precautions import Demand
from core.prescription.exercises import Kind, frames, library
from core.reports.drawings import drawing
from core.reports.drawings.figure import Pose
from core.reports.drawings.props import SEAT, STEP, WORKTOP

ALL = list(library().values())
each = pytest.mark.parametrize("exercise", ALL, ids=lambda exercise: exercise.key)


def sentences(exercise):
    return [*exercise.steps, exercise.easier, exercise.harder]


def syllables(word):
    sounded = re.sub(r"(?<=[^aeiouyl])e$|(?<=[^aeiouyscgx])es$", "", word.lower())
    return max(1, len(re.findall("[aeiouy]+", sounded)))


def grade(lines):
    """Flesch-Kincaid."""
    words = re.findall("[A-Za-z]+", " ".join(lines))
    return 0.39 * len(words) / len(lines) + 11.8 * sum(map(syllables, words)) / len(words) - 15.59


def poses(exercise):
    return [(Pose.of(f), f["props"]) for f in frames(exercise.key) if "prints" not in f]


def holds(hand, prop, x):
    across = hand.real - x
    on_worktop = WORKTOP <= hand.imag <= WORKTOP + 6
    return {
        "counter": on_worktop and 0 <= across <= 26,
        "long_counter": on_worktop and abs(across) <= 54,
        "wall": -6 <= across <= 0,
        "armchair": -15 <= across <= 28 and 62 <= hand.imag <= 70,
        "stair": -12 <= across <= 50 and abs(hand.imag - 101 - across / 3) <= 5,
    }.get(prop, False)


def test_the_library_is_large_and_leads_with_sit_to_stand():
    assert len(ALL) >= 32
    assert ALL[0].key == "sit_to_stand"
    assert len({exercise.name for exercise in ALL}) == len(ALL)


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("kind", Kind)
def test_each_kind_has_several_at_each_level(kind, level):
    assert sum(e.kind is kind and e.level == level for e in ALL) >= 3


@pytest.mark.parametrize("ruled_out", [{demand} for demand in Demand] + [set(Demand)])
def test_the_frailest_patient_keeps_a_plan_whatever_is_ruled_out(ruled_out):
    left = [e for e in ALL if e.level == 1 and not e.demands & ruled_out]
    kinds = Counter(e.kind for e in left)
    assert kinds[Kind.STRENGTH] >= 4
    assert kinds[Kind.BALANCE] >= 2
    assert kinds[Kind.FLEXIBILITY] >= 3
    assert {e.region for e in left if e.kind is Kind.STRENGTH} == {"legs", "arms", "trunk"}


@pytest.mark.parametrize("level", [1, 2, 3])
def test_supported_standing_balance_at_each_level(level):
    standing = [e for e in ALL if e.kind is Kind.BALANCE and e.level == level and not e.seated]
    assert sum(e.demands == {Demand.WEIGHT_BEARING} for e in standing) >= 2


def test_osteoporosis_keeps_back_extension():
    exercise = library()["back_extension"]
    assert not exercise.demands | exercise.harder_demands


@each
def test_fields_fit_the_page(exercise):
    assert len(exercise.name) <= 24
    assert exercise.region in {"legs", "arms", "trunk"}
    assert exercise.level in {1, 2, 3}
    assert exercise.unit in {"times", "seconds", "steps"}
    assert len(exercise.steps) in {2, 3}
    assert max(map(len, exercise.steps)) <= 60
    assert max(len(exercise.easier), len(exercise.harder)) <= 55


@each
def test_words_are_plain_and_leave_the_dose_to_the_plan(exercise):
    assert grade(sentences(exercise)) <= 6
    for sentence in sentences(exercise):
        assert re.fullmatch(r"[A-Z][a-z ,]+\.", sentence)
        assert not re.search(r"\b(two|three|five|ten|twice|times|seconds?|minutes?)\b", sentence)


def test_the_grade_rejects_jargon():
    assert grade(["Maintain lumbar alignment during eccentric contraction."]) > 6


@each
def test_demands_match_the_words(exercise):
    words = " ".join(exercise.steps)
    if not exercise.seated or re.search("under your feet|heel on the floor", words):
        assert Demand.WEIGHT_BEARING in exercise.demands
    if re.search("(lean|reach) forward", words):
        assert Demand.SPINAL_FLEXION in exercise.demands
    if not exercise.seated and re.search("above the counter|Cross your arms", exercise.harder):
        assert Demand.UNSUPPORTED in exercise.harder_demands
    assert not exercise.demands & exercise.harder_demands
    assert exercise.needs_band == ("band" in words)


@each
def test_the_drawing_matches_the_tags(exercise):
    drawn = poses(exercise)
    assert exercise.seated == all(pose.hip[1] < 60 for pose, _ in drawn)
    assert exercise.needs_band == any(pose.band for pose, _ in drawn)
    if not exercise.seated:
        supported = all(
            any(holds(pose.arm(side)[2], *prop) for side in (0, 1) for prop in props.items())
            for pose, props in drawn
        )
        assert supported == (Demand.UNSUPPORTED not in exercise.demands)


@each
def test_feet_are_on_the_floor_and_hips_on_the_seat(exercise):
    for pose, props in poses(exercise):
        lowest = min(point.imag for side in (0, 1) for point in pose.shoe(side))
        floors = [0, STEP] if "stair" in props else [0]
        assert min(abs(lowest - floor) for floor in floors) <= 1.5
        if pose.hip[1] < 60:
            assert pose.hip[1] - SEAT == pytest.approx(9, abs=1)
            assert abs(pose.hip[0]) <= 22


@each
@pytest.mark.parametrize("width", [175, 420])
def test_a_drawing_fills_its_box_and_stays_inside(exercise, width):
    picture = drawing(exercise.key, width)
    assert (picture.width, picture.height) == pytest.approx((width, width * 5 / 7))
    left, bottom, right, top = picture.contents[0].getBounds()
    assert 0 < left < right < width
    assert 0 < bottom < top < picture.height
    assert top - bottom > 0.6 * picture.height


def test_drawings_are_distinct_wordless_and_printable():
    pictures = [drawing(key, 175) for key in library()]
    sources = {renderSVG.drawToString(picture) for picture in pictures}
    assert len(sources) == len(pictures)
    assert not any("<text" in source for source in sources)
    assert all(renderPDF.drawToString(picture).startswith(b"%PDF") for picture in pictures)


def test_a_hand_out_of_reach_is_refused():
    pose = Pose(hip=[0, 87], hands=[[90, 135]] * 2, ankles=[[0, 7]] * 2)
    with pytest.raises(ValueError, match="out of the limb's reach"):
        pose.arm(0)
