"""What a table's rows do to one patient."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from core.clinical.answer_checks import check_answers, check_chart
from core.clinical.chart import CLEARANCE_TERMS, Chart, Observation
from core.clinical.charting import chart_on, observations_of
from core.clinical.fields import FIELDS, Answer
from core.clinical.limits import Limits
from core.clinical.patient import LONGEST_STUDY, Patient, check_patient, years_between, zone_name
from core.clinical.table_answers import from_dated, from_undated, passed_over, without_reassurance
from core.errors import FieldError
from core.formatting import long_date

_DETAILS = ("name", "birth_date", "sex", "timezone")


_LISTS = ("archived", "study")


@dataclass
class PatientUpdate:
    """What a table's rows do to one patient."""

    before: Patient | None
    after: Patient
    stored: list[Observation]
    new: list[Observation] = field(default_factory=list)
    passed_over: dict[str, Answer] = field(default_factory=dict)  # the table's, where ours stand
    said: dict[tuple[object, str], tuple[object, str]] = field(default_factory=dict, repr=False)

    @property
    def changes_anything(self) -> bool:
        return bool(self.new) or self.before != self.after

    def chart(self, day: date) -> Chart:
        """Returns the patient's chart as it will stand once the update is saved."""
        return chart_on(self.after, [*self.stored, *self.new], day)


def check_repeat(values: dict[str, Any], where: str, update: PatientUpdate) -> None:
    """Refuses a row that contradicts an earlier row for the same patient and date."""
    for name, value in values.items():
        visit = None if name in _DETAILS + _LISTS else values.get("measured_on")
        first, place = update.said.setdefault((visit, name), (value, where))
        differs = first != value and str(first).casefold() != str(value).casefold()
        if differs and name != "patient_id":
            raise FieldError(name, f"This patient has another value in {place}.")


def take_details(
    values: dict[str, Any], update: PatientUpdate, studies: dict[str, str], may_join_study: bool
) -> None:
    """Adds a row's name and other details to the update, or refuses another person's."""
    details = {name: values[name] for name in _DETAILS if name in values}
    if "timezone" in values:
        details["timezone"] = zone_name(values["timezone"])
    lists = {name: values[name] for name in _LISTS if name in values}
    if (study := lists.pop("study", None)) and may_join_study:
        if len(study) > LONGEST_STUDY and study.casefold() not in studies:
            raise FieldError("study", f"A study's name has up to {LONGEST_STUDY} characters.")
        lists["study"] = studies.setdefault(study.casefold(), study)
    if update.before:
        _check_same_person(values, update.before, update.stored)
        # An old table must not archive someone who has since come back.
        update.passed_over |= {k: v for k, v in lists.items() if v != getattr(update.before, k)}
    else:
        details |= lists
    update.after = replace(update.after, **details)
    check_patient(update.after)


def _check_same_person(values: dict[str, Any], known: Patient, stored: list[Observation]) -> None:
    def refuse(name: str, ours: str, theirs: str) -> FieldError:
        return FieldError(
            name,
            f"{known.patient_id} is {known.display_name}, {ours}, but this row is of someone "
            f"{theirs}. Give that person their own ID or, if the stored record is wrong, correct "
            "it in the window.",
        )

    born, sex, age = values.get("birth_date"), values.get("sex"), values.get("age")
    if born and known.birth_date not in (None, born):
        assert known.birth_date is not None
        raise refuse("birth_date", *(f"born {long_date(on)}" for on in (known.birth_date, born)))
    if sex and known.sex not in (None, sex):
        raise refuse("sex", str(known.sex), sex)
    day, ages = values.get("measured_on") or known.today(), [e for e in stored if e.field == "age"]
    if known.birth_date is None and (held := chart_on(known, ages, day).age) is not None:
        repeated = "measured_on" not in values and any(each.answer == age for each in ages)
        given = years_between(born, day) if born else None if repeated else age
        if given is not None and abs(given - held) > 1:
            raise refuse("birth_date" if born else "age", f"aged {held}", f"aged {given:g}")


def take_answers(values: dict[str, Any], update: PatientUpdate, limits: Limits) -> None:
    """Adds a row's answers to the update, as far as a table may change a record."""
    lapsed = ("clearance_date", *CLEARANCE_TERMS) if values.get("clearance_lapsed") else ()
    own_dates, today = _answer_dates(values.get("answer_dates", "")), update.after.today()
    visits: dict[date | None, dict[str, Answer]] = {}
    for name, value in values.items():
        if name in FIELDS and name not in lapsed:
            visits.setdefault(own_dates.get(name, values.get("measured_on")), {})[name] = value
    if gone := values.get("uncleared_symptoms"):
        earlier = own_dates.get("uncleared_symptoms", today)
        visits.setdefault(earlier, {})["symptoms"] = gone
    for day in sorted(visits, key=lambda day: day or date.max):
        given, known = visits[day], [*update.stored, *update.new]
        check_answers(given, day or today, today)
        if not known:
            new = given
        elif day:
            new = from_dated(given, day, known)
        else:
            chart = update.chart(today)
            new = without_reassurance(from_undated(given, chart, known), chart, known, limits)
            check_answers(new, today, today)
        update.new += observations_of(new, day or today, undated=not day)
        chart = update.chart(day or today)
        if new:
            check_chart(chart)
        if known:
            update.passed_over |= {name: given[name] for name in passed_over(given, chart, day)}


def _answer_dates(text: str) -> dict[str, date]:
    """As `export patients` writes them, so that an old answer does not come back as a new one."""
    try:
        return {
            name: date.fromisoformat(day)
            for name, day in (each.split("=") for each in text.split(";") if each)
        }
    except ValueError as error:
        raise FieldError(
            "answer_dates", "Write each like resting_hr=2024-03-31, with ; between."
        ) from error
