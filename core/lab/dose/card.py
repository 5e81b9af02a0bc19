"""Builds the dose model's card."""

import numpy as np

from core.lab.dose import inspection
from core.lab.dose.scores import TOLERANCE, rmse_change, score
from core.lab.dose.simulation import MOST_PER_ARM
from core.lab.dose.training_set import DoseRows
from core.lab.dose.trial_arms import OLDER_FROM, TrialArms
from core.lab.dose.validation import DoseTraining, HeldOutDoses
from core.models.card import Card
from core.models.dose.errors import BY_COHORT, BY_PERSON, CLINIC_MEAN, NETWORK, POOLED, figure_key
from core.models.dose.model import loaded
from core.models.dose.weights import OUTPUTS
from core.models.trained import TrainedModel
from core.prescription.dose_done import LEAST_KNOWN
from core.result_table import ResultTable

_INPUTS = "Age, sex, BMI, VO2max and the wanted gain in VO2max, each held to the training range."
_UNSUITABLE = (
    "Deciding whether exercise is safe, interval training, or promising anyone a gain. It learns "
    "which doses were given to whom, not which dose causes a gain. Safety rules must cap it."
)


def trial_card(arms: TrialArms, result: DoseTraining, at_random: HeldOutDoses) -> Card:
    """Returns the card of a model trained on trials. `at_random` is from the paper's split."""
    table, older = arms.table, arms.table[arms.table["older"]]
    people, by_cohort = result.people, result.repeats[0]
    cohort = {NETWORK: by_cohort.network, "Proposal": by_cohort.shrunk, POOLED: by_cohort.pooled}
    random = {NETWORK: at_random.network, POOLED: at_random.pooled}
    ages = f"arms aged {OLDER_FROM} and over"
    counts = {"Used": len(table), **arms.left_out}
    count_rows = [[reason, str(count)] for reason, count in counts.items() if count]
    return Card(
        title="Exercise dose",
        population=f"{len(people):,} simulated people, none of them real, drawn from the means and "
        f"SDs of {len(table)} trial arms in {table['cohort_id'].nunique()} cohorts, at most "
        f"{MOST_PER_ARM} an arm. The pooled dose, the shares and the scores come from the "
        f"{len(older)} {ages} ({older['cohort_id'].nunique()} cohorts, "
        f"{people.judged.sum():,} people).",
        outcome="The days a week, percent of heart-rate reserve, minutes and weeks that a trial "
        "arm trained for. The network's answer is pulled toward the pooled dose.",
        inputs=_INPUTS,
        data="Published summaries of aerobic training trials: a convenience sample, not a "
        f"systematic review. {_provenance(arms)} BMI was drawn from NHANES for "
        f"{table['bmi_mean'].isna().sum()} arms, sex from NHANES for "
        f"{table['pct_male'].isna().sum()}, and VO2max from FRIEND for "
        f"{table['vo2max_pre'].isna().sum()}. Unreported parts of a dose are masked.",
        validation=f"{result.method} The split by cohort tests trials not trained on. The "
        "random split is that of Xiao et al. 2025: it has every arm on both sides, and flatters.",
        unsuitable_for=_UNSUITABLE,
        results=[
            inspection.leaderboard(f"Cohorts not trained on, {ages}", people, cohort),
            _scores(f"Split by cohort, {ages}", people, cohort),
            *_proposal_tables(result, POOLED),
            _scores(f"The paper's random split, {ages}", people, random),
            _together(people, {"Random": at_random, BY_COHORT: by_cohort}),
            ResultTable("Trial arms used and left out", ["Arms", "Count"], count_rows),
        ],
        figures=_figures(BY_COHORT, people, cohort)
        | _figures("Random", people, random)
        | {"Network share": float(result.weights.shares.mean())},
    )


