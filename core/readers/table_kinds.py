"""Tells from its headings what a table seems to be, when it is not wearable data."""

import re
from enum import Enum

from core.clinical.fields import FIELDS
from core.readers.layout import PERSON_HEADINGS, first_of
from core.readers.options import heading_key


class TableKind(Enum):
    """Each value completes "It seems to be …"."""

    MEALS = "a list of meals. StrideRx does not use food, so leave it out."
    GOALS = "a list of goals. StrideRx does not use an app's goals, so leave it out."
    ACCELERATION = (
        "raw acceleration. Export it as epochs from its maker's software, and import that."
    )
    PATIENTS = "a table of patients or of their visits. Import it as a patient table."


_FOOD = re.compile(
    r"meal(type|name)?|food(name|item|log)?s?|servings?(size)?|caloriesin|(calorie|energy)intake.*"
    r"|calories(eaten|consumed)|dietary.+|(protein|carbs|carbohydrates?|fiber|fibre|sugars?)g?"
)
_GOAL = re.compile(r".*(goal|target).*")
_AXIS = re.compile(r"(acc(el(erometer|eration)?)?|axis)?([xyz])(axis)?(m?g|ms2)?")
# What a patient might also note in a log at home.
_AT_HOME = {
    *("weightkg", "bmi", "systolic", "diastolic", "spo2", "glucosemmoll", "symptoms"),
    *("medications", "painscore"),
}
_CLINICAL = {
    *("age", "sex", "gender", "birthdate", "dateofbirth", "dob", "diagnosis", "diagnoses"),
    *("measuredon", "assessedon", "visit", "visitdate", "clinicdate", "assessmentdate", "height"),
    *(set(map(heading_key, FIELDS)) - _AT_HOME),
}


def kind_of_table(keys: list[str]) -> TableKind | None:
    """Returns what a table with these heading keys seems to be, if they show it."""
    if any(map(_FOOD.fullmatch, keys)):
        return TableKind.MEALS
    if first_of(PERSON_HEADINGS, keys) and not _CLINICAL.isdisjoint(keys):
        return TableKind.PATIENTS
    if len({match[4] for match in map(_AXIS.fullmatch, keys) if match}) == len("xyz"):
        return TableKind.ACCELERATION
    return TableKind.GOALS if any(map(_GOAL.fullmatch, keys)) else None
