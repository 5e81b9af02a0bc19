"""Follow-up by exercise moves each ladder of the next plan."""

from dataclasses import replace

import pytest

from core.errors import ChangedMeanwhileError
from core.prescription.checks import beyond
from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_minutes import strength_and_balance
from core.prescription.exercise_review import Done, ExerciseReport, Felt
from core.prescription.minutes_done import Ticks
from core.prescription.next_plan import changes
from core.prescription.plan import plan_from
from core.reports.overview import next_step
from core.workflows import access, prescribing, printing
from core.workflows.follow_up import follow_up, record_exercises, record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import pdf_pages
from tests.people import FRAIL_FALLER
from tests.plans import ANN, days_ago, sign, tell

KNEE = {"practices": (PrescribedExercise("knee_straighten", 2, 12, 3, load=2),), "reason": "Own"}
ARTHRITIS = {"age": 69, "conditions": {"osteoarthritis"}, "equipment": {"ankle_weights"}}


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def went(clinic, signed, week=1, days=0, **said):
    report = replace(ExerciseReport(days_ago(days), week, Done.MOST, Felt.EASY), **said)
    reports = dict.fromkeys(range(len(signed.plan.draft.practices)), report)
    record_exercises(clinic, "F1", signed.number, reports, {})


def next_plan(clinic):
    return prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1"))


# The geriatric reference's twelfth case comes first.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "move", "start"),
    [
        ({"pain": 2}, "up", (2, 8, 2.5)),
        ({"pain": 4}, "stay", (2, 12, 2)),
        ({"pain": 6}, "down", (2, 8, 2)),
        ({"lasting": True}, "down", (2, 8, 2)),
        ({"felt": Felt.RIGHT}, "stay", (2, 12, 2)),
        ({"felt": Felt.HARD}, "down", (2, 8, 2)),
        ({"done": Done.SOME}, "stay", (2, 12, 2)),
        ({"done": Done.NONE}, "down", (2, 8, 2)),
    ],
)
def test_each_answer_leads_to_its_step(clinic, said, move, start):
    went(clinic, sign(clinic, 14, KNEE, **ARTHRITIS), **said)
    assert snapshot_of(clinic, "F1").exercise_proposals[0].move == move
    (practice,) = next_plan(clinic).draft.practices
    assert (practice.sets, practice.amount, practice.load) == start


@pytest.mark.slow
def test_a_review_carries_a_falls_programme_on_from_the_step_reached(clinic):
    signed = sign(clinic, 42, **FRAIL_FALLER)
    went(clinic, signed, week=5)
    found = next_plan(clinic)
    reached = {each.rung().ladder: each.stage_in(7) for each in signed.plan.draft.practices}
    starts = {each.rung().ladder: each.stages[0] for each in plan_from(found).draft.practices}
    assert {key: starts[key] for key in reached} == {
        key: replace(stage, week=1) for key, stage in reached.items()
    }
    assert strength_and_balance(found.draft.practices, 12) >= 90
    assert list(beyond(found.draft, found)) == []


@pytest.mark.slow
def test_a_new_fall_stops_every_ladder_and_a_worse_test_lowers_its_own(clinic):
    went(clinic, sign(clinic, 42, **FRAIL_FALLER), week=5)
    tell(clinic, falls_last_year=4, chair_stands=2)
    assert {each.move for each in snapshot_of(clinic, "F1").exercise_proposals.values()} == {"stay"}
    (rises,) = (p for p in next_plan(clinic).draft.practices if p.rung().ladder == "chair_rise")
    assert (rises.sets, rises.amount) == (1, 2)


@pytest.mark.slow
def test_any_pain_with_a_recent_fracture_needs_review(clinic):
    went(clinic, sign(clinic, 14, fracture_site={"wrist"}, fracture_date=days_ago(20)), pain=1)
    now = snapshot_of(clinic, "F1")
    assert "any pain needs review" in now.concerns[0].text
    assert now.exercise_proposals[0].move == "down"


@pytest.mark.slow
def test_an_old_report_moves_nothing(clinic):
    signed = sign(clinic, 70, **FRAIL_FALLER)
    went(clinic, signed, week=3, days=45)
    assert next_plan(clinic).draft.practices == signed.plan.draft.practices


@pytest.mark.slow
def test_two_users_do_not_overwrite_each_other(clinic):
    went(clinic, signed := sign(clinic, 14))
    with pytest.raises(ChangedMeanwhileError):
        went(clinic, signed, pain=3)


