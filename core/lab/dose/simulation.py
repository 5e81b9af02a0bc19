"""Draws people from each trial arm's means and SDs. They all share its gain and its dose."""

from typing import Any

import numpy as np
import pandas as pd

from core.lab.dose.training_set import DoseRows
from core.lab.dose.trial_arms import share_of_men
from core.models.dose import references
from core.models.dose.weights import OUTPUTS

# An arm is one observation of a dose however large it is, so a big one must not drown the rest.
MOST_PER_ARM = 20
# A normal curve has tails that no participant had.
_AGES, _BMIS, _VO2MAXES = (18, 100), (16, 55), (7, 85)


def simulate(arms: pd.DataFrame, rng: np.random.Generator) -> DoseRows:
    """Returns up to MOST_PER_ARM simulated people for each arm."""
    arms = arms.assign(
        n=arms["n"].fillna(arms["n"].median()).fillna(MOST_PER_ARM).clip(upper=MOST_PER_ARM),
        age_sd=_spread(arms["age_sd"], 1),
        bmi_sd=_spread(arms["bmi_sd"], arms["bmi_mean"]),
        vo2max_pre_sd=_spread(arms["vo2max_pre_sd"], arms["vo2max_pre"]),
    )
    of_arm = arms.loc[arms.index.repeat(arms["n"].astype(int))]
    return DoseRows(
        np.array([_person(arm, rng) for arm in of_arm.itertuples()]),
        of_arm[list(OUTPUTS)].to_numpy(float),
        pd.factorize(of_arm["cohort_id"])[0],
        of_arm["older"].to_numpy(bool),
    )


def _spread(reported: pd.Series, unit: pd.Series | int) -> pd.Series:
    """Fills each missing SD with the median of those reported, in multiples of `unit`."""
    return reported.fillna((reported / unit).median() * unit).fillna(0)


def _person(arm: Any, rng: np.random.Generator) -> list[float]:
    if np.isnan(arm.age_mean):
        age = rng.uniform(*sorted((arm.youngest, arm.oldest)))
    else:
        age = float(np.clip(rng.normal(arm.age_mean, arm.age_sd), *_AGES))
    men = share_of_men(age) if np.isnan(arm.pct_male) else arm.pct_male / 100
    male = int(rng.random() < men)
    sex = references.SEXES[male]
    if np.isnan(arm.bmi_mean):
        bmi = rng.normal(*references.bmi_reference(sex, age))
    else:
        bmi = rng.normal(arm.bmi_mean, arm.bmi_sd)
    if np.isnan(arm.vo2max_pre):
        vo2max = references.vo2max_reference(sex, age, rng.uniform(0, 100))
    else:
        vo2max = rng.normal(arm.vo2max_pre, arm.vo2max_pre_sd)
    return [age, male, np.clip(bmi, *_BMIS), np.clip(vo2max, *_VO2MAXES), arm.improvement_pct]
