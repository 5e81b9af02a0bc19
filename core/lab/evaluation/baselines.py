"""Fits the risk paper's six baselines, at the sizes it gives and without its grid search."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from torch import Tensor, nn

from core.lab.evaluation.networks import Build, Schedule, fit_network
from core.lab.evaluation.task import FitFunction, LearningTask, Predict, Predictions, Rows
from core.lab.run import Watch, unwatched

WIDTH = 32  # of the CNN and the LSTMs, which the paper does not size


def mlp(shape: tuple[int, int], outputs: int) -> nn.Module:
    """Returns a perceptron with three hidden layers."""
    layers: list[nn.Module] = [nn.Flatten()]
    for before in (shape[0] * shape[1], 128, 128):
        layers += [nn.Linear(before, 128), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(128, outputs))


class FeatureCNN(nn.Module):
    """Slides along the features in their listed order."""

    def __init__(self, shape: tuple[int, int], outputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv1d(shape[1], WIDTH, 3, padding=1), nn.ReLU()),
            *(nn.Conv1d(WIDTH, WIDTH, 3, padding=1), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(shape[0] * WIDTH, outputs)),
        )

    def forward(self, encoded: Tensor) -> Tensor:
        return self.layers(encoded.transpose(1, 2))


class FeatureLSTM(nn.Module):
    """Reads the features as a sequence, and answers from each direction's last state."""

    def __init__(self, shape: tuple[int, int], outputs: int, both_ways: bool = False) -> None:
        super().__init__()
        self.lstm = nn.LSTM(shape[1], WIDTH, batch_first=True, bidirectional=both_ways)
        self.head = nn.Linear(2 * WIDTH if both_ways else WIDTH, outputs)

    def forward(self, encoded: Tensor) -> Tensor:
        _, (last, _) = self.lstm(encoded)
        return self.head(last.transpose(0, 1).flatten(1))


def commonest_and_mean(task: LearningTask, seed: int, watch: Watch = unwatched) -> Predict:
    """Fits class shares and a mean amount, to show what can be scored without the inputs."""
    rows = task.training
    counts = np.bincount(rows.label[rows.has_label].astype(int), minlength=task.classes)
    shares = counts / max(counts.sum(), 1)
    mean = rows.amount[rows.has_amount].mean() if rows.has_amount.any() else np.nan
    return lambda inputs: Predictions(np.tile(shares, (len(inputs), 1)), np.full(len(inputs), mean))


def random_forest(
    task: LearningTask, seed: int, watch: Watch = unwatched, least_leaf: int = 1
) -> Predict:
    """Fits a forest for each target. `least_leaf` is the fewest rows in a leaf."""

    def fit(kind: Any, target: str) -> Any:
        forest = kind(100, max_depth=10, min_samples_leaf=least_leaf, random_state=seed, n_jobs=1)
        return forest.fit(*_known(task.training, target))

    return _fit_each_target(task, fit, RandomForestClassifier, RandomForestRegressor)


def boosted_trees(task: LearningTask, seed: int, watch: Watch = unwatched) -> Predict:
    """Fits XGBoost for each target, stopping early."""
    import xgboost

    def fit(kind: Any, target: str) -> Any:
        inputs, wanted, weight = _known(task.training, target)
        trees = kind(
            n_estimators=100,
            learning_rate=0.1,
            early_stopping_rounds=20,
            random_state=seed,
            n_jobs=1,
            device=task.tree_device,
        )
        stopping = [_known(task.stopping, target)[:2]]
        trees.fit(inputs, wanted, sample_weight=weight, eval_set=stopping, verbose=False)
        return trees.set_params(device="cpu")  # where the few rows to predict are

    return _fit_each_target(task, fit, xgboost.XGBClassifier, xgboost.XGBRegressor)


class Baseline(NamedTuple):
    """Describes a model to compare with."""

    fit: FitFunction
    cost: float  # its measured time, in epochs of the attention network
    epochs: int = 1  # more only for a network, which reports each one's loss


def baselines(schedule: Schedule) -> dict[str, Baseline]:
    """Returns each baseline by name, with the networks trained to `schedule`."""

    def network(build: Build, cost: float) -> Baseline:
        epochs = schedule.epochs
        return Baseline(partial(fit_network, build, schedule), cost * epochs, epochs)

    return {
        "Random forest": Baseline(random_forest, 3.2),
        "XGBoost": Baseline(boosted_trees, 0.7),
        "MLP": network(mlp, 0.3),
        "1-D CNN": network(FeatureCNN, 0.43),
        "LSTM": network(FeatureLSTM, 0.53),
        "BiLSTM": network(partial(FeatureLSTM, both_ways=True), 0.9),
        "Commonest class, mean amount": Baseline(commonest_and_mean, 0),
    }


def _known(rows: Rows, target: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    known = ~np.isnan(values := getattr(rows, target))
    return rows.inputs[known], values[known], rows.weight[known]


def _fit_each_target(
    task: LearningTask, fit: Callable[[Any, str], Any], classifier: Any, regressor: Any
) -> Predict:
    """Fits a model for each target, because trees have no joint loss."""
    classes = fit(classifier, "label") if task.training.has_label.any() else None
    amounts = fit(regressor, "amount") if task.training.has_amount.any() else None

    def predict(inputs: np.ndarray) -> Predictions:
        probabilities = np.zeros((len(inputs), task.classes))
        if classes is not None:
            probabilities[:, classes.classes_.astype(int)] = classes.predict_proba(inputs)
        amount = np.full(len(inputs), np.nan) if amounts is None else amounts.predict(inputs)
        return Predictions(probabilities, amount)

    return predict
