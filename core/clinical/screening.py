"""Whether a patient may be given a plan, and how hard it may be. No model has a say here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from core.clinical import acute_symptoms, clearance, misdated, sources, vocabulary, zones
from core.clinical.ask_first import AskFirst, ask_first
from core.clinical.chart import Chart
from core.clinical.condition_rules import Applied, applied_rules, is_dated_in_entries
from core.clinical.conditions import conditions
from core.clinical.demands import Demand
from core.clinical.entries import label_of
from core.clinical.falls import FallsRisk, blackout_on, falls_risk
from core.clinical.holds import holds
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.medicine_uses import unlisted_uses
from core.clinical.precaution import Need, Precaution
from core.clinical.precautions import INTERIM, precautions_for
from core.clinical.questions import open_questions
from core.clinical.rough_dates import as_known
from core.clinical.sources import Reason
from core.clinical.totals import Totals, strictest

REQUIRED = (
    "age",
    "sex",
    "resting_hr",
    "systolic",
    "diastolic",
    "regular_exerciser",
    "falls_last_year",
    "conditions",
    "medications",
    "symptoms",
    "contraindications",
)
RECENT_EVENT_MONTHS, UNSTABLE_EVENT_MONTHS = 12, 3


class Decision(StrEnum):
    GO = "go"
    CLEARANCE_NEEDED = "clearance_needed"
    HOLD = "hold"
    INCOMPLETE = "incomplete"

    @property
    def label(self) -> str:
        return {
            Decision.GO: "May start exercise",
            Decision.CLEARANCE_NEEDED: "Medical clearance needed",
            Decision.HOLD: "Do not start exercise",
            Decision.INCOMPLETE: "Screening incomplete",
        }[self]


@dataclass(frozen=True)
class Screening:
    decision: Decision
    reasons: tuple[Reason, ...]
    precautions: tuple[Precaution, ...]
    cleared_ceiling: Intensity  # the ceiling once the decision is `go`
    same_day: bool  # something needs medical assessment today
    interim: bool  # a gentle plan may be given while clearance is awaited
    falls: FallsRisk
    questions: tuple[str, ...]  # unanswered fields that would change the plan
    emergency: bool = False  # it cannot wait for a doctor's appointment
    ask_first: AskFirst | None = None  # shown in place of a go
    urgent: tuple[Reason, ...] = ()  # those of `reasons` that need a doctor today, gravest first
    urgent_symptoms: frozenset[str] = frozenset()

    @property
    def verdict(self) -> tuple[str, tuple[str, ...]]:
        """Returns the heading and the reasons that a document gives for the decision."""
        return self.ask_first or (self.decision.label, tuple(each.text for each in self.reasons))

    @property
    def urgent_need(self) -> str:
        """What a patient who cannot wait needs, or ""."""
        if not self.same_day:
            return ""
        return "Needs emergency care" if self.emergency else "Needs medical assessment today"

    @property
    def needs_ambulance(self) -> bool:
        """Whether the emergency is a symptom, with which the patient must not travel by car."""
        return self.emergency and any(e.source == sources.ACUTE_SYMPTOMS for e in self.urgent)

    @property
    def allows_a_plan(self) -> bool:
        return self.decision is Decision.GO or self.interim

    @property
    def ceiling(self) -> Intensity:
        """The hardest effort that a plan signed today may ask for."""
        return min(self.cleared_ceiling, INTERIM.ceiling) if self.interim else self.cleared_ceiling

    @cached_property
    def ruled_out(self) -> frozenset[Demand]:
        return frozenset[Demand]().union(*(each.rules_out for each in self.precautions))

    @cached_property
    def needs(self) -> frozenset[Need]:
        return frozenset[Need]().union(*(each.calls_for for each in self.precautions))

    @property
    def longest_session(self) -> int | None:
        return min(filter(None, (each.longest_session for each in self.precautions)), default=None)

    @cached_property
    def totals(self) -> Totals:
        return strictest(each.totals for each in self.precautions)


def screen(chart: Chart, limits: Limits) -> Screening:
    """Decides whether the patient may have a plan, and within which limits. The strictest result
    wins, and every reason against starting is listed."""
    lapsed = clearance.why_clearance_lapsed(chart, limits)
    cleared = chart.day("clearance_date") is not None and not (lapsed or clearance.refusal(chart))
    vigorous = cleared and chart.answers.get("clearance_intensity") == "vigorous"
    rules, risk = applied_rules(chart, vigorous), falls_risk(chart, limits)
    uncovered = chart.items("symptoms") - (chart.items("cleared_symptoms") if cleared else set())
    held = list(holds(chart, limits, rules, cleared))
    acute = any(each.reason.source == sources.ACUTE_SYMPTOMS for each in held)
    warnings = list(_warning_signs(chart, limits, uncovered, acute))
    referrals = [*warnings, *([] if cleared else _diseases_to_clear(chart, rules))]
    if referrals and lapsed:
        referrals.append(lapsed)
    against = {
        Decision.HOLD: [
            each.reason for each in sorted(held, key=lambda e: (not e.emergency, not e.today))
        ],
        Decision.CLEARANCE_NEEDED: referrals,
        Decision.INCOMPLETE: [*misdated.reasons(chart), *_unanswered(chart)],
    }
    decision = next((each for each, found in against.items() if found), Decision.GO)
    interim = (
        limits.interim_plans
        and decision is Decision.CLEARANCE_NEEDED
        and not (warnings or against[Decision.INCOMPLETE])
        and _stable(chart, rules)
    )
    branch_ceiling, branch = _branch(chart, cleared, vigorous)
    precautions = precautions_for(chart, rules, risk)
    ceiling = min(
        branch_ceiling,
        zones.hardest_reachable(chart, limits) or Intensity.LIGHT,
        *(each.ceiling for each in precautions),
    )
    if ceiling < branch_ceiling:
        text = f"{branch.text} This patient's own precautions lower the ceiling to {ceiling.label}."
        branch = Reason(text, branch.source)
    symptoms = _urgent(chart, uncovered | misdated.symptoms(chart))
    today = {each.reason for each in held if each.today}
    if symptoms & uncovered or clearance.unexplained_blackout(chart):
        today.update(warnings)
    if symptoms - uncovered:
        today.update(misdated.reasons(chart))
    reasons = tuple(reason for found in against.values() for reason in found)
    return Screening(
        decision,
        reasons or (branch,),
        (INTERIM, *precautions) if interim else tuple(precautions),
        ceiling,
        bool(symptoms or today),
        interim,
        risk,
        open_questions(chart, rules, risk, precautions),
        any(each.emergency for each in held),
        ask_first(chart) if decision is Decision.GO else None,
        tuple(each for each in reasons if each in today),
        symptoms,
    )


def _urgent(chart: Chart, uncovered: frozenset[str]) -> frozenset[str]:
    urgent = uncovered & acute_symptoms.same_day_symptoms(chart)
    unchanged = acute_symptoms.answer(chart, acute_symptoms.WORSE) is False
    return urgent & {"chest_discomfort"} if unchanged else urgent


def _warning_signs(
    chart: Chart, limits: Limits, uncovered: frozenset[str], acute: bool
) -> Iterator[Reason]:
    if uncovered:
        action = "Stop exercising: clearance" if chart.regular else "Clearance"
        names = vocabulary.labels(uncovered, vocabulary.SYMPTOMS)
        yield Reason(
            f"Warning symptoms: {names}. {action} is needed first.", sources.ACSM_SCREENING
        )
    if not acute and (urgent := _urgent(chart, uncovered)):
        names = vocabulary.labels(urgent, vocabulary.SYMPTOMS)
        asked = acute_symptoms.answer(chart, acute_symptoms.WORSE) is not None
        doubt = "" if asked or "chest_discomfort" in urgent else " if this is new or worse"
        text = f"Arrange medical assessment today{doubt}: {names}."
        if acute_symptoms.NOW in acute_symptoms.unasked(chart):
            text += " If it is happening now, call an ambulance."
        yield Reason(text, sources.CONVENTION)
    if gone := clearance.past_symptoms(chart, limits):
        names = vocabulary.labels(gone, vocabulary.SYMPTOMS)
        text = f"Reported at an earlier visit, and not cleared since: {names}."
        yield Reason(text, sources.ACSM_SCREENING)
    if clearance.unexplained_blackout(chart):
        yield Reason(
            "A blackout or unexplained fall needs a syncope work-up, with an ECG and head-injury "
            "and memory checks, and then a clearance, before any plan.",
            sources.FALLS,
        )


def _known_disease(chart: Chart) -> str:
    """The diseases that count for ACSM, in words. Empty if there are none."""
    names = vocabulary.running_text(
        each.name
        if each.key in chart.diagnoses
        else f"Possible {vocabulary.running_text([each.name])}"
        for each in chart.records
        if each.known_disease
    )
    return names or ("a past cardiac event" if chart.last_cardiac_event else "")


def _diseases_to_clear(chart: Chart, rules: Sequence[Applied]) -> Iterator[Reason]:
    disease = _known_disease(chart)
    if disease and "regular_exerciser" in chart.answers and not chart.regular:
        text = f"Not a regular exerciser, with {disease}. A full programme needs clearance."
        yield Reason(text, sources.ACSM_SCREENING)
    event = chart.last_cardiac_event
    if event and clearance.within_months(event, chart.as_of, RECENT_EVENT_MONTHS):
        text = f"The cardiac event of {as_known(event)} needs a clearance dated after it."
        yield Reason(text, sources.CONVENTION)
    for each in rules:
        if each.rule.clearance:
            precaution = each.precaution
            yield Reason(f"{precaution.for_clinician} Clearance comes first.", precaution.source)
    if blackout_on(chart) and not clearance.unexplained_blackout(chart):
        yield Reason("The clearance that followed the blackout has lapsed.", sources.CONVENTION)


def _stable(chart: Chart, rules: Sequence[Applied]) -> bool:
    event = chart.last_cardiac_event
    recent = event and clearance.within_months(event, chart.as_of, UNSTABLE_EVENT_MONTHS)
    return not (recent or blackout_on(chart) or any(each.rule.no_interim for each in rules))


def required_fields(chart: Chart) -> list[str]:
    """Returns the fields without which this patient's screening is incomplete."""
    of_conditions = (
        name
        for key in sorted(chart.diagnoses)
        for name in conditions()[key].needs
        if not (name == "cardiac_event_date" and is_dated_in_entries(chart, key))
    )
    return list(dict.fromkeys((*REQUIRED, *of_conditions)))


