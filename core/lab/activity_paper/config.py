"""Sets how much work a comparison does, and keeps its progress moving."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import numpy as np

from core.lab.run import Run

FOLDS = 5
NO_LIMIT = sys.maxsize
T = TypeVar("T")


@dataclass(frozen=True)
class ComparisonConfig:
    """Limits the work. The defaults are the paper's, and a count of rows is the most drawn."""

    draws: int = 20
    passes: int = 100  # of a network over its rows, since "epoch" here means 15 minutes
    seeds: int = 10
    trees: int = NO_LIMIT
    search_rows: int = NO_LIMIT
    training_rows: int = NO_LIMIT
    stopping_rows: int = NO_LIMIT
    test_rows: int = NO_LIMIT


FULL = ComparisonConfig()
QUICK = ComparisonConfig(
    draws=3,
    passes=6,
    seeds=5,
    search_rows=2_000,
    training_rows=12_000,
    stopping_rows=2_000,
    test_rows=10_000,
)


def subsample(count: int, rows: np.ndarray, seed: int) -> np.ndarray:
    """Returns the rows in order, or a random `count` of them if there are more."""
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, count, replace=False))


def run_with_progress(work: Callable[[], T], run: Run, done: float, doing: str) -> T:
    """Runs `work` in a thread and returns its result, reporting progress every second.

    One scikit-learn fit can take minutes and has no callback, so Cancel would go unheard.
    """
    run.progress(done, doing)
    with ThreadPool(1) as pool:
        job = pool.apply_async(work)
        job.wait(1)
        while not job.ready():
            run.progress(done, doing)
            job.wait(1)
        return job.get()
