"""Trains the four networks on the paper's split, with their evaluation as the card."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from sklearn.metrics import mean_absolute_error

from core.errors import UserError
from core.lab.devices import one_thread
from core.lab.energy import respirometry, scores
from core.lab.energy.baselines import baselines, faulty_formula, follows_faulty_formula
from core.lab.energy.fitting import EPOCHS, fit, scale_bouts
from core.lab.energy.training_set import Bouts, scaling_of
from core.lab.evaluation import cards
from core.lab.evaluation.importance import shap_values
from core.lab.evaluation.splits import split_people
from core.lab.run import Run, unwatched
from core.lab.saving import arrays_to_bytes, package_model
from core.models.card import Card, Plot, fingerprint
from core.models.energy.bouts import AGE, INPUTS, NETWORKS, without_temperature
from core.models.energy.model import FILE, Networks, loaded
from core.models.trained import TrainedModel
from core.result_table import ResultTable

SHARES = (0.65, 0.10, 0.25)  # the paper's 75% is the first two: training and early stopping
LEAST_PEOPLE, LEAST_BOUTS = 12, 100
_TIME = {"ann": 0.15, "dnn": 0.18, "rnn": 0.27, "gru": 0.40}  # each one's share, for progress
_FITTING, _FINGERPRINTS, _BACKGROUND = 0.98, 32, 20


@dataclass(frozen=True)
class EnergyConfig:
    """Says how much work a training does."""

    seeds: int
    epochs: int
    explained: int


FULL, QUICK = EnergyConfig(3, EPOCHS, 100), EnergyConfig(2, 10, 10)


@dataclass(frozen=True)
class SeedResult:
    """Holds one seed's networks and split."""

    networks: Networks
    learned: np.ndarray  # row numbers, those for early stopping included
    tested: np.ndarray
    curves: list[Plot]  # one for each network


def train(bouts: Bouts, run: Run) -> TrainedModel:
    """Trains the networks with each seed, and keeps the first seed's."""
    people, count = len(set(bouts.person)), len(bouts.kcal)
    if people < LEAST_PEOPLE or count < LEAST_BOUTS:
        raise UserError(
            f"The calorie networks need {LEAST_BOUTS} bouts from at least {LEAST_PEOPLE} people. "
            f"There are {count:,} from {people:,}. A bout needs its duration, heart rate and "
            "calories, and the person's sex, age, height and weight."
        )
    if not np.ptp(bouts.kcal):
        raise UserError("Every bout has the same calories, so there is nothing to learn.")
    config, seeds = QUICK if run.quick else FULL, []
    with one_thread():
        for at, part in enumerate(run.part(0, _FITTING).stages([1] * config.seeds)):
            part = replace(part, seed=run.seed + at, curve=unwatched if at else run.curve)
            seeds.append(_train_seed(bouts, part, config.epochs))
        run.progress(_FITTING, "Scoring the networks")
        card = _card(bouts, seeds, config, run)
    return package_model("energy", to_files(seeds[0].networks), card)


def _train_seed(bouts: Bouts, run: Run, epochs: int) -> SeedResult:
    fitted, stopped, tested = split_people(
        bouts.person, np.zeros(len(bouts.person)), run.seed, SHARES
    )
    scaling = scaling_of(bouts.inputs[fitted], bouts.kcal[fitted])
    sets = [scale_bouts(bouts, rows, scaling, run.torch_device) for rows in (fitted, stopped)]

    def watch(words: str, part: Run, plot: Plot, epoch: int, loss: float, held: float) -> None:
        part.progress(epoch / epochs, f"Training the {words}")
        cards.add_point(plot, "Training", epoch, loss * scaling.kcal[1] ** 2)
        cards.add_point(plot, "Validation", epoch, held_kcal := held * scaling.kcal[1] ** 2)
        run.curve(words, epoch, held_kcal)

    by_name, curves = {}, []
    for name, part in zip(NETWORKS, run.stages(_TIME[name] for name in NETWORKS), strict=True):
        plot = Plot(f"Learning curves: {NETWORKS[name]}", "curves", {}, ["Epoch", "MSE, kcal²"])
        watching = partial(watch, NETWORKS[name], part, plot)
        by_name[name] = fit(name, sets[0], sets[1], run.seed, epochs, watching)
        curves.append(plot)
    return SeedResult(Networks(scaling, by_name), np.r_[fitted, stopped], tested, curves)


def _guesses(networks: Networks, inputs: np.ndarray, device: str) -> dict[str, np.ndarray]:
    return {words: networks.kcal(name, inputs, device) for name, words in NETWORKS.items()}