@pytest.mark.slow
def test_a_reprint_says_which_week_it_is_in_front_of_the_signed_pages(clinic):
    signed = sign(clinic, 44, {"print_all_weeks": True}, **FRAIL_FALLER)
    pages = pdf_pages(printing.signed_document(clinic, "F1", signed.number).pdf)
    first = next(at for at, page in enumerate(pages) if "Your exercise plan" in page)
    front = " ".join(pages[:first])
    assert "This is week 7 of" in pages[0]
    assert "Sit to stand. Do it 12 times. Do 2 sets." in front
    assert "Stop and rest" in front


@pytest.mark.slow
def test_the_next_plan_follows_the_equipment_at_home(clinic):
    sign(clinic, 14, **FRAIL_FALLER | {"equipment": set()})

    def heaviest():
        practices = next_plan(clinic).draft.practices
        return max(s.load for p in practices for s in p.stages if p.rung(s).load == "ankle_weights")

    assert heaviest() == 0
    tell(clinic, equipment={"ankle_weights"})
    assert heaviest() == 1


@pytest.mark.slow
def test_a_painful_exercise_is_raised_left_out_of_a_reprint_and_does_not_build(clinic):
    signed = sign(clinic, 44, **FRAIL_FALLER)
    easy = ExerciseReport(days_ago(0), 5, Done.MOST, Felt.EASY)
    reports = {0: replace(easy, pain=8), 1: easy, 2: replace(easy, felt=Felt.HARD)}
    record_exercises(clinic, "F1", signed.number, reports, {})
    now = snapshot_of(clinic, "F1")
    assert [each.move for each in now.exercise_proposals.values()] == ["down", "up", "down"]
    assert "“Straighten your knee” was painful, at 8 of 10" in next_step(now).text
    reprint = printing.signed_document(clinic, "F1", signed.number)
    front = " ".join(pdf_pages(reprint.pdf)[:2])
    assert "Straighten your knee. Leave this one out" in front
    assert "Sit to stand. Do it 5 times. Do 2 sets." in front
    assert "Consider a new plan" in reprint.note
    assert next_plan(clinic).draft.practices[0].later == ()


@pytest.mark.slow
def test_after_a_new_fall_the_next_plan_is_level_and_the_one_after_builds_again(clinic):
    sign(clinic, 70, **FRAIL_FALLER)
    level = sign(clinic, 28, **FRAIL_FALLER | {"falls_last_year": 4}).plan.draft
    assert (len(level.stages), level.review_weeks) == (1, 4)
    assert not any(each.later for each in level.practices)
    after = next_plan(clinic).draft
    assert strength_and_balance(after.practices, 12) >= 90
    assert after.weekly()[-1].exceeds(after.weekly()[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("felt", "words"),
    [(Felt.HARD, "goes down to"), (Felt.RIGHT, "stays at"), (Felt.EASY, "goes up to")],
)
def test_the_next_plan_is_compared_with_the_stage_that_was_reached(clinic, felt, words):
    signed = sign(clinic, 77, **FRAIL_FALLER)
    went(clinic, signed, week=11, felt=felt)
    found = next_plan(clinic)
    said = list(changes(found.signed, found.draft, found.screening, found.reached))
    assert said[0].endswith(f"Week 6 of the signed plan asked for {signed.plan.weeks[5].dose}.")
    (rise,) = (each for each in signed.plan.draft.practices if each.rung().ladder == "chair_rise")
    reached = rise.rung(rise.stage_in(11))
    assert reached != rise.rung()
    assert any(each.startswith(f"“{reached.name}” {words} ") for each in said)
    assert not any("replaces" in each for each in said)
    assert felt is Felt.EASY or not any("goes up" in each for each in said)


@pytest.mark.slow
def test_weeks_after_a_late_review_are_judged_by_the_last_printed_week(clinic):
    plan = sign(clinic, 70, **FRAIL_FALLER).plan
    snapshot = snapshot_of(clinic, "F1")
    asked = [e.week.minutes for e in follow_up(clinic, snapshot, snapshot.latest_plan).weeks]
    assert set(asked[5:]) == {plan.weeks[5].minutes}
    assert plan.weeks[9].minutes > plan.weeks[5].minutes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("minutes", "advice", "words"),
    [(5, "ease", "fell short"), (30, "hold", "were kept, but nothing is known since")],
)
def test_a_late_review_goes_by_the_diarys_last_weeks(clinic, minutes, advice, words):
    signed = sign(clinic, 59, **FRAIL_FALLER)
    diary = {week: Ticks(move_days=3, minutes=(minutes,)) for week in (5, 6)}
    record_ticks(clinic, "F1", signed.number, diary)
    snapshot = snapshot_of(clinic, "F1")
    found = follow_up(clinic, snapshot, snapshot.latest_plan)
    assert (found.advice, words in found.why, "diary's last" in found.why) == (advice, True, True)
