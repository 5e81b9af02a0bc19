"""Fits the paper's twelve classical algorithms, and runs its randomised search."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import xgboost
from sklearn import ensemble
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import ParameterGrid
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from core.lab.activity_paper.config import (
    FOLDS,
    NO_LIMIT,
    ComparisonConfig,
    run_with_progress,
    subsample,
)
from core.lab.activity_paper.splits import folds
from core.lab.run import Run
from core.lifelog.levels import Level

XGBOOST, HARD_VOTING, SOFT_VOTING = "XGBoost", "Hard voting", "Soft voting"
GRADIENT_BOOSTING, RANDOM_FOREST = "Gradient boosting", "Random forest"
VOTERS = (XGBOOST, GRADIENT_BOOSTING, RANDOM_FOREST)  # the paper does not name its own
SLOW_ROWS = 20_000  # for SVM and KNN, whose time grows faster than their rows
Parameters = dict[str, Any]


@dataclass(frozen=True)
class Algorithm:
    """Describes an algorithm, and the settings to search."""

    make: Callable[..., Any] | None  # None for XGBoost, which is not fitted through scikit-learn
    space: dict[str, list[Any]]  # each list begins with the paper's best value
    seconds: float  # for 10,000 rows on one core; only to pace the progress bar
    most_rows: int = NO_LIMIT

    @property
    def published(self) -> Parameters:
        """Returns the paper's best settings."""
        return {name: values[0] for name, values in self.space.items()}


_BOOSTING: dict[str, list[Any]] = {
    "n_estimators": [200, 50, 100, 150],
    "learning_rate": [0.1, 0.01, 0.05, 0.2],
    "max_depth": [5, 3, 4, 6, 7],
    "subsample": [0.9, 0.8, 1.0],
}
_TREE = {"max_depth": [20, 10, 30], "min_samples_split": [5, 2, 10], "min_samples_leaf": [2, 1, 4]}
ALGORITHMS = {
    XGBOOST: Algorithm(None, _BOOSTING, 1.0),
    GRADIENT_BOOSTING: Algorithm(ensemble.GradientBoostingClassifier, _BOOSTING, 13),
    RANDOM_FOREST: Algorithm(
        ensemble.RandomForestClassifier, {"n_estimators": [200, 50, 100, 300], **_TREE}, 1.8
    ),
    "Extra trees": Algorithm(
        ensemble.ExtraTreesClassifier,
        {
            "n_estimators": [100, 50, 200, 300],
            "max_depth": [30, 10, 20],
            "min_samples_leaf": [4, 1, 2],
        },
        0.6,
    ),
    "Decision tree": Algorithm(DecisionTreeClassifier, _TREE, 0.03),
    "AdaBoost": Algorithm(
        ensemble.AdaBoostClassifier,
        {"n_estimators": [100, 50, 150, 200], "learning_rate": [0.1, 0.01, 0.05, 0.5, 1.0]},
        0.6,
    ),
    "SVM": Algorithm(
        SVC,
        {"C": [10, 0.1, 1, 100], "gamma": [0.01, "scale", "auto", 0.001, 0.1, 1]},
        0.6,
        SLOW_ROWS,
    ),
    "KNN": Algorithm(
        KNeighborsClassifier,
        {
            "n_neighbors": [5, 3, 7, 11, 15],
            "weights": ["distance", "uniform"],
            "metric": ["euclidean", "manhattan"],
        },
        0.1,
        SLOW_ROWS,
    ),
    "Logistic regression": Algorithm(
        partial(LogisticRegression, max_iter=1000), {"C": [1.0, 0.01, 0.1, 10, 100]}, 0.1
    ),
    "Naive Bayes": Algorithm(GaussianNB, {"var_smoothing": [1e-9, 1e-8, 1e-7, 1e-6, 1e-5]}, 0.02),
}


