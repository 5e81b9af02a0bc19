"""Writes the first draft of each letter to a doctor or another service, as plain text."""

from dataclasses import dataclass
from enum import StrEnum

from core.clinical.chart import Chart
from core.clinical.clearance import refusal
from core.clinical.falls import Tier
from core.clinical.notes import DischargeReason
from core.clinical.screening import Decision, Screening
from core.formatting import long_date
from core.prescription.signed import SignedPlan, Status
from core.prescription.snapshot import PatientSnapshot
from core.reports import attention, findings, treatment
from core.reports.plain_text import listed, paragraphs, section
from core.reports.treatment import PlanFollowed


class LetterKind(StrEnum):
    CLEARANCE = "clearance"
    PROGRESS = "progress"
    REFERRAL = "referral"
    DISCHARGE = "discharge"

    def heading(self, screening: Screening) -> str:
        """Returns the letter's heading."""
        if screening.same_day and self in (LetterKind.CLEARANCE, LetterKind.REFERRAL):
            return "Emergency referral" if screening.emergency else "Same-day referral"
        held = screening.decision is Decision.HOLD
        return {
            LetterKind.CLEARANCE: "Request for review" if held else "Request for clearance",
            LetterKind.PROGRESS: "Progress report",
            LetterKind.REFERRAL: "Referral",
            LetterKind.DISCHARGE: "Discharge letter",
        }[self]


@dataclass(frozen=True)
class Referral:
    to: str
    why: tuple[str, ...]


def urgency(chart: Chart, screening: Screening) -> str:
    """Returns the request to see the patient today, which heads any letter, or else ""."""
    if not screening.same_day or chart.day("died_on"):
        return ""
    return f"Please see this patient {'now, as an emergency' if screening.emergency else 'today'}."


def suggested_referral(screening: Screening) -> Referral:
    """Returns whom the screening calls for, and what to ask of them."""
    medical = attention.requests(screening)
    if screening.decision in (Decision.HOLD, Decision.CLEARANCE_NEEDED):
        medical = [*_reasons(screening), *medical]
    falls = []
    if screening.falls.tier is Tier.HIGH:
        falls = [f"Please carry out a full falls assessment. {attention.falls_risk(screening)}"]
    return Referral("Falls service" if falls and not medical else "Doctor", (*falls, *medical))


