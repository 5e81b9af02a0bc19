"""A fall that is only counted is still asked about a knock on the head and a long lie."""

import pytest

from core.clinical.fall_log import Fall, Feature
from core.clinical.screening import Decision
from core.workflows.snapshots import snapshot_of
from tests.core.workflows.test_diary_review import clinic as clinic
from tests.helpers import answers
from tests.plans import days_ago, tell

CASES = {
    "fall_head_knock": {"medications": {"Apixaban"}, "conditions": {"atrial_fibrillation"}},
    "fall_long_lie": {"fall_could_not_rise": True},
}


def screening(clinic):
    return snapshot_of(clinic, "F1").screening


@pytest.mark.parametrize("question", CASES)
def test_it_is_asked_only_where_it_matters_and_again_after_a_new_fall(clinic, question):
    tell(clinic, 30, **answers(falls_last_year=1))
    assert question not in screening(clinic).questions
    tell(clinic, 20, **CASES[question])
    assert question in screening(clinic).questions
    tell(clinic, 20, **{question: False})
    assert question not in screening(clinic).questions
    tell(clinic, falls_last_year=2)
    assert question in screening(clinic).questions


@pytest.mark.parametrize("question", CASES)
def test_a_yes_needs_a_doctor_at_once_until_one_has_been(clinic, question):
    tell(clinic, 2, **answers(falls_last_year=1, **CASES[question], **{question: True}))
    found = screening(clinic)
    assert (found.decision, found.same_day) == (Decision.HOLD, True)
    assert found.emergency == (question == "fall_head_knock")
    tell(clinic, clearance_date=days_ago(1))
    assert screening(clinic).decision is Decision.GO


def test_a_knock_that_is_unasked_is_no_plain_go(clinic):
    cleared = {"clearance_date": days_ago(0), "falls_last_year": 1}
    tell(clinic, **answers(**cleared, **CASES["fall_head_knock"]))
    assert screening(clinic).verdict[0] == "Ask about a knock on the head first"


def logged(clinic, fell, entered, *features):
    fall = Fall(days_ago(fell), frozenset(features))
    tell(clinic, entered, fall_log={str(fall)})
    found = screening(clinic)
    return found.decision, found.same_day, found.emergency


@pytest.fixture
def thinned(clinic):
    cleared = {"clearance_date": days_ago(100), "falls_last_year": 0}
    tell(clinic, 100, **answers(**cleared, **CASES["fall_head_knock"]))
    assert screening(clinic).decision is Decision.GO
    return clinic


@pytest.mark.parametrize(
    ("feature", "fell", "entered", "expected"),
    [
        (Feature.HEAD_KNOCK, 6, 0, (Decision.HOLD, True, True)),
        (Feature.HEAD_KNOCK, 48, 42, (Decision.HOLD, True, False)),
        (Feature.HEAD_KNOCK, 8, 0, (Decision.HOLD, True, False)),
        (Feature.HEAD_KNOCK, 31, 0, (Decision.HOLD, False, False)),
        (Feature.LONG_LIE, 6, 0, (Decision.HOLD, True, False)),
        (Feature.LONG_LIE, 48, 42, (Decision.HOLD, False, False)),
        (Feature.LONG_LIE, 48, 0, (Decision.GO, False, False)),
    ],
)
def test_only_a_doctor_settles_a_logged_danger(thinned, feature, fell, entered, expected):
    assert logged(thinned, fell, entered, feature) == expected
    assert logged(thinned, fell, 0, feature, Feature.SEEN_BY_DOCTOR)[0] is Decision.GO


@pytest.mark.parametrize(("no_after", "held"), [(2, False), (20, True)])
def test_a_no_about_a_later_week_does_not_take_back_a_yes(thinned, no_after, held):
    tell(thinned, 30, falls_last_year=1, fall_head_knock=True)
    tell(thinned, 30 - no_after, fall_head_knock=False)
    assert screening(thinned).same_day == held
    tell(thinned, clearance_date=days_ago(0))
    assert screening(thinned).decision is Decision.GO


def test_a_gain_in_weight_is_asked_about_again_at_each_visit(thinned):
    tell(thinned, 40, **answers(conditions={"heart_failure"}, rapid_weight_gain=False))
    assert "rapid_weight_gain" not in screening(thinned).questions
    tell(thinned, symptoms=set())
    assert "rapid_weight_gain" in screening(thinned).questions


@pytest.mark.parametrize(("cleared", "settled"), [(12, False), (5, False), (4, True)])
def test_a_clearance_settles_a_recent_knock_only_if_it_came_after_the_record(
    thinned, cleared, settled
):
    logged(thinned, 14, 5, Feature.HEAD_KNOCK)
    tell(thinned, cleared, clearance_date=days_ago(cleared))
    assert screening(thinned).same_day != settled
