"""Follow-up reads the whole patient, and the next plan starts from the signed one."""

from dataclasses import replace

import pytest

from core.clinical.diary_alerts import Alert
from core.clinical.intensity import Intensity
from core.cohort.scope import Scope
from core.errors import UserError
from core.lifelog.diary import AlertStatus
from core.prescription.checks import beyond
from core.prescription.diary_credit import alerts_of
from core.prescription.draft import NO_AEROBIC, Dose, PrescribedExercise, Stage
from core.prescription.next_plan import changes
from core.prescription.plan import plan_from
from core.progress import silent
from core.readers.diary import DiaryRow
from core.reports.overview import next_step
from core.workflows import access, diary, prescribing, printing
from core.workflows.achievements import achievements
from core.workflows.cohort.members import members_of
from core.workflows.follow_up import follow_up, record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, both_parts, days_ago, sign, tell, wear

STANCES = {"feet_together_s": 10, "semi_tandem_s": 4}
HEART_FAILURE = {"conditions": {"heart_failure"}, "clearance_date": days_ago(20), "weight_kg": 70}
WRIST = {"fracture_site": {"wrist"}, "fracture_date": days_ago(20)}


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def kept_two_weeks(clinic, edits=None, pain=None, **given):
    signed = sign(clinic, 14, edits, **given)
    weeks = {
        1: both_parts(signed, 1, 3, effort=3),
        2: both_parts(signed, 2, 3, effort=3, pain=pain),
    }
    record_ticks(clinic, "F1", signed.number, weeks)
    return signed


def followed(clinic):
    now = snapshot_of(clinic, "F1")
    return follow_up(clinic, now, now.plans[0])


def worklist(clinic):
    (member,) = members_of(clinic, Scope())
    return ". ".join(each.why for each in member.attention)


def next_plan(clinic):
    return prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({"falls_last_year": 2}, {"falls_last_year": 4}, "2 new falls"),
        ({"falls_last_year": 2}, {"fall_log": {str(days_ago(3))}}, "1 new fall"),
        (
            {**STANCES, "walk_4m_s": 10, "five_rises_s": 30},
            {"feet_together_s": 4, "walk_4m_s": 10, "five_rises_s": 0},
            "SPPB worsened from 3 to 1",
        ),
        ({"chair_stands": 14}, {"chair_stands": 12}, "Chair stand worsened"),
        ({"up_and_go_s": 8}, {"up_and_go_s": 10}, "Timed Up and Go worsened"),
        ({"grip_kg": 28}, {"grip_kg": 23}, "Grip worsened"),
        ({"walk_6min_m": 450}, {"walk_6min_m": 400}, "Six-minute walk worsened"),
        (HEART_FAILURE, {"weight_kg": 72}, "weight has risen by 2.0 kg"),
        ({}, {"pain_score": 6}, "Pain reached 6 of 10"),
        (WRIST, {"pain_score": 2}, "any pain needs review"),
    ],
)
def test_a_setback_stops_progress_and_reaches_the_worklist(clinic, before, after, words):
    first = kept_two_weeks(clinic, **before).plan.weeks[0].dose
    assert (followed(clinic).advice, worklist(clinic)) == ("progress", "")
    tell(clinic, **after)
    found = followed(clinic)
    assert found.advice in ("reassess", "ease")
    assert words in found.why
    assert words in worklist(clinic)
    assert next_step(snapshot_of(clinic, "F1")).tone == "danger"
    assert not next_plan(clinic).draft.stages[0].dose.exceeds(first)


def test_a_slow_slide_counts_from_the_result_at_signing(clinic):
    kept_two_weeks(clinic, chair_stands=14)
    tell(clinic, 7, chair_stands=13)
    assert followed(clinic).advice == "progress"
    tell(clinic, chair_stands=12)
    assert followed(clinic).advice == "reassess"


