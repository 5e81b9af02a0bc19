"""Proposes a dose. This runs on each edit in the window, so it imports nothing slow."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load

from core.errors import UserError
from core.models.dose.references import SEXES, bmi_reference, vo2max_reference
from core.models.dose.weights import FILE, Weights
from core.models.trained import TrainedModel


@dataclass(frozen=True)
class Proposal:
    """A target, before any safety rule has capped it."""

    days: float
    reserve_percent: float
    minutes: float
    weeks: float
    network_share: float  # the mean over the four outputs; 0 is the pooled dose alone
    version: str


@dataclass(frozen=True)
class Programme:
    """A completed programme: the person at its start, the percent gained and the dose done."""

    person: str
    age: float
    sex: str
    bmi: float | None
    vo2max: float
    gain: float
    days: float
    reserve_percent: float
    minutes: float
    weeks: float


def encode(
    age: float, sex: str, bmi: float | None, vo2max: float | None, gain: float
) -> list[float]:
    """Returns the network's inputs.

    What was not measured takes the reference for the age and sex.
    """
    if sex not in SEXES:
        raise UserError("The dose model needs the sex as female or male.")
    for name, value in {"age": age, "BMI": bmi, "VO2max": vo2max, "gain": gain}.items():
        if value is not None and not math.isfinite(value):
            raise UserError(f"The dose model needs the {name} as a number.")
    bmi = bmi_reference(sex, age)[0] if bmi is None else bmi
    vo2max = vo2max_reference(sex, age) if vo2max is None else vo2max
    return [age, SEXES.index(sex), bmi, vo2max, gain]


class DoseModel:
    def __init__(self, trained: TrainedModel) -> None:
        self.weights = Weights(**load(trained.files[FILE]))
        self.version = trained.version

    def propose(
        self, age: float, sex: str, bmi: float | None, vo2max: float | None, wanted_gain: float = 10
    ) -> Proposal:
        """Returns the dose for a wanted percent gain in VO2max, before any safety rule."""
        inputs = np.array([encode(age, sex, bmi, vo2max, wanted_gain)], float)
        days, reserve, minutes, weeks = self.weights.doses(inputs)[0].tolist()
        share = float(self.weights.shares.mean())
        return Proposal(days, reserve, minutes, weeks, share, self.version)

    def network_alone(
        self, age: float, sex: str, bmi: float | None, vo2max: float | None, wanted_gain: float
    ) -> Proposal:
        """Returns the network's own dose, as in the paper, with no pull toward the pooled one."""
        inputs = np.array([encode(age, sex, bmi, vo2max, wanted_gain)], float)
        days, reserve, minutes, weeks = self.weights.network(inputs)[0].tolist()
        return Proposal(days, reserve, minutes, weeks, 1, self.version)

    def pooled_alone(self) -> Proposal:
        """Returns the mean dose of the people trained on, which is the same for every patient."""
        days, reserve, minutes, weeks = self.weights.pooled.tolist()
        return Proposal(days, reserve, minutes, weeks, 0, self.version)


@cache
def loaded(trained: TrainedModel) -> DoseModel:
    """Returns the dose model in these files, which is built once for each version."""
    return DoseModel(trained)
