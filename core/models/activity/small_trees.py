"""Runs small boosted trees in numpy.

Every import asks for activity levels, and loading XGBoost in each of its workers would take longer
than all of their predictions. Each distinct question is put to all rows at once, and the answers
are packed as bits, so that one operation takes many rows down every tree.
"""

import json

import numpy as np
from numpy.typing import NDArray

from core.models.trees import Trees

ROWS_AT_ONCE = 2048  # so that the work stays in the processor's cache


class SmallTrees(Trees):
    """Trees for several classes, or for a yes or no. The work doubles with each level of depth."""

    def __init__(self, stored: bytes) -> None:
        super().__init__(stored)
        learner = json.loads(stored)["learner"]
        trees = learner["gradient_booster"]["model"]["trees"]
        left, feature, cut, missing_left = (
            np.concatenate([tree[name] for tree in trees])
            for name in ("left_children", "split_indices", "split_conditions", "default_left")
        )
        sizes = [len(tree["left_children"]) for tree in trees]
        roots, leaf = np.cumsum([0, *sizes[:-1]]), left < 0
        # A right child follows its left one. A leaf leads to itself, and its "cut" is its value.
        left = np.where(leaf, np.arange(len(left)), left + np.repeat(roots, sizes))
        asks = np.where(leaf, 0, 2 * feature + 1 - missing_left + 1j * cut.astype(np.float32))
        questions, asked = np.unique(asks, return_inverse=True)  # by column, and then by cut
        columns, firsts = np.unique(questions.real.astype(int), return_index=True)
        cuts = np.split(questions.imag.astype(np.float32)[:, None], firsts[1:])
        self._cuts = dict(zip(columns.tolist(), cuts, strict=True))
        self._levels, nodes = [], roots[None]  # each level's questions, as [node, tree]
        while not leaf[nodes].all():
            self._levels.append(asked[nodes])
            nodes = np.concatenate([left[nodes], left[nodes] + ~leaf[nodes]])
        self._values = cut[nodes.T].astype(np.float32)  # as [tree, leaf]
        settings = learner["learner_model_param"]
        self._classes = max(int(settings["num_class"]), 1)
        start = np.ravel(json.loads(settings["base_score"]))
        start = start if self._classes > 1 else np.log(start / (1 - start))
        self._values[: self._classes] += start.astype(np.float32)[:, None]

    def log_odds(self, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
        """Returns what `margin` does, without XGBoost. It adds as XGBoost does, so ties agree."""
        found = np.zeros((self._classes, len(inputs)), np.float32)
        for first in range(0, len(inputs), ROWS_AT_ONCE):
            part = slice(first, first + ROWS_AT_ONCE)
            sums = list(found[:, part])
            for tree, leaves in enumerate(self._leaves(inputs[part])):
                sums[tree % self._classes] += self._values[tree].take(leaves)
        return np.asarray(found.T if self._classes > 1 else found[0], np.float64)

    def _leaves(self, rows: NDArray[np.float32]) -> np.ndarray:
        """Returns the leaf that each row reaches, as [tree, row]."""
        # Each input twice: first with what is missing going left, and then with it going right.
        both = np.empty((2 * rows.shape[1], len(rows)), np.float32)
        both[::2], both[1::2] = np.fmax(rows.T, -np.inf), np.fmin(rows.T, np.inf)
        right = np.concatenate(
            [np.packbits(both[column] >= cuts, axis=1) for column, cuts in self._cuts.items()]
        )
        kind = np.min_scalar_type(self._values.shape[1])
        leaves, turns = np.zeros((len(self._values), len(rows)), kind), list[np.ndarray]()
        for depth, questions in enumerate(self._levels):
            answers = right[questions]
            for turn in turns:  # each earlier turn rules out half of the level's nodes
                answers = answers[::2] & ~turn | answers[1::2] & turn
            turns.append(answers[0])
            leaves += np.unpackbits(answers[0], axis=1, count=len(rows)) * kind.type(1 << depth)
        return leaves