# The geriatric reference's twelfth case: the pain rule with knee arthritis.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("pain", "swelling", "advice", "minutes"),
    [
        (2, False, "progress", 15),
        (4, False, "hold", 10),
        (6, False, "ease", 5),
        (2, True, "ease", 5),
    ],
)
def test_the_pain_rule(clinic, pain, swelling, advice, minutes):
    kept_two_weeks(clinic, pain=pain, age=69, conditions={"osteoarthritis"})
    tell(clinic, pain_lasting=swelling)
    assert followed(clinic).advice == advice
    assert next_plan(clinic).draft.stages[0].dose.minutes == minutes
    assert ("Pain" in worklist(clinic)) == (advice == "ease")


@pytest.mark.slow
def test_exercise_above_the_ceiling_reaches_the_worklist(clinic):
    sign(clinic, 14)
    wear(clinic, 14, [10] * 14, pulse=135)
    assert "above the ceiling" in worklist(clinic)


def test_a_quick_weight_gain_in_heart_failure_holds_until_it_comes_off(clinic):
    tell(clinic, 5, **answers(**HEART_FAILURE))
    for days, kg, decision in ((2, 73.5, "hold"), (1, 73.4, "hold"), (0, 70.4, "go")):
        tell(clinic, days, weight_kg=kg)
        found = snapshot_of(clinic, "F1").screening
        assert (found.decision, found.same_day) == (decision, decision == "hold")


@pytest.mark.slow
def test_a_fall_in_the_diary_earns_nothing_and_must_be_followed_up(clinic):
    sign(clinic, 3)
    words = "walked 10 minutes, got dizzy and fell, hit her head"
    diary.add_entry(clinic, "F1", DiaryRow(words, days_ago(1), label="walking"))
    tell(clinic, **answers())
    now = snapshot_of(clinic, "F1")
    assert (achievements(clinic, now).points, achievements(clinic, now).goal) == (0, "")
    assert "fall, knock on the head, dizziness" in worklist(clinic)
    with pytest.raises(UserError, match="follow up the diary"):
        sign(clinic)
    for alert in alerts_of(now.entries[0]):
        (entry,) = snapshot_of(clinic, "F1").entries
        diary.settle_alert(clinic, "F1", entry, alert, AlertStatus.FOLLOWED_UP)
    assert followed(clinic).advice == "reassess"
    sign(clinic)
    assert worklist(clinic) == ""


@pytest.mark.slow
def test_a_false_alarm_counts_as_exercise_again(clinic):
    sign(clinic, 3)
    diary.add_entry(clinic, "F1", DiaryRow("walked 10 minutes, fell", days_ago(1), label="walking"))
    (entry,) = snapshot_of(clinic, "F1").entries
    diary.settle_alert(clinic, "F1", entry, Alert.FALL, AlertStatus.FALSE_ALARM)
    assert achievements(clinic, snapshot_of(clinic, "F1")).points == 33
    assert worklist(clinic) == ""


EDITS = {
    "stages": tuple(Stage(weeks, Dose(3, n, Intensity.LIGHT)) for weeks, n in ((2, 10), (10, 12))),
    "modes": ("dancing",),
    "practices": (
        PrescribedExercise("sit_to_stand", 2, 7, 3, progresses=False),
        PrescribedExercise("feet_together", 1, 20, 3, progresses=False),
    ),
    "goal": "Dance again",
    "note": "Mind the rug",
    "review_weeks": 3,
    "reason": "She asked",
}


def test_the_next_plan_keeps_every_edit(clinic):
    signed = kept_two_weeks(clinic, EDITS).plan.draft
    found = next_plan(clinic)
    assert found.draft == replace(signed, stages=(Stage(12, signed.stages[1].dose),), reason="")
    assert list(beyond(found.draft, found)) == []
    assert list(changes(found.signed, found.draft, found.screening)) == [
        "Starts at 3 days of 12 light minutes. It started at 3 days of 10 light minutes."
    ]


