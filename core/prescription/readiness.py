"""Whether a patient may join in a class on a day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum

from core.clinical.screening import Decision
from core.formatting import long_date
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot


class Ready(IntEnum):
    """The most restricted sorts first."""

    NO = 0
    GENTLY = 1
    YES = 2


@dataclass(frozen=True)
class Readiness:
    ready: Ready
    reason: str = ""  # the gravest, in a few words
    details: tuple[str, ...] = ()

    @property
    def stopped(self) -> bool:
        return self.ready is Ready.NO

    @property
    def label(self) -> str:
        return ("Must not exercise", "Gentle only", "May exercise")[self.ready]

    @property
    def brief(self) -> str:
        """The reason, with its first detail."""
        return " ".join([self.reason, *self.details[:1]])

    @property
    def in_full(self) -> str:
        return " ".join([self.reason, *self.details])


def readiness_of(snapshot: PatientSnapshot, day: date | None = None) -> Readiness:
    """Returns whether the patient may exercise today, or whether they might on an earlier day."""
    if day and day < snapshot.as_of:
        signed = [each for each in snapshot.signed if each.signed_on <= day]
        # Ticks and reports are of the latest plan, which may be a later one. Neither stops anyone.
        snapshot = replace(snapshot, as_of=day, signed=signed, ticks={}, exercise_reports={})
    current = snapshot.plan_that_is(Status.CURRENT)
    interim = current is not None and current.signed.plan.interim
    if found := list(_against(snapshot, interim)):
        details = dict.fromkeys(text for _, texts in found for text in texts)
        return Readiness(Ready.NO, found[0][0], tuple(details))
    return Readiness(Ready.GENTLY, "On an interim plan.") if interim else Readiness(Ready.YES)


def _against(snapshot: PatientSnapshot, interim: bool) -> Iterator[tuple[str, list[str]]]:
    """Each reason not to exercise with its details, the gravest first."""
    screening = snapshot.screening
    reasons = [each.text for each in screening.reasons]
    if died := snapshot.chart.day("died_on"):
        yield f"Died on {long_date(died)}.", []
        return
    if screening.emergency:
        yield "Needs emergency care.", reasons
    elif screening.same_day:
        yield "Needs medical assessment today.", reasons
    if urgent := [each.text for each in snapshot.concerns if each.urgent]:
        yield "Needs a clinician first.", urgent
    if screening.decision is Decision.HOLD:
        yield "On hold.", reasons
    elif snapshot.chart.answers.keys() <= {"age"}:
        yield "Never screened.", []
    elif screening.decision is not Decision.GO and not (interim and screening.interim):
        yield f"{screening.decision.label}.", reasons
    if suspended := snapshot.plan_that_is(Status.SUSPENDED):
        yield "Plan suspended.", list(suspended.reasons)
