"""A signed plan, and whether it still holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import StrEnum

from core.clinical import zones
from core.clinical.chart import Chart
from core.clinical.entries import Meanings
from core.clinical.limits import Limits
from core.clinical.screening import Decision, Screening, screen
from core.formatting import long_date
from core.lifelog.diary import DiaryEntry
from core.prescription.checks import unsafe
from core.prescription.plan import Plan, Week, facts_of


@dataclass(frozen=True)
class SignedPlan:
    number: int
    signed_on: date
    prescriber: str
    plan: Plan
    chart: Chart = field(compare=False, repr=False)  # the answers that the prescriber had
    minute: int = 0  # of signing, in UTC, or 0 if the plan was entered on another day
    diary_before: frozenset[str] = frozenset()  # digests of that day's entries, as it was signed

    def came_before(self, entry: DiaryEntry) -> bool:
        """Returns whether the plan was signed before what an entry tells of."""
        if entry.on != self.signed_on:
            return entry.on > self.signed_on
        start = entry.start(self.chart.patient.zone)
        return entry.digest not in self.diary_before and (start is None or start >= self.minute)

    def chart_with(self, meanings: Meanings) -> Chart:
        """Returns the answers at signing, read with what the clinic now says that its entries
        mean."""
        return replace(self.chart, meanings=meanings)

    def day(self, weeks: int) -> date:
        """Returns the first day after this many weeks."""
        return self.signed_on + timedelta(weeks=weeks)

    def week_on(self, day: date) -> Week:
        """Returns the week that holds a day before the plan ends. A change of time zone can put the
        day before the signing."""
        return self.plan.week_asked(max((day - self.signed_on).days, 0) // 7 + 1)

    def weeks_done(self, day: date) -> int:
        """Returns how many whole weeks of the plan lie before a day."""
        return min(max((day - self.signed_on).days // 7, 0), len(self.plan.weeks))

    @property
    def review_on(self) -> date:
        """An interim plan is reviewed by its last day, as its paper says."""
        end = self.day(len(self.plan.weeks)) - timedelta(1 if self.plan.interim else 0)
        return min(self.day(self.plan.draft.review_weeks), end)


class Status(StrEnum):
    CURRENT = "current"
    SUSPENDED = "suspended"
    SUPERSEDED = "superseded"
    ENDED = "ended"


# The audit trail keeps this name for a current plan's handout, which is how a printing is found.
SIGNED_PLAN = "signed plan"


@dataclass(frozen=True)
class PlanStanding:
    signed: SignedPlan
    status: Status
    until: date  # the first day on which it no longer applied, or will not
    reasons: tuple[str, ...] = ()

    def week_reached(self, today: date) -> int:
        """Returns the last whole week that the patient's paper asked for while the plan held."""
        done = self.signed.weeks_done(min(today, self.until))
        return min(done, self.signed.plan.printed_weeks or done)

    def weeks_stopped(self, today: date) -> int:
        """Returns the whole weeks for which the plan has been suspended."""
        return (today - self.until).days // 7 if self.status is Status.SUSPENDED else 0


def standing(
    signed: SignedPlan,
    replaced_on: date | None,
    charts: Iterable[Chart],
    today: date,
    limits: Limits,
) -> PlanStanding:
    """Returns whether a plan is current, suspended, superseded or ended.

    `charts` are those of each visit since signing, and today's. A conflict at any visit suspends
    the plan for good: a symptom that has passed still needs a prescriber's look.
    """
    end = signed.day(len(signed.plan.weeks))
    if replaced_on:
        return PlanStanding(signed, Status.SUPERSEDED, min(replaced_on, end))
    for chart in charts:
        if chart.as_of < end and (reasons := tuple(conflicts(signed, chart, limits))):
            if chart.as_of < today:  # what they say may have been put right since
                reasons = (f"As of {long_date(chart.as_of)}: {reasons[0]}", *reasons[1:])
            return PlanStanding(signed, Status.SUSPENDED, chart.as_of, reasons)
    if today >= end:
        return PlanStanding(signed, Status.ENDED, end, (f"It ran until {long_date(end)}.",))
    return PlanStanding(signed, Status.CURRENT, end)


def conflicts(signed: SignedPlan, chart: Chart, limits: Limits) -> Iterator[str]:
    """Yields the limits that the plan breaks, and what has been found since it was signed."""
    plan, screening = signed.plan, screen(chart, limits)
    if screening.decision is not Decision.GO and not (plan.interim and screening.interim):
        yield from (reason.text for reason in screening.reasons)
        return
    yield from unsafe(plan.draft, screening)
    printed = max(week.target.hr_high or 0 for week in plan.weeks)
    if printed and (why := zones.why_no_zone(chart)):
        yield f"The plan prints a pulse zone. {why.text}"
    cap = zones.heart_rate_cap(chart, limits)
    if cap and (plan.heart_rate_cap is None or cap < plan.heart_rate_cap):
        yield f"The pulse must now stay at or under {cap} bpm, which the plan does not say."
    highest = zones.target(chart, screening.ceiling, limits).hr_high
    if highest and printed > highest + limits.zone_drift:
        yield f"The plan's zone goes up to {printed} bpm, and the ceiling is now {highest}."
    if new := {k: words for k, words in facts_of(chart, screening).items() if k not in plan.facts}:
        # A rule that is new to StrideRx, about something that the prescriber knew, is not news.
        then = signed.chart_with(chart.meanings)
        known = facts_of(then, screen(then, limits))
        yield from (f"New since signing. {words}" for key, words in new.items() if key not in known)


def lacks_warnings(signed: SignedPlan, screening: Screening) -> bool:
    """Returns whether a plan that still holds was signed before a warning that now applies
    existed."""
    warned = (each for each in screening.precautions if each.warning and not each.until)
    return any(each.name not in signed.plan.facts for each in warned)
