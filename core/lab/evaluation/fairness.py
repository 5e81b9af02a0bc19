"""Gaps between groups (Hardt et al. 2016), and three ways to narrow them."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from core.lab.evaluation.metrics import with_interval
from core.lab.evaluation.task import Rows
from core.result_table import ResultTable


def rates(happened: np.ndarray, flagged: np.ndarray) -> tuple[float, float]:
    """The true and false positive rates."""
    true, false = _rates(happened, flagged, np.zeros(len(happened), int))[0]
    return float(true), float(false)


def _rates(happened: np.ndarray, flagged: np.ndarray, code: np.ndarray) -> np.ndarray:
    cell, cells = 2 * code + (happened == 0), 2 * (code.max() + 1)
    with np.errstate(invalid="ignore"):
        return (np.bincount(cell, flagged, cells) / np.bincount(cell, None, cells)).reshape(-1, 2)


def gaps(happened: np.ndarray, flagged: np.ndarray, group: np.ndarray) -> tuple[float, float]:
    """Equal opportunity: the range of the groups' true positive rates. Equalised odds: the larger
    of that and the range of their false positive rates. NaN without two groups to compare."""
    by_group = _rates(happened, flagged, pd.factorize(group, use_na_sentinel=False)[0])
    true, false = (
        float(np.ptp(known)) if len(known := rate[~np.isnan(rate)]) > 1 else math.nan
        for rate in by_group.T
    )
    return true, float(np.maximum(true, false))


def gap_table(
    title: str, happened: np.ndarray, flagged: np.ndarray, groupings: dict[str, np.ndarray]
) -> ResultTable:
    """A range cannot be negative, so chance alone keeps its interval above zero."""

    def cell(code: np.ndarray, which: int) -> str:
        return with_interval(
            lambda rows: 100 * gaps(happened[rows], flagged[rows], code[rows])[which],
            len(code),
            ".1f",
        )

    codes = {name: pd.factorize(group)[0] for name, group in groupings.items()}
    return ResultTable(
        title,
        ["By", "Equal-opportunity gap, points (95% CI)", "Equalised-odds gap, points (95% CI)"],
        [[name, cell(code, 0), cell(code, 1)] for name, code in codes.items()],
    )


def reweighted(rows: Rows, group: np.ndarray) -> Rows:
    """Every group weighs the same in the loss."""
    _, code, counts = np.unique(group, return_inverse=True, return_counts=True)
    return replace(rows, weight=(counts.mean() / counts[code]).astype(np.float32))


def undersampled(group: np.ndarray, seed: int) -> np.ndarray:
    """Row numbers that leave every group the size of the smallest."""
    rng = np.random.default_rng(seed)
    names, counts = np.unique(group, return_counts=True)
    kept = [rng.permutation(np.flatnonzero(group == name))[: counts.min()] for name in names]
    return np.sort(np.concatenate(kept))


def equalising_cuts(
    happened: np.ndarray, risk: np.ndarray, group: np.ndarray, cut: float
) -> dict[str, float]:
    """For each group, the cut whose two error rates are nearest everyone's at `cut`.
    Give it rows that are not the test's."""
    wanted = np.array(rates(happened, risk >= cut))
    # Nearest first, so that a tie moves the cut least.
    tried = sorted([cut, *np.linspace(0.01, 0.99, 99).tolist()], key=lambda each: abs(each - cut))

    def best(rows: np.ndarray) -> float:
        found = np.array([rates(happened[rows], risk[rows] >= each) for each in tried])
        return tried[np.nansum((found - wanted) ** 2, axis=1).argmin()]

    return {str(name): best(group == name) for name in np.unique(group)}
