"""Explains a risk as the way from that of people of the same age and sex."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from core.models.risk.inputs import AGE_CAP, CLINICAL_NAMES
from core.models.risk.model import Risk, loaded, log_odds_of
from core.models.risk.shallow_trees import ShallowTrees
from core.models.trees import Contribution

SEXES = ("female", "male")
FINDINGS = CLINICAL_NAMES[2:]  # the required inputs after age and sex


@dataclass(frozen=True)
class PeerExplanation:
    who: str  # such as "Women of 75"
    start: float  # their log-odds; with the contributions it adds up to the patient's
    contributions: tuple[Contribution, ...]  # without age and sex


def shares_of_findings(trees: ShallowTrees, inputs: np.ndarray) -> np.ndarray:
    """Returns each finding's SHAP value, with the whole of its interaction with age and sex.

    SHAP gives half of an interaction to each side. What is then left to age and sex is the same for
    everyone of that age and sex, since no tree is more than two splits deep.
    """
    pairs = trees.interactions(inputs)[:, 2:]
    return np.asarray(pairs.sum(axis=2) + pairs[:, :, :2].sum(axis=2))


def peers_name(sex: float, age: float) -> str:
    """Names the people of a sex, by its code, and an age."""
    years = f"{age:.0f}" if age < AGE_CAP else f"{AGE_CAP} and over"
    return f"{'Men' if sex else 'Women'} of {years}"


@lru_cache(maxsize=1)  # one screen asks several times
def from_peers(risk: Risk) -> PeerExplanation:
    """Returns what each finding adds to the risk of the patient's peers.

    A model that has no figures for them starts from what it gives for age and sex alone.
    """
    model, count = loaded(risk.model), len(CLINICAL_NAMES)
    age, sex, *findings = risk.contributions[:count]
    inputs = np.array([[each.given for each in risk.contributions[:count]]], np.float32)
    (shares,) = shares_of_findings(model.fit.clinical, inputs)
    of_sex = model.reference.get("shares", {}).get(SEXES[int(sex.given)], {})
    usual = of_sex.get(f"{age.given:.0f}", {})
    scale = model.fit.line[1] * (model.fit.scale if risk.used_steps else 1)
    contributions = (
        *(
            replace(each, value=float(scale * (share - usual.get(each.feature, 0))))
            for each, share in zip(findings, shares, strict=True)
        ),
        *risk.contributions[count:],
    )
    start = log_odds_of(risk.probability) - sum(each.value for each in contributions)
    who = peers_name(sex.given, age.given) if usual else "Age and sex alone"
    return PeerExplanation(who, start, contributions)
