from contextlib import nullcontext
from dataclasses import replace
from datetime import time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.clinical.diary_alerts import Alert, alerts_in
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.lifelog.diary import AlertStatus, DiaryActivity, DiaryEntry
from core.lifelog.recording import Total
from core.prescription.achievements import Achievements, GoalWeek
from core.prescription.adherence import Verdict
from core.prescription.concerns import open_alerts
from core.prescription.diary_credit import alerts_of, unseen, weekly_credits
from core.prescription.minutes_done import Ticks
from core.progress import silent
from core.readers.diary import DiaryRow
from core.workflows import access, diary
from core.workflows.achievements import achievements
from core.workflows.activity import timeline_of
from core.workflows.follow_up import follow_up, record_ticks
from core.workflows.patients import add_patient
from core.workflows.prescribing import suggestion_for
from core.workflows.printing import progress_document
from core.workflows.risk import assess
from core.workflows.snapshots import snapshot_of
from tests.helpers import TODAY, UTC, answers, days_of, pdf_pages, series
from tests.plans import ANN, days_ago, sign, tell, wear


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def wrote(clinic, days, label, minutes, at=None, patient="F1"):
    diary.add_entry(
        clinic, patient, DiaryRow(label, days_ago(days), at, label=label, minutes=minutes)
    )


def entries(clinic):
    return [each.entry for each in snapshot_of(clinic, "F1").credits]


def worn_day(cadence=0, level=None, off=False):
    """Worn all day, with 30 minutes of exercise at 10:00."""
    during = (np.arange(1440) - 600) // 30 == 0
    signals = [
        series("heart_rate", f"{TODAY} 00:00", np.where(during & off, np.nan, 70)),
        series("steps", f"{TODAY} 00:00", during * cadence),
    ]
    if level:
        signals.append(series("device_level", f"{TODAY} 00:00", np.where(during, level, 1)))
    return days_of(*signals)[0]


def added(day, *written):
    made = [DiaryEntry(TODAY, at, "", activity, minutes) for activity, minutes, at in written]
    return [each.added for each in weekly_credits(made, day, 70, UTC, Limits())]


@pytest.mark.parametrize("at", [None, time(10), time(21)])
def test_a_walk_that_the_wearable_saw_counts_once_whenever_it_was_written(at):
    assert added(worn_day(110), ("walking", 30, at)) == [0]
    assert added(worn_day(110), ("walking", 45, at), ("walking", 20, at)) == [15, 20]
    assert added(worn_day(80), ("walking", 30, at)) == [0]  # seen, and too slow to count


def test_a_swim_counts_unless_the_device_counted_it():
    assert added(worn_day(110), ("swimming", 40, None)) == [40]
    assert added(worn_day(level=3), ("swimming", 40, None)) == [10]
    assert added(worn_day(off=True), ("swimming", 30, time(10))) == [30]
    assert added(None, ("swimming", 40, None), ("rest", 60, None), ("cycling", None, None)) == [
        40,
        0,
        0,
    ]


def test_steps_during_gardening_tennis_or_a_pool_class_are_not_counted_again():
    day = worn_day(110)
    for activity in ("gardening", "other_exercise", "water_exercise"):
        assert unseen(
            [DiaryEntry(TODAY, time(10), "", activity, 30)],
            (day, day.minutes["steps"] > 0),
            UTC,
            Limits(),
        ) == [0]
    assert added(day, ("water_exercise", 30, time(15))) == [30]


def test_a_daily_total_of_active_minutes_is_not_counted_again():
    totals = {TODAY: {Total.STEPS: 6000, Total.MODERATE_MINUTES: 25, Total.VIGOROUS_MINUTES: 0}}
    assert added(days_of(totals=totals)[0], ("swimming", 40, time(10))) == [15]


@given(
    st.lists(st.tuples(st.sampled_from(["walking", "swimming", "cycling"]), st.integers(1, 90))),
    st.sampled_from([(110, None), (110, 3), (0, 4), (0, None)]),
)
def test_the_order_of_entries_never_changes_the_total(written, worn):
    day, entries = worn_day(*worn), [(*each, None) for each in written]
    credits = added(day, *entries)
    assert sum(credits) == sum(added(day, *entries[::-1]))
    assert all(
        0 <= credit <= minutes for credit, (_, minutes) in zip(credits, written, strict=True)
    )


