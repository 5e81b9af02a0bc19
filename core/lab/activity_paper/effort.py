"""How much work a comparison does, and how that work is reported as progress."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import numpy as np

from core.lab.run import Run

FOLDS = 5
EVERY = sys.maxsize
T = TypeVar("T")


@dataclass(frozen=True)
class Effort:
    """The defaults are the paper's. Each count of rows is the most that are drawn at random."""

    draws: int = 20
    passes: int = 100  # of a network over its rows, since "epoch" here means 15 minutes
    seeds: int = 10
    trees: int = EVERY
    search_rows: int = EVERY
    training_rows: int = EVERY
    stopping_rows: int = EVERY
    test_rows: int = EVERY


FULL = Effort()
QUICK = Effort(
    draws=3,
    passes=6,
    seeds=5,
    search_rows=2_000,
    training_rows=12_000,
    stopping_rows=2_000,
    test_rows=10_000,
)


def at_most(count: int, rows: np.ndarray, seed: int) -> np.ndarray:
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, count, replace=False))


def patiently(work: Callable[[], T], run: Run, done: float, doing: str) -> T:
    """One scikit-learn fit can take minutes and has no callback, so Cancel is heard beside it."""
    run.progress(done, doing)
    with ThreadPool(1) as pool:
        job = pool.apply_async(work)
        job.wait(1)
        while not job.ready():
            run.progress(done, doing)
            job.wait(1)
        return job.get()
