"""What a plan makes of generous levels, and of steps that are undercounted."""

from dataclasses import replace

import pytest

from core.clinical.step_counts import undercounted
from core.lifelog import clock
from core.lifelog.recording import Recording
from core.lifelog.workouts import Workout
from core.prescription.adherence import Verdict
from core.prescription.minutes_done import Evidence
from core.readers.diary import DiaryRow
from core.reports.activity_notes import activity_cautions, rated_by
from core.reports.overview import figures
from core.workflows import access, diary
from core.workflows.activity import day_logs
from core.workflows.follow_up import follow_up
from core.workflows.patients import add_patient
from core.workflows.prescribing import suggestion_for
from core.workflows.printing import summary_document
from core.workflows.snapshots import snapshot_of
from tests.core.prescription.test_plan import suggested
from tests.helpers import UTC, answers, chart, pdf_pages, series
from tests.patients import wearable_days
from tests.plans import ANN, days_ago, save_recording, sign, tell, wear

SLOW = {"walk_4m_s": 7.0}


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def start(source, own, model, cadence, vigorous=0):
    days = wearable_days(moderate_minutes=own - vigorous)
    more = {"mvpa_source": source, "model_mvpa_minutes": model, "vigorous_minutes": vigorous}
    more |= {"cadence_100_119_minutes": cadence, "cadence_120_up_minutes": 0}
    more |= {"longest_session_minutes": 40}
    found = suggested(chart(regular_exerciser=True), [replace(day, **more) for day in days])
    return str(found.draft.stages[0].dose), found.basis[0]


@pytest.mark.parametrize(
    "counts",
    [
        ("cadence", 9, 40, 9),
        ("cadence", 40, 9, 40),
        ("model", 40, 40, 9, 30),
        ("device", 50, 40, 9),
    ],
)
def test_a_plan_starts_from_the_lowest_count_and_gives_the_others(counts):
    dose, basis = start(*counts)
    assert dose == "3 days of 20 moderate minutes"
    assert "63 by" in basis
    assert "280 by" in basis


@pytest.mark.parametrize(
    ("given", "missed"),
    [({}, False), ({"walk_4m_s": 6.6}, False), ({"walk_4m_s": 6.7}, True), ({"walk_4m_s": 0}, True),
     ({"walking_aid": True}, True)],
)  # fmt: skip
def test_steps_are_undercounted_up_to_a_speed_or_with_an_aid(given, missed):
    assert bool(undercounted(chart(**given))) is missed


def test_a_slow_walkers_plan_says_so_and_starts_from_her_diary(clinic):
    wear(clinic, 6, [20] * 7, pulse=70, cadence=15)
    for day in range(7):
        diary.add_entry(
            clinic, "F1", DiaryRow("walk", days_ago(day), None, label="walking", minutes=20)
        )
    tell(clinic, **answers(**SLOW))
    snapshot = snapshot_of(clinic, "F1")
    found = suggestion_for(clinic, snapshot)
    assert undercounted(snapshot.chart) in found.cautions
    dose = found.draft.stages[0].dose
    assert (dose.days, dose.minutes, found.draft.step_goal) == (5, 20, None)
    assert figures(snapshot)[1].in_words == "140 min a week (7 days; all from the diary)"
    assert rated_by(snapshot.weeks) == ""
    assert found.basis[0].startswith("Starts from the diary: 140 minutes")


def test_a_start_from_the_diary_counts_each_activity_of_an_entry_once(clinic):
    for day in range(7):
        text = "Walked for 15 minutes. Later I lifted weights for 40 minutes."
        diary.add_entry(clinic, "F1", DiaryRow(text, days_ago(day), None))
    tell(clinic, **answers(**SLOW))
    basis = suggestion_for(clinic, snapshot_of(clinic, "F1")).basis[0]
    assert basis.startswith("Starts from the diary: 105 minutes")


def test_a_slow_walkers_diary_is_not_overruled_by_her_cadence(clinic):
    wear(clinic, 1, [8], pulse=70, cadence=62)
    diary.add_entry(clinic, "F1", DiaryRow("walk", days_ago(1), None, label="walking", minutes=8))
    assert snapshot_of(clinic, "F1").credits[0].added == 0
    tell(clinic, **SLOW)
    assert snapshot_of(clinic, "F1").credits[0].added == 8


@pytest.mark.parametrize(
    ("given", "expected"),
    [({}, (Evidence.CADENCE, Verdict.SHORT)), (SLOW, (None, Verdict.UNKNOWN))],
)
def test_the_model_never_keeps_a_week_and_missed_steps_never_lose_one(clinic, given, expected):
    sign(clinic, 8, edits={"modes": ("walking",)}, medications={"beta_blocker"})
    wear(clinic, 8, [40] * 7, pulse=125, cadence=55)
    tell(clinic, **given | {"resting_hr": 70})
    snapshot = snapshot_of(clinic, "F1")
    assert snapshot.days[0].model_mvpa_minutes == 40
    week = follow_up(clinic, snapshot, snapshot.plans[0]).weeks[0]
    assert (week.evidence, week.verdict) == expected


