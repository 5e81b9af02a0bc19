"""What a worker does for one participant. It has no key and no connection."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from core.errors import AmbiguousDatesError, explain
from core.lifelog.daylog import derive
from core.lifelog.days import Day
from core.lifelog.marks import WearMark
from core.lifelog.recording import Recording, dates_of, in_zone
from core.lifelog.rules import WearRules
from core.models.activity.model import Labeller
from core.readers.hints import NO_HINTS, Hints
from core.readers.shares import Share, read_share
from core.store import days, recordings

LOST = "Reading it stopped a worker, most likely for lack of memory. Import it by itself."


@dataclass(frozen=True)
class Job:
    patient_id: str
    zone: ZoneInfo
    rules: WearRules
    labeller: Labeller
    share: Share | None  # None only works the stored days out again
    hints: Hints = NO_HINTS
    earlier: Sequence[Recording] = ()
    marks: Sequence[WearMark] = ()
    to_store: bool = True


@dataclass(frozen=True)
class Read:
    failure: str = ""
    ambiguous: bool = False  # it would go through if the order of its dates were known
    notes: list[str] = field(default_factory=list)
    summaries: list[Day] = field(default_factory=list)
    recording: recordings.Packed | None = None
    rows: list[days.Packed] = field(default_factory=list)


def read_participant(job: Job) -> Read:
    try:
        stored, notes, packed = list(job.earlier), list[str](), None
        if job.share:
            recording, files, notes = read_share(job.share, job.zone, job.hints)
            stored.append(recording)
            if job.to_store:
                dates = dates_of(in_zone(recording, job.zone), job.zone)
                packed = recordings.packed(recording, files, dates)
        logs = list(derive(stored, job.zone, job.rules, job.labeller, job.marks))
        rows = list(map(days.packed, logs)) if job.to_store else []
        return Read("", False, notes, [log.summary for log in logs], packed, rows)
    except Exception as error:  # one participant's fault must not stop the rest
        return Read(explain(error), isinstance(error, AmbiguousDatesError))
