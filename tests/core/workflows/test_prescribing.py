"""Signing, suspension and follow-up, on the real store."""

from dataclasses import replace

import numpy as np
import pytest
import sqlcipher3

from core.clinical.intensity import Intensity
from core.errors import UserError
from core.prescription.draft import Dose, Stage
from core.prescription.minutes_done import Ticks
from core.prescription.retests import agreement
from core.workflows import access, prescribing, printing
from core.workflows.auditing import audit_trail
from core.workflows.follow_up import completed_programmes, follow_up, record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, days_ago, sign, tell, wear


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def followed(clinic):
    now = snapshot_of(clinic, "F1")
    return follow_up(clinic, now, now.plans[0])


@pytest.mark.slow
def test_a_signed_plan_never_changes_and_is_superseded(clinic):
    signed = sign(clinic, edits={"goal": "Dance again"})
    pdf = printing.signed_document(clinic, "F1", signed.number).pdf
    assert "Signed by Pat Example" in pdf_pages(pdf)[0]
    assert not any(mark in page for page in pdf_pages(pdf) for mark in ("DRAFT", "NOT CURRENT"))
    access.change_settings(clinic, {"clinic_name": "Renamed", "weeks_per_step": 1})
    tell(clinic, resting_hr=80)
    assert snapshot_of(clinic, "F1").signed == [signed]
    assert printing.signed_document(clinic, "F1", signed.number).pdf == pdf
    with pytest.raises(sqlcipher3.IntegrityError), clinic.changing() as change:
        change.db.execute("UPDATE prescriptions SET plan = ''")
    sign(clinic)
    assert [each.status for each in snapshot_of(clinic, "F1").plans] == ["current", "superseded"]
    assert "NOT CURRENT" in pdf_pages(printing.signed_document(clinic, "F1", signed.number).pdf)[0]


def test_signing_needs_todays_values_and_an_unchanged_record(clinic):
    def attempt(seen):
        prescribing.sign(clinic, seen, prescribing.suggestion_for(clinic, seen).draft, "Pat")

    tell(clinic, 1, **answers())
    with pytest.raises(UserError, match="record today's seated pulse"):
        attempt(snapshot_of(clinic, "F1"))
    tell(clinic, **answers())
    seen = snapshot_of(clinic, "F1")
    tell(clinic, symptoms={"dizziness"})
    with pytest.raises(UserError, match="has changed"):
        attempt(seen)
    assert snapshot_of(clinic, "F1").signed == []


@pytest.mark.slow
def test_a_reason_allows_more_than_suggested_but_never_more_than_the_ceiling(clinic):
    more, vigorous = ({"stages": (Stage(12, Dose(5, 30, Intensity(level))),)} for level in (2, 3))
    with pytest.raises(UserError, match="Record your reason"):
        sign(clinic, edits=more)
    with pytest.raises(UserError, match="above the ceiling"):
        sign(clinic, edits=vigorous | {"reason": "Keen"})
    sign(clinic, edits=more | {"reason": "Walks a dog daily"})
    assert "Walks a dog daily" in audit_trail(clinic)[0]["detail"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("news", "status"),
    [
        ({"symptoms": {"chest_discomfort"}}, "suspended"),
        ({"conditions": {"heart_failure"}}, "suspended"),
        ({"conditions": {"osteoporosis"}}, "suspended"),
        ({"falls_last_year": 1}, "suspended"),
        ({"medications": {"beta_blocker"}}, "suspended"),
        ({"conditions": {"stroke"}, "clearance_date": days_ago(5)}, "suspended"),
        ({"cardiac_event_date": days_ago(12), "clearance_date": days_ago(5)}, "suspended"),
        ({"clearance_date": days_ago(5), "clearance_limits": "No walking"}, "suspended"),
        ({"measured_peak_hr": 126}, "suspended"),
        ({"systolic": 190}, "suspended"),
        ({"clearance_hr": 110}, "suspended"),
        ({"medications": {"other"}, "conditions": {"dyslipidaemia"}, "resting_hr": 66}, "current"),
    ],
)
def test_news_that_conflicts_suspends_a_plan_for_good(clinic, news, status):
    signed = sign(clinic, 20)
    tell(clinic, 5, **news)
    tell(clinic, **answers())
    assert snapshot_of(clinic, "F1").plans[0].status == status
    pages = pdf_pages(printing.signed_document(clinic, "F1", signed.number).pdf)
    assert {"NOT CURRENT" in page for page in pages} == {status == "suspended"}


