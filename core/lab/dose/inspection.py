"""Examines a dose model: against others, by group, and by what it looks at."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from core.lab.dose.training_set import DoseRows
from core.lab.dose.validation import DoseTraining, HeldOutDoses
from core.lab.evaluation import cards
from core.lab.evaluation.importance import shap_values
from core.lab.evaluation.metrics import as_text, reliability
from core.lab.run import Run
from core.models.card import Plot
from core.models.dose.model import loaded
from core.models.dose.weights import INPUTS
from core.models.trained import TrainedModel
from core.result_table import ResultTable

LABELS = ("Days a week", "%HRR", "Minutes", "Weeks")
_INPUT_LABELS = ("Age", "Sex", "BMI", "VO2max", "Wanted gain")
AGE_CUT, EXPLAINED, BACKGROUND, BINS = 70, 100, 30, 5


def rmse(people: DoseRows, doses: np.ndarray) -> np.ndarray:
    """Returns each output's RMSE, or NaN where nobody's dose is known."""
    squares = (doses - people.judged_doses) ** 2
    with np.errstate(invalid="ignore"):
        return np.sqrt(np.nansum(squares, axis=0) / (~np.isnan(squares)).sum(axis=0))


def _errors(people: DoseRows, doses: np.ndarray) -> dict[str, float]:
    return {f"{name}: RMSE": each for name, each in zip(LABELS, rmse(people, doses), strict=True)}


def _cells(people: DoseRows, doses: np.ndarray) -> list[str]:
    return [as_text(each, ".2f") for each in rmse(people, doses)]


def leaderboard(title: str, people: DoseRows, models: Mapping[str, np.ndarray]) -> ResultTable:
    """Returns each model's RMSEs, ranked by the mean error in SDs of each output."""
    spread = np.nanstd(people.judged_doses, axis=0).clip(1e-9)
    ranked = sorted(models, key=lambda name: (rmse(people, models[name]) / spread).mean())
    rows = [[name, *_cells(people, models[name])] for name in ranked]
    return ResultTable(f"{title}: RMSE", ["Model", *LABELS], rows)


def subgroups(people: DoseRows, held: HeldOutDoses, baseline: str) -> ResultTable:
    """Returns the proposal's and the baseline's RMSEs by sex and age."""
    age, male = (people.inputs[:, INPUTS.index(name)] for name in ("age", "sex"))
    groups = {
        "Women": male == 0,
        "Men": male == 1,
        f"Ages under {AGE_CUT}": age < AGE_CUT,
        f"Ages {AGE_CUT} and over": age >= AGE_CUT,
    }
    rows = [
        [name, f"{people.judged[at].sum():,}", model, *_cells(people[at], doses[at])]
        for name, at in groups.items()
        if people.judged[at].any()
        for model, doses in (("Proposal", held.shrunk), (baseline, held.pooled))
    ]
    return ResultTable("RMSE by sex and age", ["Group", "Examples", "Model", *LABELS], rows)


def seed_spread(people: DoseRows, repeats: Sequence[HeldOutDoses]) -> ResultTable:
    """Returns the spread of the proposal's scores over seeds."""
    runs = [
        _errors(people, each.shrunk) | {"Network share": each.shares.mean()} for each in repeats
    ]
    title = "The proposal over seeds, each with new folds and the same people"
    return cards.seed_table(title, runs)


def calibration(result: DoseTraining) -> Plot:
    """Plots the network's dose against the one given, over the mean so that units share an axis."""
    people, held, series = result.people, result.repeats[0], {}
    for label, true, said in zip(LABELS, people.judged_doses.T, held.network.T, strict=True):
        known, mean = ~np.isnan(true), np.nanmean(true)
        series[label] = reliability(true[known] / mean, said[known] / mean, BINS, equal_counts=True)
    axes = ["The network's dose / mean dose", "Dose given / mean dose"]
    return Plot("The bare network against the dose given, by fifth", "lines", series, axes)


def importance(result: DoseTraining, seed: int) -> Plot:
    """Plots the SHAP importance of each input to the bare network."""

    def output(at: int, inputs: np.ndarray) -> np.ndarray:
        return result.weights.network(inputs)[:, at] / result.weights.output_scale[1, at]

    inputs = np.random.default_rng(seed).permutation(result.people.inputs[result.people.judged])
    values = [
        shap_values(partial(output, at), inputs[:EXPLAINED], inputs[-BACKGROUND:])
        for at in range(len(LABELS))
    ]
    title = "SHAP importance in the bare network, in SDs of the dose"
    return cards.importance_plot(title, _INPUT_LABELS, np.stack(values, axis=2))


def against_rivals(
    run: Run, seen: list[str], result: DoseTraining, who: str
) -> dict[str, ResultTable]:
    """Compares with each model in use. `who` says what the rows are."""
    people, held = result.people, result.repeats[0]

    def score(rival: TrainedModel) -> cards.ScoreTexts:
        return cards.formatted(_errors(people, loaded(rival).weights.doses(people.inputs)), ".2f")

    ours = cards.formatted(_errors(people, held.shrunk), ".2f")
    return cards.rival_tables(
        run, seen, f"{people.judged.sum():,} {who} not trained on", ours, score
    )
