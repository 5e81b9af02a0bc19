"""Sums up how a patient is doing, and what to do next."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

from core.clinical import vocabulary
from core.clinical.chart import Chart
from core.clinical.latest_fall import new_fall
from core.clinical.notes import DischargeReason
from core.clinical.screening import Decision
from core.clinical.step_counts import undercounted
from core.formatting import counted, long_date
from core.lifelog.averages import (
    LEAST_VALID_DAYS,
    average,
    average_sleep,
    calendar_days,
    nights,
    recent,
)
from core.lifelog.days import ESTIMATED, LOGGED, Day
from core.lifelog.rules import MODEL
from core.prescription.adherence import PlanAdvice
from core.prescription.concerns import concerns, open_alerts
from core.prescription.signed import Status
from core.prescription.signing import unconfirmed
from core.prescription.snapshot import PatientSnapshot


@dataclass(frozen=True)
class KeyFigure:
    title: str
    value: str
    detail: str
    days: int = 0
    note: str = ""  # how far to trust it, which `detail` ends with too

    @property
    def in_words(self) -> str:
        """Returns the value with its number of days and its note, or "not measured"."""
        about = "; ".join(filter(None, (counted(self.days, "day"), self.note)))
        return f"{self.value} ({about})" if self.days else "not measured"


class TabKey(Enum):
    """The tabs of a patient's page."""

    OVERVIEW = auto()
    ACTIVITY = auto()
    DIARY = auto()
    ASSESSMENT = auto()
    RISK = auto()
    PRESCRIPTION = auto()
    FOLLOW_UP = auto()
    NOTES = auto()


@dataclass(frozen=True)
class NextStep:
    title: str
    tone: str  # good, caution, danger or plain
    text: str
    action: str
    tab: TabKey


def next_step(snapshot: PatientSnapshot) -> NextStep:
    """Returns the most urgent thing to do for this patient.

    A discharge leads until their next visit, which a class's tests are not. Only what is urgent, or
    a danger found since, comes before it.
    """
    step, left, dates = _step_in_care(snapshot), snapshot.discharged, snapshot.chart.dates
    if left is None:
        return step
    text = f"By {left.by}, on {long_date(left.on)}. A new visit takes the patient on again."
    urgent = snapshot.screening.same_day or open_alerts(snapshot.entries, snapshot.as_of)
    since = {name for name, day in dates.items() if day > left.on}
    if left.reason is DischargeReason.DIED:
        text = "The patient has died."
    elif urgent or "symptoms" in since or (since and step.tone == "danger"):
        return step
    return NextStep("Discharged", "plain", text, "Read the notes", TabKey.NOTES)


