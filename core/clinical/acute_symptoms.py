"""Tells a warning symptom that needs an ambulance from one that needs a doctor today."""

from datetime import date

from core.clinical import vocabulary
from core.clinical.chart import Chart

QUESTION = "symptoms_now"
RECENT_CHEST_PAIN_HOURS = 12  # NICE CG95, where there is no ECG to hand
SYMPTOMS = frozenset({"chest_discomfort", "breathlessness", "dizziness", "palpitations"})
WITH_A_READING = SYMPTOMS - {"palpitations"}
WITH_CHEST_PAIN = frozenset(
    {"unstable_coronary_disease", "aortic_dissection", "acute_cardiac_event"}
)


def answer(chart: Chart) -> bool | None:
    """Returns whether the latest symptoms were happening when they were told of, if that was
    asked."""
    asked, reported = (chart.dates.get(name, date.min) for name in (QUESTION, "symptoms"))
    return chart.says(QUESTION) if QUESTION in chart.answers and asked >= reported else None


def why_acute(chart: Chart, uncovered: frozenset[str], bad_reading: bool) -> str:
    """Says why the symptoms need an ambulance, or returns "".

    `uncovered` are those that no clearance covers, and `bad_reading` is whether the pulse or
    pressure is past its limit. Beside a second sign of danger, a blank answer counts as a yes.
    """
    told = max(chart.dates.get(name, date.min) for name in (QUESTION, "symptoms"))
    if answer(chart) is False or (chart.day("clearance_date") or date.min) > told:
        return ""
    if answer(chart):
        names = vocabulary.labels(chart.items("symptoms") & SYMPTOMS, vocabulary.SYMPTOMS)
        found = "A warning symptom is happening now, or has only just passed"
        return f"{found}: {names}." if names else f"{found}."
    dangers = chart.items("contraindications") & WITH_CHEST_PAIN
    if dangers and "chest_discomfort" in uncovered:
        found = f"Chest discomfort with {vocabulary.labels(dangers, vocabulary.CONTRAINDICATIONS)}"
    elif bad_reading and (felt := uncovered & WITH_A_READING):
        names = vocabulary.labels(felt, vocabulary.SYMPTOMS)
        found = f"A pulse or pressure past its limit, with {names},"
    else:
        return ""
    return f"{found} is an emergency, since nothing says that the symptom has passed."
