from dataclasses import astuple, replace

import numpy as np
import pytest
import torch

from core.lab.dose import network
from core.lab.dose.scores import score
from core.lab.dose.training_set import DoseRows
from core.lab.dose.validation import Trainer, make_folds, shares_of
from core.lab.run import Run
from core.models import trained
from core.models.dose.model import loaded
from core.models.dose.weights import standardised

CPU = Run("cpu")

SHIPPED = trained.shipped("dose")


def known_function(x):
    return np.column_stack([np.sin(x[:, 0]), x[:, 1] * x[:, 2], x[:, 3] ** 2, x[:, 4] - x[:, 0]])


def fitted(x, y, l2=0.0, stop_on=None, watch=lambda *_: None):
    training = network.KnownOutputs.of(x[50:], y[50:], "cpu")
    stopping = network.KnownOutputs.of(x[:50], y[:50] if stop_on is None else stop_on, "cpu")
    return network.fit(network.initial(np.random.default_rng(0)), training, stopping, l2, watch)


def through_torch(parameters, x):
    return network.forward(torch.tensor(parameters), torch.tensor(x).float())[-1].numpy()


def cohorts(rng, shuffled=False, count=60, size=4):
    """Cohorts whose dose follows from their inputs, unless it is shuffled between them."""
    centres = rng.normal(size=(count, 5))
    doses = 30 + 4 * centres[:, :4]
    groups = np.repeat(np.arange(count), size)
    inputs = centres[groups] + rng.normal(0, 0.1, (len(groups), 5))
    doses = rng.permutation(doses) if shuffled else doses
    return DoseRows(inputs, doses[groups], groups, np.ones(len(groups), bool))


def test_the_network_has_the_papers_layers(rng):
    values = network.forward(torch.tensor(network.initial(rng)), torch.zeros(1, 5))
    assert [each.shape[1] for each in values] == [5, 12, 10, 8, 4]


def test_the_jacobian_equals_autograds(rng):
    cells = network.KnownOutputs.of(rng.normal(size=(6, 5)), rng.normal(size=(6, 4)), "cpu")
    parameters = torch.tensor(rng.normal(0, 0.4, 326)).float()
    expected = torch.autograd.functional.jacobian(lambda p: network.errors(p, cells), parameters)
    torch.testing.assert_close(network.jacobian(parameters, cells), expected)


@pytest.mark.parametrize("missing", [0, 0.4])
@pytest.mark.slow
def test_levenberg_marquardt_fits_a_known_function_through_masked_outputs(rng, missing):
    x, unseen = rng.uniform(-1, 1, (500, 5)), rng.uniform(-1, 1, (200, 5))
    y = np.where(rng.random((500, 4)) < missing, np.nan, known_function(x) + 1)
    error = through_torch(fitted(x, y), unseen) - (known_function(unseen) + 1)
    assert np.sqrt(np.mean(error**2)) < 0.02


@pytest.mark.slow
def test_l2_shrinks_the_weights(rng):
    x = rng.uniform(-1, 1, (200, 5))
    free, held = (np.square(fitted(x, known_function(x), l2)).sum() for l2 in (0, 0.01))
    assert held < free / 2


def test_training_stops_early_and_keeps_the_best_epoch(rng):
    x, start, epochs = rng.uniform(-1, 1, (200, 5)), network.initial(np.random.default_rng(0)), []
    kept = fitted(
        x, known_function(x), 0, through_torch(start, x[:50]), lambda *at: epochs.append(at)
    )
    assert len(epochs) == network.PATIENCE
    assert np.array_equal(kept, start)


def test_the_numpy_forward_pass_equals_torchs(rng):
    unbounded = np.array([[-np.inf] * 4, [np.inf] * 4])
    weights = replace(loaded(SHIPPED).weights, output_range=unbounded)
    x = rng.uniform(*weights.input_range, (50, 5))
    for parameters in (weights.parameters, rng.normal(0, 0.5, 326).astype(np.float32)):
        raw = through_torch(parameters, standardised(x, weights.input_scale))
        expected = raw * weights.output_scale[1] + weights.output_scale[0]
        assert replace(weights, parameters=parameters).network(x) == pytest.approx(
            expected, abs=1e-3
        )


def test_no_cohort_is_on_both_sides_and_everyone_is_tested_once(rng):
    people = cohorts(rng)
    tests = make_folds(people, 5, 0)
    assert (np.sum(tests, axis=0) == 1).all()
    assert not any(set(people.groups[test]) & set(people.groups[~test]) for test in tests)


@pytest.mark.slow
def test_a_test_folds_doses_reach_neither_its_network_nor_its_shares(rng):
    people = cohorts(rng, count=24, size=2)
    test = make_folds(people, 2, 0)[0]
    altered = replace(people, doses=people.doses + 50 * test[:, None])
    one, two = (Trainer(CPU, 2, 1).cross_validate(p, 0, "") for p in (people, altered))
    assert np.array_equal(one.shrunk[test], two.shrunk[test])
    assert np.array_equal(one.shares[0], two.shares[0])
    assert not np.allclose(one.shrunk[~test], two.shrunk[~test])


@pytest.mark.parametrize(("shuffled", "low", "high"), [(False, 0.9, 1), (True, 0, 0.1)])
@pytest.mark.slow
def test_a_real_signal_earns_a_share_and_shuffled_labels_do_not(rng, shuffled, low, high):
    weights, _ = Trainer(CPU, 3, 0).tune(cohorts(rng, shuffled), 0, "")
    assert low <= weights.shares.mean() <= high


def test_a_network_that_overshoots_twofold_gets_half(rng):
    people = cohorts(rng)
    pooled = np.full_like(people.doses, 30)
    assert shares_of(people, 2 * (people.doses - pooled), pooled) == pytest.approx([0.5] * 4)


@pytest.mark.slow
def test_younger_arms_do_not_move_the_pooled_dose(rng):
    people = cohorts(rng, count=24, size=2)
    people = replace(people, judged=people.doses[:, 0] > 30)
    weights, _ = Trainer(CPU, 2, 0).tune(people, 0, "")
    assert weights.pooled == pytest.approx(people.doses[people.judged].mean(axis=0))
    assert weights.adjustments(people.inputs[people.judged]).mean(axis=0) == pytest.approx([0] * 4)


def test_scores_match_a_worked_example():
    scores = score(np.array([10, 20, np.nan]), np.array([13, 19, 99]))
    assert astuple(scores) == pytest.approx((5**0.5, 2, 0.8, 12.5, 17.5, 50))
