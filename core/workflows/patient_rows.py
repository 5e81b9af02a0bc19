"""Working out what a table's rows would change, and saving that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, Any

from core.clinical.chart import (
    CLEARANCE_TERMS,
    Chart,
    Observation,
    chart_on,
    check_answers,
    check_chart,
    observations_of,
)
from core.clinical.fields import FIELDS, Answer
from core.clinical.limits import Limits
from core.clinical.patient import LONGEST_STUDY, Patient, check_patient, years_between, zone_name
from core.clinical.table_answers import from_dated, from_undated, passed_over, without_reassurance
from core.errors import FieldError, UserError
from core.ids import id_key
from core.progress import Progress, silent
from core.readers.patients import PatientRow
from core.spelling import long_date
from core.store import patients
from core.store.clinic import Change, load_settings
from core.workflows.patients import save_patient

if TYPE_CHECKING:
    from sqlite_utils import Database

MOST_ERRORS_SHOWN = 10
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
        return chart_on(self.after, [*self.stored, *self.new], day)


def updates_from(
    db: "Database",
    rows: Sequence[PatientRow],
    timezone: str,
    study: str | None = None,
    progress: Progress = silent,
) -> list[PatientUpdate]:
    """Saves nothing. If any row is refused, it raises with the reasons."""
    errors, updates, twins = list[str](), dict[str, PatientUpdate](), patients.twins(db)
    limits, listed = load_settings(db).limits, {row.values.get("patient_id") for row in rows}
    studies = {each.casefold(): each for each in patients.studies(db)}
    for done, row in enumerate(sorted(rows, key=lambda r: r.values.get("measured_on", date.max))):
        progress(done / len(rows), "Checking the rows")
        patient_id = row.values.get("patient_id", "")
        try:
            if (key := id_key(patient_id, twins)) not in updates:
                updates[key] = _as_stored(db, Patient(patient_id, timezone, study=study))
                if not (updates[key].before or study):
                    _check_zeros(db, row, listed)
            _check_repeat(row, updates[key])
            _take_details(row.values, updates[key], {} if study else studies, study is None)
            _take_answers(row.values, updates[key], limits)
        except FieldError as error:
            errors.append(f"{row.place}, {error.field}: {error}")
    if errors:
        more = len(errors) - MOST_ERRORS_SHOWN
        rest = [f"…and {more} more."] if more > 0 else []
        raise UserError("\n".join([*errors[:MOST_ERRORS_SHOWN], *rest, "Nothing was saved."]))
    return list(updates.values())


def save_update(change: Change, update: PatientUpdate, table_import: int | None = None) -> None:
    save_patient(change, update.after)
    if update.new:
        patient_id, names = update.after.patient_id, dict.fromkeys(e.field for e in update.new)
        patients.add_observations(change, patient_id, update.new, table_import)
        change.audit("recorded an assessment", patient_id, ", ".join(names))


def _as_stored(db: "Database", new: Patient) -> PatientUpdate:
    if known := patients.find(db, new.patient_id):
        return PatientUpdate(known, known, patients.observations(db, known.patient_id))
    return PatientUpdate(None, new, [])


def _check_zeros(db: "Database", row: PatientRow, listed: Collection[str | None]) -> None:
    """Refuses a new ID that seems to be a stored one whose zeros a spreadsheet has dropped."""
    patient_id = row.values.get("patient_id", "")
    if patient_id.isdecimal() and (known := patients.with_leading_zeros(db, patient_id)):
        given = ((name, row.values.get(name)) for name in ("name", "birth_date", "sex"))
        differs = any(
            value and getattr(known, name) not in (None, "", value) for name, value in given
        )
        if not (differs or known.patient_id in listed):
            raise FieldError(
                "patient_id",
                f"{patient_id} may be {known.patient_id}, {known.display_name}, without the zeros "
                "that a spreadsheet drops. Format the ID column as text.",
            )


def _check_repeat(row: PatientRow, update: PatientUpdate) -> None:
    """Rows may share an ID as visits on different dates, but must not contradict each other."""
    for name, value in row.values.items():
        visit = None if name in _DETAILS + _LISTS else row.values.get("measured_on")
        first, place = update.said.setdefault((visit, name), (value, row.place))
        differs = first != value and str(first).casefold() != str(value).casefold()
        if differs and name != "patient_id":
            raise FieldError(name, f"This patient has another value in {place}.")


def _take_details(
    values: dict[str, Any], update: PatientUpdate, studies: dict[str, str], may_join_study: bool
) -> None:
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


def _take_answers(values: dict[str, Any], update: PatientUpdate, limits: Limits) -> None:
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
        update.new += observations_of(new, day or today)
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