def clinic_card(result: DoseTraining, start: TrainedModel) -> Card:
    """Returns the card of a model trained further from `start`, on a clinic's programmes."""
    people, held, version = result.people, result.repeats[0], start.version
    compared = {NETWORK: held.network, "Proposal": held.shrunk}
    compared |= {
        "Shipped model": loaded(start).weights.doses(people.inputs),
        CLINIC_MEAN: held.pooled,
    }
    return Card(
        title="Exercise dose, retrained on this clinic",
        population=f"{len(np.unique(people.groups)):,} people who completed {len(people):,} "
        "programmes at this clinic.",
        outcome="The days a week, percent of heart-rate reserve, minutes and weeks that were "
        "done in a completed programme, by the wearable or the tick diary. The network's answer "
        "is pulled toward the clinic's mean dose.",
        inputs=_INPUTS,
        data="The clinic's completed programmes, so nobody who gave up. Weeks of which too "
        "little is known are left out of a programme's means. So is a whole programme with no "
        f"session, or with under {LEAST_KNOWN:.0%} of its weeks known. A missing BMI is the "
        f"NHANES mean for the age and sex. Training began from shipped model {version}, whose "
        "people were simulated from trial summaries, most of them model-extracted and unchecked "
        "by any person.",
        validation=f"{result.method} Every split is by person.",
        unsuitable_for=f"{_UNSUITABLE} It was not tested at any other clinic.",
        results=[
            inspection.leaderboard("People not trained on", people, compared),
            _scores("Every score, on people not trained on", people, compared),
            *_proposal_tables(result, CLINIC_MEAN),
        ],
        figures=_figures(BY_PERSON, people, compared)
        | {"Network share": float(result.weights.shares.mean())},
    )


def _provenance(arms: TrialArms) -> str:
    if not arms.model_extracted:
        return "The table marks no arm as model-extracted."
    used, total = arms.table["model_extracted"], len(arms.table) + sum(arms.left_out.values())
    most = "Most" if 2 * arms.model_extracted > total else "Some"
    return (
        f"{most} arms were model-extracted and unchecked by any person: {arms.model_extracted} of "
        f"the table's {total}, {used.sum()} of those used, and {used[arms.table['older']].sum()} "
        f"of those aged {OLDER_FROM} and over."
    )


def _scores(title: str, people: DoseRows, models: dict[str, np.ndarray]) -> ResultTable:
    rows = [
        [
            *(label, name, f"{found.rmse:.2f}", f"{found.mae:.2f}"),
            "undefined" if np.isnan(found.r2) else f"{found.r2:.2f}",
            *(f"{found.ratio_mean:+.0f}% ± {found.ratio_sd:.0f}", f"{found.within:.0f}%"),
        ]
        for output, label in enumerate(inspection.LABELS)
        for name, doses in models.items()
        for found in [score(people.judged_doses[:, output], doses[:, output])]
    ]
    columns = ["Output", "Model", "RMSE", "MAE", "R²", "Error ratio", f"Within {TOLERANCE}%"]
    return ResultTable(title, columns, rows)


def _proposal_tables(result: DoseTraining, baseline: str) -> list[ResultTable]:
    """Returns the network's shares, and the proposal's errors by group and by seed."""
    people, held, weights, rows = result.people, result.repeats[0], result.weights, []
    for output, label in enumerate(inspection.LABELS):
        true, folds = people.judged_doses[:, output], held.shares[:, output]
        low, high = rmse_change(true, held.shrunk[:, output], held.pooled[:, output], people.groups)
        rows.append(
            [
                *(label, f"{weights.pooled[output]:.1f}", f"{weights.shares[output]:.2f}"),
                *(f"{folds.min():.2f} to {folds.max():.2f}", f"{low:+.2f} to {high:+.2f}"),
            ]
        )
    columns = ["Output", baseline, "Share", "In the outer folds", "Change in RMSE (95% CI)"]
    shares = ResultTable("The network's share of the proposal", columns, rows)
    return [
        shares,
        inspection.subgroups(people, held, baseline),
        inspection.seed_spread(people, result.repeats),
    ]


def _together(people: DoseRows, splits: dict[str, HeldOutDoses]) -> ResultTable:
    """Scores the four outputs as one, as the paper does. Even a constant does well this way."""
    coding = np.array([1, 0.01, 1, 1])  # it gives intensity as a fraction
    rows = [
        [split, name, f"{found.rmse:.2f}", f"{found.mae:.2f}", f"{found.r2:.2f}"]
        for split, held in splits.items()
        for name, doses in ((NETWORK, held.network), (POOLED, held.pooled))
        for found in [score(people.judged_doses * coding, doses * coding)]
    ]
    return ResultTable(
        "The four outputs scored as one", ["Split", "Model", "RMSE", "MAE", "R²"], rows
    )


def _figures(split: str, people: DoseRows, models: dict[str, np.ndarray]) -> dict[str, float]:
    return {
        figure_key(split, name, output): score(people.judged_doses[:, at], doses[:, at]).rmse
        for name, doses in models.items()
        for at, output in enumerate(OUTPUTS)
    }
