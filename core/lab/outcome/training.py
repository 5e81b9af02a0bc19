"""Trains and validates a model of an outcome."""

import json
from dataclasses import asdict, replace

import pandas as pd

from core.lab.evaluation.cards import with_curves
from core.lab.outcome import OUTCOME
from core.lab.outcome.baselines import TREES, baseline_risks
from core.lab.outcome.card import outcome_card
from core.lab.outcome.training_set import OutcomeSet, folds_of
from core.lab.outcome.trees import fit_outcome_trees
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.trained import TrainedModel

RECIPE, EVERYONE = "recipe.json", "everyone"
EXPLAINED = 400  # people of each fold, for the overall SHAP values


def train(data: OutcomeSet, run: Run) -> TrainedModel:
    """Returns trees for everyone, and those of each fold, from which anyone's held-out risk can be
    worked out again. So the files need hold no one's row, and erasing a patient leaves none."""
    return train_and_compare(data, run)[0]


def train_and_compare(data: OutcomeSet, run: Run) -> tuple[TrainedModel, pd.DataFrame]:
    """Returns what `train` does, and the simple models' held-out risks."""
    folds, table = folds_of(data, run.seed), data.table[data.predictors]
    run, curves = with_curves(run, "Learning curves of the trees", "Round", "Training log loss")
    comparing, *fitting = run.stages([len(folds), *[1] * (len(folds) + 1)])
    risks, best = baseline_risks(data, folds, run.seed, comparing.progress)
    recipe = {"question": asdict(data.question), "study": data.study, "seed": run.seed}
    files, shap = {RECIPE: json.dumps(recipe | {"data": data.digest}, indent=1).encode()}, []
    for at, (name, test) in enumerate(folds.items()):
        rest = ~test & data.known
        fit = fit_outcome_trees(
            table[rest], data.happened[rest], data.weight[rest], fitting[at], f"Without {name}"
        )
        risks.loc[test, TREES] = fit.risks(held := table[test])
        shap.append(fit.shap_values(held.sample(min(len(held), EXPLAINED), random_state=0))[1])
        files |= fit.to_files(fold_stem(at))
    known = data.known
    final = fit_outcome_trees(
        table[known], data.happened[known], data.weight[known], fitting[-1], "Everyone"
    )
    card = outcome_card(data, risks, best, pd.concat(shap), run.quick)
    card = replace(card, plots=[*card.plots, curves])
    return package_model(OUTCOME, files | final.to_files(EVERYONE), card), risks.drop(columns=TREES)


def fold_stem(at: int) -> str:
    """Returns how the names of a fold's files start."""
    return f"fold-{at + 1}"
