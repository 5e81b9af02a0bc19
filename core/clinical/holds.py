"""Reasons not to start at all, which no clearance overrides."""

from collections.abc import Iterator

from core.clinical import sources, vocabulary, zones
from core.clinical.chart import ACUTE_EVENT_DAYS, Chart
from core.clinical.fields import FIELDS
from core.clinical.limits import Limits
from core.clinical.patient import ADULT_AGE
from core.clinical.sources import Reason
from core.spelling import long_date

HEART_FAILURE_EVENT_DAYS = 21
HEART_FAILURE_PULSE = 100
LOW_GLUCOSE, KETONE_GLUCOSE = 3.9, 13.9  # mmol/L


def holds(chart: Chart, limits: Limits) -> Iterator[Reason]:
    if chart.age is not None and chart.age < ADULT_AGE:
        yield Reason("These rules are for adults, and the patient is under 18.", sources.ACSM_DOSE)
    if chart.day("died_on"):
        yield Reason("A date of death is recorded.", sources.CONVENTION)
    if present := chart.items("contraindications"):
        names = vocabulary.labels(present, vocabulary.CONTRAINDICATIONS)
        yield Reason(
            f"Contraindicated: {names}. Refer for medical care.", sources.CONTRAINDICATIONS
        )
    if event := chart.last_cardiac_event:
        wait = HEART_FAILURE_EVENT_DAYS if chart.has("heart_failure") else ACUTE_EVENT_DAYS
        if (chart.as_of - event).days <= wait:
            text = f"The cardiac event of {long_date(event)} was within the past {wait} days."
            yield Reason(text, sources.CONTRAINDICATIONS)
    yield from _resting_values(chart, limits)
    if zones.hardest_reachable(chart, limits) is None:
        yield Reason(
            "The peak, angina, defibrillator or clearance heart rate leaves no room for light "
            "exercise above "
            "the seated pulse. Check these values, or refer for supervised exercise.",
            sources.CARDIAC_GUIDANCE,
        )


def needs_a_doctor_today(chart: Chart, limits: Limits) -> bool:
    event = chart.last_cardiac_event
    acute = event is not None and (chart.as_of - event).days <= ACUTE_EVENT_DAYS
    unstable = chart.items("contraindications") - {"marfan_syndrome", "recent_fracture"}
    return acute or bool(unstable) or any(_resting_values(chart, limits))


def _resting_values(chart: Chart, limits: Limits) -> Iterator[Reason]:
    for name, lowest, highest in (
        ("systolic", limits.lowest_systolic, limits.highest_systolic),
        ("diastolic", None, limits.highest_diastolic),
        ("resting_hr", limits.lowest_pulse, limits.highest_pulse),
        ("spo2", limits.lowest_spo2, None),
    ):
        field, value = FIELDS[name], chart.number(name)
        if value is None:
            continue
        if highest is not None and value > highest:
            breach = f"above {field.describe(highest)}"
        elif lowest is not None and value < lowest:
            breach = f"below {field.describe(lowest)}"
        else:
            continue
        text = (
            f"{field.label} of {field.describe(value)} is {breach}. Review it, then measure again."
        )
        yield Reason(text, sources.CLINIC_SETTING)
    glucose = chart.glucose
    if glucose is not None and glucose < LOW_GLUCOSE:
        text = "Glucose is below 3.9 mmol/L (70 mg/dL). Treat with 15 g and retest in 15 minutes."
        yield Reason(text, sources.CONVENTION)
    if glucose is not None and glucose >= KETONE_GLUCOSE:
        text = "Glucose is 13.9 mmol/L (250 mg/dL) or more. Test ketones, and measure again."
        yield Reason(text, sources.ADA)
    if chart.has("heart_failure") and (chart.number("resting_hr") or 0) >= HEART_FAILURE_PULSE:
        text = f"With heart failure, a pulse of {HEART_FAILURE_PULSE} bpm or more needs review."
        yield Reason(text, sources.HEART_FAILURE)
