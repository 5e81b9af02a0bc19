"""What a model is given and what it answers: a class, an amount, or both."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.lab.run import Watch


@dataclass(frozen=True)
class Rows:
    """NaN is a missing input, or a target that the row does not have."""

    inputs: np.ndarray  # a column a feature; a category is its code
    label: np.ndarray  # the class's code
    amount: np.ndarray
    weight: np.ndarray

    @staticmethod
    def of(inputs: np.ndarray, label: np.ndarray, amount: np.ndarray | None = None) -> "Rows":
        amount = np.full(len(inputs), np.nan) if amount is None else amount
        columns = inputs, label, amount, np.ones(len(inputs))
        return Rows(*(np.array(each, np.float32) for each in columns))

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.inputs[rows], self.label[rows], self.amount[rows], self.weight[rows])

    @property
    def has_label(self) -> np.ndarray:
        return ~np.isnan(self.label)

    @property
    def has_amount(self) -> np.ndarray:
        return ~np.isnan(self.amount)


@dataclass(frozen=True)
class Task:
    """It holds no test rows, so a fit cannot see them."""

    training: Rows
    stopping: Rows
    levels: tuple[int, ...]  # by feature: how many categories, or 0 for a number
    classes: int
    device: str = "cpu"  # torch's
    tree_device: str = "cpu"


@dataclass(frozen=True)
class Answers:
    probabilities: np.ndarray  # a column a class
    amount: np.ndarray


Predict = Callable[[np.ndarray], Answers]
Fit = Callable[[Task, int, Watch], Predict]  # the number is a seed


@dataclass(frozen=True)
class Scaling:
    """Learned from the training rows alone, and kept with the model."""

    levels: np.ndarray
    inputs: np.ndarray  # rows: mean, SD
    amount: np.ndarray  # mean, SD

    @staticmethod
    def of(task: Task) -> "Scaling":
        inputs = np.column_stack([_moments(column) for column in task.training.inputs.T])
        return Scaling(np.array(task.levels), inputs, _moments(task.training.amount))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.levels), max(int(self.levels.max()), 1) + 1

    def encode(self, inputs: np.ndarray) -> np.ndarray:
        """[row, feature, channel]: the z-score or the one-hot code, then 1. Missing is all 0."""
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
