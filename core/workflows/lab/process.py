"""Training in a process of its own, so that the window stays quick and Cancel always works."""

import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from core.errors import UserError, explain
from core.lab.run import Run
from core.models.device import memory_explained
from core.models.trained import TrainedModel

LISTEN_SECONDS, LAST_WORDS_SECONDS = 0.1, 2


def train_apart(train: Callable[[Run], TrainedModel], run: Run) -> TrainedModel:
    """`train` must pickle. It travels by pipe, so no patient's data touches the disk."""
    context = multiprocessing.get_context("spawn")  # a fork would inherit the key, and break CUDA
    heard, told = context.Pipe(duplex=False)
    bare = Run(run.device, seed=run.seed, quick=run.quick, rivals=run.rivals)
    process = context.Process(target=_work, args=(train, bare, told))
    latest = (0.0, "Starting")
    run.progress(*latest)
    process.start()
    told.close()
    try:
        while True:
            match heard.recv() if heard.poll(LISTEN_SECONDS) else None:
                case TrainedModel() as model:
                    return model
                case str() as refusal:
                    raise UserError(refusal)
                case (name, step, loss):
                    run.curve(name, step, loss)
                case (done, doing):
                    latest = done, doing
            run.progress(*latest)
    except EOFError as error:
        raise UserError(
            "Training was stopped from outside, most likely because memory ran out. Nothing was "
            "changed. Close other programs, or use fewer people."
        ) from error
    finally:
        heard.close()  # its next report fails, and it tidies up
        process.join(LAST_WORDS_SECONDS)
        process.kill()
        process.join()


def _work(train: Callable[[Run], TrainedModel], run: Run, told: Connection) -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(BrokenPipeError):
        try:
            watched = replace(run, progress=lambda *p: told.send(p), curve=lambda *p: told.send(p))
            with memory_explained():
                told.send(train(watched))
        except Exception as error:
            told.send(explain(error))


class TimeLeft:
    """From the pace since the first real progress, which leaves out the time taken to start."""

    SETTLING_SECONDS = 5

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._first: tuple[float, float] | None = None

    def words(self, done: float) -> str:
        if self._first is None and done > 0:
            self._first = self._clock(), done
        began, from_done = self._first or (self._clock(), done)
        if (taken := self._clock() - began) < self.SETTLING_SECONDS or done <= from_done:
            return "Working out the time left"
        minutes = round(taken * (1 - done) / (done - from_done) / 60)
        if minutes >= 120:
            return f"About {minutes / 60:.0f} hours left"
        return f"About {minutes} min left" if minutes else "Under a minute left"
