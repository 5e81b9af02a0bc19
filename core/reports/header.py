"""Lists what anyone who treats a patient must see at all times, gravest first."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.clinical import abilities, frailty, vocabulary, zones
from core.clinical.chart import Chart
from core.clinical.condition_rules import Applied, applied_rules
from core.clinical.demands import Demand
from core.clinical.falls import Tier
from core.clinical.holds import own_floor
from core.clinical.intensity import Intensity
from core.clinical.medicine_rules import is_in_doubt
from core.clinical.medicines import Effect, classes
from core.clinical.precaution import Need
from core.clinical.screening import Decision
from core.formatting import long_date
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot

# What a condition's rule is called in a clinic, by what it rules out.
_KNOWN_AS = {
    Demand.WEIGHT_BEARING: "no weight through the legs",
    Demand.DEEP_HIP_FLEXION: "hip precautions",
    Demand.ARM_LOADING: "no arm loading",
}
_MEDICINES = {
    Effect.BLEEDING: "blood thinner",
    Effect.LOW_GLUCOSE: "low glucose risk",
    Effect.RATE_LIMITING: "slows the pulse",
}


@dataclass(frozen=True)
class Flag:
    text: str
    tone: str  # danger, caution or plain


def flags(snapshot: PatientSnapshot) -> list[Flag]:
    """Returns what stops exercise, then how the record stands, the limits and the conditions."""
    chart, decision = snapshot.chart, snapshot.screening.decision
    rules, current = applied_rules(chart), snapshot.plan_that_is(Status.CURRENT)
    tone = {Decision.HOLD: "danger", Decision.CLEARANCE_NEEDED: "caution"}.get(decision, "plain")
    urgent = "Emergency" if snapshot.screening.emergency else "Needs a doctor today"
    left = snapshot.discharged
    standing = (
        (snapshot.screening.same_day, urgent, "danger"),
        (snapshot.plan_that_is(Status.SUSPENDED), "Plan suspended", "danger"),
        (decision is not Decision.GO, decision.label, tone),
        (left, f"Discharged {long_date(left.on)}" if left else "", "plain"),
        (current and current.signed.plan.interim, "Interim plan", "plain"),
    )
    by_condition = {each.key: _condition_limits(each.key, rules) for each in chart.records}
    limits = [
        *_limits(snapshot),
        *(words for each in by_condition.values() for words in each),
        *_bones(chart),
        *_company_and_falls(snapshot),
        *_medicines(chart),
    ]
    said = {key for key, words in by_condition.items() if words}
    if chart.pressure_falls_on_standing:
        said.add("orthostatic_hypotension")
    background = [
        *_aid(chart),
        *(["Frail"] if frailty.is_frail(chart) else []),
        *(
            each.name if each.key in chart.diagnoses else f"{each.name} (in doubt)"
            for each in chart.records
            if each.in_header and each.key not in said
        ),
    ]
    return [
        *(Flag(text, tone) for applies, text, tone in standing if applies),
        *(Flag(text, "caution") for text in limits),
        *(Flag(text, "plain") for text in background),
    ]


def _limits(snapshot: PatientSnapshot) -> Iterator[str]:
    chart = snapshot.chart
    restrictions, minutes = abilities.restrictions_of(chart)
    if chart.answers.get("can_stand") is False:
        yield "Cannot stand"
    if abilities.can_walk(chart) is False:
        yield "Cannot walk"
    yield from (words for key, words in vocabulary.RESTRICTIONS.items() if key in restrictions)
    if cap := zones.heart_rate_cap(chart, snapshot.settings.limits):
        yield f"Pulse {cap} at most"
    if floor := own_floor(chart, "spo2"):
        yield f"Oxygen {floor:g}% at least"
    yield from (f"{each} at most" for each in snapshot.screening.totals.in_words())
    if minutes and minutes not in snapshot.screening.totals.minutes:
        yield f"{minutes} minutes at most"
    if (ceiling := abilities.written_limits(chart).ceiling) < Intensity.VIGOROUS:
        yield f"{ceiling.label.capitalize()} effort at most"
    # Only some of what a doctor writes can be read as a limit, so the words themselves are shown.
    if written := chart.answers.get("clearance_limits"):
        yield f"Doctor's limits: {' '.join(str(written).split())}"


def _condition_limits(key: str, rules: list[Applied]) -> list[str]:
    """Each named limit has its own end date, which may come before that of the other rules."""
    own = [each for each in rules if each.condition.key == key]
    ends = [each.precaution.until for each in own if each.precaution.until]
    found, named_ends = [], []
    for demand, name in _KNOWN_AS.items():
        if not (barring := [each for each in own if demand in each.precaution.rules_out]):
            continue
        if demand is Demand.WEIGHT_BEARING and all(each.assumes_no_weight for each in barring):
            found.append("no standing exercise until its details are recorded")
            continue
        name = "sternal precautions" if key == "sternotomy" else name
        # A fracture and its new joint each have hip precautions, and the later date governs.
        alike = rules if demand is Demand.DEEP_HIP_FLEXION else own
        untils = [e.precaution.until for e in alike if demand in e.precaution.rules_out]
        own_untils = [each.precaution.until for each in barring]
        last = max(filter(None, untils)) if all(own_untils) else None
        found.append(f"{name} until {long_date(last)}" if last else name)
        named_ends.append(last)
    if ends and not any(last and last >= max(ends) for last in named_ends):
        found.append(f"{'other ' if found else ''}precautions until {long_date(max(ends))}")
    return [f"{own[0].condition.name}: {', '.join(found)}"] if found else []


def _bones(chart: Chart) -> Iterator[str]:
    spine = chart.has("vertebral_fracture")
    if chart.has("osteoporosis"):
        yield f"Fragile bones: osteoporosis{', vertebral fracture' if spine else ''}"
    elif spine:
        yield "Vertebral fracture"


def _company_and_falls(snapshot: PatientSnapshot) -> Iterator[str]:
    needs, tier = snapshot.screening.needs, snapshot.screening.falls.tier
    if tier in (Tier.HIGH, Tier.INTERMEDIATE):
        yield f"{tier.capitalize()} risk of falls"
    if Need.CLASS_ONLY in needs:
        yield "Exercises in class only"
    elif Need.CARER in needs:
        yield "Never exercises alone"
    elif Need.SUPERVISION in needs:
        yield "Needs supervision"
    if snapshot.chart.pressure_falls_on_standing:
        yield "Pressure falls on standing"


def _medicines(chart: Chart) -> Iterator[str]:
    taken = [classes()[key] for key in sorted(chart.medicine_classes)]
    for effect, meaning in _MEDICINES.items():
        if names := [each.name for each in taken if effect in each.effects]:
            doubt = " (in doubt)" if is_in_doubt(chart, effect) else ""
            yield f"{', '.join(names)}{doubt}: {meaning}"


def _aid(chart: Chart) -> Iterator[str]:
    if chart.uses_aid:
        yield vocabulary.AIDS.get(str(chart.answers.get("aid")), "Walking aid")
