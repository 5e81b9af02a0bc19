from dataclasses import replace

import pytest

from core.clinical.fall_log import Fall
from core.clinical.notes import DischargeReason
from core.cohort.fall_rates import Rate
from core.cohort.programmes import Lapse
from core.cohort.service import Outcome
from core.errors import UserError
from core.prescription.attendance import RegisterMark
from core.store import classes, notes, patients, users
from core.workflows import access, service
from core.workflows.cohort.groups import add_to_group
from core.workflows.patients import log_fall, set_archived
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, days_ago, sign, tell


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    with clinic.changing() as change:
        for key in ("F1", "F2", "F3", "F4"):
            patients.save(change, replace(ANN, patient_id=key))
        patients.save(change, replace(ANN, patient_id="S1", study="Trial"))
    return clinic


@pytest.mark.slow
def test_the_results_are_read_from_the_record(clinic):
    for key in ("F1", "F2", "F3"):
        sign(clinic, 300, patient=key, chair_stands=10)
    tell(clinic, 227, chair_stands=13, falls_last_year=1)
    log_fall(clinic, "F1", Fall(days_ago(250)))
    with clinic.changing() as change:
        notes.add_discharge(change, "F1", days_ago(227), DischargeReason.COMPLETED)
    set_archived(clinic, "F1", True)
    tell(clinic, 290, "F2", symptoms={"chest_discomfort"})
    tell(clinic, 290, "F3", resting_hr=70)
    tell(clinic, 20, "F4", died_on=days_ago(20))
    tell(clinic, 20, "S1", **answers(chair_stands=9))
    report = service.results_of(clinic)
    found = report.results
    assert (found.seen, found.started, found.completed) == (3, 3, 2)
    assert {*found.endings} == {DischargeReason.COMPLETED, Lapse.SUSPENDED, Lapse.RAN_ITS_COURSE}
    assert found.tests["chair_stands"] == {Outcome.IMPROVED: 1, Outcome.NOT_RETESTED: 2}
    assert (found.falls.during, found.falls.not_asked_again) == (Rate(1, 1, 0.2), 2)
    (page,) = pdf_pages(service.results_document(clinic, report).pdf)
    assert not any(word in page for word in ("Ann", "F1"))
    earlier = service.results_of(clinic, (days_ago(310), days_ago(240))).results
    assert (earlier.under_way, earlier.tests["chair_stands"]) == (3, {Outcome.NOT_RETESTED: 3})


def test_a_class_keeps_those_who_have_left_it(clinic):
    for key in ("F1", "F4"):
        tell(clinic, 5, key, chair_stands=10)
    add_to_group(clinic, "Tuesday", ["F1", "F3"])
    with clinic.changing() as change:
        for key, mark in (("F2", RegisterMark.PRESENT), ("F3", RegisterMark.ABSENT)):
            classes.save_mark(change, "Tuesday", key, days_ago(3), mark)
    assert service.class_names(clinic) == ["Tuesday"]
    assert service.results_of(clinic, class_name="Tuesday").results.seen == 2
    assert "before they joined" in service.results_of(clinic, class_name="Tuesday").scope
    assert service.results_of(clinic).results.seen == 3


def test_who_may_see_them(clinic):
    def holding(role):
        with clinic.changing() as change:
            users.save(change.db, users.User(clinic.user, [role]))

    holding("administrator")
    assert service.results_of(clinic).results.seen == 0
    holding("researcher")
    with pytest.raises(UserError, match="clinician or administrator"):
        service.results_of(clinic)
