from dataclasses import replace

import pytest

from core.cohort.member import Member
from core.cohort.scope import Scope
from core.cohort.statistics import included_against_excluded
from core.demo.lifelogs import Habits, generate
from core.errors import UserError
from core.lifelog.recording import Signal
from core.prescription.minutes_done import Ticks
from core.progress import silent
from core.workflows import access, printing
from core.workflows.auditing import audit_trail
from core.workflows.cohort import groups
from core.workflows.cohort.members import members_of, scopes
from core.workflows.follow_up import record_ticks
from core.workflows.imports import save_recording
from core.workflows.patients import add_patient, set_archived
from core.workflows.risk import assess
from tests.helpers import UTC, answers, pdf_pages
from tests.plans import ANN, days_ago, sign, tell, wear


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def lately(clinic, steps=1.0, pulse=0, worn=True, ended=1):
    """Five weeks of wear, of which the last is changed."""
    whole = generate(Habits(36, (30, 30), forgets=0, ended_days_ago=ended), ANN.today(), UTC, 0)
    changed = []
    for each in whole.series:
        last = each.starts >= whole.series[1].starts[-1] - 8 * 1440
        if each.signal is Signal.STEPS:
            changed.append(
                replace(each, values=(each.values * (1 + last * (steps * worn - 1))).round())
            )
        elif each.signal is Signal.HEART_RATE:
            kept = ~last | worn
            changed.append(
                replace(each, starts=each.starts[kept], values=(each.values + last * pulse)[kept])
            )
    with clinic.changing() as change:
        save_recording(change, ANN, replace(whole, series=tuple(changed), totals={}), [])


def reasons(clinic):
    (member,) = members_of(clinic, Scope())
    return [" ".join(each.why.split()[:2]) for each in member.attention]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "chart", "expected"),
    [
        ({}, {}, []),
        ({"steps": 0.5}, {}, ["Steps fell"]),
        ({"steps": 0.5}, {"walking_aid": True}, []),
        ({"steps": 0.5, "ended": 60}, {}, []),
        ({"pulse": 9}, {}, ["Resting heart"]),
        ({"pulse": 9}, {"conditions": {"atrial_fibrillation"}}, []),
        ({"pulse": 9}, {"conditions": {"pacemaker"}}, []),
        ({"worn": False}, {}, ["Device worn"]),
        ({}, {"clearance_date": days_ago(400)}, ["Clearance lapsed"]),
    ],
)
def test_the_worklist(clinic, change, chart, expected):
    lately(clinic, **change)
    tell(clinic, **answers(**chart))
    assert reasons(clinic) == expected


def test_stopping_a_beta_blocker_explains_a_rise(clinic):
    lately(clinic, pulse=9)
    tell(clinic, 100, **answers(medications={"beta_blocker"}))
    assert reasons(clinic) == ["Resting heart"]
    tell(clinic, 8, medications=set())
    assert reasons(clinic) == []


@pytest.mark.slow
def test_a_row_agrees_with_the_patients_page_and_follows_each_change(clinic):
    first = sign(clinic, 50).plan.weeks[0]
    wear(clinic, 50, [first.minutes] * 7 + [0] * 7)
    (member,) = members_of(clinic, Scope())
    assert member.risk == pytest.approx(assess(clinic, "F1").risk.probability, rel=1e-4)
    assert (member.adherence, member.review_on) == (0.5, str(days_ago(8)))
    assert reasons(clinic) == ["Review overdue", "No wearable"]
    lately(clinic)
    risk = assess(clinic, "F1").risk
    assert risk.used_steps
    assert members_of(clinic, Scope())[0].risk == pytest.approx(risk.probability, rel=1e-4)
    tell(clinic, symptoms={"chest_discomfort"})
    assert reasons(clinic) == ["Needs medical", "Plan suspended"]
    set_archived(clinic, "F1", True)
    assert members_of(clinic, Scope()) == []


@pytest.mark.slow
def test_a_class_is_printed_in_one_action(clinic):
    ids = ["F1", "F2", "F3"]
    for patient_id in ids[1:]:
        add_patient(clinic, replace(ANN, patient_id=patient_id, name=f"{patient_id} Fictitious"))
    for patient_id in ids:
        sign(clinic, 14, patient=patient_id)
    tell(clinic, 1, patient="F2", symptoms={"chest_discomfort"})
    wear(clinic, 14, [15] * 7)
    with pytest.raises(UserError, match="one person's figures"):
        groups.class_totals(clinic, "Tuesday class", ids, silent)
    for patient_id in ids[1:]:
        record_ticks(clinic, patient_id, int(patient_id[1]), {1: Ticks(minutes=(0,))})
    groups.add_to_group(clinic, "Tuesday  class", ids[:2])
    assert groups.add_to_group(clinic, "tuesday class", ids[1:]) == "Tuesday class"
    assert len(members_of(clinic, Scope(group="Tuesday class"))) == 3

    handouts = groups.handouts(clinic, ids, silent)
    pages = pdf_pages(handouts.pdf)
    assert (handouts.patient_ids, "F2 Fictitious (suspended)" in handouts.note) == (
        ("F1", "F3"),
        True,
    )
    assert next(at for at, page in enumerate(pages) if "F3 Fictitious" in page) % 2 == 0
    assert not any("F2 Fictitious" in page for page in pages)
    printing.record_printing(clinic, handouts)
    assert {each["patient_id"] for each in audit_trail(clinic)[:2]} == {"F1", "F3"}
    assert len(pdf_pages(groups.summaries(clinic, ids, silent).pdf)) == 3
    (totals,) = pdf_pages(groups.class_totals(clinic, "Tuesday class", ids, silent).pdf)
    assert ("3 of us have earned 100 points" in totals, "Fictitious" in totals) == (True, False)
    with pytest.raises(UserError, match="one person's figures"):
        groups.class_totals(clinic, "Tuesday class", ids[:1], silent)
    groups.remove_from_group(clinic, "Tuesday class", ids)
    assert scopes(clinic) == [Scope()]


def test_tests_and_effect_sizes_by_hand():
    def member(age, female, lacks):
        return Member("", "", "", 0, 0, None, {"age": age}, {"female": female}, lacks)

    kept = [member(age, True, "") for age in (60, 62, 64)]
    age, sex = included_against_excluded(kept + [member(a, False, "x") for a in (70, 72, 74)]).rows
    assert age[1:] == ["62.0 ± 2.0", "72.0 ± 2.0", "Mann-Whitney U", "0.100", "Cohen's d -5.00"]
    assert sex[1:] == ["3 (100%)", "0 (0%)", "Fisher's exact", "0.100", "Cramér's V 1.00"]
