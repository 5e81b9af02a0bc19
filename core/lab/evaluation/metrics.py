"""Scores, their intervals, and the reliability diagram."""

import math
from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import precision_recall_fscore_support

from core.lab.evaluation.task import Answers, Rows
from core.models.card import Plot

DRAWS = 200
NOT_KNOWN = "n/a"
Scores = dict[str, float]


def score(rows: Rows, answers: Answers) -> Scores:
    """Precision, recall and F1 are macro means. A target that no row has scores NaN."""
    scores = dict.fromkeys(("accuracy", "precision", "recall", "f1", "mae", "r2"), math.nan)
    if (known := rows.has_label).any():
        label, given = rows.label[known].astype(int), answers.probabilities[known].argmax(1)
        macro = precision_recall_fscore_support(label, given, average="macro", zero_division=0)
        scores |= {"accuracy": (label == given).mean()}
        scores |= zip(("precision", "recall", "f1"), macro[:3], strict=True)
    if (known := rows.has_amount).any():
        error, spread = answers.amount[known] - rows.amount[known], rows.amount[known].var()
        scores["mae"] = np.abs(error).mean()
        scores["r2"] = 1 - (error**2).mean() / spread if spread else math.nan
    return {name: float(value) for name, value in scores.items()}


def auc(happened: np.ndarray, risk: np.ndarray) -> float:
    """From ranks, which is quick enough to bootstrap. NaN unless both outcomes occur."""
    events = int(happened.sum())
    pairs = events * (len(happened) - events)
    wins = rankdata(risk)[happened == 1].sum() - events * (events + 1) / 2
    return float(wins / pairs) if pairs else math.nan


def interval(statistic: Callable[[np.ndarray], float], people: int) -> tuple[float, float]:
    """95%, by the bootstrap. `statistic` is given row numbers, and a row must be a person."""
    rng = np.random.default_rng(0)
    values = np.array([statistic(rng.integers(people, size=people)) for _ in range(DRAWS)])
    if np.isnan(values).all():
        return math.nan, math.nan
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def shown(value: float, form: str) -> str:
    return NOT_KNOWN if math.isnan(value) else format(value, form)


def with_interval(statistic: Callable[[np.ndarray], float], people: int, form: str) -> str:
    if math.isnan(value := statistic(np.arange(people))):
        return NOT_KNOWN
    low, high = interval(statistic, people)
    return f"{value:{form}} ({shown(low, form)}-{shown(high, form)})"


def reliability(
    happened: np.ndarray, risk: np.ndarray, bins: int = 10, equal_counts: bool = False
) -> list[list[float]]:
    """Mean predicted and observed shares, by bin. Rare outcomes need bins of equal counts."""
    cuts = np.linspace(0, 1, bins + 1)[1:-1]
    which = np.searchsorted(np.quantile(risk, cuts) if equal_counts else cuts, risk, "right")
    return [
        [round(float(values[which == each].mean()), 4) for each in np.unique(which)]
        for values in (risk, happened)
    ]


def reliability_plot(title: str, curves: dict[str, list[list[float]]]) -> Plot:
    return Plot(title, "lines", dict(curves), ["Predicted probability", "Observed share"])
