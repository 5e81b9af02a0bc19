"""Defines bouts of exercise, and the 18 features that the networks see."""

from datetime import date

import numpy as np

from core.clinical.fields import FIELDS, SEXES, AnswerKind, Field
from core.errors import FieldError

# The columns of every array of bouts, in metric units. Sex is 1 for a man, and NaN is not given.
INPUTS = {
    each.name: each
    for each in (
        Field("sex", "Sex", AnswerKind.CHOICE, 0, 1, options=SEXES),
        FIELDS["age"],
        FIELDS["height_cm"],
        FIELDS["weight_kg"],
        Field("minutes", "Duration", AnswerKind.NUMBER, 0.1, 1440, "min"),
        Field("heart_rate", "Heart rate", AnswerKind.NUMBER, 25, 250, "bpm"),
        Field("body_temp", "Body temperature", AnswerKind.NUMBER, 30, 45, "°C"),
    )
}
SEX, AGE, HEIGHT, WEIGHT, MINUTES, HEART_RATE, TEMPERATURE = range(len(INPUTS))
FEATURES = 18
NETWORKS = {"ann": "ANN", "dnn": "DNN", "rnn": "RNN proxy", "gru": "GRU"}


def possible(inputs: np.ndarray) -> np.ndarray:
    """Returns which bouts would pass `check_bout`."""
    specs = [*INPUTS.values(), FIELDS["bmi"]]
    with np.errstate(all="ignore"):
        values = np.c_[inputs, bmi(inputs)]
    return ~((values < [s.low for s in specs]) | (values > [s.high for s in specs])).any(1)


def check_bout(bout: np.ndarray, us_units: bool = False) -> None:
    """Raises a FieldError for a value, or a BMI, that is out of range."""
    for spec, value in zip(INPUTS.values(), bout, strict=True):
        if spec.kind is AnswerKind.NUMBER and not np.isnan(value):
            spec.check(float(value), date.max, us_units)
    if not possible(bout[None])[0]:
        index = bmi(bout[None])[0]
        raise FieldError(
            "weight_kg", f"This height and weight give a BMI of {index:.0f}. Check the units."
        )


def bmi(inputs: np.ndarray) -> np.ndarray:
    """Returns each bout's body mass index."""
    return inputs[:, WEIGHT] / (inputs[:, HEIGHT] / 100) ** 2


def metabolic_load(inputs: np.ndarray) -> np.ndarray:
    """Returns thousands of heartbeats times kilograms. The paper names this without defining it."""
    return inputs[:, HEART_RATE] * inputs[:, MINUTES] * inputs[:, WEIGHT] / 1000


def without_temperature(inputs: np.ndarray) -> np.ndarray:
    """Returns the bouts with body temperature marked as not given."""
    return np.where(np.arange(len(INPUTS)) == TEMPERATURE, np.nan, inputs)


def features(inputs: np.ndarray) -> np.ndarray:
    """Returns each bout's inputs, followed by the paper's derived features and then ours."""
    male, age, height, weight, minutes, heart_rate, temperature = inputs.T
    surface = np.sqrt(height * weight / 3600)  # Mosteller
    papers = (bmi(inputs), surface, heart_rate * minutes, metabolic_load(inputs))
    resting = 10 * weight + 6.25 * height - 5 * age + 166 * male - 161  # Mifflin-St Jeor, a day
    ours = (
        heart_rate / (208 - 0.7 * age),  # Tanaka
        resting * minutes / 1440,
        male * minutes,
        age * minutes,
        weight * minutes,
        (temperature - 37) * minutes,
        ~np.isnan(temperature),
    )
    return np.column_stack((inputs, *papers, *ours))
