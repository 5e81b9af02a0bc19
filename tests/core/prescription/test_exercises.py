import cmath
import math
import re
from collections import Counter

import pytest
from reportlab.graphics import renderPDF, renderSVG

from core.clinical.demands import Demand
from core.prescription import exercises
from core.prescription.exercises import ExerciseKind, Position, frames, library
from core.reports.drawings import drawing
from core.reports.drawings.figure import Pose
from core.reports.drawings.props import HIGH_SEAT, SEAT, STEP, WORKTOP

ALL = list(library().values())
each = pytest.mark.parametrize("exercise", ALL, ids=lambda exercise: exercise.key)
SITTING_BELOW = 70  # the height of the hips, in centimetres

SIGNED_PLANS_NAME = """
    sit_to_stand knee_straighten heel_raise band_pull_apart back_extension side_leg_lift
    wall_push_up mini_squat band_row arm_curl step_up back_leg_lift seated_knee_lift split_squat
    counter_push_up overhead_press knee_curl band_chest_press hands_free_stand heel_drop
    feet_together one_leg_stand heel_toe_walk weight_shift heel_toe_stand side_steps
    half_step_stand backward_walk standing_march toe_walk seated_side_reach seated_arm_knee_lift
    heel_walk standing_reach calf_stretch ankle_pump chest_stretch thigh_back_stretch neck_turn
    hip_stretch wall_reach arm_raise inner_thigh_stretch side_stretch thigh_front_stretch
"""
ON_THE_FEET = """
    sit_to_stand high_chair_stand no_push_stand hands_free_stand heel_raise heel_drop mini_squat
    split_squat step_up side_leg_lift back_leg_lift knee_curl wall_push_up counter_push_up
    feet_together half_step_stand heel_toe_stand one_leg_stand weight_shift standing_reach
    standing_march big_steps side_steps backward_walk heel_toe_walk toe_walk heel_walk
    calf_stretch hip_stretch inner_thigh_stretch thigh_front_stretch wall_reach
"""
# For each restriction: the demands that it rules out, what must go and what must stay. The lists
# follow from the restriction in the comment, so a failure is a reason to doubt the tag first.
RESTRICTIONS = {
    # No hip bend past a right angle, knee above the hip, forward lean, crossed legs or twisting.
    "hip precautions": (
        "deep_hip_flexion twisting impact",
        """sit_to_stand hands_free_stand seated_knee_lift seated_arm_knee_lift standing_march
        step_up split_squat band_row thigh_back_stretch thigh_front_stretch heel_toe_stand
        heel_toe_walk heel_drop""",
        """high_chair_stand no_push_stand knee_straighten buttock_squeeze heel_raise side_leg_lift
        weight_shift side_steps ankle_pump""",
    ),
    # No pushing up from a chair, pulling, push-ups, bands, or reaching overhead, wide or behind.
    "sternotomy": (
        "arm_loading overhead wide_reach resistance straining",
        """sit_to_stand high_chair_stand wall_push_up counter_push_up band_pull_apart band_row
        band_chest_press arm_curl one_arm_curl overhead_press back_extension chest_stretch
        arm_raise wall_reach side_stretch seated_side_reach seated_arm_knee_lift standing_reach
        calf_stretch thigh_front_stretch""",
        "no_push_stand knee_straighten heel_raise mini_squat feet_together shoulder_roll",
    ),
    # No gripping or pushing on that side, while walking and leg work go on.
    "broken wrist": (
        "arm_loading both_arms",
        """sit_to_stand high_chair_stand wall_push_up counter_push_up band_pull_apart band_row
        band_chest_press arm_curl overhead_press calf_stretch thigh_front_stretch wall_reach
        back_extension seated_side_reach side_stretch""",
        "no_push_stand heel_raise mini_squat side_leg_lift one_leg_stand side_steps",
    ),
    "one usable arm": (
        "both_arms",
        """wall_push_up counter_push_up band_pull_apart band_row band_chest_press arm_curl
        overhead_press arm_raise seated_side_reach seated_arm_knee_lift thigh_front_stretch""",
        "sit_to_stand one_arm_curl heel_raise side_leg_lift feet_together seated_weight_shift",
    ),
    "seated only": (
        "standing walking floor",
        ON_THE_FEET,
        "band_pull_apart band_row knee_straighten seated_heel_toe_lift seated_weight_shift",
    ),
    "no weight bearing": (
        "weight_bearing",
        ON_THE_FEET + "band_row seated_heel_toe_lift thigh_back_stretch",
        "band_pull_apart arm_curl knee_straighten buttock_squeeze steady_sit ankle_pump",
    ),
    # No bending or twisting of the spine. Work for the back's extensors is wanted.
    "osteoporosis": (
        "spinal_flexion twisting",
        "side_stretch seated_side_reach standing_reach thigh_back_stretch band_row",
        "back_extension shoulder_blade_squeeze sit_to_stand heel_drop step_up one_leg_stand",
    ),
    # No arching of the back.
    "spinal stenosis": (
        "spinal_extension",
        "back_extension back_leg_lift hip_stretch thigh_front_stretch",
        "shoulder_blade_squeeze tummy_brace sit_to_stand seated_knee_lift thigh_back_stretch",
    ),
}
# Words, and the demands that they always bring.
WORDS = {
    r"\bband\b": "resistance arm_loading",
    r"\btins?\b|bottle": "resistance free_weights arm_loading",
    # The legs do the work in the phrases that are left out.
    r"(?<!no )\bpush\b(?! through your heels| back up)": "arm_loading",
    r"(?<!no push or )\bpull\b(?! your toes)|hold that ankle|hands (flat )?on a wall": (
        "arm_loading"
    ),
    r"(your|both|empty) hands|your arms|each hand|(other|free) arm(?! rest)": "both_arms",
    r"above your head|tins up|hands up|forward and up": "overhead",
    r"(arms|hands) wide|reach out|round your back|on your low back": "wide_reach",
    r"under your feet|heel on the floor|lift your heels": "weight_bearing",
    r"\bsteps?\b|\bwalk\b": "walking",
    r"stand up|push up": "chair_rise leg_loading",
    r"bend (your|both) knees|step up": "leg_loading",
    r"lift one knee|knee up|lean forward|step up": "deep_hip_flexion",
    r"(lean|reach) forward|lean (a little|gently)": "spinal_flexion",
    r"\barch\b": "spinal_extension",
    r"heel touching toes|in front of your other toes|behind your other heel": "twisting",
    r"turn your head": "neck_movement",
    r"above the counter|cross your arms and": "unsupported",
    r"\bbump\b": "impact",
}


