"""Words what the user is told when an import has ended."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.formatting import counted
from core.lifelog.device_days import DeviceDay
from core.reports.reconciliation import agreement, differing
from core.result_table import ResultTable


@dataclass
class ImportSummary:
    """The IDs of the patients whom one import reached."""

    imported: list[str] = field(default_factory=list)
    created: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        sentences = (
            (self.imported, f"Imported data for {counted(len(self.imported), 'patient')}."),
            (self.created, f"New patients: {len(self.created)}."),
            (self.unchanged, f"Already had exactly this data: {len(self.unchanged)}."),
        )
        return " ".join(text for patients, text in sentences if patients)


class ImportStatus(StrEnum):
    FAILED = "failed"
    NO_DATA = "no data"
    IMPORTED = "imported"
    ALREADY = "already imported"


@dataclass(frozen=True)
class ParticipantResult:
    person: str
    result: ImportStatus
    days: int = 0
    valid_days: int = 0
    note: str = ""
    unread: bool = False  # some file of theirs was left out
    device_days: Sequence[DeviceDay] = ()


def summary_of(outcomes: Sequence[ParticipantResult]) -> str:
    """Returns how many of a cohort ended in each way, as a line of text."""
    counts = Counter(each.result for each in outcomes)
    found = (status for status in reversed(ImportStatus) if counts[status])
    ended = " ".join(f"{status.capitalize()}: {counts[status]:,}." for status in found)
    return f"{ended} {agreement([day for each in outcomes for day in each.device_days])}".strip()


def report_of(outcomes: Sequence[ParticipantResult]) -> ResultTable:
    """Returns a table with a row for each participant, and the failures first."""
    rows, order = [], list(ImportStatus)
    for each in sorted(outcomes, key=lambda each: (order.index(each.result), each.person)):
        days = [str(each.days), str(each.valid_days)] if each.days else ["", ""]
        checked = " ".join([agreement(each.device_days), *differing(each.device_days)])
        rows.append([each.person, each.result, *days, each.note, checked])
    columns = ["Participant", "Result", "Days", "Valid days", "Note", "Against the daily totals"]
    return ResultTable("Import report", columns, rows)
