"""Finds what a model depends on, by SHAP values and by taking something away from its task."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.lab.evaluation.task import LearningTask, Rows

MOST_FEATURES = 12  # the work doubles with each


def shap_values(
    predict: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """Returns exact interventional Shapley values of a model with one output, as [row, feature].

    A row's values add up to its prediction less the background's mean.
    """
    features = inputs.shape[1]
    if features > MOST_FEATURES:
        raise ValueError(f"Exact SHAP values need at most {MOST_FEATURES} features.")
    kept = (np.arange(2**features)[:, None] >> np.arange(features) & 1).astype(bool)
    share = np.array([1 / (features * math.comb(features - 1, n)) for n in range(features)] + [0])
    size = kept.sum(1, keepdims=True)
    signed = np.where(kept, share[size - 1], -share[size])

    def worth(row: np.ndarray) -> np.ndarray:
        mixed = np.where(kept[:, None], row, background).reshape(-1, features)
        return predict(mixed).reshape(len(kept), -1).mean(1)

    return np.array([worth(row) @ signed for row in inputs])


def without(task: LearningTask, feature: int) -> LearningTask:
    """Returns the task without a feature, for ablation. Take the same column from the test rows."""
    training, stopping = (without_column(rows, feature) for rows in (task.training, task.stopping))
    levels = task.levels[:feature] + task.levels[feature + 1 :]
    return replace(task, training=training, stopping=stopping, levels=levels)


def without_column(rows: Rows, feature: int) -> Rows:
    """Returns the rows without a feature."""
    return replace(rows, inputs=np.delete(rows.inputs, feature, axis=1))


def shuffled(rows: Rows, seed: int) -> Rows:
    """Shuffles each target among the rows that have it, so that nothing predicts it."""
    rng = np.random.default_rng(seed)
    label, amount = rows.label.copy(), rows.amount.copy()
    for values, known in ((label, rows.has_label), (amount, rows.has_amount)):
        values[known] = rng.permutation(values[known])
    return replace(rows, label=label, amount=amount)
