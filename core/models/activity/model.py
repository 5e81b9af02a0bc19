"""Labels epochs with activity levels, and explains a label."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.clinical.intensity import BANDS
from core.lifelog.levels import Level
from core.lifelog.merge import Minutes
from core.models.activity.features import COLUMN, FEATURES, epoch_features
from core.models.activity.heart import Heart
from core.models.trained import TrainedModel
from core.models.trees import Contribution, Trees

FILE = "levels.json"
STILL_PULSE = 15  # percent of reserve
_CLASS_STARTS = [100 * band.reserve[0] for band in BANDS.values()]


@cache
def loaded(trained: TrainedModel) -> Trees:
    """Returns the trees in these files, which are built once for each version."""
    return Trees(trained.files[FILE])


def heart_rate_level(features: NDArray[np.float32]) -> NDArray[np.intp]:
    """Returns ACSM's class of each epoch's heart rate, which is the least level that it can have.

    Few people in a tracker cohort cycle or are old, so the trees alone would call hard work with
    few steps sedentary or light.
    """
    effort = np.nan_to_num(features[:, COLUMN["effort"]])
    return np.digitize(effort, _CLASS_STARTS) + int(Level.SEDENTARY)


def still(features: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Returns which epochs have no step and a quiet pulse, as half do. They skip the trees."""
    steps, pulse = (features[:, COLUMN[name]] for name in ("steps", "pulse"))
    return ~(steps > 0) & ~(pulse > STILL_PULSE)


def predict(trees: Trees, features: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Returns each epoch's level, from 1 to 4.

    The model never decides whether an epoch was worn.
    """
    levels, asked = np.ones(len(features), np.uint8), ~still(features)
    if asked.any():
        best = trees.margin(features[asked]).argmax(axis=1)
        levels[asked] = np.maximum(best + 1, heart_rate_level(features)[asked])
    return levels


@dataclass(frozen=True)
class Labeller:
    """Labels one person's epochs with a trained model."""

    trained: TrainedModel
    heart: Heart

    def __call__(self, minutes: Minutes, wanted: NDArray[np.bool_]) -> NDArray[np.uint8]:
        return predict(loaded(self.trained), epoch_features(minutes, self.heart)[wanted])

    def explain(self, minutes: Minutes, epoch: int) -> tuple[str, float, list[Contribution]]:
        """Returns a sentence, and the baseline and SHAP values of the chosen level's score."""
        trees, rows = loaded(self.trained), epoch_features(minutes, self.heart)[[epoch]]
        best = 0 if still(rows)[0] else int(trees.margin(rows).argmax())
        least = int(heart_rate_level(rows)[0])
        if least > best + 1:
            return (
                f"Heart rate was {rows[0, COLUMN['effort']]:.0f}% of the way from rest to peak, "
                f"which is {list(BANDS)[least - 2].label} effort even with few steps, as in "
                "cycling. Fever or an arrhythmia can raise it too.",
                0,
                [],
            )
        baseline, (values,) = trees.shap_values(rows)
        found, absent = [], 0.0
        for (name, (words, unit)), given, value in zip(
            FEATURES.items(), rows[0].tolist(), values[:, best].tolist(), strict=True
        ):
            if math.isnan(given):
                absent += value
            else:
                amount = f"{given:,.0f} {unit}".strip().replace(" %", "%")
                found.append(Contribution(name, f"{words}: {amount}", value))
        if absent:
            found.append(Contribution("not_recorded", "Signals not recorded or not used", absent))
        sentence = "SHAP values above zero spoke for it."
        if self.heart.irregular:
            sentence += " Atrial fibrillation makes heart rate a poor guide."
        return sentence, float(baseline[best]), found
