"""Describes the population that simulated trial participants are drawn from."""

from core.clinical.norms import friend_percentiles
from core.models.dose.references import SEXES, decade_of

# The share who are men, by decade of age, in the NHANES sample of `dose.references`.
_MEN = {20: 0.49, 30: 0.49, 40: 0.49, 50: 0.49, 60: 0.47, 70: 0.45, 80: 0.37}


def share_of_men(age: float) -> float:
    """Returns the share of people of this age who are men."""
    return _MEN[decade_of(age)]


def has_vo2max_reference(age: float) -> bool:
    """Says whether FRIEND has reference values for both sexes at this age."""
    return all(friend_percentiles(sex, age) for sex in SEXES)
