"""Sharing work between the computer's cores."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import closing
from itertools import chain, islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Tick = Callable[[], None]  # called often while waiting, and may raise to cancel
AHEAD = 3  # jobs in hand for each worker, which bounds the memory
FEW_JOBS = 4  # are done before a worker could start


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def serve_parent() -> None:
    """Run first in a worker. A parent that is killed has no chance to stop it."""

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    os.environ["OMP_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl+C
    threading.Thread(target=end_with_parent, daemon=True).start()


def in_order(
    pool: Executor, workers: int, work: Callable[[Job], Result], jobs: Iterator[Job], tick: Tick
) -> Generator[tuple[Job, Future[Result]], None, None]:
    """Each job when it has ended, well or badly."""
    started: deque[tuple[Job, Future[Result]]] = deque()
    try:
        while True:
            for job in islice(jobs, AHEAD * workers - len(started)):
                started.append((job, _submit(pool, work, job)))
            if not started:
                return
            tick()
            if wait([started[0][1]], 0.2).done:
                yield started.popleft()
    finally:
        for _, future in started:
            future.cancel()


def _submit(pool: Executor, work: Callable[[Job], Result], job: Job) -> Future[Result]:
    try:
        return pool.submit(work, job)
    except BrokenExecutor as error:
        (future := Future[Result]()).set_exception(error)
        return future


def on_every_core(
    work: Callable[[Job], Result], jobs: Iterable[Job], tick: Tick
) -> Generator[tuple[Job, Result | None], None, None]:
    """None is for a job that killed its worker, as by using all the memory. The rest go on."""
    waiting = iter(jobs)
    first = list(islice(waiting, FEW_JOBS + 1))
    if len(first) <= FEW_JOBS:
        for job in first:
            tick()
            yield job, work(job)
        return
    waiting = chain(first, waiting)
    while lost := (yield from _until_broken(work, waiting, cores(), tick)):
        for job in lost:  # any of them may be to blame, so each tries again alone
            if (yield from _until_broken(work, iter([job]), 1, tick)):
                yield job, None


def _until_broken(
    work: Callable[[Job], Result], jobs: Iterator[Job], workers: int, tick: Tick
) -> Generator[tuple[Job, Result], None, list[Job]]:
    lost: list[Job] = []
    unless_broken = iter(lambda: None if lost else next(jobs, None), None)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), serve_parent)
    try:
        with closing(in_order(pool, workers, work, unless_broken, tick)) as ended:
            for job, future in ended:
                if lost or isinstance(future.exception(), BrokenExecutor):
                    lost.append(job)
                else:
                    yield job, future.result()
    finally:
        for process in pool._processes.values():  # Cancel must not wait for a long file
            process.kill()
        pool.shutdown(cancel_futures=True)
    return lost
