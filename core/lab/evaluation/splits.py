"""Splits by person, so that nobody's rows are both learned and tested."""

from itertools import combinations

import numpy as np
import pandas as pd

SHARES = (0.7, 0.15, 0.15)  # training, stopping, test


class LeakError(ValueError):
    """Means that someone is on both sides of a split."""


def split_people(
    person: np.ndarray, strata: np.ndarray, seed: int, shares: tuple[float, ...] = SHARES
) -> list[np.ndarray]:
    """Returns the row numbers of each part. A person's stratum is that of their first row.

    scikit-learn has no split by person into unequal shares that allows a stratum of one.
    """
    rng = np.random.default_rng(seed)
    who = pd.factorize(person)[0]
    stratum = pd.factorize(strata)[0][np.unique(who, return_index=True)[1]]
    part = np.zeros(len(stratum), int)
    for each in np.unique(stratum):
        members = rng.permutation(np.flatnonzero(stratum == each))
        # The random start keeps small strata from always rounding the same way.
        place = (np.arange(len(members)) + rng.random()) / len(members)
        part[members] = np.searchsorted(np.cumsum(shares)[:-1], place)
    parts = [np.flatnonzero(part[who] == each) for each in range(len(shares))]
    check_no_leak(person, parts)
    return parts


def check_no_leak(person: np.ndarray, parts: list[np.ndarray]) -> None:
    """Raises LeakError if anyone has rows in two parts."""
    for one, other in combinations([set(person[rows].tolist()) for rows in parts], 2):
        if shared := one & other:
            raise LeakError(f"People in two parts of the split: {len(shared)}.")


def deal_folds(group: np.ndarray, first: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """Returns each fold's test rows as a mask, keeping every group whole.

    The groups with a row in the mask `first` are dealt first, so that every fold has its part of
    them. StratifiedGroupKFold balances rows instead of groups, and so does not promise that.
    """
    groups = np.random.default_rng(seed).permutation(np.unique(group))
    dealt = groups[np.argsort(~np.isin(groups, group[first]), kind="stable")]
    return [np.isin(group, dealt[fold::count]) for fold in range(min(count, len(dealt)))]
