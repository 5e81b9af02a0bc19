"""Holds a trained dose model as plain arrays, and runs it without torch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

FILE = "dose.safetensors"
INPUTS = ("age", "sex", "bmi", "vo2max", "gain")
OUTPUTS = ("days", "reserve_percent", "minutes", "weeks")
SHAPES = tuple(pairwise((len(INPUTS), 12, 10, 8, len(OUTPUTS))))  # each layer's (in, out)


@dataclass(frozen=True)
class Weights:
    parameters: np.ndarray  # flat: each layer's weights by row, then its biases
    input_scale: np.ndarray  # rows: mean, SD
    output_scale: np.ndarray
    input_range: np.ndarray  # rows: lowest, highest
    output_range: np.ndarray
    pooled: np.ndarray  # the dose that the network is pulled toward
    centre: np.ndarray  # the network's mean answer for the people who set the pooled dose
    shares: np.ndarray  # by output: 0 is the pooled dose, and 1 keeps the whole adjustment

    def network(self, inputs: np.ndarray) -> np.ndarray:
        """Returns the network's own doses, with a row for each person."""
        values = standardised(np.clip(inputs, *self.input_range), self.input_scale)
        at = 0
        for depth, (before, after) in enumerate(SHAPES):
            biases = at + before * after
            matrix = self.parameters[at:biases].reshape(after, before)
            at = biases + after
            values = (np.tanh(values) if depth else values) @ matrix.T + self.parameters[biases:at]
        mean, spread = self.output_scale
        return np.clip(values * spread + mean, *self.output_range)

    def adjustments(self, inputs: np.ndarray) -> np.ndarray:
        """Returns how far the network's doses are from its mean answer.

        Without centring, a network that tells nobody apart could earn a share by a lucky constant.
        """
        return self.network(inputs) - self.centre

    def doses(self, inputs: np.ndarray) -> np.ndarray:
        """Returns the pooled dose plus the share of each adjustment that validation supported."""
        return np.clip(self.pooled + self.shares * self.adjustments(inputs), *self.output_range)


def standardised(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Returns z-scores. The rows of `scale` are the mean and the SD."""
    return (values - scale[0]) / scale[1]
