"""A small clinic of each released format, made once and never regenerated. It must always open."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from core import VERSION
from core.clinical.patient import Patient
from core.cohort.scope import Scope
from core.lab.kinds import kinds
from core.prescription.minutes_done import Ticks
from core.prescription.tick_diary import Figure, figures_of
from core.progress import silent
from core.store import diary, recordings
from core.workflows import access, prescribing, printing
from core.workflows.activity import recompute
from core.workflows.auditing import verify_audit
from core.workflows.clinical_rules import agreed_document, rules_status
from core.workflows.cohort.members import members_of
from core.workflows.follow_up import follow_up
from core.workflows.lab.activation import list_versions
from core.workflows.risk import assess
from core.workflows.roles import roles_held
from core.workflows.snapshots import snapshot_of
from tests.helpers import PASSWORD, pdf_pages

CLINICS = Path(__file__).parent / "clinics"


def opened(version, tmp_path, user="ana"):
    return access.sign_in(shutil.copytree(CLINICS / version, tmp_path / user), user, PASSWORD)


def test_this_release_has_its_clinic():
    assert (CLINICS / VERSION).is_dir()


@pytest.mark.slow
@pytest.mark.parametrize("version", sorted(each.name for each in CLINICS.iterdir()))
def test_what_every_version_held(version, tmp_path):
    clinic = opened(version, tmp_path)
    patient = snapshot_of(clinic, "F1").patient
    with clinic.changing() as change:
        recompute(change, patient)
    found = snapshot_of(clinic, "F1")
    assert (found.patient.name, found.chart.conditions) == ("Ann Fictitious", {"hypertension"})
    assert found.settings.limits.highest_systolic == 170
    assert [day.steps for day in found.days] == [5542, 6561, 6274, 5749]
    (plan,) = found.plans
    assert (plan.signed.signed_on, plan.signed.plan.draft.goal) == (date(2024, 5, 6), "Dance again")
    assert "Dance again" in pdf_pages(printing.signed_document(clinic, "F1", 1).pdf)[0]
    week = follow_up(clinic, found, plan).weeks[0]  # its paper had ticks for the minutes
    assert (week.ticks, week.minutes) == (Ticks(session_days=3, effort=10), 90)
    assert week.move_days is None
    assert figures_of(plan.signed.plan, []) == list(Figure)
    assert list(prescribing.templates(clinic)) == ["Starter"]
    assert assess(clinic, "F1").last_review.note == "Seen"
    assert (
        access.recover(clinic.folder, "ana", "GVB4-5PKQ-NEJ5-3TFS-TTP5-STIG-S5Q3-XKY6", PASSWORD)
        == clinic
    )
    assert verify_audit(clinic).fault == ""


@pytest.mark.slow
@pytest.mark.parametrize("version", sorted(each.name for each in CLINICS.iterdir()))
def test_an_older_import_is_whole_and_is_known_when_it_comes_again(version, tmp_path):
    with opened(version, tmp_path).reading() as db:
        digests = [recordings.import_digest(each) for each in recordings.load(db, "F1")]
        assert len(digests) == len(recordings.listed(db, "F1")) > 0
        assert all("F1" in recordings.holders(db, each) for each in digests)


def test_what_0_2_0_added(tmp_path):
    clinic, researcher = opened("0.2.0", tmp_path), opened("0.2.0", tmp_path, "bo")
    with clinic.reading() as db:
        (entry,) = diary.of_patient(db, "F1")
    assert (entry.activity, entry.minutes, entry.unsure) == ("swimming", 25, False)
    (member,) = members_of(clinic, Scope(group="Tuesday class"), silent)
    assert (member.patient_id, access.settings_of(clinic).idle_minutes) == ("F1", 5)
    assert list_versions(clinic, kinds()["dose"]).uses[0].model.version == "618861e190e0"
    assert roles_held(researcher) == ["researcher"]
    (walker,) = members_of(researcher, Scope("Walkers"), silent)
    assert (walker.patient_id, walker.as_of) == ("P955AE30E611F", "2023-11-26")
    assert (walker.valid_days, walker.measures["steps"]) == (5, 1440)


def test_a_diary_of_0_3_0_has_both_parts(tmp_path):
    ticks = snapshot_of(opened("0.3.0", tmp_path), "F1").ticks
    assert ticks[2] == Ticks(move_days=2, minutes=(10, 15, 10))


@pytest.mark.parametrize("version", ["0.3.0", "0.3.0-format-020"])
def test_what_0_3_0_added(version, tmp_path):
    found = snapshot_of(opened(version, tmp_path), "F3", date(2024, 5, 20))
    assert found.chart.conditions == {"diabetes", "no_impact"}
    assert found.chart.medicine_classes == {"beta_blocker"}
    assert [fall.note for fall in found.chart.logged_falls] == ["on ice"]
    plan = found.plans[0].signed.plan
    assert (plan.interim, plan.weeks[0].minutes, found.ticks[1].pain) == (True, 0, 4)
    assert (found.ticks[1].move_days, found.ticks[1].session_days) == (3, None)
    assert found.entries[0].alert_status == "followed up"


@pytest.mark.slow
def test_an_agreement_of_0_3_0_opens_and_is_compared_with_todays_rules(tmp_path):
    clinic = opened("0.3.0", tmp_path)
    access.change_settings(clinic, {"highest_systolic": 160})
    status = rules_status(clinic)
    (agreement,) = status.agreements
    assert agreement.by[:2] == ("Pat Example", "Fictitious clinical lead")
    assert "Value: 170 mmHg (changed)" in [each.was for each in status.differences]
    record, first, *_ = pdf_pages(agreed_document(clinic, agreement).pdf)
    assert all(agreement.fingerprint in page for page in (record, first))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("patient_id", "status", "reason"),
    [
        ("UNABLE", "suspended", "Walking is ruled out"),
        ("WRITTEN", "suspended", "A session may last 15 minutes at most"),
        ("THINNER", "current", ""),
    ],
)
def test_an_older_plan_is_suspended_only_if_it_breaks_a_newer_rule(
    patient_id, status, reason, tmp_path, monkeypatch
):
    monkeypatch.setattr(Patient, "today", lambda _: date(2024, 5, 10))
    folder = shutil.copytree(CLINICS.with_name("signed_with_0.2.1"), tmp_path / "clinic")
    clinic = access.sign_in(folder, "ana", PASSWORD)
    (plan,) = snapshot_of(clinic, patient_id).plans
    assert plan.status == status
    assert reason in " ".join(plan.reasons)
    page = pdf_pages(printing.signed_document(clinic, patient_id, plan.signed.number).pdf)[0]
    assert "Signed by Pat Example" in page
    assert ("NOT CURRENT" in page) == (status == "suspended")
    (member,) = (each for each in members_of(clinic, Scope()) if each.patient_id == patient_id)
    told = "Plan suspended" if reason else "The signed plan lacks a warning that now applies"
    assert [each.why for each in member.attention] == [told]
