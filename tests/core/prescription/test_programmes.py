"""The suggested exercises follow ability, need and goal, and progress."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings

from core.clinical import vocabulary
from core.clinical.limits import Limits
from core.clinical.screening import screen
from core.errors import UserError
from core.models.trained import shipped
from core.prescription.ability import Ability
from core.prescription.checks import beyond
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_minutes import session_seconds, strength_and_balance
from core.prescription.exercise_selection import suggested_practices, usual_practice
from core.prescription.exercise_stages import moved, step_down, step_up
from core.prescription.exercises import ladders, library
from core.prescription.plan import plan_from
from core.prescription.programmes import programme_for, programmes
from core.prescription.suggestion import suggest
from core.prescription.timetable import timetable
from core.reports.command_output import prescription_json
from tests.helpers import ago, chart
from tests.patients import any_patient
from tests.people import FRAIL_FALLER, NEW_HIP, SIX


def suggested(sex="female", **given):
    return suggest(chart(sex, **given), [], Limits(), shipped("dose"))


def ability_of(**given):
    patient = chart(**given)
    return Ability(patient, screen(patient, Limits()), Limits())


def by_ladder(**given):
    return {each.rung().ladder: each for each in suggested_practices(ability_of(**given))}


def test_the_six_patients_get_six_programmes():
    found = [suggested(sex, **given) for sex, given in SIX.values()]
    leading = [programme_for(each.ability).key for each in found]
    assert leading == ["chair", "frailty", "hip", "parkinsons", "lungs", "fit"]
    chosen = [{each.exercise for each in one.draft.practices} for one in found]
    for at, first in enumerate(chosen):
        assert all(len(first & other) <= len(first) / 2 for other in chosen[at + 1 :])


@pytest.mark.parametrize("programme", programmes().values(), ids=lambda each: each.key)
def test_every_programme_names_real_ladders_and_can_be_chosen(programme):
    assert {key for place in programme.places for key in place} <= ladders().keys()
    assert len(suggested_practices(ability_of(), programme)) >= 5


@pytest.mark.parametrize("goal", vocabulary.GOALS)
def test_each_goal_adds_to_the_programme(goal):
    usual = by_ladder(regular_exerciser=goal == "chair", equipment={"band"})
    found = by_ladder(regular_exerciser=goal == "chair", equipment={"band"}, goals={goal})
    assert found.keys() - usual.keys()


@pytest.mark.parametrize(
    ("tests", "exercise", "amount"),
    [
        ({"chair_stands": 3}, "sit_to_stand", 3),
        ({"five_rises_s": 14}, "fingertip_stand", 5),
        ({"chair_stands": 0, "can_stand": True}, "high_chair_stand", 5),
        ({"chair_stands": 10}, "fingertip_stand", 8),
        ({"feet_together_s": 4}, "feet_together", 4),
        ({"feet_together_s": 10, "semi_tandem_s": 6}, "half_step_stand", 6),
        ({"feet_together_s": 10, "semi_tandem_s": 0}, "feet_together", 10),
        ({"tandem_s": 10, "one_leg_s": 4}, "heel_toe_stand", 10),
        ({"tandem_s": 10, "one_leg_s": 20}, "fingertip_one_leg", 10),
    ],
)
def test_a_ladder_starts_from_its_test_and_asks_no_more_than_that_showed(tests, exercise, amount):
    found = by_ladder(**tests)[library()[exercise].ladder]
    assert (found.exercise, found.amount) == (exercise, amount)


def test_only_the_equipment_at_home_is_used():
    for equipment in (set(), {"band"}, {"ankle_weights"}):
        practices = by_ladder(**FRAIL_FALLER | {"equipment": equipment}, goals={"stairs"}).values()
        rungs = [(p.rung(stage), stage) for p in practices for stage in p.stages]
        used = {each for rung, _ in rungs for each in rung.equipment & vocabulary.EQUIPMENT.keys()}
        assert used <= equipment
        weighted = any(stage.load for rung, stage in rungs if rung.load == "ankle_weights")
        assert weighted == ("ankle_weights" in equipment)


def test_repetitions_then_sets_then_load_rise():
    stages = by_ladder(**FRAIL_FALLER)["front_of_thigh"].stages
    assert [(each.week, each.sets, each.amount, each.load) for each in stages] == [
        *(
            (1, 1, 8, 1),
            (3, 1, 12, 1),
            (5, 2, 8, 1),
            (7, 2, 12, 1),
            (9, 2, 8, 1.5),
            (11, 2, 12, 1.5),
        )
    ]


def test_a_new_hip_is_worked_daily_on_its_own_side_within_its_precautions():
    practices = by_ladder(**NEW_HIP | {"hip_replacement_date": ago(21)})
    assert (practices["hip_after_surgery"].side, practices["hip_after_surgery"].days) == ("left", 7)
    assert practices["chair_rise"].exercise in ("high_chair_stand", "no_push_stand")


def test_minutes_come_from_sets_repetitions_holds_and_rests():
    practice = PrescribedExercise("knee_straighten", 2, 10, 3)
    assert session_seconds(practice, 1) == 2 * 2 * 10 * 5 + 60
    assert session_seconds(replace(practice, side="left", hold=3), 1) == 2 * 10 * 8 + 60
    assert strength_and_balance([replace(practice, times_a_day=2)], 1) == 26


@pytest.mark.slow
@settings(max_examples=500)
@given(any_patient())
def test_anyone_who_may_fall_builds_to_ninety_minutes_of_challenging_work(patient):
    suggestion = suggest(patient, [], Limits(), shipped("dose"))
    if suggestion.draft is None or suggestion.screening.interim:
        return
    practices, weeks = (
        suggestion.draft.practices,
        json.loads(prescription_json(suggestion))["weeks"],
    )
    for practice in practices:
        for old, new in pairwise(practice.stages):
            changed = old.exercise != new.exercise or new.load > old.load
            added = practice.rung(new).demands - practice.rung(old).demands
            assert not added & {"impact", "floor"}
            assert changed or new.sets * new.amount > old.sets * old.amount
    if suggestion.screening.falls.tier in ("intermediate", "high"):
        assert min(w["strength_minutes"] + w["balance_minutes"] for w in weeks[11:]) >= 90
        balance = [each.rung() for each in practices if each.rung().kind == "balance"]
        assert suggestion.ability.seated or all("standing" in each.demands for each in balance)


@pytest.mark.slow
def test_most_of_the_library_is_suggested_for_somebody_at_a_first_visit():
    choose, used = random.Random(0), set()
    conditions = ["parkinsons", "copd", "osteoporosis", "osteoarthritis", "incontinence"]
    conditions += ["bronchiectasis", "hip_replacement", "knee_replacement", "hemiparesis"]
    for _ in range(1200):
        able, listed = choose.randrange(5), set(choose.sample(conditions, choose.randrange(2)))
        given = {f"{key}_date": ago(30) for key in listed if key.endswith("replacement")} | {
            "age": choose.randrange(62, 90),
            "conditions": listed,
            "clearance_date": ago(1),
            "freezing": False,
            "regular_exerciser": able == 4 or choose.random() < 0.2,
            "exercise_days": 5,
            "exercise_minutes": 10 * able,
            "can_stand": able > 0 or choose.random() < 0.5,
            "chair_stands": (0, 5, 9, 16, 20)[able],
            "feet_together_s": (5, 10, 10, 10, 10)[able],
            "semi_tandem_s": (0, 5, 10, 10, 10)[able],
            "tandem_s": (0, 0, 5, 10, 10)[able],
            "falls_last_year": choose.choice([0, 0, 2]) if able < 3 else 0,
            "equipment": set(choose.sample(list(vocabulary.EQUIPMENT), choose.randrange(6))),
            "goals": set(choose.sample(list(vocabulary.GOALS), choose.randrange(3))),
        }
        used |= {stage.exercise for p in by_ladder(**given).values() for stage in p.stages}
    assert len(used) >= 0.8 * len(library()), sorted(library().keys() - used)


@pytest.mark.parametrize("exercise", library().values(), ids=lambda each: each.key)
def test_a_step_down_is_never_harder_and_a_step_up_never_easier(exercise):
    ability = ability_of(equipment=set(vocabulary.EQUIPMENT))
    rungs = [each.key for each in ladders()[exercise.ladder].rungs]

    def work(stage):
        return rungs.index(stage.exercise), stage.load, stage.sets * stage.amount

    for stage in usual_practice(exercise, ability).stages:
        rung = library()[stage.exercise]
        assert work(step_down(stage, rung, ability)) < work(stage)
        assert (up := step_up(stage, rung, ability)) is None or work(up) > work(stage)


def test_one_click_moves_to_the_next_rung_that_is_allowed():
    ability = ability_of(restrictions={"no_arm_loading"}, walking_aid=True)
    start = usual_practice(library()["no_push_stand"], ability)
    harder = moved(replace(start, steps=("Mine.",)), ability, up=True)
    assert (harder.exercise, harder.steps) == ("fingertip_stand", ())
    assert moved(harder, ability, up=True).exercise == "fingertip_stand"
    assert moved(harder, ability, up=False).exercise == "no_push_stand"


@pytest.mark.parametrize(
    ("practice", "words"),
    [
        (PrescribedExercise("knee_straighten", 1, 8, 3, load=1), "A load on"),
        (
            PrescribedExercise(
                "arm_raise", 1, 8, 3, later=(ExerciseStage("arm_curl", 1, 8, 0, 5),)
            ),
            "“Arm curls” is ruled out",
        ),
    ],
)
def test_a_limit_binds_loads_and_later_stages(practice, words):
    suggestion = suggested(restrictions={"no_resistance"})
    with pytest.raises(UserError, match=words):
        plan_from(suggestion, replace(suggestion.draft, practices=(practice,), reason="Because"))


@pytest.mark.parametrize(
    ("practice", "words"),
    [
        (PrescribedExercise("sit_to_stand", 1, 10, 3), "more than the 5 that the test showed"),
        (PrescribedExercise("split_squat", 1, 8, 3), "harder than the tests support"),
        (PrescribedExercise("heel_raise", 4, 20, 3), "above the usual amount"),
        (PrescribedExercise("knee_straighten", 1, 8, 3, load=5), "heavier load"),
        (PrescribedExercise("heel_raise", 2, 10, 3), ""),
    ],
)
def test_what_needs_a_reason(practice, words):
    suggestion = suggested(**FRAIL_FALLER)
    found = list(beyond(replace(suggestion.draft, practices=(practice,)), suggestion))
    assert [words in each for each in found] == ([True] if words else [])


def test_the_timetable_keeps_each_dose_and_rests_between_strength_days():
    plan = plan_from(suggested(**FRAIL_FALLER))
    week = timetable(plan, 1)
    for at, practice in enumerate(plan.draft.practices):
        days = [day.weekday for day in week if at in day.places]
        assert len(days) == practice.days
        assert practice.rung().kind != "strength" or days == [0, 2, 4]
    assert [day.aerobic_minutes for day in week] == [0, 5, 0, 5, 0, 5, 0]


@pytest.mark.parametrize(
    "given",
    [
        {"conditions": {"amputation"}},
        {"conditions": {"foot_ulcer"}},
        {"conditions": {"leg_ulcer"}},
        {"fracture_site": {"leg"}, "fracture_date": ago(30), "full_weight_bearing": True},
        {"restrictions": {"no_weight_bearing"}},
    ],
)
def test_no_ankle_weight_goes_on_a_hurt_or_missing_leg(given):
    practices = by_ladder(falls_last_year=2, equipment={"ankle_weights"}, **given).values()
    cuffed = [s for p in practices for s in p.stages if p.rung(s).load == "ankle_weights"]
    assert {stage.load for stage in cuffed} == {0}


def test_floor_work_is_only_for_those_who_want_it_and_have_help():
    stuck = FRAIL_FALLER | {"fall_could_not_rise": True}
    cases = ({}, {"goals": {"floor"}, "helper_available": False}, {"goals": {"floor"}})
    assert ["floor" in by_ladder(**stuck | each) for each in cases] == [False, False, True]


def test_a_prescribers_load_goes_on_rising():
    practice = PrescribedExercise("knee_straighten", 2, 12, 3, load=1.5)
    assert step_up(practice.stages[0], practice.rung(), ability_of()).load == 2


def test_a_step_up_never_leaps_over_rungs_that_are_ruled_out():
    stage = ExerciseStage("fingertip_heel_raise", 2, 12)
    harder = step_up(stage, library()[stage.exercise], ability_of(**FRAIL_FALLER))
    assert (harder.exercise, harder.sets) == ("fingertip_heel_raise", 3)
