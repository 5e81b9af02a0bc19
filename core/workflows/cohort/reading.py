"""Does a worker's part for one participant. A worker has no key and no connection."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

import pyarrow as pa

from core.clinical.patient import Patient
from core.errors import AmbiguousDatesError, YearNeededError, explain
from core.lifelog.accelerometry import rating_notes
from core.lifelog.blocks import Between, DayBlock
from core.lifelog.corrections import with_added
from core.lifelog.day_profile import DayProfile, profile_of
from core.lifelog.daylog import derive, derive_changed
from core.lifelog.days import Day
from core.lifelog.device_days import DeviceDay
from core.lifelog.merge import compare_totals
from core.lifelog.recording import Recording, dates_of, describe_signals, in_zone
from core.lifelog.rules import WearRules
from core.lifelog.wear_marks import WearMark
from core.models.activity.model import Labeller
from core.readers.import_checks import ImportAnswers, ImportQuestion, check_import
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.participant_files import ParticipantFiles, read_participant_files
from core.reports.import_report import ImportStatus, ParticipantResult
from core.reports.tables import timed_rows
from core.store.history import History
from core.store.sql_library import load_sql_library

if TYPE_CHECKING:
    from core.store import days, recordings


@dataclass(frozen=True)
class ParticipantJob:
    patient: Patient
    rules: WearRules
    labeller: Labeller
    files: ParticipantFiles | None = None  # None only works the stored days out again
    options: ReadingOptions = DEFAULT_OPTIONS
    earlier: History = field(default_factory=History)
    digests: Mapping[date, bytes] = field(default_factory=dict)  # of the stored blocks of days
    marks: Sequence[WearMark] = ()
    answers: ImportAnswers | None = None  # None where nothing is stored, and so nothing is checked
    profiles: bool = False  # whether to return them. A clinic makes them from its stored days
    definitions: Sequence[str] = ()  # of intensity, under which to return the days as well
    table: str = ""  # "epochs" or "minutes", if their rows are wanted

    @property
    def patient_id(self) -> str:
        return self.patient.patient_id


@dataclass(frozen=True)
class WorkerResult:
    failure: str = ""
    question: ImportQuestion | None = None  # whose answer might overcome the failure
    notes: list[str] = field(default_factory=list)
    summaries: list[Day] = field(default_factory=list)  # for a clinic, only those of `blocks`
    recording: "recordings.PackedRecording | None" = None
    blocks: "list[days.PackedBlock]" = field(default_factory=list)  # that have changed
    unread: bool = False  # some file was left out
    replaces: bool = False
    source: str = ""
    device_days: Sequence[DeviceDay] = ()
    profiles: dict[date, DayProfile] = field(default_factory=dict)
    by_definition: dict[str, list[Day]] = field(default_factory=dict)
    table: Sequence[pa.Table] = ()  # a piece for each day

    def outcome(self, person: str, valid: Collection[bool] | None = None) -> ParticipantResult:
        """Returns the participant's row of the import report. A clinic says which of all their
        stored days are `valid`."""
        if self.failure:
            return ParticipantResult(person, ImportStatus.FAILED, note=self.failure)
        valid = [day.valid for day in self.summaries] if valid is None else valid
        counts = len(valid), sum(valid)
        note = " ".join(self.notes)
        status = ImportStatus.IMPORTED
        return ParticipantResult(person, status, *counts, note, self.unread, self.device_days)


CRASHED = WorkerResult(
    "Reading it stopped a worker, most likely for lack of memory. Import it by itself."
)


def read_participant(job: ParticipantJob) -> WorkerResult:
    """Reads and checks a participant's files, if any, and works out their days. Never raises."""
    if job.answers:  # only then is the store needed, to pack what it will keep
        load_sql_library()
    try:
        if job.files:
            return _read_files(job, job.files)
        return _derive_blocks(job, job.earlier.between, job.earlier.blocks)
    except YearNeededError as error:
        return WorkerResult(str(error), ImportQuestion.YEAR)
    except AmbiguousDatesError as error:
        return WorkerResult(str(error), ImportQuestion.DATE_ORDER)
    except Exception as error:  # one participant's fault must not stop the rest
        return WorkerResult(explain(error))


def _read_files(job: ParticipantJob, files: ParticipantFiles) -> WorkerResult:
    data, notes, unread = read_participant_files(files, zone := job.patient.zone, job.options)
    packed, replaces = None, False
    if job.answers:
        from core.store import recordings

        check = check_import(data, job.patient, job.earlier.between)
        if unanswered := check.unanswered(job.answers):
            return WorkerResult(*unanswered)
        notes, replaces = check.doubts + notes, bool(check.lowers and job.answers.replace)
        dates = dates_of(in_zone(data.recording, zone), zone)
        packed = recordings.packed(data.recording, [file.name for file in data.files], dates)
    if not (data.recording.series or data.recording.totals):  # so it has no days to show
        notes = [f"It holds only {', '.join(describe_signals(data.recording))}.", *notes]
    if packed:
        result = _derive_blocks(
            job,
            lambda *dates: with_added(job.earlier.between(*dates), data.recording, replaces),
            sorted({*packed.blocks, *(() if job.digests else job.earlier.blocks)}),
        )
    else:
        result = _derive_days(job, [data.recording])
    return replace(
        result,
        notes=notes + rating_notes(data.recording, job.rules) + unread,
        recording=packed,
        unread=bool(unread),
        replaces=replaces,
        source=data.recording.source,
        device_days=compare_totals([data.recording], zone),
    )


def _derive_blocks(
    job: ParticipantJob, stored: Between, blocks: Sequence[DayBlock]
) -> WorkerResult:
    from core.store import days

    result, how = WorkerResult(), (job.patient.zone, job.rules, job.labeller, job.marks)
    for block, digest, derived in derive_changed(stored, blocks, job.digests, *how):
        result.blocks.append(days.packed_block(block, digest, logs := list(derived)))
        result.summaries.extend(log.summary for log in logs)
    return result


def _derive_days(job: ParticipantJob, stored: Sequence[Recording]) -> WorkerResult:
    logs = list(derive(stored, job.patient.zone, job.rules, job.labeller, job.marks))
    profiles = {log.summary.date: profile_of(log) for log in logs} if job.profiles else {}
    summaries = [log.summary for log in logs]
    under = {
        name: [log.summarise(rules) for log in logs if log.summarise]
        for name in job.definitions
        if (rules := replace(job.rules, mvpa_definition=name)) != job.rules
    }
    timed = (log for log in logs if log.has_minutes)
    table = list(timed_rows(job.table, job.patient, timed)) if job.table else []
    return WorkerResult(summaries=summaries, profiles=profiles, by_definition=under, table=table)
