"""A patient's goal and what they have achieved."""

from core.clinical.screening import Decision
from core.lifelog.rules import CHILDRENS_TARGET
from core.prescription.encouragement import Achievements, of_guideline, of_plan
from core.prescription.signed import Status
from core.store.clinic import Clinic
from core.workflows.assessment import Review
from core.workflows.follow_up import follow_up
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def achievements(clinic: Clinic, of: Review) -> Achievements:
    """An adult's goal comes only from a signed plan, since the guideline may be beyond them."""
    if of.target is CHILDRENS_TARGET:
        weeks = of_guideline(of.weeks, of.as_of)
        if any(map(of.chart.items, ("symptoms", "contraindications"))) or of.screening.same_day:
            return Achievements(weeks, "", "There is no goal until the clinic has been in touch.")
        return Achievements(weeks, "60 active minutes a day, on average")
    weeks = [
        of_plan(report)
        for standing in reversed(of.plans)
        for report in follow_up(clinic, of, standing).weeks
    ]
    latest = of.plans[0] if of.plans else None
    if latest and latest.status is Status.CURRENT:
        week = latest.signed.plan.weeks[(of.as_of - latest.signed.signed_on).days // 7]
        return Achievements(weeks, f"{week.minutes} minutes on {week.days} days")
    if latest and (latest.status is Status.SUSPENDED or of.screening.decision is not Decision.GO):
        return Achievements(weeks, "", "The plan is paused. Please wait to hear from the clinic.")
    return Achievements(weeks, "", "Goals and points come with a signed exercise plan.")
