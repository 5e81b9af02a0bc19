"""Labelling epochs, and saying why."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.lifelog.merge import Minutes
from core.models.activity.features import FEATURES, epoch_features
from core.models.trained import Trained
from core.models.trees import Contribution, Trees

FILE = "levels.json"


@cache
def loaded(trained: Trained) -> Trees:
    return Trees(trained.files[FILE])


def predict(trees: Trees, features: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Levels 1 to 4. Whether an epoch was worn is never the model's decision."""
    return (trees.best_class(features) + 1).astype(np.uint8)


def label(trained: Trained, minutes: Minutes, wanted: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return predict(loaded(trained), epoch_features(minutes)[wanted])


def explain(
    trained: Trained, minutes: Minutes, epoch: int, level: int
) -> tuple[float, list[Contribution]]:
    """The baseline and SHAP values of the model's score for `level`."""
    row = epoch_features(minutes)[epoch]
    baseline, values = loaded(trained).shap_values(row)
    found, absent = [], 0.0
    for (name, (words, unit)), given, value in zip(
        FEATURES.items(), row.tolist(), values[:, level - 1].tolist(), strict=True
    ):
        if math.isnan(given):
            absent += value
        else:
            found.append(Contribution(name, f"{words}: {given:,.0f} {unit}".strip(), value))
    if absent:
        found.append(Contribution("not_recorded", "Signals this device did not record", absent))
    return float(baseline[level - 1]), found
