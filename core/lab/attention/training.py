"""Trains the paper's network on the paper's task, with the paper's evaluation as its card."""

from dataclasses import dataclass, replace

import pandas as pd

from core.errors import UserError
from core.lab.attention import data as tables
from core.lab.attention import experiments, inspection, network
from core.lab.attention.data_split import SCORE_COLUMNS, DataSplit, cells, stratified_split
from core.lab.attention.fits import OURS, NetworkSpec, fit_all
from core.lab.evaluation import comparison
from core.lab.evaluation.cards import fingerprints, with_curves
from core.lab.evaluation.jobs import MOST_WORKERS
from core.lab.evaluation.networks import Schedule
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.card import Card
from core.models.trained import TrainedModel
from core.result_table import ResultTable
from core.workers import cores

SAVED, AS_PUBLISHED = "The saved network", "At the paper's learning rate"
FIRST_SEED = 42  # the paper's are 42 to 51
PAPER_BATCH, PAPER_RATE = 64, 1e-4
PAPER_SCORES = {"accuracy": 0.951, "f1": 0.947, "mae": 13.24}


@dataclass(frozen=True)
class AttentionConfig:
    """Says how much work a training does."""

    seeds: int
    epochs: int  # of each compared network
    saved_epochs: int
    explained: int
    most_people: int | None = None  # from each source


FULL = AttentionConfig(seeds=10, epochs=10, saved_epochs=30, explained=300)
QUICK = AttentionConfig(seeds=2, epochs=2, saved_epochs=15, explained=20, most_people=2000)


def train(data: tables.PublicTables, run: Run) -> TrainedModel:
    """Fits the network, its baselines and its experiments, and returns the saved network."""
    run.progress(0, "Splitting the people")
    config, devices = QUICK if run.quick else FULL, (run.torch_device, run.tree_device)
    first = FIRST_SEED + run.seed * FULL.seeds
    people = data.people.sample(frac=1, random_state=first)
    people = people.groupby("source").head(config.most_people or len(people))
    if people["label"].value_counts().reindex(range(len(tables.CLASSES)), fill_value=0).min() < 20:
        raise UserError("The NHANES tables need 20 people in each of the three classes.")
    schedule = Schedule(config.epochs)

    def split_with(table: pd.DataFrame, seed: int) -> DataSplit:
        return DataSplit(*stratified_split(table, seed), seed, schedule, *devices)

    splits = [split_with(people, seed) for seed in range(first, first + config.seeds)]
    split, noisy = splits[0], split_with(data.noise, first)
    papers = Schedule(config.saved_epochs, PAPER_BATCH, PAPER_RATE, annealed=False)
    wanted = {
        AS_PUBLISHED: NetworkSpec(split.task, papers, AS_PUBLISHED),
        SAVED: NetworkSpec(split.task, replace(schedule, epochs=config.saved_epochs), SAVED),
        **{
            name: NetworkSpec(task, schedule)
            for name, task in experiments.tasks(split, noisy).items()
        },
    }
    run, curves = with_curves(run, "Learning curves, first split", "Epoch", "Validation loss")
    # One process keeps a GPU busy, and a quick run ends before others would pay for their start.
    workers = 1 if run.quick or split.device != "cpu" else min(cores(), MOST_WORKERS)
    fitting = 0.85 if run.quick else 0.975
    models, runs = fit_all(splits, wanted, run.part(0, fitting), workers)
    curves = replace(curves, series=dict(sorted(curves.series.items())))
    run.progress(fitting, "Scoring the networks")
    saved, published, short = models[SAVED], models[AS_PUBLISHED], models[OURS]
    controls, figures = experiments.controls(split, noisy, models)
    scores = split.score(saved)
    headline = [
        [SAVED, *cells(scores)],
        ["The same, at the paper's learning rate and batch size", *cells(split.score(published))],
        ["The paper, on its own data", *cells(PAPER_SCORES)],
    ]
    results = [
        comparison.score_table(
            f"Learning a known rule: mean and SD over {config.seeds} seeds", runs, "kcal"
        ),
        ResultTable(
            "The first split's people, not trained on", ["Model", *SCORE_COLUMNS], headline
        ),
        comparison.wilcoxon_table("The network less each baseline (Wilcoxon)", runs, OURS, "kcal"),
        *inspection.subgroups(split, saved),
        experiments.ablation(split, short, models),
        experiments.thresholds(split, short, models),
        experiments.remedies(split, short, models),
        inspection.intensive_care(split, saved, data.intensive_care),
        controls,
    ]
    card = replace(
        _card(people, config, results),
        figures={"Accuracy": scores["accuracy"], "F1": scores["f1"], "MAE": scores["mae"]}
        | figures,
        plots=[*inspection.plots(split, saved, config.explained, run.part(fitting, 1)), curves],
        seen=fingerprints(split.task.training.inputs),
    )
    return package_model("attention", {network.FILE: network.to_bytes(saved)}, card)


def _card(people: pd.DataFrame, config: AttentionConfig, results: list[ResultTable]) -> Card:
    counts = people["source"].value_counts()
    return Card(
        title="The risk paper's attention network",
        population=f"{counts[tables.SURVEY]:,} US adults examined by NHANES, without the "
        f"underweight, and {counts[tables.CALORIES] + counts[tables.GYM]:,} exercise sessions "
        "from two Kaggle sets."
        + (" This quick run used a sample of each." if config.most_people else ""),
        outcome="The paper's low, moderate or high class, and a session's calories. The class is a "
        "rule on BMI and pulse, both of which are inputs, so accuracy measures learning a known "
        "rule, not predicting health. The calories in both sets come from formulas.",
        inputs="Age, sex, exercise type, heart rate, duration and BMI. Heart rate is the seated "
        "pulse in NHANES and the session's rate elsewhere. What a set lacks is masked.",
        data="The National Health and Nutrition Examination Survey (US National Center for Health "
        "Statistics); Kaggle's calories and gym members sets. As controls only: Kaggle's exercise "
        "and fitness metrics set, which the paper used and which is random noise, and the "
        "MIMIC-III demo (Johnson et al. 2016, ODbL).",
        validation="People are split 70/15/15 into training, early stopping and test, stratified "
        f"by source, sex, age and class, and checked for leaks. Each of {config.seeds} seeds draws "
        "a new split; the splits overlap, so the p-values are optimistic. To save time, compared "
        f"and retrained networks get {config.epochs} epochs and no model is tuned, which may "
        f"understate the LSTMs. The saved network gets {config.saved_epochs}. It and the "
        "retraining tables use the first split only, so small differences there may be chance. "
        f"F1 is the macro mean. SHAP explains up to {config.explained} test people. Intervals are "
        "from 200 bootstrap samples; a gap is a range, so chance keeps it above zero.",
        unsuitable_for="Any decision about a patient. The rule itself is exact and does not "
        "predict death, and the calories were not measured. The network answers even when an "
        "input is missing or out of range.",
        results=results,
    )
