"""Boosted trees: loading, saving and SHAP values. xgboost and shap are slow to import."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core.models.device import FEW_ROWS, device_for, tree_device

if TYPE_CHECKING:
    import xgboost

WATCH_EVERY = 5  # rounds
_NODE_COLUMNS = {
    "split_indices": "i4",
    "split_conditions": "f4",
    "left_children": "i4",
    "right_children": "i4",
    "default_left": "?",
}


@dataclass(frozen=True)
class Contribution:
    feature: str
    label: str  # in clinical words, with the value and its unit
    value: float


class Trees:
    """A model held as XGBoost's JSON, which is data and can run no code."""

    def __init__(self, stored: bytes) -> None:
        self.stored = stored
        self._asked = 0

    @classmethod
    def fit(
        cls,
        settings: dict[str, Any],
        rounds: int,
        inputs: np.ndarray,
        labels: np.ndarray,
        watch: Callable[[int, float], None] | None = None,
        **extra: Any,
    ) -> "Trees":
        """`watch` is given the rounds done and the training loss."""
        import xgboost

        rows = xgboost.DMatrix(inputs, labels, **extra)
        booster = xgboost.Booster({"seed": 0, **settings}, [rows])
        for done in range(rounds):
            booster.update(rows, done)
            if watch and (done + 1) % WATCH_EVERY == 0:
                watch(done + 1, float(booster.eval(rows).rpartition(":")[2]))
        stored = json.loads(booster.save_raw("json"))
        leaves = booster.predict(xgboost.DMatrix(inputs), pred_leaf=True).astype(np.int32)
        for tree, reached in zip(
            stored["learner"]["gradient_booster"]["model"]["trees"], leaves.T, strict=True
        ):
            tree["sum_hessian"] = _rows_in_each_node(tree, reached)
        return cls(json.dumps(stored, separators=(",", ":")).encode())

    @cached_property
    def booster(self) -> "xgboost.Booster":
        return self._on("cpu")

    @cached_property
    def _gpu_booster(self) -> "xgboost.Booster":
        return self._on("cuda")

    def _on(self, device: str) -> "xgboost.Booster":
        import xgboost

        booster = xgboost.Booster(model_file=bytearray(self.stored))
        booster.set_param({"device": device, "nthread": 1})
        return booster

    def margin(self, inputs: np.ndarray, device: str | None = None) -> NDArray[np.float64]:
        """Log-odds, with a column for each class if there are several."""
        if tree_device(device or device_for(len(inputs))) == "cpu":
            margins = self.booster.inplace_predict(inputs, predict_type="margin")
        else:
            import xgboost

            margins = self._gpu_booster.predict(xgboost.DMatrix(inputs), output_margin=True)
        return np.asarray(margins, np.float64)

    def best_class(self, inputs: NDArray[np.float32]) -> NDArray[np.intp]:
        """Importing xgboost takes longer than walking the trees here for a few rows."""
        self._asked += len(inputs)
        if self._asked > FEW_ROWS:
            return self.margin(inputs).argmax(axis=1)
        (feature, cut, left, right, missing_left), classes, start = self._nodes
        tree, row = np.arange(len(classes)), np.arange(len(inputs))[:, None]
        node = np.zeros((len(inputs), len(classes)), np.intp)
        while (branch := left[tree, node] >= 0).any():
            value = inputs[row, feature[tree, node]]
            goes_left = np.where(np.isnan(value), missing_left[tree, node], value < cut[tree, node])
            node = np.where(branch, np.where(goes_left, left[tree, node], right[tree, node]), node)
        # At a leaf, the cut holds the leaf's value.
        return np.asarray(
            (start + cut[tree, node] @ np.eye(classes.max() + 1)[classes]).argmax(axis=1)
        )

    @cached_property
    def _nodes(self) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        learner = json.loads(self.stored)["learner"]
        model = learner["gradient_booster"]["model"]
        size = max(len(tree["left_children"]) for tree in model["trees"])
        columns = [
            np.array([tree[name] + [0] * (size - len(tree[name])) for tree in model["trees"]], kind)
            for name, kind in _NODE_COLUMNS.items()
        ]
        start = json.loads(learner["learner_model_param"]["base_score"])
        return columns, np.array(model["tree_info"]), np.array(start)

    def shap_values(self, row: np.ndarray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The baseline, and each input's share of the distance from it to `margin`."""
        explained = self._explainer(row[None, :])
        return explained.base_values[0].astype(float), explained.values[0].astype(float)

    def shap_rows(self, inputs: np.ndarray) -> np.ndarray:
        """As [row, feature], or [row, feature, class]."""
        return np.asarray(self._explainer(inputs).values)

    @cached_property
    def _explainer(self) -> Any:
        booster = self.booster  # first, so that two threads import these packages in one order
        import shap

        return shap.TreeExplainer(booster, feature_perturbation="tree_path_dependent")


def _rows_in_each_node(tree: dict[str, Any], leaves: np.ndarray) -> list[float]:
    """SHAP weighs branches by these. XGBoost's own weights lean towards the old and the ill,
    against whom a 68-year-old's age would seem not to matter."""
    rows = np.bincount(leaves, minlength=len(tree["parents"])).astype(float)
    for node in range(len(rows) - 1, 0, -1):
        rows[tree["parents"][node]] += rows[node]
    return rows.tolist()
