"""Decides what a visit asks afresh, what it carries forward, and what it still needs."""

from core.clinical import acute_symptoms
from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.screening import Decision, Screening, required_fields

ASKED_AFRESH = ("resting_hr", "systolic", "diastolic", "symptoms", "contraindications")
# An age counts up by itself, falls are asked about afresh, and outcomes are not a visit's answers.
_NEVER_CARRIED = ("age", "falls_last_year", "fall_log", "alive_on", "died_on")


def carried_forward(chart: Chart) -> list[str]:
    """Returns the fields whose answers are from an earlier visit, and stand until changed."""
    return [
        name
        for name, spec in FIELDS.items()
        if chart.dates.get(name, chart.as_of) < chart.as_of
        and not (spec.each_visit or name in _NEVER_CARRIED)
    ]


def still_needed(chart: Chart) -> list[str]:
    """Returns the required fields that have no answer, or that need one of this day.

    A doctor's reply entered on this day must say what it allows, and a symptom needs its questions.
    """
    afresh = (*ASKED_AFRESH, "falls_last_year")
    needed = [
        name
        for name in required_fields(chart)
        if chart.missing([name]) or (name in afresh and chart.dates[name] != chart.as_of)
    ]
    if chart.dates.get("symptoms") == chart.as_of:
        needed += acute_symptoms.unasked(chart)
    replied = chart.dates.get("clearance_date") == chart.as_of
    unsaid = replied and "clearance_intensity" not in chart.answers
    return [*needed, "clearance_intensity"] if unsaid else needed


def decision_so_far(screening: Screening, complete: bool) -> Decision:
    """Returns the decision to show during a visit. Last time's answers alone never give a go."""
    unproven = screening.decision is Decision.GO and not complete
    return Decision.INCOMPLETE if unproven else screening.decision


def raises_an_alarm(before: Screening, after: Screening) -> bool:
    """Returns whether new answers give a new reason not to exercise."""
    stops = after.decision in (Decision.HOLD, Decision.CLEARANCE_NEEDED) and not after.interim
    return stops and (after.decision, after.reasons[0]) != (before.decision, before.reasons[0])
