"""Holds the rows that the network learns from, whether simulated or a clinic's own."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class DoseRows:
    """Holds a row for each person or programme."""

    inputs: np.ndarray  # columns as in weights.INPUTS
    doses: np.ndarray  # columns as in weights.OUTPUTS; NaN where it was not reported
    groups: np.ndarray  # rows of one group are never on both sides of a split
    judged: np.ndarray  # who the model is for: they set the pooled dose, the shares and the scores

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: np.ndarray) -> "DoseRows":
        return DoseRows(self.inputs[rows], self.doses[rows], self.groups[rows], self.judged[rows])

    @property
    def judged_doses(self) -> np.ndarray:
        """Returns the doses, with NaN for those who are not `judged`."""
        return np.where(self.judged[:, None], self.doses, np.nan)
