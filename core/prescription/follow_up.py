"""How a signed plan went, and the dose that the next one starts from."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice

from core.formatting import long_date
from core.prescription.adherence import PlanAdvice, Verdict, WeekReport
from core.prescription.concerns import proposal
from core.prescription.dose import eased, progression
from core.prescription.draft import Dose
from core.prescription.retests import Retest, find_retest
from core.prescription.signed import PlanStanding, Status, conflicts
from core.prescription.snapshot import PatientSnapshot


@dataclass(frozen=True)
class FollowUp:
    standing: PlanStanding
    weeks: list[WeekReport]
    advice: PlanAdvice
    why: str
    outcome: Retest | None
    suspended_on: date | None  # even if a later plan has replaced it


def retest_of(
    snapshot: PatientSnapshot, standing: PlanStanding, weeks: Callable[[], list[WeekReport]]
) -> Retest | None:
    """Returns a plan's retest, if it has one. A retest counts until the next plan is signed, or for
    a while after this one stops. `weeks` gives the plan's weekly reports."""
    grace = timedelta(0 if standing.status is Status.SUPERSEDED else snapshot.settings.recent_days)
    later = snapshot.chart_on(min(standing.until + grace, snapshot.as_of))
    at_signing = snapshot.chart_on(standing.signed.signed_on)
    return find_retest(standing.signed, at_signing, later, snapshot.settings.recent_days, weeks)


def follow_up_of(
    snapshot: PatientSnapshot, standing: PlanStanding, weeks: list[WeekReport]
) -> FollowUp:
    """Proposes what to do next. Today's concerns bear only on the latest plan."""
    concerns = snapshot.concerns if standing is snapshot.latest_plan else []
    ran = snapshot.before_replacement(standing)
    return FollowUp(
        standing,
        weeks,
        *proposal(weeks, snapshot.as_of, concerns),
        retest_of(snapshot, standing, lambda: weeks),
        ran.until if ran.status is Status.SUSPENDED else None,
    )


def plan_to_carry_on(snapshot: PatientSnapshot) -> PlanStanding | None:
    """Returns the latest plan, if it has an aerobic part and still fits the patient."""
    last = snapshot.latest_plan
    if last is None or last.status is Status.SUSPENDED or not last.signed.plan.draft.modes:
        return None
    return None if any(conflicts(last.signed, snapshot.chart, snapshot.settings.limits)) else last


def next_start(snapshot: PatientSnapshot, found: FollowUp) -> tuple[Dose, str] | None:
    """Returns the next plan's first dose and its reason, from what was lately kept of the last."""
    last = found.standing
    weeks = last.signed.plan.weeks
    lately = [
        r
        for r in found.weeks
        if 7 <= (snapshot.as_of - r.starts).days <= snapshot.settings.recent_days
    ]
    kept = [report.week.dose for report in lately if report.verdict is Verdict.KEPT]
    eases = found.advice is PlanAdvice.EASE or any(
        c.advice is PlanAdvice.EASE for c in snapshot.concerns
    )
    if eases and lately:
        dose = eased(kept[-1] if kept else weeks[0].dose)
    elif not kept:
        return None
    elif found.advice is PlanAdvice.PROGRESS:
        ahead = next((week.dose for week in weeks if week.dose.exceeds(kept[-1])), kept[-1])
        dose = list(islice(progression(kept[-1], ahead), 2))[-1]
    else:
        dose = kept[-1]
    how = "without progress" if found.advice is PlanAdvice.REASSESS else f"to {found.advice}"
    return dose, f"Follows the plan of {long_date(last.signed.signed_on)}, {how}. {found.why}"