@pytest.mark.parametrize(("session", "expected"), [(18, (7, 15)), (4, (7, 10)), (60, (5, 45))])
def test_no_first_session_is_longer_than_the_wearables_usual_one(session, expected):
    days = wearable_days(moderate_minutes=30, longest_session_minutes=session)
    days[::2] = [replace(day, longest_session_minutes=1) for day in days[::2]]  # stray minutes
    dose = suggested(chart(regular_exerciser=True), days).draft.stages[0].dose
    assert (dose.days, dose.minutes) == expected


def test_the_working_says_that_the_model_leaves_out_short_walks():
    basis = start("cadence", 20, 0, 20)[1]
    assert "(0 by the model, 140 by cadence). The model leaves out walks of a few minutes" in basis


@pytest.mark.parametrize(("given", "why"), [(SLOW, "undercounts"), ({}, "minute by minute")])
def test_the_working_says_why_valid_days_are_not_used(given, why):
    basis = suggested(chart(**given), wearable_days(moderate_minutes=None)).basis[0]
    assert "7 valid days are not used" in basis
    assert why in basis


def test_with_atrial_fibrillation_only_the_diary_stands_in_for_steps():
    reason = undercounted(chart(walking_aid=True, conditions={"atrial_fibrillation"}))
    assert reason.text.endswith("so go by the diary.")


def save(clinic, *signals, workouts=()):
    with clinic.changing() as change:
        save_recording(change, ANN, Recording("more", signals, workouts=workouts), [])


def write(clinic, label):
    diary.add_entry(clinic, "F1", DiaryRow(label, days_ago(1), None, label=label, minutes=45))


RIDE = Workout(clock.midnight(days_ago(1), UTC) + 600, 45, "cycling")


@pytest.mark.parametrize(
    ("support", "counted"),
    [
        (lambda clinic: None, 0),
        (lambda clinic: tell(clinic, likes={"walking"}), 0),
        (lambda clinic: tell(clinic, likes={"water_exercise"}), 120),
        (lambda clinic: tell(clinic, **SLOW), 120),
        (lambda clinic: sign(clinic, 2, edits={"modes": ("stationary_cycling",)}), 120),
        (lambda clinic: write(clinic, "cycling"), 45),
        (lambda clinic: save(clinic, workouts=(RIDE,)), 45),
        (lambda clinic: (save(clinic, workouts=(RIDE,)), write(clinic, "cycling")), 45),
    ],
)
def test_a_raised_pulse_without_steps_counts_only_as_far_as_it_is_explained(
    clinic, support, counted
):
    wear(clinic, 1, [120], pulse=118, cadence=0)
    support(clinic)
    snapshot = snapshot_of(clinic, "F1")
    assert snapshot.weeks[-1].active_minutes == counted
    assert figures(snapshot)[1].value == f"{7 * counted} min a week"
    asked = [
        each.text for each in suggestion_for(clinic, snapshot).cautions if "at rest" in each.text
    ]
    assert [f"for {120 - counted} minutes" in each for each in asked] == [True] * (counted < 120)


@pytest.mark.parametrize(
    ("signal", "span", "given", "expected"),
    [
        ("heart_rate", 1, {}, "add no active minutes. Ask whether"),
        ("heart_rate", 1, {"conditions": {"atrial_fibrillation"}}, "no sign of exercise"),
        ("steps", 15, {}, "not recorded minute by minute on 1 day"),
    ],
)
def test_levels_that_give_no_minutes_say_why(clinic, signal, span, given, expected):
    tell(clinic, **answers(**given))
    save(clinic, series(signal, clock.midnight(days_ago(1), UTC), [80] * (1440 // span), span))
    snapshot = snapshot_of(clinic, "F1")
    (caution,) = activity_cautions(snapshot, snapshot.days)
    assert expected in caution.text


@pytest.mark.slow
def test_the_summary_carries_the_overviews_labels_on_one_page(clinic):
    wear(clinic, 2, [25] * 2, pulse=125, cadence=45)
    tell(clinic, **answers(**SLOW))
    (page,) = pdf_pages(summary_document(clinic, "F1").pdf)
    for words in ("by the model", "undercounted", "Trackers miss", "Rated by"):
        assert words in " ".join(page.split())


def test_the_models_minutes_are_stored_and_days_stored_without_them_can_be_read(clinic):
    wear(clinic, 1, [30], cadence=110)
    assert (day_logs(clinic, "F1")[0].minutes["model_level"] >= 3).sum() == 30
    with clinic.changing() as change:
        change.db.execute("UPDATE day_minutes SET model_levels = NULL")
    rows = day_logs(clinic, "F1")[0].minutes
    assert (rows["steps"].sum(), rows["model_level"].any()) == (3300, False)
