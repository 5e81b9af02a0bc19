"""Every precaution that applies to a patient. All of them hold, so the strictest wins."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.clinical import abilities, sources
from core.clinical.chart import Chart
from core.clinical.condition_rules import Applied
from core.clinical.demands import Demand
from core.clinical.entries import State
from core.clinical.falls import FallsRisk, Tier, falls_precautions, needs_support
from core.clinical.holds import own_floor
from core.clinical.intensity import Intensity
from core.clinical.medicine_rules import medicine_precautions
from core.clinical.precaution import Advice, Need, Precaution

RAISED_PRESSURE = {"systolic": 160, "diastolic": 100}
PLATELETS_FOR_RESISTANCE = 50
INTERIM_MINUTES = 10

INTERIM = Precaution(
    "interim",
    "Interim plan: easy bouts of 5 to 10 minutes, supported balance and chair rises.",
    sources.CLINIC_SETTING,
    Advice("Keep to your usual daily tasks, and sit still less. Start nothing harder."),
    ceiling=Intensity.LIGHT,
    rules_out=frozenset(
        {Demand.UNSUPPORTED, Demand.IMPACT, Demand.RESISTANCE, Demand.STRAINING}
        | {Demand.WATER, Demand.BIKE, Demand.FLOOR}
    ),
    calls_for=frozenset({Need.GENTLE_START}),
    longest_session=INTERIM_MINUTES,
    prompt="It departs from ACSM, which offers nothing before clearance.",
)


def precautions_for(chart: Chart, rules: Sequence[Applied], risk: FallsRisk) -> list[Precaution]:
    """Returns every precaution that applies to the patient today."""
    at_risk = needs_support(chart, risk) or risk.tier is Tier.INTERMEDIATE
    found = [
        *_unconfirmed(chart),
        *abilities.limit_precautions(chart),
        *abilities.ability_precautions(chart),
        *(each.precaution for each in rules if not each.rule.hold),
        *medicine_precautions(chart, at_risk),
        *falls_precautions(chart, risk),
        *_measurements(chart),
    ]
    needs = frozenset[Need]().union(*(each.calls_for for each in found))
    barred = frozenset[Demand]().union(*(each.rules_out for each in found))
    if not barred.isdisjoint({Demand.STANDING, Demand.WEIGHT_BEARING}):
        # Advice on how to stand would contradict the limit that keeps them seated.
        found = [replace(e, for_patient=Advice()) if e.name == "cannot_walk" else e for e in found]
    company = (replace(e, page_one=e.for_patient) for e in _company(chart, needs, barred))
    return [*found, *company, *_equipment(chart, needs, barred, at_risk)]


def _unconfirmed(chart: Chart) -> Iterator[Precaution]:
    for entry in chart.entries("conditions"):
        if entry.is_open:
            state = f"is {entry.state}" if entry.state in _UNREAD else entry.state
            counted = " It counts as present." if entry.state is State.QUERY and entry.keys else ""
            yield Precaution(
                f"unconfirmed {entry.text}",
                f"“{entry.text}” {state}.{counted} Until a clinician says what it means: moderate "
                "at most, no impact, and the plan cannot be signed.",
                sources.CONVENTION,
                Advice("We still need to check this: {entry}", entry=entry.text),
                ceiling=Intensity.MODERATE,
                rules_out=frozenset({Demand.IMPACT}),
                grave=True,
            )


_UNREAD = (State.UNRECOGNISED, State.QUERY)


def _measurements(chart: Chart) -> Iterator[Precaution]:
    if any((chart.number(name) or 0) > limit for name, limit in RAISED_PRESSURE.items()):
        yield Precaution(
            "raised_pressure",
            "Blood pressure above 160/100 is a relative contraindication: moderate at most. "
            "Review it.",
            sources.RESISTANCE_STATEMENT,
            Advice("Your blood pressure was high. Have it checked again soon."),
            ceiling=Intensity.MODERATE,
            rules_out=frozenset({Demand.STRAINING}),
            for_doctor="Blood pressure was above 160/100. Please review it.",
        )
    if floor := own_floor(chart, "spo2"):
        level = f"{floor:g}"
        yield Precaution(
            f"own oxygen floor {floor:g}",
            f"The patient's own lowest oxygen saturation is {floor:g}%. Rest if it drops below.",
            sources.RECORDED_LIMIT,
            Advice("Stop and rest if your oxygen level drops below {level}%.", level=level),
            grave=True,
        )
    platelets = chart.number("platelets")
    if platelets is not None and platelets <= PLATELETS_FOR_RESISTANCE:
        yield Precaution(
            "low_platelets",
            f"Platelets of {PLATELETS_FOR_RESISTANCE} × 10⁹/L or fewer: no resistance or impact.",
            sources.BLOOD_COUNTS,
            Advice("Use no bands or weights."),
            warning=Advice(
                "Call {emergency} for bleeding that will not stop, or if you hit your head. "
                "Get help that day for any other new bleeding."
            ),
            ceiling=Intensity.MODERATE,
            rules_out=frozenset(
                {Demand.RESISTANCE, Demand.STRAINING, Demand.ARM_LOADING, Demand.IMPACT}
            ),
        )


def _company(
    chart: Chart, needs: frozenset[Need], barred: frozenset[Demand]
) -> Iterator[Precaution]:
    """Who must be there, given whether anyone can be."""
    alone = chart.answers.get("helper_available") is False
    upright = barred.isdisjoint({Demand.STANDING, Demand.WEIGHT_BEARING})
    if Need.CARER in needs and alone:
        yield Precaution(
            "class_only",
            "No carer is available, so this is not a home plan. Refer to a supervised class.",
            sources.CONVENTION,
            Advice("Do this plan only in your class, with our staff. Do not do it alone at home."),
            calls_for=frozenset({Need.CLASS_ONLY}),
            grave=True,
        )
    elif Need.CARER in needs:
        text = "A carer is with the patient for all exercise."
        advice = Advice("Have someone with you when you exercise.")
        yield Precaution("carer", text, sources.CONVENTION, advice, grave=True)
    elif Need.SUPERVISION in needs and upright and alone:
        yield Precaution(
            "supervised_start",
            "Supervision is needed and no one can be there: teach the plan in supervised "
            "sessions first, and arrange an alarm.",
            sources.CONVENTION,
            Advice(
                "Learn the moves with us before you do them alone. At home, always hold on, and "
                "keep a phone or alarm on you."
            ),
            grave=True,
        )
    elif Need.SUPERVISION in needs and upright:
        text = "Standing exercise is supervised."
        advice = Advice("Have someone with you when you exercise on your feet.")
        yield Precaution("supervised", text, sources.CONVENTION, advice, grave=True)


def _equipment(
    chart: Chart, needs: frozenset[Need], barred: frozenset[Demand], unsteady: bool
) -> Iterator[Precaution]:
    """Getting on a bike or into a pool is a risk of its own, so the unsteady need a yes first."""
    for question, demand, mode in (
        ("can_use_bike", Demand.BIKE, "stationary_cycling"),
        ("can_use_pool", Demand.WATER, "water_exercise"),
    ):
        answer = chart.answers.get(question)
        prescribed = demand is Demand.BIKE and Need.BIKE in needs
        doubtful = (unsteady or Need.SUPERVISION in needs) and not prescribed
        if demand not in barred and (answer is False or (answer is None and doubtful)):
            state = "is not safe" if answer is False else "has not been confirmed as safe"
            yield Precaution(
                question,
                f"{demand.label.capitalize()} {state} for this patient, so it is not offered.",
                sources.CONVENTION,
                rules_out=frozenset({demand}),
                quiet=mode not in chart.items("likes"),
                advisory=True,
            )
