"""How a patient is doing, and what to do next."""

from dataclasses import dataclass
from datetime import timedelta

from core.clinical import mobility, vocabulary
from core.clinical.precautions import high_fall_risk
from core.clinical.screening import Decision
from core.lifelog.averages import LEAST_VALID_DAYS, average, recent
from core.lifelog.days import Day
from core.prescription.signed import Status
from core.spelling import counted, long_date
from core.workflows.assessment import Review
from core.workflows.prescribing import unconfirmed

_ALERTING_CONDITIONS = frozenset(
    {"heart_failure", "angina", "atrial_fibrillation", "pacemaker", "defibrillator", "foot_ulcer"}
)
_ALERTING_MEDICINES = frozenset(vocabulary.MEDICATIONS) - {"other"}


@dataclass(frozen=True)
class Figure:
    title: str
    value: str
    detail: str
    days: int = 0

    @property
    def in_words(self) -> str:
        return f"{self.value} ({counted(self.days, 'day')})" if self.days else "not measured"


def alerts(of: Review) -> list[str]:
    """What anyone who treats this patient should see at all times."""
    chart = of.chart
    return [
        *(["Frail"] if mobility.frail(chart) else []),
        *(["High risk of falls"] if high_fall_risk(chart, of.settings.limits) else []),
        *(vocabulary.CONDITIONS[key] for key in sorted(chart.conditions & _ALERTING_CONDITIONS)),
        *(
            vocabulary.MEDICATIONS[key]
            for key in sorted(chart.items("medications") & _ALERTING_MEDICINES)
        ),
    ]


@dataclass(frozen=True)
class NextStep:
    title: str
    tone: str  # good, caution, danger or plain
    text: str
    action: str
    tab: str


def next_step(of: Review) -> NextStep:
    screening, plan = of.screening, of.latest_plan
    decision, why = screening.decision, screening.reasons[0].text
    suspended = plan is not None and plan.status is Status.SUSPENDED
    if suspended and decision is not Decision.GO:
        why += " The signed plan is suspended: tell the patient to stop."
    if screening.same_day:
        why = f"Arrange medical assessment today. {why}"
        return NextStep(decision.label, "danger", why, "Write to the doctor", "Prescription")
    if decision is Decision.INCOMPLETE:
        return NextStep(decision.label, "plain", why, "Start the assessment", "Assessment")
    if decision is not Decision.GO:
        tone = "danger" if decision is Decision.HOLD else "caution"
        return NextStep(decision.label, tone, why, "Write to the doctor", "Prescription")
    if plan and suspended:
        text = f"{plan.reasons[0]} Tell the patient to stop until a new plan is signed."
        return NextStep(
            "The signed plan is suspended", "danger", text, "Draft a new plan", "Prescription"
        )
    if plan and plan.status is Status.CURRENT:
        week, due = plan.signed.week_on(of.as_of).number, plan.signed.review_on
        text = f"Week {week} of {len(plan.signed.plan.weeks)}. Review date: {long_date(due)}."
        title, tone = (
            ("Review due", "caution") if due <= of.as_of else ("Following a signed plan", "good")
        )
        return NextStep(title, tone, text, "See how it is going", "Follow-up")
    if missing := unconfirmed(of):
        return NextStep(
            "Passed the last screening", "plain", missing, "Open the assessment", "Assessment"
        )
    text = f"Review and sign the plan. The ceiling is {screening.ceiling.label} exercise."
    return NextStep(decision.label, "good", text, "Open the plan", "Prescription")


def latest_days(of: Review) -> list[Day]:
    """The recent days or, if there are none, the last ones that were recorded."""
    if of.recent_days or of.last_day is None:
        return of.recent_days
    return recent(of.days, of.last_day, of.settings.recent_days)


def period(of: Review) -> str:
    days = latest_days(of)
    valid = sum(day.valid for day in days)
    dates = f"{long_date(days[0].date)} to {long_date(days[-1].date)}"
    text = f"{dates}: {valid} of {len(days)} days valid."
    if not of.recent_days:
        return f"{text} Too old to count towards today's risk or plan."
    return text if valid >= LEAST_VALID_DAYS else f"{text} Too few for risk or the plan."


def figures(of: Review) -> list[Figure]:
    days = [of.with_diary(day) for day in latest_days(of)]
    earlier_days = recent(of.days, days[0].date - timedelta(1), of.settings.recent_days)
    before = [of.with_diary(day) for day in earlier_days]
    slept = {day.sleep_source for day in days if day.valid} - {None}
    sleep = "Sleep"
    if "estimated" in slept:
        sleep += " (estimated)" if len(slept) == 1 else " (part estimated)"
    found = []
    for title, metric, scale, layout, unit in (
        ("Steps", "steps", 1, ",.0f", "a day"),
        (f"Active time (target {of.target.minutes})", "active_minutes", 7, ",.0f", "min a week"),
        ("Peak 30-minute cadence", "peak_cadence", 1, ".0f", "steps/min"),
        ("Sedentary time", "sedentary_minutes", 1 / 60, ".1f", "h a day"),
        (sleep, "sleep_minutes", 1 / 60, ".1f", "h a night"),
        ("Wearable's resting heart rate", "resting_heart_rate", 1, ".0f", "bpm"),
    ):
        now, earlier = average(days, metric), average(before, metric, LEAST_VALID_DAYS)
        if now is None:
            found.append(Figure(title, "—", "No valid day has this"))
            continue
        detail = counted(now.days, "valid day")
        if earlier:
            detail += f" · was {earlier.value * scale:{layout}} on {earlier.days} earlier days"
        found.append(Figure(title, f"{now.value * scale:{layout}} {unit}", detail, now.days))
    return found
