"""Measures gaps between groups (Hardt et al. 2016), and offers three ways to narrow them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.utils.class_weight import compute_sample_weight

from core.lab.evaluation.metrics import with_interval
from core.lab.evaluation.task import Rows
from core.result_table import ResultTable

NO_RACE = "Race not recorded"
RACES = {
    "mexican_american": "Mexican American",
    "other_hispanic": "Other Hispanic",
    "nh_white": "Non-Hispanic White",
    "nh_black": "Non-Hispanic Black",
    "other": "Other race",
}


def sex_names(sex: pd.Series) -> np.ndarray:
    """Returns the survey's codes for sex in words."""
    return np.where(sex == 1, "Men", "Women")


def race_names(race: pd.Series) -> np.ndarray:
    """Returns the survey's codes for race in words."""
    return np.array([RACES.get(each, each) for each in race.fillna(NO_RACE)], str)


def rates(happened: np.ndarray, flagged: np.ndarray) -> tuple[float, float]:
    """Returns the true and false positive rates."""
    true, false = _rates(happened, flagged, np.zeros(len(happened), int))[0]
    return float(true), float(false)


def _rates(happened: np.ndarray, flagged: np.ndarray, code: np.ndarray) -> np.ndarray:
    cell, cells = 2 * code + (happened == 0), 2 * (code.max() + 1)
    with np.errstate(invalid="ignore"):
        return (np.bincount(cell, flagged, cells) / np.bincount(cell, None, cells)).reshape(-1, 2)


def gaps(happened: np.ndarray, flagged: np.ndarray, group: np.ndarray) -> tuple[float, float]:
    """Returns the equal-opportunity and equalised-odds gaps, or NaN without two groups to compare.

    The first is the range of the groups' true positive rates. The second is the larger of that and
    the range of their false positive rates.
    """
    by_group = _rates(happened, flagged, pd.factorize(group, use_na_sentinel=False)[0])
    true, false = (
        float(np.ptp(known)) if len(known := rate[~np.isnan(rate)]) > 1 else math.nan
        for rate in by_group.T
    )
    return true, float(np.maximum(true, false))


def gap_cells(happened: np.ndarray, flagged: np.ndarray, group: np.ndarray) -> list[str]:
    """Returns both gaps in points, with their intervals.

    A range cannot be negative, so chance alone keeps its interval above zero.
    """
    code = pd.factorize(group)[0]

    def gap(which: int, rows: np.ndarray) -> float:
        return 100 * gaps(happened[rows], flagged[rows], code[rows])[which]

    return [with_interval(partial(gap, which), len(code), ".1f") for which in (0, 1)]


def gap_table(
    title: str, happened: np.ndarray, flagged: np.ndarray, groupings: dict[str, np.ndarray]
) -> ResultTable:
    """Returns a row of gaps for each way of grouping the people."""
    return ResultTable(
        title,
        ["By", "Equal-opportunity gap, points (95% CI)", "Equalised-odds gap, points (95% CI)"],
        [[name, *gap_cells(happened, flagged, group)] for name, group in groupings.items()],
    )


def reweighted(rows: Rows, group: np.ndarray) -> Rows:
    """Returns the rows weighted so that every group weighs the same in the loss."""
    return replace(rows, weight=compute_sample_weight("balanced", group).astype(np.float32))


def undersampled(group: np.ndarray, seed: int) -> np.ndarray:
    """Returns row numbers that leave every group the size of the smallest."""
    rng = np.random.default_rng(seed)
    names, counts = np.unique(group, return_counts=True)
    kept = [rng.permutation(np.flatnonzero(group == name))[: counts.min()] for name in names]
    return np.sort(np.concatenate(kept))


def equalising_cuts(
    happened: np.ndarray, risk: np.ndarray, group: np.ndarray, cut: float
) -> dict[str, float]:
    """Returns for each group the cut whose two error rates are nearest everyone's at `cut`.

    Give it rows that are not the test's.
    """
    wanted = np.array(rates(happened, risk >= cut))
    # Nearest first, so that a tie moves the cut least.
    tried = sorted([cut, *np.linspace(0.01, 0.99, 99).tolist()], key=lambda each: abs(each - cut))

    def best(rows: np.ndarray) -> float:
        found = np.array([rates(happened[rows], risk[rows] >= each) for each in tried])
        return tried[np.nansum((found - wanted) ** 2, axis=1).argmin()]

    return {str(name): best(group == name) for name in np.unique(group)}
