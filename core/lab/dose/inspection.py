"""A dose model examined: against others, by group, and by what it looks at."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from core.lab.dose.training_set import People
from core.lab.dose.validation import DoseTraining, HeldOut
from core.lab.evaluation.cards import Cells, formatted, importance_plot, rival_tables, seed_table
from core.lab.evaluation.importance import shap_values
from core.lab.evaluation.metrics import reliability, shown
from core.lab.run import Run
from core.models.card import Plot
from core.models.dose.model import loaded
from core.models.dose.weights import INPUTS
from core.models.trained import TrainedModel
from core.result_table import ResultTable

LABELS = ("Days a week", "%HRR", "Minutes", "Weeks")
_INPUT_LABELS = ("Age", "Sex", "BMI", "VO2max", "Wanted gain")
AGE_CUT, EXPLAINED, BACKGROUND, BINS = 70, 100, 30, 5


def rmse(people: People, doses: np.ndarray) -> np.ndarray:
    """By output. NaN where nobody's is known."""
    squares = (doses - people.judged_doses) ** 2
    with np.errstate(invalid="ignore"):
        return np.sqrt(np.nansum(squares, axis=0) / (~np.isnan(squares)).sum(axis=0))


def _errors(people: People, doses: np.ndarray) -> dict[str, float]:
    return {f"{name}: RMSE": each for name, each in zip(LABELS, rmse(people, doses), strict=True)}


def _cells(people: People, doses: np.ndarray) -> list[str]:
    return [shown(each, ".2f") for each in rmse(people, doses)]


def leaderboard(title: str, people: People, models: Mapping[str, np.ndarray]) -> ResultTable:
    """Ranked by the mean error, in SDs of each output."""
    spread = np.nanstd(people.judged_doses, axis=0).clip(1e-9)
    ranked = sorted(models, key=lambda name: (rmse(people, models[name]) / spread).mean())
    rows = [[name, *_cells(people, models[name])] for name in ranked]
    return ResultTable(f"{title}: RMSE", ["Model", *LABELS], rows)


def subgroups(people: People, held: HeldOut, baseline: str) -> ResultTable:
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


def spread(people: People, repeats: Sequence[HeldOut]) -> ResultTable:
    runs = [
        _errors(people, each.shrunk) | {"Network share": each.shares.mean()} for each in repeats
    ]
    title = "The proposal over seeds, each with new folds and the same people"
    return seed_table(title, runs)


def calibration(result: DoseTraining) -> Plot:
    """Over the mean dose, so that four units share an axis."""
    people, held, series = result.people, result.repeats[0], {}
    for label, true, said in zip(LABELS, people.judged_doses.T, held.network.T, strict=True):
        known, mean = ~np.isnan(true), np.nanmean(true)
        series[label] = reliability(true[known] / mean, said[known] / mean, BINS, equal_counts=True)
    axes = ["The network's dose / mean dose", "Dose given / mean dose"]
    return Plot("The bare network against the dose given, by fifth", "lines", series, axes)


def importance(result: DoseTraining, seed: int) -> Plot:
    def output(at: int, inputs: np.ndarray) -> np.ndarray:
        return result.weights.network(inputs)[:, at] / result.weights.output_scale[1, at]

    inputs = np.random.default_rng(seed).permutation(result.people.inputs[result.people.judged])
    values = [
        shap_values(partial(output, at), inputs[:EXPLAINED], inputs[-BACKGROUND:])
        for at in range(len(LABELS))
    ]
    title = "SHAP importance in the bare network, in SDs of the dose"
    return importance_plot(title, _INPUT_LABELS, np.stack(values, axis=2))


def against_rivals(
    run: Run, seen: list[str], result: DoseTraining, who: str
) -> dict[str, ResultTable]:
    people, held = result.people, result.repeats[0]

    def score(rival: TrainedModel) -> Cells:
        return formatted(_errors(people, loaded(rival).weights.doses(people.inputs)), ".2f")

    ours = formatted(_errors(people, held.shrunk), ".2f")
    return rival_tables(run, seen, f"{people.judged.sum():,} {who} not trained on", ours, score)
