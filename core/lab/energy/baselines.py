"""Predicts calories in the plain ways that the networks are compared with."""

import numpy as np

from core.lab.energy.training_set import Bouts
from core.models.energy.bouts import MINUTES
from core.models.energy.scaling import BoutScaling

KJ_PER_KCAL = 4.184
MEAN_RATE = "Mean kcal a minute"


def keytel(inputs: np.ndarray, weight_divisor: float = 1) -> np.ndarray:
    """Returns kcal by Keytel 2005, after dividing the weight by `weight_divisor`."""
    male, age, _, weight, minutes, heart_rate, _ = inputs.T
    weight = weight / weight_divisor
    men = -55.0969 + 0.6309 * heart_rate + 0.1988 * weight + 0.2017 * age
    women = -20.4022 + 0.4472 * heart_rate - 0.1263 * weight + 0.074 * age
    return np.where(male == 1, men, women) * minutes / KJ_PER_KCAL


def faulty_formula(inputs: np.ndarray) -> np.ndarray:
    """Returns Kaggle's labels: Keytel's with the weight divided by 2.2, as if it were in pounds."""
    return keytel(inputs, 2.2)


def follows_faulty_formula(bouts: Bouts) -> bool:
    """Says whether the labels match it to within rounding, which marks Kaggle's set."""
    return bool(np.mean(np.abs(faulty_formula(bouts.inputs) - bouts.kcal) < 0.55) > 0.99)


def baselines(
    bouts: Bouts, learned: np.ndarray, tested: np.ndarray, scaling: BoutScaling
) -> dict[str, np.ndarray]:
    """Returns each baseline's kcal for the `tested` rows, fitted to the `learned` rows."""
    inputs, kcal, asked = bouts.inputs[learned], bouts.kcal[learned], bouts.inputs[tested]
    known, new = (np.c_[scaling.scaled(each), np.ones(len(each))] for each in (inputs, asked))
    return {
        "Linear regression": new @ np.linalg.lstsq(known, kcal, rcond=1e-6)[0],
        "Keytel 2005": keytel(asked),
        MEAN_RATE: kcal.sum() / inputs[:, MINUTES].sum() * asked[:, MINUTES],
    }
