"""Works out each person's risk by every model, from fits that did not see them."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.lab.evaluation.splits import split_people
from core.lab.risk import fitting
from core.lab.risk.candidates import Candidate, Risks
from core.lab.risk.fitting import inputs_of
from core.lab.risk.nhanes import MOBILITY
from core.lab.risk.term_fitting import optional_of
from core.lab.risk.training_set import RiskCohort
from core.lab.run import Run
from core.models.risk.inputs import AGE_CAP, CLINICAL
from core.models.risk.model import loaded
from core.models.risk.optional import OPTIONAL_NAMES
from core.models.risk.risk_trees import RiskTrees

TREES = "Monotone boosted trees"
TERMS = {name: f"term of {name}" for name in OPTIONAL_NAMES}  # columns of held-out log-odds
FOLDS, SENSE_SAMPLE = 5, 1000


def folds_of(cohort: RiskCohort, seed: int) -> dict[str, np.ndarray]:
    """Returns each fold's test people, as a mask. A survey's folds are its cycles."""
    people = cohort.people
    if cohort.survey:
        return {c: (people["cycle"] == c).to_numpy() for c in sorted(people["cycle"].unique())}
    strata = 2 * people["died"].fillna(2).to_numpy() + people["has_steps"].to_numpy()
    parts = split_people(people["person"].to_numpy(), strata, seed, (1 / FOLDS,) * FOLDS)
    return {f"fold {n}": np.isin(range(len(people)), rows) for n, rows in enumerate(parts, 1)}


def validate(
    cohort: RiskCohort, folds: dict[str, np.ndarray], candidates: dict[str, Candidate], run: Run
) -> tuple[pd.DataFrame, dict[str, list[float]]]:
    """Returns the people with their held-out risks, and each fold's `implausible_share`.

    There is a column of risks for each candidate, step algorithm and rival's version, and there
    are the columns of TERMS.
    """
    people = cohort.people.copy()
    implausible: dict[str, list[float]] = {name: [] for name in (TREES, *candidates)}
    first_steps = next(iter(cohort.steps.values()), None)
    rivals = {each.version: loaded(each).fit for each in run.rivals}
    for (fold, test), fold_run in zip(folds.items(), run.stages([1] * len(folds)), strict=True):
        doing, rest, held = f"Validating on {fold}", people[~test], people[test]
        first, *others = fold_run.stages([1, *(each.cost for each in candidates.values())])
        first.progress(0, doing)
        watch = first.watcher(doing, fitting.ROUNDS, f"Without {fold}")
        rows = fitting.training_rows(rest, run.tree_device)
        trees = fitting.fit(rows, run.tree_device, [*cohort.steps.values()], watch=watch)

        scored = fitting.with_mobility(held, rest, for_training=False)
        models = {TREES: trees, **rivals}
        predictors: dict[str, Risks] = {name: partial(_risks, fit) for name, fit in models.items()}
        whole = rest.dropna(subset=["died", *MOBILITY])
        for (name, candidate), part in zip(candidates.items(), others, strict=True):
            part.progress(0, doing)
            predictors[name] = candidate.fit(whole, part, doing)
        for name, predict in predictors.items():
            risks = scored["weight"] * predict(inputs_of(scored))
            people.loc[test, name] = risks.groupby(level=0).sum()
            if name in implausible:
                share = implausible_share(predict, inputs_of(scored)[:SENSE_SAMPLE])
                implausible[name].append(share)
        optional, margin = optional_of(held, first_steps), logit(people.loc[test, TREES].to_numpy())
        people.loc[test, list(TERMS.values())] = trees.term_values(
            inputs_of(held), margin, optional
        )
        for name, fit in models.items():
            risks = scored["weight"] * _risks(
                fit, inputs_of(scored), optional_of(scored, first_steps)
            )
            people.loc[test, with_everything(name)] = risks.groupby(level=0).sum()
        if len(walkers := held[held["has_steps"]]):
            for algorithm, pair in cohort.steps.items():
                walking = optional_of(walkers[["has_steps", *pair]], pair)
                for name, fit in models.items():
                    risk = _risks(fit, inputs_of(walkers), walking)
                    people.loc[walkers.index, with_steps(name, algorithm)] = risk
    return people, implausible


def with_steps(model: str, algorithm: str) -> str:
    """Returns the name of the column of a model's risks with one algorithm's steps."""
    return f"{model} with {algorithm}"


def with_everything(model: str) -> str:
    """Returns the name of the column of a model's risks with every optional input."""
    return f"{model} with everything"


def risks_with(people: pd.DataFrame, names: Iterable[str]) -> np.ndarray:
    """Returns the held-out risks when only these optional inputs are given."""
    added = people[[TERMS[name] for name in names]].to_numpy(float).sum(axis=1)
    return np.asarray(expit(logit(people[TREES].to_numpy()) + added))


def _risks(fit: RiskTrees, inputs: np.ndarray, optional: np.ndarray | None = None) -> np.ndarray:
    return expit(fit.margin(inputs, optional))


def implausible_share(predict: Risks, inputs: np.ndarray) -> float:
    """Returns the share whose risk falls with a year of age, smoking or a new diagnosis."""
    risk, lowered = predict(inputs), np.zeros(len(inputs), bool)
    for column, each in enumerate(CLINICAL):
        if each.direction > 0 and each.name not in ("sex", "resting_hr"):
            worse = inputs.copy()
            worse[:, column] = np.minimum(
                worse[:, column] + 1, {"age": AGE_CAP, "smoking": 2}.get(each.name, 1)
            )
            lowered |= predict(worse) < risk - 1e-6
    return float(lowered.mean())
