"""Invented older patients, from the answers to the suggested plan.

The outcomes come from the clinical sources, not from the rules. Unstated findings are normal.
"""

import re

import pytest

from core.clinical.demands import Demand
from core.clinical.frailty import fried, sarcopenia
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.precaution import Need
from core.clinical.screening import screen
from core.models.trained import shipped
from core.prescription.exercises import library
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from tests.helpers import ago, answers, chart, over_time
from tests.patients import wearable_days


class Case:
    def __init__(self, sex, age, days=(), **answers):
        self.chart = chart(sex, age=age, **answers)
        self.screening = screen(self.chart, Limits())
        precautions = self.screening.precautions
        self.advice = " ".join(f"{p.for_patient} {p.on_foot} {p.warning}" for p in precautions)
        self.notes = [p.for_clinician for p in precautions]
        self.notes += [reason.text for reason in self.screening.reasons]
        if self.screening.allows_a_plan:
            suggestion = suggest(self.chart, list(days), Limits(), shipped("dose"))
            self.draft, self.weeks = suggestion.draft, plan_from(suggestion).weeks
            self.exercises = [library()[each.exercise] for each in self.draft.practices]
            self.demands = {demand for each in self.exercises for demand in each.demands}
            assert not self.demands & self.screening.ruled_out

    def practices(self, kind):
        return [each for each in self.draft.practices if library()[each.exercise].kind == kind]

    def noted(self, *phrases):
        """The first note to the clinician that has all of these."""
        found = (n for n in self.notes if all(re.search(p, n, re.IGNORECASE) for p in phrases))
        return next(found, "")

    def trains(self, kind, days):
        practices = self.practices(kind)
        return bool(practices) and all(each.days >= days for each in practices)

    @property
    def by_effort_alone(self):
        return all(week.target.hr_high is None for week in self.weeks)


def assert_high_risk(case):
    assert case.screening.falls.tier == "high"
    assert {Need.SUPERVISION, Need.AFTER_A_FALL} <= case.screening.needs
    assert case.noted("fall", "assessment")
    assert not {"brisk_walking", "jogging"} & set(case.draft.modes)
    assert case.trains("balance", days=3)
    assert 30 <= case.draft.review_weeks * 7 <= 90


def test_1_low_risk_gets_a_general_plan_with_balance_work():
    case = Case("female", 72, walk_4m_s=4 / 1.2)
    assert (case.screening.decision, case.screening.falls.tier) == ("go", "low")
    assert not case.screening.ruled_out
    assert Need.SUPERVISION not in case.screening.needs
    assert case.trains("balance", days=3)
    assert case.trains("strength", days=2)
    assert case.weeks[-1].target.intensity == Intensity.MODERATE


def test_2_one_harmless_fall_and_a_slow_walk():
    case = Case("male", 78, falls_last_year=1, exhaustion=True, walk_4m_s=5.4, up_and_go_s=13)
    assert (case.screening.decision, case.screening.falls.tier) == ("go", "intermediate")
    assert len(fried(case.chart).met) == 1
    assert not fried(case.chart).frail
    assert case.trains("balance", days=3)
    assert case.trains("strength", days=3)
    assert len(case.weeks) >= 12
    assert Need.AFTER_A_FALL in case.screening.needs


def long_lie(days_ago):
    return Case(
        "female",
        81,
        falls_last_year=1,
        fall_log={f"{ago(days_ago)} could_not_rise long_lie"},
        medications={"zopiclone", "furosemide", "oxybutynin", "ramipril"},
    )


def test_3_two_hours_on_the_floor():
    case = long_lie(60)
    assert case.screening.decision == "go"
    assert_high_risk(case)
    assert case.trains("strength", days=3)
    review = case.noted("zopiclone", "furosemide", "oxybutynin", "review")
    assert review
    assert "ramipril" not in review.lower()
    assert case.noted("alarm")
    assert case.noted("getting up|rising|get up")


def test_3_a_long_lie_just_now_is_assessed_that_day():
    screening = long_lie(0).screening
    assert screening.same_day
    assert not screening.allows_a_plan


def test_4_a_fall_that_he_cannot_recall():
    case = Case("male", 76, falls_last_year=1, fall_blackout=True)
    assert case.screening.falls.tier == "high"
    assert not case.screening.allows_a_plan
    assert case.noted("ECG", "head", "memory")


def test_5_orthostatic_hypotension_without_symptoms():
    case = Case(
        "female",
        83,
        medications={"doxazosin"},
        lying_systolic=146,
        lying_diastolic=80,
        standing_systolic=122,
        standing_diastolic=74,
        standing_symptoms=False,
    )
    assert case.screening.decision == "go"
    assert case.noted("orthostatic")
    assert case.noted("doxazosin", "review")
    assert case.draft.modes[0] in ("seated_exercise", "stationary_cycling")
    assert re.search("stages|slowly", case.advice)


