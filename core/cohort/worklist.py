"""Who needs a call, and why. Each patient is compared with their own earlier weeks."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from enum import IntEnum
from itertools import pairwise

from core.clinical.chart import Chart
from core.clinical.clearance import why_clearance_lapsed
from core.clinical.medicine_rules import may_limit_rate
from core.clinical.patient import ADULT_AGE
from core.clinical.screening import Decision, Screening
from core.formatting import long_date
from core.lifelog.averages import LEAST_VALID_DAYS, average
from core.lifelog.days import Day
from core.lifelog.wear import WearRule
from core.prescription.concerns import Concern
from core.prescription.signed import PlanStanding, Status, lacks_warnings
from core.prescription.suggestion import steps_are_reliable
from core.settings import Settings

WEEK, BASELINE_DAYS, LEAST_BASELINE = 7, 28, 7


class Urgency(IntEnum):
    TODAY = 0
    CHANGED = 1
    DUE = 2
    DEVICE = 3


def worklist_reasons(
    chart: Chart,
    screening: Screening,
    plan: PlanStanding | None,
    concerns: Sequence[Concern],
    days: Sequence[Day],
    settings: Settings,
) -> list[tuple[int, str]]:
    """Returns each reason to call the patient with its urgency, the most urgent first."""
    if chart.day("died_on"):
        return []
    found = [
        *_clinical(chart, screening, plan, settings),
        *(
            (Urgency.TODAY if each.urgent else Urgency.CHANGED, each.text.removesuffix("."))
            for each in concerns
            if each.needs_a_call
        ),
        *_wearable(chart, screening, days, settings),
    ]
    if plan and plan.status is Status.CURRENT and days:
        last, began = days[-1].date, plan.signed.signed_on - timedelta(WEEK)
        if began <= last < chart.as_of - timedelta(settings.recent_days):
            found.append((Urgency.DEVICE, f"No wearable data since {long_date(last)}"))
    return sorted(((int(urgency), why) for urgency, why in found), key=lambda each: each[0])


def _clinical(
    chart: Chart, screening: Screening, plan: PlanStanding | None, settings: Settings
) -> Iterator[tuple[Urgency, str]]:
    if chart.misdated:
        yield Urgency.TODAY, "A wrong clock dated some answers"
    if screening.same_day:
        yield Urgency.TODAY, "Needs medical assessment today"
    elif screening.decision is Decision.HOLD and (chart.age or ADULT_AGE) >= ADULT_AGE:
        yield Urgency.DUE, f"On hold. {screening.reasons[0].text.partition('. ')[0].rstrip('.')}"
    if plan and plan.status is Status.SUSPENDED:
        yield Urgency.TODAY, "Plan suspended"
    elif plan and plan.signed.review_on < chart.as_of:
        yield Urgency.DUE, f"Review overdue since {long_date(plan.signed.review_on)}"
    elif plan and plan.status is Status.CURRENT and lacks_warnings(plan.signed, screening):
        yield Urgency.DUE, "The signed plan lacks a warning that now applies"
    if why_clearance_lapsed(chart, settings.limits):
        yield Urgency.DUE, "Clearance lapsed"


def _wearable(
    chart: Chart, screening: Screening, days: Sequence[Day], settings: Settings
) -> Iterator[tuple[Urgency, str]]:
    """Data arrives by hand, so the latest week of it is judged, if that is recent."""
    days = [day for day in days if day.date <= chart.as_of]
    if not days or (chart.as_of - days[-1].date).days > settings.recent_days:
        return
    # The day of an export is cut short, and would look like a fall in steps.
    end, limits = days[-1].date, settings.limits
    start, since = end - timedelta(WEEK), end - timedelta(WEEK + BASELINE_DAYS)
    lately = [day for day in days if start <= day.date < end]
    before = [day for day in days if since <= day.date < start]
    counts_steps = steps_are_reliable(chart, screening)

    def change(metric: str) -> tuple[float, float] | None:
        old, new = (
            average(before, metric, LEAST_BASELINE),
            average(lately, metric, LEAST_VALID_DAYS),
        )
        return (old.value, new.value) if old and new and _same_kind(before, lately) else None

    steps = change("steps") if counts_steps else None
    if steps and steps[0] and steps[1] <= steps[0] * (1 - limits.steps_fall_percent / 100):
        yield Urgency.CHANGED, f"Steps fell from {steps[0]:,.0f} to {steps[1]:,.0f} a day"
    rate = change("resting_heart_rate") if _pulse_is_reliable(chart, since) else None
    if rate and rate[1] - rate[0] >= limits.resting_rise:
        yield Urgency.CHANGED, f"Resting heart rate rose from {rate[0]:.0f} to {rate[1]:.0f} bpm"
    worn = sum(day.valid for day in lately)
    # Without heart rate, wear is judged by steps.
    judged = counts_steps or any(day.wear_rule is WearRule.HEART_RATE for day in (*before, *lately))
    if judged and worn < LEAST_VALID_DAYS and days[0].date <= start:
        yield Urgency.DEVICE, f"Device worn on {worn} of its last {WEEK} days"


def _same_kind(before: Sequence[Day], lately: Sequence[Day]) -> bool:
    """A change of device, such as from a watch to a phone, is not a change in the patient."""

    def usual(days: Sequence[Day]) -> WearRule:
        rules = [day.wear_rule for day in days if day.valid]
        return max(WearRule, key=rules.count)

    return usual(before) is usual(lately)


def _pulse_is_reliable(chart: Chart, since: date) -> bool:
    if chart.uneven_pulse or chart.has("pacemaker"):
        return False
    listed = [(on, may_limit_rate(chart, drugs)) for on, drugs in chart.listed("medications")]
    return not any(old != new and on >= since for (_, old), (on, new) in pairwise(listed))
