"""What a diary must never get wrong silently: alerts, minutes, repeats and doing too much."""

from dataclasses import replace
from datetime import time

import pytest

from core.clinical.diary_alerts import Alert
from core.clinical.fall_log import Fall
from core.lifelog.diary import AlertStatus, DiaryEntry
from core.lifelog.diary_repeats import without_repeats
from core.prescription.concerns import EMERGENCY, open_alerts
from core.prescription.diary_credit import alert_statuses, to_review
from core.readers.diary import DiaryRow
from core.workflows import access, diary
from core.workflows.achievements import achievements
from core.workflows.follow_up import follow_up, record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from core.workflows.today import agenda
from tests.helpers import TODAY
from tests.plans import ANN, both_parts, days_ago, sign, tell

SLIP = (
    "Slipped in the bathroom and ended up on the floor for 20 minutes. "
    "Walked 10 minutes later on and had chest pain."
)


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def wrote(clinic, text, days=0, **given):
    return diary.add_entry(clinic, "F1", DiaryRow(text, days_ago(days), **given))


def now(clinic):
    return snapshot_of(clinic, "F1")


def entry(clinic):
    return now(clinic).entries[-1]


def counted(clinic):
    return [(e.activity, e.minutes) for e in entry(clinic).activities if not e.unsure]


def test_each_alert_has_its_own_answer_and_can_be_reopened(clinic):
    wrote(clinic, SLIP)
    diary.log_fall_of(clinic, "F1", entry(clinic), Fall(days_ago(0), frozenset(), SLIP))
    assert alert_statuses(entry(clinic)) == {"fall": "followed up", "chest discomfort": ""}
    first = now(clinic).concerns[0]
    assert first.urgent
    assert first.text.endswith("tells of: chest discomfort. Already followed up: fall.")
    for status, waiting in ((AlertStatus.FALSE_ALARM, 0), (AlertStatus.OPEN, 1)):
        diary.settle_alert(clinic, "F1", entry(clinic), Alert.CHEST_DISCOMFORT, status)
        assert len(open_alerts(now(clinic).entries, days_ago(0))) == waiting
        assert alert_statuses(entry(clinic))[Alert.FALL] == "followed up"


def test_a_status_for_the_whole_entry_holds_for_each_alert_without_its_own():
    old = DiaryEntry(TODAY, None, SLIP, "walking", alert_status=AlertStatus.FALSE_ALARM)
    assert list(alert_statuses(old).values()) == ["false alarm", "false alarm"]
    reopened = replace(old, alert_answers=(("fall", AlertStatus.OPEN),))
    assert list(alert_statuses(reopened).values()) == ["", "false alarm"]


def test_a_knock_on_the_head_is_an_emergency_until_it_has_its_own_answer(clinic):
    tell(clinic, medications={"Warfarin"})
    wrote(clinic, "Fell and hit my head, and felt dizzy")
    for alert, emergency in ((Alert.FALL, True), (Alert.HEAD_KNOCK, False)):
        diary.settle_alert(clinic, "F1", entry(clinic), alert, AlertStatus.FOLLOWED_UP)
        assert (EMERGENCY in now(clinic).concerns[0].text) == emergency


@pytest.mark.parametrize(
    ("text", "sure"),
    [
        (SLIP, [("walking", 10)]),
        ("Swam for 30 minutes. Felt dizzy in the evening.", [("swimming", 30)]),
        ("Had chest pain for 20 minutes while walking", [("walking", None)]),
        ("Walked in the park, fell and lay there for 20 minutes", [("walking", None)]),
    ],
)
def test_the_length_of_a_fall_or_symptom_is_not_exercise(clinic, text, sure):
    wrote(clinic, text)
    assert [each for each in counted(clinic) if each[0] not in ("rest", "other_daily")] == sure


