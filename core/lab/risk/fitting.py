"""Fitting the two sets of trees, with the survey cycles that lack something."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.lab.boosting import fit_trees
from core.lab.evaluation.task import Watch
from core.lab.risk.nhanes import MOBILITY
from core.lab.risk.training_set import HORIZON
from core.lab.run import Run
from core.models.risk.inputs import CLINICAL, CLINICAL_NAMES
from core.models.risk.model import RiskTrees
from core.models.trees import Trees

# Shallow, slow and monotone: few deaths must not be able to teach the trees a quirk.
SETTINGS = {"objective": "binary:logistic", "min_child_weight": 10, "lambda": 5, "nthread": 1}
CLINICAL_ROUNDS, STEP_ROUNDS, RATE = 400, 150, 0.05
_STATES = ((0, 0), (0, 1), (1, 1))


def inputs_of(people: pd.DataFrame) -> np.ndarray:
    return np.asarray(people[CLINICAL_NAMES], np.float32)


def with_mobility(people: pd.DataFrame, known: pd.DataFrame, for_training: bool) -> pd.DataFrame:
    """Someone who was never asked about mobility becomes three rows, each with its likelihood as
    `weight`. Training rows are weighed with the outcome too; rows to be scored never are."""
    unasked = people["walking_aid"].isna()
    rows = [people[~unasked].assign(weight=1.0)]
    if unasked.any():
        clues = [name for name in CLINICAL_NAMES if name not in MOBILITY] + [
            "seen_to_die"
        ] * for_training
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
    """With a `label`, which after a short follow-up is the chance of dying in the time left."""
    people = people[people["stands_for"] > 0]
    rows = with_mobility(people, people, for_training=True).reset_index(drop=True)
    rows["weight"] *= rows["stands_for"]
    rows["label"] = rows["died"].fillna(rows["seen_to_die"])
    open_ended = rows["died"].isna() & (rows["seen_to_die"] == 0)
    if open_ended.any():
        first = _fit_clinical(rows[rows["died"].notna()], device, haste=4)
        risk = expit(first.margin(inputs_of(rows[open_ended])))
        left = np.maximum(1 - rows.loc[open_ended, "months"] / HORIZON, 0)
        rows.loc[open_ended, "label"] = 1 - (1 - risk) ** left
    return rows


def watching(run: Run, curve: str, doing: str) -> Watch:
    def watch(at: int, loss: float) -> None:
        run.curve(curve, at, loss)
        run.progress(at / (CLINICAL_ROUNDS + STEP_ROUNDS), doing)

    return watch


def fit(
    rows: pd.DataFrame,
    device: str,
    algorithms: list[list[str]],
    haste: int = 1,
    watch: Watch | None = None,
) -> RiskTrees:
    """`haste` takes that many times fewer, larger steps. `algorithms` may be empty."""
    clinical = _fit_clinical(rows, device, haste, watch)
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
        SETTINGS | settings | {"eta": RATE * haste, "device": device},
        STEP_ROUNDS // haste,
        walking,
        died,
        base_margin=margin * scale,
        weight=weights / copies,
    )
    return RiskTrees(clinical, scale, steps)


def resampled(
    rows: pd.DataFrame, draw: int, device: str, algorithms: list[list[str]]
) -> tuple[RiskTrees, np.ndarray]:
    """A refit on a bootstrap of the people and one step algorithm, for a patient's interval, and
    the people whom it drew."""
    people, which = np.unique(rows["person"], return_inverse=True)
    counts = np.random.default_rng(draw).poisson(1, len(people))[which]
    drawn = rows.assign(weight=rows["weight"] * counts)[counts > 0]
    one = [algorithms[draw % len(algorithms)]] if algorithms else []
    return fit(drawn, device, one, haste=4), drawn["person"].unique()


def _fit_clinical(rows: pd.DataFrame, device: str, haste: int, watch: Watch | None = None) -> Trees:
    settings = {"max_depth": 2, "monotone_constraints": tuple(each.direction for each in CLINICAL)}
    return fit_trees(
        SETTINGS | settings | {"eta": RATE * haste, "device": device},
        CLINICAL_ROUNDS // haste,
        inputs_of(rows),
        rows["label"].to_numpy(),
        watch=watch,
        weight=rows["weight"].to_numpy(),
    )
