"""The paper's experiments that retrain the network: ablation, thresholds, fairness and controls."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.clinical.bmi_pulse import Thresholds
from core.lab.attention import data
from core.lab.attention.study import SCORE_COLUMNS, Study, cells
from core.lab.evaluation import fairness, importance
from core.lab.evaluation.baselines import commonest_and_mean
from core.lab.evaluation.metrics import Scores, score, shown
from core.lab.evaluation.task import Answers, Predict, Task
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


def tasks(study: Study, noisy: Study) -> dict[str, Task]:
    task, group = study.task, data.sex_and_age(study.training)
    remedied = (
        fairness.reweighted(task.training, group),
        task.training.take(fairness.undersampled(group, study.seed)),
    )
    training, stopping = (
        importance.shuffled(r, study.seed) for r in (task.training, task.stopping)
    )
    return {
        **{name: importance.without(task, at) for at, name in enumerate(ABLATIONS)},
        **{name: _relabelled(study, cuts).task for name, cuts in OTHER_THRESHOLDS.items()},
        **{n: replace(task, training=rows) for n, rows in zip(REMEDIES, remedied, strict=True)},
        SHUFFLED: replace(task, training=training, stopping=stopping),
        NOISE: noisy.task,
    }


def _relabelled(study: Study, cuts: Thresholds) -> Study:
    training, stopping, test = (
        part.assign(label=np.where(part["label"].notna(), data.labels(part, cuts), np.nan))
        for part in (study.training, study.stopping, study.test)
    )
    return replace(study, training=training, stopping=stopping, test=test)


def ablation(study: Study, whole: Predict, models: Models) -> ResultTable:
    rows = [["Nothing", *cells(study.score(whole))]]
    for at, name in enumerate(data.FEATURES.values()):
        test = importance.without_column(study.test_rows, at)
        rows.append([name, *cells(study.score(models[ABLATIONS[at]], test))])
    return ResultTable("Retrained without each input", ["Left out", *SCORE_COLUMNS], rows)


def thresholds(study: Study, original: Predict, models: Models) -> ResultTable:
    def row(name: str, split: Study, model: Predict) -> list[str]:
        shares = [
            (split.test["label"].dropna() == code).mean() for code in range(len(data.CLASSES))
        ]
        return [name, *(f"{share:.1%}" for share in shares), *cells(split.score(model))[:2]]

    rows = [row("The paper's", study, original)]
    rows += [row(n, _relabelled(study, cuts), models[n]) for n, cuts in OTHER_THRESHOLDS.items()]
    columns = ["Thresholds", "Low", "Moderate", "High", *SCORE_COLUMNS[:2]]
    return ResultTable("Retrained on other thresholds", columns, rows)


def remedies(study: Study, untreated: Predict, models: Models) -> ResultTable:
    inputs = study.test_rows.inputs
    answers = {"None": untreated(inputs)} | {name: models[name](inputs) for name in REMEDIES}
    answers["Threshold post-processing"] = _post_processed(study, untreated)
    known = study.test_rows.has_label
    high, tested = study.test_rows.label[known] == data.HIGH, data.sex_and_age(study.test)[known]
    rows = []
    for name, given in answers.items():
        gaps = fairness.gap_cells(high, given.probabilities[known].argmax(1) == data.HIGH, tested)
        rows.append([name, *cells(score(study.test_rows, given)), *gaps])
    return ResultTable(
        "Remedies for gaps in the high class, over six groups of sex and age, in points (95% CI)",
        ["Remedy", *SCORE_COLUMNS, "Equal-opportunity gap", "Equalised-odds gap"],
        rows,
    )


def _post_processed(study: Study, model: Predict) -> Answers:
    """High above the group's own cut, which the stopping rows set; else the likelier other."""
    people = study.stopping[study.stopping["label"].notna()]
    risk = model(data.rows_of(people).inputs).probabilities[:, data.HIGH]
    high = people["label"].to_numpy() == data.HIGH
    cuts = fairness.equalising_cuts(high, risk, data.sex_and_age(people), 0.5)
    answers = model(study.test_rows.inputs)
    cut = np.array([cuts.get(each, 0.5) for each in data.sex_and_age(study.test)])
    likely = answers.probabilities
    chosen = np.where(likely[:, data.HIGH] >= cut, data.HIGH, likely[:, : data.HIGH].argmax(1))
    return Answers(np.eye(len(data.CLASSES))[chosen], answers.amount)


def controls(study: Study, noisy: Study, models: Models) -> tuple[ResultTable, dict[str, float]]:
    """A network that beat chance here would show a leak in this code."""
    scores: dict[str, Scores] = {
        "Shuffled targets, network": study.score(models[SHUFFLED]),
        "Shuffled targets, chance": study.score(_chance(study.task)),
        "Noise data set, network": noisy.score(models[NOISE]),
        "Noise data set, chance": noisy.score(_chance(noisy.task)),
    }
    table = ResultTable(
        "Negative controls. Chance is the commonest class and the median calories",
        ["Control", *SCORE_COLUMNS, "R² of calories"],
        [[name, *cells(each), shown(each["r2"], ".3f")] for name, each in scores.items()],
    )
    shuffled, chance, on_noise, _ = scores.values()
    return table, {
        "Shuffled accuracy": shuffled["accuracy"],
        "Chance accuracy": chance["accuracy"],
        "Shuffled R2": shuffled["r2"],
        "Noise R2": on_noise["r2"],
    }


def _chance(task: Task) -> Predict:
    """The median, which a loss of absolute error finds without learning anything."""
    plain, median = commonest_and_mean(task, 0), np.nanmedian(task.training.amount)
    return lambda inputs: replace(plain(inputs), amount=np.full(len(inputs), median))
