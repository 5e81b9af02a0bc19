import subprocess
import sys
from dataclasses import astuple, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from core.errors import CancelledError, UserError
from core.models import trained
from core.models.card import card_to_json
from core.models.dose import arms, network
from core.models.dose.gain import expected_gain
from core.models.dose.model import DoseModel, Programme, loaded
from core.models.dose.people import People
from core.models.dose.scores import score
from core.models.dose.simulation import MOST_PER_ARM, simulate
from core.models.dose.training import LEAST_PEOPLE, train
from core.models.dose.validation import Trainer, shares_of, split
from core.models.dose.weights import standardised
from core.models.run import Run
from tests.helpers import DATA, real_data

CPU, QUICK = Run("cpu"), Run("cpu", quick=True)
SHIPPED = trained.shipped("dose")
# A fictitious arm.
ARM = {
    "cohort_id": "A",
    "is_control": 0,
    "n": 20,
    "pct_male": 50,
    "age_mean": 68,
    "age_sd": 4,
    "bmi_mean": 27,
    "bmi_sd": 3,
    "vo2max_pre": 24,
    "vo2max_pre_sd": 2,
    "improvement_pct": 12,
    "sessions_per_week": 3,
    "intensity_value": 60,
    "intensity_unit": "%HRR",
    "minutes_per_session": 30,
    "weeks": 12,
}


def shipped():
    return loaded(SHIPPED)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def trusting():
    """The shipped network at full share, so that its inputs show in the proposal."""
    model = DoseModel(SHIPPED)
    model.weights = replace(model.weights, shares=np.ones(4))
    return model


def table(folder, *changes):
    pd.DataFrame([ARM | each for each in changes]).to_csv(folder / arms.FILE, index=False)
    return folder


def known_function(x):
    return np.column_stack([np.sin(x[:, 0]), x[:, 1] * x[:, 2], x[:, 3] ** 2, x[:, 4] - x[:, 0]])


def fitted(x, y, l2=0.0, stop_on=None, watch=lambda *_: None):
    training = network.Cells.of(x[50:], y[50:], "cpu")
    stopping = network.Cells.of(x[:50], y[:50] if stop_on is None else stop_on, "cpu")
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
    return People(inputs, doses[groups], groups, np.ones(len(groups), bool))


def programmes(rng, people, each=1):
    """A clinic that gives longer sessions to fitter people."""
    return [
        Programme(f"secret-{n}", age, sex, bmi, fit, 8.0, 4.0, rng.normal(45, 3), fit + 2, 12.0)
        for n in range(people)
        for age, fit in [(rng.uniform(60, 85), rng.uniform(14, 34))] * each
        for sex, bmi in [("male", None) if n % 2 else ("female", rng.uniform(22, 33))]
    ]


def test_the_network_has_the_papers_layers(rng):
    values = network.forward(torch.tensor(network.initial(rng)), torch.zeros(1, 5))
    assert [each.shape[1] for each in values] == [5, 12, 10, 8, 4]


def test_the_jacobian_equals_autograds(rng):
    cells = network.Cells.of(rng.normal(size=(6, 5)), rng.normal(size=(6, 4)), "cpu")
    parameters = torch.tensor(rng.normal(0, 0.4, 326)).float()
    expected = torch.autograd.functional.jacobian(lambda p: network.errors(p, cells), parameters)
    torch.testing.assert_close(network.jacobian(parameters, cells), expected)


@pytest.mark.parametrize("missing", [0, 0.4])
def test_levenberg_marquardt_fits_a_known_function_through_masked_outputs(rng, missing):
    x, unseen = rng.uniform(-1, 1, (500, 5)), rng.uniform(-1, 1, (200, 5))
    y = np.where(rng.random((500, 4)) < missing, np.nan, known_function(x) + 1)
    error = through_torch(fitted(x, y), unseen) - (known_function(unseen) + 1)
    assert np.sqrt(np.mean(error**2)) < 0.02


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
    weights = replace(shipped().weights, output_range=unbounded)
    x = rng.uniform(*weights.input_range, (50, 5))
    for parameters in (weights.parameters, rng.normal(0, 0.5, 326).astype(np.float32)):
        raw = through_torch(parameters, standardised(x, weights.input_scale))
        expected = raw * weights.output_scale[1] + weights.output_scale[0]
        assert replace(weights, parameters=parameters).network(x) == pytest.approx(
            expected, abs=1e-3
        )


def test_no_cohort_is_on_both_sides_and_everyone_is_tested_once(rng):
    people = cohorts(rng)
    tests = split(people, 5, 0)
    assert (np.sum(tests, axis=0) == 1).all()
    assert not any(set(people.groups[test]) & set(people.groups[~test]) for test in tests)


def test_a_test_folds_doses_reach_neither_its_network_nor_its_shares(rng):
    people = cohorts(rng, count=24, size=2)
    test = split(people, 2, 0)[0]
    altered = replace(people, doses=people.doses + 50 * test[:, None])
    one, two = (Trainer(CPU, 2, 1).cross_validate(p, 0, "") for p in (people, altered))
    assert np.array_equal(one.shrunk[test], two.shrunk[test])
    assert np.array_equal(one.shares[0], two.shares[0])
    assert not np.allclose(one.shrunk[~test], two.shrunk[~test])


@pytest.mark.parametrize(("shuffled", "low", "high"), [(False, 0.9, 1), (True, 0, 0.1)])
def test_a_real_signal_earns_a_share_and_shuffled_labels_do_not(rng, shuffled, low, high):
    weights, _ = Trainer(CPU, 3, 0).tune(cohorts(rng, shuffled), 0, "")
    assert low <= weights.shares.mean() <= high