def _maes(networks: Networks, inputs: np.ndarray, kcal: np.ndarray, run: Run) -> dict[str, float]:
    guesses = _guesses(networks, inputs, run.device)
    return {f"{name} MAE": mean_absolute_error(kcal, guess) for name, guess in guesses.items()}


def _card(bouts: Bouts, seeds: list[SeedResult], config: EnergyConfig, run: Run) -> Card:
    first, formula = seeds[0], follows_faulty_formula(bouts)
    inputs, kcal = bouts.inputs[first.tested], bouts.kcal[first.tested]
    ours = _guesses(first.networks, inputs, run.device)
    plain = baselines(bouts, first.learned, first.tested, first.networks.scaling)
    if formula:
        plain["The labels' formula"] = faulty_formula(inputs)
    repeats = [
        _maes(each.networks, bouts.inputs[each.tested], bouts.kcal[each.tested], run)
        for each in seeds
    ]
    bare = _guesses(first.networks, without_temperature(inputs), run.device)
    held_out = f"{len(set(bouts.person[first.tested])):,} people not trained on"
    results = [
        scores.leaderboard(f"Errors in kcal, on {held_out}", kcal, ours | plain),
        scores.leaderboard("The same bouts without body temperature", kcal, bare),
        scores.subgroups(inputs, kcal, ours),
        cards.seed_table("Across seeds, each with a new split", repeats),
    ]
    if walks := bouts.walks:
        guessed = _guesses(first.networks, walks.inputs, run.device)
        results.insert(1, respirometry.errors_table(walks, guessed))

    def score(rival: TrainedModel) -> cards.ScoreTexts:
        return cards.formatted(_maes(loaded(rival), inputs, kcal, run))

    importance = _importance(bouts, first, config.explained, run)
    bare_error = mean_absolute_error(kcal, bare[NETWORKS["dnn"]])
    return replace(
        _describe(bouts, formula, config, results),
        figures=repeats[0] | {"DNN MAE without temperature": bare_error},
        plots=[*first.curves, scores.calibration(kcal, ours), importance],
        beside=cards.rival_tables(
            run, _fingerprints(bouts, first.tested), held_out, cards.formatted(repeats[0]), score
        ),
        seen=_fingerprints(bouts, first.learned)[:_FINGERPRINTS],
    )


def _fingerprints(bouts: Bouts, rows: np.ndarray) -> list[str]:
    """Returns the rows' fingerprints, sorted so that the first few are a fair sample."""
    return sorted(fingerprint(row.tobytes()) for row in np.c_[bouts.inputs, bouts.kcal][rows])


def _importance(bouts: Bouts, result: SeedResult, explained: int, run: Run) -> Plot:
    """Plots SHAP importance for the seven inputs, since the other features follow from them."""
    rng = np.random.default_rng(run.seed)
    values = shap_values(
        partial(result.networks.kcal, "dnn", device=run.device),
        bouts.inputs[rng.permutation(result.tested)[:explained]],
        bouts.inputs[rng.permutation(result.learned)[:_BACKGROUND]],
    )
    names = [each.label for each in INPUTS.values()]
    return cards.importance_plot("SHAP importance for the DNN, kcal", names, values)


def _describe(
    bouts: Bouts, formula: bool, config: EnergyConfig, results: list[ResultTable]
) -> Card:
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
        + (" It matches Kaggle's calories set, whose collector is unknown." if formula else "")
        + (
            f" The walks with a respirometer are from {respirometry.FILE.as_posix()}. They have no "
            "body temperature, and nothing was fitted to them."
            if bouts.walks
            else " The networks were not checked against measured energy."
        ),
        validation="People are split 75/25, as in the paper, and 10 of the 75 choose the best of "
        f"up to {config.epochs} epochs. Each of {config.seeds} seeds draws a new split, and the "
        "first seed's networks are kept. The RNN proxy is the paper's wide feed-forward network; "
        f"only the GRU is recurrent. SHAP explains up to {config.explained} test bouts."
        + (" This was a quick run, with few epochs and seeds." if config is QUICK else ""),
        unsuitable_for="Advice to a patient, for which the MET method is the default. Bouts unlike "
        "those trained on, which are flagged. Anyone whose heart rate does not follow effort, as "
        "with a beta-blocker or atrial fibrillation.",
        results=results,
    )


def to_files(networks: Networks) -> dict[str, bytes]:
    """Returns the model's one file, by name."""
    arrays = {f"scaling.{key}": value for key, value in vars(networks.scaling).items()}
    for name, network in networks.by_name.items():
        arrays |= {f"{name}.{key}": value.numpy() for key, value in network.state_dict().items()}
    return {FILE: arrays_to_bytes(arrays)}