def demands(names):
    return set(map(Demand, names.split()))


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


def hip_bend(pose, side):
    """Degrees between the thigh and the line of the trunk, in a side view."""
    hip, knee, _ = pose.leg(side)
    return math.degrees(cmath.phase((knee - hip) / -1j)) + pose.lean


def holds(hand, prop, x):
    across = hand.real - x
    on_worktop = WORKTOP <= hand.imag <= WORKTOP + 6
    return {
        "counter": on_worktop and 0 <= across <= 26,
        "long_counter": on_worktop and abs(across) <= 54,
        "wall": -6 <= across <= 0,
        "armchair": -15 <= across <= 28 and 62 <= hand.imag <= 70,
        "high_armchair": -15 <= across <= 28 and 75 <= hand.imag <= 83,
        "stair": -12 <= across <= 50 and abs(hand.imag - 101 - across / 3) <= 5,
    }.get(prop, False)


def test_the_library_is_large_and_leads_with_sit_to_stand():
    assert len(ALL) >= 55
    assert list(library())[:3] == ["sit_to_stand", "high_chair_stand", "no_push_stand"]
    assert [e.key for e in ALL if e.kind is ExerciseKind.STRENGTH][-1] == "pelvic_floor"
    assert set(SIGNED_PLANS_NAME.split()) <= set(library())
    assert len({exercise.name for exercise in ALL}) == len(ALL)


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("kind", ExerciseKind)
def test_each_kind_has_several_at_each_level(kind, level):
    assert sum(e.kind is kind and e.level == level for e in ALL) >= 3


@pytest.mark.parametrize("field", ["position", "demands", "easier_demands", "harder_demands"])
def test_a_forgotten_tag_is_refused(field, monkeypatch):
    table = dict(exercises._read("strength")["sit_to_stand"])
    del table[field]
    monkeypatch.setattr(exercises, "_read", lambda _: {"sit_to_stand": table})
    with pytest.raises(KeyError, match=field):
        library.__wrapped__()


@pytest.mark.parametrize("ruled_out", Demand)
def test_the_frailest_patient_keeps_a_full_plan_without_any_one_demand(ruled_out):
    left = [e for e in ALL if e.level == 1 and ruled_out not in e.demands]
    kinds = Counter(e.kind for e in left)
    assert kinds[ExerciseKind.STRENGTH] >= 4
    assert kinds[ExerciseKind.BALANCE] >= 2
    assert kinds[ExerciseKind.FLEXIBILITY] >= 3
    regions = {e.region for e in left if e.kind is ExerciseKind.STRENGTH}
    assert regions >= {"legs", "trunk"}
    assert ("arms" in regions) == (ruled_out not in demands("arm_loading resistance"))


def test_the_frailest_patient_keeps_a_plan_with_every_demand_ruled_out():
    left = [e for e in ALL if e.level == 1 and not e.demands]
    kinds = Counter(e.kind for e in left)
    assert kinds[ExerciseKind.STRENGTH] >= 4
    assert kinds[ExerciseKind.BALANCE] >= 2
    assert kinds[ExerciseKind.FLEXIBILITY] >= 1
    assert {e.region for e in left if e.kind is ExerciseKind.STRENGTH} >= {"legs", "trunk"}


