"""Sums up a patient's precautions in the few lines that a colleague needs."""

from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.precaution import Precaution
from core.clinical.screening import Screening

# No limit conveys these, and they are not printed first for the patient.
_ALSO_STATED = {"unclassified_medicine", "low_glucose_today", "falls_assessment"}


def precautions(chart: Chart, screening: Screening) -> list[str]:
    """Returns the limits that all the precautions add up to, and then those that need words."""
    shown = [each for each in screening.precautions if not each.quiet]
    limits = []
    if screening.allows_a_plan and screening.ceiling < Intensity.VIGOROUS:
        limits.append(f"{screening.ceiling.label.capitalize()} effort at most.")
    if screening.allows_a_plan and screening.longest_session not in (
        None,
        *screening.totals.minutes,
    ):
        limits.append(f"Up to {screening.longest_session} minutes at a time.")
    if barred := [each.label for each in Demand if any(each in p.rules_out for p in shown)]:
        limits.append(f"In exercise, avoid: {'; '.join(barred)}.")
    headed = {each.key for each in chart.records if each.in_header}
    stated = [each.in_note or each.for_clinician for each in shown if _needs_words(each, headed)]
    return [" ".join(limits), *stated] if limits else stated


def _needs_words(precaution: Precaution, conditions_in_header: set[str]) -> bool:
    rule_of = precaution.name.partition(" ")[0]  # a condition's rule is named by key and place
    flagged = precaution.grave or precaution.until or precaution.for_doctor or precaution.in_note
    return bool(flagged) or rule_of in _ALSO_STATED | conditions_in_header
