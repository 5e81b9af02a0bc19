"""No exercise, dose or printed line breaks a recorded limit. What each limit forbids is written
here in terms of the plan itself, and not read from the precautions."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.clinical import vocabulary
from core.clinical.conditions import conditions
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.medicines import classes
from core.clinical.written_limits import read_limits
from core.errors import UserError
from core.models.trained import shipped
from core.prescription.aerobic_modes import MODES
from core.prescription.draft import Dose, PrescribedExercise, Stage
from core.prescription.exercises import library
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from core.reports.handout import DRAFT, handout
from core.settings import Settings
from tests.helpers import ago, chart, pdf_pages
from tests.patients import some, wearable_days

ON_FOOT = {"walking", "brisk_walking", "dancing", "jogging"}
NOT_SEATED = set(MODES) - {"seated_exercise"}
UPRIGHT = {"standing", "walking", "floor"}
# For each limit: the positions, the demands and the kinds of aerobic exercise that it forbids.
FORBIDDEN = {
    "seated_only": (UPRIGHT | {"lying"}, {"chair_rise"}, NOT_SEATED),
    "no_weight_bearing": (UPRIGHT, {"weight_bearing", "ankle_weights"}, NOT_SEATED),
    "no_arm_loading": (set(), {"arm_loading", "free_weights"}, {"seated_exercise"}),
    "no_overhead": (set(), {"overhead"}, set()),
    "hip_precautions": (
        {"floor"},
        {"deep_hip_flexion", "twisting", "impact"},
        {"stationary_cycling", "dancing", "jogging"},
    ),
    "no_spinal_bending": (set(), {"spinal_flexion", "spinal_extension", "twisting"}, {"dancing"}),
    "no_resistance": (set(), {"resistance", "free_weights"}, set()),
    "no_squats": (set(), {"squat"}, set()),
    "no_stairs": (set(), {"stairs"}, set()),
    "no_impact": (set(), {"impact"}, {"jogging"}),
    "no_pool": (set(), set(), {"water_exercise"}),
    "no_floor": ({"floor"}, set(), set()),
    "no_aerobic": (set(), set(), set(MODES)),
    "can_stand": (UPRIGHT, {"chair_rise"}, NOT_SEATED),
    "can_walk": ({"walking"}, {"walking"}, ON_FOOT),
    "can_use_bike": (set(), set(), {"stationary_cycling"}),
    "can_use_pool": (set(), set(), {"water_exercise"}),
}
mostly_yes = st.sampled_from([None, True, True, False])
limited_patient = st.builds(
    chart,
    age=st.integers(55, 95),
    regular_exerciser=st.booleans(),
    falls_last_year=st.sampled_from([0, 0, 1, 2]),
    conditions=some(conditions(), 3),
    medications=some(classes(), 2),
    cardiac_event_date=st.sampled_from([None, ago(500)]),
    clearance_date=st.sampled_from([ago(1), ago(1), None]),
    clearance_intensity=st.sampled_from(["light", "moderate", "vigorous"]),
    restrictions=some(vocabulary.RESTRICTIONS, 3),
    max_minutes=st.none() | st.integers(0, 45),
    can_stand=mostly_yes,
    can_walk=mostly_yes,
    can_use_bike=mostly_yes,
    can_use_pool=mostly_yes,
    likes=some(MODES, 4),
    equipment=some(vocabulary.EQUIPMENT, 5),
    goals=some(vocabulary.GOALS, 3),
    chair_stands=st.sampled_from([None, 3, 18]),
    tandem_s=st.sampled_from([None, 10]),
)


def suggested(patient, days=()):
    return suggest(patient, list(days), Limits(), shipped("dose"))


def printed(**given):
    suggestion = suggested(chart(**given))
    pdf = handout(plan_from(suggestion), suggestion, Settings("UTC"), "", DRAFT)
    return " ".join(pdf_pages(pdf))


def assert_keeps_the_limits(plan, patient):
    unable = {name for name in FORBIDDEN if patient.answers.get(name) is False}
    exercises = [
        replace(each.rung(stage), demands=each.demands_in(stage))
        for each in plan.draft.practices
        for stage in each.stages
    ]
    for limit in patient.items("restrictions") | unable:
        positions, demands, modes = FORBIDDEN[limit]
        assert not modes & set(plan.draft.modes), limit
        assert not [e.key for e in exercises if e.position in positions or e.demands & demands]
        assert not (plan.draft.step_goal and "walking" in modes)
    longest = patient.number("max_minutes")
    allowed = Intensity[patient.answers["clearance_intensity"].upper()]
    for week in plan.weeks:
        assert longest is None or week.minutes <= longest
        assert bool(week.minutes) == bool(plan.draft.modes)
        assert week.target.intensity <= allowed or "clearance_date" not in patient.answers
        assert not plan.interim or (week.minutes <= 10 and week.target.rpe_high <= 11)


def test_every_limit_that_can_be_ticked_is_checked_here():
    assert FORBIDDEN.keys() >= vocabulary.RESTRICTIONS.keys()


@pytest.mark.slow
@settings(max_examples=600)
@given(limited_patient, st.integers(0, 90))
def test_no_suggestion_breaks_a_recorded_limit(patient, active_minutes):
    suggestion = suggested(patient, wearable_days(moderate_minutes=active_minutes))
    if suggestion.draft:
        assert_keeps_the_limits(plan := plan_from(suggestion), patient)
        assert len(plan.draft.practices) >= 2


@pytest.mark.slow
@settings(max_examples=600)
@given(
    limited_patient,
    st.builds(Dose, st.integers(1, 7), st.integers(1, 30), st.sampled_from(Intensity)),
    st.sampled_from(list(MODES)),
    st.sampled_from(list(library())),
    st.sampled_from(["stages", "modes", "practices", "step_goal"]),
)
def test_no_edit_breaks_a_recorded_limit(patient, dose, mode, exercise, edited):
    suggestion = suggested(patient)
    edits = {
        "stages": (Stage(4, dose),),
        "modes": (mode,),
        "practices": (PrescribedExercise(exercise, 1, 10, 2),),
        "step_goal": 5000,
    }
    if suggestion.draft:
        try:
            plan = plan_from(suggestion, replace(suggestion.draft, **{edited: edits[edited]}))
        except UserError:
            return
        assert_keeps_the_limits(plan, patient)


@pytest.mark.parametrize(
    ("text", "restrictions", "minutes"),
    [
        ("no pushing with the arms, walk 15 minutes at most", {"no_arm_loading"}, 15),
        ("Avoid lifting. Max 20 min", {"no_arm_loading"}, 20),
        ("Walk no more than 10 mins; no swimming", {"no_pool"}, 10),
        ("NWB left leg", {"no_weight_bearing"}, None),
        ("Non-weight-bearing through the right arm", {"no_arm_loading"}, None),
        ("Seated exercise only", {"seated_only"}, None),
        ("No jogging, jumping or swimming", {"no_impact", "no_pool"}, None),
        ("Walk at least 20 minutes. No hip precautions", set(), None),
        ("Swimming is fine, but no running", {"no_impact"}, None),
        ("No squats. Avoid stairs. No lung disease", {"no_squats", "no_stairs"}, None),
        ("Keep an eye on her mood", set(), None),
    ],
)
def test_what_written_limits_plainly_state(text, restrictions, minutes):
    found = read_limits(text)
    assert (found.restrictions, found.max_minutes) == (restrictions, minutes)


def test_the_paper_keeps_the_limit_that_it_prints():
    limit = "no pushing with the arms, walk 15 minutes at most"
    text = printed(regular_exerciser=True, clearance_date=ago(2), clearance_limits=limit)
    assert limit in text
    assert not re.search("push-ups|Push up|Push on|minutes before", text)
    assert max(map(int, re.findall(r" (\d+) (?:Easy|Steady),", text))) == 15


def test_someone_entered_as_unable_is_never_told_to_walk_or_stand():
    text = printed(walk_4m_s=0, five_rises_s=0, conditions={"spinal_stenosis"}, walking_aid=True)
    assert "Do all your exercise sitting or lying down" in text
    assert not re.search(r"\b(walk|stand)", text, re.IGNORECASE)


def test_a_plan_without_an_aerobic_part_prints_only_its_exercises():
    text = printed(restrictions={"no_aerobic"})
    assert "Tick each day that you do your moves" in text
    assert not re.search("week by week|Walk for|Pulse", text)


def test_a_lifted_limit_ends_and_no_date_ends_one():
    def standing_is_barred(**given):
        found = suggested(chart(fracture_site={"leg"}, fracture_date=ago(400), **given))
        return "standing" in found.screening.ruled_out

    assert standing_is_barred(full_weight_bearing=False)
    assert standing_is_barred(restrictions={"no_weight_bearing"})
    assert not standing_is_barred(restrictions=set())


@pytest.mark.parametrize(
    ("text", "pulse", "ceiling"),
    [
        ("Keep pulse below 100. Walk 15 minutes at most. No stairs.", 99, "vigorous"),
        ("Keep HR <110bpm", 109, "vigorous"),
        ("Max heart rate 95 bpm", 95, "vigorous"),
        ("Heart rate not above 105, moderate exercise only", 105, "moderate"),
        ("Stop if pulse goes over 120", 120, "vigorous"),
        ("Target HR 90-110", 110, "vigorous"),
        ("Stop if the pulse falls below 50", None, "vigorous"),
        ("Usual resting pulse 52", None, "vigorous"),
        ("Keep to 70% of maximum heart rate", None, "vigorous"),
        ("Light exercise only", None, "light"),
        ("Gentle walking", None, "light"),
        ("Light to moderate activity only", None, "moderate"),
        ("Avoid strenuous activity", None, "moderate"),
        ("Light weights only", None, "vigorous"),
    ],
)
def test_a_written_pulse_or_effort_binds(text, pulse, ceiling):
    read = read_limits(text)
    assert (read.max_pulse, read.ceiling.label) == (pulse, ceiling)
    patient = chart(resting_hr=60, clearance_date=ago(1), clearance_limits=text)
    plan = plan_from(suggest(patient, [], Limits(), shipped("dose")))
    assert all(week.target.intensity <= read.ceiling for week in plan.weeks)
    highest = max(week.target.hr_high or 0 for week in plan.weeks)
    assert highest <= (pulse or 0) or not read.speaks_of_pulse
    assert plan.heart_rate_cap == pulse


@pytest.mark.parametrize(
    ("text", "restrictions"),
    [
        ("No restrictions on lifting", set()),
        ("No limits on walking, no swimming", {"no_pool"}),
        ("Avoid lifting arms above shoulder height", {"no_overhead"}),
        ("No lifting", {"no_arm_loading"}),
    ],
)
def test_written_limits_are_not_over_read(text, restrictions):
    assert read_limits(text).restrictions == restrictions
