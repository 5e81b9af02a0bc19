"""Splits the people once, and holds what the experiments on that split share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.lab.attention import data
from core.lab.evaluation.metrics import Scores, as_text, score
from core.lab.evaluation.networks import Schedule
from core.lab.evaluation.splits import split_people
from core.lab.evaluation.task import LearningTask, Predict, Rows

SCORE_COLUMNS = ["Accuracy", "F1", "MAE, kcal"]


@dataclass(frozen=True)
class DataSplit:
    """Holds one seed's training, stopping and test people, and how to fit to them."""

    training: pd.DataFrame
    stopping: pd.DataFrame
    test: pd.DataFrame
    seed: int
    schedule: Schedule
    device: str
    tree_device: str

    @cached_property
    def task(self) -> LearningTask:
        """Returns what a fit may see."""
        training, stopping = data.rows_of(self.training), data.rows_of(self.stopping)
        exercises = int(np.nanmax([len(data.WORKOUTS), self.training["exercise"].max() + 1]))
        levels, classes = data.levels(exercises), len(data.CLASSES)
        return LearningTask(training, stopping, levels, classes, self.device, self.tree_device)

    @cached_property
    def test_rows(self) -> Rows:
        return data.rows_of(self.test)

    def score(self, predict: Predict, rows: Rows | None = None) -> Scores:
        """Scores a model on the test rows, or on `rows`."""
        rows = self.test_rows if rows is None else rows
        return score(rows, predict(rows.inputs))


def stratified_split(
    people: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Splits by person, stratified by sex and age as in the paper, and by source and class too."""
    strata = people["source"] + data.sex_and_age(people) + people["label"].fillna(-1).astype(str)
    training, stopping, test = split_people(people["person"].to_numpy(), strata.to_numpy(), seed)
    return people.iloc[training], people.iloc[stopping], people.iloc[test]


def cells(scores: Scores) -> list[str]:
    """Returns the scores for SCORE_COLUMNS as text."""
    return [
        as_text(scores["accuracy"], ".2%"),
        as_text(scores["f1"], ".2%"),
        as_text(scores["mae"], ".2f"),
    ]
