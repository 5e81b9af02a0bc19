"""What was known about a patient on a given date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from core.clinical import vocabulary
from core.clinical.fields import FIELDS, Answer
from core.clinical.patient import Patient, years_between
from core.errors import FieldError

REGULAR_EXERCISE = {"exercise_days": 3, "exercise_minutes": 30}
REGULAR_DAYS, ACUTE_EVENT_DAYS = 90, 2
# They describe one clearance, so a newer clearance does not inherit them.
CLEARANCE_TERMS = (
    "clearance_by",
    "clearance_intensity",
    "clearance_hr",
    "clearance_limits",
    "cleared_symptoms",
)


@dataclass(frozen=True)
class Observation:
    field: str
    answer: Answer | None  # None withdraws an earlier answer
    measured_on: date


@dataclass(frozen=True)
class Chart:
    """A field that is absent was not asked. It never means "no"."""

    patient: Patient
    as_of: date
    answers: Mapping[str, Answer]
    dates: Mapping[str, date]
    history: Mapping[str, Mapping[date, Answer]]  # each date's final answer, oldest first
    overridden: frozenset[
        str
    ]  # conditions and medicines back-dated to before a visit that lacks them

    def number(self, field: str) -> float | None:
        answer = self.answers.get(field)
        return float(answer) if isinstance(answer, int | float) else None

    def day(self, field: str) -> date | None:
        answer = self.answers.get(field)
        return answer if isinstance(answer, date) else None

    def items(self, field: str) -> frozenset[str]:
        answer = self.answers.get(field)
        return answer if isinstance(answer, frozenset) else frozenset()

    def says(self, field: str) -> bool:
        return self.answers.get(field) is True

    def listed(self, field: str) -> list[tuple[date, frozenset[str]]]:
        """Every dated answer to a list."""
        answers = self.history.get(field, {}).items()
        return [(day, items) for day, items in answers if isinstance(items, frozenset)]

    def gained_after(self, field: str, day: date) -> frozenset[str]:
        """Items still listed that an answer after `day` added to an earlier one."""
        gained = (new - old for (_, old), (on, new) in pairwise(self.listed(field)) if on > day)
        return frozenset[str]().union(*gained) & self.items(field)

    @property
    def regular(self) -> bool:
        """ACSM's regular exerciser. Lower figures, or a recent cardiac event, overrule a yes."""
        asked = self.dates.get("regular_exerciser", self.as_of)
        short = any(
            (given := self.number(field)) is not None
            and given < least
            and self.dates[field] >= asked
            for field, least in REGULAR_EXERCISE.items()
        )
        event = self.last_cardiac_event
        interrupted = event is not None and (self.as_of - event).days < REGULAR_DAYS
        return self.says("regular_exerciser") and not (short or interrupted)

    @property
    def last_cardiac_event(self) -> date | None:
        """The latest of every date given, and of any visit that found an acute event."""
        answered = self.history["cardiac_event_date"] if self.day("cardiac_event_date") else {}
        events = [day for day in answered.values() if isinstance(day, date)]
        for on, items in self.listed("contraindications"):
            if "acute_cardiac_event" in items and not any(
                0 <= (on - day).days <= ACUTE_EVENT_DAYS for day in events
            ):
                events.append(on)
        return max(events, default=None)

    @property
    def conditions(self) -> frozenset[str]:
        """As listed, and diabetes where the medicines show it."""
        treated = self.items("medications") & vocabulary.GLUCOSE_LOWERING
        return self.items("conditions") | ({"diabetes"} if treated else set())

    def has(self, *names: str) -> bool:
        """Whether any of these conditions or medicines is listed."""
        return not (self.conditions | self.items("medications")).isdisjoint(names)

    @property
    def age(self) -> int | None:
        if self.patient.birth_date:
            return years_between(self.patient.birth_date, self.as_of)
        stated = self.number("age")
        if stated is None:
            return None
        return int(stated) + years_between(self.dates["age"], self.as_of)

    @property
    def bmi(self) -> float | None:
        """From height and weight, unless a BMI was recorded more recently."""
        height, weight, stated = map(self.number, ("height_cm", "weight_kg", "bmi"))
        if height and weight and (stated is None or self.dates["weight_kg"] >= self.dates["bmi"]):
            return weight / (height / 100) ** 2
        return stated

    @property
    def glucose(self) -> float | None:
        """To the tenth of a mmol/L in which limits are stated, so that 250 mg/dL is 13.9."""
        given = self.number("glucose_mmol_l")
        return given and round(given, 1)

    def missing(self, fields: Iterable[str]) -> list[str]:
        """The labels of those fields that have no answer."""
        derived = {"age": self.age, "bmi": self.bmi, "sex": self.patient.sex}
        names = {"sex": "Sex", "bmi": "Height and weight"}
        return [
            names.get(field) or FIELDS[field].label
            for field in fields
            if derived.get(field, self.answers.get(field)) is None
        ]


