"""Builds a classifier's scores, tables and plots. Classes are codes from 0."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import gmean
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

from core.lab.evaluation.cards import group_table
from core.lab.evaluation.metrics import Scores, reliability, reliability_plot
from core.models.card import Plot
from core.result_table import ResultTable

ACCURACY, MACRO_F1, G_MEAN = "Accuracy", "Macro-F1", "G-mean"
SCORES = (ACCURACY, MACRO_F1, "Weighted F1", G_MEAN)


def _by_class(truth: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, ...]:
    """Returns the precision, recall, F1 and size of each class that truly occurs."""
    return precision_recall_fscore_support(truth, guess, labels=np.unique(truth), zero_division=0)


def class_scores(truth: np.ndarray, guess: np.ndarray) -> Scores:
    """Returns each of SCORES. Means are over the classes that truly occur."""
    _, recall, f1, size = _by_class(truth, guess)
    values = accuracy_score(truth, guess), f1.mean(), np.average(f1, weights=size), gmean(recall)
    return dict(zip(SCORES, map(float, values), strict=True))


def score_cells(truth: np.ndarray, guess: np.ndarray) -> list[str]:
    """Returns each of SCORES as text."""
    return [f"{value:.3f}" for value in class_scores(truth, guess).values()]


def leaderboard(title: str, truth: np.ndarray, guesses: Mapping[str, np.ndarray]) -> ResultTable:
    """Returns a row of scores for each model, with the best macro-F1 first."""
    ranked = sorted(guesses, key=lambda name: -class_scores(truth, guesses[name])[MACRO_F1])
    return ResultTable(
        title, ["Model", *SCORES], [[n, *score_cells(truth, guesses[n])] for n in ranked]
    )


def class_table(
    title: str, truth: np.ndarray, guess: np.ndarray, names: Sequence[str]
) -> ResultTable:
    """Returns the size, precision, recall and F1 of each class that occurs."""
    rows = [
        [names[code], f"{size:,.0f}", *(f"{value:.3f}" for value in scores)]
        for code, *scores, size in zip(np.unique(truth), *_by_class(truth, guess), strict=True)
    ]
    return ResultTable(title, ["Class", "Examples", "Precision", "Recall", "F1"], rows)


def subgroup_table(
    title: str, truth: np.ndarray, guess: np.ndarray, groups: Mapping[str, np.ndarray]
) -> ResultTable:
    """Returns a row of scores for each group, which is a mask of rows."""
    columns = ["Examples", *SCORES]
    return group_table(title, columns, groups, lambda rows: score_cells(truth[rows], guess[rows]))


def confusion_plot(title: str, truth: np.ndarray, guess: np.ndarray, names: Sequence[str]) -> Plot:
    """Plots the confusion matrix."""
    counts = confusion_matrix(truth.astype(int), guess, labels=range(len(names))).tolist()
    rows = dict(zip(names, counts, strict=True))
    return Plot(f"{title} (rows are true, columns predicted)", "map", rows, list(names))


def calibration_plot(title: str, truth: np.ndarray, chances: Mapping[str, np.ndarray]) -> Plot:
    """Plots how often each model's first choice is right, by its confidence in it."""
    return reliability_plot(
        title, {name: reliability(p.argmax(1) == truth, p.max(1)) for name, p in chances.items()}
    )
