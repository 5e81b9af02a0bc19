"""`striderx.train_outcome`. docs/outcome-model.md has a worked example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, Unpack

import pandas as pd

from core import api
from core.api_arguments import (
    FilePath,
    Names,
    Reading,
    Table,
    as_names,
    as_options,
    as_path,
    as_table,
    naming_keywords,
    warn,
)
from core.errors import FieldError, UserError
from core.lab.outcome.held_out import HeldOut
from core.lab.outcome.question import OutcomeQuestion
from core.lab.run import Run
from core.models.card import Card
from core.models.trained import TrainedModel
from core.reports.data_frames import result_frame
from core.workflows.lab import outcome as in_clinic
from core.workflows.lab import outcome_files
from core.workflows.lab.folders import prepare_folder


@dataclass(eq=False, repr=False)
class OutcomeModel:
    """A validated model of one's own outcome, from `train_outcome`."""

    _model: TrainedModel
    _held_out: HeldOut
    _save: Callable[[Path], None]

    def __repr__(self) -> str:
        return f"<OutcomeModel: {self.card.title}>"

    @property
    def card(self) -> Card:
        """Its `title` has the verdict. It also has `facts`, `figures`, `results` and `plots`."""
        return self._model.card

    @property
    def scores(self) -> pd.DataFrame:
        """Every model's held-out scores, as text. `card.figures` has them as numbers."""
        return result_frame(self.card.results[0])

    @property
    def subgroups(self) -> pd.DataFrame:
        """The trees' held-out scores by sex, age, arm and site, as text."""
        return result_frame(self.card.results[1])

    @property
    def importance(self) -> pd.Series:
        """The mean absolute SHAP value of the strongest predictors, in log-odds."""
        ((name, values),) = (plot := self.card.plots[0]).series.items()
        return pd.Series(values, plot.labels, name=name)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each person's outcome, and their risk by each model from a fit that did not see them."""
        return self._held_out.predictions()

    def explain(self, patient_id: str) -> pd.DataFrame:
        """Returns one person's SHAP values. With `attrs["typical"]`, they add up to the log-odds of
        their held-out risk."""
        found = self._held_out.explain(str(patient_id))
        rows = [(each.feature, each.label, each.value) for each in found.contributions]
        frame = pd.DataFrame(rows, columns=["predictor", "description", "shap"])
        frame.attrs["typical"] = found.typical
        return frame

    def save(self, folder: FilePath) -> None:
        """Writes what `striderx train outcome` writes. A clinic's people are under pseudonyms."""
        prepare_folder(path := as_path(folder))
        self._save(path)


def train_outcome(
    data: Table | api.StudyData | api.Clinic,
    outcome: str,
    predictors: Names = (),
    *,
    without: Names = (),
    event: str | int = "",
    no_event: str | int | Sequence[str | int] = (),
    start: str = "",
    end: str = "",
    horizon: int = 0,
    by_site: bool = False,
    use_missing: bool = False,
    study: str = "",
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
    seed: int = 0,
    quick: bool = False,
    **reading: Unpack[Reading],
) -> OutcomeModel:
    """Trains and validates a model of a yes-or-no or dated outcome, for research.

    Args:
        data: A participant table, a folder, what `read` returned, or a clinic with `study`.
        outcome: A column's name or heading, or "fall_log" for the falls logged in a clinic.
        predictors: Columns, or the groups "variables", "clinical" and "wearable".
        without: Predictors to leave out.
        event: The outcome's value that counts as yes, where that is not plain.
        no_event: Its values that count as no, where there are several others. The rest are then
            not known.
        start: The date on which follow-up starts, or "baseline".
        end: The date on which it ends, the days, weeks, months or years followed, or "last_visit".
        horizon: Within how many days the outcome counts.
        by_site: Hold out sites, and not people.
        use_missing: Let a missing value count as evidence.
        study: Which of a clinic's studies. The model is then kept in the clinic.
        device: Where the trees are trained.
        seed: For the folds.
        quick: Take fewer, larger steps.
        **reading: `date_order`, `year`, `columns`, `encoding` and `zip_password`.
    """
    names = as_names(predictors), as_names(without)
    noes = [*map(str, [no_event] if isinstance(no_event, str | int) else no_event)]
    question = OutcomeQuestion(
        outcome, *names, str(event), start, end, int(horizon), by_site, use_missing, noes
    )
    run, options = Run(device, seed=seed, quick=quick), as_options(reading)
    if isinstance(data, api.Clinic) != bool(study):
        raise UserError("Pass study= with a clinic, and only with a clinic.")
    try:
        if isinstance(data, api.Clinic):
            return _from_clinic(data, study, question, run)
        if not isinstance(data, api.StudyData):
            table = as_table(data, "data")
            assert table is not None
            with naming_keywords():
                found, said = outcome_files.read_study(table, options)
            warn(said)
        elif (found := data._study).name:  # whose dates may be shifted, and whose falls withheld
            raise UserError(f'Pass the clinic itself, with study="{found.name}".')
        model, held = outcome_files.train_on_study(found, question, run)
    except FieldError as error:
        raise UserError(f"{error.field}=: {error}") from error
    return OutcomeModel(model, held, partial(outcome_files.save_with_predictions, model, held))


def _from_clinic(
    clinic: api.Clinic, study: str, question: OutcomeQuestion, run: Run
) -> OutcomeModel:
    model = in_clinic.train_outcome(clinic._open, study, question, run)

    def save(folder: Path) -> None:
        in_clinic.export_model(clinic._open, model, folder)

    return OutcomeModel(model, in_clinic.held_out(clinic._open, model), save)
