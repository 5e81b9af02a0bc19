"""Who needs a call, and why. Each patient is compared with their own earlier weeks."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from enum import IntEnum, StrEnum, auto
from itertools import pairwise
from typing import NamedTuple

from core.clinical import home_pressure, sources
from core.clinical.chart import Chart
from core.clinical.clearance import why_clearance_lapsed
from core.clinical.holds import HIGHEST_SOON_DIASTOLIC, URGENT_SYSTOLIC
from core.clinical.home_log import Pressure
from core.clinical.medicine_rules import may_limit_rate
from core.clinical.patient import ADULT_AGE
from core.clinical.screening import Decision, Screening
from core.clinical.weight_gain import home_gain_days
from core.cohort.status import has_died
from core.formatting import counted, long_date, period
from core.lifelog.averages import LEAST_VALID_DAYS, average
from core.lifelog.days import Day
from core.lifelog.wear import WearRule
from core.models.card import fingerprint
from core.prescription.signed import Status, lacks_warnings
from core.prescription.snapshot import PatientSnapshot
from core.prescription.suggestion import steps_are_reliable
from core.settings import Settings

WEEK, BASELINE_DAYS, LEAST_BASELINE = 7, 28, 7


class Urgency(IntEnum):
    TODAY = 0
    CHANGED = 1
    DUE = 2
    DEVICE = 3
    SOON = 4


class ItemKind(StrEnum):
    """What an item is about. Clinics store these names."""

    MISDATED = auto()
    SAME_DAY = auto()
    HOLD = auto()
    CLEARANCE = auto()
    SUSPENDED = auto()
    WARNING = auto()
    REVIEW = auto()
    DIARY = auto()
    SETBACK = auto()
    STEPS = auto()
    PULSE = auto()
    WEAR = auto()
    NO_DATA = auto()
    HOME_AVERAGE = auto()
    HOME_READING = auto()


class Item(NamedTuple):
    """One reason to get in touch with a patient."""

    urgency: Urgency
    kind: ItemKind
    key: str  # the same for as long as the facts behind it are, whatever the wording
    why: str
    details: tuple[str, ...] = ()


def _item(
    urgency: Urgency, kind: ItemKind, facts: object, why: str, details: Sequence[str] = ()
) -> Item:
    return Item(urgency, kind, f"{kind} {fingerprint(repr(facts).encode())}", why, tuple(details))


def review_item(due: date, today: date) -> Item:
    """Returns the item for a review. It is more urgent once the day has passed."""
    if due < today:
        return _item(Urgency.DUE, ItemKind.REVIEW, due, f"Review overdue since {long_date(due)}")
    return _item(Urgency.SOON, ItemKind.REVIEW, due, f"Review due on {long_date(due)}")


def worklist_items(snapshot: PatientSnapshot) -> list[Item]:
    """Returns each reason to call the patient, the most urgent first. Someone who has been
    discharged is called only for what cannot wait."""
    if has_died(snapshot):
        return []
    found = [
        *_screening(snapshot),
        *_plan(snapshot),
        *(
            _item(
                Urgency.TODAY if each.urgent else Urgency.CHANGED,
                ItemKind.DIARY if each.in_diary else ItemKind.SETBACK,
                each.facts,
                each.text.removesuffix("."),
            )
            for each in snapshot.concerns
            if each.needs_a_call and not (each.home_weight and _gain_is_told(snapshot))
        ),
        *_home_pressures(snapshot.chart, snapshot.settings),
        *_wearable(snapshot.chart, snapshot.screening, snapshot.days, snapshot.settings),
    ]
    wanted = (each for each in found if each.urgency is Urgency.TODAY or not snapshot.discharged)
    return sorted(wanted, key=lambda each: each.urgency)


def _gain_is_told(snapshot: PatientSnapshot) -> bool:
    """Whether the latest home weight is already in the call for an assessment today."""
    chart = snapshot.chart
    return snapshot.screening.same_day and max(chart.home.daily_weights) in home_gain_days(chart)


def _answers(chart: Chart) -> object:
    """Any answer can change the screening, so any new one makes the screening's items new. So does
    a new gain in home weight."""
    answered = sorted(
        (name, on, sorted(answer) if isinstance(answer, set | frozenset) else answer)
        for name, answers in chart.history.items()
        for on, answer in answers.items()
    )
    return [*answered, *home_gain_days(chart)[:1]]


def _screening(snapshot: PatientSnapshot) -> Iterator[Item]:
    chart, screening = snapshot.chart, snapshot.screening
    reasons = [each.text for each in screening.reasons]
    if why := screening.urgent_need:
        yield _item(Urgency.TODAY, ItemKind.SAME_DAY, _answers(chart), why, reasons)
    elif screening.decision is Decision.HOLD and (chart.age or ADULT_AGE) >= ADULT_AGE:
        yield _item(Urgency.DUE, ItemKind.HOLD, _answers(chart), "On hold", reasons)
    if chart.misdated:
        yield _item(
            Urgency.TODAY, ItemKind.MISDATED, _answers(chart), "A wrong clock dated some answers"
        )
    if lapsed := why_clearance_lapsed(chart, snapshot.settings.limits):
        yield _item(
            Urgency.DUE, ItemKind.CLEARANCE, _answers(chart), "Clearance lapsed", [lapsed.text]
        )


def _plan(snapshot: PatientSnapshot) -> Iterator[Item]:
    if (plan := snapshot.latest_plan) is None:
        return
    signed, today, last = plan.signed, snapshot.as_of, snapshot.last_day
    if plan.status is Status.SUSPENDED:
        facts = signed.number, _answers(snapshot.chart)
        yield _item(Urgency.TODAY, ItemKind.SUSPENDED, facts, "Plan suspended", plan.reasons)
    elif signed.review_on < today:
        yield review_item(signed.review_on, today)
    elif plan.status is Status.CURRENT and lacks_warnings(signed, snapshot.screening):
        facts = signed.number, sorted(each.name for each in snapshot.screening.precautions)
        why = "The signed plan lacks a warning that now applies"
        yield _item(Urgency.DUE, ItemKind.WARNING, facts, why)
    began, stale = signed.signed_on - timedelta(WEEK), timedelta(snapshot.settings.recent_days)
    if plan.status is Status.CURRENT and last and began <= last < today - stale:
        yield _item(
            Urgency.DEVICE, ItemKind.NO_DATA, last, f"No wearable data since {long_date(last)}"
        )


def _home_pressures(chart: Chart, settings: Settings) -> Iterator[Item]:
    """An old log raises nothing. An item's facts are readings, so only new ones renew it."""
    since, limits = chart.as_of - timedelta(settings.recent_days), settings.limits
    if not (recent := [each for each in chart.home.pressures if each.at.date() >= since]):
        return
    yield from _home_average(chart, recent)
    high = [
        each
        for each in recent
        if each.systolic > limits.highest_systolic or each.diastolic > HIGHEST_SOON_DIASTOLIC
    ]
    if high:
        limit = f"above {limits.highest_systolic} systolic or {HIGHEST_SOON_DIASTOLIC} diastolic"
        grave = [
            e for e in high if e.systolic >= URGENT_SYSTOLIC or e.diastolic > HIGHEST_SOON_DIASTOLIC
        ]
        yield _single_readings(chart, high, grave, "high", limit)
    if low := [each for each in recent if each.systolic < limits.lowest_systolic]:
        yield _single_readings(chart, low, low, "low", f"below {limits.lowest_systolic} systolic")


