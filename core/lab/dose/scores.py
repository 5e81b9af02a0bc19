"""Works out the paper's measures of error."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

from core.lab.evaluation.metrics import r2

TOLERANCE = 20  # percent: the paper's band of acceptable error ratios


@dataclass(frozen=True)
class DoseErrors:
    """Holds the paper's measures of error."""

    rmse: float
    mae: float
    r2: float  # NaN where everyone had the same dose
    ratio_mean: float  # of (proposed - true) / true, in percent
    ratio_sd: float
    within: float  # the percent of error ratios inside the tolerance


def score(true: np.ndarray, proposed: np.ndarray) -> DoseErrors:
    """Measures the error over the cells where the truth is known."""
    known = ~np.isnan(true)
    true, proposed = true[known], proposed[known]
    ratio = 100 * (proposed - true) / true
    return DoseErrors(
        root_mean_squared_error(true, proposed),
        mean_absolute_error(true, proposed),
        r2(true, proposed),
        float(ratio.mean()),
        float(ratio.std()),
        100 * float(np.mean(np.abs(ratio) <= TOLERANCE)),
    )


def rmse_change(
    true: np.ndarray, proposed: np.ndarray, baseline: np.ndarray, groups: np.ndarray
) -> tuple[float, float]:
    """Returns a 95% interval for the RMSE less the baseline's, from resampling whole groups."""
    known = ~np.isnan(true)
    of_row = np.unique(groups[known], return_inverse=True)[1]
    sizes = np.bincount(of_row)
    draws = np.random.default_rng(0).integers(len(sizes), size=(1000, len(sizes)))
    ours, theirs = (
        np.sqrt(np.bincount(of_row, (each - true)[known] ** 2)[draws].sum(1) / sizes[draws].sum(1))
        for each in (proposed, baseline)
    )
    low, high = np.percentile(ours - theirs, [2.5, 97.5])
    return float(low), float(high)
