"""Where a patient stands, in a few words for a list."""

from datetime import date
from enum import StrEnum

from core.clinical.notes import DischargeReason
from core.clinical.screening import Decision
from core.prescription.concerns import open_alerts
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot


class PatientStatus(StrEnum):
    DIED = "died"
    EMERGENCY = "emergency"
    SAME_DAY = "same_day"
    ALERT = "alert"
    DISCHARGED = "discharged"
    HOLD = "hold"
    SUSPENDED = "suspended"
    INTERIM = "interim"
    ON_PLAN = "on_plan"
    CLEARANCE = "clearance"
    INCOMPLETE = "incomplete"
    ENDED = "ended"
    ASK_FIRST = "ask_first"
    READY = "ready"

    @property
    def label(self) -> str:
        return {
            PatientStatus.DIED: "Died",
            PatientStatus.EMERGENCY: "Emergency",
            PatientStatus.SAME_DAY: "Needs a doctor today",
            PatientStatus.ALERT: "Diary alert",
            PatientStatus.DISCHARGED: "Discharged",
            PatientStatus.HOLD: "On hold",
            PatientStatus.SUSPENDED: "Plan suspended",
            PatientStatus.INTERIM: "Interim plan",
            PatientStatus.ON_PLAN: "On a plan",
            PatientStatus.CLEARANCE: "Needs clearance",
            PatientStatus.INCOMPLETE: "Screening incomplete",
            PatientStatus.ENDED: "Plan ended",
            PatientStatus.ASK_FIRST: "Question to settle",
            PatientStatus.READY: "Ready for a plan",
        }[self]


def has_died(snapshot: PatientSnapshot) -> bool:
    """Returns whether a death is recorded, as an answer or as the reason for discharge."""
    left = snapshot.discharged
    return bool(snapshot.chart.day("died_on") or (left and left.reason is DischargeReason.DIED))


def status_of(snapshot: PatientSnapshot) -> PatientStatus:
    """Returns the one thing that most needs saying about a patient."""
    status = care_status(snapshot)
    graver = status in (PatientStatus.DIED, PatientStatus.EMERGENCY, PatientStatus.SAME_DAY)
    alert = not graver and open_alerts(snapshot.entries, snapshot.as_of)
    return PatientStatus.ALERT if alert else status


def care_status(snapshot: PatientSnapshot) -> PatientStatus:
    """Returns where a patient's care stands, which an alert in the diary does not change."""
    decision, current = snapshot.screening.decision, snapshot.plan_that_is(Status.CURRENT)
    in_order = (
        (has_died(snapshot), PatientStatus.DIED),
        (snapshot.screening.emergency, PatientStatus.EMERGENCY),
        (snapshot.screening.same_day, PatientStatus.SAME_DAY),
        (snapshot.discharged, PatientStatus.DISCHARGED),
        (decision is Decision.HOLD, PatientStatus.HOLD),
        (snapshot.plan_that_is(Status.SUSPENDED), PatientStatus.SUSPENDED),
        (current and current.signed.plan.interim, PatientStatus.INTERIM),
        (current, PatientStatus.ON_PLAN),
        (decision is Decision.CLEARANCE_NEEDED, PatientStatus.CLEARANCE),
        (decision is Decision.INCOMPLETE, PatientStatus.INCOMPLETE),
        (snapshot.plans, PatientStatus.ENDED),
        (snapshot.screening.ask_first, PatientStatus.ASK_FIRST),
    )
    return next((status for applies, status in in_order if applies), PatientStatus.READY)


def next_review(snapshot: PatientSnapshot) -> date | None:
    """Returns the day on which the latest plan is, or was, due for review. A suspended plan and a
    discharged patient have none."""
    plan = snapshot.latest_plan
    if not plan or plan.status is Status.SUSPENDED or snapshot.discharged or has_died(snapshot):
        return None
    return plan.signed.review_on
