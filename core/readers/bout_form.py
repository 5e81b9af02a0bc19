"""Reads the energy calculator's form as one bout."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from core.clinical.fields import Field
from core.errors import FieldError
from core.models.energy.bouts import INPUTS, check_bout
from core.models.energy.estimates import needed
from core.readers.form_parsing import typed_answer

_FAHRENHEIT = replace(INPUTS["body_temp"], low=86, high=113, unit="°F")


def questions(us_units: bool) -> dict[str, Field]:
    """Returns the form's fields. A Unit only multiplies, so Fahrenheit is a field of its own."""
    return INPUTS | ({"body_temp": _FAHRENHEIT} if us_units else {})


def typed_bout(typed: Mapping[str, str], method: str, us_units: bool) -> np.ndarray:
    """Returns the typed answers as one row of a model's inputs, in metric units."""
    bout = np.array(
        [_answer(each, typed, method, us_units) for each in questions(us_units).values()]
    )
    check_bout(bout, us_units)
    return bout[None]


def _answer(spec: Field, typed: Mapping[str, str], method: str, us_units: bool) -> float:
    if not (text := typed.get(spec.name, "").strip()):
        if spec.name in needed(method):
            raise FieldError(spec.name, f"{spec.label} is needed.")
        return np.nan
    if spec.options:
        return text == "male"
    number = typed_answer(spec, text, us_units)
    assert isinstance(number, float)
    spec.check(number, date.max, us_units)
    return (number - 32) / 1.8 if spec is _FAHRENHEIT else number
