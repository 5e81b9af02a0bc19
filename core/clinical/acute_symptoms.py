"""Tells a warning symptom that needs an ambulance from one that needs a doctor today."""

from datetime import date

from core.clinical import vocabulary
from core.clinical.chart import Chart

QUESTIONS = NOW, WORSE = "symptoms_now", "symptoms_worse"
RECENT_CHEST_PAIN_HOURS = 12  # NICE CG95, where there is no ECG to hand
SYMPTOMS = frozenset({"chest_discomfort", "breathlessness", "dizziness", "palpitations"})
WITH_A_READING = SYMPTOMS - {"palpitations"}
WITH_CHEST_PAIN = frozenset(
    {"unstable_coronary_disease", "aortic_dissection", "acute_cardiac_event"}
)


def answer(chart: Chart, question: str) -> bool | None:
    """Returns the answer to one of `QUESTIONS` about the latest symptoms, if it was asked."""
    asked, reported = (chart.dates.get(name, date.min) for name in (question, "symptoms"))
    return chart.says(question) if question in chart.answers and asked >= reported else None


def unasked(chart: Chart) -> list[str]:
    """Returns those of `QUESTIONS` that the latest symptoms raise, and that have no answer."""
    if chart.items("symptoms").isdisjoint(SYMPTOMS) or answer(chart, NOW):
        return []
    return [name for name in QUESTIONS if answer(chart, name) is None]


def told_on(chart: Chart) -> date:
    """Returns the day on which the patient last told of their symptoms."""
    return max(chart.dates.get(name, date.min) for name in (NOW, "symptoms"))


def acute_finding(chart: Chart, uncovered: frozenset[str], bad_reading: bool) -> str:
    """Returns a phrase for the symptoms that needed an ambulance when they were told of, or "".

    `uncovered` are those that no clearance covers, and `bad_reading` is whether the pulse or
    pressure is past its limit. Beside a second sign of danger, a blank answer counts as a yes.
    """
    now = answer(chart, NOW)
    if now is False or (chart.day("clearance_date") or date.min) > told_on(chart):
        return ""
    if now:
        names = vocabulary.labels(chart.items("symptoms") & SYMPTOMS, vocabulary.SYMPTOMS)
        return f"warning symptoms at rest ({names})" if names else "warning symptoms at rest"
    dangers = chart.items("contraindications") & WITH_CHEST_PAIN
    if dangers and "chest_discomfort" in uncovered:
        found = f"chest discomfort with {vocabulary.labels(dangers, vocabulary.CONTRAINDICATIONS)}"
    elif bad_reading and (felt := uncovered & WITH_A_READING):
        names = vocabulary.labels(felt, vocabulary.SYMPTOMS)
        found = f"a pulse or pressure past its limit with {names}"
    else:
        return ""
    return f"{found}, and no record that the symptom has passed"