@pytest.mark.slow
def test_unworn_time_is_unknown_never_missed(clinic):
    sign(clinic, 28)
    wear(
        clinic,
        28,
        [10, 0, 10, 0, 10, 0, 0] + [0] * 7 + [15, 0, 0, 0, None, None, None] + [None] * 7,
    )
    found = followed(clinic)
    assert [(w.minutes, w.verdict) for w in found.weeks[:4]] == [
        (30, "kept"),
        (0, "short"),
        (15, "unknown"),
        (None, "unknown"),
    ]
    assert found.advice == "hold"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("minutes", "pulse", "advice", "next_minutes"),
    [(10, 102, "progress", 15), (0, 102, "ease", 5), (10, 130, "ease", 5)],
)
def test_follow_up_leads_the_next_plan(clinic, minutes, pulse, advice, next_minutes):
    sign(clinic, 14)
    wear(clinic, 14, [minutes] * 14, pulse)
    found = followed(clinic)
    assert (found.advice, bool(found.weeks[0].excesses)) == (advice, pulse > 124)
    assert (
        prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1")).draft.stages[0].dose.minutes
        == next_minutes
    )


@pytest.mark.slow
def test_new_frailty_suspends_a_plan_that_already_allowed_for_a_walking_aid(clinic):
    sign(clinic, 20, walking_aid=True)
    tell(clinic, walk_4m_s=12)
    assert snapshot_of(clinic, "F1").plans[0].status == "suspended"


def test_the_calendar_alone_does_not_raise_the_next_plan(clinic):
    sign(clinic, 110)
    assert (
        str(prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1")).draft.stages[0].dose)
        == "3 days of 10 light minutes"
    )


def test_without_a_zone_heart_rate_is_ignored_and_the_diary_counts(clinic):
    signed = sign(clinic, 14, medications={"beta_blocker"})
    wear(clinic, 14, [10] * 7, pulse=75)
    record_ticks(clinic, "F1", signed.number, {2: Ticks(minutes=(10, 10, 10), effort=7)})
    found = followed(clinic)
    assert [(w.evidence, w.minutes, w.verdict) for w in found.weeks[:2]] == [
        ("cadence", 70, "kept"),
        ("tick diary", 30, "kept"),
    ]
    assert found.advice == "ease"
    assert [each.words for each in found.weeks[1].excesses] == [
        "the tick diary has an effort of 7 for the week that began then"
    ]


@pytest.mark.slow
def test_retests_give_agreement(clinic):
    random = np.random.default_rng(0)
    gains = random.normal(1.2, 1, 40)
    for number, gain in enumerate(gains.tolist()):
        add_patient(clinic, replace(ANN, patient_id=(patient := f"R{number}")))
        sign(
            clinic,
            98,
            {"practices": ()},
            patient,
            vo2max=20,
            age=60 + number % 19,
            regular_exerciser=number % 2 == 0,
        )
        tell(clinic, 0, patient, vo2max=20 + gain)
    outcomes = completed_programmes(clinic)
    assert sorted(each.gain for each in outcomes) == pytest.approx(sorted(5 * gains))
    found = agreement(outcomes)
    assert found.bias == pytest.approx(
        np.mean([o.after.value - 20 * (1 + sum(o.expected) / 200) for o in outcomes])
    )
    assert 0.5 < found.hit_rate(1) < 0.85 < found.hit_rate(1.96)


@pytest.mark.slow
def test_a_template_keeps_nothing_of_the_patient(clinic):
    draft = sign(clinic, edits={"goal": "Ann's garden", "note": "Ann"}).plan.draft
    prescribing.save_template(clinic, "Starter", draft)
    assert prescribing.templates(clinic) == {"Starter": replace(draft, goal="", note="")}
