"""Leads each step of a visit to the tab that holds it."""

from core.reports.overview import TabKey
from gui.assessment.step_bar import Step
from gui.assessment.tab import AssessmentTab
from gui.follow_up.tab import FollowUpTab
from gui.prescription.tab import PrescriptionTab


def connect_steps(visit: AssessmentTab, follow_up: FollowUpTab, plan: PrescriptionTab) -> None:
    """Makes the three tabs' step bars work as one."""

    def go(step: Step) -> None:
        if step is Step.FOLLOW_UP:
            visit.go_to.emit(TabKey.FOLLOW_UP)
        elif step in (Step.SCREEN, Step.TEST):
            visit.go_to.emit(TabKey.ASSESSMENT)
            visit.show_step(step)
        else:
            visit.go_to.emit(TabKey.PRESCRIPTION)
            (plan.start_draft if step is Step.PLAN else plan.start_printing)()

    for tab in (visit, follow_up, plan):
        tab.step_wanted.connect(go)
