"""What a worker does for one participant. It has no key and no connection."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from core.clinical.patient import Patient
from core.errors import AmbiguousDatesError, explain
from core.lifelog.corrections import lowered, with_added
from core.lifelog.daylog import derive
from core.lifelog.days import Day
from core.lifelog.recording import Recording, dates_of, in_zone
from core.lifelog.rules import WearRules
from core.lifelog.wear_marks import WearMark
from core.models.activity.model import Labeller
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.participant_files import ParticipantFiles, read_share
from core.readers.plain_table import is_table
from core.store import days, recordings
from core.workflows.doubts import Rulings, about_owners

LOST = "Reading it stopped a worker, most likely for lack of memory. Import it by itself."


@dataclass(frozen=True)
class ParticipantJob:
    patient_id: str
    zone: ZoneInfo
    rules: WearRules
    labeller: Labeller
    share: ParticipantFiles | None  # None only works the stored days out again
    hints: ReadingOptions = DEFAULT_OPTIONS
    earlier: Sequence[Recording] = ()
    marks: Sequence[WearMark] = ()
    to_store: bool = True
    patient: Patient | None = None  # to compare with what the export says of its wearer
    rulings: Rulings = field(default_factory=Rulings)


@dataclass(frozen=True)
class Read:
    failure: str = ""
    ambiguous: bool = False  # it would go through if the order of its dates were known
    notes: list[str] = field(default_factory=list)
    summaries: list[Day] = field(default_factory=list)
    recording: recordings.PackedRecording | None = None
    rows: list[days.PackedDay] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    doubted: bool = False  # it would go through if the user vouched that the data is theirs
    lowers: bool = False  # it would go through if the user said which figures stand
    replaces: bool = False


def read_participant(job: ParticipantJob) -> Read:
    try:
        return _read_share(job, job.share) if job.share else _derived(job, job.earlier)
    except Exception as error:  # one participant's fault must not stop the rest
        return Read(explain(error), isinstance(error, AmbiguousDatesError))


def _read_share(job: ParticipantJob, share: ParticipantFiles) -> Read:
    data, packed = read_share(share, job.zone, job.hints), None
    recording = data.recording
    doubts = about_owners(data.owners, job.patient) if job.patient else []
    if doubts and not job.rulings.accept_doubts:
        return Read(" ".join(doubts), doubted=True)
    lowers = (
        lowered(job.earlier, recording, job.zone) if job.earlier and is_table(recording) else None
    )
    if lowers and job.rulings.replace is None:
        return Read(str(lowers), lowers=True)
    if job.to_store:
        dates = dates_of(in_zone(recording, job.zone), job.zone)
        packed = recordings.packed(recording, data.files, dates)
    replaces = bool(lowers and job.rulings.replace)
    read = _derived(job, with_added(job.earlier, recording, replaces))
    notes = [*doubts, *data.notes, *data.unread]
    return replace(read, notes=notes, recording=packed, unread=data.unread, replaces=replaces)


def _derived(job: ParticipantJob, stored: Sequence[Recording]) -> Read:
    logs = list(derive(stored, job.zone, job.rules, job.labeller, job.marks))
    rows = list(map(days.packed, logs)) if job.to_store else []
    return Read(summaries=[log.summary for log in logs], rows=rows)
