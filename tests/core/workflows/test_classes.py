from dataclasses import replace

import pytest

from core.clinical.demands import Demand
from core.clinical.notes import DischargeReason
from core.cohort.scope import Scope
from core.errors import UserError
from core.formatting import long_date
from core.prescription.adherence import Verdict
from core.prescription.attendance import RegisterMark
from core.prescription.class_programme import starting_exercises
from core.prescription.draft import NO_AEROBIC, Stage
from core.prescription.exercise_review import Done, ExerciseReport, Felt
from core.prescription.exercises import library
from core.prescription.minutes_done import Evidence, Ticks
from core.prescription.programmes import programmes
from core.prescription.readiness import Ready
from core.readers.diary import DiaryRow
from core.reports.overview import next_step
from core.reports.treatment import PlanFollowed, adherence
from core.store.notes import add_discharge
from core.workflows import access, classes, diary, notes
from core.workflows.cohort.groups import add_to_group, remove_from_group
from core.workflows.cohort.members import members_of
from core.workflows.follow_up import follow_up, record_exercises, record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.classes import NAME, TWELVE, class_of_twelve
from tests.helpers import answers, pdf_pages
from tests.people import CARED_FOR
from tests.plans import ANN, days_ago, sign, tell

EXERCISES_ALONE = {"stages": (Stage(8, NO_AEROBIC),), "modes": ()}


@pytest.fixture
def clinic(clinic):
    phones = {"clinic_phone": "555 0100", "emergency_phone": "112"}
    access.change_settings(clinic, {"timezone": "UTC", **phones})
    add_patient(clinic, ANN)
    add_to_group(clinic, "Tuesday", ["F1"])
    return clinic


def ann(clinic):
    return classes.open_class(clinic, "Tuesday").members[0]


def mark(clinic, *days, given=RegisterMark.PRESENT, name="Tuesday"):
    for each in days:
        classes.mark_register(clinic, name, days_ago(each), {"F1": given})


def first_week(clinic):
    snapshot = snapshot_of(clinic, "F1")
    return follow_up(clinic, snapshot, snapshot.plans[0]).weeks[0]


def test_a_group_is_a_class_that_keeps_everything_when_renamed(clinic):
    tell(clinic, 5, **answers())
    mark(clinic, 2)
    classes.save_programme(clinic, "Tuesday", [pump := library()["ankle_pump"]], [])
    with pytest.raises(UserError, match="Someone else"):
        classes.save_programme(clinic, "Tuesday", [], [])
    classes.create_class(clinic, " Friday ")
    with pytest.raises(UserError, match="already a class called “Friday”"):
        classes.rename_class(clinic, "Tuesday", "FRIDAY")
    classes.rename_class(clinic, "Tuesday", "Monday")
    classes.rename_class(clinic, "Monday", "MONDAY")
    found = classes.open_class(clinic, "MONDAY")
    assert (found.exercises, found.marks(found.members[0])) == (
        [pump],
        {days_ago(2): RegisterMark.PRESENT},
    )
    remove_from_group(clinic, "MONDAY", ["F1"])
    assert classes.class_names(clinic) == ["Friday", "MONDAY"]
    classes.delete_class(clinic, "MONDAY")
    assert classes.class_names(clinic) == ["Friday"]
    assert len(snapshot_of(clinic, "F1").attendance) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (None, "Never screened"),
        ({"systolic": None}, "Screening incomplete"),
        ({"systolic": 196}, "On hold"),
        ({"symptoms": {"chest_discomfort"}}, "Needs medical assessment today"),
        ({"conditions": {"diabetes"}}, "Medical clearance needed"),
        ({"died_on": days_ago(1)}, "Died on"),
    ],
)
def test_who_must_not_exercise_is_never_marked_present(clinic, given, reason):
    if given:
        tell(clinic, **answers(**given))
    found = classes.open_class(clinic, "Tuesday")
    assert (ann(clinic).readiness.stopped, found.all_present(found.today)) == (True, {})
    with pytest.raises(UserError, match=reason):
        mark(clinic, 0)


@pytest.mark.slow
def test_a_suspended_plan_and_a_diary_alert_stop_a_member_from_their_own_day(clinic):
    sign(clinic, 10)
    assert ann(clinic).readiness.ready is Ready.YES
    tell(clinic, 4, conditions={"osteoporosis"})
    diary.add_entry(clinic, "F1", DiaryRow("Fell in the kitchen", days_ago(2)))
    reasons = [ann(clinic).readiness_on(days_ago(days)).reason for days in (11, 5, 3, 0)]
    assert reasons == ["Never screened.", "", "Plan suspended.", "Needs a clinician first."]
    mark(clinic, 5)
    with pytest.raises(UserError, match="ahead"):
        mark(clinic, -1, given=RegisterMark.ABSENT)


