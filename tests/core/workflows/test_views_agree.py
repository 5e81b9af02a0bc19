"""The overview, the list, the follow-up and the handout say the same of one patient."""

from dataclasses import replace
from datetime import time, timedelta

import pytest

from core.clinical.fall_log import Fall
from core.clinical.medicine_uses import QUESTION
from core.cohort import columns
from core.cohort.scope import Scope
from core.cohort.status import PatientStatus
from core.reports.day_table import day_figures
from core.reports.overview import next_step, period
from core.workflows import prescribing, printing
from core.workflows.cohort.members import identified_members
from core.workflows.follow_up import follow_up
from core.workflows.notes import latest_visit_note
from core.workflows.snapshots import snapshot_of
from core.workflows.today import agenda, statuses
from tests.core.workflows.test_diary_review import clinic as clinic
from tests.core.workflows.test_diary_review import now, wrote
from tests.helpers import answers, pdf_pages
from tests.plans import days_ago, sign, tell, wear

TWO = {"Metformin", "Co-careldopa"}


def listed(clinic):
    return statuses(clinic)["F1"][0]


@pytest.mark.parametrize(
    ("said", "title"),
    [({}, "Ask about medicines first"), ({QUESTION: False}, "List the missing condition first")],
)
def test_unexplained_medicines_are_no_plain_go(clinic, said, title):
    tell(clinic, **answers(medications=TWO, **said))
    step = next_step(now(clinic))
    assert (step.title, step.tone, listed(clinic)) == (title, "caution", PatientStatus.ASK_FIRST)
    assert all(each in step.text for each in TWO)
    tell(clinic, **{QUESTION: True})
    assert (next_step(now(clinic)).tone, listed(clinic)) == ("good", PatientStatus.READY)


@pytest.mark.slow
def test_the_note_and_the_summary_give_no_plain_go_while_a_question_is_open(clinic):
    def written():
        (page,) = pdf_pages(printing.summary_document(clinic, "F1").pdf)
        return latest_visit_note(clinic, now(clinic)).text.lower(), page.lower()

    tell(clinic, **answers(medications=TWO))
    for text in written():
        assert ("ask about medicines first" in text, "may start exercise" in text) == (True, False)
    tell(clinic, **{QUESTION: True})
    assert all("may start exercise" in text for text in written())


def test_a_fall_on_fragile_bones_is_no_plain_go(clinic):
    fell = {"falls_last_year": 1, "fall_log": {str(Fall(days_ago(2)))}}
    tell(clinic, **answers(conditions={"osteoporosis"}, **fell))
    assert next_step(now(clinic)).title == "Ask about pain first"


@pytest.mark.parametrize(
    "text", ["chest felt tight on the stairs", "fell in the kitchen and hit my head"]
)
def test_an_open_alert_shows_in_the_list(clinic, text):
    tell(clinic, **answers())
    assert listed(clinic) is PatientStatus.READY
    wrote(clinic, text)
    assert listed(clinic).label == "Diary alert"


@pytest.mark.slow
def test_an_alert_does_not_hide_the_letter_that_an_interim_plan_needs(clinic):
    assert sign(clinic, conditions={"T2DM"}, regular_exerciser=False).plan.interim
    wrote(clinic, "fell in the kitchen and hit my head")
    assert (listed(clinic), len(agenda(clinic).letters)) == (PatientStatus.ALERT, 1)


@pytest.mark.slow
def test_only_exercise_after_signing_goes_beyond_the_plan(clinic):
    wrote(clinic, "Walked for 192 minutes")
    sign(clinic)
    assert (now(clinic).concerns, next_step(now(clinic)).tone) == ([], "good")
    wrote(clinic, "Walked for 170 minutes")
    assert "the diary has 170 minutes" in next_step(now(clinic)).text


@pytest.mark.slow
@pytest.mark.parametrize(("hour", "counts"), [(9, True), (12, False)])
def test_the_hour_of_signing_divides_its_day(clinic, hour, counts):
    tell(clinic, 1, **answers())
    then = snapshot_of(clinic, "F1", days_ago(1))
    suggestion = prescribing.suggestion_for(clinic, then)
    with clinic.changing() as change:
        earlier = replace(change, at=f"{days_ago(1)}T{hour:02}:00:00+00:00")
        prescribing.save_signed(earlier, then, suggestion, suggestion.draft, "Pat Example")
    wear(clinic, 1, [30], pulse=170)  # from 10:00
    wrote(clinic, "Walked for 192 minutes", 1, time=time(11))
    (week,) = follow_up(clinic, of := now(clinic), of.plans[0]).weeks
    assert (bool(week.excesses), week.overdone) == (counts, counts)


@pytest.mark.slow
def test_a_plan_is_issued_once_it_is_printed_whole(clinic):
    document = printing.signed_document(clinic, "F1", sign(clinic).number)
    printing.record_stopped_printing(clinic, document)
    assert not now(clinic).plan_issued
    printing.record_printing(clinic, document)
    assert now(clinic).plan_issued
    sign(clinic)
    assert not now(clinic).plan_issued


@pytest.mark.slow
@pytest.mark.parametrize(("late", "title"), [(0, "Review due"), (1, "Review overdue")])
def test_a_review_is_overdue_from_the_next_day(clinic, late, title):
    due = sign(clinic).review_on
    assert next_step(snapshot_of(clinic, "F1", due + timedelta(late))).title == title


def test_the_summary_and_the_cohort_count_the_same_days(clinic):
    wear(clinic, 9, [30, 30, 30])
    wear(clinic, 4, [30, 30])
    (member,) = identified_members(clinic, Scope())
    column = next(each for each in columns.PATIENTS if each.title.startswith("Valid"))
    assert column.text(member) == "5 of 7"
    assert "5 of 7 days valid" in period(snapshot_of(clinic, "F1"))


def test_a_days_peak_says_over_how_long(clinic):
    wear(clinic, 2, [30], cadence=80)
    assert ("30-min peak", "80 steps/min") in day_figures(snapshot_of(clinic, "F1").days[0])
