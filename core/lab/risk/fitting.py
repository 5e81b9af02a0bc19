"""Fits the two sets of trees, using even the survey cycles that lack something."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.lab.boosting import fit_trees
from core.lab.risk.nhanes import MOBILITY
from core.lab.risk.training_set import HORIZON
from core.lab.run import Watch
from core.models.risk.inputs import CLINICAL, CLINICAL_NAMES
from core.models.risk.model import RiskTrees
from core.models.trees import Trees

# Shallow, slow and monotone: few deaths must not be able to teach the trees a quirk.
SETTINGS = {"objective": "binary:logistic", "min_child_weight": 10, "lambda": 5, "nthread": 1}
CLINICAL_ROUNDS, STEP_ROUNDS, RATE = 400, 150, 0.05
ROUNDS = CLINICAL_ROUNDS + STEP_ROUNDS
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
        first = _fit_clinical(rows[rows["died"].notna()], device, speedup=4)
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
    """Fits the clinical trees and then, unless `algorithms` is empty, the trees for steps.

    `speedup` takes that many times fewer, larger steps.
    """
    clinical = _fit_clinical(rows, device, speedup, watch)
    if not algorithms:
        return RiskTrees(clinical, 1.0, None)
    walkers = rows[rows["has_steps"] & rows["died"].notna()]
    copies = len(algorithms)
    walking = np.vstack([walkers[pair].to_numpy(np.float32) for pair in algorithms])
    margin = np.tile(clinical.margin(inputs_of(walkers)), copies)
    died, weights = (np.tile(walkers[name].to_numpy(), copies) for name in ("died", "weight"))
    line = LogisticRegression(C=1e6, max_iter=500).fit(
        np.column_stack([margin, np.log(walking)]), died, weights
    )
    scale = max(round(float(line.coef_[0, 0]), 4), 0)
    # A base score of one half is zero log-odds, so these trees hold the whole of their effect.
    settings = {"max_depth": 1, "monotone_constraints": (-1, -1), "base_score": 0.5}
    steps = fit_trees(
        SETTINGS | settings | {"eta": RATE * speedup, "device": device},
        STEP_ROUNDS // speedup,
        walking,
        died,
        base_margin=margin * scale,
        weight=weights / copies,
    )
    return RiskTrees(clinical, scale, steps)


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


def _fit_clinical(
    rows: pd.DataFrame, device: str, speedup: int, watch: Watch | None = None
) -> Trees:
    settings = {"max_depth": 2, "monotone_constraints": tuple(each.direction for each in CLINICAL)}
    return fit_trees(
        SETTINGS | settings | {"eta": RATE * speedup, "device": device},
        CLINICAL_ROUNDS // speedup,
        inputs_of(rows),
        rows["label"].to_numpy(),
        watch=watch,
        weight=rows["weight"].to_numpy(),
    )
