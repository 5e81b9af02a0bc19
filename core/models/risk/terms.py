"""Works out what an optional input adds to the log-odds that the required inputs give."""

from dataclasses import dataclass

import numpy as np

from core.models.risk.inputs import AGE_CAP

YOUNGEST = 50  # the survey's terms are learned from this age


@dataclass(frozen=True)
class Term:
    """Scores a finding, less the score expected of such a patient. An absent one adds zero."""

    knots: list[float]  # rising values of the input
    scores: list[float]  # the log-odds at each knot, from 0 for the best finding
    expected: list[float]  # a coefficient for each column of `context_of`
    usual_size: list[float]  # its mean absolute value in the low, moderate and high classes
    # For a woman and for a man, the lowest and highest values that may lower the risk.
    favourable: list[list[float]]

    def value(self, given: np.ndarray, context: np.ndarray) -> np.ndarray:
        """Returns each row's log-odds, which is 0 where `given` is NaN."""
        # Held within the scores, so the worst finding never lowers a risk nor the best raises it.
        expected = np.clip((context * self.expected).sum(axis=1), 0, max(self.scores))
        value = np.nan_to_num(np.interp(given, self.knots, self.scores) - expected)
        # Worse may be expected of someone very ill, but a harmful finding must not reassure.
        low, high = np.array(self.favourable)[context[:, 1].astype(int)].T
        return np.where((given < low) | (given > high), np.maximum(value, 0), value)


def context_of(inputs: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """Returns what an expectation rests on: 1, sex, decades short of the age cap, and log-odds.

    Diagnoses enter only through the log-odds. Were each to have a coefficient, a new diagnosis
    could excuse a bad finding by more than it adds, and so lower the risk.
    """
    younger = (AGE_CAP - np.maximum(inputs[:, 0], YOUNGEST)) / 10
    return np.column_stack([np.ones(len(inputs)), inputs[:, 1], younger, margin])
