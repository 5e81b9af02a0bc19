"""Fills the words in resources/rules with the figures that the rules themselves use."""

import re
from collections.abc import Callable, Iterable, Mapping
from string import Formatter
from typing import Any

from core.clinical import (
    acute_symptoms,
    aneurysm_size,
    bmi_pulse,
    chart,
    condition_details,
    decline,
    falls,
    frailty,
    holds,
    home_log,
    home_pressure,
    intensity,
    latest_fall,
    medicine_rules,
    mobility,
    norms,
    patient,
    precautions,
    screening,
    step_counts,
    vo2max,
    vocabulary,
    weight_gain,
    zones,
)
from core.clinical.conditions import conditions
from core.clinical.fields import FIELDS
from core.clinical.medicines import classes
from core.cohort import worklist
from core.lifelog import averages
from core.lifelog import rules as activity
from core.models.risk import model as risk
from core.prescription import (
    ability,
    adherence,
    concerns,
    dose,
    exercise_minutes,
    exercise_selection,
    exercise_stages,
    suggestion,
    target,
)
from core.reports import advice
from core.reports.rulebook.phrases import condition_names, for_anyone, joined, listed
from core.settings import CONVENTIONS, Settings

DEFAULTS = Settings("UTC")
CLINICAL_SETTINGS = ("interim_plans", *(name for name in CONVENTIONS if name != "idle_minutes"))
# The Settings page has short units, which lean on the caption beside them.
_UNITS = {
    "min": "minutes",
    "min a week": "minutes a week",
    "steps/min": "steps a minute",
    "% of its minutes": "% of the planned minutes",
    "% of peers'": "% of the risk of peers",
}
_MODULES = (
    *(aneurysm_size, bmi_pulse, chart, condition_details, decline, falls, frailty, holds, home_log),
    *(home_pressure, intensity, latest_fall, medicine_rules, mobility, norms, patient, precautions),
    *(screening, step_counts, vo2max, vocabulary, weight_gain, zones, worklist, averages, ability),
    *(adherence, concerns, dose, exercise_minutes, exercise_selection, exercise_stages, suggestion),
    *(target, advice, acute_symptoms),
)


def setting_words(name: str, value: int) -> str:
    """Returns a setting's value with its unit, such as 6 weeks."""
    if name == "interim_plans":
        return "offered" if value else "not offered"
    unit = CONVENTIONS[name].unit
    unit = _UNITS.get(unit, unit)
    if value == 1:
        unit = re.sub(r"^(\w+)s\b", r"\1", unit)
    return f"{value:,}{'' if unit.startswith('%') else ' '}{unit}"


def _marked(name: str, value: int) -> str:
    usual = DEFAULTS.flat()[name]
    changed = "" if value == usual else f", changed from {setting_words(name, usual)}"
    return f"{setting_words(name, value)} (clinic setting{changed})"


def _equation(line: vo2max.Equation) -> str:
    less = {
        "sex (1 for a man, 2 for a woman)": line.per_sex,
        "age": line.per_year,
        "BMI": line.per_bmi,
    }
    terms = "".join(f" − {weight:g} × {name}" for name, weight in less.items() if weight)
    return (
        f"{line.constant:g} + {line.per_metre:g} × metres{terms}, with a standard error of "
        f"{line.error:g}"
    )


def _numbers(values: Iterable[float]) -> list[str]:
    return [f"{each:g}" for each in values]


# What may follow the colon in a placeholder, beside Python's own formats.
_FORMATS: dict[str, Callable[[Any], str]] = {
    "list": lambda names: listed(names.values() if isinstance(names, Mapping) else names),
    "conditions": lambda keys: joined(condition_names(keys), "or"),
    "symptoms": lambda keys: listed(v for k, v in vocabulary.SYMPTOMS.items() if k in keys),
    "fields": lambda names: listed(FIELDS[e].label if e in FIELDS else e for e in names),
    "range": lambda ends: f"{ends[0]} to {ends[-1]}",
    "percents": lambda ends: f"{ends[0]:.0%} to {ends[-1]:.0%}",
    "and": lambda values: joined(_numbers(values), "and"),
    "or": lambda values: joined(_numbers(values), "or"),
    "equation": _equation,
    "advice": for_anyone,
}


class Figures(Formatter):
    """The figures of one clinic, by the names that a placeholder may use."""

    def __init__(self, settings: Settings) -> None:
        records, values, decades = conditions(), settings.flat(), norms.FRIEND["female"]
        self._names: dict[str, Any] = {
            **{each.__name__.rpartition(".")[2]: each for each in _MODULES},
            **{name: _marked(name, values[name]) for name in CLINICAL_SETTINGS},
            "activity": activity,
            "risk": risk,
            "default": DEFAULTS.limits,
            "condition": records,
            "no_zone": [key for key, each in records.items() if each.no_zone],
            "friend_ages": range(min(decades), max(decades) + 10),
            "count": {
                "conditions": sum(not each.catch_all for each in records.values()),
                "generics": sum(len(each.generics) for each in classes().values()),
            },
        }

    def fill(self, template: str) -> str:
        """Returns the template on one line, with its figures written in."""
        return self.vformat(" ".join(template.split()), (), self._names)

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in _FORMATS:
            return _FORMATS[format_spec](value)
        return format(value, format_spec or ("" if isinstance(value, str) else ",g"))
