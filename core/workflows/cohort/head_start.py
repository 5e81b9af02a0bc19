"""Starts an import's workers before anything slow is imported, so that both are ready together."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate, chain
from pathlib import Path

from core.workers import EARLY_WORKERS, cores, early_workers

LEAST_BYTES = 2 << 20  # fewer may be a handful of people, who need no worker


def workers_for(paths: Sequence[Path]) -> AbstractContextManager[None]:
    """Returns a block within which the workers that will read these files are already running."""
    return _started(paths, "core.workflows.cohort.reading", cores())


def spare_workers_for(paths: Sequence[Path]) -> AbstractContextManager[None]:
    """Returns a block within which workers on the other cores help to derive these files' days."""
    return _started(paths, "core.workflows.block_jobs", min(cores() - 1, EARLY_WORKERS))


def _started(paths: Sequence[Path], module: str, workers: int) -> AbstractContextManager[None]:
    found = (each for path in paths for each in chain([path], path.rglob("*")))
    sizes = accumulate(each.stat().st_size for each in found if each.is_file())
    if workers and any(size > LEAST_BYTES for size in sizes):
        return early_workers(module, workers)
    return nullcontext()
