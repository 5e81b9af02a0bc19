"""Estimates the energy of bouts of exercise, by METs or by the paper's networks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.clinical import energy
from core.models.energy.bouts import (
    AGE,
    INPUTS,
    MINUTES,
    NETWORKS,
    WEIGHT,
    bmi,
    metabolic_load,
)
from core.models.trained import TrainedModel

DEFAULT = "met"


METHODS = {DEFAULT: "METs for the person's age"} | {
    name: f"Paper's benchmark: {words}" for name, words in NETWORKS.items()
}


BENCHMARK_ONLY = "Not for advice: the paper's calories came from a faulty formula."


@dataclass(frozen=True)
class Estimate:
    kcal: float
    bmi: float | None
    metabolic_load: float | None
    intensity: str
    warning: str
    source: str = ""


def needed(method: str) -> tuple[str, ...]:
    """Returns the names of the inputs that a method cannot do without."""
    if method == DEFAULT:
        return ("activity", "age", "weight_kg", "minutes")
    return tuple(name for name in INPUTS if name != "body_temp")


def by_mets(inputs: np.ndarray, activities: Sequence[str]) -> list[Estimate]:
    """Estimates each bout from its activity's METs at the person's age."""
    bouts = zip(activities, *inputs[:, [AGE, WEIGHT, MINUTES]].T.tolist(), strict=True)
    return _estimates(inputs, np.array([energy.kcal(*each) for each in bouts]), [""] * len(inputs))


def by_network(inputs: np.ndarray, trained: TrainedModel, name: str, device: str) -> list[Estimate]:
    """Estimates each bout with the named network, and warns of bouts unlike its training data."""
    from core.models.energy.model import loaded

    networks = loaded(trained)
    warnings = [
        why and f"May be far off. Outside what the network was trained on: {why}."
        for why in networks.scaling.unfamiliar(inputs)
    ]
    return _estimates(inputs, networks.kcal(name, inputs, device), warnings)


def _estimates(inputs: np.ndarray, kcal: np.ndarray, warnings: list[str]) -> list[Estimate]:
    at_rest = energy.MET * energy.KCAL_PER_ML * inputs[:, WEIGHT] * inputs[:, MINUTES]
    classes = map(energy.intensity_of, np.round(kcal / at_rest, 6))
    words = [each.label if each else "sedentary" for each in classes]
    both = (bmi(inputs), metabolic_load(inputs))
    indices = (np.ma.masked_invalid(each).tolist() for each in both)  # NaN becomes None
    return [Estimate(*each) for each in zip(kcal.tolist(), *indices, words, warnings, strict=True)]
