"""Reads a folder's table of participants and their recordings, for a model to train on."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from core.clinical.chart import Observation
from core.clinical.patient import Patient
from core.errors import UserError
from core.lifelog.recording import Recording
from core.progress import Progress
from core.readers.cohort import find_cohort
from core.readers.options import DEFAULT_OPTIONS
from core.readers.participant_files import read_participant_files
from core.readers.participants import participants_in
from core.readers.patients import read_patients

OWN_CLOCK = ZoneInfo("UTC")


def read_participants(table: Path) -> dict[str, tuple[Patient, list[Observation]]]:
    """Returns each participant's details and observations, by `id_key`."""
    read = read_patients(table)
    if read.left_out:
        raise UserError(f"{read.left_out[0]} Remove that sheet.")
    return participants_in(read.rows, "UTC")


def recordings_in(folder: Path, known: Collection[str], progress: Progress) -> dict[str, Recording]:
    """Returns each person's recording by `id_key`, with the times as the files give them."""

    def hold(content: bytes | memoryview) -> Callable[[], bytes]:
        return partial(bytes, bytes(content))

    shares = find_cohort(
        [folder], known, DEFAULT_OPTIONS, hold, lambda _, doing: progress(0, doing)
    ).participants
    found = {}
    for done, (person, share) in enumerate(shares.items()):
        progress(done / len(shares), "Reading the data")
        if share.names or share.faults:
            found[person] = read_participant_files(share, OWN_CLOCK, DEFAULT_OPTIONS)[0].recording
    return found
