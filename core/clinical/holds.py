"""Reasons not to start at all, and whether each needs a doctor today or only soon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.clinical import sources, vocabulary, zones
from core.clinical.acute_symptoms import acute_finding
from core.clinical.chart import ACUTE_EVENT_DAYS, Chart
from core.clinical.clearance import refusal
from core.clinical.condition_rules import Applied
from core.clinical.conditions import Condition
from core.clinical.fall_dangers import knocks_on_a_thinner, unassessed
from core.clinical.fall_log import Feature
from core.clinical.fields import FIELDS
from core.clinical.latest_fall import unassessed_pain, weak_bones
from core.clinical.limits import Limits
from core.clinical.patient import ADULT_AGE
from core.clinical.rough_dates import as_known
from core.clinical.sources import Reason
from core.clinical.weight_gain import standing_gain
from core.formatting import long_date

LOW_GLUCOSE, KETONE_GLUCOSE = 3.9, 13.9  # mmol/L
# No clearance takes a patient's own lowest value below these.
OWN_FLOORS = {"spo2": ("clearance_min_spo2", 88), "resting_hr": ("clearance_min_hr", 40)}
# From these a raised pressure cannot wait for a repeat reading.
URGENT_SYSTOLIC, HIGHEST_SOON_DIASTOLIC = 200, 110
LOW_HAEMOGLOBIN, LOW_HAEMOGLOBIN_WITH_HEART_DISEASE, LOW_PLATELETS = 8, 9, 20
_CAN_WAIT = frozenset({"marfan_syndrome", "recent_fracture"})


@dataclass(frozen=True)
class Hold:
    reason: Reason
    today: bool
    emergency: bool = False


def _hold(text: str, source: str, today: bool = True) -> Hold:
    return Hold(Reason(text, source), today)


def holds(chart: Chart, limits: Limits, rules: Sequence[Applied], cleared: bool) -> Iterator[Hold]:
    """Yields every reason not to start exercise at all."""
    if chart.age is not None and chart.age < ADULT_AGE:
        text = "These rules are for adults, and the patient is under 18."
        yield _hold(text, sources.ACSM_DOSE, today=False)
    if chart.day("died_on"):
        yield _hold("A date of death is recorded.", sources.CONVENTION, today=False)
    uncovered = chart.items("symptoms") - (chart.items("cleared_symptoms") if cleared else set())
    yield from _acute_symptoms(chart, limits, cleared, uncovered)
    yield from _contraindications(chart, rules)
    if event := chart.last_cardiac_event:
        wait = max([ACUTE_EVENT_DAYS, *(each.event_wait_days or 0 for each in chart.records)])
        if (days := (chart.as_of - event).days) <= wait:
            text = f"The cardiac event of {as_known(event)} was within the past {wait} days."
            yield _hold(text, sources.CONTRAINDICATIONS, days <= ACUTE_EVENT_DAYS)
    yield from _resting_values(chart, limits, cleared, uncovered)
    yield from _blood(chart)
    for condition in chart.records:
        yield from _unstable(chart, condition)
    yield from _recent_falls(chart, limits)
    if zones.hardest_reachable(chart, limits) is None:
        text = (
            "The peak, angina, defibrillator or clearance heart rate leaves no room for light "
            "exercise above the seated pulse. Check these values, or refer for supervised exercise."
        )
        yield _hold(text, sources.CARDIAC_GUIDANCE, today=False)
    if refused := refusal(chart):
        yield _hold(refused, sources.CONVENTION, today=False)


def _contraindications(chart: Chart, rules: Sequence[Applied]) -> Iterator[Hold]:
    present = chart.items("contraindications")
    fractures = [
        e for e in rules if e.condition.date_field == "fracture_date" and e.precaution.until
    ]
    if fractures and not any("fracture_site" in each.unanswered for each in fractures):
        present -= {"recent_fracture"}  # that site's own precautions protect it
    if present:
        names = vocabulary.labels(present, vocabulary.CONTRAINDICATIONS)
        remedy = "Refer for medical care."
        if present == {"recent_fracture"}:
            remedy = "Record its site and date, and the plan will protect just that part."
        today = bool(present - _CAN_WAIT)
        yield _hold(f"Contraindicated: {names}. {remedy}", sources.CONTRAINDICATIONS, today)
    for each in rules:
        if each.rule.hold:
            yield Hold(each.precaution.reason, not each.rule.can_wait, each.rule.emergency)


def _acute_symptoms(
    chart: Chart, limits: Limits, cleared: bool, uncovered: frozenset[str]
) -> Iterator[Hold]:
    bad_reading = any(low != "spo2" for low, *_ in _breaches(chart, limits, cleared))
    if not (finding := acute_finding(chart, uncovered, bad_reading)):
        return
    on, found = finding
    if on == chart.as_of:
        text = f"Call an ambulance: {found}."
    else:
        text = (
            f"This needed an ambulance on {long_date(on)}: {found}. Find out what happened. If a "
            "doctor has seen them since, record the reply. If not, one must today."
        )
    yield Hold(Reason(text, sources.ACUTE_SYMPTOMS), today=True, emergency=on == chart.as_of)


def _resting_values(
    chart: Chart, limits: Limits, cleared: bool, uncovered: frozenset[str]
) -> Iterator[Hold]:
    breaches = list(_breaches(chart, limits, cleared))
    # One reading that needs a doctor today settles the advice for all of them.
    if breaches and (uncovered or not all(can_wait for *_, can_wait in breaches)):
        found = " ".join(words for _, words, _ in breaches)
        yield _hold(f"{found} It needs medical review today.", sources.CLINIC_SETTING)
        return
    for low, found, _ in breaches:
        text = f"{found} Repeat the reading after a rest. If it stays so, review it within a week"
        if low in OWN_FLOORS:
            text += ", with an ECG" if low == "resting_hr" else ""
            text += ". If it is usual for the patient, a clearance can say so"
        yield _hold(f"{text}.", sources.CLINIC_SETTING, today=False)


def _breaches(chart: Chart, limits: Limits, cleared: bool) -> Iterator[tuple[str, str, bool]]:
    """Each reading past its limit: its field if it is too low, a sentence, and whether it can
    wait."""
    for name, lowest, highest in (
        ("systolic", limits.lowest_systolic, limits.highest_systolic),
        ("diastolic", None, limits.highest_diastolic),
        ("resting_hr", limits.lowest_pulse, limits.highest_pulse),
        ("spo2", limits.lowest_spo2, None),
    ):
        field, value = FIELDS[name], chart.number(name)
        if value is None:
            continue
        own = own_floor(chart, name)
        # A lower floor lapses with its clearance, and a higher one outlasts it.
        personal = own is not None and (cleared or own > (lowest or 0))
        floor = own if personal else lowest
        if highest is not None and value > highest:
            low, breach, personal = "", f"above {field.describe(highest)}", False
        elif floor is not None and value < floor:
            whose = "this patient’s own " if personal else ""
            low, breach = name, f"below {whose}{field.describe(floor)}"
        else:
            continue
        when = f", on {long_date(on)}," if (on := chart.dates[name]) != chart.as_of else ""
        found = f"{field.label} of {field.describe(value)}{when} is {breach}."
        yield low, found, not personal and _can_wait(chart, name, value)


def own_floor(chart: Chart, name: str) -> float | None:
    """Returns the lowest resting pulse or saturation that a clearance gave for this patient."""
    field, least = OWN_FLOORS.get(name, ("", 0))
    given = chart.number(field)
    return given and max(given, least)


def _can_wait(chart: Chart, name: str, value: float) -> bool:
    """Whether a reading past the clinic's limit, without symptoms, can be repeated first."""
    usual = Limits()
    if name == "systolic":
        return usual.lowest_systolic <= value < URGENT_SYSTOLIC
    if name == "diastolic":
        return value <= HIGHEST_SOON_DIASTOLIC
    least = OWN_FLOORS[name][1]
    explained = own_floor(chart, name) is not None
    if name == "spo2":
        explained |= any(each.usual_low_oxygen for each in chart.records)
        return value >= (least if explained else usual.lowest_spo2)
    lowest = least if explained or chart.regular else usual.lowest_pulse
    return lowest <= value <= usual.highest_pulse