@dataclass(frozen=True)
class FeatureTable:
    """Holds the table that algorithms are fitted on, a set of rows at a time."""

    inputs: np.ndarray
    level: np.ndarray
    config: ComparisonConfig
    device: str  # XGBoost's

    def fit(self, name: str, settings: Parameters, rows: np.ndarray, seed: int) -> Any:
        """Returns the named algorithm, fitted to these rows."""
        algorithm = ALGORITHMS[name]
        rows = subsample(algorithm.most_rows, rows, seed)
        inputs, level, settings = self.inputs[rows], self.level[rows], dict(settings)
        if "n_estimators" in settings:
            settings["n_estimators"] = min(settings["n_estimators"], self.config.trees)
        if algorithm.make is None:
            rounds = settings.pop("n_estimators")
            settings |= {"objective": "multi:softprob", "num_class": len(Level), "nthread": 1}
            settings |= {"seed": seed, "device": self.device}
            return xgboost.train(settings, xgboost.DMatrix(inputs, level, nthread=1), rounds)
        # A fold may hold one level only, which some of these refuse.
        model = algorithm.make(**settings) if np.ptp(level) else DummyClassifier()
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        return make_pipeline(StandardScaler(), model).fit(inputs, level)

    def predict(self, model: Any, rows: np.ndarray) -> np.ndarray:
        """Returns a probability for each level, even one never seen. An SVM gives 0 or 1."""
        if isinstance(model, xgboost.Booster):
            return model.predict(xgboost.DMatrix(self.inputs[rows], nthread=1))
        if not hasattr(model, "predict_proba"):
            return one_hot(model.predict(self.inputs[rows]))
        return model.predict_proba(self.inputs[rows]) @ one_hot(model.classes_)

    def fit_predict(
        self, name: str, settings: Parameters, training: np.ndarray, tested: np.ndarray, seed: int
    ) -> np.ndarray:
        """Fits to the `training` rows, and returns the probabilities for the `tested` rows."""
        return self.predict(self.fit(name, settings, training, seed), tested)


@dataclass(frozen=True)
class SearchResult:
    """Holds the settings that a search chose."""

    settings: Parameters
    accuracies: np.ndarray  # by fold


def search(
    table: FeatureTable, name: str, rows: np.ndarray, person: np.ndarray, run: Run
) -> SearchResult:
    """Chooses settings by accuracy, as the paper does. Its own best settings are the first draw."""
    published = ALGORITHMS[name].published
    others = [each for each in ParameterGrid(ALGORITHMS[name].space) if each != published]
    order = np.random.default_rng(run.seed).permutation(len(others))
    draws = [published, *(others[at] for at in order)][: table.config.draws]
    most = table.config.search_rows
    parts = [
        [subsample(most, rows[np.isin(person[rows], side)], run.seed) for side in fold]
        for fold in folds(np.unique(person[rows]), run.seed)
    ]
    accuracy = np.zeros((len(draws), len(parts)))
    for draw, fold in np.ndindex(accuracy.shape):
        training, held = parts[fold]
        work = partial(table.fit_predict, name, draws[draw], training, held, run.seed)
        chances = run_with_progress(work, run, (draw + fold / FOLDS) / len(draws), f"Tuning {name}")
        accuracy[draw, fold] = accuracy_score(table.level[held], chances.argmax(1))
    best = int(accuracy.mean(1).argmax())
    return SearchResult({key: draws[best][key] for key in published}, accuracy[best])


def votes(chances: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Returns the hard and soft votes' probabilities. A tied hard vote goes to the lower level."""
    return {
        HARD_VOTING: np.mean([one_hot(chances[name].argmax(1)) for name in VOTERS], axis=0),
        SOFT_VOTING: np.mean([chances[name] for name in VOTERS], axis=0),
    }


def one_hot(levels: np.ndarray) -> np.ndarray:
    """Returns a probability of 1 for each row's level."""
    return np.eye(len(Level), dtype=np.float32)[levels]