def test_a_typed_entry_is_read_and_placed(clinic):
    text = "Swam lengths for half an hour"
    diary.add_entry(clinic, "F1", DiaryRow(text, days_ago(0), time(9)))
    (entry,) = entries(clinic)
    assert (entry.activity, entry.minutes, entry.unsure) == ("swimming", 30, False)
    assert {text[start:end] for start, end in entry.words} & {"Swam", "lengths"}
    assert [week.active_minutes for week in snapshot_of(clinic, "F1").weeks] == [30]
    timeline = timeline_of(clinic, snapshot_of(clinic, "F1"))
    assert text in timeline.read_out(entry.start(UTC) + 20)
    assert text not in timeline.read_out(entry.start(UTC) + 40)
    for row in (DiaryRow(f" {text.upper()}", days_ago(0), time(9)), DiaryRow(text, days_ago(-1))):
        with pytest.raises(FieldError):
            diary.add_entry(clinic, "F1", row)


def test_an_unsure_entry_waits_and_a_correction_is_training_data(clinic):
    assert diary.add_entry(clinic, "F1", DiaryRow("zxqv brrp 40 min", days_ago(0))).unsure == 1
    assert (snapshot_of(clinic, "F1").weeks, diary.confirmed_entries(clinic, None, silent)) == (
        [],
        [],
    )
    diary.confirm_entry(clinic, "F1", entries(clinic)[0], "running", 20)
    tell(clinic, age=40)
    assert snapshot_of(clinic, "F1").weeks[0].active_minutes == 40
    (lesson,) = diary.confirmed_entries(clinic, None, silent)
    assert (lesson.text, lesson.label) == ("zxqv brrp 40 min", "running")
    diary.remove_entry(clinic, "F1", entries(clinic)[0])
    assert not entries(clinic)


DAY = "Swam for 30 minutes. Had soup. Walked the dog for 20 minutes and then watched TV."


def done(clinic):
    return [(each.done.activity, each.done.minutes) for each in snapshot_of(clinic, "F1").credits]


def test_each_activity_of_a_day_counts_and_can_be_corrected_added_or_removed(clinic):
    def entry():
        (only,) = snapshot_of(clinic, "F1").entries
        return only

    diary.add_entry(clinic, "F1", DiaryRow(DAY, days_ago(0)))
    assert snapshot_of(clinic, "F1").weeks[0].active_minutes == 50
    read = entry()
    diary.confirm_entry(clinic, "F1", read, "hiking", 25, 1)
    with pytest.raises(ChangedMeanwhileError):
        diary.remove_activity(clinic, "F1", read, 0)
    diary.add_activity(clinic, "F1", entry(), "cycling", 10)
    assert done(clinic) == [("swimming", 30), ("hiking", 25), ("cycling", 10)]
    assert [(e.text, e.label) for e in diary.confirmed_entries(clinic, None, silent)] == [
        ("Walked the dog for 20 minutes and then watched TV", "hiking")
    ]
    diary.remove_activity(clinic, "F1", entry(), 0)
    assert snapshot_of(clinic, "F1").weeks[0].active_minutes == 35
    diary.remove_activity(clinic, "F1", entry(), 1)
    with pytest.raises(UserError, match="only activity"):
        diary.remove_activity(clinic, "F1", entry(), 0)
    assert (entry().text, done(clinic)) == (DAY, [("hiking", 25)])


def test_a_wearables_minute_matches_only_one_activity_of_an_entry():
    both = [DiaryActivity("walking", 20), DiaryActivity("dancing", 20)]
    entry = DiaryEntry(TODAY, time(10), "", "").with_activities(both)
    assert [c.added for c in weekly_credits([entry], worn_day(110), 70, UTC, Limits())] == [0, 10]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"minutes": 50}, [("swimming", 30), ("walking", 20)]),
        ({"label": "walking", "minutes": 20}, [("swimming", 30), ("walking", 20)]),
        ({"label": "dancing", "minutes": 25}, [("dancing", 25)]),
    ],
)
def test_a_rows_own_label_and_minutes_are_kept_and_count_once(clinic, given, expected):
    diary.add_entry(clinic, "F1", DiaryRow(DAY, days_ago(0), **given))
    assert done(clinic) == expected


