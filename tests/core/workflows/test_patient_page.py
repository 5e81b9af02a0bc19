"""A patient's page reads the latest months of a long record, and comes to the same results."""

from datetime import timedelta

import pytest

from core.lifelog.recording import DailyTotals, Recording, Total
from core.prescription.diary_credit import to_review
from core.progress import silent
from core.readers.diary import DiaryRow
from core.reports import overview
from core.store import audit
from core.workflows import access, prescribing
from core.workflows.activity import timeline_of
from core.workflows.diary import add_rows
from core.workflows.imports import save_recording
from core.workflows.patient_page import recent_snapshot, todays_risk, whole_snapshot
from core.workflows.patients import add_patient
from core.workflows.risk import assess
from tests.helpers import answers
from tests.plans import ANN, days_ago, tell, wear


def count_steps(clinic, first, last):
    totals = DailyTotals()
    for ago in range(last, first):
        totals[days_ago(ago)] = {Total.STEPS: 3000.0 + 7 * (ago % 500)}
    with clinic.changing() as change:
        save_recording(change, ANN, Recording("test", (), totals), [])


@pytest.mark.slow
@pytest.mark.parametrize(("ended", "window"), [(1, 30), (300, 90)])
def test_the_latest_months_give_the_whole_records_results(clinic, ended, window):
    access.change_settings(clinic, {"recent_days": window})
    add_patient(clinic, ANN)
    for ago in (1700, 400, 0):
        tell(clinic, ago, **answers())
    count_steps(clinic, 1800, ended + 7)
    wear(clinic, ended + 6, [30] * 7)
    rows = [DiaryRow("swam for 30 minutes", days_ago(ago)) for ago in range(ended, 1800, 90)]
    rows.append(DiaryRow("went swimming", days_ago(1000)))
    add_rows(clinic, "F1", rows, [""] * len(rows), silent)

    recent = recent_snapshot(clinic, "F1")
    whole = whole_snapshot(clinic, recent)
    assert len(recent.days) < 1200 < len(whole.days)
    assert len(recent.credits) <= 3 < len(whole.credits) == len(rows)
    assert len(timeline_of(clinic, recent).days) < 200
    assert len(timeline_of(clinic, whole).days) == len(whole.days)

    assert recent.weeks[-26:] == whole.weeks[-26:]
    assert overview.figures(recent) == overview.figures(whole)
    assert [each.entry.on for each in to_review(recent.entries)] == [days_ago(1000)]
    risk, expected = todays_risk(clinic, recent), assess(clinic, "F1")
    assert (len(risk.history), risk.history) == (36, expected.history)
    drafts = [prescribing.suggestion_for(clinic, each).draft for each in (recent, whole)]
    assert drafts[0] == drafts[1]
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    signed = prescribing.sign(clinic, recent_snapshot(clinic, "F1"), drafts[0], "Pat Example")
    assert signed.signed_on - recent.since > timedelta(weeks=25)


def test_a_short_record_is_read_whole(clinic):
    add_patient(clinic, ANN)
    count_steps(clinic, 360, 1)
    assert whole_snapshot(clinic, snapshot := recent_snapshot(clinic, "F1")) is snapshot


def test_a_patients_last_audit_entry_is_found_without_reading_the_trail(clinic):
    add_patient(clinic, ANN)
    with clinic.changing() as change:
        change.audit_each(audit.VIEWED, [f"P{number}" for number in range(2000)], "")
    steps = []
    with clinic.reading() as db:
        db.table_names()
        db.conn.set_progress_handler(lambda: steps.append(1), 1)
        (entry,) = audit.entries(db, 1, patient_id="f1")
        assert audit.viewed_by(db, "someone else") == []
    assert (entry["action"], len(steps) < 1000) == ("added", True)
