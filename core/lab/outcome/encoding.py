"""Turns predictors into numbers, in such a way that a missing value is no evidence.

Trees would learn from a gap, or from a median put in its place. So a gap is filled with other
people's values: drawn at random for a fit, and spread evenly and averaged for a prediction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

TRAINING_COPIES, STAND_INS = 5, 20


@dataclass(frozen=True)
class OutcomeRows:
    """Rows to fit. Someone with a gap has several, which share their weight."""

    inputs: np.ndarray
    happened: np.ndarray
    weight: np.ndarray
    person: np.ndarray


@dataclass(frozen=True)
class InputCoding:
    """How each predictor becomes inputs. It is plain data, and is saved with the trees."""

    stand_ins: dict[str, list[Any]]  # for a gap in each predictor, in the order of the inputs
    levels: dict[str, list[str]]  # a category has an input of 0 or 1 for each of these

    @classmethod
    def of(cls, table: pd.DataFrame) -> "InputCoding":
        """Learns the coding from the people of a fit."""
        stand_ins, levels, rng = {}, {}, np.random.default_rng(0)
        for name in table:
            values = _known(table[name])
            places = (rng.permutation(STAND_INS) + 0.5) / STAND_INS * len(values)
            stand_ins[str(name)] = values[places.astype(int)].tolist()
            if table[name].dtype == object:
                found = pd.unique(values).tolist()
                levels[str(name)] = found[-1:] if len(found) <= 2 else found
        return cls(stand_ins, levels)

    @property
    def owners(self) -> np.ndarray:
        """The name of the predictor behind each input."""
        return np.array([name for name in self.stand_ins for _ in self.levels.get(name, [0])])

    def to_fit(
        self, table: pd.DataFrame, happened: np.ndarray, weight: np.ndarray, seed: int
    ) -> OutcomeRows:
        """Returns the rows to fit."""
        rng = np.random.default_rng(seed)
        inputs, person = self._filled(
            table, TRAINING_COPIES, lambda name, gaps: rng.choice(_known(table[name]), gaps)
        )
        return OutcomeRows(inputs, happened[person], (weight / np.bincount(person))[person], person)

    def averaged(
        self, table: pd.DataFrame, answer: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Returns what a model answers for each person, averaged over their gaps' stand-ins."""
        inputs, person = self._filled(
            table, STAND_INS, lambda name, gaps: np.resize(self.stand_ins[name], gaps)
        )
        found = pd.DataFrame(answers := answer(inputs)).groupby(person).mean().to_numpy()
        return found.reshape(len(table), *answers.shape[1:])

    def _filled(
        self, table: pd.DataFrame, copies: int, fill: Callable[[str, int], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        missing = table[[*self.stand_ins]].isna().to_numpy()
        person, inputs = np.repeat(np.arange(len(table)), np.where(missing.any(1), copies, 1)), []
        for at, name in enumerate(self.stand_ins):
            # People are coded before they are copied, since comparing text is slow.
            coded = self._coded(name, table[name].to_numpy())[:, person]
            if (gaps := missing[person, at]).any():
                coded[:, gaps] = self._coded(name, fill(name, int(gaps.sum())))
            inputs.append(coded)
        return np.ascontiguousarray(np.concatenate(inputs)).T, person

    def _coded(self, name: str, values: np.ndarray) -> np.ndarray:
        """Returns a predictor's values as [input, person]."""
        inputs = [values == e for e in self.levels[name]] if name in self.levels else [values]
        return np.array(inputs, np.float32)


def _known(values: pd.Series) -> np.ndarray:
    """The values in order. Where only a held-out site measured it, a fit sees a constant."""
    codes, distinct = pd.factorize(values.to_numpy(), sort=True)  # quicker than sorting text
    found = distinct[np.sort(codes[codes >= 0])]
    return found if len(found) else np.array(["" if values.dtype == object else 0.0], values.dtype)
