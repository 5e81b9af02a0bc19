"""Holds one participant's files, and reads them."""

import hashlib
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from core.cohort.variables import Entry
from core.errors import UserError
from core.lifelog.merge import joined
from core.lifelog.recording import ACCELERATION
from core.lifelog.wear_site import site_named
from core.readers import plain_table
from core.readers.export import PersonData
from core.readers.file_report import FileReport, FileStatus
from core.readers.files import ExportFile, find_files
from core.readers.options import DateOrder, ReadingOptions, heading_key
from core.readers.splitting import Block
from core.readers.wearables import read_files

FEW_MINUTES = 30
LARGE_BYTES = 30 << 20  # take longer to read than a worker takes to start


@dataclass(frozen=True)
class SpooledFile:
    """A file, or one person's rows of it, held in the spool."""

    name: str
    blocks: Sequence[Block]
    header: bytes = b""
    origin: str = ""
    sheet: str | None = None
    trail: tuple[str, ...] = ()
    size: int = 0  # of a whole file, whose blocks but the last are all of one size

    def as_file(self) -> ExportFile:
        """Returns the content as a file. Of a whole file, only one block is held at a time."""
        if self.header:
            content = b"".join([self.header, *(block() for block in self.blocks)])
            file = ExportFile(self.name, len(content), partial(io.BytesIO, content), False)
        else:
            # A reader opens a file many times, to look at its start.
            block_at = lru_cache(1)(lambda number: self.blocks[number]())
            step = len(block_at(0)) if self.size else 1
            file = ExportFile(
                self.name,
                self.size,
                lambda: io.BufferedReader(_BlockStream(block_at, step, self.size)),
                False,
            )
        return replace(
            file, sheet=self.sheet, excerpt=bool(self.header), origin=self.origin, trail=self.trail
        )


class _BlockStream(io.RawIOBase):
    """Reads blocks of `step` bytes as one file."""

    def __init__(self, block_at: Callable[[int], bytes], step: int, size: int) -> None:
        self._block_at, self._step, self._size, self._at = block_at, step, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self._size)[whence], 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._size:
            return 0
        number, start = divmod(self._at, self._step)
        part = memoryview(self._block_at(number))[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._at += len(part)
        return len(part)


@dataclass
class ParticipantFiles:
    """Everything that is one participant's."""

    person: str
    paths: list[Path] = field(default_factory=list)
    pieces: list[SpooledFile] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # enough of each file to tell if it changes
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    order: DateOrder | None = None
    listed_site: str = ""  # where the participant table says that their accelerometer was worn

    @property
    def names(self) -> list[str]:
        """Returns the name of each file."""
        return [*(each.name for each in self.paths), *(each.name for each in self.pieces)]

    @property
    def is_large(self) -> bool:
        """Returns whether a file is so large that it is worth a worker of its own."""
        found = (each for path in self.paths for each in (path, *path.rglob("*")))
        sizes = (each.stat().st_size for each in found if each.is_file())
        return any(size > LARGE_BYTES for size in chain(sizes, (e.size for e in self.pieces)))

    def mark(self, options: ReadingOptions) -> str:
        """Returns a digest of the files and any wear site, by which an import knows that it has
        taken them."""
        site = filter(None, [self.listed_site or options.wear_site])
        taken = self.person, sorted(self.sources), *site
        return hashlib.sha256(repr(taken).encode()).hexdigest()[:32]


def listed_site(entries: Iterable[Entry]) -> str:
    """Returns the last wear site among a participant's own variables, as it was written."""
    sites = [e.text for e in entries if heading_key(e.heading) in ("wearsite", "wearlocation")]
    return sites[-1] if sites else ""


def read_participant_files(
    participant: ParticipantFiles, zone: ZoneInfo, options: ReadingOptions
) -> tuple[PersonData, list[str], list[str]]:
    """Returns a participant's data, notes on it, and a message for each file that is not known.

    It raises if any file fails, so that no one is saved in part.
    """
    if participant.faults or not participant.names:
        raise UserError(" ".join((participant.faults or participant.notes)[:3]))
    encoding = "" if participant.pieces else options.encoding  # spooled files are already UTF-8
    options = replace(options, order=options.order or participant.order, encoding=encoding)
    site = site_named(participant.listed_site)
    options = replace(options, wear_site=site or options.wear_site)
    with find_files(participant.paths, options.password) as files:
        files += map(SpooledFile.as_file, participant.pieces)
        export = read_files(files, lambda person: zone, options, threads=1)
    if failures := export.messages(FileStatus.FAILED):
        raise UserError(" ".join(failures[:3]))
    if len(named := [person for person in export.people if person]) > 1:
        raise UserError(f"These files hold several people, such as {named[0]} and {named[1]}.")
    used = [file for file in export.files if file.recordings]
    _refuse_lookalikes(used)
    owners = export.owners.union(*(export.data_of(person).owners for person in export.people))
    notes = [*participant.notes, *(file.message for file in used if file.set_aside)]
    data = PersonData(joined(list(export.people.values())), used, owners)
    has_acceleration = any(each.signal in ACCELERATION for each in data.recording.series)
    if has_acceleration and participant.listed_site and not site:
        raise UserError(
            f"The participant table's “{participant.listed_site[:40]}” is not a wear site that "
            "StrideRx knows. Write hip, wrist or other, or leave it blank."
        )
    return data, notes, export.messages(FileStatus.UNREAD)


def _refuse_lookalikes(files: list[FileReport]) -> None:
    """Refuses two plain tables that disagree about the same minutes, as likely two people's."""
    tables = sorted(
        (
            (each.signal, int(each.starts[0]), file.name, each)
            for file in files
            for recording in file.recordings.values()
            for each in recording.series
            if plain_table.NAME in file.sources
            and len({s.signal for s in recording.series}) == len(recording.series)
        ),
        key=lambda each: each[:2],
    )
    for (signal, _, name, one), (other_signal, _, other_name, other) in pairwise(tables):
        if (signal, one.span) == (other_signal, other.span):
            _, mine, theirs = np.intersect1d(one.starts, other.starts, return_indices=True)
            ours, others = one.values[mine], other.values[theirs]
            if (ours != others).sum() > max(FEW_MINUTES, ((ours + others) > 0).sum() / 2):
                raise UserError(
                    f"{name} and {other_name} disagree about the same minutes, so they may be two "
                    "people's. Give each participant a folder, or import one file at a time."
                )
