"""A classifier's scores, tables and plots. Classes are codes from 0."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.lab.evaluation.metrics import Scores, reliability, reliability_plot, shown
from core.models.card import Plot
from core.result_table import ResultTable

SCORES = ("Accuracy", "Macro-F1", "Weighted F1", "G-mean")


def confusion(truth: np.ndarray, guess: np.ndarray, classes: int) -> np.ndarray:
    """A row for each true class."""
    cells = np.bincount(truth.astype(int) * classes + guess, minlength=classes**2)
    return cells.reshape(classes, classes)


def _by_class(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    right, true, said = counts.diagonal(), counts.sum(1), counts.sum(0)
    return right / said.clip(1), right / true.clip(1), 2 * right / (true + said).clip(1)


def class_scores(truth: np.ndarray, guess: np.ndarray) -> Scores:
    """Means are over the classes that truly occur."""
    counts = confusion(truth, guess, int(max(truth.max(), guess.max())) + 1)
    _, recall, f1 = _by_class(counts)
    size = counts.sum(1)
    values = (
        counts.trace() / size.sum(),
        f1[size > 0].mean(),
        f1 @ size / size.sum(),
        recall[size > 0].prod() ** (1 / (size > 0).sum()),
    )
    return dict(zip(SCORES, map(float, values), strict=True))


def score_cells(truth: np.ndarray, guess: np.ndarray) -> list[str]:
    return [f"{value:.3f}" for value in class_scores(truth, guess).values()]


def leaderboard(title: str, truth: np.ndarray, guesses: Mapping[str, np.ndarray]) -> ResultTable:
    """The best macro-F1 first."""
    ranked = sorted(guesses, key=lambda name: -class_scores(truth, guesses[name])["Macro-F1"])
    return ResultTable(
        title, ["Model", *SCORES], [[n, *score_cells(truth, guesses[n])] for n in ranked]
    )


def class_table(
    title: str, truth: np.ndarray, guess: np.ndarray, names: Sequence[str]
) -> ResultTable:
    counts = confusion(truth, guess, len(names))
    return ResultTable(
        title,
        ["Class", "Examples", "Precision", "Recall", "F1"],
        [
            [name, f"{size:,}", *(f"{value:.3f}" for value in scores)]
            for name, size, *scores in zip(names, counts.sum(1), *_by_class(counts), strict=True)
            if size
        ],
    )


def subgroup_table(
    title: str, truth: np.ndarray, guess: np.ndarray, groups: Mapping[str, np.ndarray]
) -> ResultTable:
    """Each group is a mask of rows."""
    return ResultTable(
        title,
        ["Group", "Examples", *SCORES],
        [
            [name, f"{rows.sum():,}", *score_cells(truth[rows], guess[rows])]
            for name, rows in groups.items()
            if rows.any()
        ],
    )


def confusion_plot(title: str, truth: np.ndarray, guess: np.ndarray, names: Sequence[str]) -> Plot:
    counts = confusion(truth, guess, len(names)).tolist()
    return Plot(
        f"{title} (rows are true, columns predicted)",
        "map",
        dict(zip(names, counts, strict=True)),
        list(names),
    )


def calibration_plot(title: str, truth: np.ndarray, chances: Mapping[str, np.ndarray]) -> Plot:
    """How often each model's first choice is right, by its confidence in it."""
    return reliability_plot(
        title, {name: reliability(p.argmax(1) == truth, p.max(1)) for name, p in chances.items()}
    )


def importance_plot(title: str, names: Sequence[str], values: np.ndarray, most: int = 15) -> Plot:
    """From SHAP values as [row, feature], or [row, feature, class]."""
    means = np.abs(values).reshape(len(values), len(names), -1).mean(axis=(0, 2))
    order = np.argsort(-means, kind="stable")[:most]
    return Plot(
        title,
        "bars",
        {"Mean absolute SHAP value": [round(float(means[at]), 4) for at in order]},
        [names[at] for at in order],
    )


def seed_table(title: str, runs: Sequence[Scores]) -> ResultTable:
    """The spread of each score over repeats of a training."""
    rows = []
    for name in runs[0]:
        values = np.array([run[name] for run in runs])
        spread = values.std(ddof=1) if len(values) > 1 else np.nan
        cells = values.mean(), spread, values.min(), values.max()
        rows.append([name, str(len(values)), *(shown(float(cell), ".3f") for cell in cells)])
    return ResultTable(title, ["Score", "Seeds", "Mean", "SD", "Lowest", "Highest"], rows)
