"""A model's answers to labelled entries, and the tables that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.metrics import accuracy_score

from core.lab.diary.keyword_rules import by_keywords
from core.lab.diary.training_set import HeldOut
from core.lab.diary.validation import Folds
from core.lab.evaluation import classes
from core.lab.evaluation.cards import Cells, formatted, group_table, seed_table
from core.lab.evaluation.metrics import NOT_KNOWN, with_interval
from core.models.card import Plot
from core.models.diary.classes import CLASSES, NOT_EXERCISE, UNSURE
from core.models.diary.duration import minutes_in
from core.models.diary.entries import DiaryInput
from core.models.diary.model import DiaryModel, softmax
from core.progress import Progress, silent
from core.result_table import ResultTable

# The paper's eight classes, in its three groups.
GROUPS = {
    "ball": ("basketball", "badminton", "table_tennis"),
    "aerobic": ("running", "swimming", "rope_skipping"),
    "outdoor": ("hiking", "cycling"),
}

_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class Answers:
    """Classes are codes into `names`, whose last is UNSURE."""

    model: DiaryModel
    entries: Sequence[DiaryInput]
    scores: np.ndarray  # as `DiaryModel.scores`

    @property
    def names(self) -> list[str]:
        return [CLASSES.get(name, name) for name in self.model.classes] + [UNSURE.title()]

    @cached_property
    def truth(self) -> np.ndarray:
        return self.coded([entry.label for entry in self.entries])

    @cached_property
    def chances(self) -> np.ndarray:
        return softmax(self.model.blended(self.scores))

    @cached_property
    def given(self) -> np.ndarray:
        """What a user is told."""
        readings = map(self.model.reading, self.entries, self.chances)
        return self.coded([reading.activity for reading in readings])

    @property
    def unsure(self) -> float:
        return float((self.given == len(self.model.classes)).mean())

    @property
    def accuracy(self) -> float:
        return accuracy_score(self.truth, self.given)

    def coded(self, labels: Sequence[str]) -> np.ndarray:
        return np.array([[*self.model.classes, UNSURE].index(label) for label in labels])

    def false_exercise(self) -> float:
        """The share of entries without exercise that are confidently called exercise."""
        idle = self.coded(NOT_EXERCISE)
        called = self.given[np.isin(self.truth, idle)]
        return float(np.isin(called, [*idle, len(self.model.classes)], invert=True).mean())


def answers_of(
    model: DiaryModel, entries: Sequence[DiaryInput], progress: Progress = silent
) -> Answers:
    parts = []
    for start in range(0, len(entries), _AT_ONCE):
        progress(start / len(entries), "Scoring")
        parts.append(model.scores(entries[start : start + _AT_ONCE]))
    return Answers(model, entries, np.concatenate(parts, 1))


def leaderboard(title: str, answers: Answers, **others: np.ndarray) -> ResultTable:
    guesses = {
        "This model, unsure counted wrong": answers.given,
        "This model's likeliest class": answers.chances.argmax(1),
        "TS-CNN-BiLSTM alone": answers.scores[0].argmax(1),
        "TF-IDF alone": answers.scores[1].argmax(1),
        "Always the commonest class": answers.truth * 0 + np.bincount(answers.truth).argmax(),
    }
    if answers.model.classes == tuple(CLASSES):
        guesses["Keyword rules"] = answers.coded([by_keywords(e.text) for e in answers.entries])
    board = classes.leaderboard(
        f"{title} ({len(answers.entries):,})", answers.truth, guesses | others
    )
    return ResultTable(board.title, board.columns[:3], [row[:3] for row in board.rows])


def by_class(title: str, answers: Answers) -> ResultTable:
    return classes.class_table(title, answers.truth, answers.given, answers.names)


def plots(title: str, answers: Answers) -> list[Plot]:
    return [
        classes.confusion_plot(title, answers.truth, answers.given, answers.names),
        classes.calibration_plot(
            f"Calibration: {title.lower()}", answers.truth, {"This model": answers.chances}
        ),
    ]


def by_group(answers: Answers) -> tuple[ResultTable, Plot]:
    """The paper's three groups. An answer outside them is wrong."""
    group = np.full(len(answers.names), len(GROUPS))
    for at, members in enumerate(GROUPS.values()):
        group[answers.coded(members)] = at
    rows = group[answers.truth] < len(GROUPS)
    truth, given = group[answers.truth][rows], group[answers.given][rows]
    names, title = [*map(str.title, GROUPS), "Other or unsure"], "The paper's three groups"
    return (
        classes.class_table(title, truth, given, names),
        classes.confusion_plot(title, truth, given, names),
    )


def by_style(answers: Answers, test: HeldOut) -> ResultTable:
    right, title = answers.given == answers.truth, "Test entries by style and trap"
    columns = ["Entries", "Accuracy"]
    return group_table(title, columns, test.groups, lambda rows: [f"{right[rows].mean():.3f}"])


def mistakes(answers: Answers, test: HeldOut) -> tuple[ResultTable, dict[str, float]]:
    """The errors that would change a patient's weekly minutes."""
    likeliest = [answers.model.classes[at] for at in answers.chances.argmax(1)]
    found = np.array(
        [minutes_in(e.text, a) or 0 for e, a in zip(test.entries, likeliest, strict=True)]
    )
    stated, right = np.array(test.minutes), answers.given == answers.truth
    timed, exact, given = stated > 0, found == stated, found > 0
    rates = {
        "unsure": ("Entries left unsure", answers.unsure),
        "right_when_sure": ("Right, of the others", right.mean() / max(1 - answers.unsure, 1e-9)),
        "false_exercise": ("Called exercise, of entries with none", answers.false_exercise()),
        "minutes_exact": ("Minutes exact, of entries with some", exact[timed].mean()),
        "minutes_wrong": ("Other minutes, of entries with some", (given & ~exact)[timed].mean()),
        "minutes_invented": ("Minutes given, of entries with none", given[~timed].mean()),
    }
    interval = with_interval(lambda rows: right[rows].mean(), len(right), ".3f")
    rows = [["Accuracy (95% interval)", interval], *([n, f"{v:.3f}"] for n, v in rates.values())]
    return (
        ResultTable("Doubt and mistakes on the test entries", ["Measure", "Share"], rows),
        {key: float(value) for key, (_, value) in rates.items()},
    )


def fold_results(folds: Folds, names: Sequence[str]) -> tuple[list[ResultTable], Plot]:
    parts = [folds.fold == each for each in np.unique(folds.fold)]
    title = f"The network alone in {len(parts)} folds"
    runs = [classes.class_scores(folds.truth[rows], folds.guess[rows]) for rows in parts]
    runs = [{name: run[name] for name in (classes.ACCURACY, classes.MACRO_F1)} for run in runs]
    tables = [
        seed_table(f"{title}, each with its own seed", runs, "Folds"),
        classes.class_table(f"{title}, by class", folds.truth, folds.guess, names),
    ]
    return tables, classes.confusion_plot(title, folds.truth, folds.guess, names)


def headline_scores(model: DiaryModel, answers: Answers) -> Cells:
    """Scores a model on the entries of `answers`. One that lacks their labels cannot be scored."""
    labels = {entry.label for entry in answers.entries}
    if not labels <= set(model.classes):
        return {"Accuracy": NOT_KNOWN}
    found = answers if model is answers.model else answers_of(model, answers.entries)
    scores = {"Accuracy": found.accuracy, "Unsure": found.unsure}
    if labels & set(NOT_EXERCISE) and answers.model.classes == model.classes == tuple(CLASSES):
        scores["Wrongly called exercise"] = found.false_exercise()
    return formatted(scores)
