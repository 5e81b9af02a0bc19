import math

import numpy as np
import pandas as pd
import pytest
import torch
import xgboost
from sklearn.metrics import accuracy_score, f1_score, recall_score, roc_auc_score

from core.lab.evaluation import comparison, fairness, importance, metrics
from core.lab.evaluation.baselines import baselines, mlp
from core.lab.evaluation.cards import (
    fingerprints,
)
from core.lab.evaluation.classes import class_scores
from core.lab.evaluation.networks import PATIENCE, Schedule, fit_network, joint_loss
from core.lab.evaluation.splits import LeakError, check_no_leak, deal_folds, split_people
from core.lab.evaluation.task import Encoder, LearningTask, Predictions, Rows
from core.lab.risk.fairness import audit

BASELINES = {name: each.fit for name, each in baselines(Schedule(12, batch=64, rate=0.02)).items()}


def rows(count, seed):
    """Half have a class, from the first input, and half an amount, from the second."""
    inputs = np.random.default_rng(seed).normal(size=(count, 3))
    odd = np.arange(count) % 2 == 1
    return Rows.of(
        inputs, np.where(odd, inputs[:, 0] > 0, np.nan), np.where(odd, np.nan, 50 * inputs[:, 1])
    )


TASK, TEST = LearningTask(rows(600, 0), rows(200, 1), (0, 0, 0), 2), rows(400, 2)


def test_a_split_keeps_each_person_whole_and_each_stratum_in_proportion():
    person = np.repeat(np.arange(1000), 3)
    parts = split_people(person, person < 100, seed=1)
    assert sorted(np.concatenate(parts)) == list(range(3000))
    assert [len(set(person[part])) for part in parts] == [700, 150, 150]
    assert [(person[part] < 100).sum() for part in parts] == [210, 45, 45]
    assert np.array_equal(parts[2], split_people(person, person < 100, seed=1)[2])
    assert not np.array_equal(parts[2], split_people(person, person < 100, seed=2)[2])


def test_a_leak_is_caught():
    with pytest.raises(LeakError):
        check_no_leak(np.array(["a", "b", "a"]), [np.array([0]), np.array([1]), np.array([2])])


def test_a_missing_input_differs_from_an_average_one():
    training = Rows.of(np.array([[1, 0], [3, 2]]), np.zeros(2))
    scaling = Encoder.of(LearningTask(training, training, (0, 3), 2))
    encoded = scaling.encode(np.array([[2, 1], [np.nan, np.nan]]))
    assert encoded[0].tolist() == [[0, 0, 0, 1], [0, 1, 0, 1]]
    assert not encoded[1].any()


def test_the_joint_loss_ignores_the_target_that_a_row_lacks():
    outputs = torch.tensor([[0.0, 0, 99], [9, -9, 3]], requires_grad=True)
    label, amount = torch.tensor([1, math.nan]), torch.tensor([math.nan, 1])
    loss = joint_loss(outputs, label, amount, torch.ones(2))
    loss.backward()
    assert loss.item() == pytest.approx(math.log(2) + 2)
    assert outputs.grad.tolist() == [[0.5, -0.5, 0], [0, 0, 1]]


@pytest.mark.parametrize("name", list(BASELINES)[:-1])
@pytest.mark.slow
def test_each_baseline_learns_both_targets(name):
    scores = metrics.score(TEST, BASELINES[name](TASK, 0)(TEST.inputs))
    assert scores["accuracy"] > 0.9
    assert scores["r2"] > 0.9


@pytest.mark.slow
def test_shuffled_targets_teach_nothing_and_training_stops_early():
    shuffled = [importance.shuffled(each, 0) for each in (TASK.training, TASK.stopping, TEST)]
    assert np.array_equal(shuffled[0].has_label, TASK.training.has_label)
    epochs = []
    task = LearningTask(*shuffled[:2], TASK.levels, 2)
    model = fit_network(mlp, Schedule(200), task, 0, lambda epoch, loss: epochs.append(epoch))
    scores = metrics.score(shuffled[2], model(TEST.inputs))
    assert scores["accuracy"] < 0.6
    assert scores["r2"] < 0.05
    assert PATIENCE < len(epochs) < 100


def test_each_baseline_is_given_its_own_librarys_device(monkeypatch):
    asked, fit = [], xgboost.XGBRegressor.fit

    def on_the_cpu(trees, *given, **named):
        asked.append(trees.device)
        return fit(trees.set_params(device="cpu"), *given, **named)

    monkeypatch.setattr(xgboost.XGBRegressor, "fit", on_the_cpu)
    amounts = [each.take(each.has_amount) for each in (TASK.training, TASK.stopping)]
    task = LearningTask(*amounts, TASK.levels, 2, device="cpu", tree_device="cuda")
    BASELINES["XGBoost"](task, 0)
    assert asked == ["cuda"]
    assert fit_network(mlp, Schedule(1), task, 0).encoded(TEST.inputs).device.type == "cpu"


def test_fingerprints_show_a_cohort_within_a_larger_one_and_no_other():
    ours, others = np.random.default_rng(0).normal(size=(2, 1000, 3))
    assert set(fingerprints(ours[:200])) & set(fingerprints(ours))
    assert not set(fingerprints(others)) & set(fingerprints(ours))


