"""Compares models over repeated runs, paired by seed."""

import math

import numpy as np
from scipy.stats import wilcoxon

from core.lab.evaluation.metrics import Scores, as_text, mean_and_sd
from core.result_table import ResultTable

Runs = dict[str, list[Scores]]  # by model, a score a seed
PERCENTAGES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}


def values_of(runs: list[Scores], name: str) -> np.ndarray:
    """Returns one score from each run."""
    return np.array([each[name] for each in runs])


def wilcoxon_p(one: np.ndarray, other: np.ndarray) -> float:
    """Returns the two-sided p-value. Ten pairs cannot give less than 2 / 1024."""
    if np.isnan(one - other).any():
        return math.nan
    return float(wilcoxon(one, other).pvalue) if (one != other).any() else 1


def score_table(title: str, runs: Runs, unit: str) -> ResultTable:
    """Returns each model's mean and SD of each score, with the best F1 first."""
    rows = []
    for model in sorted(runs, key=lambda model: -values_of(runs[model], "f1").mean()):
        scores = [100 * values_of(runs[model], name) for name in PERCENTAGES]
        scores.append(values_of(runs[model], "mae"))
        rows.append([model, *(mean_and_sd(values, ".2f") for values in scores)])
    percentages = (f"{label}, %" for label in PERCENTAGES.values())
    return ResultTable(title, ["Model", *percentages, f"MAE, {unit}"], rows)


def wilcoxon_table(title: str, runs: Runs, ours: str, unit: str) -> ResultTable:
    """Tests `ours` against each other model.

    The difference is beside each p, because a significant result may be a loss.
    """

    def cells(model: str, name: str, scale: float) -> list[str]:
        one, other = values_of(runs[ours], name), values_of(runs[model], name)
        difference = scale * (one - other).mean()
        return [as_text(difference, "+.2f"), as_text(wilcoxon_p(one, other), ".3f")]

    return ResultTable(
        title,
        ["Against", "F1 difference, points", "p for F1", f"MAE difference, {unit}", "p for MAE"],
        [[m, *cells(m, "f1", 100), *cells(m, "mae", 1)] for m in runs if m != ours],
    )
