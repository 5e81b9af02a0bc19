"""Runs and explains boosted trees that are at most two splits deep, in numpy.

The risk model's trees are all of this kind. Loading XGBoost would take longer than the rest of a
visit's command, and would make the window's first risk wait.
"""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError

ROWS_AT_ONCE = 64  # so that the work stays in the processor's cache
# A step on the way to a leaf. The input is at least `low` and under `high`, and so is this `share`
# of the training rows that came so far.
_STEP = np.dtype([("input", "i4"), ("low", "f4"), ("high", "f4"), ("share", "f8")])
_NO_STEP = 0, -math.inf, math.inf, 1.0


class ShallowTrees:
    """XGBoost's trees for a yes or no, as parsed from its JSON. No input may be missing."""

    def __init__(self, parsed: dict[str, Any]) -> None:
        self.parsed = parsed
        (start,) = np.ravel(json.loads(parsed["learner"]["learner_model_param"]["base_score"]))
        self._start = math.log(start / (1 - start))
        merged: dict[tuple[Any, ...], float] = {}  # many trees have leaves with the same steps
        for tree in parsed["learner"]["gradient_booster"]["model"]["trees"]:
            for value, steps in _leaves_under(tree, 0, []):
                if len(steps) > 2:
                    raise UserError("This risk model's trees are too deep. Train it again.")
                key = (*steps, _NO_STEP, _NO_STEP)[:2]
                merged[key] = merged.get(key, 0) + value
        self._values = np.array([*merged.values()])
        self._steps = np.array([[*each] for each in merged], _STEP).T.copy()  # as [step, leaf]

    @property
    def inputs_used(self) -> set[int]:
        """The columns that any tree splits on."""
        return set(self._steps["input"][self._steps["share"] < 1].tolist())

    def margin(self, inputs: np.ndarray) -> NDArray[np.float64]:
        """Returns each row's log-odds."""
        sums = [(self._values * (a & b)).sum(axis=1) for a, b in self._taken(inputs)]
        return self._start + np.concatenate(sums)

    def shap_values(self, inputs: np.ndarray) -> tuple[float, NDArray[np.float64]]:
        """Returns the baseline, and each input's share of the distance from it to `margin`."""
        baseline = self._start + float(self._values @ self._steps["share"].prod(axis=0))
        return baseline, self.interactions(inputs).sum(axis=2)

    def interactions(self, inputs: np.ndarray) -> NDArray[np.float64]:
        """Returns SHAP interaction values, as [row, input, input].

        These are TreeSHAP's (Lundberg 2020). With two inputs to a leaf, each alone adds what it
        moves the leaf's expected value by, and what is left is split between them.
        """
        values, count, found = self._values, inputs.shape[1], []
        (a, b), (usual_a, usual_b) = self._steps["input"], self._steps["share"]
        for first, second in self._taken(inputs):
            by_a, by_b = first - usual_a, second - usual_b
            both, rows = values * by_a * by_b / 2, np.arange(len(first))[:, None] * count**2
            parts = (a, a, values * usual_b * by_a), (b, b, values * usual_a * by_b)
            found.append(
                sum(
                    np.bincount((rows + i * count + j).ravel(), part.ravel(), rows.size * count**2)
                    for i, j, part in (*parts, (a, b, both), (b, a, both))
                )
            )
        return np.concatenate(found).reshape(len(inputs), count, count)

    def _taken(self, inputs: np.ndarray) -> Iterator[list[NDArray[np.bool_]]]:
        """Yields, for some rows at a time, whether each takes each leaf's first and second step."""
        if np.isnan(inputs := np.asarray(inputs, np.float32)).any():
            raise ValueError("an input is missing")
        for rows in np.array_split(inputs, len(inputs) // ROWS_AT_ONCE + 1):
            given = ((rows.take(step["input"], axis=1), step) for step in self._steps)
            yield [(each >= step["low"]) & (each < step["high"]) for each, step in given]


def _leaves_under(
    tree: dict[str, Any], node: int, steps: list[tuple[int, float, float, float]]
) -> Iterator[tuple[float, list[tuple[int, float, float, float]]]]:
    """Yields each leaf's value and the steps to it. Two splits on one input make one step."""
    cut, split = tree["split_conditions"][node], tree["split_indices"][node]
    if tree["left_children"][node] < 0:
        yield cut, steps
        return
    others = [step for step in steps if step[0] != split]
    _, low, high, share = next((step for step in steps if step[0] == split), _NO_STEP)
    for side, limits in ("left", (low, min(high, cut))), ("right", (max(low, cut), high)):
        child = tree[f"{side}_children"][node]
        part = tree["sum_hessian"][child] / tree["sum_hessian"][node]
        yield from _leaves_under(tree, child, [*others, (split, *limits, share * part)])
