"""Fits the plain baseline: three cuts on an epoch's steps, and the paper's rule for level 0."""

import numpy as np

from core.lab.activity_paper.epochs import STEPS, EpochTable
from core.lifelog.levels import Level

CUT_POINTS = "Step cut-points"
GRID = np.arange(0, 3001, 20)


def by_cut_points(epochs: EpochTable, training: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Returns the tested rows' levels, from the cuts with the best macro-F1 in training."""
    steps, silent = epochs.inputs[STEPS].to_numpy(), epochs.silent
    worn = training[~silent[training]]
    edges = np.append(GRID, np.inf)
    below = np.array(
        [
            np.searchsorted(np.sort(steps[worn[epochs.level[worn] == level]]), edges)
            for level in range(1, len(Level))
        ]
    )
    # f1[level, low, high]: that level's F1, were it given to the steps between those two edges.
    inside = below[:, None, :] - below[:, :, None]
    f1 = 2 * inside / (inside.sum(0) + below[:, -1, None, None]).clip(1)
    f1 = np.where(edges[:, None] <= edges, f1, -np.inf)
    total = f1[0, 0, :, None, None] + f1[1, :, :, None] + f1[2] + f1[3, :, -1]
    cuts = edges[list(np.unravel_index(total.argmax(), total.shape))]
    return np.where(silent[tested], Level.NOT_WORN, np.digitize(steps[tested], cuts) + 1)