def _step_in_care(snapshot: PatientSnapshot) -> NextStep:
    screening, plan = snapshot.screening, snapshot.latest_plan
    decision, why = screening.decision, screening.reasons[0].text
    suspended = plan is not None and plan.status is Status.SUSPENDED
    if suspended and decision is not Decision.GO:
        why += " The signed plan is suspended: tell the patient to stop."
    if screening.same_day:
        why = why if screening.emergency else f"Arrange medical assessment today. {why}"
        return NextStep(decision.label, "danger", why, "Write to the doctor", TabKey.PRESCRIPTION)
    if decision is Decision.INCOMPLETE:
        return NextStep(decision.label, "plain", why, "Start the visit", TabKey.ASSESSMENT)
    current = snapshot.plan_that_is(Status.CURRENT)
    if open_alerts(snapshot.entries, snapshot.as_of):
        text = f"{snapshot.concerns[0].text} Speak to the patient today."
        return NextStep("The diary has an alert", "danger", text, "Read the diary", TabKey.DIARY)
    if screening.interim:
        text = f"{why} Meanwhile, a gentle interim plan may be signed."
        if current:
            last = long_date(current.until - timedelta(1))
            text = f"{why} The interim plan runs until {last}."
        return NextStep(
            decision.label, "caution", text, "Open the letter and plan", TabKey.PRESCRIPTION
        )
    if decision is not Decision.GO:
        tone = "danger" if decision is Decision.HOLD else "caution"
        return NextStep(decision.label, tone, why, "Write to the doctor", TabKey.PRESCRIPTION)
    if plan and suspended:
        text = f"{plan.reasons[0]} Tell the patient to stop until a new plan is signed."
        return NextStep(
            "The signed plan is suspended", "danger", text, "Draft a new plan", TabKey.PRESCRIPTION
        )
    if current and (calls := [each.text for each in snapshot.concerns if each.needs_a_call]):
        title = "Reassess before any progress"
        return NextStep(title, "danger", calls[0], "See how it is going", TabKey.FOLLOW_UP)
    if current and not (current.signed.plan.interim or snapshot.discharged):
        week, due = current.signed.week_on(snapshot.as_of).number, current.signed.review_on
        text = f"Week {week} of {len(current.signed.plan.weeks)}. Review date: {long_date(due)}."
        if due > snapshot.as_of:
            title, tone = "Following a signed plan", "good"
            if fall := new_fall(snapshot.chart):
                title, tone = "Following a plan, after a fall", "caution"
                text += f" Ask how they have been since {fall}."
            elif setbacks := reasons_to_reassess(snapshot, snapshot.chart):
                title, tone = "Following a plan, after a setback", "caution"
                text += f" {setbacks[0]}"
            elif ask := screening.ask_first:
                title, tone = "Following a plan, with a question open", "caution"
                text = " ".join([text, *ask.reasons])
            return NextStep(title, tone, text, "See how it is going", TabKey.FOLLOW_UP)
        title = "Review overdue" if due < snapshot.as_of else "Review due"
        if unconfirmed(snapshot):
            return NextStep(title, "caution", text, "Start the review", TabKey.ASSESSMENT)
        return NextStep(title, "caution", text, "See how it is going", TabKey.FOLLOW_UP)
    if missing := unconfirmed(snapshot):
        return NextStep(
            "Passed the last screening", "plain", missing, "Open the visit", TabKey.ASSESSMENT
        )
    if setbacks := reasons_to_reassess(snapshot, snapshot.chart):
        title = "Reassess before any progress"
        return NextStep(title, "danger", setbacks[0], "Open the plan", TabKey.PRESCRIPTION)
    if ask := screening.ask_first:
        text = " ".join(ask.reasons)
        return NextStep(ask.title, "caution", text, "Open the visit", TabKey.ASSESSMENT)
    text = f"Review and sign the plan. The ceiling is {screening.ceiling.label} exercise."
    return NextStep(decision.label, "good", text, "Open the plan", TabKey.PRESCRIPTION)


def reasons_to_reassess(snapshot: PatientSnapshot, chart: Chart) -> list[str]:
    """Returns why the patient must not progress, by a chart that may hold unsaved answers.

    It looks back to the plan from before that day's visit, so signing the next one hides nothing.
    """
    earlier = [each for each in snapshot.signed if each.signed_on < chart.as_of]
    found = []
    if earlier:
        found += concerns(chart, earlier[-1].signed_on, earlier[-1].chart, [], snapshot.entries)
    if snapshot.signed and chart.as_of == snapshot.as_of:
        found += snapshot.concerns
    return list(dict.fromkeys(each.text for each in found if each.advice is PlanAdvice.REASSESS))


def goal(snapshot: PatientSnapshot) -> tuple[str, list[str]]:
    """Returns the goal in the patient's own words, from the latest plan, and the ticked goals."""
    words = snapshot.signed[-1].plan.draft.goal if snapshot.signed else ""
    ticked = snapshot.chart.items("goals")
    return words, [name for key, name in vocabulary.GOALS.items() if key in ticked]


def falls(snapshot: PatientSnapshot) -> tuple[str, list[str]]:
    """Returns the tier of falls in words, and lines with the count and the last fall."""
    chart, risk = snapshot.chart, snapshot.screening.falls
    tier = f"{risk.tier.capitalize()} risk" if risk.tier else "Screen incomplete"
    if chart.falls is None:
        lines = ["Falls in the past year were not asked."]
    else:
        lines = [f"{counted(chart.falls, 'fall') if chart.falls else 'No fall'} in the past year."]
    if chart.logged_falls:
        lines.append(f"Last logged: {chart.logged_falls[-1].in_words}.")
    elif chart.falls:
        lines.append("No date is logged.")
    else:
        told = {"unsteady": "Feels unsteady.", "fear_of_falling": "Worries about falling."}
        lines += (words for name, words in told.items() if chart.says(name))
    return tier, lines


