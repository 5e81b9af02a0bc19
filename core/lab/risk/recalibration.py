"""Recalibrates the shipped mortality model to one's own outcomes, keeping how it ranks people."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from core.errors import UserError
from core.lab.evaluation import measures, metrics
from core.lab.evaluation.cards import fingerprints, rival_tables
from core.lab.risk import scores
from core.lab.risk.card import counts_table, own_facts
from core.lab.risk.fitting import inputs_of
from core.lab.risk.term_fitting import optional_of
from core.lab.risk.training import model_files
from core.lab.risk.training_set import LEAST_DEATHS, OWN_STEPS, RiskCohort, with_usual_pulse
from core.lab.risk.validation import FOLDS, folds_of
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.card import Card
from core.models.risk.model import loaded
from core.models.risk.risk_trees import RiskTrees
from core.models.trained import TrainedModel, shipped
from core.result_table import ResultTable

BEFORE, AFTER = "As shipped", "Recalibrated"
LEAST_SLOPE = 0.1  # at zero or below, a worse finding would stop raising the risk


def recalibrate(cohort: RiskCohort, run: Run) -> TrainedModel:
    """Fits a line through the shipped model's log-odds, and checks it on people left out."""
    if cohort.survey:
        raise UserError("Recalibrating needs your own patients, and this folder holds NHANES.")
    original = loaded(shipped("risk"))
    people = with_usual_pulse(cohort.people, original.reference["usual_pulse"])
    died, weights = people["died"].fillna(0).to_numpy(), people["stands_for"].to_numpy()
    with_slope = bool(min(died.sum(), (people["died"] == 0).sum()) >= LEAST_DEATHS)

    margin, held_out = _margin(original.fit, people), np.zeros(len(people))
    for test in folds_of(cohort, run.seed).values():
        intercept, slope = _line(died, margin, weights * ~test, with_slope)
        held_out[test] = intercept + slope * margin[test]
    final = replace(original.fit, line=_line(died, margin, weights, with_slope))

    rng, resamples = np.random.default_rng(run.seed), []
    for done, each in enumerate(original.resamples):
        run.progress(done / len(original.resamples), "Measuring the uncertainty")
        drawn = weights * rng.exponential(size=len(people))
        resamples.append(replace(each, line=_line(died, _margin(each, people), drawn, with_slope)))

    # Peers move with the line, or a clinic with more deaths would find everyone above them.
    reference = deepcopy(original.reference)
    for of_sex in reference["peers"].values():
        for age, risk in of_sex.items():
            of_sex[age] = round(float(expit(final.line[0] + final.line[1] * logit(risk))), 5)
    reference["recalibrated"] = True

    people = people.assign(**{BEFORE: expit(margin), AFTER: expit(held_out)})
    card = _card(cohort, scores.reported_people(cohort, people), final, with_slope, run)
    return package_model("risk", model_files(final, resamples, reference), card)


def _margin(fit: RiskTrees, people: pd.DataFrame) -> np.ndarray:
    return fit.margin(inputs_of(people), optional_of(people, *OWN_STEPS.values()))


def _line(
    died: np.ndarray, margin: np.ndarray, weights: np.ndarray, with_slope: bool
) -> tuple[float, float]:
    """Returns an intercept at which expected deaths equal those observed, and a slope."""
    slope = (
        max(measures.calibration_line(died, margin, weights)[1], LEAST_SLOPE) if with_slope else 1
    )
    intercept = brentq(lambda at: weights @ (died - expit(at + slope * margin)), -50, 50)
    return round(float(intercept), 4), round(slope, 4)


def _card(
    cohort: RiskCohort, people: pd.DataFrame, final: RiskTrees, with_slope: bool, run: Run
) -> Card:
    original, facts, seen = shipped("risk").card, own_facts(cohort), fingerprints(inputs_of(people))

    def cells(risk: np.ndarray) -> dict[str, str]:
        return dict(zip(scores.FIT_COLUMNS, scores.fit_cells(people, risk), strict=True))

    risks = {name: people[name].to_numpy() for name in (AFTER, BEFORE)}
    observed, who = people["observed"].to_numpy(), f"{len(people):,} people not trained on"
    curves = {name: metrics.reliability(observed, risk, 5, True) for name, risk in risks.items()}
    fitted = (
        "an intercept and a slope"
        if with_slope
        else f"an intercept alone, since a slope needs {LEAST_DEATHS} deaths and as many survivors"
    )
    return Card(
        title="Five-year mortality, recalibrated to a local cohort",
        population=facts["population"],
        outcome=original.outcome,
        inputs=original.inputs,
        data=f"Version {original.version}, which came with StrideRx, with {fitted}. The log-odds "
        f"are now {final.line[0]:+.2f} plus {final.line[1]:.2f} times that version's, for patients "
        f"and their peers alike. {facts['data']}",
        validation=f"{FOLDS} folds by person, each scored with a line from the others. Scores are "
        "weighted for loss to follow-up, apart from AUC. One line cannot change the AUC, so a "
        "difference in it comes from the folds.",
        unsuitable_for=f"{original.unsuitable_for} It does not suit other clinics' patients.",
        results=[
            ResultTable(
                f"On {who}",
                ["Model", *scores.FIT_COLUMNS],
                [[name, *cells(risk).values()] for name, risk in risks.items()],
            ),
            counts_table(cohort),
        ],
        figures={
            f"{name}: {key}": value
            for name in risks
            for key, value in scores.figures(people, name).items()
        },
        plots=[metrics.reliability_plot("Predicted and observed deaths by fifth of risk", curves)],
        beside=rival_tables(
            run,
            seen,
            who,
            cells(risks[AFTER]),
            lambda rival: cells(expit(_margin(loaded(rival).fit, people))),
        ),
        seen=seen,
    )
