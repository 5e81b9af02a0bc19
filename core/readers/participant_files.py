"""One participant's files, and reading them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from core.errors import UserError
from core.lifelog.merge import joined
from core.lifelog.recording import Recording
from core.readers.file_report import FileReport, FileStatus, Owner
from core.readers.files import ExportFile, find_files
from core.readers.options import DateOrder, ReadingOptions
from core.readers.plain_table import is_table
from core.readers.splitting import Kept
from core.readers.wearables import read_files

FEW_MINUTES = 30


@dataclass(frozen=True)
class Piece:
    """A file, or one person's rows of it, held in the spool."""

    name: str
    blocks: Sequence[Kept]
    header: bytes = b""
    origin: str = ""
    sheet: str | None = None

    def as_file(self) -> ExportFile:
        content = b"".join([self.header, *(block() for block in self.blocks)])
        opener = partial(BytesIO, content)
        return ExportFile(self.name, len(content), opener, False, self.origin, sheet=self.sheet)


@dataclass
class ParticipantFiles:
    """Everything that is one participant's."""

    person: str
    paths: list[Path] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # enough of each file to tell if it changes
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    order: DateOrder | None = None

    @property
    def names(self) -> list[str]:
        return [*(each.name for each in self.paths), *(each.name for each in self.pieces)]

    @property
    def mark(self) -> str:
        return hashlib.sha256(repr((self.person, sorted(self.sources))).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class ShareData:
    recording: Recording
    files: list[str]  # that it came from
    notes: list[str]
    unread: list[str]  # a message for each file that StrideRx does not know
    owners: set[Owner]


def read_share(share: ParticipantFiles, zone: ZoneInfo, hints: ReadingOptions) -> ShareData:
    """Whole, or it raises."""
    if share.faults or not share.names:
        raise UserError(" ".join((share.faults or share.notes)[:3]))
    hints = replace(hints, order=hints.order or share.order, encoding="")  # pieces are UTF-8
    with find_files(share.paths, hints.password) as files:
        files += map(Piece.as_file, share.pieces)
        try:
            export = read_files(files, lambda person: zone, hints, threads=1)
            if failures := export.messages(FileStatus.FAILED):
                raise UserError(" ".join(failures[:3]))
        except UserError as error:
            if any(each.header for each in share.pieces):
                error.args = (re.sub(r"line (\d+)", _own_row, str(error)),)
            raise
    if len(named := [person for person in export.people if person]) > 1:
        raise UserError(f"These files hold several people, such as {named[0]} and {named[1]}.")
    used = [file for file in export.files if file.recordings]
    _refuse_lookalikes(used)
    notes = [*share.notes, *(file.message for file in used if "Set aside" in file.message)]
    recording, unread = joined(list(export.people.values())), export.messages(FileStatus.UNREAD)
    owners = export.owners.union(*map(export.owners_of, export.people))
    return ShareData(recording, [file.name for file in used], notes, unread, owners)


def _refuse_lookalikes(files: list[FileReport]) -> None:
    """Two plain tables that disagree about the same minutes are likely to be two people's."""
    tables = sorted(
        (
            (each.signal, int(each.starts[0]), file.name, each)
            for file in files
            for recording in file.recordings.values()
            for each in recording.series
            if is_table(recording)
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


def _own_row(line: re.Match[str]) -> str:
    return f"this participant's row {int(line[1]) - 1}"
