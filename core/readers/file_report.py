"""What became of each file."""

from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto

from core.errors import EncodingError
from core.lifelog.recording import Recording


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


@dataclass(frozen=True)
class FileReport:
    name: str
    outcome: FileStatus
    message: str
    recordings: dict[str, Recording] = field(default_factory=dict, repr=False)
    owner: Owner = field(default_factory=Owner)
    top: list[list[str]] = field(default_factory=list, repr=False)  # of a plain table
    undecoded: EncodingError | None = None
    listed_owners: frozenset[tuple[str, Owner]] = frozenset()  # from a table, each with its ID
