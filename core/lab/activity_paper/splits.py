"""Decides who is tested, who is trained on, and who wore the device too little for training."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import fisher_exact, mannwhitneyu
from sklearn.model_selection import KFold

from core.errors import UserError
from core.lab.activity_paper.config import FOLDS
from core.lab.activity_paper.epochs import AGE, FACTS, TEMPORAL, EpochTable
from core.lab.evaluation.metrics import NOT_KNOWN, as_text, mean_and_sd
from core.lifelog.levels import Level
from core.result_table import ResultTable

HELD_OUT = 0.2
MOST_UNWORN = 0.5  # our convention: the paper says only "excessive"


@dataclass(frozen=True)
class PeopleSplit:
    """Holds the people who are trained on, left out for low wear, and tested."""

    included: np.ndarray  # in random order
    excluded: np.ndarray
    tested: np.ndarray

    @property
    def stopping(self) -> np.ndarray:
        """Returns those of the included whom a network stops on, and does not learn from."""
        return self.included[: round(HELD_OUT * len(self.included))]


def split_of(epochs: EpochTable, seed: int) -> PeopleSplit:
    """Holds out a fifth of the people, and applies the wear filter to the rest."""
    people = np.random.default_rng(seed).permutation(epochs.people)
    tested, candidates = np.split(people, [round(HELD_OUT * len(people))])
    good = np.isin(candidates, well_worn(epochs))
    if good.sum() < FOLDS:
        raise UserError(
            f"The comparison needs at least {FOLDS} people to train on who wore the device for "
            f"{1 - MOST_UNWORN:.0%} of the time or more. With {len(tested)} set aside for the "
            f"test, this data has {good.sum()}."
        )
    levels = epochs.level[epochs.rows_of(candidates[good])]
    if len(np.unique(levels[levels != Level.NOT_WORN])) < 2:
        raise UserError(
            "The comparison needs at least two activity levels to tell apart. The people it "
            "would train on are at one level whenever they wear the device."
        )
    return PeopleSplit(candidates[good], candidates[~good], tested)


def well_worn(epochs: EpochTable) -> np.ndarray:
    """Returns the people who pass the wear filter."""
    unworn = epochs.by_person(epochs.silent)
    return unworn.index[unworn <= MOST_UNWORN].to_numpy()


def folds(people: np.ndarray, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yields each fold's people to learn from, and those held out."""
    people = np.random.default_rng(seed).permutation(people)
    for training, held in KFold(min(FOLDS, len(people))).split(people):
        yield people[training], people[held]


def wear_table(epochs: EpochTable, split: PeopleSplit) -> ResultTable:
    """Returns the paper's Table 2, which shows whether the filter changed who is trained on."""
    columns = {"Not worn, %": 100.0 * epochs.silent}
    columns |= {name: v.to_numpy() for name, v in epochs.without(TEMPORAL).inputs.items()}
    rows = [["People", str(len(split.included)), str(len(split.excluded)), "", ""]]
    for name, values in columns.items():
        means = epochs.by_person(values)
        groups = [means[people].dropna().to_numpy() for people in (split.included, split.excluded)]
        rows.append([name, *_contrast(groups, yes_or_no=name in FACTS.values() and name != AGE)])
    return ResultTable(
        "Training candidates, by the wear filter (each person's mean for an epoch)",
        ["Variable", "Included", "Excluded", "p", "Effect size"],
        rows,
    )


def _contrast(groups: list[np.ndarray], yes_or_no: bool) -> list[str]:
    cells = [
        f"{group.mean():.0%}" if yes_or_no and len(group) else mean_and_sd(group, ".1f")
        for group in groups
    ]
    everyone = np.concatenate(groups)
    if min(map(len, groups)) < 2 or not everyone.std():
        return [*cells, NOT_KNOWN, NOT_KNOWN]
    if yes_or_no:
        p = fisher_exact([np.bincount(group.astype(int), minlength=2) for group in groups]).pvalue
        side = np.arange(len(everyone)) < len(groups[0])
        return [*cells, f"{p:.3f}", f"V {abs(np.corrcoef(side, everyone)[0, 1]):.2f}"]
    spread = np.sqrt(sum(len(group) * group.var() for group in groups) / (len(everyone) - 2))
    cohen = (groups[0].mean() - groups[1].mean()) / (spread or np.nan)
    return [*cells, f"{mannwhitneyu(*groups).pvalue:.3f}", f"d {as_text(cohen, '.2f')}"]
