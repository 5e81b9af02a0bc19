"""Tells a warning symptom that needs an ambulance from one that needs a doctor today."""

from datetime import date

from core.clinical import vocabulary
from core.clinical.chart import Chart
from core.clinical.clearance import replied_since, unanswered_yes

QUESTIONS = NOW, WORSE = "symptoms_now", "symptoms_worse"
RECENT_CHEST_PAIN_HOURS = 12  # NICE CG95, where there is no ECG to hand
SYMPTOMS = frozenset({"chest_discomfort", "breathlessness", "dizziness", "palpitations"})
SAME_DAY_SYMPTOMS = SYMPTOMS | {"night_breathlessness"}
WITH_A_READING = SYMPTOMS - {"palpitations"}
WITH_CHEST_PAIN = frozenset(
    {"unstable_coronary_disease", "aortic_dissection", "acute_cardiac_event"}
)


def answer(chart: Chart, question: str) -> bool | None:
    """Returns the answer to one of `QUESTIONS` about the latest symptoms, if it was asked."""
    asked, reported = (chart.dates.get(name, date.min) for name in (question, "symptoms"))
    return chart.says(question) if question in chart.answers and asked >= reported else None


def same_day_symptoms(chart: Chart) -> frozenset[str]:
    """Returns the symptoms that need a doctor today in this patient, if they are new or worse."""
    retains_fluid = any(each.weight_gain_kg for each in chart.records)
    return SAME_DAY_SYMPTOMS | ({"ankle_swelling"} if retains_fluid else set())


def raised(chart: Chart) -> list[str]:
    """Returns those of `QUESTIONS` that the latest symptoms raise."""
    asked_of = {NOW: SYMPTOMS, WORSE: same_day_symptoms(chart)}
    return [name for name, symptoms in asked_of.items() if symptoms & chart.items("symptoms")]


def unasked(chart: Chart) -> list[str]:
    """Returns the questions that are raised and have no answer. An emergency needs no more."""
    return [] if answer(chart, NOW) else [e for e in raised(chart) if answer(chart, e) is None]


def acute_finding(
    chart: Chart, uncovered: frozenset[str], bad_reading: bool
) -> tuple[date, str] | None:
    """Returns the day and a phrase for symptoms that needed an ambulance, with no reply since.

    `uncovered` are those that no clearance covers, and `bad_reading` is whether the pulse or
    pressure is past its limit. Beside a second sign of danger, a blank answer counts as a yes.
    """
    found = []
    if on := unanswered_yes(chart, NOW):
        names = vocabulary.labels(chart.on(on).items("symptoms") & SYMPTOMS, vocabulary.SYMPTOMS)
        found.append((on, f"warning symptoms at rest{f' ({names})' if names else ''}"))
    sign = _second_sign(chart, uncovered, bad_reading) if answer(chart, NOW) is None else ""
    if sign and not replied_since(chart, told := chart.dates["symptoms"]):
        found.append((told, f"{sign}, and no record that the symptom has passed"))
    return max(found, default=None)


def _second_sign(chart: Chart, uncovered: frozenset[str], bad_reading: bool) -> str:
    dangers = chart.items("contraindications") & WITH_CHEST_PAIN
    if dangers and "chest_discomfort" in uncovered:
        return f"chest discomfort with {vocabulary.labels(dangers, vocabulary.CONTRAINDICATIONS)}"
    if bad_reading and (felt := uncovered & WITH_A_READING):
        names = vocabulary.labels(felt, vocabulary.SYMPTOMS)
        return f"a pulse or pressure past its limit with {names}"
    return ""