def _home_average(chart: Chart, recent: Sequence[Pressure]) -> Iterator[Item]:
    threshold = f"{home_pressure.HIGH_SYSTOLIC}/{home_pressure.HIGH_DIASTOLIC}"
    details = [f"Either number at {threshold} or over is high. [{sources.HOME_PRESSURE}]"]
    if (chart.age or 0) >= home_pressure.OLDER_TARGET_AGE:
        target = f"{home_pressure.OLDER_TARGET_SYSTOLIC}/{home_pressure.HIGH_DIASTOLIC}"
        details.append(f"At this age, the target on treatment is under {target}.")
    mean = home_pressure.home_average(chart.home.pressures)
    later = [each for each in recent if not mean or each.at.date() > mean.last]
    if mean and mean.high and mean.last >= recent[0].at.date():
        why = f"Home blood pressure is high: it averaged {mean}, {period(mean.first, mean.last)}"
    elif later and (mean := home_pressure.mean_of(later)).high and mean.days > 1:
        why = f"Home blood pressure may be high: {mean.readings} readings had a mean of {mean}"
        details.append("They are too few for a home average. Ask for a week of readings.")
    else:
        return
    yield _item(Urgency.CHANGED, ItemKind.HOME_AVERAGE, recent[-1].at.date(), why, details)


def _single_readings(
    chart: Chart, found: Sequence[Pressure], grave: Sequence[Pressure], side: str, limit: str
) -> Item:
    """`grave` are those that could not wait in the clinic. They lead, and are urgent for a week."""
    at, systolic, diastolic = (grave or found)[-1]
    urgent = grave and (chart.as_of - at.date()).days <= WEEK
    why = f"A very {side} home reading: {systolic}/{diastolic} mmHg on {long_date(at)}"
    detail = f"{counted(len(found), 'reading')} {limit}. Ask about symptoms, and measure it again."
    facts = found[-1].at.date(), found[-1].systolic, found[-1].diastolic
    urgency = Urgency.TODAY if urgent else Urgency.CHANGED
    return _item(urgency, ItemKind.HOME_READING, facts, why, [detail])


def _wearable(
    chart: Chart, screening: Screening, days: Sequence[Day], settings: Settings
) -> Iterator[Item]:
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
        why = f"Steps fell from {steps[0]:,.0f} to {steps[1]:,.0f} a day"
        yield _item(Urgency.CHANGED, ItemKind.STEPS, end, why)
    rate = change("resting_heart_rate") if _pulse_is_reliable(chart, since) else None
    if rate and rate[1] - rate[0] >= limits.resting_rise:
        why = f"Resting heart rate rose from {rate[0]:.0f} to {rate[1]:.0f} bpm"
        yield _item(Urgency.CHANGED, ItemKind.PULSE, end, why)
    worn = sum(day.valid for day in lately)
    # Without heart rate, wear is judged by steps.
    judged = counts_steps or any(day.wear_rule is WearRule.HEART_RATE for day in (*before, *lately))
    if judged and worn < LEAST_VALID_DAYS and days[0].date <= start:
        stepped = (day for day in days if day.date >= start and day.steps is not None)
        unknown = any(day.wear_minutes is None for day in stepped)
        what = "Device recorded enough" if unknown else "Device worn"
        yield _item(Urgency.DEVICE, ItemKind.WEAR, end, f"{what} on {worn} of its last {WEEK} days")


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
