"""The library's tags agree with its words, and leave something for every patient."""

import re
from collections import Counter

import pytest

from core.clinical.demands import Demand
from core.clinical.fields import FIELDS
from core.prescription.exercises import (
    TOP_LEVEL,
    Equipment,
    ExerciseKind,
    Position,
    exercise_from,
    ladders,
    library,
)

ALL = list(library().values())
each = pytest.mark.parametrize("exercise", ALL, ids=lambda exercise: exercise.key)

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
    r"\bband\b": "resistance",
    r"(hold|with) the band": "arm_loading",
    r"\ba weight\b": "resistance free_weights arm_loading",
    # The legs do the work in the phrases that are left out.
    r"(?<!no )\bpush\b(?! through your heels| back up)": "arm_loading",
    r"(?<!no push or )\bpull\b(?! your toes)|hold that ankle|hands (flat )?on a wall": (
        "arm_loading"
    ),
    r"(your|both|empty) hands|your arms|each hand|(other|free) arm(?! rest)": "both_arms",
    r"above your head|forward and up": "overhead",
    r"(arms|hands) wide|reach out to the side|round your back|on your low back": "wide_reach",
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
    r"(light|firm) bump|\b(jump|hop)\b": "impact",
}


def demands(names):
    return set(map(Demand, names.split()))


def syllables(word):
    sounded = re.sub(r"(?<=[^aeiouyl])e$|(?<=[^aeiouyscgx])es$", "", word.lower())
    return max(1, len(re.findall("[aeiouy]+", sounded)))


def grade(lines):
    """Flesch-Kincaid."""
    words = re.findall("[A-Za-z]+", " ".join(lines))
    return 0.39 * len(words) / len(lines) + 11.8 * sum(map(syllables, words)) / len(words) - 15.59


def test_the_library_is_large_and_keeps_what_signed_plans_name():
    assert len(ALL) >= 120
    assert set(SIGNED_PLANS_NAME.split()) <= set(library())
    assert len({exercise.name for exercise in ALL}) == len(ALL)
    assert sum(len(ladder.rungs) for ladder in ladders().values()) == len(ALL)


@pytest.mark.parametrize("ladder", ladders().values(), ids=lambda ladder: ladder.key)
def test_a_ladder_never_gets_easier(ladder):
    levels = [rung.level for rung in ladder.rungs]
    assert levels == sorted(levels)
    assert 0 <= levels[0] <= levels[-1] <= TOP_LEVEL


@pytest.mark.parametrize("field", ["position", "demands", "equipment"])
def test_a_forgotten_tag_is_refused(field):
    table = dict(vars(library()["sit_to_stand"]))
    del table[field]
    with pytest.raises(KeyError, match=field):
        exercise_from(table)


def test_the_frailest_patient_keeps_a_plan_with_every_demand_ruled_out():
    kinds = Counter(e.kind for e in ALL if e.level <= 1 and not e.demands)
    assert kinds[ExerciseKind.STRENGTH] >= 4
    assert kinds[ExerciseKind.BALANCE] >= 2
    assert kinds[ExerciseKind.FLEXIBILITY] >= 1


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_a_restriction_bars_what_is_unsafe_and_keeps_what_is_useful(restriction):
    ruled_out, must_go, must_stay = RESTRICTIONS[restriction]
    barred = {e.key for e in ALL if e.demands & demands(ruled_out)}
    assert set(must_go.split()) <= barred
    assert set(must_stay.split()) <= set(library()) - barred


def test_the_one_arm_curl_is_never_asked_of_the_other_arm():
    assert not library()["one_arm_curl"].each_side


@each
def test_words_are_plain_and_leave_the_dose_to_the_plan(exercise):
    assert len(exercise.name) <= 26
    assert len(exercise.steps) in {2, 3}
    assert grade(exercise.steps) <= 6
    for sentence in exercise.steps:
        assert re.fullmatch(r"[A-Z][a-z ,]{,64}\.", sentence)
        assert not re.search(r"\b(two|three|five|ten|twice|times|seconds?|minutes?)\b", sentence)


def test_the_grade_rejects_jargon():
    assert grade(["Maintain lumbar alignment during eccentric contraction."]) > 6


@each
def test_the_tags_agree_with_each_other(exercise):
    on_feet = exercise.position in {Position.STANDING, Position.WALKING}
    assert (exercise.demands >= demands("standing weight_bearing")) == on_feet
    assert (Demand.FLOOR in exercise.demands) == (exercise.position is Position.FLOOR)
    assert exercise.unit != "steps" or Demand.WALKING in exercise.demands
    assert (Demand.FREE_WEIGHTS in exercise.demands) == (exercise.load is Equipment.HAND_WEIGHTS)
    assert (Equipment.BAND in exercise.equipment) == (exercise.load is Equipment.BAND)
    assert (Equipment.STAIRS in exercise.equipment) == (Demand.STAIRS in exercise.demands)
    assert Demand.SQUAT in exercise.demands or not re.search("squat|lunge", exercise.name.lower())
    assert not exercise.test or exercise.test in FIELDS


@each
def test_demands_match_the_words(exercise):
    words = " ".join(exercise.steps).lower()
    for pattern, needed in WORDS.items():
        if re.search(pattern, words):
            assert demands(needed) <= exercise.demands, pattern
    assert (Equipment.BAND in exercise.equipment) == ("band" in words)
    if Demand.CHAIR_RISE in exercise.demands and "hips above" not in words:
        assert Demand.DEEP_HIP_FLEXION in exercise.demands


@pytest.mark.parametrize("pattern", WORDS)
def test_each_word_check_finds_something(pattern):
    assert any(re.search(pattern, line.lower()) for e in ALL for line in e.steps)
