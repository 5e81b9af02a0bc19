"""Describes what became of each file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto

from core.errors import EncodingError
from core.lifelog.recording import Recording
from core.readers.files import ExportFile

UNUSED = "is a part of the export that StrideRx does not use."


class FileStatus(Enum):
    USED = auto()
    SKIPPED = auto()  # holds nothing that StrideRx uses
    UNREAD = auto()  # is nothing that StrideRx knows
    FAILED = auto()


@dataclass(frozen=True)
class Owner:
    """What an export says of its wearer. It is compared with the patient, and never stored."""

    birth_date: date | None = None
    sex: str | None = None

    @classmethod
    def of(cls, birth_date: date | None, sex: str | None) -> "Owner":
        """Returns the owner, whose sex is unknown unless it is female or male."""
        return cls(birth_date, sex if sex in ("female", "male") else None)


@dataclass(frozen=True)
class FileReport:
    name: str
    status: FileStatus
    summary: str
    set_aside: Sequence[str] = ()  # a sentence for each reason
    recordings: dict[str, Recording] = field(default_factory=dict, repr=False)
    owner: Owner = field(default_factory=Owner)
    top: list[list[str]] = field(default_factory=list, repr=False)  # of a plain table
    undecoded: EncodingError | None = None
    listed_owners: frozenset[tuple[str, Owner]] = frozenset()  # from a table, each with its ID
    unused_columns: Sequence[str] = ()
    sheet_of: tuple[str, str] | None = None  # the workbook and the title, if it is one of several
    unknown: bool = False  # it was not read because of what it is, and not for a fault in it

    @property
    def message(self) -> str:
        """Returns all that the user is told about the file."""
        sentences = [self.summary, *self.set_aside]
        if self.unused_columns:
            sentences.append(f"Columns not used: {', '.join(self.unused_columns)}.")
        return " ".join(sentences)

    @property
    def sources(self) -> set[str]:
        """Returns the NAME of the format that gave the file's data, or nothing if it had none."""
        return {recording.source for recording in self.recordings.values()}


def failed(file: ExportFile, why: str | Exception) -> FileReport:
    """Returns the report of a file that could not be read."""
    return FileReport(file.name, FileStatus.FAILED, str(why))


def skipped(file: ExportFile, why: str = UNUSED) -> FileReport:
    """Returns the report of a file that is of no use. `why` follows its name in the message."""
    return FileReport(file.name, FileStatus.SKIPPED, f"{file.name} {why}")