def _blood(chart: Chart) -> Iterator[Hold]:
    glucose = chart.glucose
    if glucose is not None and glucose < LOW_GLUCOSE:
        text = "Glucose is below 3.9 mmol/L (70 mg/dL). Treat with 15 g and retest in 15 minutes."
        yield _hold(text, sources.CONVENTION)
    if glucose is not None and glucose >= KETONE_GLUCOSE:
        text = "Glucose is 13.9 mmol/L (250 mg/dL) or more. Test ketones, and measure again."
        yield _hold(text, sources.ADA)
    heart = chart.items("symptoms") or chart.has("coronary_disease", "angina", "heart_attack")
    for name, least in (
        ("haemoglobin_g_dl", LOW_HAEMOGLOBIN_WITH_HEART_DISEASE if heart else LOW_HAEMOGLOBIN),
        ("platelets", LOW_PLATELETS),
    ):
        if (value := chart.number(name)) is not None and value < least:
            field = FIELDS[name]
            found, limit = map(field.describe_for_any_clinic, (value, least))
            when = f", on {long_date(on)}," if (on := chart.dates[name]) != chart.as_of else ""
            text = f"{field.label}: {found}{when} is below {limit}."
            yield _hold(f"{text} The medical team decides when to train.", sources.BLOOD_COUNTS)


