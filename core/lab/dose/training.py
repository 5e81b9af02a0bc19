"""Training the dose network on trial arms, and retraining it on a clinic's own programmes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import UserError
from core.lab.dose import inspection
from core.lab.dose.card import clinic_card, trial_card
from core.lab.dose.simulation import simulate
from core.lab.dose.training_set import People
from core.lab.dose.trial_arms import FILE as ARMS_FILE
from core.lab.dose.trial_arms import OLDER_FROM, Arms
from core.lab.dose.validation import HeldOut, Trainer
from core.lab.evaluation.recording import fingerprints, with_curves
from core.lab.run import Run
from core.lab.saving import arrays_to_bytes, package_model
from core.models.card import Card
from core.models.dose.model import Programme, encode, loaded
from core.models.dose.weights import FILE, OUTPUTS, Weights
from core.models.trained import TrainedModel, shipped

FOLDS, SEEDS = 5, 5
QUICK_FOLDS, QUICK_SEEDS = 2, 2
_RANDOM_SPLIT = 2.3  # times as long as one by cohort, since its fits stop later
# Floors below which the innermost splits are all but empty. They promise no accuracy.
LEAST_COHORTS, LEAST_PEOPLE = 10, 40
_POSSIBLE = {
    "age": (18, 120),
    "bmi": (10, 100),
    "vo2max": (3, 95),
    "gain": (-100, 300),
    "days": (0.1, 7),
    "reserve_percent": (1, 100),
    "minutes": (1, 600),
    "weeks": (1, 520),
}


def train(data: Arms | Sequence[Programme], run: Run) -> TrainedModel:
    run, curves = with_curves(run, "Learning curves", "Epoch", "Validation error (MSE, in SDs)")
    weights, card = _on_trials(data, run) if isinstance(data, Arms) else _on_programmes(data, run)
    if run.quick:
        hurried = "This quick run has few folds and seeds, so its scores and shares are rough."
        card = replace(card, validation=f"{card.validation} {hurried}")
    files = {FILE: arrays_to_bytes(vars(weights))}
    return package_model("dose", files, replace(card, plots=[*card.plots, curves]))


def _on_trials(trials: Arms, run: Run) -> tuple[Weights, Card]:
    older = trials.table[trials.table["older"]]
    for output in OUTPUTS:
        if (count := older.dropna(subset=output)["cohort_id"].nunique()) < LEAST_COHORTS:
            raise UserError(
                f"{ARMS_FILE} has {count} usable cohorts aged {OLDER_FROM} and over that give "
                f"{output}, and training needs {LEAST_COHORTS}. Add trials."
            )
    people = simulate(trials.table, np.random.default_rng(run.seed))
    folds, seeds = _effort(run)
    trainer = Trainer(run, folds, splits=len(seeds) + _RANDOM_SPLIT)
    repeats = _repeats(trainer, people, seeds, "Validating by cohort")
    apart = replace(people, groups=np.arange(len(people)))
    at_random = trainer.cross_validate(
        apart, run.seed, "Validating on the paper's random split", cost=_RANDOM_SPLIT
    )
    weights, l2 = trainer.tune(people, run.seed, "Training on every arm", "Everyone")
    card = trial_card(trials, people, repeats, at_random, weights, l2, trainer)
    seen = fingerprints(trials.table[["age", "improvement_pct", *OUTPUTS]].to_numpy(float))
    card = _examined(replace(card, seen=seen), people, repeats[0], weights, run, "simulated people")
    return weights, card


def _on_programmes(programmes: Sequence[Programme], run: Run) -> tuple[Weights, Card]:
    if (count := len({each.person for each in programmes})) < LEAST_PEOPLE:
        raise UserError(
            f"Training needs completed programmes from at least {LEAST_PEOPLE} people, and there "
            f"are {count}. Try again when more have finished."
        )
    people, start = _people(programmes), shipped("dose")
    folds, seeds = _effort(run)
    trainer = Trainer(run, folds, splits=len(seeds), start=loaded(start).weights)
    repeats = _repeats(trainer, people, seeds, "Validating by person")
    weights, l2 = trainer.tune(people, run.seed, "Training on every programme", "Everyone")
    before = loaded(start).weights.doses(people.inputs)
    card = clinic_card(people, repeats, before, start.version, weights, l2, trainer)
    seen = fingerprints(np.hstack([people.inputs, people.doses]))
    card = _examined(replace(card, seen=seen), people, repeats[0], weights, run, "programmes")
    # Added last: it carries the trials too, but none of them is among the people compared.
    return weights, replace(card, seen=seen + start.card.seen)


def _effort(run: Run) -> tuple[int, range]:
    folds, seeds = (QUICK_FOLDS, QUICK_SEEDS) if run.quick else (FOLDS, SEEDS)
    return folds, range(run.seed, run.seed + seeds)


def _repeats(trainer: Trainer, people: People, seeds: range, doing: str) -> list[HeldOut]:
    return [trainer.cross_validate(people, seed, doing, drawn=seed == seeds[0]) for seed in seeds]


def _examined(
    card: Card, people: People, held: HeldOut, weights: Weights, run: Run, who: str
) -> Card:
    return replace(
        card,
        plots=[
            inspection.calibration(people, held),
            inspection.importance(people, weights, run.seed),
        ],
        beside={r.version: inspection.against(r, card.seen, people, held, who) for r in run.rivals},
    )


def _people(programmes: Sequence[Programme]) -> People:
    for each in programmes:
        for name, (low, high) in _POSSIBLE.items():
            if (value := getattr(each, name)) is not None and not low <= value <= high:
                raise UserError(
                    f"A completed programme has {name} {value:g}, which is outside {low} to "
                    f"{high}. Correct it, then train again."
                )
    return People(
        np.array([encode(p.age, p.sex, p.bmi, p.vo2max, p.gain) for p in programmes], float),
        np.array([[getattr(p, name) for name in OUTPUTS] for p in programmes], float),
        np.unique([p.person for p in programmes], return_inverse=True)[1],
        np.ones(len(programmes), bool),
    )