def clearance(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> str:
    """Returns the request for clearance. Its reply form is added when it is printed."""
    current, us_units = snapshot.plan_that_is(Status.CURRENT), snapshot.settings.us_units
    others, signed = _for_attention(snapshot, followed), current.signed if current else None
    return clearance_from(snapshot.chart, snapshot.screening, us_units, others, signed)


def clearance_from(
    chart: Chart,
    screening: Screening,
    us_units: bool,
    others: list[str],
    signed: SignedPlan | None = None,
) -> str:
    """Returns the request for clearance, given what else needs attention and any current plan."""
    urgent, reasons = _urgent(chart, screening), _other_reasons(chart, screening)
    request = "We would like to prescribe home exercise for this patient. Please advise."
    if urgent:
        request = "They should not exercise for now. Once this is dealt with, please advise us."
    elif refusal(chart):
        request = "As advised, we will not prescribe exercise. Please tell us if that changes."
    if screening.decision is Decision.GO:
        reasons = [
            f"Our screening allows exercise up to {screening.ceiling.label} effort. Please tell us "
            "of any limit, or if it may be harder."
        ]
    meanwhile = []
    if screening.interim:
        given = "Meanwhile we may give a gentle interim plan"
        if signed and signed.plan.interim:
            given = f"We gave a gentle interim plan on {long_date(signed.signed_on)}"
        meanwhile.append(
            f"{given}: easy bouts of up to 10 minutes, and supported strength and "
            "balance work. Please tell us if that is unwise."
        )
    return paragraphs(
        ["Dear Doctor,"],
        urgent,
        [request],
        section("For your attention:", listed([*reasons, *others])),
        meanwhile,
        _recorded(chart, screening, us_units),
    )


def progress(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> str:
    """Returns the report of a patient's progress."""
    screening = snapshot.screening
    concerns = _for_attention(snapshot, followed)
    if screening.decision is not Decision.GO:
        concerns.insert(0, _decision(snapshot))
    return paragraphs(
        ["Dear Doctor,"],
        _urgent(snapshot.chart, screening),
        ["This is a report on your patient's exercise with us."],
        section("For your attention:", listed(concerns)),
        section("Progress:", treatment.outcomes(snapshot, followed)),
        section("The plan:", treatment.plan(snapshot, in_full=False)),
        _recorded(snapshot.chart, screening, snapshot.settings.us_units),
    )


def referral(snapshot: PatientSnapshot, request: Referral, followed: PlanFollowed | None) -> str:
    """Returns the referral to another clinician or service."""
    why = " ".join(request.why)
    others = [each for each in _for_attention(snapshot, followed) if each not in why]
    urgent = _urgent_reasons(snapshot.chart, snapshot.screening)
    return paragraphs(
        [f"Dear {request.to or 'Colleague'},"],
        _urgent(snapshot.chart, snapshot.screening),
        ["We would be grateful if you would see this patient."],
        section("Why we are referring:", listed(e for e in request.why if e not in urgent)),
        section("Also for your attention:", listed(others)),
        _recorded(snapshot.chart, snapshot.screening, snapshot.settings.us_units),
        section("Their exercise:", [treatment.goal(snapshot), *treatment.plan(snapshot, False)]),
    )


def discharge(snapshot: PatientSnapshot, summary: str, followed: PlanFollowed | None) -> str:
    """Returns the discharge letter. `summary` is the reason and the outcomes, as they were kept."""
    screening, gone = snapshot.screening, snapshot.discharged
    alive = not (snapshot.chart.day("died_on") or (gone and gone.reason is DischargeReason.DIED))
    others = _for_attention(snapshot, followed) if alive else []
    if alive and screening.decision in (Decision.HOLD, Decision.CLEARANCE_NEEDED):
        others.insert(0, _decision(snapshot))
    current = snapshot.plan_that_is(Status.CURRENT)
    if alive and current:
        others.append(f"Their signed exercise plan ends on {long_date(current.until)}.")
    return paragraphs(
        ["Dear Doctor,"],
        _urgent(snapshot.chart, screening) if alive else [],
        ["This patient is no longer under our care."],
        section("For your attention:", listed(others)),
        [summary],
        _recorded(snapshot.chart, screening, snapshot.settings.us_units),
    )


def signed_off(body: str, sender: str) -> str:
    """Returns a letter with its closing."""
    return f"{body}\n\nYours sincerely,\n{sender}"


def _reasons(screening: Screening) -> list[str]:
    return [each.text for each in screening.reasons]


def _urgent_reasons(chart: Chart, screening: Screening) -> list[str]:
    return [each.text for each in screening.urgent] if urgency(chart, screening) else []


def _urgent(chart: Chart, screening: Screening) -> list[object]:
    """The section that opens any letter about a patient who needs a doctor today."""
    heading = f"Why they must be seen {'now' if screening.emergency else 'today'}:"
    return section(heading, listed(_urgent_reasons(chart, screening)))


def _other_reasons(chart: Chart, screening: Screening) -> list[str]:
    urgent = _urgent_reasons(chart, screening)
    return [each for each in _reasons(screening) if each not in urgent]


def _decision(snapshot: PatientSnapshot) -> str:
    screening = snapshot.screening
    return " ".join([f"{screening.decision.label}.", *_other_reasons(snapshot.chart, screening)])


def _for_attention(snapshot: PatientSnapshot, followed: PlanFollowed | None) -> list[str]:
    since, setbacks = (
        followed.signed.signed_on if followed else None,
        treatment.setbacks(snapshot, followed),
    )
    return attention.for_attention(snapshot.chart, snapshot.screening, since, setbacks)


def _recorded(chart: Chart, screening: Screening, us_units: bool) -> list[object]:
    lines = [*findings.findings(chart, screening, us_units), *findings.tests(chart, us_units)]
    return section("What we recorded:", lines)