def test_a_fall_that_only_the_model_finds_is_one_alert_for_the_entry(clinic):
    text = f"{DAY} Had a disagreement with the doorstep and a neighbour got me upright."
    diary.add_entry(clinic, "F1", DiaryRow(text, days_ago(0)))
    (entry,) = open_alerts(snapshot_of(clinic, "F1").entries, days_ago(0))
    assert (alerts_in(text), alerts_of(entry)) == ((), ("fall",))
    diary.settle_alert(clinic, "F1", entry, Alert.FALL, AlertStatus.FALSE_ALARM)
    assert not alerts_of(entries(clinic)[0])


TABLE = """patient_id,date,time,text,place,label,photo
F1,2024-05-01,10:00,"Swam, 30 min",Elm Street pool,,
F1,2024-05-01,10:00,"Swam, 30 min",Elm Street pool,,
F1,2024-05-02,,,,,
F1,2024-05-03,,the usual,,Tai chi or yoga,a.jpg
F2,2024-05-03,,Ran 5k,,,
"""


def test_importing_counts_what_it_drops_and_keeps_no_place(clinic, write):
    result = diary.import_diary(clinic, "F1", write(TABLE))
    assert (result.entries, result.empty, result.repeated) == (2, 1, 1)
    for words in ("Places were not stored", "left out: 1", "Photos not used: 1"):
        assert words in str(result)
    assert [(e.activity, e.place) for e in entries(clinic)] == [
        ("swimming", ""),
        ("tai_chi_yoga", ""),
    ]
    assert diary.import_diary(clinic, "F1", write(TABLE)).entries == 0


def test_places_are_kept_only_while_the_clinic_wants_them(clinic, write):
    access.change_settings(clinic, {"keep_places": True})
    diary.import_diary(clinic, "F1", write(TABLE))
    assert entries(clinic)[0].place == "Elm Street pool"
    access.change_settings(clinic, {"keep_places": False})
    assert entries(clinic)[0].place == ""


def test_a_bad_row_or_another_patients_table_imports_nothing(clinic, write):
    for table, words in (
        ("date,text\n2024-05-01,Swam\n,Ran\n", "line 3: An entry needs a date"),
        ("patient_id,date,text\nF2,2024-05-01,Swam\n", "none of them is F1"),
    ):
        with pytest.raises(UserError, match=words):
            diary.import_diary(clinic, "F1", write(table))
    assert not entries(clinic)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "cells", "taken"),
    [
        ("ID", "F1 F2 F2", 1),
        ("ID", "1 2 3", 3),
        ("Name", "Ann_Fictitious Bo Bo", 1),
        ("Name", "Cy Bo Bo", 0),
    ],
)
def test_another_persons_rows_are_never_taken(clinic, write, column, cells, taken):
    rows = (
        f"{cell.replace('_', ' ')},2024-05-0{n},Swam\n" for n, cell in enumerate(cells.split(), 1)
    )
    with nullcontext() if taken else pytest.raises(UserError, match="several people"):
        diary.import_diary(clinic, "F1", write(f"{column},date,text\n" + "".join(rows)))
    assert len(entries(clinic)) == taken


def test_the_same_words_with_other_minutes_are_another_session(clinic, write):
    table = write("date,text,minutes\n2024-05-01,Walked the dog,40\n2024-05-01,Walked the dog,15\n")
    diary.import_diary(clinic, "F1", table)
    diary.confirm_entry(clinic, "F1", entries(clinic)[0], "walking", 35)
    assert diary.import_diary(clinic, "F1", table).entries == 0
    assert [each.minutes for each in entries(clinic)] == [35, 15]


def test_a_time_with_an_offset_moves_to_the_patients_clock(clinic, write):
    add_patient(clinic, Patient("NY", "America/New_York"))
    diary.import_diary(clinic, "NY", write("date,text\n2024-05-02T01:30:00Z,Swam\n"))
    entry = snapshot_of(clinic, "NY").credits[0].entry
    assert (str(entry.on), entry.at) == ("2024-05-01", time(21, 30))
    assert entry.start(ZoneInfo("America/New_York")) % 1440 == 90


def reports(clinic):
    of = snapshot_of(clinic, "F1")
    return follow_up(clinic, of, of.plans[0]).weeks


