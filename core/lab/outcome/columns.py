"""Lists what a study offers as an outcome, as the ends of follow-up, and as predictors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from core.clinical.charting import chart_on, observations_of
from core.clinical.conditions import conditions
from core.clinical.medicines import classes
from core.clinical.patient import Patient
from core.cohort.disclosure import is_age, why_withheld
from core.cohort.measures import PERIOD_METRICS
from core.cohort.study import QUESTIONS, Study
from core.cohort.variables import Value, Variable, VariableKind
from core.lab.outcome.meanings import MISSING_CODE
from core.lab.outcome.question import LOGGED_FALLS
from core.readers.numbers import is_number
from core.readers.variables import is_date

NO, YES = YES_NO = "no", "yes"
LISTS = ("conditions", "medications")
LEAST_HOLDERS = 10  # a rarer condition or medicine teaches nothing, and may point to a person
MOST_CODES = 3  # a number with so few values may be a code, such as 0 and 1, besides a -99
_NOT_CLINICAL = ("language", "print_size")


class ColumnGroup(StrEnum):
    VARIABLES = "variables"
    CLINICAL = "clinical"
    WEARABLE = "wearable"


@dataclass(frozen=True)
class StudyColumn:
    """Something that is known of a study's participants."""

    name: str
    label: str
    kind: VariableKind
    group: ColumnGroup
    levels: tuple[str, ...] = ()  # of a category, or of a number that may be a code
    capped: bool = False  # an age, which is not told apart over 90
    listed_in: str = ""  # which of LISTS gives it


@dataclass(frozen=True)
class Withheld:
    """A column that may not be used."""

    label: str
    why: str
    mistyped: bool  # it would hold dates or numbers, but for a few cells
    note: str  # from reading a file. It quotes a cell, so it never goes on a card


@dataclass(frozen=True)
class StudyColumns:
    """A study's columns, without anyone's values."""

    usable: dict[str, StudyColumn]
    withheld: dict[str, Withheld]
    has_windows: bool


def columns_of(study: Study, in_clinic: bool) -> StudyColumns:
    """Returns a study's columns. Identifiers are always withheld. A clinic's researchers see its
    models, so there the rest of de-identification applies too."""
    cells: dict[str, list[tuple[str, Value]]] = defaultdict(list)
    for person in study.participants:
        for visit in person.visits.values():
            for name, value in visit.items():
                cells[name].append((person.patient_id, value))
    ages = {p.patient_id: p.member.measures.get("age") for p in study.participants}
    usable, withheld = _demography(study, in_clinic), {}
    for name, each in study.variables.items():
        judged = each if in_clinic else replace(each, name="", label="")
        if why := why_withheld(judged, cells[name] if each.own else ()):
            if each.own:
                withheld[name] = _withheld(each, why, cells[name], () if in_clinic else study.notes)
        elif name not in _NOT_CLINICAL:
            pairs = [(n, a) for who, n in cells[name] if (a := ages[who]) and isinstance(n, float)]
            capped = in_clinic and each.own and is_age(name, pairs)
            usable.setdefault(name, _column(each, {value for _, value in cells[name]}, capped))
    if cells[LOGGED_FALLS]:
        label = "Logged fall"
        usable[LOGGED_FALLS] = StudyColumn(
            LOGGED_FALLS, label, VariableKind.DATE, ColumnGroup.CLINICAL
        )
    for derived in (*_listed(cells), *_wearable(study)):
        usable.setdefault(derived.name, derived)
    return StudyColumns(usable, withheld, bool(study.windows))


def _withheld(
    variable: Variable, why: str, cells: list[tuple[str, Value]], notes: Sequence[str]
) -> Withheld:
    note = next((each for each in notes if each.startswith(f"“{variable.label}”")), "")
    texts = Counter(value for _, value in cells if isinstance(value, str))
    for kind, fits in (("number", is_number), ("date", is_date)):
        odd = sum(count for text, count in texts.items() if not fits(text))
        if 0 < odd < texts.total() / 2:
            fault = f"is not a {kind}" if odd == 1 else f"are not {kind}s"
            return Withheld(variable.label, f"{odd:,} of its cells {fault}", True, note)
    return Withheld(variable.label, why, False, note)


def _demography(study: Study, in_clinic: bool) -> dict[str, StudyColumn]:
    members, found = [each.member for each in study.participants], {}
    if any("age" in each.measures for each in members):
        found["age"] = _column(QUESTIONS["age"], set(), in_clinic)
    if any("female" in each.traits for each in members):
        sex = Variable("sex", "Sex", VariableKind.CATEGORY, ("female", "male"), own=False)
        found["sex"] = _column(sex, set(), False)
    return found


def _column(variable: Variable, values: set[Value], capped: bool) -> StudyColumn:
    group = ColumnGroup.VARIABLES if variable.own else ColumnGroup.CLINICAL
    levels = variable.levels
    if variable.own and variable.kind is VariableKind.NUMBER:
        codes = sorted({*map(level_of, values)})
        if sum(not MISSING_CODE.fullmatch(each) for each in codes) <= MOST_CODES:
            levels = tuple(codes) if len(codes) <= 2 * MOST_CODES else ()
    return StudyColumn(variable.name, variable.label, variable.kind, group, levels, capped)


def level_of(value: Value) -> str:
    """Returns a category's value, or a code's, as it is among the column's `levels`."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _listed(cells: dict[str, list[tuple[str, Value]]]) -> list[StudyColumn]:
    found = []
    for field in LISTS:
        held = {(who, item) for who, text in cells[field] for item in items_in(field, text).items()}
        found += [
            StudyColumn(*item, VariableKind.CATEGORY, ColumnGroup.CLINICAL, YES_NO, listed_in=field)
            for item, holders in sorted(Counter(item for _, item in held).items())
            if holders >= LEAST_HOLDERS
        ]
    return found


@lru_cache(maxsize=4096)
def items_in(field: str, text: Value) -> dict[str, str]:
    """Returns the name and label of each condition, or class of medicine, in one of LISTS."""
    today = (nobody := Patient("", "UTC")).today()
    answers = {field: frozenset(str(text).split("; "))}
    chart = chart_on(nobody, observations_of(answers, today), today)
    if field == "conditions":
        return {f"has_{key}": conditions()[key].name for key in chart.diagnoses}
    return {f"takes_{key}": f"Takes: {classes()[key].name}" for key in chart.medicine_classes}


def _wearable(study: Study) -> list[StudyColumn]:
    """Counts of days and nights are left out, since they tell only how much is missing."""
    measures = np.reshape(
        [each.overall.measures for each in study.participants], (-1, len(PERIOD_METRICS))
    )
    return [
        StudyColumn(name, metric.mean, VariableKind.NUMBER, ColumnGroup.WEARABLE)
        for (name, metric), values in zip(PERIOD_METRICS.items(), measures.T, strict=True)
        if metric.kind is not int and not np.isnan(values).all()
    ]
