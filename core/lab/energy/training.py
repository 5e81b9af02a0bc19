"""Training the four networks on the paper's split, with their evaluation as the card."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.errors import UserError
from core.lab.devices import one_thread
from core.lab.energy import scores
from core.lab.energy.baselines import baselines, faulty_formula, follows_faulty_formula
from core.lab.energy.fitting import EPOCHS, examples, fit
from core.lab.energy.saving import to_files
from core.lab.energy.training_set import Bouts, scaling_of
from core.lab.evaluation.classes import importance_plot, seed_table
from core.lab.evaluation.importance import shap_values
from core.lab.evaluation.rivals import beside
from core.lab.evaluation.splits import split_people
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.card import Card, Plot, fingerprint
from core.models.energy.bouts import AGE, INPUTS, NETWORKS, without_temperature
from core.models.energy.model import Networks, loaded
from core.models.trained import TrainedModel
from core.result_table import ResultTable

SHARES = (0.65, 0.10, 0.25)  # the paper's 75% is the first two: training and early stopping
LEAST_PEOPLE, LEAST_BOUTS = 12, 100
_TIME = {"ann": 0.15, "dnn": 0.18, "rnn": 0.27, "gru": 0.40}  # each one's share, for progress
_FITTING, _FINGERPRINTS, _BACKGROUND = 0.98, 32, 20


@dataclass(frozen=True)
class Effort:
    seeds: int
    epochs: int
    explained: int


FULL, QUICK = Effort(3, EPOCHS, 100), Effort(2, 10, 10)


@dataclass(frozen=True)
class Trial:
    networks: Networks
    learned: np.ndarray  # row numbers, those for early stopping included
    tested: np.ndarray
    curves: dict[str, dict[str, list[list[float]]]]  # by network, then training or validation


def train(bouts: Bouts, run: Run) -> TrainedModel:
    people, count = len(set(bouts.person)), len(bouts.kcal)
    if people < LEAST_PEOPLE or count < LEAST_BOUTS:
        raise UserError(
            f"The calorie networks need {LEAST_BOUTS} bouts from at least {LEAST_PEOPLE} people. "
            f"There are {count:,} from {people:,}. A bout needs its duration, heart rate and "
            "calories, and the person's sex, age, height and weight."
        )
    if not np.ptp(bouts.kcal):
        raise UserError("Every bout has the same calories, so there is nothing to learn.")
    effort, trials = QUICK if run.quick else FULL, []
    share = _FITTING / effort.seeds
    with one_thread():
        for at in range(effort.seeds):
            part = replace(run.part(at * share, (at + 1) * share), seed=run.seed + at)
            trials.append(_trial(bouts, part, effort.epochs, drawn=not at))
        run.progress(_FITTING, "Scoring the networks")
        card = _card(bouts, trials, effort, run)
    return package_model("energy", to_files(trials[0].networks), card)


def _trial(bouts: Bouts, run: Run, epochs: int, drawn: bool) -> Trial:
    fitted, stopped, tested = split_people(
        bouts.person, np.zeros(len(bouts.person)), run.seed, SHARES
    )
    scaling = scaling_of(bouts.inputs[fitted], bouts.kcal[fitted])
    sets = [examples(bouts, rows, scaling, run.torch_device) for rows in (fitted, stopped)]
    curves: dict[str, dict[str, list[list[float]]]] = {name: {} for name in NETWORKS}

    def watch(name: str, start: float, epoch: int, loss: float, held: float) -> None:
        run.progress(start + _TIME[name] * epoch / epochs, f"Training the {NETWORKS[name]}")
        for part, value in (("Training", loss), ("Validation", held)):
            steps, losses = curves[name].setdefault(part, [[], []])
            steps.append(epoch)
            losses.append(float(f"{value * scaling.kcal[1] ** 2:.4g}"))
        if drawn:
            run.curve(NETWORKS[name], epoch, losses[-1])

    by_name, start = {}, 0.0
    for name in NETWORKS:
        by_name[name] = fit(name, sets[0], sets[1], run.seed, epochs, partial(watch, name, start))
        start += _TIME[name]
    return Trial(Networks(scaling, by_name), np.r_[fitted, stopped], tested, curves)


def _guesses(networks: Networks, inputs: np.ndarray, device: str) -> dict[str, np.ndarray]:
    return {words: networks.kcal(name, inputs, device) for name, words in NETWORKS.items()}


def _maes(networks: Networks, inputs: np.ndarray, kcal: np.ndarray, run: Run) -> dict[str, float]:
    guesses = _guesses(networks, inputs, run.device)
    return {f"{name} MAE": scores.mae(kcal, guess) for name, guess in guesses.items()}


def _card(bouts: Bouts, trials: list[Trial], effort: Effort, run: Run) -> Card:
    first, formula = trials[0], follows_faulty_formula(bouts)
    inputs, kcal = bouts.inputs[first.tested], bouts.kcal[first.tested]
    ours = _guesses(first.networks, inputs, run.device)
    plain = baselines(bouts, first.learned, first.tested, first.networks.scaling)
    if formula:
        plain["The labels' formula"] = faulty_formula(inputs)
    repeats = [
        _maes(each.networks, bouts.inputs[each.tested], bouts.kcal[each.tested], run)
        for each in trials
    ]
    bare = _guesses(first.networks, without_temperature(inputs), run.device)
    held_out = f"{len(set(bouts.person[first.tested])):,} people not trained on"
    results = [
        scores.leaderboard(f"Errors in kcal, on {held_out}", kcal, ours | plain),
        scores.leaderboard("The same bouts without body temperature", kcal, bare),
        scores.subgroups(inputs, kcal, ours),
        seed_table("Across seeds, each with a new split", repeats),
    ]
    compared = {}
    for rival in run.rivals:
        theirs = _maes(loaded(rival), inputs, kcal, run)
        pairs = {name: (f"{repeats[0][name]:.3f}", f"{theirs[name]:.3f}") for name in theirs}
        compared[rival.version] = beside(rival, _prints(bouts, first.tested), held_out, pairs)
    return replace(
        _words(bouts, formula, effort, results),
        figures=repeats[0] | {"DNN MAE without temperature": scores.mae(kcal, bare["DNN"])},
        plots=[
            *(
                Plot(
                    f"Learning curves: {NETWORKS[name]}", "curves", series, ["Epoch", "MSE, kcal²"]
                )
                for name, series in first.curves.items()
            ),
            scores.calibration(kcal, ours),
            _importance(bouts, first, effort.explained, run),
        ],
        beside=compared,
        seen=_prints(bouts, first.learned)[:_FINGERPRINTS],
    )


def _prints(bouts: Bouts, rows: np.ndarray) -> list[str]:
    """Sorted, so that the first few are a fair sample."""
    return sorted(fingerprint(row.tobytes()) for row in np.c_[bouts.inputs, bouts.kcal][rows])


def _importance(bouts: Bouts, trial: Trial, explained: int, run: Run) -> Plot:
    """Of the seven inputs, since the other features cannot change without them."""
    rng = np.random.default_rng(run.seed)
    values = shap_values(
        partial(trial.networks.kcal, "dnn", device=run.device),
        bouts.inputs[rng.permutation(trial.tested)[:explained]],
        bouts.inputs[rng.permutation(trial.learned)[:_BACKGROUND]],
    )
    names = [each.label for each in INPUTS.values()]
    return importance_plot("SHAP importance for the DNN, kcal", names, values)


def _words(bouts: Bouts, formula: bool, effort: Effort, results: list[ResultTable]) -> Card:
    ages = bouts.inputs[:, AGE]
    return Card(
        title="The calorie paper's networks",
        population=f"{len(bouts.kcal):,} bouts of exercise by {len(set(bouts.person)):,} people "
        f"aged {ages.min():.0f} to {ages.max():.0f}.",
        outcome="A bout's kcal. The labels were not measured: they are Keytel's 2005 equation "
        "with a slip between pounds and kilograms, rounded. The scores show how well a network "
        "copies that formula."
        if formula
        else "A bout's kcal, as the data gives them. Where those are a device's estimates, the "
        "scores show how well a network copies the device.",
        inputs="Sex, age, height, weight, duration, heart rate and, optionally, body temperature. "
        "The paper names four more features: BMI, body surface area, heart rate × duration and "
        "metabolic load. The other seven are ours: share of maximum heart rate; resting energy "
        "for the duration; duration × sex, age, weight and temperature rise; and whether "
        "temperature was given.",
        data=bouts.origin
        + (" It matches Kaggle's calories set, whose collector is unknown." if formula else ""),
        validation="People are split 75/25, as in the paper, and 10 of the 75 choose the best of "
        f"up to {effort.epochs} epochs. Each of {effort.seeds} seeds draws a new split, and the "
        "first seed's networks are kept. The RNN proxy is the paper's wide feed-forward network; "
        f"only the GRU is recurrent. SHAP explains up to {effort.explained} test bouts."
        + (" This was a quick run, with few epochs and seeds." if effort is QUICK else ""),
        unsuitable_for="Advice to a patient, for which the MET method is the default. Bouts unlike "
        "those trained on, which are flagged. Anyone whose heart rate does not follow effort, as "
        "with a beta-blocker or atrial fibrillation.",
        results=results,
    )
