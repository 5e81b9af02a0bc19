"""Defines what a model is given and what it predicts: a class, an amount, or both."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.lab.run import Watch


@dataclass(frozen=True)
class Rows:
    """Holds inputs and targets. NaN is a missing input, or a target that the row does not have."""

    inputs: np.ndarray  # a column a feature; a category is its code
    label: np.ndarray  # the class's code
    amount: np.ndarray
    weight: np.ndarray

    @staticmethod
    def of(inputs: np.ndarray, label: np.ndarray, amount: np.ndarray | None = None) -> "Rows":
        """Returns rows of equal weight."""
        amount = np.full(len(inputs), np.nan) if amount is None else amount
        columns = inputs, label, amount, np.ones(len(inputs))
        return Rows(*(np.array(each, np.float32) for each in columns))

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: np.ndarray) -> "Rows":
        """Returns the rows chosen by a mask or by number."""
        return Rows(self.inputs[rows], self.label[rows], self.amount[rows], self.weight[rows])

    @property
    def has_label(self) -> np.ndarray:
        return ~np.isnan(self.label)

    @property
    def has_amount(self) -> np.ndarray:
        return ~np.isnan(self.amount)


@dataclass(frozen=True)
class LearningTask:
    """Holds what a fit learns from. It has no test rows, so a fit cannot see them."""

    training: Rows
    stopping: Rows
    levels: tuple[int, ...]  # by feature: how many categories, or 0 for a number
    classes: int
    device: str = "cpu"  # torch's
    tree_device: str = "cpu"


@dataclass(frozen=True)
class Predictions:
    """Holds a model's predictions, a row for each row of inputs."""

    probabilities: np.ndarray  # a column a class
    amount: np.ndarray


Predict = Callable[[np.ndarray], Predictions]
FitFunction = Callable[[LearningTask, int, Watch], Predict]  # the number is a seed


@dataclass(frozen=True)
class Encoder:
    """Standardises inputs and amounts. It is kept with the model."""

    levels: np.ndarray
    inputs: np.ndarray  # rows: mean, SD
    amount: np.ndarray  # mean, SD

    @staticmethod
    def of(task: LearningTask) -> "Encoder":
        """Measures the scaling on the training rows alone."""
        inputs = np.column_stack([_moments(column) for column in task.training.inputs.T])
        return Encoder(np.array(task.levels), inputs, _moments(task.training.amount))

    @property
    def shape(self) -> tuple[int, int]:
        """Returns the number of features and of channels in one encoded row."""
        return len(self.levels), max(int(self.levels.max()), 1) + 1

    def encode(self, inputs: np.ndarray) -> np.ndarray:
        """Returns [row, feature, channel]: the z-score or one-hot code, then 1. Missing is 0s."""
        encoded = np.zeros((len(inputs), *self.shape), np.float32)
        scaled = (inputs - self.inputs[0]) / self.inputs[1]
        for at, levels in enumerate(self.levels):
            if levels:
                encoded[:, at, :levels] = inputs[:, at, None] == np.arange(levels)
            else:
                encoded[:, at, 0] = np.nan_to_num(scaled[:, at])
        encoded[:, :, -1] = ~np.isnan(inputs)
        return encoded


def _moments(values: np.ndarray) -> np.ndarray:
    known = values[~np.isnan(values)]
    return np.array([known.mean(), known.std() or 1] if len(known) else [0, 1], np.float32)
