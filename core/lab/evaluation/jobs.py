"""Shares independent fits between the CPU's cores.

Each is seeded and uses one thread, so the results do not depend on how many run at once.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.errors import UserError
from core.lab.run import Run
from core.workers import in_processes, tell_parent

MOST_WORKERS = 4  # each holds its own torch and data


@dataclass(frozen=True)
class FitJob:
    """Describes one fit, and how to show its progress."""

    work: Callable[..., Any]  # takes `watch`. It and its result must pickle
    cost: float  # its time, in any unit that the jobs share
    epochs: int = 1
    curve: str = ""  # the name under which to show its losses, if any


def run_jobs(jobs: Mapping[str, FitJob], run: Run, workers: int) -> dict[str, Any]:
    """Returns each job's result by its name, which progress shows. Put the longest first."""
    shares, total = dict.fromkeys(jobs, 0.0), sum(job.cost for job in jobs.values())
    results: dict[str, Any] = {}

    def report() -> None:
        done = sum(jobs[name].cost * share for name, share in shares.items()) / total
        run.progress(done, next(name for name in jobs if name not in results))

    def listen(name: str, epoch: int, loss: float) -> None:
        shares[name] = max(shares[name], min(epoch / jobs[name].epochs, 1))
        if jobs[name].curve:
            run.curve(jobs[name].curve, epoch, loss)
        report()

    if workers == 1:
        for name, job in jobs.items():
            report()
            results[name], shares[name] = job.work(watch=partial(listen, name)), 1
        return results
    try:
        with closing(in_processes(_run_in_worker, jobs.items(), workers, report, listen)) as done:
            for (name, _), future in done:
                results[name], shares[name] = future.result(), 1
    except BrokenExecutor as error:
        raise UserError(
            "Part of the training was stopped, perhaps for lack of memory. Close other programs, "
            "and train again."
        ) from error
    return results


def _run_in_worker(named: tuple[str, FitJob]) -> Any:
    name, job = named
    return job.work(watch=partial(tell_parent, name))
