"""Trains the mortality model, on NHANES or on one's own cohort."""

import json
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
from core.lab.risk.training_set import RiskCohort
from core.lab.risk.validation import folds_of, validate
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.card import Plot
from core.models.risk import model
from core.models.risk.inputs import AGE_CAP, CLINICAL, CLINICAL_NAMES
from core.models.risk.model import RiskTrees
from core.models.trained import TrainedModel

RESAMPLES, QUICK_RESAMPLES = 20, 5
LEAST_PEERS, EXPLAINED = 10, 2000
_RESAMPLE_COST, _CARD_COST = 0.2, 4  # their times, where a whole fit's is 1
PEER_YEARS = 2  # peers are within this many years of the patient's age


def train(cohort: RiskCohort, run: Run) -> TrainedModel:
    """Validates by fold, fits everyone, and refits on bootstrap samples for the intervals."""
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
    reference = _reference(asked, expit(final.margin(inputs_of(asked))))
    if not cohort.survey:
        reference |= {"local": True, "unweighed": _unweighed(final)}
    files = {
        model.TREES_FILE: fit_to_json(final),
        model.RESAMPLES_FILE: b"\n".join(map(fit_to_json, resamples)),
        model.REFERENCE_FILE: json.dumps(reference, indent=1).encode(),
    }
    seen = fingerprints(inputs_of(asked))
    card = risk_card(cohort, people, implausible, spread, reporting)
    plots = [*card.plots, _importance(final, cohort, run.seed), curves]
    beside = scores.against_rivals(run, seen, cohort, people)
    return package_model("risk", files, replace(card, plots=plots, beside=beside, seen=seen))


def _scores(fit: RiskTrees, people: pd.DataFrame) -> Scores:
    people = people.dropna(subset=MOBILITY)
    return scores.figures(people.assign(risk=expit(fit.margin(inputs_of(people)))), "risk")


def _importance(fit: RiskTrees, cohort: RiskCohort, seed: int) -> Plot:
    """Plots SHAP importance as a patient's chart has it: in log-odds, with steps where used."""
    people = scores.reported_people(cohort, cohort.people).dropna(subset=MOBILITY)
    people = people.sample(min(len(people), EXPLAINED), random_state=seed)
    names = [each.label for each in CLINICAL]
    _, values = fit.clinical.shap_values(inputs_of(people))
    if fit.steps:
        walks, pair = people["has_steps"].to_numpy(), next(iter(cohort.steps.values()))
        _, walking = fit.steps.shap_values(people.loc[walks, pair].to_numpy(np.float32))
        names += ["Steps (of those with them)", "Peak cadence (the same)"]
        values = np.hstack([np.abs(values).mean(0), np.abs(walking).mean(0)])[None]
    return importance_plot("SHAP importance, in log-odds", names, values, len(names))


def _unweighed(fit: RiskTrees) -> list[str]:
    """Returns the diagnoses and the like on which no tree splits, as when few people had them."""
    used = fit.clinical.booster().get_score()
    return [each.name for at, each in enumerate(CLINICAL) if each.flag and f"f{at}" not in used]


def _reference(people: pd.DataFrame, risks: np.ndarray) -> dict[str, Any]:
    peers: dict[str, dict[str, float]] = {"female": {}, "male": {}}
    age = people["age"]
    for code, of_sex in enumerate(peers.values()):
        for years in range(int(age.min()), AGE_CAP + 1):
            # Everyone at the cap may be far older, so they are peers only of each other.
            near = ((age - years).abs() <= PEER_YEARS) & (age < AGE_CAP)
            rows = (people["sex"] == code) & (age == AGE_CAP if years == AGE_CAP else near)
            if rows.sum() >= LEAST_PEERS:
                of_sex[str(years)] = round(float(risks[rows].mean()), 5)
    # The rarest tenth of a percent at each end is too few people to learn from.
    ranges = {
        name: [float(np.floor(low)), float(np.ceil(high))]
        for name, (low, high) in people[CLINICAL_NAMES].quantile([0.001, 0.999]).items()
    }
    return {"peers": peers, "ranges": ranges}


def fit_to_json(fit: RiskTrees) -> bytes:
    """Returns one line of JSON: the clinical trees, their scale, and the trees for steps."""
    steps = fit.steps.stored if fit.steps else b"null"
    return b"[%s,%r,%s]" % (fit.clinical.stored, fit.scale, steps)
