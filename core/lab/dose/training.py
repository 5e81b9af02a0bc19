"""Trains the dose network on trial arms, or retrains it on a clinic's own programmes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import UserError
from core.lab.dose import inspection
from core.lab.dose.card import clinic_card, trial_card
from core.lab.dose.simulation import simulate
from core.lab.dose.training_set import DoseRows
from core.lab.dose.trial_arms import FILE as ARMS_FILE
from core.lab.dose.trial_arms import OLDER_FROM, TrialArms
from core.lab.dose.validation import DoseTraining, Trainer
from core.lab.evaluation.cards import fingerprints, with_curves
from core.lab.run import Run
from core.lab.saving import arrays_to_bytes, package_model
from core.models.card import Card
from core.models.dose.model import Programme, encode, loaded
from core.models.dose.weights import FILE, OUTPUTS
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
    "days": (0.01, 7),
    "reserve_percent": (1, 100),
    "minutes": (1, 1440),
    "weeks": (1, 520),
}


def train(data: TrialArms | Sequence[Programme], run: Run) -> TrainedModel:
    """Trains a new network on trial arms, or the shipped one further on completed programmes."""
    run, curves = with_curves(run, "Learning curves", "Epoch", "Validation error (MSE, in SDs)")
    folds, seeds = (QUICK_FOLDS, QUICK_SEEDS) if run.quick else (FOLDS, SEEDS)
    if isinstance(data, TrialArms):
        result, card = _on_trials(data, run, folds, seeds)
    else:
        result, card = _on_programmes(data, run, folds, seeds)
    if run.quick:
        caveat = "This quick run has few folds and seeds, so its scores and shares are rough."
        card = replace(card, validation=f"{card.validation} {caveat}")
    plots = [inspection.calibration(result), inspection.importance(result, run.seed), curves]
    files = {FILE: arrays_to_bytes(vars(result.weights))}
    return package_model("dose", files, replace(card, plots=plots))


def _on_trials(trials: TrialArms, run: Run, folds: int, seeds: int) -> tuple[DoseTraining, Card]:
    older = trials.table[trials.table["older"]]
    for output in OUTPUTS:
        if (count := older.dropna(subset=output)["cohort_id"].nunique()) < LEAST_COHORTS:
            raise UserError(
                f"{ARMS_FILE} has {count} usable cohorts aged {OLDER_FROM} and over that give "
                f"{output}, and training needs {LEAST_COHORTS}. Add trials."
            )
    people = simulate(trials.table, np.random.default_rng(run.seed))
    trainer = Trainer(run, folds, splits=seeds + _RANDOM_SPLIT)
    result = trainer.train(people, seeds, "Validating by cohort", "Training on every arm")
    apart, doing = (
        replace(people, groups=np.arange(len(people))),
        "Validating on the paper's random split",
    )
    at_random = trainer.cross_validate(apart, run.seed, doing, cost=_RANDOM_SPLIT)
    seen = fingerprints(trials.table[["age", "improvement_pct", *OUTPUTS]].to_numpy(float))
    beside = inspection.against_rivals(run, seen, result, "simulated people")
    return result, replace(trial_card(trials, result, at_random), seen=seen, beside=beside)


def _on_programmes(
    programmes: Sequence[Programme], run: Run, folds: int, seeds: int
) -> tuple[DoseTraining, Card]:
    if (count := len({each.person for each in programmes})) < LEAST_PEOPLE:
        raise UserError(
            f"Training needs completed programmes from at least {LEAST_PEOPLE} people, and there "
            f"are {count}. A programme counts only if a wearable or the tick diary shows what was "
            "done. Enter the diaries, or try again when more have finished."
        )
    people, start = _people(programmes), shipped("dose")
    trainer = Trainer(run, folds, splits=seeds, start=loaded(start).weights)
    result = trainer.train(people, seeds, "Validating by person", "Training on every programme")
    seen = fingerprints(np.hstack([people.inputs, people.doses]))
    beside = inspection.against_rivals(run, seen, result, "programmes")
    # It carries the trials too, but none of them is among the people compared.
    return result, replace(clinic_card(result, start), seen=seen + start.card.seen, beside=beside)


def _people(programmes: Sequence[Programme]) -> DoseRows:
    for each in programmes:
        for name, (low, high) in _POSSIBLE.items():
            if (value := getattr(each, name)) is not None and not low <= value <= high:
                raise UserError(
                    f"A completed programme has {name} {value:g}, which is outside {low} to "
                    f"{high}. Correct it, then train again."
                )
    return DoseRows(
        np.array([encode(p.age, p.sex, p.bmi, p.vo2max, p.gain) for p in programmes], float),
        np.array([[getattr(p, name) for name in OUTPUTS] for p in programmes], float),
        np.unique([p.person for p in programmes], return_inverse=True)[1],
        np.ones(len(programmes), bool),
    )