def frail(**answers):
    return Case(
        "female",
        80,
        height_cm=156,
        bmi=22,
        grip_kg=15,
        walk_4m_s=7.5 * 4 / 4.57,
        exhaustion=True,
        low_activity=False,
        unintended_weight_loss=False,
        **answers,
    )


def test_6_frail_with_probable_sarcopenia():
    case = frail()
    assert (len(fried(case.chart).met), fried(case.chart).frail) == (3, True)
    assert sarcopenia(case.chart)[0]
    assert (case.screening.decision, case.screening.falls.tier) == ("go", "low")
    assert case.noted("exhaustion", "review")
    assert Need.STRENGTH_FIRST in case.screening.needs
    assert case.exercises[0].kind == "strength"
    assert case.trains("balance", days=3)


@pytest.mark.parametrize(
    "yes", [{"unsteady": True}, {"fear_of_falling": True}, {"falls_last_year": 1}], ids=str
)
def test_6_any_yes_makes_her_high_risk(yes):
    assert_high_risk(frail(**yes))


def test_7_the_standards_for_sarcopenia_disagree():
    case = Case("male", 74, grip_kg=27.5, five_rises_s=13)
    assert sarcopenia(case.chart) == (False, True)
    assert case.screening.decision == "go"
    assert not case.noted("probable sarcopenia")
    assert case.trains("strength", days=2)


def test_8_three_weeks_after_a_hip_replacement():
    case = Case(
        "female",
        70,
        hip_replacement_date=ago(21),
        restrictions={"hip_precautions"},
        walking_aid=True,
        aid="crutches",
        likes={"water_exercise"},
        can_use_pool=True,
    )
    assert case.screening.decision == "go"
    assert case.noted("surg")
    assert case.draft.modes == ("walking",)
    assert re.search("crutches|aid", case.advice)
    assert not case.demands & {Demand.DEEP_HIP_FLEXION, Demand.TWISTING, Demand.FLOOR}
    chosen = {each.exercise for each in case.draft.practices}
    assert not chosen & {"sit_to_stand", "seated_knee_lift", "seated_arm_knee_lift"}


def freezer():
    return Case(
        "male",
        72,
        conditions={"parkinsons"},
        parkinsons_stage="moderate",
        freezing=True,
        falls_last_year=2,
        likes={"jogging", "water_exercise"},
        can_use_bike=True,
        can_use_pool=True,
        helper_available=False,
    )


def test_9_a_bike_comes_before_walking():
    assert freezer().draft.modes[0] == "stationary_cycling"


def test_9_parkinsons_with_freezing_and_falls():
    case = freezer()
    assert case.screening.decision == "go"
    assert_high_risk(case)
    assert "stationary_cycling" in case.draft.modes
    assert "water_exercise" not in case.draft.modes
    assert case.by_effort_alone
    assert re.search("count|beat|cue", case.advice, re.IGNORECASE)
    assert re.search("working|works", case.advice)


def jogger(**answers):
    return Case(
        "male",
        76,
        conditions={"aortic_stenosis"},
        aortic_stenosis_grade="severe",
        regular_exerciser=True,
        exercise_days=4,
        exercise_minutes=40,
        likes={"jogging"},
        **answers,
    )


def test_10_a_jogger_with_severe_aortic_stenosis_sees_a_cardiologist_first():
    case = jogger()
    assert case.screening.decision == "clearance_needed"
    assert not case.screening.allows_a_plan
    assert case.noted("cardiolog")


def test_10_once_cleared_he_keeps_to_light_work():
    case = jogger(clearance_date=ago(1), clearance_intensity="vigorous")
    assert {week.target.intensity for week in case.weeks} == {Intensity.LIGHT}
    assert not {"jogging", "brisk_walking"} & set(case.draft.modes)
    assert not case.demands & {Demand.STRAINING, Demand.IMPACT}
    assert case.noted("ejection fraction")


def test_11_cannot_stand_or_walk():
    case = Case("male", 78, wearable_days(), can_stand=False, can_walk=False, likes={"walking"})
    assert case.screening.decision == "go"
    assert case.draft.modes == ("seated_exercise",)
    assert {each.position for each in case.exercises} == {"seated"}
    assert Demand.CHAIR_RISE not in case.demands
    assert case.trains("strength", days=2)
    assert case.by_effort_alone
    assert case.draft.step_goal is None


def test_a_measured_loss_of_weight_is_raised_despite_an_earlier_no():
    before = answers(weight_kg=52, unintended_weight_loss=False)
    found = screen(over_time((16, before), (0, {"weight_kg": 48})), Limits())
    assert "weight_loss" in [each.name for each in found.precautions if each.for_doctor]
