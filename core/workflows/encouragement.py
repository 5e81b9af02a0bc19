"""A patient's goal and what they have achieved."""

from dataclasses import replace

from core.clinical.patient import ADULT_AGE
from core.clinical.screening import Decision, screen
from core.lifelog.rules import CHILDRENS_TARGET
from core.prescription.concerns import open_alerts
from core.prescription.encouragement import Achievements, of_guideline, of_plan
from core.prescription.practice import exercise_days
from core.prescription.signed import Status
from core.spelling import counted
from core.store.clinic import Clinic
from core.workflows.assessment import Review
from core.workflows.follow_up import follow_up
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def achievements(clinic: Clinic, of: Review) -> Achievements:
    """An adult's goal comes only from a signed plan, since the guideline may be beyond them."""
    if of.target is CHILDRENS_TARGET:
        if not _only_age_holds(of):
            return Achievements([], "", "There is no goal until the clinic has checked it is safe.")
        return Achievements(of_guideline(of.weeks, of.as_of), "60 active minutes a day, on average")
    weeks = [
        of_plan(report, standing.signed.plan.draft, of.settings.limits)
        for standing in reversed(of.plans)
        for report in follow_up(clinic, of, standing).weeks
    ]
    latest = of.latest_plan
    if open_alerts(of.entries, of.as_of):
        return Achievements(weeks, "", "Goals are paused. Please speak to the clinic first.")
    if latest and latest.status is Status.CURRENT:
        week, draft = latest.signed.week_on(of.as_of), latest.signed.plan.draft
        if not draft.modes:
            return Achievements(weeks, f"your moves on {counted(exercise_days(draft), 'day')}")
        return Achievements(weeks, f"{week.minutes} minutes on {week.days} days")
    if latest and (latest.status is Status.SUSPENDED or of.screening.decision is not Decision.GO):
        return Achievements(weeks, "", "The plan is paused. Please wait to hear from the clinic.")
    return Achievements(weeks, "", "Goals and points come with a signed exercise plan.")


def _only_age_holds(of: Review) -> bool:
    """Whether an adult with this child's answers could start, with no condition to allow for."""
    chart = replace(
        of.chart,
        patient=replace(of.patient, birth_date=None),
        answers={**of.chart.answers, "age": ADULT_AGE},
        dates={**of.chart.dates, "age": of.as_of},
    )
    return (
        screen(chart, of.settings.limits).decision is Decision.GO
        and not chart.conditions
        and not any(each.is_open for each in chart.entries("conditions"))
    )