@pytest.mark.parametrize(
    ("text", "given", "written"),
    [
        ("Walked 10 minutes, then cycled 15 minutes", {"minutes": 60}, [10, 15]),
        ("Walked 30 minutes and swam 30 minutes", {"minutes": 20}, [30, 30]),
        ("Walked 30 minutes", {"minutes": 45, "label": "walking"}, [30]),
        ("Swam. Walked the dog.", {"minutes": 45}, [None, None]),
    ],
)
def test_a_rows_minutes_never_override_its_words(clinic, text, given, written):
    assert "do not agree with their words: 1" in str(wrote(clinic, text, **given))
    asked = [(e.minutes, e.unsure, e.row_minutes) for e in entry(clinic).activities]
    assert asked == [(each, True, given["minutes"]) for each in written]
    assert not now(clinic).weeks
    diary.confirm_entry(clinic, "F1", entry(clinic), "walking", 12)
    assert (counted(clinic), entry(clinic).row_minutes) == ([("walking", 12)], None)


def test_a_rows_minutes_fill_the_one_gap_in_its_words(clinic):
    wrote(clinic, "Swam for 30 minutes. Walked the dog.", minutes=50)
    assert counted(clinic) == [("swimming", 30), ("walking", 20)]


def test_exercise_without_minutes_is_asked_about_once(clinic):
    wrote(clinic, "Ironed")
    assert "need their minutes: 1" in str(wrote(clinic, "Swam", label="swimming"))
    (asked,) = to_review(now(clinic).entries)
    diary.confirm_entry(clinic, "F1", asked.entry, "swimming", None)
    assert not to_review(now(clinic).entries)


@pytest.mark.parametrize(
    ("stored", "read", "new"),
    [
        ([9], [None], []),
        ([None], [9], []),
        ([], [None, 9], [9]),
        ([9], [15], [15]),
        ([None], [9, 15], [15]),
        ([None, 15], [15, 9], []),
    ],
)
def test_the_same_words_are_a_repeat_unless_their_times_differ(stored, read, new):
    def at(hours):
        return [DiaryEntry(TODAY, h and time(h), "Swam 30 min", "swimming", 30) for h in hours]

    assert without_repeats([(each, None) for each in at(read)], at(stored)) == at(new)


def test_an_import_without_times_repeats_one_with_them(clinic, write):
    for hour, added in (("09:00", 1), ("", 0)):
        table = write(f"date,time,text\n2024-05-01,{hour},Swam for 30 minutes\n")
        assert diary.import_diary(clinic, "F1", table).entries == added


@pytest.mark.slow
@pytest.mark.parametrize(("last", "advice"), [(30, "progress"), (77, "ease")])
def test_a_diary_far_beyond_the_plan_stops_progress_and_says_why(clinic, last, advice):
    signed = sign(clinic, 18)
    record_ticks(clinic, "F1", signed.number, {n: both_parts(signed, n, 3) for n in (1, 2)})
    for days, minutes in enumerate((40, 40, 40, last)):
        wrote(clinic, f"Walked for {minutes} minutes", days)
    of, too_much = now(clinic), advice == "ease"
    found, earned = follow_up(clinic, of, of.plans[0]), achievements(clinic, of)
    assert (found.advice, "the diary has 197 minutes" in found.why) == (advice, too_much)
    assert ("far beyond the plan" in repr(agenda(clinic))) == too_much
    assert earned.week_on(of.as_of).done == 120 + last
    why = [week.why_no_points for week in earned.weeks_to_explain]
    assert why == ["197 minutes is far beyond the plan"] * too_much


@pytest.mark.slow
def test_moderate_exercise_in_the_diary_is_above_a_light_ceiling(clinic):
    signed = sign(clinic, 3, clearance_date=days_ago(4), clearance_intensity="light")
    assert signed.plan.ceiling.intensity.label == "light"
    for text in ("Walked for 10 minutes", "Cycled for 3 minutes", "Swam for 20 minutes"):
        wrote(clinic, text)
    of = now(clinic)
    found = follow_up(clinic, of, of.plans[0])
    assert [each.words for each in found.weeks[0].excesses] == ["the diary has swimming"]
    assert found.advice == "ease"