def test_an_interim_plan_is_gentle_only_until_it_is_replaced(clinic):
    sign(clinic, 5, conditions={"diabetes"})
    assert ann(clinic).readiness.ready is Ready.GENTLY
    tell(clinic, clearance_date=days_ago(0), clearance_intensity="moderate")
    assert ann(clinic).readiness.ready is Ready.GENTLY
    assert Demand.RESISTANCE in ann(clinic).ability.screening.ruled_out


def test_a_class_day_counts_once_and_reaches_the_cohort_table(clinic):
    number = sign(clinic, 8, EXERCISES_ALONE).number
    add_to_group(clinic, "Other", ["F1"])
    mark(clinic, 7)
    mark(clinic, 7, name="Other")
    mark(clinic, 6, given=RegisterMark.NOT_COUNTED)
    mark(clinic, 5, given=RegisterMark.ABSENT)
    assert (first_week(clinic).move_days, first_week(clinic).verdict) == (1, Verdict.UNKNOWN)
    record_ticks(clinic, "F1", number, {1: Ticks(move_days=1)})
    assert (first_week(clinic).move_days, members_of(clinic, Scope())[0].adherence) == (1, 0)
    mark(clinic, 4, 3)
    week = first_week(clinic)
    assert (week.move_days, week.verdict, week.evidence) == (3, Verdict.KEPT, Evidence.CLASS)
    assert members_of(clinic, Scope())[0].adherence == 1


@pytest.mark.slow
def test_a_class_day_is_not_aerobic_minutes(clinic):
    sign(clinic, 8)
    mark(clinic, 7, 6, 5, 4)
    week = first_week(clinic)
    assert (week.class_days, week.minutes, week.move_days) == (4, None, 4)
    assert week.verdict is Verdict.UNKNOWN


@pytest.mark.slow
def test_class_days_keep_the_exercises_of_a_plan_that_has_an_aerobic_part(clinic):
    signed = sign(clinic, 8)
    record_ticks(clinic, "F1", signed.number, {1: Ticks(minutes=(0,))})
    mark(clinic, 7)
    assert first_week(clinic).verdicts == (Verdict.SHORT, Verdict.UNKNOWN)
    assert members_of(clinic, Scope())[0].adherence == 0
    mark(clinic, 6, 5)
    assert first_week(clinic).verdicts == (Verdict.SHORT, Verdict.KEPT)
    assert members_of(clinic, Scope())[0].adherence == 0.5
    line = adherence(PlanFollowed(snapshot_of(clinic, "F1").plans[0], [first_week(clinic)], {}))
    assert line.words == (
        "they did less of the aerobic activity than prescribed in the first week. They kept to "
        "the exercises in the first week. This includes 3 days in class"
    )


def test_results_are_saved_together_or_not_at_all(clinic):
    add_patient(clinic, replace(ANN, patient_id="F2"))
    good = {("F1", "up_and_go_s"): "12,5", ("F2", "five_rises_s"): "unable"}
    bad = {("F2", "walk_4m_s"): "0.4", ("F2", "grip_kg"): "unable", ("F1", "chair_stands"): "7.5"}
    with pytest.raises(classes.RefusedCellsError) as refusal:
        classes.record_tests(clinic, days_ago(0), good | bad)
    assert (refusal.value.reasons.keys(), ann(clinic).snapshot.observations) == (bad.keys(), [])
    classes.record_tests(clinic, days_ago(1), good)
    assert ann(clinic).snapshot.chart.series("up_and_go_s") == {days_ago(1): 12.5}
    assert snapshot_of(clinic, "F2").chart.number("five_rises_s") == 0


def test_results_that_are_ruled_out_or_far_from_the_last_are_doubted(clinic):
    tell(clinic, 9, **answers(up_and_go_s=8.1, restrictions={"no_arm_loading"}))

    def doubts(day, **typed):
        cells = {("F1", test): text for test, text in typed.items()}
        return "\n".join(classes.doubts_about_tests(clinic, "Tuesday", days_ago(day), cells))

    assert doubts(0, up_and_go_s="7.9") == ""
    assert "Ann Fictitious, Timed Up and Go: 79 s is far" in doubts(0, up_and_go_s="79")
    assert "Grip: A precaution rules out pushing" in doubts(0, grip_kg="20")
    mark(clinic, 1, given=RegisterMark.ABSENT)
    assert "Marked absent" in doubts(1, up_and_go_s="7.9")
    tell(clinic, systolic=196)
    assert "Must not exercise. On hold" in doubts(0, up_and_go_s="7.9")
    assert doubts(2, up_and_go_s="7.9") == ""