def test_a_network_that_overshoots_twofold_gets_half(rng):
    people = cohorts(rng)
    pooled = np.full_like(people.doses, 30)
    assert shares_of(people, 2 * (people.doses - pooled), pooled) == pytest.approx([0.5] * 4)


def test_younger_arms_do_not_move_the_pooled_dose(rng):
    people = cohorts(rng, count=24, size=2)
    people = replace(people, judged=people.doses[:, 0] > 30)
    weights, _ = Trainer(CPU, 2, 0).tune(people, 0, "")
    assert weights.pooled == pytest.approx(people.doses[people.judged].mean(axis=0))
    assert weights.adjustments(people.inputs[people.judged]).mean(axis=0) == pytest.approx([0] * 4)


def test_scores_match_a_worked_example():
    scores = score(np.array([10, 20, np.nan]), np.array([13, 19, 99]))
    assert astuple(scores) == pytest.approx((5**0.5, 2, 0.8, 12.5, 17.5, 50))


def test_people_follow_their_arms_means_and_sds(tmp_path, rng):
    people = simulate(arms.load(table(tmp_path, *[{"n": 500}] * 100)).table, rng)
    assert len(people) == 100 * MOST_PER_ARM
    assert people.inputs.mean(axis=0) == pytest.approx([68, 0.5, 27, 24, 12], rel=0.01, abs=0.04)
    assert people.inputs.std(axis=0) == pytest.approx([4, 0.5, 3, 2, 0], rel=0.06)


@pytest.mark.parametrize(
    ("men", "age", "bmi", "vo2max"), [(100, 55, 29.1, 29.4), (0, 85, 26.7, 15.1)]
)
def test_missing_inputs_are_drawn_for_the_age_and_sex(tmp_path, rng, men, age, bmi, vo2max):
    arm = {"pct_male": men, "age_mean": age, "age_sd": 1, "bmi_mean": None, "vo2max_pre": None}
    drawn = simulate(arms.load(table(tmp_path, *[arm] * 100)).table, rng).inputs[:, 2:4]
    assert np.median(drawn, axis=0) == pytest.approx([bmi, vo2max], abs=0.6)
    assert (drawn.std(axis=0) > 2).all()


def test_arms_that_cannot_be_used_are_counted(tmp_path):
    unusable = [
        {"is_control": 1},
        {"flags": "interval;doubtful"},
        {"improvement_pct": None},
        {"age_mean": None, "age_range": "60+"},
        {"age_mean": 30, "vo2max_pre": None},
        dict.fromkeys(["sessions_per_week", "intensity_value", "minutes_per_session", "weeks"]),
    ]
    loaded = arms.load(table(tmp_path, {"age_mean": None, "age_range": "60-70"}, *unusable))
    assert loaded.table["age"].tolist() == [65]
    assert list(loaded.left_out.values()) == [1] * 6


def test_intensity_is_converted_or_masked(tmp_path):
    given = [(77, "%HRmax", ""), (46, "%VO2peak", ""), (60, "%Wmax", ""), (90, "%HRR", "interval")]
    rows = [{"intensity_value": v, "intensity_unit": u, "flags": f} for v, u, f in given]
    reserve = arms.load(table(tmp_path, *rows)).table["reserve_percent"]
    np.testing.assert_array_equal(reserve, [60, 40, np.nan, np.nan])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weeks": "twelve"}, "row 3: weeks is 'twelve'"),
        ({"vo2max_pre": 1.8}, "row 3: vo2max_pre"),
        ({"cohort_id": None}, "row 3: give a cohort_id"),
        ({}, "has 1 usable cohorts"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(tmp_path, change, cause):
    with pytest.raises(UserError, match=cause):
        train(arms.load(table(tmp_path, {}, change)), CPU)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "has no trial_arms.csv"),
        (b"", "cannot be read"),
        (b"\xff\xfe\x00\x01", "cannot be read"),
        (b"a,b\n1,2\n", "lacks the columns"),
        (",".join(ARM).encode(), "has 0 usable cohorts"),
    ],
)
def test_a_missing_or_wrong_file_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / arms.FILE).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        train(arms.load(tmp_path), CPU)


def test_the_table_is_found_from_itself_its_folder_or_a_parent(tmp_path):
    (folder := tmp_path / "trials").mkdir()
    table(folder, {})
    assert [len(arms.load(p).table) for p in (tmp_path, folder, folder / arms.FILE)] == [1, 1, 1]


def test_training_is_seeded(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "MOST_EPOCHS", 2)
    rows = [{"cohort_id": n, "n": 3, "weeks": 8 + n, "improvement_pct": n} for n in range(12)]
    data = arms.load(table(tmp_path, *rows))
    one, again, other = (train(data, replace(QUICK, seed=seed)) for seed in (0, 0, 1))
    assert one.version == again.version != other.version


@real_data
def test_training_on_the_real_arms():
    done = []
    run = replace(QUICK, progress=lambda share, _: done.append(share), rivals=[SHIPPED])
    new = train(arms.load(DATA), run)
    card = new.card
    assert "flatters" in card.beside[SHIPPED.version].title
    assert "quick run" in card.validation
    assert done == sorted(done)
    assert 0.9 < done[-1] <= 1
    assert card.data == SHIPPED.card.data
    assert loaded(new).weights.pooled == pytest.approx(shipped().weights.pooled)
    # The paper's split flatters the network.
    for output in ("minutes", "weeks"):
        random, cohort = (
            card.figures[f"{s}, Network, {output} RMSE"] for s in ("Random", "By cohort")
        )
        assert random < cohort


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
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])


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
