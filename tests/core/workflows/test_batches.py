import io
from dataclasses import replace
from datetime import timedelta

import pytest

from core.clinical.patient import Patient
from core.cohort.scope import Scope
from core.cohort.status import PatientStatus
from core.workflows import exports, snapshots
from core.workflows.auditing import audit_trail, verify_audit
from core.workflows.cohort import members
from core.workflows.patients import add_patient, set_archived
from core.workflows.risk import assess, assess_patients
from tests.helpers import answers
from tests.plans import ANN, tell, wear

IDS = [f"F{number}" for number in range(1, 7)]


@pytest.fixture
def clinic(clinic, monkeypatch):
    for module in (snapshots, members, exports):
        monkeypatch.setattr(module, "BATCH", 4)
    for at, patient_id in enumerate(IDS):
        add_patient(clinic, replace(ANN, patient_id=patient_id))
        if at != 2:  # who then has no risk
            tell(clinic, 400, patient_id, **answers(age=60 + 4 * at))
            tell(clinic, at, patient_id, conditions={"diabetes", "copd"}, egfr=90 - 10 * at)
    return clinic


def test_everyone_at_once_is_assessed_as_each_is_alone_and_is_audited(clinic):
    set_archived(clinic, "F6", True)
    together = list(assess_patients(clinic, None, None, "by command"))
    assert together == [assess(clinic, each) for each in IDS[:5]]
    assert [len(each.history) for each in together] == [2, 3, 0, 3, 3]
    assert len({each.history[-1].probability for each in together if each.history}) == 4
    viewed = [each["patient_id"] for each in audit_trail(clinic, "by command")]
    assert (sorted(viewed), verify_audit(clinic).fault) == (IDS[:5], "")


def test_a_batch_never_uses_days_that_another_rule_derived(clinic):
    wear(clinic, 8, [30] * 7)
    with clinic.changing() as change:
        change.db.execute("UPDATE days SET steps = 1")
        change.db.execute("UPDATE patients SET derivation = 'old' WHERE patient_id = 'F1'")
    assert next(assess_patients(clinic, None, None, "")).risk.walking.steps > 1000


def test_everyone_is_exported_as_each_is_alone(clinic):
    def lines(patient_id=None):
        exports.export_table(clinic, "patients", file := io.BytesIO(), patient_id)
        return file.getvalue().splitlines()[1:]

    assert lines() == [line for each in IDS for line in lines(each)]
    assert len(set(lines())) == len(IDS)


def test_yesterdays_rows_open_the_table_unless_the_record_has_changed(clinic, monkeypatch):
    yesterday = ANN.today()
    before = members.members_of(clinic, Scope())
    monkeypatch.setattr(Patient, "today", lambda _: yesterday + timedelta(1))
    tell(clinic, 0, "F1", symptoms={"chest_discomfort"})
    first, dated = members.first_members(clinic, Scope())
    assert (first[0].status, first[1:], dated) == (PatientStatus.SAME_DAY, before[1:], yesterday)
    current = members.members_of(clinic, Scope())
    assert {each.as_of for each in current} == {str(ANN.today())}
    assert members.first_members(clinic, Scope()) == (current, None)


def test_a_few_rows_are_brought_up_to_date_at_once(clinic, monkeypatch):
    yesterday = ANN.today()
    members.members_of(clinic, Scope())
    monkeypatch.setattr(members, "BATCH", len(IDS))
    monkeypatch.setattr(Patient, "today", lambda _: yesterday + timedelta(1))
    first, dated = members.first_members(clinic, Scope())
    assert ({each.as_of for each in first}, dated) == ({str(ANN.today())}, None)
