"""Gives each participant's risk and its explanation, from the trees that did not see them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from core.cohort.study import Study
from core.errors import UserError
from core.ids import id_key
from core.lab.outcome.baselines import TREES, baseline_risks
from core.lab.outcome.question import OutcomeQuestion
from core.lab.outcome.training import RECIPE, fold_stem
from core.lab.outcome.training_set import folds_of, outcome_set
from core.lab.outcome.trees import OutcomeTrees
from core.models.trained import TrainedModel
from core.models.trees import Contribution
from core.progress import Progress, silent


@dataclass(frozen=True)
class OutcomeExplanation:
    """One person's SHAP values, which lead from the typical log-odds to their own."""

    typical: float
    contributions: list[Contribution]
    words: str


def study_behind(model: TrainedModel) -> str:
    """Returns the name of the clinic's study that a model learned from, or nothing for files."""
    return str(json.loads(model.files[RECIPE])["study"])


class HeldOut:
    """A model beside the study that it learned from. `shown` maps IDs to pseudonyms.

    `simple` is the simple models' risks, if the training has just given them.
    """

    def __init__(
        self,
        model: TrainedModel,
        study: Study,
        shown: Mapping[str, str] | None = None,
        simple: pd.DataFrame | None = None,
    ) -> None:
        recipe = json.loads(model.files[RECIPE])
        changed = UserError(
            "The study's people or values, or the rules for counting them, have changed since this "
            "model was trained, so it is not known who was held out. Train it again."
        )
        try:
            self._data, ids = outcome_set(study, OutcomeQuestion(**recipe["question"]))
        except UserError as error:
            raise changed from error
        if self._data.digest != recipe["data"]:
            raise changed
        self._ids = ids if shown is None else [shown[each] for each in ids]
        self._seed, self._folds = recipe["seed"], folds_of(self._data, recipe["seed"])
        files, self._simple = dict(model.files), simple
        self._fits = [OutcomeTrees.from_files(files, fold_stem(n)) for n in range(len(self._folds))]

    def risks(self) -> pd.DataFrame:
        """Returns each person's fold, outcome, weight and risk, in the order of the IDs shown,
        since the study's own order would give real IDs away."""
        data = self._data
        found = pd.DataFrame({"patient_id": self._ids, "fold": ""})
        found = found.assign(outcome=pd.array(data.happened, "Int64"), weight=data.weight)
        for (name, test), fit in zip(self._folds.items(), self._fits, strict=True):
            found.loc[test, "fold"] = name
            found.loc[test, TREES] = fit.risks(data.table[test])
        return found.sort_values("patient_id", key=lambda ids: ids.map(id_key))

    def listed(self) -> list[list[str]]:
        """Returns each person's ID, risk and outcome as text, with the highest risk first."""
        found = self.risks().sort_values(TREES, ascending=False, kind="stable")
        outcomes = found["outcome"].map({1: "Yes", 0: "No"}).fillna("Lost")
        rows = zip(found["patient_id"], found[TREES], outcomes, strict=True)
        return [[who, f"{risk:.1%}", outcome] for who, risk, outcome in rows]

    def predictions(self, progress: Progress = silent) -> pd.DataFrame:
        """Returns `risks` with the simple models' too, which are fitted again if need be."""
        if self._simple is None:
            self._simple, _ = baseline_risks(self._data, self._folds, self._seed, progress)
        return self.risks().join(self._simple).round(6).reset_index(drop=True)

    def explain(self, patient_id: str) -> OutcomeExplanation:
        """Returns what moves one person's held-out risk."""
        keys, data = list(map(id_key, self._ids)), self._data
        if id_key(patient_id) not in keys:
            raise UserError(f"{patient_id} is not among the people whom this model scored.")
        at = (
            self._ids.index(patient_id)
            if patient_id in self._ids
            else keys.index(id_key(patient_id))
        )
        fit = next(f for f, test in zip(self._fits, self._folds.values(), strict=True) if test[at])
        typical, shap = fit.shap_values(data.table.iloc[[at]])
        parts = [
            Contribution(name, f"{data.labels[name]}: {_text(data.table[name][at])}", float(value))
            for name, value in zip(shap.columns, shap.to_numpy()[0], strict=True)
        ]
        risk = expit(typical + shap.to_numpy().sum())
        words = f"Risk {risk:.1%}, against {expit(typical):.1%} for a typical participant."
        return OutcomeExplanation(typical, sorted(parts, key=lambda e: -abs(e.value)), words)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return (
        f"{round(value, 2):,g}" if isinstance(value, float) and np.isfinite(value) else "not known"
    )
