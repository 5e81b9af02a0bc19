"""How the mortality model treats each sex, age band and race."""

import numpy as np
import pandas as pd

from core.lab.evaluation import fairness, metrics
from core.lab.evaluation.groups import race_names, sex_names
from core.models.card import Plot
from core.models.risk.model import HIGH_FROM
from core.result_table import ResultTable

AGE_CUTS, AGE_BANDS = (
    (60, 70, 80),
    ("Ages under 60", "Ages 60-69", "Ages 70-79", "Ages 80 and over"),
)


def audit(people: pd.DataFrame, who: str) -> tuple[list[ResultTable], list[Plot]]:
    """A row a person, with `died`, `observed` (see `report.reported`), held-out `risk`, `age`,
    `sex` and perhaps `race`."""
    died, observed, risk = (people[name].to_numpy(float) for name in ("died", "observed", "risk"))
    known = ~np.isnan(died)
    groupings = {
        "Sex": sex_names(people["sex"]),
        "Age": np.array(AGE_BANDS)[np.digitize(people["age"], AGE_CUTS)],
    } | ({"Race": race_names(people["race"])} if "race" in people else {})
    subgroups = ResultTable(
        f"By group, {who} (95% CI). The last two columns are the shares classed high",
        ["Group", "People", "Deaths", "AUC", "Observed / expected", "Of the dead", "Of the living"],
        [
            [str(name), *_cells(died[rows], observed[rows], risk[rows])]
            for group in groupings.values()
            for name in sorted(set(group), key=lambda each: (each != AGE_BANDS[0], each))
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
    sex = groupings["Sex"]
    curves = {
        name: metrics.reliability(observed[rows], risk[rows], equal_counts=True)
        for name, rows in [
            ("Everyone", np.full(len(died), True)),
            *((str(each), sex == each) for each in np.unique(sex)),
        ]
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
        *(metrics.shown(rate, ".1%") for rate in fairness.rates(died, known >= HIGH_FROM)),
    ]