def chart_on(patient: Patient, observations: Sequence[Observation], as_of: date) -> Chart:
    """`observations` are in the order recorded, which settles two answers of the same date."""
    history: dict[str, dict[date, Answer]] = {}
    last_typed = {each.field: each.answer for each in observations if each.measured_on <= as_of}
    withdrawn: set[str] = set()
    for seen in sorted(observations, key=lambda each: each.measured_on):
        # A stated age also gives the age on an earlier date.
        if seen.measured_on > as_of and (seen.field != "age" or "age" in history):
            continue
        dated = history.setdefault(seen.field, {})
        if seen.field == "clearance_date" and dated and [*dated.values()][-1] != seen.answer:
            withdrawn.update(CLEARANCE_TERMS)
        dated.pop(seen.measured_on, None)
        withdrawn.discard(seen.field)
        if seen.answer is not None:
            dated[seen.measured_on] = seen.answer
        elif not FIELDS[seen.field].each_visit:  # a cleared measurement uncovers the one before
            withdrawn.add(seen.field)
    dates = {
        field: max(dated) for field, dated in history.items() if dated and field not in withdrawn
    }
    answers = {field: history[field][day] for field, day in dates.items()}
    overridden = frozenset(
        item
        for field in ("conditions", "medications")
        if isinstance(typed := last_typed.get(field), frozenset)
        and isinstance(now := answers.get(field), frozenset)
        for item in typed - now
    )
    return Chart(patient, as_of, answers, dates, history, overridden)


def observations_of(answers: Mapping[str, Answer | None], measured_on: date) -> list[Observation]:
    """In the order of FIELDS, which puts a clearance before its terms."""
    return [Observation(field, answers[field], measured_on) for field in FIELDS if field in answers]


def check_answers(
    answers: Mapping[str, Answer | None], measured_on: date, today: date, us_units: bool = False
) -> None:
    if not date(1900, 1, 1) <= measured_on <= today:
        raise FieldError("measured_on", "The date of the assessment must be from 1900 to today.")
    for field, answer in answers.items():
        if answer is not None:
            FIELDS[field].check(answer, today, us_units)


def check_chart(chart: Chart) -> None:
    """Refuse values that are possible alone and impossible together."""
    stated = chart.number("age")
    if (
        stated is not None
        and chart.dates["age"] == chart.as_of
        and abs(stated - (chart.age or 0)) > 1
    ):
        raise FieldError("age", f"The date of birth gives an age of {chart.age}, not {stated:g}.")
    systolic, diastolic = chart.number("systolic"), chart.number("diastolic")
    if systolic and diastolic and diastolic >= systolic:
        raise FieldError("diastolic", "Diastolic pressure must be below systolic pressure.")
    if chart.bmi and not FIELDS["bmi"].low <= chart.bmi <= FIELDS["bmi"].high:
        raise FieldError(
            "weight_kg", f"This height and weight give a BMI of {chart.bmi:.0f}. Check the units."
        )
