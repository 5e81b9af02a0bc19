"""Labels minutes with activity levels, and epochs where the steps are too coarse for that."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.lifelog.levels import Level
from core.lifelog.merge import Minutes
from core.lifelog.rules import EPOCH_MINUTES, VIGOROUS_CADENCE
from core.models.activity.features import COLUMN, epoch_features
from core.models.activity.heart import Heart, heart_rate_level
from core.models.activity.minute_features import MINUTE_COLUMN, minute_features
from core.models.activity.minute_model import minute_trees, predict_minutes
from core.models.activity.small_trees import SmallTrees
from core.models.trained import TrainedModel

FILE = "levels.json"
STILL_PULSE = 15  # percent of reserve


@cache
def loaded(trained: TrainedModel) -> SmallTrees:
    """Returns a model's trees for epochs, which are built once for each version."""
    return SmallTrees(trained.files[FILE])


def still(features: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Returns which epochs have no step and a quiet pulse, as half do. They skip the trees."""
    steps, pulse = (features[:, COLUMN[name]] for name in ("steps", "pulse"))
    return ~(steps > 0) & ~(pulse > STILL_PULSE)


def predict(trees: SmallTrees, features: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Returns each epoch's level, from 1 to 4.

    The model never decides whether an epoch was worn.
    """
    levels, asked = np.ones(len(features), np.uint8), ~still(features)
    if asked.any():
        best = trees.log_odds(features[asked]).argmax(axis=1)
        levels[asked] = np.maximum(best + 1, heart_rate_level(features[asked, COLUMN["effort"]]))
    return levels


def vigorous_by_rule(
    levels: NDArray[np.uint8], cadence: np.ndarray, effort: np.ndarray
) -> NDArray[np.uint8]:
    """Returns the levels with the active ones moderate, unless cadence or the pulse is vigorous.
    The trees, like a Fitbit, call an ordinary walk very active."""
    vigorous = (cadence >= VIGOROUS_CADENCE) | (heart_rate_level(effort) == Level.VERY_ACTIVE)
    moderate = np.uint8(Level.FAIRLY_ACTIVE)
    return np.where(levels >= moderate, moderate + vigorous, levels)


@dataclass(frozen=True)
class Labeller:
    """Labels one person's minutes and epochs with a trained model."""

    trained: TrainedModel
    heart: Heart

    def __call__(self, minutes: Minutes, wanted: NDArray[np.bool_]) -> NDArray[np.uint8]:
        rows = epoch_features(minutes, self.heart)[wanted]
        levels = predict(loaded(self.trained), rows)
        if minute_trees(self.trained) is None:  # a clinic's older model keeps its answers
            return levels
        cadence = rows[:, COLUMN["steps"]] / EPOCH_MINUTES
        return vigorous_by_rule(levels, cadence, rows[:, COLUMN["effort"]])

    def by_minute(self, minutes: Minutes) -> NDArray[np.uint8]:
        """Returns each minute's level, or zeros if the model was trained for epochs alone."""
        if trees := minute_trees(self.trained):
            rows = minute_features(minutes, self.heart)
            cadence, effort = (rows[:, MINUTE_COLUMN[name]] for name in ("steps", "effort"))
            return vigorous_by_rule(predict_minutes(trees, rows), cadence, effort)
        return np.zeros(len(minutes), np.uint8)