@pytest.mark.slow
def test_adherence_counts_the_diary_once(clinic):
    signed = sign(clinic, 28)
    first = signed.plan.weeks[0]
    for day in range(first.days):
        for week in range(3):
            wrote(clinic, 28 - 7 * week - day, "walking", first.minutes)
        wrote(clinic, 7 - day, "housework", first.minutes)
    wear(clinic, 21, [first.minutes] * first.days + [0] * (7 - first.days))
    record_ticks(clinic, "F1", signed.number, {3: Ticks(minutes=(signed.plan.weeks[2].minutes,))})
    planned = first.days * first.minutes
    assert [(r.evidence, r.minutes, r.written_minutes) for r in reports(clinic)[:4]] == [
        ("activity diary", planned, planned),
        ("heart rate", planned, 0),
        ("tick diary", planned, planned - signed.plan.weeks[2].minutes),
        ("activity diary", 0, 0),
    ]


def test_every_activity_of_an_entry_counts_toward_the_plan(clinic):
    sign(clinic, 7)
    diary.add_entry(clinic, "F1", DiaryRow(f"Ironed for an hour. {DAY}", days_ago(6)))
    assert reports(clinic)[0].written_minutes == 50


def test_exercise_above_the_ceiling_or_far_over_the_goal_earns_nothing(clinic):
    sign(clinic, 21, conditions={"hypertension"})
    wrote(clinic, 20, "walking", 100)
    wrote(clinic, 13, "rope_skipping", 100)
    wrote(clinic, 6, "walking", 400)
    found = achievements(clinic, snapshot_of(clinic, "F1"))
    assert [week.points for week in found.weeks[:3]] == [100, 0, 0]
    assert (found.streak, found.milestones) == (0, ["First week kept"])


@given(st.integers(1, 300), st.integers(0, 2000))
def test_more_than_the_goal_never_earns_more(goal, extra):
    kept = GoalWeek(TODAY, goal, goal, Verdict.KEPT)
    assert replace(kept, done=goal + extra).points == kept.points
    assert replace(kept, done=goal + extra, verdict=Verdict.UNDER_WAY).points <= kept.points


def test_an_unknown_week_does_not_end_a_streak():
    verdicts = ["kept", "short", "kept", "unknown", "kept"]
    weeks = [GoalWeek(TODAY + timedelta(7 * n), 60, 0, Verdict(v)) for n, v in enumerate(verdicts)]
    assert (Achievements(weeks, "").streak, Achievements(weeks, "").next_milestone) == (
        2,
        "4 weeks in a row",
    )


@pytest.mark.slow
def test_the_progress_sheet_is_safe_to_share(clinic):
    access.change_settings(clinic, {"keep_places": True})
    sign(clinic, 14, conditions={"hypertension"})
    row = DiaryRow("Swam for my blood pressure", days_ago(13), None, "Elm Street", label="swimming")
    diary.add_entry(clinic, "F1", replace(row, minutes=100))
    (sheet,) = pdf_pages(progress_document(clinic, "F1").pdf)
    assert all(words in sheet for words in ("Ann Fictitious", "100 points", "swimming", "goal:"))
    assert not any(
        w in sheet.lower() for w in ("hypertension", "pressure", "elm", "risk", "%", "f1")
    )
    tell(clinic, symptoms={"chest_discomfort"})
    (sheet,) = pdf_pages(progress_document(clinic, "F1").pdf)
    assert "paused" in sheet
    assert not any(words in sheet.lower() for words in ("chest", "goal:", "next to aim"))


def test_a_child_has_the_hour_a_day_and_no_adult_model(clinic):
    tell(clinic, age=15)
    assert not achievements(clinic, snapshot_of(clinic, "F1")).goal  # nothing else was asked
    tell(clinic, **answers(age=15))
    monday = 7 + days_ago(0).weekday()
    for day in range(7):
        wrote(clinic, monday - day, "running", 60)
    of = snapshot_of(clinic, "F1")
    assert [(week.active_minutes, week.target.minutes) for week in of.weeks] == [(420, 420)]
    assert (achievements(clinic, of).points, suggestion_for(clinic, of).draft) == (100, None)
    assert "adults" in assess(clinic, "F1").risk.why
    for finding in ({"conditions": {"heart_failure"}}, {"symptoms": {"dizziness"}}):
        tell(clinic, **answers(age=15, **finding))
        found = achievements(clinic, snapshot_of(clinic, "F1"))
        assert (found.goal, found.points) == ("", 0)