def _unstable(chart: Chart, condition: Condition) -> Iterator[Hold]:
    name = condition.name.lower()
    if condition.hold_from_pulse and (chart.number("resting_hr") or 0) >= condition.hold_from_pulse:
        text = f"With {name}, a pulse of {condition.hold_from_pulse} bpm or more needs review."
        yield _hold(text, sources.HEART_FAILURE)
    if limit := condition.weight_gain_kg:
        in_clinic, at_home = (standing_gain(chart, limit, at_home) for at_home in (False, True))
        for gain, what in ((in_clinic, "weight"), (at_home, "weight at home")):
            if gain:
                rise = f"{what} rose by {gain.kg:g} kg in the 3 days to {long_date(gain.on)}"
                text = f"With {name}, {rise}. It needs medical review today."
                yield _hold(text, sources.HEART_FAILURE)
        if not in_clinic and chart.says("rapid_weight_gain"):
            text = f"With {name}, a weight gain of {limit} kg in 3 days needs medical review today."
            yield _hold(text, sources.HEART_FAILURE)


def _recent_falls(chart: Chart, limits: Limits) -> Iterator[Hold]:
    if (pain := unassessed_pain(chart)) and (bones := weak_bones(chart)):
        text = f"{pain} With {bones} it may be a fracture, so it needs medical review today."
        yield _hold(text, sources.CONVENTION)
    days = limits.recent_fall_days
    for knock in knocks_on_a_thinner(chart, limits):
        found = f"{knock.fall} had a knock on the head, on a blood thinner."
        if knock.recent:
            text = f"{found} Go to emergency care now."
            yield Hold(Reason(text, sources.HEAD_INJURY), today=True, emergency=True)
        else:
            when = "today" if knock.is_urgent(limits) else "before exercise starts"
            text = (
                f"{found} The record does not say that a doctor has assessed it. One must, {when}."
            )
            yield _hold(text, sources.CONVENTION, today=knock.is_urgent(limits))
    for lie in unassessed(chart, Feature.LONG_LIE, days):
        if lie.was_raised:
            needs = "needs assessment today" if lie.recent else "no doctor has yet assessed"
            text = f"{lie.fall} had an hour or more on the floor, which {needs}."
            yield _hold(text, sources.CONVENTION, today=lie.recent)
