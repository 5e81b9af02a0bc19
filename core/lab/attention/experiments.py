"""Runs the experiments that retrain the network: ablation, thresholds, fairness and controls."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.clinical.bmi_pulse import Thresholds
from core.lab.attention import data
from core.lab.attention.data_split import SCORE_COLUMNS, DataSplit, cells
from core.lab.evaluation import fairness, importance
from core.lab.evaluation.baselines import commonest_and_mean
from core.lab.evaluation.metrics import Scores, as_text, score
from core.lab.evaluation.task import LearningTask, Predict, Predictions
from core.result_table import ResultTable

OTHER_THRESHOLDS = {
    "Moderate from BMI 23 or pulse 80": Thresholds(moderate_bmi=23, moderate_pulse=80),
    "Moderate from pulse 80": Thresholds(moderate_pulse=80),
    "High from BMI 32": Thresholds(high_bmi=32),
    "High above pulse 80": Thresholds(high_pulse=80),
}
Models = Mapping[str, Predict]  # fitted to `tasks`, under the same names
ABLATIONS = [f"Without {name}" for name in data.FEATURES.values()]
REMEDIES = ("Reweighting", "Undersampling")
SHUFFLED, NOISE = "Shuffled targets", "Noise data set"


def tasks(split: DataSplit, noisy: DataSplit) -> dict[str, LearningTask]:
    """Returns each experiment's task, by name."""
    task, group = split.task, data.sex_and_age(split.training)
    remedied = (
        fairness.reweighted(task.training, group),
        task.training.take(fairness.undersampled(group, split.seed)),
    )
    training, stopping = (
        importance.shuffled(r, split.seed) for r in (task.training, task.stopping)
    )
    return {
        **{name: importance.without(task, at) for at, name in enumerate(ABLATIONS)},
        **{name: _relabelled(split, cuts).task for name, cuts in OTHER_THRESHOLDS.items()},
        **{n: replace(task, training=rows) for n, rows in zip(REMEDIES, remedied, strict=True)},
        SHUFFLED: replace(task, training=training, stopping=stopping),
        NOISE: noisy.task,
    }


def _relabelled(split: DataSplit, cuts: Thresholds) -> DataSplit:
    training, stopping, test = (
        part.assign(label=np.where(part["label"].notna(), data.labels(part, cuts), np.nan))
        for part in (split.training, split.stopping, split.test)
    )
    return replace(split, training=training, stopping=stopping, test=test)


def ablation(split: DataSplit, whole: Predict, models: Models) -> ResultTable:
    """Returns the scores without each input."""
    rows = [["Nothing", *cells(split.score(whole))]]
    for at, name in enumerate(data.FEATURES.values()):
        test = importance.without_column(split.test_rows, at)
        rows.append([name, *cells(split.score(models[ABLATIONS[at]], test))])
    return ResultTable("Retrained without each input", ["Left out", *SCORE_COLUMNS], rows)


def thresholds(split: DataSplit, original: Predict, models: Models) -> ResultTable:
    """Returns the class shares and scores under other thresholds."""

    def row(name: str, split: DataSplit, model: Predict) -> list[str]:
        shares = [
            (split.test["label"].dropna() == code).mean() for code in range(len(data.CLASSES))
        ]
        return [name, *(f"{share:.1%}" for share in shares), *cells(split.score(model))[:2]]

    rows = [row("The paper's", split, original)]
    rows += [row(n, _relabelled(split, cuts), models[n]) for n, cuts in OTHER_THRESHOLDS.items()]
    columns = ["Thresholds", "Low", "Moderate", "High", *SCORE_COLUMNS[:2]]
    return ResultTable("Retrained on other thresholds", columns, rows)


def remedies(split: DataSplit, untreated: Predict, models: Models) -> ResultTable:
    """Returns the scores and gaps after each remedy for unfairness."""
    inputs = split.test_rows.inputs
    answers = {"None": untreated(inputs)} | {name: models[name](inputs) for name in REMEDIES}
    answers["Threshold post-processing"] = _post_processed(split, untreated)
    known = split.test_rows.has_label
    high, tested = split.test_rows.label[known] == data.HIGH, data.sex_and_age(split.test)[known]
    rows = []
    for name, given in answers.items():
        gaps = fairness.gap_cells(high, given.probabilities[known].argmax(1) == data.HIGH, tested)
        rows.append([name, *cells(score(split.test_rows, given)), *gaps])
    return ResultTable(
        "Remedies for gaps in the high class, over six groups of sex and age, in points (95% CI)",
        ["Remedy", *SCORE_COLUMNS, "Equal-opportunity gap", "Equalised-odds gap"],
        rows,
    )


def _post_processed(split: DataSplit, model: Predict) -> Predictions:
    """Predicts high above each group's own cut, set on the stopping rows, or the likelier other."""
    people = split.stopping[split.stopping["label"].notna()]
    risk = model(data.rows_of(people).inputs).probabilities[:, data.HIGH]
    high = people["label"].to_numpy() == data.HIGH
    cuts = fairness.equalising_cuts(high, risk, data.sex_and_age(people), 0.5)
    answers = model(split.test_rows.inputs)
    cut = np.array([cuts.get(each, 0.5) for each in data.sex_and_age(split.test)])
    likely = answers.probabilities
    chosen = np.where(likely[:, data.HIGH] >= cut, data.HIGH, likely[:, : data.HIGH].argmax(1))
    return Predictions(np.eye(len(data.CLASSES))[chosen], answers.amount)


def controls(
    split: DataSplit, noisy: DataSplit, models: Models
) -> tuple[ResultTable, dict[str, float]]:
    """Returns the negative controls' table and figures. Beating chance would show a leak."""
    scores: dict[str, Scores] = {
        "Shuffled targets, network": split.score(models[SHUFFLED]),
        "Shuffled targets, chance": split.score(_chance(split.task)),
        "Noise data set, network": noisy.score(models[NOISE]),
        "Noise data set, chance": noisy.score(_chance(noisy.task)),
    }
    table = ResultTable(
        "Negative controls. Chance is the commonest class and the median calories",
        ["Control", *SCORE_COLUMNS, "R² of calories"],
        [[name, *cells(each), as_text(each["r2"], ".3f")] for name, each in scores.items()],
    )
    shuffled, chance, on_noise, _ = scores.values()
    return table, {
        "Shuffled accuracy": shuffled["accuracy"],
        "Chance accuracy": chance["accuracy"],
        "Shuffled R2": shuffled["r2"],
        "Noise R2": on_noise["r2"],
    }


def _chance(task: LearningTask) -> Predict:
    """Predicts the median, which a loss of absolute error finds without learning anything."""
    plain, median = commonest_and_mean(task, 0), np.nanmedian(task.training.amount)
    return lambda inputs: replace(plain(inputs), amount=np.full(len(inputs), median))
