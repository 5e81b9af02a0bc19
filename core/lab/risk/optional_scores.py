"""Builds the card's tables on the optional inputs: what each adds, and that any subset holds."""

import numpy as np
import pandas as pd
from scipy.special import expit

from core.lab.evaluation import measures
from core.lab.evaluation.metrics import Scores, as_text, auc
from core.lab.risk import scores
from core.lab.risk.candidates import AGE_AND_SEX
from core.lab.risk.fairness import AGE_BANDS, AGE_CUTS
from core.lab.risk.fitting import inputs_of
from core.lab.risk.term_fitting import optional_of
from core.lab.risk.training_set import RiskCohort, with_usual_pulse
from core.lab.risk.validation import TERMS, TREES, risks_with
from core.models.card import Plot
from core.models.risk.optional import ANSWERS, CADENCE, LABORATORY, OPTIONAL, STEPS
from core.models.risk.risk_trees import RiskTrees
from core.models.risk.terms import YOUNGEST
from core.result_table import ResultTable

BOTH = "Six answers and five tests"
SETS = {
    "Nothing": [],
    "Six answers": [each.name for each in ANSWERS],
    "Five tests": [each.name for each in LABORATORY],
    BOTH: [each.name for each in (*ANSWERS, *LABORATORY)],
    "Everything that was measured": list(TERMS),
}
SUBSETS, THRESHOLDS = 100, np.arange(2, 41, 2) / 100
MUSIC_YEARS = 4


def optional_tables(cohort: RiskCohort, people: pd.DataFrame, who: str) -> list[ResultTable]:
    """Returns the tables of gains and calibration, or none if no optional input was learned."""
    people = scores.with_observed(people)
    known = scores.reported_people(cohort, people).dropna(subset="died")
    learned = [each for each in OPTIONAL if people[TERMS[each.name]].any()]
    if not learned:
        return []
    rows = [_gain_row(name, known, names) for name, names in SETS.items()]
    if len(whole := known[known.reindex(columns=SETS[BOTH]).notna().all(axis=1)]):
        rows.append(_gain_row(f"{BOTH}, in those who have them all", whole, SETS[BOTH]))
    # The earliest cycle counts here, because it is one of only two that timed a walk.
    older = people[people["age"] >= YOUNGEST].dropna(subset="died") if cohort.survey else known
    for each in learned:
        has = older["has_steps"] if each in (STEPS, CADENCE) else older[each.name].notna()
        names = [STEPS.name, each.name] if each is CADENCE else [each.name]
        name = "Steps and cadence" if each is CADENCE else f"{each.label} alone"
        rows.append(_gain_row(name, older[has], names))
    title = f"What optional inputs add, {who}. One alone is scored on those who have it"
    columns = ["Added", "People", "Deaths", *scores.FIT_COLUMNS, "Gain in AUC (paired 95% CI)"]
    tables = [ResultTable(title, columns, rows), _subsets(known, [each.name for each in learned])]
    return [*tables, _by_group(cohort, people.dropna(subset="died"))]


def optional_figures(known: pd.DataFrame) -> Scores:
    """Returns the headline figures with the six answers and five tests."""
    found = scores.figures(known.assign(risk=risks_with(known, SETS[BOTH])), "risk")
    return {f"{BOTH}: {key}": value for key, value in found.items()}


def _gain_row(name: str, known: pd.DataFrame, names: list[str]) -> list[str]:
    died, risk = known["died"].to_numpy(), risks_with(known, names)
    gain = measures.gain_text(died, risk, known[TREES].to_numpy()) if names else ""
    return [name, f"{len(known):,}", f"{died.sum():,.0f}", *scores.fit_cells(known, risk), gain]