@pytest.mark.slow
def test_a_new_limit_changes_only_what_it_must_and_brings_back_nothing_removed(clinic):
    offered = {each.rung().ladder for each in sign(clinic, 20).plan.draft.practices}
    kept_two_weeks(clinic, EDITS)
    tell(clinic, falls_last_year=2, **WRIST)
    found = next_plan(clinic)
    draft, said = (
        plan_from(found).draft,
        " ".join(changes(found.signed, found.draft, found.screening)),
    )
    exercises = {each.exercise for each in draft.practices}
    assert (draft.goal, draft.note, draft.modes) == ("Dance again", "Mind the rug", ("walking",))
    (stance,) = (each for each in draft.practices if each.exercise == "feet_together")
    assert (stance.amount, stance.later) == (10, ())  # back to the start, after the falls
    assert {each.rung().ladder for each in draft.practices} & offered == {"chair_rise", "stance"}
    assert "no_push_stand" in exercises
    assert "replaces “Sit to stand”" in said
    assert ({dose.minutes for dose in draft.weekly()}, draft.review_weeks) == ({5}, 3)


@pytest.mark.slow
def test_a_plan_without_an_aerobic_part_is_followed_by_its_ticks(clinic):
    kept_two_weeks(clinic, {"stages": (Stage(8, NO_AEROBIC),), "modes": ()})
    wear(clinic, 14, [0] * 14)
    assert followed(clinic).advice == "progress"
    assert achievements(clinic, snapshot_of(clinic, "F1")).points == 200
    assert "3 days" in pdf_pages(printing.progress_document(clinic, "F1").pdf)[0]
    assert "no aerobic exercise" in pdf_pages(printing.summary_document(clinic, "F1").pdf)[0]
    assert next_plan(clinic).draft.modes == ()


def test_an_interim_plan_is_signed_expires_and_gives_way_to_the_full_one(clinic):
    signed = sign(clinic, 10, {"goal": "The shops"}, conditions={"diabetes"})
    page = pdf_pages(printing.signed_document(clinic, "F1", signed.number).pdf)[0]
    last = days_ago(-17)
    assert f"This plan ends on {last.day} {last:%b %Y}" in page
    assert snapshot_of(clinic, "F1").plans[0].status == "current"
    assert snapshot_of(clinic, "F1", days_ago(-18)).plans[0].status == "ended"
    with pytest.raises(UserError, match="4 weeks at most"):
        sign(
            clinic,
            edits={"stages": (Stage(5, signed.plan.weeks[0].dose),)},
            conditions={"diabetes"},
        )
    tell(clinic, clearance_date=days_ago(1))
    full = plan_from(next_plan(clinic))
    assert (full.interim, full.draft.goal) == (False, "The shops")
    assert full.weeks[-1].target.intensity is Intensity.MODERATE


def test_a_symptom_or_the_clinics_setting_ends_interim_plans(clinic):
    sign(clinic, 10, conditions={"diabetes"})
    access.change_settings(clinic, {"interim_plans": False})
    assert (snapshot_of(clinic, "F1").plans[0].status, next_plan(clinic).draft) == (
        "suspended",
        None,
    )
    access.change_settings(clinic, {"interim_plans": True})
    tell(clinic, symptoms={"palpitations"})
    assert (snapshot_of(clinic, "F1").plans[0].status, next_plan(clinic).draft) == (
        "suspended",
        None,
    )


@pytest.mark.slow
def test_a_worse_test_later_on_the_day_of_signing_is_named(clinic):
    tell(clinic, 30, up_and_go_s=13)
    sign(clinic)
    tell(clinic, up_and_go_s=21)
    assert "Timed Up and Go worsened from 13 to 21 s" in worklist(clinic)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "emergency"),
    [
        ({"medications": {"Warfarin"}}, True),
        ({"conditions": {"AF on apixaban"}}, True),
        ({}, False),
    ],
)
def test_a_knock_on_the_head_with_a_blood_thinner_is_an_emergency(clinic, given, emergency):
    tell(clinic, **answers(**given))
    entry = DiaryRow("tripped on the step and fell, banged my head", days_ago(0))
    diary.add_rows(clinic, "F1", [entry], [""], silent)
    assert ("emergency care now" in worklist(clinic)) == emergency

    tell(clinic, fall_log={f"{days_ago(0)} (banged my head)"})
    *_, sheet = pages = pdf_pages(printing.letter_document(clinic, snapshot_of(clinic, "F1")).pdf)
    assert any("Go to the emergency department now" in page for page in pages) == emergency
    assert "see your doctor today" not in sheet
