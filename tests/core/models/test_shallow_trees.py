import json

import numpy as np
import pytest
import xgboost

from core.errors import UserError
from core.lab.boosting import fit_trees
from core.models.risk.model import loaded
from core.models.risk.shallow_trees import ShallowTrees
from core.models.trained import shipped
from core.models.trees import Trees


def fitted(seed, depth):
    random = np.random.default_rng(seed)
    inputs = random.integers(0, [2, 3, 50, 9], (400, 4)).astype(np.float32)
    labels = random.random(400) < 0.1 + 0.6 * (inputs[:, 0] > 0) * (inputs[:, 2] % 25 > 9)
    settings = {"objective": "binary:logistic", "max_depth": depth, "gamma": seed % 3}
    return fit_trees(settings, 30, inputs, labels), inputs


def assert_agrees_with_xgboost(trees, inputs):
    ours = ShallowTrees(json.loads(trees.stored))
    assert np.allclose(ours.margin(inputs), trees.margin(inputs, "cpu"), atol=2e-5)
    for found, expected in zip(ours.shap_values(inputs), trees.shap_values(inputs), strict=True):
        assert np.allclose(found, expected, atol=2e-5)
    pairs = trees.booster().predict(xgboost.DMatrix(inputs), pred_interactions=True)
    assert np.allclose(ours.interactions(inputs), pairs[:, :-1, :-1], atol=2e-5)
    assert {f"f{at}" for at in ours.inputs_used} == trees.booster().get_score().keys()


@pytest.mark.parametrize(("seed", "depth"), [(0, 1), (1, 2), (2, 2), (3, 2)])
def test_predictions_and_shap_values_are_xgboosts(seed, depth):
    assert_agrees_with_xgboost(*fitted(seed, depth))


def test_so_are_those_of_the_shipped_model():
    model = loaded(shipped("risk"))
    low, high = np.array([*model.reference["ranges"].values()], int).T
    inputs = np.random.default_rng(0).integers(low, high + 1, (100, len(low))).astype(np.float32)
    assert_agrees_with_xgboost(Trees(json.dumps(model.fit.clinical.parsed).encode()), inputs)


def test_deeper_trees_are_refused():
    with pytest.raises(UserError, match="too deep"):
        ShallowTrees(json.loads(fitted(0, 4)[0].stored))
