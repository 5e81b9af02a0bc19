"""Trains a model for a clinic to keep. It never changes a model in use."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from core.errors import UserError, explain
from core.lab.kinds import ModelKind, kinds
from core.lab.outcome import OUTCOME
from core.lab.run import Run
from core.models.device import memory_explained
from core.models.trained import TrainedModel, load, shipped
from core.store import models, patients
from core.store.clinic import Clinic
from core.workers import in_processes, lower_priority, tell_parent
from core.workflows.lab.folders import READING, train_on_folder
from core.workflows.roles import ADMINISTRATOR, RESEARCHER, open_to

Result = TypeVar("Result")
RECENT_RIVALS = 3


@dataclass(frozen=True)
class Source:
    """Says what to train on: a folder, or else a study, or else the clinic's own patients."""

    folder: Path | None = None
    study: str | None = None

    def __str__(self) -> str:
        if self.folder:
            return f"folder {self.folder.name}"
        return f"study {self.study}" if self.study else "the clinic's patients"


@open_to(RESEARCHER, ADMINISTRATOR)
def train_for(clinic: Clinic, kind: ModelKind, source: Source, run: Run) -> TrainedModel:
    """Trains a model in another process, and keeps it in the clinic without activating it."""
    with clinic.reading() as db:
        # Whatever it might replace, so that it can be seen beside that before it is activated.
        rivals = [models.in_use(db, kind.name, s) for s in (None, *patients.studies(db))]
        recent = [each for each in models.kept(db) if each.kind == kind.name][:RECENT_RIVALS]
        rivals += [shipped(kind.name), *(models.get(db, kind.name, e.version) for e in recent)]
    run = replace(run, rivals=list(dict.fromkeys(rivals)) if kind.activation_changes else [])
    if source.folder:
        model = train_in_worker(partial(train_on_folder, kind, source.folder), run)
    elif kind.clinic_gives:
        data = kind.data.read_clinic(clinic, source.study, run.part(0, READING).progress)
        model = train_in_worker(partial(kind.train, data), run.part(READING, 1))
    else:
        raise UserError(f"“{kind.title}” trains only on a folder. {kind.folder_holds}")
    model = replace(model, card=replace(model.card, data=f"From {source}. {model.card.data}"))
    keep(clinic, model, "trained a model", str(source))
    return model


@open_to(RESEARCHER, ADMINISTRATOR)
def add_from_folder(clinic: Clinic, folder: Path) -> TrainedModel:
    """Keeps a model that `striderx train` wrote, perhaps on another computer."""
    model = load(folder)
    if model.kind not in (*kinds(), OUTCOME):
        raise UserError(f"{folder} holds a model that this StrideRx does not know. Update it.")
    keep(clinic, model, "added a model", str(Source(folder)))
    return model


@open_to(RESEARCHER, ADMINISTRATOR)
def keep(clinic: Clinic, model: TrainedModel, action: str, source: str) -> None:
    """Saves a model in the clinic, and audits the action that brought it."""
    with clinic.changing() as change:
        models.add(change, model, source)
        change.audit(action, detail=f"{model.kind} {model.version}, from {source}")


def train_in_worker(train: Callable[[Run], Result], run: Run) -> Result:
    """Trains in a process of its own, so that the window stays quick and Cancel always works."""
    latest = (0.0, "Starting")

    def listen(*message: Any) -> None:
        nonlocal latest
        match message:
            case (name, step, loss):
                run.curve(name, step, loss)
            case (done, doing):
                latest = done, doing

    remote = replace(run, progress=tell_parent, curve=tell_parent)
    work = partial(_train_or_explain, train)
    try:
        [(_, future)] = in_processes(work, [remote], 1, lambda: run.progress(*latest), listen)
        return future.result()
    except BrokenExecutor as error:
        raise UserError(
            "Training was stopped from outside, most likely because memory ran out. Nothing was "
            "changed. Close other programs, or use fewer people."
        ) from error


def _train_or_explain(train: Callable[[Run], Result], run: Run) -> Result:
    """Trains at a low priority. A failure is put into words here, where its place is known."""
    lower_priority()
    try:
        with memory_explained():
            return train(run)
    except Exception as error:
        raise UserError(explain(error)) from None
