"""Turns signed plans and the patient's goals into FHIR resources."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from core.clinical.notes import Discharge, DischargeReason
from core.clinical.vocabulary import GOALS
from core.prescription.plan import Plan
from core.prescription.signed import PlanStanding, Status
from core.prescription.snapshot import PatientSnapshot
from core.reports import wording
from core.reports.exercise_words import full_words
from core.reports.fhir.elements import LOCAL, Resource, concept, present
from core.reports.fhir.observations import Keyed

_ACTIVITY_STATUS = {"active": "in-progress", "completed": "completed", "revoked": "stopped"}


def goals(snapshot: PatientSnapshot) -> Iterator[Keyed]:
    """Yields the goal on the latest plan, in the patient's words, and those that were ticked."""
    chart = snapshot.chart
    own = snapshot.signed[-1].plan.draft.goal.strip() if snapshot.signed else ""
    wanted = [concept(own, LOCAL)] if own else []
    wanted += [concept(GOALS[key], LOCAL, f"goal_{key}") for key in sorted(chart.items("goals"))]
    # In R4 a completed goal is one that is no longer sought, whether or not it was reached.
    over = snapshot.discharged or chart.day("died_on")
    for each in wanted:
        goal = {"lifecycleStatus": "completed" if over else "active", "description": each}
        yield f"goal/{each['text']}", {"resourceType": "Goal"} | goal


def care_plan(
    standing: PlanStanding, discharges: Sequence[Discharge], goal_addresses: Sequence[str]
) -> Resource:
    """Returns a signed plan, with an activity for each stage of aerobic work and each exercise."""
    signed, plan = standing.signed, standing.signed.plan
    status, last, remarks = _outcome(standing, discharges)
    notes = ["The signed handout has the cautions.", *remarks]
    if plan.heart_rate_cap:
        notes.append(f"The pulse must stay at or under {plan.heart_rate_cap} bpm.")
    details = ({"status": _ACTIVITY_STATUS[status], "description": each} for each in _doses(plan))
    return present(
        {
            "resourceType": "CarePlan",
            "status": status,
            "intent": "plan",
            "title": "Interim exercise plan" if plan.interim else "Exercise prescription",
            "created": str(signed.signed_on),
            "period": {"start": str(signed.signed_on), "end": str(max(last, signed.signed_on))},
            "author": {"display": signed.prescriber},
            "goal": [{"reference": each} for each in goal_addresses],
            "activity": [{"detail": each} for each in details],
            "note": [{"text": each} for each in notes],
        }
    )


def _outcome(
    standing: PlanStanding, discharges: Sequence[Discharge]
) -> tuple[str, date, list[str]]:
    """Returns a plan's status in FHIR, its last day, and the reasons."""
    signed = standing.signed
    replaced = standing.status is Status.SUPERSEDED
    for each in discharges:
        if signed.signed_on <= each.on < standing.until or (
            each.on == standing.until and not replaced
        ):
            status = "completed" if each.reason is DischargeReason.COMPLETED else "revoked"
            return status, each.on, [f"Discharged: {each.reason.label.lower()}.", *standing.reasons]
    status = "completed" if standing.until == signed.day(len(signed.plan.weeks)) else "revoked"
    status = "active" if standing.status is Status.CURRENT else status
    remarks = [f"This plan is {standing.status}.", *standing.reasons]
    return status, standing.until - timedelta(1), remarks


def _doses(plan: Plan) -> Iterator[str]:
    for first, *rest in plan.stages() if plan.draft.modes else ():
        target = first.target
        pulse = f", pulse {wording.pulse(target)} bpm" if target.hr_high else ""
        yield (
            f"Weeks {first.number}-{first.number + len(rest)}: {first.dose} "
            f"({', '.join(plan.draft.modes).replace('_', ' ')}), "
            f"Borg 6-20 effort {target.rpe_low}-{target.rpe_high}{pulse}"
        )
    for each in plan.draft.practices:
        stages = (f"from week {stage.week}, {full_words(each, stage)}" for stage in each.stages)
        yield f"{each.days} days a week: {'; '.join(stages)}"
