"""CPU time for the DNN to reach the paper's MAE, against scikit-learn's MLPRegressor.

python -m benchmarks.energy FOLDER

Both get the same layers, float32 features, scaling, split and single thread, and are checked on
the same validation bouts after each epoch. scikit-learn is also given the best of a small search.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from core.lab.energy.data import read_folder
from core.lab.energy.fitting import EPOCHS, scale_bouts, start_training
from core.lab.energy.training import SHARES
from core.lab.energy.training_set import scaling_of
from core.lab.evaluation.splits import split_people
from core.models.energy.networks import WIDTHS
from core.progress import silent

PAPER_MAE, SEEDS = 0.656, 7
DEFAULTS = (1e-3, 200, 0.999)  # scikit-learn's learning rate, batch size and Adam's second beta
SEARCH = list(product((3e-3, 6e-3, 1e-2), (128, 200), (0.999, 0.95)))

bouts = read_folder(Path(sys.argv[1]), silent)
fitted, checked, _ = split_people(bouts.person, np.zeros(len(bouts.person)), 0, SHARES)
scaling = scaling_of(bouts.inputs[fitted], bouts.kcal[fitted])
training, check = (scale_bouts(bouts, rows, scaling, "cpu") for rows in (fitted, checked))


def ours(seed: int) -> Iterator[np.ndarray]:
    network, losses = start_training("dnn", training, seed)
    for _ in losses:
        yield network(check.inputs[0])[:, 0].numpy()


def theirs(rate: float, batch: int, beta: float, seed: int) -> Iterator[np.ndarray]:
    """Every bout keeps its temperature here, which is the easier task."""
    network = MLPRegressor(
        hidden_layer_sizes=WIDTHS["dnn"],
        learning_rate_init=rate,
        batch_size=batch,
        beta_2=beta,
        random_state=np.random.RandomState(seed),  # a plain number would repeat one shuffle
    )
    for _ in range(EPOCHS):
        network.partial_fit(training.inputs[0].numpy(), training.kcal[:, 0].numpy())
        yield network.predict(check.inputs[0].numpy())


def seconds(epochs: Callable[[int], Iterator[np.ndarray]], seed: int) -> float:
    start, truth = time.process_time(), check.kcal[:, 0].numpy()
    for guess in epochs(seed):
        if np.abs(guess - truth).mean() * scaling.kcal[1] <= PAPER_MAE:
            return time.process_time() - start
    return np.inf


def median(epochs: Callable[[int], Iterator[np.ndarray]]) -> float:
    next(epochs(0))  # imports and first calls are not timed
    return float(np.median([seconds(epochs, seed) for seed in range(SEEDS)]))


torch.set_num_threads(1)
with threadpool_limits(1):
    print(f"StrideRx: {(own := median(ours)):.2f} s, the median of {SEEDS} seeds")
    times = {each: median(partial(theirs, *each)) for each in (DEFAULTS, *SEARCH)}
for name, setting in (("defaults", DEFAULTS), ("best", min(times, key=times.__getitem__))):
    print(
        f"MLPRegressor, {name} {setting}: {times[setting]:.2f} s, "
        f"{times[setting] / own:.1f} times as long. The target is 2"
    )
