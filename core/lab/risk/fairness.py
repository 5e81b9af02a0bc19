"""Shows how the mortality model treats each sex, age band and race."""

import numpy as np
import pandas as pd

from core.lab.evaluation import fairness, metrics
from core.lab.evaluation.fairness import race_names, sex_names
from core.models.card import Plot
from core.models.risk.model import HIGH_FROM
from core.result_table import ResultTable

AGE_CUTS = (60, 70, 80)
AGE_BANDS = ("Ages under 60", "Ages 60-69", "Ages 70-79", "Ages 80 and over")


def audit(people: pd.DataFrame, who: str) -> tuple[list[ResultTable], list[Plot]]:
    """Returns the tables of scores and gaps by group, and the calibration plot.

    `people` has `died`, `observed` (see `scores.reported_people`), held-out `risk`, `age`, `sex`
    and perhaps `race`.
    """
    died, observed, risk = (people[name].to_numpy(float) for name in ("died", "observed", "risk"))
    known = ~np.isnan(died)
    sex, ages = sex_names(people["sex"]), np.array(AGE_BANDS)[np.digitize(people["age"], AGE_CUTS)]
    groupings = {"Sex": sex, "Age": ages}
    if "race" in people:
        groupings["Race"] = race_names(people["race"])
    subgroups = ResultTable(
        f"By group, {who} (95% CI). The last two columns are the shares classed high",
        ["Group", "People", "Deaths", "AUC", "Observed / expected", "Of the dead", "Of the living"],
        [
            [str(name), *_cells(died[rows], observed[rows], risk[rows])]
            for group in groupings.values()
            for name in (AGE_BANDS if group is ages else np.unique(group))
            for rows in [group == name]
            if known[rows].any()
        ],
    )
    gaps = fairness.gap_table(
        f"Widest gaps between groups at the {HIGH_FROM:.0%} cut. "
        "Groups that differ in risk have gaps even when the model is calibrated",
        died[known],
        risk[known] >= HIGH_FROM,
        {name: group[known] for name, group in groupings.items()},
    )
    masks = {"Everyone": np.full(len(died), True)} | {str(s): sex == s for s in np.unique(sex)}
    curves = {
        name: metrics.reliability(observed[rows], risk[rows], equal_counts=True)
        for name, rows in masks.items()
    }
    title = f"Predicted and observed deaths by tenth of risk, {who}"
    return [subgroups, gaps], [metrics.reliability_plot(title, curves)]


def _cells(died: np.ndarray, observed: np.ndarray, risk: np.ndarray) -> list[str]:
    ratio = metrics.with_interval(lambda at: observed[at].sum() / risk[at].sum(), len(risk), ".2f")
    died, known = died[~np.isnan(died)], risk[~np.isnan(died)]
    return [
        *(f"{len(died):,}", f"{died.sum():,.0f}"),
        metrics.with_interval(lambda at: metrics.auc(died[at], known[at]), len(died), ".3f"),
        ratio,
        *(metrics.as_text(rate, ".1%") for rate in fairness.rates(died, known >= HIGH_FROM)),
    ]