@pytest.mark.parametrize("level", [1, 2, 3])
def test_supported_standing_balance_at_each_level(level):
    balance = [e for e in ALL if e.kind is ExerciseKind.BALANCE and e.level == level]
    standing = [e for e in balance if Demand.STANDING in e.demands]
    plain = demands("standing weight_bearing walking ankle_movement leg_loading")
    assert sum(e.demands <= plain for e in standing) >= 2


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_a_restriction_bars_what_is_unsafe_and_keeps_what_is_useful(restriction):
    ruled_out, must_go, must_stay = RESTRICTIONS[restriction]
    barred = {e.key for e in ALL if e.demands & demands(ruled_out)}
    assert set(must_go.split()) <= barred
    assert set(must_stay.split()) <= set(library()) - barred


def test_osteoporosis_keeps_every_form_of_back_extension_but_no_full_head_turn():
    ruled_out = demands(RESTRICTIONS["osteoporosis"][0])
    exercise = library()["back_extension"]
    assert not (exercise.demands | exercise.easier_demands | exercise.harder_demands) & ruled_out
    assert library()["neck_turn"].harder_demands & ruled_out


def test_a_deeper_squat_is_not_for_a_new_joint():
    assert library()["mini_squat"].harder_demands >= demands("deep_hip_flexion deep_knee_flexion")


def test_the_one_arm_curl_is_never_asked_of_the_other_arm():
    assert not library()["one_arm_curl"].each_side


@each
def test_fields_fit_the_page(exercise):
    assert len(exercise.name) <= 24
    assert exercise.region in {"legs", "arms", "trunk", "pelvic_floor"}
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
def test_the_position_brings_its_demands(exercise):
    on_feet = exercise.position in {Position.STANDING, Position.WALKING}
    assert (exercise.demands >= demands("standing weight_bearing")) == on_feet
    assert (Demand.FLOOR in exercise.demands) == (exercise.position is Position.FLOOR)
    if exercise.position is Position.WALKING or exercise.unit == "steps":
        assert Demand.WALKING in exercise.demands


@each
def test_demands_match_the_words(exercise):
    words = " ".join(exercise.steps)
    for text, added in [
        (words, frozenset()),
        (exercise.easier, exercise.easier_demands),
        (exercise.harder, exercise.harder_demands),
    ]:
        assert not exercise.demands & added
        for pattern, needed in WORDS.items():
            if re.search(pattern, text.lower()):
                assert demands(needed) <= exercise.demands | added, text
    assert exercise.needs_band == ("band" in words)
    if Demand.CHAIR_RISE in exercise.demands and "hips above" not in words:
        assert Demand.DEEP_HIP_FLEXION in exercise.demands


@pytest.mark.parametrize("pattern", WORDS)
def test_each_word_check_finds_something(pattern):
    assert any(re.search(pattern, line.lower()) for e in ALL for line in sentences(e))


@each
def test_the_drawn_joints_match_the_tags(exercise):
    for pose, _ in poses(exercise):
        for side in (0, 1):
            shoulder, _, hand = pose.arm(side)
            if hand.imag > shoulder.imag + 10:
                assert Demand.OVERHEAD in exercise.demands
            if not pose.side_on and abs(hand.real - shoulder.real) > 35:
                assert Demand.WIDE_REACH in exercise.demands
            if pose.side_on and hip_bend(pose, side) > 92:
                assert Demand.DEEP_HIP_FLEXION in exercise.demands
        if pose.arch:
            assert Demand.SPINAL_EXTENSION in exercise.demands
        if pose.look:
            assert Demand.NECK_MOVEMENT in exercise.demands


@each
def test_the_drawing_matches_the_tags(exercise):
    drawn = poses(exercise)
    sitting = [pose.hip[1] < SITTING_BELOW for pose, _ in drawn]
    assert (exercise.position is Position.SEATED) == all(sitting)
    assert (Demand.CHAIR_RISE in exercise.demands) == (any(sitting) and not all(sitting))
    assert exercise.needs_band == any(pose.band for pose, _ in drawn)
    assert (Demand.FREE_WEIGHTS in exercise.demands) == any(pose.tins for pose, _ in drawn)
    if not all(sitting):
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
        if pose.hip[1] < SITTING_BELOW:
            seat = HIGH_SEAT if props.keys() & {"high_chair", "high_armchair"} else SEAT
            assert pose.hip[1] - seat == pytest.approx(9, abs=1)
            assert abs(pose.hip[0]) <= 22


@pytest.mark.slow
@each
@pytest.mark.parametrize("width", [175, 420])
def test_a_drawing_fills_its_box_and_stays_inside(exercise, width):
    picture = drawing(exercise.key, width)
    assert (picture.width, picture.height) == pytest.approx((width, width * 5 / 7))
    left, bottom, right, top = picture.contents[0].getBounds()
    assert 0 < left < right < width
    assert 0 < bottom < top < picture.height
    assert top - bottom > 0.6 * picture.height


@pytest.mark.slow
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
