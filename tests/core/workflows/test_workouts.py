"""Logged workouts count toward adherence once, and are never a day's data."""

from dataclasses import replace
from datetime import time

import pytest

from core.prescription.adherence import Verdict
from core.prescription.minutes_done import Evidence, Ticks
from core.readers.diary import DiaryRow
from core.workflows import access, diary
from core.workflows.activity import timeline_of
from core.workflows.follow_up import follow_up, record_ticks
from core.workflows.patients import add_patient, edit_patient
from core.workflows.snapshots import snapshot_of
from tests.events import bring, workout
from tests.plans import ANN, days_ago, sign, wear


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def first_week(clinic):
    snapshot = snapshot_of(clinic, "F1")
    return follow_up(clinic, snapshot, snapshot.plans[0]).weeks[0]


def test_a_workout_that_arrives_twice_is_one_with_the_figures_of_both(clinic, commands):
    bring(clinic, [workout(3, 30, "other_exercise", heart_rate=101), workout(3, 10, hour=10.5)])
    bring(clinic, [workout(3, 29, hour=10 + 1 / 60, steps=2900)])
    assert commands("export", "workouts").splitlines() == [
        "patient_id,start,minutes,activity,heart_rate,steps",
        f"F1,{days_ago(3)}T10:00:00+00:00,30,walking,101,2900",
        f"F1,{days_ago(3)}T10:30:00+00:00,10,walking,,",
    ]


def test_only_an_assumed_time_stays_on_the_clock_when_the_zone_is_corrected(clinic):
    bring(clinic, [workout(3, 30, assumed_zone="UTC"), workout(2, 30)])
    edit_patient(clinic, replace(ANN, timezone="Asia/Tokyo"))
    timeline = timeline_of(clinic, snapshot_of(clinic, "F1"))
    assert timeline.workouts_on(days_ago(3)) == ["10:00 walking, 30 min"]
    assert timeline.workouts_on(days_ago(2)) == ["19:00 walking, 30 min"]


def test_workouts_alone_keep_a_week_and_make_no_day(clinic):
    week = sign(clinic, 8).plan.weeks[0]
    bring(clinic, [workout(8 - day, week.minutes) for day in range(week.days)])
    bring(clinic, [workout(2, 60, "strength"), workout(9, 60), workout(1, 60)])
    report = first_week(clinic)
    assert (report.evidence, report.verdict) == (Evidence.WORKOUTS, Verdict.KEPT)
    assert report.minutes == report.workout_minutes == week.days * week.minutes
    assert snapshot_of(clinic, "F1").days == []


@pytest.mark.parametrize(
    ("medicines", "evidence"), [(set(), Evidence.HEART_RATE), ({"Bisoprolol"}, Evidence.CADENCE)]
)
def test_a_workout_adds_only_what_the_wearable_missed(clinic, medicines, evidence):
    sign(clinic, 8, medications=medicines)
    wear(clinic, 8, [20, 0, 0, 0, 0, None, 0])
    bring(clinic, [workout(8, 20), workout(3, 15, "swimming")])
    report = first_week(clinic)
    assert (report.evidence, report.minutes, report.workout_minutes) == (evidence, 35, 15)


def test_a_ride_whose_pulse_was_seen_below_the_zone_adds_nothing(clinic):
    sign(clinic, 8)
    wear(clinic, 8, [0] * 7)
    bring(clinic, [workout(8, 30, "cycling")])
    assert first_week(clinic).minutes == 0


@pytest.mark.parametrize(
    ("label", "at", "total"),
    [
        ("walking", None, 40),
        ("hiking", time(18), 40),
        ("dancing", time(10), 40),
        ("swimming", time(15), 70),
    ],
)
def test_the_diary_adds_only_what_is_not_the_same_session(clinic, label, at, total):
    sign(clinic, 8)
    bring(clinic, [workout(7, 30)])
    diary.add_entry(clinic, "F1", DiaryRow(label, days_ago(7), at, label=label, minutes=40))
    report = first_week(clinic)
    assert (report.minutes, report.workout_minutes) == (total, 30)


def test_ticks_and_workouts_are_never_added(clinic):
    signed = sign(clinic, 8)
    minutes = signed.plan.weeks[0].minutes
    bring(clinic, [workout(day, minutes) for day in (8, 7, 6)])
    record_ticks(clinic, "F1", signed.number, {1: Ticks(minutes=(minutes, minutes))})
    report = first_week(clinic)
    assert (report.minutes, report.workout_minutes) == (3 * minutes, minutes)


@pytest.mark.parametrize(
    ("logged", "conditions", "minutes", "flagged"),
    [
        ({"heart_rate": 75}, set(), 0, False),
        ({"heart_rate": 102}, set(), 30, False),
        ({"heart_rate": 150}, set(), 30, True),
        ({"steps": 900}, set(), 0, False),
        ({"steps": 2700}, set(), 30, False),
        ({"steps": 4500}, set(), 30, True),
        ({"steps": 100, "activity": "cycling"}, set(), 30, False),
        ({"activity": "running"}, set(), 30, True),
        ({"activity": "running", "heart_rate": 102}, set(), 30, False),
        ({"heart_rate": 150}, {"atrial_fibrillation"}, 30, False),
    ],
)
def test_its_own_figures_say_how_hard_it_was(clinic, logged, conditions, minutes, flagged):
    cleared = {"clearance_date": days_ago(9), "clearance_intensity": "moderate"}
    sign(clinic, 8, conditions=conditions, **cleared)
    bring(clinic, [workout(7, 30, **logged)])
    report = first_week(clinic)
    assert (report.minutes, len(report.excesses)) == (minutes, flagged)
    assert bool(snapshot_of(clinic, "F1").concerns) is flagged


def test_a_hard_session_that_the_watch_also_saw_is_flagged_once(clinic):
    sign(clinic, 8)
    wear(clinic, 8, [30], pulse=150)
    bring(clinic, [workout(8, 30, heart_rate=150)])
    assert len(first_week(clinic).excesses) == 1
