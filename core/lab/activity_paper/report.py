"""Builds one comparison's tables and plots. `variant` says whether it had calories."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from sklearn.metrics import f1_score

from core.lab.activity_paper.classical import SOFT_VOTING, XGBOOST
from core.lab.activity_paper.comparison import ABLATED, Comparison, Experiment
from core.lab.activity_paper.config import FOLDS
from core.lab.activity_paper.cut_points import CUT_POINTS, by_cut_points
from core.lab.activity_paper.epochs import (
    AGE,
    CLINICAL,
    MALE,
    TIME_OF_DAY,
    TIMES_OF_DAY,
    UNUSED,
    WEEKEND,
    EpochTable,
)
from core.lab.activity_paper.networks import GRU, RNN
from core.lab.activity_paper.splits import well_worn
from core.lab.evaluation import classes
from core.lab.evaluation.cards import importance_plot, seed_table
from core.lab.evaluation.metrics import mean_and_sd
from core.lifelog.levels import LEVEL_LABELS
from core.models.card import Plot
from core.result_table import ResultTable

OLDER = 60
_SHORT = {
    "n_estimators": "trees",
    "learning_rate": "rate",
    "max_depth": "depth",
    "min_samples_split": "split",
    "min_samples_leaf": "leaf",
    "n_neighbors": "neighbours",
    "var_smoothing": "smoothing",
}


def tables(
    setup: Experiment, found: Comparison, others: Mapping[str, np.ndarray], variant: str
) -> list[ResultTable]:
    """Returns the tables, leaderboard first. `others` are test guesses from outside the paper."""
    epochs, truth = setup.epochs, setup.epochs.level[setup.tested]
    guesses = found.models.guesses | dict(others)
    board = classes.leaderboard(f"{len(setup.split.tested)} people not trained on", truth, guesses)
    used, plain = epochs.level != UNUSED, np.zeros_like(found.pooled)
    for training, held in setup.pooled_folds():
        plain[held] = by_cut_points(epochs, training, held)
    levels, pooled = epochs.level[used], {XGBOOST: found.pooled[used], CUT_POINTS: plain[used]}
    everyone = f"All {len(epochs.people)} people, pooled from {FOLDS} folds"
    groups = {name: rows[used] for name, rows in _groups(epochs).items()}
    results = [
        board,
        classes.leaderboard(everyone, levels, pooled),
        _f1_by_level(truth, {row[0]: guesses[row[0]] for row in board.rows}),
        *(
            classes.class_table(f"{n} by level", truth, guesses[n], LEVEL_LABELS)
            for n in (XGBOOST, RNN)
        ),
        classes.subgroup_table("XGBoost by subgroup, pooled", levels, pooled[XGBOOST], groups),
        seed_table(
            "XGBoost across seeds", [classes.class_scores(truth, each) for each in found.by_seed]
        ),
        _settings(found),
    ]
    if found.ablation:
        results.append(_ablation(truth, found.features, found.ablation.guesses, guesses))
    return [replace(each, title=f"{each.title}, {variant}") for each in results]


def plots(setup: Experiment, found: Comparison, variant: str) -> list[Plot]:
    """Returns the confusion matrix, calibration, SHAP importance and learning curves."""
    truth, models = setup.epochs.level[setup.tested], found.models
    chances = {name: models.chances[name] for name in (XGBOOST, SOFT_VOTING, RNN, GRU)}
    curves = {
        name: [list(range(1, len(losses) + 1)), [round(loss, 4) for loss in losses]]
        for name, losses in models.losses.items()
    }
    return [
        classes.confusion_plot(f"XGBoost, {variant}", truth, models.guesses[XGBOOST], LEVEL_LABELS),
        classes.calibration_plot(f"Calibration, {variant}", truth, chances),
        importance_plot(f"What XGBoost uses, {variant}", found.features, found.shap),
        Plot(f"Learning curves, {variant}", "curves", curves, ["Pass", "Loss on held-out people"]),
    ]


def _f1_by_level(truth: np.ndarray, guesses: Mapping[str, np.ndarray]) -> ResultTable:
    present = np.unique(truth)
    rows = [
        [name, *(f"{f1:.3f}" for f1 in f1_score(truth, guess, labels=present, average=None))]
        for name, guess in guesses.items()
    ]
    return ResultTable("F1 by level", ["Model", *(LEVEL_LABELS[level] for level in present)], rows)


def _settings(found: Comparison) -> ResultTable:
    rows = [
        [
            name,
            ", ".join(f"{_SHORT.get(key, key)} {value}" for key, value in choice.settings.items()),
            mean_and_sd(choice.accuracies, ".3f"),
        ]
        for name, choice in found.models.choices.items()
    ]
    return ResultTable(
        "Settings chosen by the search", ["Model", "Settings", "Accuracy in folds"], rows
    )


def _ablation(
    truth: np.ndarray,
    features: list[str],
    without: Mapping[str, np.ndarray],
    whole: Mapping[str, np.ndarray],
) -> ResultTable:
    fewer = len(set(features) - set(CLINICAL.values()))
    rows = [
        [name, str(count), *classes.score_cells(truth, guesses[name])]
        for name in ABLATED
        for count, guesses in ((fewer, without), (len(features), whole))
    ]
    return ResultTable("Clinical ablation", ["Model", "Features", *classes.SCORES], rows)


def _groups(epochs: EpochTable) -> dict[str, np.ndarray]:
    inputs, good = epochs.inputs, np.isin(epochs.person, well_worn(epochs))
    groups = {name: inputs[TIME_OF_DAY] == at for at, name in enumerate(TIMES_OF_DAY)}
    groups |= {"Pass the wear filter": good, "Fail the wear filter": ~good}
    pairs = {WEEKEND: ("Weekdays", "Weekends"), MALE: ("Women", "Men")}
    pairs |= {name: (f"No {name.lower()}", name) for name in CLINICAL.values()}
    for feature, names in pairs.items():
        if feature in inputs:
            groups |= {name: inputs[feature] == at for at, name in enumerate(names)}
    if AGE in inputs:
        age = inputs[AGE]
        groups |= {f"Under {OLDER}": age < OLDER, f"{OLDER} and over": age >= OLDER}
    return {name: np.asarray(rows) for name, rows in groups.items()}