def recent_fall(snapshot: PatientSnapshot) -> str:
    """Says how long ago a new fall was, or returns "" if there is none."""
    fall = new_fall(snapshot.chart)
    if fall is None:
        return ""
    days = (snapshot.as_of - fall.on).days
    when = f"{counted(days, 'day')} ago" if days else "today"
    return f"Fell {when}" if fall.logged else f"Fall reported {when}"


def latest_days(snapshot: PatientSnapshot) -> list[Day]:
    """Returns the recent days or, if there are none, the last ones that were recorded."""
    if snapshot.recent_days or snapshot.last_day is None:
        return snapshot.recent_days
    return recent(snapshot.days, snapshot.last_day, snapshot.settings.recent_days)


def period(snapshot: PatientSnapshot) -> str:
    """Says which dates the figures cover, and whether they count towards the risk and the plan."""
    days = latest_days(snapshot)
    valid = sum(day.valid for day in days)
    dates = f"{long_date(days[0].date)} to {long_date(days[-1].date)}"
    text = f"{dates}: {valid} of {calendar_days(days)} days valid."
    if not snapshot.recent_days:
        return f"{text} Too old to count towards today's risk or plan."
    return text if valid >= LEAST_VALID_DAYS else f"{text} Too few for risk or the plan."


def figures(snapshot: PatientSnapshot) -> list[KeyFigure]:
    """Returns the latest means of activity, sleep and resting heart rate, beside earlier ones."""
    days = [snapshot.with_diary(day) for day in latest_days(snapshot)]
    earlier_days = recent(snapshot.days, days[0].date - timedelta(1), snapshot.settings.recent_days)
    before = [snapshot.with_diary(day) for day in earlier_days]
    # Estimates run longer than logs, so both periods show the kind that has more nights now.
    source = max(LOGGED, ESTIMATED, key=lambda each: len(nights(days, each)))
    sleep = "Sleep (estimated)" if source == ESTIMATED else "Sleep"
    active_time = f"Active time (target {snapshot.target.minutes})"
    notes = {"active_minutes": _whose_minutes(snapshot)}
    if undercounted(snapshot.chart):
        notes |= dict.fromkeys(("steps", "peak_cadence"), "undercounted")
    found = []
    for title, metric, scale, layout, unit in (
        ("Steps", "steps", 1, ",.0f", "a day"),
        (active_time, "active_minutes", 7, ",.0f", "min a week"),
        ("Peak 30-minute cadence", "peak_cadence", 1, ".0f", "steps/min"),
        ("Sedentary time", "sedentary_minutes", 1 / 60, ".1f", "h a day"),
        (sleep, "sleep_minutes", 1 / 60, ".1f", "h a night"),
        ("Wearable's resting heart rate", "resting_heart_rate", 1, ".0f", "bpm"),
    ):
        mean, of, each, plural = (
            (average_sleep, source, "whole night", "nights")
            if metric == "sleep_minutes"
            else (average, metric, "valid day", "days")
        )
        now, earlier = mean(days, of), mean(before, of, LEAST_VALID_DAYS)
        if now is None:
            found.append(KeyFigure(title, "—", f"No {each} has this"))
            continue
        detail = counted(now.days, each)
        if earlier:
            detail += f" · was {earlier.value * scale:{layout}} on {earlier.days} earlier {plural}"
        if note := notes.get(metric, ""):
            detail += f" · {note}"
        value = f"{now.value * scale:{layout}} {unit}"
        found.append(KeyFigure(title, value, detail, now.days, note))
    return found


def _whose_minutes(snapshot: PatientSnapshot) -> str:
    """Says how much of the weekly active time is the model's, the pulse's or the diary's."""
    shown = (snapshot.shown(day) for day in latest_days(snapshot) if day.valid)
    days = [day for day in shown if day.active_minutes is not None]
    written = sum(snapshot.diary_minutes.get(day.date, 0) for day in days)
    if written and not any(day.active_minutes for day in days):
        return "all from the diary"
    modelled = any(day.mvpa_source == MODEL for day in days)
    parts = ["by the model, which is generous"] if modelled else []
    worth = snapshot.target.vigorous_worth - 1
    by_pulse = sum(day.pulse_minutes + worth * (day.pulse_vigorous_minutes or 0) for day in days)
    for minutes, source in ((by_pulse, "the pulse alone"), (written, "the diary")):
        if minutes and (weekly := round(7 * minutes / len(days))):
            parts.append(f"{weekly:,} from {source}")
    return "; ".join(parts)
