"""Splits by writer, runs the paper's ten folds, and chooses the blend and the threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

from core.errors import UserError
from core.lab.diary.fitting import DiarySchedule, DiaryTask, fit_network
from core.lab.diary.training_set import EntryMix, normalise
from core.lab.run import Run, unwatched
from core.models.diary.entries import DiaryInput
from core.models.diary.forward import network_scores
from core.models.diary.inputs import inputs_of
from core.models.diary.model import DiaryModel, softmax

FOLDS, MOST_IN_FOLDS = 10, 3000
FEWEST_ENTRIES, FEWEST_WRITERS, MOST_LABELS = 30, 3, 60
THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class FoldResults:
    """Holds each entry's true class, predicted class and fold."""

    truth: np.ndarray
    guess: np.ndarray  # by the network that did not train on that entry
    fold: np.ndarray


def check_enough(entries: Sequence[DiaryInput]) -> None:
    """Refuses too few entries or writers, and too few or too many labels."""
    labels, texts = {each.label for each in entries}, {normalise(each.text) for each in entries}
    if len(texts) < FEWEST_ENTRIES:
        raise UserError(
            f"Training needs at least {FEWEST_ENTRIES} different entries with a label, and there "
            f"are {len(texts)}. Confirm or label more entries."
        )
    if not 2 <= len(labels) <= MOST_LABELS:
        raise UserError(
            f"Training needs from 2 to {MOST_LABELS} different labels, and these entries have "
            f"{len(labels)}. Check the labels."
        )
    if (writers := len(set(_groups(entries)))) < FEWEST_WRITERS:
        raise UserError(
            f"Training needs entries by at least {FEWEST_WRITERS} people, so that it can be tested "
            f"on someone new, and these are by {writers}."
        )


def _groups(entries: Sequence[DiaryInput]) -> list[str]:
    """Returns each entry's writer or else its text, so that a repeat is never on both sides."""
    return [normalise(each.text) if each.writer is None else f"#{each.writer}" for each in entries]


def split_entries(
    entries: Sequence[DiaryInput], share: float, seed: int
) -> tuple[list[DiaryInput], list[DiaryInput]]:
    """Splits the entries in two. The second part has `share` of the writers."""
    splitter = GroupShuffleSplit(1, test_size=share, random_state=seed)
    most, few = next(splitter.split(entries, groups=_groups(entries)))
    return [entries[at] for at in most], [entries[at] for at in few]


def cross_validate(
    task: DiaryTask,
    entries: Sequence[DiaryInput],
    mix: Callable[[list[DiaryInput], list[DiaryInput]], EntryMix],
    schedule: DiarySchedule,
    run: Run,
) -> FoldResults:
    """Cross-validates the network. `mix` is given a fold's training and test entries.

    Each fold has its own seed, and a fixed number of epochs, since stopping on a fold would flatter
    its score.
    """
    order = np.random.default_rng(run.seed).permutation(len(entries))
    entries = [entries[at] for at in order[:MOST_IN_FOLDS]]
    groups = _groups(entries)
    count = min(FOLDS, len(set(groups)))
    guess, folds = np.zeros((2, len(entries)), int)
    for fold, rows in enumerate(GroupKFold(count).split(entries, groups=groups)):
        kept, out = ([entries[at] for at in part] for part in rows)
        part = run.part(fold / count, (fold + 1) / count)
        part = replace(part, seed=run.seed + fold, curve=unwatched)
        name = f"Fold {fold + 1} of {count}"
        network = fit_network(task, mix(kept, out), schedule, part, name)
        inputs = inputs_of(out, [task.vocabulary.read(each.text) for each in out], task.vocabulary)
        guess[rows[1]] = network_scores(network, task.vocabulary.vectors, inputs).argmax(1)
        folds[rows[1]] = fold
    return FoldResults(task.codes(entries), guess, folds)


def calibrate(model: DiaryModel, entries: Sequence[DiaryInput]) -> DiaryModel:
    """Returns the model with its blend and threshold chosen on these entries.

    The two models are weighed by likelihood, which also calibrates the confidence. The threshold is
    the one that leaves the most right answers over wrong ones.
    """
    scores = model.scores(entries)[:2]
    truth = np.array([model.classes.index(entry.label) for entry in entries])

    def loss(blend: np.ndarray) -> float:
        chances = softmax(np.tensordot(blend, scores, 1))[np.arange(len(truth)), truth]
        # The second term keeps a handful of entries from moving the weights far.
        return float(-np.log(chances + 1e-9).sum() + 10 * ((blend - 0.5) ** 2).sum())

    network, terms = minimize(loss, [0.5, 0.5], bounds=[(0, 2)] * 2).x.round(2).tolist()
    chances = softmax(np.tensordot([network, terms], scores, 1))
    right, confidence = chances.argmax(1) == truth, chances.max(1)
    threshold = max(THRESHOLDS, key=lambda each: (2 * right - 1)[confidence >= each].sum())
    return replace(model, blend=(network, terms), threshold=threshold)
