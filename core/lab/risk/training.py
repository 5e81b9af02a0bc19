"""Trains the mortality model, on NHANES or on one's own cohort."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from core.lab.evaluation.cards import fingerprints, importance_plot, with_curves
from core.lab.evaluation.metrics import Scores
from core.lab.risk import fitting, scores
from core.lab.risk.candidates import CANDIDATES, QUICK_CANDIDATES
from core.lab.risk.card import risk_card
from core.lab.risk.fitting import inputs_of
from core.lab.risk.nhanes import MOBILITY
from core.lab.risk.optional_scores import outside_table
from core.lab.risk.peer_fitting import peer_figures
from core.lab.risk.term_fitting import optional_of
from core.lab.risk.training_set import RiskCohort, check_enough_to_train, with_usual_pulse
from core.lab.risk.validation import folds_of, validate
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.card import Plot
from core.models.risk import model
from core.models.risk.inputs import CLINICAL, CLINICAL_NAMES
from core.models.risk.optional import OPTIONAL
from core.models.risk.risk_trees import RiskTrees
from core.models.trained import TrainedModel

RESAMPLES, QUICK_RESAMPLES = 20, 5
EXPLAINED = 2000
_RESAMPLE_COST, _CARD_COST = 0.2, 4  # their times, where a whole fit's is 1


def train(cohort: RiskCohort, run: Run) -> TrainedModel:
    """Validates by fold, fits everyone, and refits on bootstrap samples for the intervals."""
    check_enough_to_train(cohort)
    usual_pulse = _usual_pulse(cohort.people)
    cohort = replace(cohort, people=with_usual_pulse(cohort.people, usual_pulse))
    candidates = QUICK_CANDIDATES if run.quick else CANDIDATES
    draws = QUICK_RESAMPLES if run.quick else RESAMPLES
    device, algorithms = run.tree_device, [*cohort.steps.values()]
    folds = folds_of(cohort, run.seed)
    run, curves = with_curves(run, "Learning curves of the trees", "Round", "Training log loss")
    validating = len(folds) * (1 + sum(each.cost for each in candidates.values()))
    costs = validating, 1, draws * _RESAMPLE_COST, _CARD_COST
    checking, fitting_all, resampling, reporting = run.stages(costs)
    people, implausible = validate(cohort, folds, candidates, checking)

    rows = fitting.training_rows(cohort.people, device)
    watch = fitting_all.watcher("Training on everyone", fitting.ROUNDS, "Everyone")
    final, resamples, spread = fitting.fit(rows, device, algorithms, watch=watch), [], []
    for draw in range(draws):
        resampling.progress(draw / draws, "Measuring the uncertainty")
        refit, drawn = fitting.resampled(rows, run.seed * RESAMPLES + draw, device, algorithms)
        resamples.append(refit)
        unseen = people[~people["person"].isin(drawn)]
        spread.append(_scores(refit, scores.reported_people(cohort, unseen)))

    asked = cohort.people.dropna(subset=MOBILITY)
    reference = peer_figures(asked, final.clinical) | {"ranges": _ranges(asked)}
    reference["usual_pulse"] = usual_pulse
    if not cohort.survey:
        reference |= {"local": True, "unweighed": _unweighed(final)}
    files = model_files(final, resamples, reference)
    seen = fingerprints(inputs_of(asked))
    card = risk_card(cohort, people, final, implausible, spread, reporting)
    if cohort.outside is not None:
        card.results.append(outside_table(cohort.outside, final, usual_pulse))
    plots = [*card.plots, _importance(final, cohort, run.seed), curves]
    beside = scores.against_rivals(run, seen, cohort, people)
    return package_model("risk", files, replace(card, plots=plots, beside=beside, seen=seen))


def _usual_pulse(people: pd.DataFrame) -> float:
    """Returns the median pulse of those on no medicine that slows it, or else of everyone."""
    untreated = people[people["slowed"] == 0]
    return float((untreated if len(untreated) else people)["resting_hr"].median())


def _scores(fit: RiskTrees, people: pd.DataFrame) -> Scores:
    people = people.dropna(subset=MOBILITY)
    return scores.figures(people.assign(risk=expit(fit.margin(inputs_of(people)))), "risk")


def _importance(fit: RiskTrees, cohort: RiskCohort, seed: int) -> Plot:
    """Plots SHAP importance in log-odds, each input's among the people who have it."""
    people = scores.reported_people(cohort, cohort.people).dropna(subset=MOBILITY)
    people = people.sample(min(len(people), EXPLAINED), random_state=seed)
    names = [each.label for each in CLINICAL]
    _, values = fit.clinical.shap_values(inputs_of(people))
    inputs, optional = (
        inputs_of(people),
        optional_of(people, next(iter(cohort.steps.values()), None)),
    )
    added = np.abs(fit.term_values(inputs, fit.clinical.margin(inputs), optional))
    means = list(np.abs(values).mean(0))
    for each, given, sizes in zip(OPTIONAL, optional.T, added.T, strict=True):
        if each.name in fit.terms and (has := ~np.isnan(given)).any():
            names.append(f"{each.label} (if known)")
            means.append(sizes[has].mean())
    return importance_plot("SHAP importance, in log-odds", names, np.array([means]), len(names))


def _unweighed(fit: RiskTrees) -> list[str]:
    """Returns the diagnoses and the like on which no tree splits, as when few people had them."""
    used = fit.clinical.inputs_used
    return [each.name for at, each in enumerate(CLINICAL) if each.flag and at not in used]


def _ranges(people: pd.DataFrame) -> dict[str, list[float]]:
    # The rarest tenth of a percent at each end is too few people to learn from.
    return {
        name: [float(np.floor(low)), float(np.ceil(high))]
        for name, (low, high) in people[CLINICAL_NAMES].quantile([0.001, 0.999]).items()
    }


def model_files(
    final: RiskTrees, resamples: Sequence[RiskTrees], reference: dict[str, Any]
) -> dict[str, bytes]:
    """Returns a risk model's files, by name."""
    return {
        model.TREES_FILE: final.to_json(),
        model.RESAMPLES_FILE: b"\n".join(each.to_json() for each in resamples),
        model.REFERENCE_FILE: json.dumps(reference).encode(),
    }
