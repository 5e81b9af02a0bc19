"""The paper's twelve classical algorithms, and its randomised search."""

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

from core.lab.activity_paper.effort import EVERY, FOLDS, Effort, at_most, patiently
from core.lab.activity_paper.people import folds
from core.lab.run import Run
from core.lifelog.levels import Level

XGBOOST, HARD_VOTING, SOFT_VOTING = "XGBoost", "Hard voting", "Soft voting"
GRADIENT_BOOSTING, RANDOM_FOREST = "Gradient boosting", "Random forest"
VOTERS = (XGBOOST, GRADIENT_BOOSTING, RANDOM_FOREST)  # the paper does not name its own
SLOW_ROWS = 20_000  # for SVM and KNN, whose time grows faster than their rows
Settings = dict[str, Any]


@dataclass(frozen=True)
class Algorithm:
    make: Callable[..., Any] | None  # None for XGBoost, which is not fitted through scikit-learn
    space: dict[str, list[Any]]  # each list begins with the paper's best value
    seconds: float  # for 10,000 rows on one core; only to pace the progress bar
    most_rows: int = EVERY

    @property
    def published(self) -> Settings:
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
class Bench:
    """The table that algorithms are fitted on, a set of rows at a time."""

    inputs: np.ndarray
    level: np.ndarray
    effort: Effort
    device: str  # XGBoost's

    def fit(self, name: str, settings: Settings, rows: np.ndarray, seed: int) -> Any:
        algorithm = ALGORITHMS[name]
        rows = at_most(algorithm.most_rows, rows, seed)
        inputs, level, settings = self.inputs[rows], self.level[rows], dict(settings)
        if "n_estimators" in settings:
            settings["n_estimators"] = min(settings["n_estimators"], self.effort.trees)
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

    def chances(self, model: Any, rows: np.ndarray) -> np.ndarray:
        """A column for each level, even one that the model never saw. An SVM gives 0 or 1."""
        if isinstance(model, xgboost.Booster):
            return model.predict(xgboost.DMatrix(self.inputs[rows], nthread=1))
        if not hasattr(model, "predict_proba"):
            return certain(model.predict(self.inputs[rows]))
        return model.predict_proba(self.inputs[rows]) @ certain(model.classes_)

    def tried(
        self, name: str, settings: Settings, training: np.ndarray, tested: np.ndarray, seed: int
    ) -> np.ndarray:
        return self.chances(self.fit(name, settings, training, seed), tested)


@dataclass(frozen=True)
class Choice:
    settings: Settings
    accuracies: np.ndarray  # by fold


def search(bench: Bench, name: str, rows: np.ndarray, person: np.ndarray, run: Run) -> Choice:
    """By accuracy, as in the paper, whose own best settings are the first draw."""
    published = ALGORITHMS[name].published
    others = [each for each in ParameterGrid(ALGORITHMS[name].space) if each != published]
    order = np.random.default_rng(run.seed).permutation(len(others))
    draws = [published, *(others[at] for at in order)][: bench.effort.draws]
    most = bench.effort.search_rows
    parts = [
        [at_most(most, rows[np.isin(person[rows], side)], run.seed) for side in fold]
        for fold in folds(np.unique(person[rows]), run.seed)
    ]
    accuracy = np.zeros((len(draws), len(parts)))
    for draw, fold in np.ndindex(accuracy.shape):
        training, held = parts[fold]
        work = partial(bench.tried, name, draws[draw], training, held, run.seed)
        chances = patiently(work, run, (draw + fold / FOLDS) / len(draws), f"Tuning {name}")
        accuracy[draw, fold] = accuracy_score(bench.level[held], chances.argmax(1))
    best = int(accuracy.mean(1).argmax())
    return Choice({key: draws[best][key] for key in published}, accuracy[best])


def votes(chances: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A tied hard vote goes to the lower level."""
    return {
        HARD_VOTING: np.mean([certain(chances[name].argmax(1)) for name in VOTERS], axis=0),
        SOFT_VOTING: np.mean([chances[name] for name in VOTERS], axis=0),
    }


def certain(levels: np.ndarray) -> np.ndarray:
    return np.eye(len(Level), dtype=np.float32)[levels]
