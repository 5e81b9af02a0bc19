import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from core.errors import CancelledError, UserError
from core.lab.dose import network
from core.lab.dose.training import LEAST_PEOPLE, train
from core.lab.run import Run
from core.models import trained
from core.models.card import card_to_json
from core.models.dose.errors import held_out_errors
from core.models.dose.gain import expected_gain
from core.models.dose.model import DoseModel, Programme, loaded

CPU, QUICK = Run("cpu"), Run("cpu", quick=True)

SHIPPED = trained.shipped("dose")


def shipped():
    return loaded(SHIPPED)


@pytest.fixture
def trusting():
    """The shipped network at full share, so that its inputs show in the proposal."""
    model = DoseModel(SHIPPED)
    model.weights = replace(model.weights, shares=np.ones(4))
    return model


def programmes(rng, people, each=1):
    """A clinic that gives longer sessions to fitter people."""
    return [
        Programme(f"secret-{n}", age, sex, bmi, fit, 8.0, 4.0, rng.normal(45, 3), fit + 2, 12.0)
        for n in range(people)
        for age, fit in [(rng.uniform(60, 85), rng.uniform(14, 34))] * each
        for sex, bmi in [("male", None) if n % 2 else ("female", rng.uniform(22, 33))]
    ]


def test_the_shipped_card_belongs_to_the_weights_and_declares_its_data():
    card = SHIPPED.card
    assert card.version == trained.version_of(SHIPPED.files)
    assert "simulated people" in card.population
    assert "Most arms were model-extracted and unchecked by any person" in card.data


def test_proposing_imports_nothing_slow():
    code = (
        "import sys; from core.models.dose.model import loaded;"
        "from core.models.trained import shipped;"
        "loaded(shipped('dose')).propose(70, 'male', None, None);"
        "assert not {'torch', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[4])


def test_defaults_are_the_references_and_a_gain_of_ten(trusting):
    assert trusting.propose(72, "female", None, None) == trusting.propose(
        72, "female", 29.1, 17.1, 10
    )
    assert trusting.propose(72, "female", None, None) != trusting.propose(72, "female", 22, 30)


def test_inputs_and_outputs_are_held_to_the_trials_range(trusting):
    assert trusting.propose(150, "male", 90, 200, 500) == trusting.propose(
        120, "male", 70, 100, 100
    )
    weights = shipped().weights
    wild = replace(weights, parameters=weights.parameters * 100, shares=np.ones(4))
    doses = wild.doses(np.array(list(product(*weights.input_range.T))))
    low, high = weights.output_range
    assert ((low - 1e-9 <= doses) & (doses <= high + 1e-9)).all()


def test_a_share_of_zero_gives_the_pooled_dose():
    weights, person = shipped().weights, np.array([[70, 1, 27, 20, 10]])
    mixed = replace(weights, shares=np.array([0, 1, 0.5, 0])).doses(person)[0]
    own = weights.network(person)[0] - weights.centre
    assert mixed - weights.pooled == pytest.approx([0, own[1], own[2] / 2, 0])


@pytest.mark.parametrize("given", [(70, "other", 27, 20), (70, "male", float("nan"), 20)])
def test_an_unusable_input_is_refused(given):
    with pytest.raises(UserError):
        shipped().propose(*given)


@pytest.mark.parametrize(
    ("dose", "gain"),
    [
        ((4, 45, 25, 12), (2, 10)),
        ((4, 45, 25, 4), (2, 7)),
        ((3, 60, 40, 12), (3, 13)),
        ((3, 60, 40, 52), (3, 16)),
        ((1, 60, 90, 12), None),
        ((3, 34, 40, 12), None),
        ((3, 60, 15, 12), None),
        ((3, 60, 40, 3), None),
        ((3, float("nan"), 40, 12), None),
    ],
)
def test_expected_gain(dose, gain):
    assert expected_gain(*dose) == gain


def test_lowering_the_dose_never_raises_the_expected_gain():
    axes = [range(1, 8), range(30, 100, 3), range(5, 70, 5), range(2, 40, 2)]
    gains = np.array([expected_gain(*dose) or (0, 0) for dose in product(*axes)])
    gains = gains.reshape(*map(len, axes), 2)
    assert all((np.diff(gains, axis=axis) >= 0).all() for axis in range(4))


@pytest.mark.slow
def test_retraining_learns_the_clinics_habit_and_writes_no_identifier(rng):
    points = []
    run = replace(QUICK, curve=lambda *point: points.append(point), rivals=[SHIPPED])
    new = train(programmes(rng, 2 * LEAST_PEOPLE), run)
    card = new.card
    ours, before, mean = (
        card.figures[f"By person, {name}, minutes RMSE"]
        for name in ("Proposal", "Shipped model", "Clinic's mean dose")
    )
    assert ours < min(before, mean) / 2
    errors = held_out_errors(card)
    assert (errors.pooled[2], errors.on_trials) == (mean, False)
    assert errors.network[2] < mean / 2
    assert loaded(new).propose(70, "male", None, 30, 8).minutes == pytest.approx(32, abs=3)
    assert b"secret" not in b"".join([card_to_json(card).encode(), *new.files.values()])
    compared = card.beside[SHIPPED.version]
    assert compared.rows[2] == ["Minutes: RMSE", f"{ours:.2f}", f"{before:.2f}"]
    assert "flatters" not in compared.title
    assert card.results[0].rows[-1][0] == "Shipped model"
    _, importance, curves = card.plots
    assert importance.labels[0] == "VO2max"
    assert len(points) == sum(len(epochs) for epochs, _ in curves.series.values()) > 10


def test_retraining_starts_from_the_shipped_weights(rng, monkeypatch):
    monkeypatch.setattr(network, "MOST_EPOCHS", 0)
    new = train(programmes(rng, LEAST_PEOPLE), QUICK)
    assert np.array_equal(loaded(new).weights.parameters, shipped().weights.parameters)


def test_retraining_counts_people_and_not_programmes(rng):
    with pytest.raises(UserError, match="at least 40 people, and there are 39"):
        train(programmes(rng, 39, each=2), CPU)


def test_retraining_refuses_an_impossible_programme(rng):
    first, *rest = programmes(rng, LEAST_PEOPLE)
    with pytest.raises(UserError, match="days 9"):
        train([replace(first, days=9), *rest], CPU)


def test_cancel_stops_the_training(rng):
    def cancel(fraction, doing):
        if fraction > 0.01:
            raise CancelledError

    with pytest.raises(CancelledError):
        train(programmes(rng, LEAST_PEOPLE), Run("cpu", cancel))
