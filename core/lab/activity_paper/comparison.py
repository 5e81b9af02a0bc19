"""The paper's experiment on one set of features."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import xgboost

from core.lab.activity_paper import networks
from core.lab.activity_paper.classical import (
    ALGORITHMS,
    HARD_VOTING,
    VOTERS,
    XGBOOST,
    Bench,
    Choice,
    search,
    votes,
)
from core.lab.activity_paper.effort import FOLDS, Effort, at_most, patiently
from core.lab.activity_paper.epochs import CLINICAL, UNUSED, Epochs
from core.lab.activity_paper.networks import GRU, RNN
from core.lab.activity_paper.people import Split, folds, well_worn
from core.lab.devices import one_thread
from core.lab.run import Run, unwatched

EVERY_MODEL = (*ALGORITHMS, *networks.NETWORKS)  # the two votes come from these
ABLATED = (XGBOOST, HARD_VOTING, RNN, GRU)
_FOR_ABLATION = (*VOTERS, RNN, GRU)
SHAP_ROWS = 500
LIKELY_PASSES = 30  # before a network stops early; only to pace the progress bar


@dataclass(frozen=True)
class Trial:
    """Who and which rows every model learns from and is tested on."""

    epochs: Epochs
    split: Split
    effort: Effort
    seed: int

    def rows(self, people: np.ndarray, most: int) -> np.ndarray:
        return at_most(most, self.epochs.rows_of(people), self.seed)

    @property
    def training(self) -> np.ndarray:
        return self.rows(self.split.included, self.effort.training_rows)

    @property
    def tested(self) -> np.ndarray:
        return self.rows(self.split.tested, self.effort.test_rows)

    def without(self, features: Collection[str]) -> "Trial":
        return replace(self, epochs=self.epochs.without(features))

    def bench(self, training: np.ndarray, run: Run) -> Bench:
        return Bench(self.epochs.filled(training), self.epochs.level, self.effort, run.tree_device)

    def pooled_folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Rows of everyone, with the wear filter on each fold's training side only."""
        good, most = well_worn(self.epochs), self.effort.training_rows
        return [
            (self.rows(np.intersect1d(others, good), most), self.epochs.rows_of(held))
            for others, held in folds(self.epochs.people, self.seed)
        ]


@dataclass(frozen=True)
class Contest:
    chances: dict[str, np.ndarray] = field(default_factory=dict)  # for the test rows
    choices: dict[str, Choice] = field(default_factory=dict)
    losses: dict[str, list[float]] = field(default_factory=dict)

    @property
    def guesses(self) -> dict[str, np.ndarray]:
        return {name: chances.argmax(1) for name, chances in self.chances.items()}


@dataclass(frozen=True)
class Comparison:
    features: list[str]
    contest: Contest
    ablation: Contest | None  # without the clinical features, if there are any
    trees: xgboost.Booster
    shap: np.ndarray  # [row, feature, level]
    by_seed: list[np.ndarray]  # XGBoost's guesses
    pooled: np.ndarray  # XGBoost's guess for every row, from the fold that held its person out


def compare(trial: Trial, run: Run) -> Comparison:
    features = list(trial.epochs.inputs)
    has_clinical = not set(features).isdisjoint(CLINICAL.values())
    one_fit = _costs(trial, [XGBOOST], searching=False)[XGBOOST]
    searched = sum(_costs(trial, EVERY_MODEL, searching=True).values())
    ablated = sum(_costs(trial, _FOR_ABLATION, searching=False).values()) if has_clinical else 0
    costs = searched, ablated, trial.effort.seeds * one_fit, FOLDS * one_fit, 2 * one_fit
    contesting, ablating, seeding, pooling, saving = run.stages(costs)
    main, ablation = contest(trial, EVERY_MODEL, {}, contesting), None
    if has_clinical:
        unseen = replace(ablating, curve=unwatched)
        ablation = contest(trial.without(CLINICAL.values()), _FOR_ABLATION, main.choices, unseen)

    training, tested, seeds = trial.training, trial.tested, trial.effort.seeds
    bench, settings = trial.bench(training, run), main.choices[XGBOOST].settings
    by_seed = [main.guesses[XGBOOST]]
    for at in range(1, seeds):
        work = partial(bench.tried, XGBOOST, settings, training, tested, run.seed + at)
        by_seed.append(patiently(work, seeding, at / seeds, "Trying other seeds").argmax(1))
    pooled = _pooled(trial, pooling)

    fit = partial(bench.fit, XGBOOST, settings, training, run.seed)
    trees = patiently(fit, saving, 0, "Explaining XGBoost")
    explained = xgboost.DMatrix(bench.inputs[at_most(SHAP_ROWS, tested, run.seed)], nthread=1)
    explain = partial(trees.predict, explained, pred_contribs=True)
    shap = patiently(explain, saving, 0.5, "Explaining XGBoost")[:, :, :-1].swapaxes(1, 2)
    trees.feature_names = features
    return Comparison(features, main, ablation, trees, shap, by_seed, pooled)


@one_thread()
def contest(trial: Trial, names: Collection[str], chosen: dict[str, Choice], run: Run) -> Contest:
    """Settings are searched for unless they are already `chosen`."""
    epochs, split, effort, result = trial.epochs, trial.split, trial.effort, Contest()
    training, tested = trial.training, trial.tested
    bench = trial.bench(training, run)
    learned = training[~np.isin(epochs.person[training], split.stopping)]
    rows = learned, trial.rows(split.stopping, effort.stopping_rows), tested
    windows = networks.Windows(bench.inputs, epochs.first, learned, run.torch_device)
    searching = 0 if chosen else _search_fits(trial) / (_search_fits(trial) + 1)
    costs = _costs(trial, names, searching=not chosen)
    for name, stage in zip(costs, run.stages(costs.values()), strict=True):
        if name in networks.NETWORKS:
            result.chances[name], result.losses[name] = networks.network_chances(
                name, windows, epochs.level, rows, effort.passes, stage
            )
            continue
        choice = chosen.get(name) or search(
            bench, name, training, epochs.person, stage.part(0, searching)
        )
        work = partial(bench.tried, name, choice.settings, training, tested, run.seed)
        result.chances[name] = patiently(work, stage, searching, f"Training {name}")
        result.choices[name] = choice
    result.chances.update(votes(result.chances))
    return result


def _pooled(trial: Trial, run: Run) -> np.ndarray:
    """At the paper's settings, since ours were tuned on people who are tested here."""
    guess, settings = np.full(len(trial.epochs.level), UNUSED), ALGORITHMS[XGBOOST].published
    for fold, (training, held) in enumerate(trial.pooled_folds()):
        bench = trial.bench(training, run)
        work = partial(bench.tried, XGBOOST, settings, training, held, run.seed)
        guess[held] = patiently(work, run, fold / FOLDS, "Testing XGBoost on everyone").argmax(1)
    return guess


def _search_fits(trial: Trial) -> float:
    """How many fits on all the training rows a search is worth."""
    share = min(trial.effort.search_rows / len(trial.training), 1 - 1 / FOLDS)
    return trial.effort.draws * FOLDS * share


def _costs(trial: Trial, names: Collection[str], searching: bool) -> dict[str, float]:
    rows, fits = len(trial.training), (1 + _search_fits(trial) if searching else 1)
    costs = {n: a.seconds * min(rows, a.most_rows) * fits for n, a in ALGORITHMS.items()}
    passes = min(trial.effort.passes, LIKELY_PASSES)
    costs |= {name: seconds * rows * passes for name, seconds in networks.SECONDS.items()}
    return {name: costs[name] for name in names}
