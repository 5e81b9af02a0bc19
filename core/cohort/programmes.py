"""Joins a patient's signed plans into programmes, and says how each programme ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from core.clinical.notes import Discharge, DischargeReason

# Visits do not fall on the very day that a plan starts or ends. This is a rule for counting, not a
# clinical limit.
GRACE = timedelta(28)


@dataclass(frozen=True)
class PlanDates:
    number: int
    start: date
    end: date  # the first day after its last week
    interim: bool = False
    reassessed: bool = False  # answers were added while it ran, which may have suspended it


class Lapse(StrEnum):
    """How a programme ends if the patient is not discharged."""

    RAN_ITS_COURSE = "ran_its_course"
    SUSPENDED = "suspended"  # which only screening the answers again can show
    INTERIM_ONLY = "interim_only"


Ending = DischargeReason | Lapse
COMPLETIONS = (DischargeReason.COMPLETED, Lapse.RAN_ITS_COURSE)


@dataclass(frozen=True)
class Episode:
    start: date
    end: date  # which may still be to come
    ending: Ending  # as it will be if nothing more is recorded
    last_plan: PlanDates

    def runs_in(self, first: date, last: date) -> bool:
        """Returns whether it was under way on any day of a period."""
        return self.start <= last and self.end >= first


def programmes(
    plans: Sequence[PlanDates], discharges: Sequence[Discharge], died_on: date | None = None
) -> list[Episode]:
    """Returns a patient's programmes, oldest first.

    A plan continues the programme before it, unless a discharge or more than `GRACE` lies between.
    """
    runs: list[list[PlanDates]] = []
    for plan in sorted(plans, key=lambda each: (each.start, each.number)):
        before = runs[-1][-1] if runs else None
        if (
            before is None
            or plan.start > before.end + GRACE
            or any(before.start <= each.on < plan.start for each in discharges)
        ):
            runs.append([])
        runs[-1].append(plan)
    found = []
    for at, run in enumerate(runs, 1):
        until = runs[at][0].start if at < len(runs) else date.max
        own = [each for each in discharges if run[-1].start <= each.on < until]
        found.append(Episode(run[0].start, *_ending(run[-1], own, died_on), run[-1]))
    return found


def _ending(
    plan: PlanDates, discharges: Sequence[Discharge], died_on: date | None
) -> tuple[date, Ending]:
    discharge = discharges[0] if discharges else None
    if died_on and died_on < plan.end and not (discharge and discharge.on < died_on):
        return max(died_on, plan.start), DischargeReason.DIED
    if discharge and discharge.on <= plan.end + GRACE:
        return discharge.on, discharge.reason
    # A late discharge still says how the programme went, unless it is for a later death.
    if discharge and discharge.reason is not DischargeReason.DIED:
        return plan.end, discharge.reason
    if plan.interim:
        return plan.end, Lapse.INTERIM_ONLY
    return plan.end, Lapse.RAN_ITS_COURSE