def test_attendance_reaches_a_discharge_which_can_end_the_membership(clinic):
    tell(clinic, 9, **answers())
    mark(clinic, 7, 3)
    mark(clinic, 1, given=RegisterMark.ABSENT)
    outcomes = notes.draft_outcomes(clinic, snapshot_of(clinic, "F1"))
    assert f"Tuesday: took part in 2 of 3 sessions, last on {long_date(days_ago(3))}" in outcomes
    notes.discharge(clinic, "F1", DischargeReason.MOVED, "")
    assert classes.classes_of(clinic, "F1") == ["Tuesday"]
    assert classes.warnings_of(clinic, ["F1"]) == {"F1": "Discharged"}
    notes.undo_discharge(clinic, "F1")
    notes.discharge(clinic, "F1", DischargeReason.MOVED, "", leave_classes=True)
    assert (classes.classes_of(clinic, "F1"), classes.class_names(clinic)) == ([], ["Tuesday"])


def test_a_class_s_tests_do_not_make_a_discharged_patient_s_review_due(clinic):
    sign(clinic, 40)
    with clinic.changing() as change:
        add_discharge(change, "F1", days_ago(5), DischargeReason.COMPLETED)
    assert classes.record_tests(clinic, days_ago(1), {("F1", "grip_kg"): "25"}) == []
    assert next_step(snapshot_of(clinic, "F1")).title == "Discharged"
    tell(clinic, **answers())
    assert next_step(snapshot_of(clinic, "F1")).title == "May start exercise"


@pytest.mark.slow
def test_the_sheet_of_twelve_is_one_page_and_a_longer_one_says_so(clinic):
    class_of_twelve(clinic)
    sheet = classes.precautions_sheet(clinic, NAME)
    (page,) = pdf_pages(sheet.pdf)
    assert (sheet.note, len(sheet.patient_ids)) == ("", 12)
    assert page.index("MUST NOT") < page.index("Kenneth Boyle") < page.index("Agnes")
    said = ("Pulse cap 115", "Rollator", "GENTLE ONLY", "bleeds easily", "Stay seated")
    said += ("Hold the counter", "Heel to toe stand → Half step stand, 3×6 seconds", "(2×10 steps)")
    assert [
        each for each in (*said, "No lifting", "555 0100", "Call 112") if each not in page
    ] == []
    for number in range(12):
        add_patient(clinic, replace(ANN, patient_id=f"X{number}"))
        tell(clinic, 0, f"X{number}", **answers(**TWELVE["Agnes Whitfield"]))
        add_to_group(clinic, NAME, [f"X{number}"])
    sheet = classes.precautions_sheet(clinic, NAME)
    pages = pdf_pages(sheet.pdf)
    assert f"Print all {len(pages)}" in sheet.note
    assert ("runs on" in pages[0], "Call 112" in pages[0]) == (True, True)


@pytest.mark.slow
def test_the_sheet_gives_a_language_and_only_the_conditions_that_bear_on_a_class(clinic):
    conditions = {"BPH", "Eczema", "Hypertension", "Hearing loss", "Sciatica"}
    tell(clinic, **answers(conditions=conditions, language="es"))
    (page,) = pdf_pages(classes.precautions_sheet(clinic, "Tuesday").pdf)
    assert "Language: Spanish" in page
    assert "ack pain; Hearing loss; Hypertension." in page
    assert not any(each in page for each in ("prostate", "Eczema"))
    tell(clinic, language="en")
    assert "Language" not in pdf_pages(classes.precautions_sheet(clinic, "Tuesday").pdf)[0]


@pytest.mark.slow
def test_a_very_frail_member_does_in_class_what_her_signed_plan_has(clinic):
    def does():
        found = classes.open_class(clinic, "Tuesday")
        return {each.shared.ladder: each for each in found.adaptations(found.members[0])}

    classes.save_programme(clinic, "Tuesday", starting_exercises(programmes()["falls"]), [])
    signed = sign(clinic, 14, **CARED_FOR)
    own = {each.rung().ladder: each for each in signed.plan.draft.practices}
    for ladder, name in (("chair_rise", "Stand from a high chair"), ("sideways", "Side steps")):
        practice = does()[ladder].practice
        assert (practice.rung().name, practice.amount) == (name, own[ladder].amount)
        assert "harder than this member's tests" in does()[ladder].why
    hard = {list(own).index("sideways"): ExerciseReport(days_ago(0), 1, Done.MOST, Felt.HARD)}
    record_exercises(clinic, "F1", signed.number, hard, {})
    assert does()["sideways"].practice.rung().position == "seated"
