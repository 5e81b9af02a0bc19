"""How signed plans went: adherence, retests, and the dose to carry on from."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING

from core.errors import ChangedMeanwhileError, FieldError
from core.prescription.adherence import Advice, Ticks, Verdict, WeekReport, week_reports
from core.prescription.concerns import proposal
from core.prescription.dose import eased, progression
from core.prescription.draft import Dose
from core.prescription.outcomes import Outcome, outcome
from core.prescription.signed import Standing, Status, conflicts
from core.progress import Progress, silent
from core.spelling import long_date
from core.store import days, prescriptions
from core.store.clinic import Clinic
from core.workflows.assessment import Review, review_in
from core.workflows.roles import ANYONE, CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database


@dataclass(frozen=True)
class FollowUp:
    standing: Standing
    weeks: list[WeekReport]
    advice: Advice
    why: str
    outcome: Outcome | None


@open_to(CLINICIAN)
def follow_up(clinic: Clinic, of: Review, standing: Standing) -> FollowUp:
    with clinic.reading() as db:
        weeks = plan_weeks(db, of, standing)
    concerns = of.concerns if standing is of.latest_plan else []
    return FollowUp(standing, weeks, *proposal(weeks, of.as_of, concerns), _outcome(of, standing))


def plan_weeks(db: "Database", of: Review, standing: Standing) -> list[WeekReport]:
    signed = standing.signed
    logs = days.logs(db, of.patient.patient_id, signed.signed_on, standing.until)
    ticks = prescriptions.tick_diary(db, signed.number)
    return week_reports(standing, of.chart, logs, ticks, of.settings.limits, of.entries)


def _outcome(of: Review, standing: Standing) -> Outcome | None:
    """A retest counts until the next plan is signed, or for a while after this one stops."""
    grace = timedelta(0 if standing.status is Status.SUPERSEDED else of.settings.recent_days)
    later = of.chart_on(min(standing.until + grace, of.as_of))
    at_signing = of.chart_on(standing.signed.signed_on)
    return outcome(standing.signed, at_signing, later, of.settings.recent_days)


@open_to(CLINICIAN)
def carried_on(clinic: Clinic, of: Review) -> tuple[Dose, str] | None:
    """Where the next plan starts, from what was lately kept of a plan that still fits."""
    last = of.latest_plan
    if (
        last is None
        or last.status is Status.SUSPENDED
        or not last.signed.plan.draft.modes
        or any(conflicts(last.signed, of.chart, of.settings.limits))
    ):
        return None
    found, weeks = follow_up(clinic, of, last), last.signed.plan.weeks
    lately = [r for r in found.weeks if 7 <= (of.as_of - r.starts).days <= of.settings.recent_days]
    kept = [report.week.dose for report in lately if report.verdict is Verdict.KEPT]
    eases = found.advice is Advice.EASE or any(c.advice is Advice.EASE for c in of.concerns)
    if eases and lately:
        dose = eased(kept[-1] if kept else weeks[0].dose)
    elif not kept:
        return None
    elif found.advice is Advice.PROGRESS:
        ahead = next((week.dose for week in weeks if week.dose.exceeds(kept[-1])), kept[-1])
        dose = list(islice(progression(kept[-1], ahead), 2))[-1]
    else:
        dose = kept[-1]
    how = "without progress" if found.advice is Advice.REASSESS else f"to {found.advice}"
    return dose, f"Follows the plan of {long_date(last.signed.signed_on)}, {how}. {found.why}"


@open_to(CLINICIAN)
def record_ticks(
    clinic: Clinic,
    patient_id: str,
    number: int,
    weeks: dict[int, Ticks | None],
    seen: dict[int, Ticks | None] | None = None,
) -> None:
    for week, ticks in weeks.items():
        if ticks and not (0 <= ticks.days <= 7 and 6 <= (ticks.effort or 6) <= 20):
            raise FieldError(f"week {week}", "Days are 0 to 7, and effort is 6 to 20.")
        if ticks and not 0 <= (ticks.pain or 0) <= 10:
            raise FieldError(f"week {week}", "Pain is 0 to 10.")
    with clinic.changing() as change:
        stored = prescriptions.tick_diary(change.db, number)
        if seen and any(stored.get(week) != seen[week] for week in weeks):
            raise ChangedMeanwhileError("this tick diary")
        for week, ticks in weeks.items():
            prescriptions.save_ticks(change, number, week, ticks)
        change.audit("entered a tick diary", patient_id, f"plan {number}, weeks {sorted(weeks)}")


@open_to(*ANYONE)
def clinic_outcomes(
    clinic: Clinic, progress: Progress = silent, study: str | None = None
) -> list[Outcome]:
    """Every programme with a test at its start and a retest, of one study's participants or, with
    None, of the clinic's own patients."""
    found: list[Outcome | None] = []
    with clinic.reading() as db:
        ids = prescriptions.patients_with_plans(db)
        for done, patient_id in enumerate(ids):
            progress(done / len(ids), "Collecting retests")
            if (of := review_in(db, patient_id, [])).patient.study == study:
                found += (_outcome(of, standing) for standing in of.plans)
    return [each for each in found if each]
