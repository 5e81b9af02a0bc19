"""What the Prescription tab says of a plan's minutes and of its printing."""

from dataclasses import replace

import pytest

from core.prescription.timetable import timetable
from core.workflows.snapshots import snapshot_of
from gui.assessment.step_bar import Step
from gui.prescription.summary import describe_course, describe_minutes
from tests.gui.test_visit import start as start
from tests.helpers import answers
from tests.plans import sign, tell

pytestmark = pytest.mark.slow


def test_the_editor_gives_the_handouts_total_too(start, clinic):
    plan = sign(clinic).plan
    total = sum(day.exercise_minutes for day in timetable(plan, 1))
    said, _ = describe_minutes(plan.draft, snapshot_of(clinic, "F1").ability)
    assert f"the handout's days add up to {total} minutes a week" in said


def test_printing_to_a_file_names_the_file(start, clinic, printer):
    sign(clinic)
    user, _ = start()
    user.tab("Prescription")
    user.click("Print…")
    assert (user.sees("Printed to printed.pdf."), user.sees("Sent to")) == (True, False)
    assert user.page.prescription.steps.buttons[Step.PRINT].accessibleName().endswith(", done")


def test_the_summary_names_both_parts_of_a_plan(start, clinic):
    plan = sign(clinic).plan
    count, first = len(plan.draft.practices), plan.weeks[0].dose
    assert describe_course(plan).startswith(f"{count} exercises. Aerobic part: from {first} to ")
    walking = replace(plan, draft=replace(plan.draft, practices=()))
    assert describe_course(walking).startswith(f"Aerobic part alone: from {first} to ")


def test_the_summary_says_how_the_handout_keeps_a_limit_and_where_it_stops(start, clinic):
    tell(clinic, **answers(max_minutes=20))
    user, _ = start()
    user.tab("Prescription")
    assert user.sees("The handout says to do a longer day in parts of 20 minutes at most")
    assert user.sees("The handout stops at the review, after week 6.")
