"""Who a study excluded, and how they differ from those included."""

from collections.abc import Sequence

import numpy as np

from core.cohort.member import MEASURES, TRAITS, Member
from core.cohort.rules import StudyRules
from core.result_table import ResultTable

NONE = "—"


def values_of(members: Sequence[Member], name: str) -> np.ndarray:
    """Returns the known values of one measure or trait."""
    known = (each.measures if name in MEASURES else each.traits for each in members)
    return np.array([each[name] for each in known if name in each], float)


def _mean(values: np.ndarray) -> str:
    if not len(values):
        return NONE
    spread = f" ± {values.std(ddof=1):,.1f}" if len(values) > 1 else ""
    return f"{values.mean():,.1f}{spread}"


def _share(values: np.ndarray) -> str:
    return f"{values.sum():,.0f} ({values.mean():.0%})" if len(values) else NONE


def included_against_excluded(members: Sequence[Member]) -> ResultTable:
    """Compares the included with the excluded, by the activity paper's tests. The p-values are not
    adjusted for their number."""
    groups = [each for each in members if not each.lacks], [each for each in members if each.lacks]
    rows = []
    for name, words in (MEASURES | TRAITS).items():
        kept, left = (values_of(group, name) for group in groups)
        if len(kept) or len(left):
            show, test = (_mean, _numbers) if name in MEASURES else (_share, _counts)
            enough = min(len(kept), len(left)) > 1 and np.ptp(np.append(kept, left)) > 0
            rows.append(
                [words, show(kept), show(left), *(test(kept, left) if enough else [NONE] * 3)]
            )
    sizes = (
        f"{name} ({len(g):,})" for name, g in zip(("Included", "Excluded"), groups, strict=True)
    )
    return ResultTable(
        "Included against excluded", ["Characteristic", *sizes, "Test", "p", "Effect size"], rows
    )


def _numbers(one: np.ndarray, other: np.ndarray) -> list[str]:
    from scipy import stats  # it is slow to import

    squares = len(one) * one.var() + len(other) * other.var()
    pooled = np.sqrt(squares / (len(one) + len(other) - 2))
    effect = f"Cohen's d {(one.mean() - other.mean()) / pooled:.2f}" if pooled else NONE
    return ["Mann-Whitney U", p_words(stats.mannwhitneyu(one, other).pvalue), effect]


def _counts(one: np.ndarray, other: np.ndarray) -> list[str]:
    from scipy import stats

    table = [np.bincount(each.astype(int), minlength=2) for each in (one, other)]
    effect = stats.contingency.association(table)
    return ["Fisher's exact", p_words(stats.fisher_exact(table).pvalue), f"Cramér's V {effect:.2f}"]


def p_words(value: float) -> str:
    """Returns a p-value as a journal prints it."""
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def exclusions(lacking: Sequence[str], rules: StudyRules) -> ResultTable:
    """Returns how many were excluded at each step, given what each participant lacks."""
    left, rows = len(lacking), [["Enrolled", "0", str(len(lacking))]]
    for step in rules.steps:
        left -= (out := lacking.count(step))
        rows.append([f"With {step}", str(out), str(left)])
    return ResultTable("Who was excluded at each step", ["Step", "Excluded", "Remaining"], rows)
