"""Whether a patient may be given a plan, and how hard it may be. No model has a say here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from itertools import pairwise

from core.clinical import sources, vocabulary, zones
from core.clinical.chart import Chart
from core.clinical.holds import holds, needs_a_doctor_today
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.precautions import PRECAUTIONS, Demand, Precaution
from core.clinical.sources import Reason
from core.spelling import long_date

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
SAME_DAY_SYMPTOMS = frozenset({"chest_discomfort", "dizziness"})
RECENT_EVENT_MONTHS = 12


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
    ceiling: Intensity  # applies once the decision is `go`
    same_day: bool  # something needs medical assessment today

    @property
    def ruled_out(self) -> frozenset[Demand]:
        return frozenset(demand for each in self.precautions for demand in each.rules_out)


def screen(chart: Chart, limits: Limits) -> Screening:
    """The strictest result wins, and every reason against starting is listed."""
    lapsed = why_clearance_lapsed(chart, limits)
    cleared = chart.day("clearance_date") is not None and lapsed is None
    uncovered = chart.items("symptoms") - (chart.items("cleared_symptoms") if cleared else set())
    referrals = list(_referrals(chart, cleared, uncovered))
    if gone := _past_symptoms(chart, limits):
        names = vocabulary.labels(gone, vocabulary.SYMPTOMS)
        referrals.append(
            Reason(
                f"Reported at an earlier visit, and not cleared since: {names}.",
                sources.ACSM_SCREENING,
            )
        )
    if referrals and lapsed:
        referrals.append(lapsed)
    against = {
        Decision.HOLD: list(holds(chart, limits)),
        Decision.CLEARANCE_NEEDED: referrals,
        Decision.INCOMPLETE: list(_unanswered(chart)),
    }
    decision = next((each for each, found in against.items() if found), Decision.GO)
    branch_ceiling, branch = _branch(chart, cleared)
    precautions = tuple(each for each in PRECAUTIONS if each.applies(chart, limits))
    return Screening(
        decision,
        tuple(reason for found in against.values() for reason in found) or (branch,),
        precautions,
        min(
            branch_ceiling,
            zones.hardest_reachable(chart, limits) or Intensity.LIGHT,
            *(each.ceiling for each in precautions),
        ),
        same_day=bool(uncovered & SAME_DAY_SYMPTOMS) or needs_a_doctor_today(chart, limits),
    )


def why_clearance_lapsed(chart: Chart, limits: Limits) -> Reason | None:
    given, event = chart.day("clearance_date"), chart.last_cardiac_event
    if given is None:
        return None
    clearance = f"The clearance of {long_date(given)}"
    if given > chart.as_of:
        return Reason(f"{clearance} had not yet been given.", sources.ACSM_SCREENING)
    if not _within_months(given, chart.as_of, limits.clearance_months):
        text = f"{clearance} is over {limits.clearance_months} months old."
        return Reason(text, sources.CLINIC_SETTING)
    if event and given <= event:
        return Reason(f"{clearance} is not later than the cardiac event.", sources.CONVENTION)
    # A diagnosis typed in with the clearance is what the clearance was for.
    entered = max(
        given, min(on for on, day in chart.history["clearance_date"].items() if day == given)
    )
    later = chart.gained_after("conditions", entered) & vocabulary.KNOWN_DISEASE
    treated = chart.gained_after("medications", entered) & vocabulary.GLUCOSE_LOWERING
    if treated and "diabetes" not in chart.items("conditions"):
        later |= {"diabetes"}
    if later:
        names = vocabulary.labels(later, vocabulary.CONDITIONS)
        return Reason(f"{clearance} came before a new diagnosis: {names}.", sources.CONVENTION)
    visits = [items for on, items in chart.listed("symptoms") if on >= given]
    returned = frozenset[str]().union(*(new - old for old, new in pairwise(visits)))
    if since := _symptoms_after(chart, given) - chart.items("cleared_symptoms") | returned:
        names = vocabulary.labels(since, vocabulary.SYMPTOMS)
        return Reason(f"{clearance} does not cover a later symptom: {names}.", sources.CONVENTION)
    return None


def _past_symptoms(chart: Chart, limits: Limits) -> frozenset[str]:
    """Symptoms that have gone, with no clearance since. ACSM resumes only once cleared."""
    oldest = chart.as_of - timedelta(days=31 * limits.clearance_months)
    since = _symptoms_after(chart, max(chart.day("clearance_date") or oldest, oldest))
    return since - chart.items("symptoms") - chart.items("cleared_symptoms")


def _symptoms_after(chart: Chart, day: date) -> frozenset[str]:
    return frozenset[str]().union(*(items for on, items in chart.listed("symptoms") if on > day))


def _known_disease(chart: Chart) -> str:
    """The diseases that count for ACSM, in words. Empty if there are none."""
    implied = {"angina_hr": "angina", "defibrillator_hr": "defibrillator"}
    listed = chart.conditions | {name for field, name in implied.items() if field in chart.answers}
    names = vocabulary.labels(listed & vocabulary.KNOWN_DISEASE, vocabulary.CONDITIONS)
    return names or ("a past cardiac event" if chart.last_cardiac_event else "")


def _referrals(chart: Chart, cleared: bool, uncovered: frozenset[str]) -> Iterator[Reason]:
    if uncovered:
        action = "Stop exercising and obtain" if chart.regular else "Obtain"
        names = vocabulary.labels(uncovered, vocabulary.SYMPTOMS)
        yield Reason(
            f"Warning symptoms: {names}. {action} clearance first.", sources.ACSM_SCREENING
        )
    if uncovered & SAME_DAY_SYMPTOMS:
        text = "If the chest discomfort or fainting is new, arrange medical assessment today."
        yield Reason(text, sources.CONVENTION)
    if cleared:
        return
    if (
        "regular_exerciser" in chart.answers
        and not chart.regular
        and (disease := _known_disease(chart))
    ):
        text = f"Not a regular exerciser, with {disease}. Obtain clearance before any programme."
        yield Reason(text, sources.ACSM_SCREENING)
    event = chart.last_cardiac_event
    if event and _within_months(event, chart.as_of, RECENT_EVENT_MONTHS):
        text = f"The cardiac event of {long_date(event)} needs a clearance dated after it."
        yield Reason(text, sources.CONVENTION)


def _unanswered(chart: Chart) -> Iterator[Reason]:
    extra = {"heart_attack": "cardiac_event_date", "defibrillator": "defibrillator_hr"}
    needed = (*REQUIRED, *(field for name, field in extra.items() if chart.has(name)))
    if chart.overridden:
        names = vocabulary.labels(chart.overridden, vocabulary.CONDITIONS | vocabulary.MEDICATIONS)
        yield Reason(
            f"Entered for an earlier date, but not listed at a later visit: {names}. Confirm "
            "today's conditions and medicines.",
            sources.CONVENTION,
        )
    dated = chart.dates.get("cardiac_event_date")
    if dated and "heart_attack" in chart.gained_after("conditions", dated):
        yield Reason("Confirm the date of the newly listed heart attack.", sources.CONVENTION)
    if missing := chart.missing(needed):
        text = f"Not yet recorded: {', '.join(missing).lower()}."
        yield Reason(text, sources.ACSM_SCREENING)


def _branch(chart: Chart, cleared: bool) -> tuple[Intensity, Reason]:
    """ACSM's six branches, for a patient whom nothing stops from starting."""
    disease, symptoms = _known_disease(chart), chart.items("symptoms")
    vigorous = cleared and chart.answers.get("clearance_intensity") == "vigorous"
    ceiling = Intensity.MODERATE
    if chart.answers.get("clearance_intensity") == "light":  # a limit outlasts its clearance
        ceiling, text = Intensity.LIGHT, "The doctor's clearance is for light exercise only."
    elif not chart.regular:
        state = "medically cleared" if disease or symptoms else "with no known disease or symptoms"
        text = f"Not a regular exerciser, {state}: start light; moderate at most."
    elif symptoms:
        text = "Regular exerciser, with symptoms that the clearance covers: moderate at most."
    elif disease and not vigorous:
        text = f"Regular exerciser with {disease}: moderate is allowed; vigorous needs clearance."
    elif cleared and not vigorous:
        text = "Regular exerciser, cleared for moderate exercise."
    else:
        state = "cleared for vigorous exercise" if disease else "with no known disease or symptoms"
        ceiling, text = Intensity.VIGOROUS, f"Regular exerciser, {state}."
    return ceiling, Reason(text, sources.ACSM_SCREENING)


def _within_months(earlier: date, later: date, months: int) -> bool:
    passed = (later.year - earlier.year) * 12 + later.month - earlier.month
    return (passed, later.day) <= (months, earlier.day)