def _unanswered(chart: Chart) -> Iterator[Reason]:
    if chart.overridden:
        labels = (label_of("conditions", label_of("medications", e)) for e in chart.overridden)
        yield Reason(
            "Entered for an earlier date, but not listed at a later visit: "
            f"{vocabulary.running_text(sorted(labels))}. Confirm today's conditions and medicines.",
            sources.CONVENTION,
        )
    dated = chart.dates.get("cardiac_event_date")
    newly_listed = dated and "heart_attack" in chart.gained_after("conditions", dated)
    if newly_listed and not is_dated_in_entries(chart, "heart_attack"):
        yield Reason("Confirm the date of the newly listed heart attack.", sources.CONVENTION)
    if missing := chart.missing(required_fields(chart)):
        text = f"Not yet recorded: {', '.join(missing).lower()}."
        yield Reason(text, sources.ACSM_SCREENING)


def _branch(chart: Chart, cleared: bool, vigorous: bool) -> tuple[Intensity, Reason]:
    """ACSM's six branches, for a patient whom nothing stops from starting."""
    disease, symptoms = _known_disease(chart), chart.items("symptoms")
    suggested = [each for each in unlisted_uses(chart) if each.may_be_known_disease]
    if cleared:
        state = "medically cleared"
    elif suggested or any(each.is_open for each in chart.entries("conditions")):
        state = "with no warning symptoms, and a condition still to be confirmed"
    elif chart.conditions:
        state = "with no warning symptoms, and no condition that needs clearance"
    else:
        state = "with no condition or warning symptom recorded"
    ceiling = Intensity.MODERATE
    if chart.answers.get("clearance_intensity") == "light":  # a limit outlasts its clearance
        ceiling, text = Intensity.LIGHT, "The doctor's clearance is for light exercise only."
    elif not chart.regular:
        text = f"Not a regular exerciser, {state}: start light; moderate at most."
    elif symptoms:
        text = "Regular exerciser, with symptoms that the clearance covers: moderate at most."
    elif disease and not vigorous:
        text = f"Regular exerciser with {disease}: ACSM asks for clearance only above moderate."
    elif cleared and not vigorous:
        text = "Regular exerciser, cleared for moderate exercise."
    elif suggested and not vigorous:
        text = f"Regular exerciser, {state}: moderate at most until then."
    else:
        state = "cleared for vigorous exercise" if vigorous else state
        ceiling, text = Intensity.VIGOROUS, f"Regular exerciser, {state}."
    if not (cleared or disease):
        text = " ".join([text, *(each.sentence for each in suggested)])
    return ceiling, Reason(text, sources.ACSM_SCREENING)
