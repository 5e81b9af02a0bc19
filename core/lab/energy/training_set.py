"""Holds the bouts that the networks train on, and measures their scaling."""

from dataclasses import dataclass

import numpy as np

from core.models.energy.bouts import features, without_temperature
from core.models.energy.scaling import BoutScaling, squared_distance, z_scores


def scaling_of(inputs: np.ndarray, kcal: np.ndarray) -> BoutScaling:
    """Measures the features' scale, range and covariance, with and without temperature."""
    both = np.ma.masked_invalid(features(np.vstack((inputs, without_temperature(inputs)))))
    spread = both.std(0).filled(0)
    scale = np.array([both.mean(0).filled(0), np.where(spread > 1e-9, spread, 1)])
    scaled = z_scores(both.filled(np.nan), scale)
    precision = np.linalg.inv(np.cov(scaled.T) + 1e-4 * np.eye(scaled.shape[1]))
    return BoutScaling(
        scale,
        np.array([kcal.mean(), kcal.std() or 1]),
        np.array([np.fmin.reduce(inputs), np.fmax.reduce(inputs)]),
        precision,
        squared_distance(scaled, precision).max(keepdims=True),
    )


@dataclass(frozen=True, eq=False)
class MeasuredWalks:
    """Holds a row for each walk with a respirometer. No network trains on them."""

    inputs: np.ndarray  # without body temperature
    kcal: np.ndarray
    smartwatch_kcal: np.ndarray


@dataclass(frozen=True, eq=False)
class Bouts:
    """Holds a row for each bout of exercise."""

    inputs: np.ndarray
    kcal: np.ndarray
    person: np.ndarray  # numbered from 0, never an ID
    origin: str  # for the card
    walks: MeasuredWalks | None = None  # only to score against