def _subsets(known: pd.DataFrame, names: list[str]) -> ResultTable:
    rng = np.random.default_rng(0)
    drawn = (rng.permutation(names)[: rng.integers(len(names)) + 1] for _ in range(SUBSETS))
    found = pd.DataFrame(scores.fit_scores(known, risks_with(known, each)) for each in drawn)
    rows = [
        [str(name), *(as_text(each, ".3f") for each in values.quantile([0, 0.5, 1]))]
        for name, values in found.items()
    ]
    title = f"Over {SUBSETS} random subsets of the optional inputs"
    return ResultTable(title, ["Score", "Lowest", "Median", "Highest"], rows)


def _by_group(cohort: RiskCohort, known: pd.DataFrame) -> ResultTable:
    shown = scores.reported_people(cohort, known)
    bands = np.digitize(shown["age"], AGE_CUTS)
    groups = {name: shown[bands == at] for at, name in enumerate(AGE_BANDS)}
    if cohort.survey:
        older = known["age"] >= YOUNGEST
        groups = {
            f"Ages 20-{YOUNGEST - 1}": known[~older],
            f"Ages {YOUNGEST}-{AGE_CUTS[0] - 1}": groups.pop(AGE_BANDS[0]),
            **groups,
        }
        groups |= {f"Cycle {cycle}": some for cycle, some in known[older].groupby("cycle")}
    rows = []
    for name, some in groups.items():
        if len(some):
            died, pair = (
                some["died"].to_numpy(),
                (risks_with(some, []), risks_with(some, SETS[BOTH])),
            )
            aucs = [as_text(auc(died, risk), ".3f") for risk in pair]
            ratios = [
                f"{some['observed'].sum() / (some['stands_for'] @ risk):.2f}" for risk in pair
            ]
            rows.append(
                [name, f"{died.sum():,.0f}", *aucs, measures.gain_text(died, *pair[::-1]), *ratios]
            )
    return ResultTable(
        "Within groups, without and with the six answers and five tests",
        [
            "Group",
            "Deaths",
            "AUC",
            "AUC with",
            "Gain (paired 95% CI)",
            "Observed / expected",
            "With",
        ],
        rows,
    )


def decision_curve(known: pd.DataFrame) -> Plot:
    """Plots the net benefit of acting on everyone whose risk is over each threshold."""
    risks = {
        "With every optional input measured": risks_with(known, TERMS),
        "Required inputs": known[TREES].to_numpy(),
        AGE_AND_SEX: known[AGE_AND_SEX].to_numpy(),
        "Act on everyone": np.ones(len(known)),
    }
    died, weights = known["died"].to_numpy(), known["stands_for"].to_numpy()
    series = {
        name: [
            THRESHOLDS.tolist(),
            [round(measures.net_benefit(died, risk, at, weights), 4) for at in THRESHOLDS],
        ]
        for name, risk in risks.items()
    }
    return Plot("Decision curve", "benefit", series, ["Risk at which one acts", "Net benefit"])


def outside_table(patients: pd.DataFrame, fit: RiskTrees, usual_pulse: float) -> ResultTable:
    """Scores the finished model, unchanged, on the MUSIC study's patients."""
    patients = with_usual_pulse(patients[patients["age"] >= YOUNGEST], usual_pulse)
    patients = patients.assign(stands_for=1.0)
    inputs, died = inputs_of(patients), patients["died"].to_numpy()
    base, tested = (
        1 - expit(-fit.margin(inputs, optional)) ** (MUSIC_YEARS / 5)
        for optional in (None, optional_of(patients, None))
    )
    return ResultTable(
        f"Outside the US: {len(died):,} Spanish outpatients with heart failure (MUSIC), ages "
        f"{YOUNGEST} and over, of whom {died.sum():,.0f} died in four years. Risks are scaled to "
        "four years at a constant hazard. Stroke, COPD, cancer and mobility were not recorded, and "
        "count as absent",
        ["Inputs", *scores.FIT_COLUMNS, "Gain in AUC (paired 95% CI)"],
        [
            ["Required inputs", *scores.fit_cells(patients, base), ""],
            [
                "With eGFR, albumin and haemoglobin",
                *scores.fit_cells(patients, tested),
                measures.gain_text(died, tested, base),
            ],
        ],
    )
