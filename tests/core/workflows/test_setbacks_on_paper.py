"""What went wrong at a review reaches the note and every letter."""

import pytest

from core.formatting import long_date
from core.reports import treatment
from core.reports.letter_text import LetterKind
from core.workflows import notes, printing
from core.workflows.access import change_settings
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, days_ago, sign, tell


@pytest.fixture
def clinic(clinic):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def note(clinic):
    return notes.latest_visit_note(clinic, snapshot_of(clinic, "F1")).text


@pytest.mark.slow
def test_the_note_says_to_reassess_before_and_after_the_next_plan_is_signed(clinic):
    sign(clinic, 28)
    tell(clinic, **answers())
    assert "reassess" not in note(clinic)
    verdict = "DECISION\nDo not progress: reassess. See the changes above."
    tell(clinic, falls_last_year=1)
    assert verdict in note(clinic)
    sign(clinic, falls_last_year=1)
    assert verdict in note(clinic)


@pytest.mark.slow
def test_a_decline_since_the_last_test_is_not_hidden_by_the_first(clinic):
    sign(clinic, 44, up_and_go_s=25, weight_kg=52)
    tell(clinic, 16, up_and_go_s=21)
    tell(clinic, up_and_go_s=26, weight_kg=48)
    snapshot = snapshot_of(clinic, "F1")
    kinds = LetterKind.CLEARANCE, LetterKind.PROGRESS, LetterKind.REFERRAL
    summary = " ".join(pdf_pages(printing.summary_document(clinic, "F1", None, False).pdf))
    assert f"+5 s since {long_date(days_ago(16))}: meaningfully worse" in note(clinic)
    assert "down 4 kg, from 52 kg" in note(clinic)
    for text in (summary, *(notes.draft_letter(clinic, snapshot, k) for k in kinds)):
        assert "worsened from 21 to 26 s" in text
        assert "down 4 kg, from 52 kg" in text
    assert "meaningfully worse since the last test" in notes.draft_outcomes(clinic, snapshot)


@pytest.mark.slow
@pytest.mark.parametrize(("first", "last"), [(24, 21), (21, 24)])
def test_the_banner_gives_the_larger_decline(clinic, first, last):
    sign(clinic, 44, up_and_go_s=first)
    tell(clinic, 16, up_and_go_s=last)
    tell(clinic, up_and_go_s=26)
    assert "from 21 to 26" in snapshot_of(clinic, "F1").concerns[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({}, "no six-minute walk or VO2max"),
        ({"walk_6min_m": 200, "walking_aid": True}, "cannot be estimated"),
        ({"vo2max": 22}, "needs repeating"),
    ],
)
def test_the_reason_for_no_retest_is_the_true_one(clinic, given, reason):
    signed = sign(clinic, 28, **given)
    assert reason in treatment.why_no_retest(snapshot_of(clinic, "F1"), signed)


@pytest.mark.slow
def test_an_interim_plan_is_reviewed_on_the_day_that_its_paper_gives(clinic):
    assert sign(clinic, conditions={"type 2 diabetes"}).plan.interim
    assert f"Review by {long_date(days_ago(-27))}." in note(clinic)
