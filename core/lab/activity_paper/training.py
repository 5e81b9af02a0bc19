"""Runs the comparison without and with calories, and builds its card."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import UserError
from core.lab.activity.training import held_out_levels
from core.lab.activity.wearers import Wearer, fitabase_credit
from core.lab.activity_paper import report
from core.lab.activity_paper.classical import SLOW_ROWS, XGBOOST
from core.lab.activity_paper.comparison import Comparison, Experiment, compare
from core.lab.activity_paper.config import FOLDS, FULL, QUICK, ComparisonConfig
from core.lab.activity_paper.cut_points import CUT_POINTS, by_cut_points
from core.lab.activity_paper.epochs import CALORIES, CLINICAL, FEATURES, STEPS, UNUSED, epochs_of
from core.lab.activity_paper.splits import MOST_UNWORN, split_of, wear_table
from core.lab.evaluation.classes import G_MEAN, MACRO_F1, class_scores
from core.lab.run import Run, unwatched
from core.lab.saving import package_model
from core.lifelog.levels import Level
from core.models.card import Card, fingerprint
from core.models.trained import TrainedModel

KIND, FILE = "activity-paper", "xgboost.json"
OURS = "StrideRx's recipe"
WITHOUT, WITH = "without calories", "with calories"
FEW_TESTED = 10


def train(
    wearers: Sequence[Wearer], run: Run, config: ComparisonConfig | None = None
) -> TrainedModel:
    """Compares every algorithm, and keeps XGBoost without calories."""
    config = config or (QUICK if run.quick else FULL)
    epochs = epochs_of(wearers, run.part(0, 0.005).progress)
    setup = Experiment(epochs, split_of(epochs, run.seed), config, run.seed)
    setups = {WITHOUT: setup.without([CALORIES])}
    if CALORIES in epochs.inputs:
        setups[WITH] = setup
    first, *parts = run.part(0.005, 1).stages([0.05 if run.quick else 0.005] + [1] * len(setups))
    try:
        ours = {OURS: _our_recipe(wearers, setup, replace(first, curve=unwatched))}
        about_ours = (
            f"{OURS} trains on the same people, also reads single minutes and the epochs on both "
            "sides, and is given level 0 by the rule."
        )
    except UserError as error:  # it needs single minutes, where the paper makes do with totals
        ours, about_ours = {}, f"{OURS} is left out. {error}"
    found = {n: compare(setups[n], _naming(part, n)) for n, part in zip(setups, parts, strict=True)}
    card = _card(setup, found, ours, len(wearers))
    card = replace(card, validation=f"{card.validation} {about_ours}")
    return package_model(KIND, {FILE: bytes(found[WITHOUT].trees.save_raw("json"))}, card)


def _naming(run: Run, variant: str) -> Run:
    return replace(
        run,
        progress=lambda done, doing: run.progress(done, f"{doing}, {variant}"),
        curve=lambda name, step, loss: run.curve(f"{name}, {variant}", step, loss),
    )


def _our_recipe(wearers: Sequence[Wearer], setup: Experiment, run: Run) -> np.ndarray:
    epochs, tested = setup.epochs, np.sort(setup.split.tested)
    training = [wearers[at] for at in np.sort(setup.split.included)]
    by_wearer = held_out_levels(training, [wearers[at] for at in tested], run)
    guess = np.zeros_like(epochs.level)
    for person, stretches in zip(tested, by_wearer, strict=True):
        guess[epochs.person == person] = np.concatenate(stretches)
    return np.where(epochs.silent, Level.NOT_WORN, guess)[setup.tested]


def _card(
    setup: Experiment, found: dict[str, Comparison], ours: dict[str, np.ndarray], offered: int
) -> Card:
    epochs, split = setup.epochs, setup.split
    truth, used = epochs.level[setup.tested], epochs.level != UNUSED
    plain = {CUT_POINTS: by_cut_points(epochs, setup.training, setup.tested)}
    others = {WITHOUT: plain | ours, WITH: plain}
    tables = [report.tables(setup, each, others[name], name) for name, each in found.items()]
    scores = {name: class_scores(truth, guess) for name, guess in others[WITHOUT].items()}
    for name, each in found.items():
        scores[f"{XGBOOST}, {name}"] = class_scores(truth, each.models.guesses[XGBOOST])
        scores[f"{XGBOOST} pooled, {name}"] = class_scores(epochs.level[used], each.pooled[used])
    steps = epochs.inputs[STEPS].to_numpy()
    prints = {each: fingerprint(steps[epochs.person == each].tobytes()) for each in epochs.people}
    whose = fitabase_credit(KIND, prints.values()) or "They are from your own recordings."
    return Card(
        title="Activity paper",
        population=f"{len(epochs.people)} people whose tracker records heart rate, steps and its "
        f"own level, of {offered} in the data.",
        outcome="A level for each 15 minutes. It is 0 (not worn) with no heart rate and no steps. "
        "Otherwise it is the mean of the device's minute levels, 1 to 4, rounded half up, which "
        "is the device's opinion and not a measured truth.",
        inputs=_inputs(list(epochs.inputs)),
        data=f"{used.sum():,} epochs. {whose}",
        validation=f"{_method(setup)} {_effort(setup)}",
        unsuitable_for="Any use with patients: it repeats a paper's comparison and is never "
        "activated. Level 0 follows from the inputs and lifts every score, so judge by macro-F1, "
        "G-mean and the F1 of the active levels.",
        results=[
            *(table for pair in zip(*tables, strict=True) for table in pair),
            wear_table(epochs, split),
        ],
        figures={
            f"{name}: {label}": each[score]
            for name, each in scores.items()
            for score, label in ((MACRO_F1, "macro-F1"), (G_MEAN, "G-mean"))
        },
        plots=[plot for name, each in found.items() for plot in report.plots(setup, each, name)],
        seen=[prints[each] for each in split.included],
    )


def _inputs(features: list[str]) -> str:
    text = f"{len(features)} of the paper's {len(FEATURES)}: {', '.join(features).lower()}."
    if lacking := [name for name in FEATURES if name not in features]:
        text += f" Left out, since too few of these people have them: {', '.join(lacking).lower()}."
    if set(features).isdisjoint(CLINICAL.values()):
        text += " With no clinical feature, the paper's clinical ablation cannot be run."
    if CALORIES in features:
        text += (
            " A device works out calories and level together, so calories leak the answer, and "
            "every result is given without and with them."
        )
    return f"{text} The saved model is XGBoost without calories."


def _method(setup: Experiment) -> str:
    split = setup.split
    text = (
        f"Split by person: {len(split.tested)} tested, {len(split.included)} trained on, and "
        f"{len(split.excluded)} left out of training for not wearing the device over "
        f"{MOST_UNWORN:.0%} of the time (our limit; the paper gives none). Networks hold out "
        f"{len(split.stopping)} of those trained on, to stop early."
    )
    if len(split.tested) < FEW_TESTED:
        text += (
            " So small a test cannot rank close models. The pooled result, which tests everyone "
            "at the paper's settings, is steadier."
        )
    return f"{text} Step cut-points are fitted to the training people."


def _effort(setup: Experiment) -> str:
    config, split, epochs = setup.config, setup.split, setup.epochs
    text = (
        "The paper's full effort" if config == FULL else "A quick run, short of the paper's effort"
    )
    text += (
        f": {config.draws} draws of settings in {FOLDS} folds by person, and at most "
        f"{config.passes} passes for a network"
    )
    text += "." if config == FULL else f" (the paper has {FULL.draws} and {FULL.passes})."
    for most, people, use in (
        (config.search_rows, split.included, "each side of a search's fold"),
        (config.training_rows, split.included, "training"),
        (config.stopping_rows, split.stopping, "early stopping"),
        (config.test_rows, split.tested, "the test"),
    ):
        if most < len(epochs.rows_of(people)):
            text += f" At most {most:,} epochs are drawn for {use}."
    return f"{text} SVM and KNN learn from at most {SLOW_ROWS:,} epochs."
