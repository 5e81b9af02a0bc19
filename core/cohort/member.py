"""One row for a patient or participant: what the table shows, and the statistics use."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from core.clinical.chart import Chart, Observation
from core.clinical.patient import Patient
from core.cohort.baseline import baseline_chart
from core.cohort.measures import daily_mean
from core.cohort.rules import StudyRules
from core.cohort.status import PatientStatus
from core.cohort.variables import Entry
from core.cohort.windows import Schedule
from core.cohort.worklist import Item, ItemKind, Urgency
from core.lifelog.averages import calendar_days
from core.lifelog.days import METRICS, Day

# Means of valid days: the day's figure, and its words with the unit. `measures` has all the others.
MEANS = {"steps": METRICS["steps"].mean, "active_minutes": "Active minutes a day"} | {
    name: METRICS[name].mean
    for name in ("sedentary_minutes", "peak_cadence", "resting_heart_rate", "sleep_minutes")
}
MEASURES = {"age": "Age, years", "bmi": "BMI, kg/m²", "resting_hr": "Seated pulse, bpm", **MEANS}
TRAITS = {
    "female": "Female",
    "smokes": "Current smoker",
    "drinks": "Drinks alcohol",
    "hypertension": "Hypertension",
    "diabetes": "Diabetes",
    "dyslipidaemia": "Dyslipidaemia",
}


@dataclass(frozen=True)
class Member:
    """Dates are ISO text, which sorts and stores as it is."""

    patient_id: str
    name: str
    as_of: str
    days: int
    valid_days: int
    last_data: str | None
    measures: dict[str, float]  # those of MEASURES that are known
    traits: dict[str, bool]
    lacks: str  # the inclusion step that they fail
    risk: float | None = None
    adherence: float | None = None  # the share of judged weeks that were kept
    period_days: int = 0  # of a patient, with any that have no data. A study's gaps are by design
    review_on: str | None = None
    status: PatientStatus | None = None  # a study's participants have none
    attention: list[Item] = field(default_factory=list)
    risk_at_least: bool = False  # they are older than the model tells apart
    mvpa_lacks: str = ""  # why their valid days have no active minutes
    mvpa_minutes: float | None = None  # a day, which is known even with no vigorous cut-point
    care: PatientStatus | None = None  # `status`, but for any alert in the diary

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Member":
        """Returns the row whose fields were stored as JSON."""
        items = [
            Item(Urgency(urgency), ItemKind(kind), key, why, tuple(details))
            for urgency, kind, key, why, details in stored["attention"]
        ]
        statuses = {key: stored[key] and PatientStatus(stored[key]) for key in ("status", "care")}
        typed: dict[str, Any] = stored | {"attention": items} | statuses
        return cls(**typed)


def member_of(chart: Chart, as_of: date, days: Sequence[Day], rules: StudyRules) -> Member:
    """Returns a patient's row. `chart` has their latest answers."""
    chart = chart if chart.as_of == as_of else replace(chart, as_of=as_of)
    # An age from a table that was imported after a recording is taken for the age during it.
    if chart.dates.get("age", as_of) > as_of:
        chart = replace(chart, dates={**chart.dates, "age": as_of})
    return replace(_member(chart, as_of, days, rules), period_days=calendar_days(days))


def participant_member(
    patient: Patient,
    observations: Sequence[Observation],
    entries: Sequence[Entry],
    days: Sequence[Day],
    rules: StudyRules,
    schedule: Schedule,
) -> Member:
    """Returns the row of a study's participant, with their answers at baseline."""
    first = days[0].date if days else None
    spans = schedule.spans(patient.patient_id, entries, first)
    chart = baseline_chart(patient, observations, entries, spans, first)
    return _member(chart, days[-1].date if days else patient.today(), days, rules)


def _member(chart: Chart, as_of: date, days: Sequence[Day], rules: StudyRules) -> Member:
    return Member(
        chart.patient.patient_id,
        chart.patient.name,
        str(as_of),
        len(days),
        sum(day.valid for day in days),
        str(days[-1].date) if days else None,
        _measures(chart, days),
        _traits(chart),
        rules.lacks(days),
        mvpa_lacks=rules.mvpa_lacks(days),
        mvpa_minutes=daily_mean(days, "mvpa_minutes"),
    )


def with_days(member: Member, days: Sequence[Day]) -> Member:
    """Returns the member, with the count and the means of these days."""
    stated = {name: value for name, value in member.measures.items() if name not in MEANS}
    mvpa = daily_mean(days, "mvpa_minutes")
    return replace(member, days=len(days), measures=stated | _means(days), mvpa_minutes=mvpa)


def _means(days: Sequence[Day]) -> dict[str, float]:
    return {name: mean for name in MEANS if (mean := daily_mean(days, name)) is not None}


def _measures(chart: Chart, days: Sequence[Day]) -> dict[str, float]:
    found = {"age": chart.age, "bmi": chart.bmi, "resting_hr": chart.number("resting_hr")}
    found |= _means(days)
    return {name: value for name, value in found.items() if value is not None}


def _traits(chart: Chart) -> dict[str, bool]:
    """Only what was asked."""
    answers, sex = chart.answers, chart.patient.sex
    asked = {
        "female": (sex, sex == "female"),
        "smokes": ("smoking" in answers, answers.get("smoking") == "current"),
        "drinks": ("drinks_alcohol" in answers, chart.says("drinks_alcohol")),
    } | {name: ("conditions" in answers, name in chart.diagnoses) for name in list(TRAITS)[3:]}
    return {name: answer for name, (known, answer) in asked.items() if known}
