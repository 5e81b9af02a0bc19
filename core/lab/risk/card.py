"""Builds the mortality model's card."""

import pandas as pd

from core.lab.evaluation.metrics import DRAWS, Scores
from core.lab.risk import optional_scores, scores
from core.lab.risk.candidates import AGE_AND_SEX
from core.lab.risk.fairness import audit
from core.lab.risk.nhanes import EARLIEST, MOBILITY
from core.lab.risk.remedies import remedy_table
from core.lab.risk.training_set import LEAST_DEATHS_FOR_INPUT, RiskCohort
from core.lab.risk.validation import FOLDS, TREES
from core.lab.run import Run
from core.models.card import Card
from core.models.risk.inputs import AGE_CAP
from core.models.risk.optional import ON_CHART
from core.models.risk.risk_trees import RiskTrees
from core.models.risk.terms import YOUNGEST
from core.result_table import ResultTable

_CLINICAL = "Age, sex, BMI, seated pulse, systolic pressure, smoking, seven diagnoses and mobility."
_STEPS = (
    "Daily steps, and peak cadence if known, are added with four valid days and no walking aid."
)
_UNSUITABLE = (
    "Deciding whether exercise is safe, children, care-home residents and acute illness. It shows "
    "association, not cause, and it understates risk for the very old."
)


def risk_card(
    cohort: RiskCohort,
    people: pd.DataFrame,
    final: RiskTrees,
    implausible: dict[str, list[float]],
    spread: list[Scores],
    run: Run,
) -> Card:
    """Returns the card. `people` has held-out risks, and `spread` the bootstrap refits' scores."""
    shown = scores.reported_people(cohort, people)
    who = f"ages {YOUNGEST} and over" if cohort.survey else "all ages"
    groups, rows = scores.groups_of(cohort, shown), []
    run, remedying = run.stages([1, 1])
    for done, group in enumerate(groups):
        run.progress(done / (len(groups) + 2), "Working out the intervals")
        rows.append(scores.score_row(*group))
    run.progress(len(groups) / (len(groups) + 2), "Comparing groups")
    labelled = shown.dropna(subset="observed")
    subgroups, calibration = audit(labelled.assign(risk=labelled[TREES]), who)
    facts = _survey_facts(people) if cohort.survey else own_facts(cohort)
    facts["validation"] += (
        f" Brackets are 95% intervals from {DRAWS} bootstrap samples, or by DeLong's method where "
        "paired. The fit is the same for every seed, so bootstrap refits stand in for seeds."
    )
    if run.quick:
        facts["validation"] += (
            " This quick run left out the networks, the forest and the fairness remedies. It has "
            f"only {len(spread)} refits, so a patient's interval is rough."
        )
    results = [
        scores.leaderboard(f"Required inputs, on people not trained on, {who}", shown, implausible),
        ResultTable(f"The trees, {who} (95% CI)", scores.COLUMNS, rows),
        *optional_scores.optional_tables(cohort, people, who),
        scores.class_table(labelled),
        *subgroups,
        scores.refit_table(spread),
    ]
    if not cohort.survey:
        results.append(counts_table(cohort))
    elif not run.quick:
        results.append(remedy_table(shown.dropna(subset=["died", *MOBILITY]), remedying))
    known, headline = shown.dropna(subset="died"), {}
    if learned := [each.label for each in ON_CHART if each.name in final.terms]:
        facts["inputs"] = f"Optional, each for a year: {', '.join(learned)}. {facts['inputs']}"
        headline = optional_scores.optional_figures(known)
    return Card(
        title="Five-year mortality" + ("" if cohort.survey else ", from a local cohort"),
        population=f"{facts['population']} Ages over {AGE_CAP} count as {AGE_CAP}.",
        outcome="Death from any cause within five years. Low is under 5%, and high is 15% or more.",
        inputs=f"{_CLINICAL} {facts['inputs']}",
        data=facts["data"],
        validation=facts["validation"],
        unsuitable_for=f"{_UNSUITABLE} {facts['unsuitable_for']}",
        results=results,
        figures={
            f"{name}: {key}": value
            for name, some, score in [*groups, (AGE_AND_SEX, shown, AGE_AND_SEX)]
            for key, value in scores.figures(some, score).items()
        }
        | headline,
        plots=[
            scores.class_against_death(labelled),
            *calibration,
            optional_scores.decision_curve(known),
        ],
    )


def _survey_facts(people: pd.DataFrame) -> dict[str, str]:
    years = f"{people['cycle'].min()[:4]}-{people['cycle'].max()[-4:]}"
    mobility = "A cycle that did not ask about mobility is weighted over the possible answers."
    earliest = ""
    if EARLIEST in set(people["cycle"]):
        mobility = "Before 2003, someone who was not asked about a walking aid counts as without."
        earliest = (
            f" {EARLIEST} teaches only the optional inputs, and counts only in the rows for single "
            "inputs and single cycles. The settings were chosen with these cycles in view, so the "
            "scores may be a little optimistic."
        )
    return {
        "population": f"{len(people):,} US adults aged 20 and over, living at home and examined "
        f"in {years}.",
        "inputs": f"{_STEPS} Race is used only for the audit.",
        "data": "The National Health and Nutrition Examination Survey and its linked mortality "
        "files (US National Center for Health Statistics), with step counts from Koffman et al. "
        f"(PMID 39589008). {mobility} Follow-up under five years is completed by a first model. "
        "People who lack another required input are left out. The survey's weights are applied to "
        "peers, and not to the fit or its scores.",
        "validation": "Each survey cycle is scored by models trained on the others. "
        "Only observed deaths are scored: people followed for under five years count "
        f"towards Harrell's C alone.{earliest}",
        "unsuitable_for": "It was not validated with consumer trackers. A specialist clinic's "
        "patients may be at more risk than it says.",
    }


def own_facts(cohort: RiskCohort) -> dict[str, str]:
    """Describes one's own cohort, by the card's fields."""
    people = cohort.people
    walkers = people.loc[people["has_steps"], "died"]
    no_steps = (
        f"Steps are not used. That needs {LEAST_DEATHS_FOR_INPUT} people with steps who died and "
        f"as many who lived (a working floor), and there were {(walkers == 1).sum():,} and "
        f"{(walkers == 0).sum():,}."
    )
    return {
        "population": f"{len(people):,} adults of a local cohort, each at their first complete "
        f"assessment. {people['died'].sum():,.0f} died within five years.",
        "inputs": _STEPS if cohort.steps else no_steps,
        "data": "The cohort's own assessments, and its dates of death or last known alive. "
        "Follow-up closes at the latest date known alive. Everyone assessed under five years "
        f"before that is left out, dead or alive. {people['died'].isna().sum():,} people were lost "
        "to follow-up, and the others are weighted to stand for them. That assumes that the lost "
        "died at the same rate: if every death is known anyway, risks are overstated.",
        "validation": f"{FOLDS} folds by person, with fixed settings. Death rates are weighted for "
        "loss to follow-up. AUC is over the people whose outcome is known.",
        "unsuitable_for": "It was not tested on any other cohort.",
    }


def counts_table(cohort: RiskCohort) -> ResultTable:
    """Counts one's own people by outcome, and by why they were left out."""
    died = cohort.people["died"]
    counts = {
        "Died within five years": (died == 1).sum(),
        "Lived five years": (died == 0).sum(),
        "Lost to follow-up": died.isna().sum(),
        **cohort.left_out,
    }
    rows = [[name, f"{count:,}"] for name, count in counts.items()]
    return ResultTable("People used and left out", ["People", "Count"], rows)
