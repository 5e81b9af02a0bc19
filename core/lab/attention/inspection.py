"""Examines a trained network: by group, on intensive-care patients, and by what it looks at."""

from itertools import count

import numpy as np
import pandas as pd

from core.lab.attention import data
from core.lab.attention.data_split import SCORE_COLUMNS, DataSplit, cells
from core.lab.attention.network import attention_map
from core.lab.evaluation import fairness, importance, metrics
from core.lab.evaluation.classes import confusion_plot
from core.lab.evaluation.networks import FittedNetwork
from core.lab.run import Run
from core.models.card import Plot
from core.result_table import ResultTable

BACKGROUND = 30
RANGED = ["age", "heart_rate", "bmi"]


def subgroups(split: DataSplit, model: FittedNetwork) -> list[ResultTable]:
    """Returns the scores by group, and the widest gaps between groups."""
    rows, groupings = split.test_rows, data.groupings(split.test)
    known = rows.has_label
    members = {
        str(name): group == name
        for group in [split.test["source"].to_numpy(str), *groupings.values()]
        for name in np.unique(group)
        if name != fairness.NO_RACE  # the Kaggle sets, which have rows of their own
    }
    by_group = ResultTable(
        "The saved network by source, sex, age and race",
        ["Group", "With a class", "With calories", *SCORE_COLUMNS],
        [
            [
                *(name, f"{known[at].sum():,}", f"{rows.has_amount[at].sum():,}"),
                *cells(split.score(model, rows.take(at))),
            ]
            for name, at in members.items()
        ],
    )
    gaps = fairness.gap_table(
        "Widest gaps between groups in the high class",
        rows.label[known] == data.HIGH,
        model(rows.inputs[known]).probabilities.argmax(1) == data.HIGH,
        {name: group[known] for name, group in groupings.items()},
    )
    return [by_group, gaps]


def intensive_care(split: DataSplit, model: FittedNetwork, patients: pd.DataFrame) -> ResultTable:
    """Returns how the network answers patients unlike those that it was trained on."""
    survey = split.training.loc[split.training["source"] == data.SURVEY, RANGED]
    values = patients[RANGED]
    outside = ((values < survey.quantile(0.001)) | (values > survey.quantile(0.999))).any(axis=1)
    complete, covered = values.notna().all(axis=1), patients["label"].notna()
    groups = {
        "Within the survey's range": covered & ~outside,
        "Outside the middle 99.8% of its ages, pulses or BMIs": covered & outside,
        "Underweight, so outside the rule": complete & ~covered,
        "BMI or heart rate missing": ~complete,
    }

    def row(name: str, people: pd.DataFrame) -> list[str]:
        answers = model((rows := data.rows_of(people)).inputs)
        return [
            *(name, str(len(people))),
            metrics.as_text(metrics.score(rows, answers)["accuracy"], ".1%"),
            f"{answers.probabilities.max(1).mean():.1%}",
        ]

    return ResultTable(
        "Intensive-care patients (MIMIC-III demo): a test of odd input, not a validation",
        ["Patients", "Number", "Agreement with the rule", "Mean confidence"],
        [row(name, patients[at]) for name, at in groups.items() if at.any()],
    )


def plots(split: DataSplit, model: FittedNetwork, explained: int, run: Run) -> list[Plot]:
    """Returns the confusion matrix, reliability, attention and SHAP plots."""
    rows, names = split.test_rows, list(data.FEATURES.values())
    classed = rows.take(rows.has_label)
    likely = model(classed.inputs).probabilities
    curves = {
        name.capitalize(): metrics.reliability(classed.label == code, likely[:, code])
        for code, name in enumerate(data.CLASSES)
    }
    attention = {
        f"{task}, head {head}": [round(float(weight), 4) for weight in weights]
        for task, known in (("Class", rows.has_label), ("Calories", rows.has_amount))
        for head, weights in enumerate(attention_map(model, rows.inputs[known]), 1)
    }

    done = count()

    def shap(title: str, source: str) -> Plot:
        """Explains one source alone, since mixing them would explain which inputs are missing."""

        def sample(people: pd.DataFrame, size: int) -> np.ndarray:
            people = people[people["source"] == source].sample(frac=1, random_state=split.seed)
            return data.rows_of(people.head(size)).inputs

        def output(given: np.ndarray) -> np.ndarray:
            run.progress(next(done) / (2 * explained), "Computing SHAP values")
            inputs = np.full((len(given), len(names)), np.nan, np.float32)
            inputs[:, there] = given
            answers = model(inputs)
            return answers.probabilities[:, data.HIGH] if source == data.SURVEY else answers.amount

        tested, background = sample(split.test, explained), sample(split.training, BACKGROUND)
        # An input that the source lacks has no effect, and would double the work.
        there = ~np.isnan([*tested, *background]).all(0)
        values = np.zeros(tested.shape)
        values[:, there] = importance.shap_values(output, tested[:, there], background[:, there])
        means = np.abs(values).mean(0).round(4).tolist()
        return Plot(title, "bars", {"Mean absolute SHAP value": means}, names)

    classes = [name.capitalize() for name in data.CLASSES]
    return [
        confusion_plot("The saved network's classes", classed.label, likely.argmax(1), classes),
        metrics.reliability_plot("Reliability of each class, in ten bins of equal width", curves),
        Plot("Mean attention to each input. A missing input gets none", "map", attention, names),
        shap("Global SHAP: probability of the high class (NHANES)", data.SURVEY),
        shap("Global SHAP: kcal (Kaggle calories)", data.CALORIES),
    ]
