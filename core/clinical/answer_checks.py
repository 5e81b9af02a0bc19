"""Refuses answers that cannot be true, alone or together."""

from collections.abc import Mapping
from datetime import date

from core.clinical.chart import PRESSURE_DROPS, Chart
from core.clinical.fields import FIELDS, Answer
from core.errors import FieldError


def check_answers(
    answers: Mapping[str, Answer | None], measured_on: date, today: date, us_units: bool = False
) -> None:
    """Refuses a visit in the future, and any answer that is out of its range."""
    if not date(1900, 1, 1) <= measured_on <= today:
        raise FieldError("measured_on", "The date of the assessment must be from 1900 to today.")
    for field, answer in answers.items():
        if answer is not None:
            FIELDS[field].check(answer, today, us_units)


def check_chart(chart: Chart) -> None:
    """Refuses values that are possible alone and impossible together."""
    stated = chart.number("age")
    if (
        stated is not None
        and chart.dates["age"] == chart.as_of
        and abs(stated - (chart.age or 0)) > 1
    ):
        raise FieldError("age", f"The date of birth gives an age of {chart.age}, not {stated:g}.")
    for posture in ("", "lying_", "standing_"):
        systolic, diastolic = (chart.number(posture + name) for name in PRESSURE_DROPS)
        if systolic and diastolic and diastolic >= systolic:
            raise FieldError(
                f"{posture}diastolic", "Diastolic pressure must be below systolic pressure."
            )
    if chart.bmi and not FIELDS["bmi"].low <= chart.bmi <= FIELDS["bmi"].high:
        raise FieldError(
            "weight_kg", f"This height and weight give a BMI of {chart.bmi:.0f}. Check the units."
        )
