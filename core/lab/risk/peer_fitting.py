"""Works out the risk of people of each age and sex, and what their findings add to it."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.lab.risk.fitting import inputs_of
from core.models.risk.inputs import AGE_CAP
from core.models.risk.peers import FINDINGS, SEXES, shares_of_findings
from core.models.risk.shallow_trees import ShallowTrees

LEAST_PEERS = 10
PEER_YEARS = 2  # peers are within this many years of the patient's age


def peer_figures(people: pd.DataFrame, trees: ShallowTrees) -> dict[str, Any]:
    """Returns peers' mean risk, and their findings' shares of its log-odds, by sex and age."""
    inputs = inputs_of(people)
    margins, shares = trees.margin(inputs), shares_of_findings(trees, inputs)
    # What age and sex add depends on nothing else, so anyone of that age and sex shows it.
    own_part = margins - shares.sum(axis=1)
    # A survey samples some groups more than others, and its weights undo that.
    weights = people.get("survey_weight", pd.Series(1, people.index)).fillna(0).to_numpy()
    age, sex = inputs[:, 0], inputs[:, 1]
    figures: dict[str, Any] = {key: {name: {} for name in SEXES} for key in ("peers", "shares")}
    for code, name in enumerate(SEXES):
        for years in range(int(age.min()), AGE_CAP + 1):
            # Everyone at the cap may be far older, so they are peers only of each other.
            near = (np.abs(age - years) <= PEER_YEARS) & (age < AGE_CAP)
            rows = (sex == code) & (age == AGE_CAP if years == AGE_CAP else near) & (weights > 0)
            if rows.sum() >= LEAST_PEERS:
                risk = float(np.average(expit(margins[rows]), weights=weights[rows]))
                closest = np.abs(age[rows] - years).argmin()
                total = logit(risk) - own_part[rows][closest]
                usual = _shares_at(total, shares[rows], weights[rows])
                figures["peers"][name][str(years)] = round(risk, 5)
                figures["shares"][name][str(years)] = dict(zip(FINDINGS, usual, strict=True))
    return figures


def _shares_at(total: float, shares: np.ndarray, weights: np.ndarray) -> list[float]:
    """Returns the shares that peers usually have when theirs add up to `total`.

    Plain means would add up to less, because a few very ill people raise a group's mean risk.
    """
    mean = np.average(shares, axis=0, weights=weights)
    together = np.cov(shares.T, aweights=weights).sum(axis=1)
    slopes = together / together.sum() if together.sum() > 1e-9 else 1 / len(mean)
    return list((mean + slopes * (total - mean.sum())).round(5).tolist())
