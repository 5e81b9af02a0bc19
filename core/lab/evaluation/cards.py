"""Builds the tables, plots and fingerprints that every model's card has."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.lab.evaluation.metrics import Scores, as_text
from core.lab.run import Run
from core.models.card import Plot, fingerprint
from core.models.trained import TrainedModel
from core.result_table import ResultTable

FINGERPRINTS = 64
ScoreTexts = Mapping[str, str]  # formatted scores, by name


def with_curves(run: Run, title: str, across: str, loss: str) -> tuple[Run, Plot]:
    """Returns a run and a plot, which fills with whatever that run draws live."""
    plot = Plot(title, "curves", {}, [across, loss])

    def curve(name: str, step: float, value: float) -> None:
        add_point(plot, name, step, value)
        run.curve(name, step, value)

    return replace(run, curve=curve), plot


def add_point(plot: Plot, name: str, step: float, value: float) -> None:
    """Adds a point to one of a plot's curves, to four significant figures."""
    steps, values = plot.series.setdefault(name, [[], []])
    steps.append(step)
    values.append(float(f"{value:.4g}"))


def fingerprints(rows: np.ndarray) -> list[str]:
    """Returns the lowest few of the rows' fingerprints, to recognise the data again.

    Two sets that share many rows keep some of the same ones.
    """
    alike = np.nan_to_num(rows.astype("<f4"), nan=-1)
    return sorted({fingerprint(row.tobytes()) for row in alike})[:FINGERPRINTS]


def formatted(scores: Scores, form: str = ".3f") -> ScoreTexts:
    """Returns each score as text."""
    return {name: as_text(value, form) for name, value in scores.items()}


def rival_tables(
    run: Run,
    seen: Collection[str],
    people: str,
    ours: ScoreTexts,
    score: Callable[[TrainedModel], ScoreTexts],
) -> dict[str, ResultTable]:
    """Returns a card's `beside`: the new model's scores next to those of each model in use.

    `score` gives a rival's scores on the same held-out people, and decides which rows are shown.
    `people` describes them, and `seen` has their fingerprints.
    """
    tables = {}
    for rival in run.rivals:
        title = f"On the same {people}"
        if set(seen) & set(rival.card.seen):
            title += ". The model in use was trained on some of them, which flatters its scores"
        rows = [[name, ours[name], theirs] for name, theirs in score(rival).items()]
        columns = ["Score", "This model", f"Version {rival.version}"]
        tables[rival.version] = ResultTable(title, columns, rows)
    return tables


def group_table(
    title: str,
    columns: list[str],
    groups: Mapping[str, np.ndarray],
    cells: Callable[[np.ndarray], list[str]],
) -> ResultTable:
    """Returns a row for each group that has members: its size, and then its `cells`.

    Each group is a mask of rows. The first of `columns` heads the sizes.
    """
    rows = [[name, f"{mask.sum():,}", *cells(mask)] for name, mask in groups.items() if mask.any()]
    return ResultTable(title, ["Group", *columns], rows)


def seed_table(title: str, runs: Sequence[Scores], repeats: str = "Seeds") -> ResultTable:
    """Returns the spread of each score over repeats of a training. `repeats` heads their count."""
    rows = []
    for name in runs[0]:
        values = np.array([run[name] for run in runs])
        spread = values.std(ddof=1) if len(values) > 1 else np.nan
        cells = values.mean(), spread, values.min(), values.max()
        rows.append([name, str(len(values)), *(as_text(float(cell), ".3f") for cell in cells)])
    return ResultTable(title, ["Score", repeats, "Mean", "SD", "Lowest", "Highest"], rows)


def importance_plot(title: str, names: Sequence[str], values: np.ndarray, most: int = 15) -> Plot:
    """Plots the largest mean SHAP values, given as [row, feature] or [row, feature, class]."""
    means = np.abs(values).reshape(len(values), len(names), -1).mean(axis=(0, 2))
    order = np.argsort(-means, kind="stable")[:most]
    series = {"Mean absolute SHAP value": [round(float(means[at]), 4) for at in order]}
    return Plot(title, "bars", series, [names[at] for at in order])