def test_scores_by_hand():
    given = Rows.of(np.zeros((4, 1)), np.array([0, 0, 1, np.nan]), np.array([np.nan] * 3 + [10]))
    scores = metrics.score(given, Predictions(np.eye(2)[[0, 1, 1, 0]], np.array([0, 0, 0, 13])))
    wanted = {"accuracy": 2 / 3, "precision": 0.75, "recall": 0.75, "f1": 2 / 3, "mae": 3}
    assert {name: scores[name] for name in wanted} == pytest.approx(wanted)


def test_auc_agrees_with_scikit_learn_on_ties():
    happened, risk = np.random.default_rng(0).integers([2, 5], size=(200, 2)).T
    assert metrics.auc(happened, risk + happened) == pytest.approx(
        roc_auc_score(happened, risk + happened)
    )


def test_the_interval_of_a_mean_is_two_standard_errors():
    values = np.tile([-1, 1], 200)
    assert metrics.interval(lambda at: values[at].mean(), 400) == pytest.approx(
        (-0.1, 0.1), abs=0.02
    )


def test_reliability_skips_empty_bins_and_keeps_certainty():
    curve = metrics.reliability(np.array([0, 1, 1]), np.array([0.12, 0.18, 1]))
    assert curve == [[0.15, 1], [0.5, 1]]


def test_wilcoxon_shows_which_way_the_difference_goes():
    ours = [{"f1": 0.9 - seed / 1000, "mae": 5} for seed in range(10)]
    runs = {"Ours": ours, "Better": [{"f1": 1, "mae": 5}] * 10}
    assert comparison.wilcoxon_table("", runs, "Ours", "kcal").rows == [
        ["Better", "-10.45", "0.002", "+0.00", "1.000"]
    ]


def test_gaps_by_hand():
    happened, group = np.array([1, 1, 0, 0] * 2), np.repeat(["a", "b"], 4)
    assert fairness.gaps(happened, np.array([1, 1, 1, 1, 1, 0, 0, 0]), group) == (0.5, 1)
    assert math.isnan(fairness.gaps(happened, happened, np.zeros(8))[0])


def test_reweighting_and_undersampling_even_out_the_groups():
    group = np.array(["a"] * 6 + ["b"] * 2)
    weight = fairness.reweighted(rows(8, 0), group).weight
    assert weight[:6].sum() == pytest.approx(weight[6:].sum())
    assert group[fairness.undersampled(group, 0)].tolist() == ["a", "a", "b", "b"]


def test_cuts_by_group_close_a_gap():
    rng = np.random.default_rng(0)
    happened, group = rng.integers(2, size=4000), rng.choice(["a", "b"], 4000)
    risk = 0.3 + 0.25 * happened + 0.15 * (group == "a") + rng.normal(0, 0.1, 4000)
    cuts = fairness.equalising_cuts(happened, risk, group, 0.5)
    assert fairness.gaps(happened, risk >= 0.5, group)[1] > 0.2
    assert fairness.gaps(happened, risk >= [cuts[each] for each in group], group)[1] < 0.06


def test_shap_values_share_an_interaction_and_ignore_an_unused_input():
    values = importance.shap_values(
        lambda x: 2 * x[:, 0] + x[:, 1] * x[:, 2], np.array([[1.0, 2, 3, 4]]), np.zeros((2, 4))
    )
    assert values[0] == pytest.approx([2, 3, 3, 0])


def test_ablation_takes_away_only_what_the_input_taught():
    test = importance.without_column(TEST, 0)
    scores = metrics.score(test, BASELINES["XGBoost"](importance.without(TASK, 0), 0)(test.inputs))
    assert scores["accuracy"] < 0.6
    assert scores["r2"] > 0.9


@pytest.mark.slow
def test_the_audit_finds_a_group_whose_risk_is_understated():
    rng = np.random.default_rng(0)
    true, sex = rng.uniform(0, 0.5, 3000), rng.integers(2, size=3000)
    people = pd.DataFrame({"died": rng.random(3000) < true, "risk": true / (1 + sex), "sex": sex})
    people = people.assign(age=rng.integers(50, 81, 3000), race="nh_black")
    people.loc[0, ["race", "died"]] = "other", False
    (groups, gaps), (plot,) = audit(people.assign(observed=people["died"]), "all ages")
    by_name = {row[0]: row for row in groups.rows}
    assert float(by_name["Women"][4].split()[0]) == pytest.approx(1, abs=0.15)
    assert float(by_name["Men"][4].split()[0]) == pytest.approx(2, abs=0.3)
    assert by_name["Ages 80 and over"][1] == str((people["age"] == 80).sum())
    assert by_name["Other race"][1:4] == ["1", "0", "n/a"]
    assert float(gaps.rows[0][1].split()[0]) == pytest.approx(27, abs=7)
    assert list(plot.series) == ["Everyone", "Men", "Women"]


def test_class_scores_agree_with_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(4, size=(2, 500))
    assert list(class_scores(truth, guess).values()) == pytest.approx(
        [
            accuracy_score(truth, guess),
            f1_score(truth, guess, average="macro"),
            f1_score(truth, guess, average="weighted"),
            recall_score(truth, guess, average=None).prod() ** 0.25,
        ]
    )


def test_every_fold_has_whole_groups_and_its_part_of_those_dealt_first():
    group = np.repeat(np.arange(20), 3)
    folds = deal_folds(group, group < 5, 5, seed=0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert [(fold.sum(), (group[fold] < 5).sum()) for fold in folds] == [(12, 3)] * 5
