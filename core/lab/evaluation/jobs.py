"""Independent fits, shared between the CPU's cores. Each is seeded and uses one thread, so the
results do not depend on how many run at once."""

import multiprocessing
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, BrokenExecutor, ProcessPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from multiprocessing.queues import SimpleQueue
from multiprocessing.synchronize import Event
from typing import Any

from core.errors import CancelledError, UserError
from core.lab.run import Run
from core.workers import cores, serve_parent

MOST_WORKERS = 4  # each holds its own torch and data
_to_parent: tuple["SimpleQueue[tuple[str, int, float]]", Event]


@dataclass(frozen=True)
class Job:
    work: Callable[..., Any]  # takes `watch`. It and its result must pickle
    cost: float  # its time, in any unit that the jobs share
    epochs: int = 1
    curve: str = ""  # the name under which to show its losses, if any


def workers_here() -> int:
    return min(cores(), MOST_WORKERS)


def run_jobs(jobs: Mapping[str, Job], run: Run, workers: int) -> dict[str, Any]:
    """By name, which is also what the progress bar says. Put the longest first."""
    shares, total = dict.fromkeys(jobs, 0.0), sum(job.cost for job in jobs.values())

    def report(doing: str) -> None:
        run.progress(sum(jobs[name].cost * done for name, done in shares.items()) / total, doing)

    def heard(name: str, epoch: int, loss: float) -> None:
        shares[name] = max(shares[name], min(epoch / jobs[name].epochs, 1))
        if jobs[name].curve:
            run.curve(jobs[name].curve, epoch, loss)
        report(name)

    if workers == 1:
        results = {}
        for name, job in jobs.items():
            report(name)
            results[name], shares[name] = job.work(watch=partial(heard, name)), 1
        return results

    context = multiprocessing.get_context("spawn")  # torch's threads do not survive a fork
    epochs, stop = context.SimpleQueue(), context.Event()
    pool = ProcessPoolExecutor(workers, context, _start_worker, (epochs, stop))
    try:
        names = {pool.submit(_work, name, job): name for name, job in jobs.items()}
        results, left = {}, set(names)
        while left:
            report(next(name for name in jobs if name not in results))
            ended, left = wait(left, 0.2, FIRST_EXCEPTION)
            while not epochs.empty():
                heard(*epochs.get())
            for each in ended:
                results[names[each]], shares[names[each]] = each.result(), 1
        return {name: results[name] for name in jobs}
    except BrokenExecutor as error:
        raise UserError(
            "Part of the training was stopped, perhaps for lack of memory. Close other programs, "
            "and train again."
        ) from error
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _start_worker(epochs: "SimpleQueue[tuple[str, int, float]]", stop: Event) -> None:
    global _to_parent
    _to_parent = epochs, stop
    serve_parent()


def _work(name: str, job: Job) -> Any:
    epochs, stop = _to_parent

    def watch(epoch: int, loss: float) -> None:
        if stop.is_set():
            raise CancelledError
        epochs.put((name, epoch, loss))

    if stop.is_set():
        raise CancelledError
    return job.work(watch=watch)
