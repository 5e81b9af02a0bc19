"""Fits the trees and the terms, using even the survey cycles that lack something."""

import json
import math

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.lab.boosting import fit_trees
from core.lab.risk.nhanes import EARLIEST, MOBILITY
from core.lab.risk.term_fitting import COPIES, fit_terms
from core.lab.risk.training_set import HORIZON
from core.lab.run import Watch
from core.models.risk.inputs import CLINICAL, CLINICAL_NAMES, LOWEST_RISK_AT
from core.models.risk.risk_trees import RiskTrees
from core.models.risk.shallow_trees import ShallowTrees
from core.models.risk.terms import YOUNGEST, context_of
from core.models.trees import Trees

# Shallow, slow and monotone: few deaths must not be able to teach the trees a quirk.
SETTINGS = {"objective": "binary:logistic", "min_child_weight": 10, "lambda": 5, "nthread": 1}
ROUNDS, RATE = 400, 0.05
_STATES = ((0, 0), (0, 1), (1, 1))


def inputs_of(people: pd.DataFrame) -> np.ndarray:
    """Returns the people's clinical inputs as an array."""
    return np.asarray(people[CLINICAL_NAMES], np.float32)


def with_mobility(people: pd.DataFrame, known: pd.DataFrame, for_training: bool) -> pd.DataFrame:
    """Turns each person never asked about mobility into three rows, weighted by likelihood.

    Training rows are weighed with the outcome too. Rows to be scored never are.
    """
    unasked = people["walking_aid"].isna()
    rows = [people[~unasked].assign(weight=1.0)]
    if unasked.any():
        clues = [name for name in CLINICAL_NAMES if name not in MOBILITY]
        if for_training:
            clues.append("seen_to_die")
        known = known.dropna(subset=MOBILITY)
        guess = make_pipeline(StandardScaler(), LogisticRegression()).fit(
            known[clues], known[MOBILITY].sum(axis=1)
        )
        chances = guess.predict_proba(people.loc[unasked, clues]).T
        rows += [
            people[unasked].assign(walking_aid=aid, mobility_problem=problem, weight=chance)
            for (aid, problem), chance in zip(_STATES, chances, strict=True)
        ]
    return pd.concat(rows)


def training_rows(people: pd.DataFrame, device: str) -> pd.DataFrame:
    """Returns the rows to fit, with a `weight` and a `label`.

    After a short follow-up, the label is the chance of dying in the time left.
    """
    people = people[people["stands_for"] > 0]
    rows = with_mobility(people, people, for_training=True).reset_index(drop=True)
    rows["weight"] *= rows["stands_for"]
    rows["label"] = rows["died"].fillna(rows["seen_to_die"])
    open_ended = rows["died"].isna() & (rows["seen_to_die"] == 0)
    if open_ended.any():
        first = fit_clinical(rows[rows["died"].notna()], device, speedup=4)
        risk = expit(first.margin(inputs_of(rows[open_ended])))
        left = np.maximum(1 - rows.loc[open_ended, "months"] / HORIZON, 0)
        rows.loc[open_ended, "label"] = 1 - (1 - risk) ** left
    return rows


def fit(
    rows: pd.DataFrame,
    device: str,
    algorithms: list[list[str]],
    speedup: int = 1,
    watch: Watch | None = None,
) -> RiskTrees:
    """Fits the clinical trees, and then the terms of the optional inputs.

    `speedup` takes that many times fewer, larger steps, and fewer masked copies of each person.
    """
    known = rows[rows["died"].notna()]
    if "cycle" in rows:  # a survey, most of whose adults are far younger than the patients
        rows, known = rows[rows["cycle"] != EARLIEST], known[known["age"] >= YOUNGEST]
    clinical = ShallowTrees(json.loads(fit_clinical(rows, device, speedup, watch).stored))
    context = context_of(inputs_of(known), clinical.margin(inputs_of(known)))
    return RiskTrees(clinical, fit_terms(known, context, algorithms, math.ceil(COPIES / speedup)))


def resampled(
    rows: pd.DataFrame, draw: int, device: str, algorithms: list[list[str]]
) -> tuple[RiskTrees, np.ndarray]:
    """Refits on a bootstrap of the people and one step algorithm, for a patient's interval.

    It also returns the people whom it drew.
    """
    people, which = np.unique(rows["person"], return_inverse=True)
    counts = np.random.default_rng(draw).poisson(1, len(people))[which]
    drawn = rows.assign(weight=rows["weight"] * counts)[counts > 0]
    one = [algorithms[draw % len(algorithms)]] if algorithms else []
    return fit(drawn, device, one, speedup=4), drawn["person"].unique()


def fit_clinical(
    rows: pd.DataFrame, device: str, speedup: int, watch: Watch | None = None
) -> Trees:
    """Fits the trees on the required inputs.

    XGBoost cannot constrain a U, so each such input is fitted as a falling and a rising half.
    """
    inputs, turns = inputs_of(rows), list(LOWEST_RISK_AT.values())
    curved = [CLINICAL_NAMES.index(name) for name in LOWEST_RISK_AT]
    halves = np.hstack([inputs, np.maximum(inputs[:, curved], turns)], dtype=np.float32)
    halves[:, curved] = np.minimum(inputs[:, curved], turns)
    directions = (*(each.direction or -1 for each in CLINICAL), *[1] * len(curved))
    settings = {"max_depth": 2, "monotone_constraints": directions}
    trees = fit_trees(
        SETTINGS | settings | {"eta": RATE * speedup, "device": device},
        ROUNDS // speedup,
        halves,
        rows["label"].to_numpy(),
        watch=watch,
        weight=rows["weight"].to_numpy(),
    )
    return _with_halves_joined(trees, [*range(len(CLINICAL)), *curved])


def _with_halves_joined(trees: Trees, columns: list[int]) -> Trees:
    """Points each split at the whole input, which parts people just as its half did."""
    stored, count = json.loads(trees.stored), str(len(CLINICAL))
    stored["learner"]["learner_model_param"]["num_feature"] = count
    for tree in stored["learner"]["gradient_booster"]["model"]["trees"]:
        tree["split_indices"] = [columns[at] for at in tree["split_indices"]]
        tree["tree_param"]["num_feature"] = count
    return Trees(json.dumps(stored, separators=(",", ":")).encode())
