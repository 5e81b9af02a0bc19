"""Reads a study from a cohort's files, with no clinic, on this computer or a Dask cluster."""

import pickle
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir

import pyarrow as pa

from core import VERSION
from core.clinical.patient import Patient, zone_name
from core.cohort.member import participant_member
from core.cohort.rules import MOST_DAYS, PRESETS, StudyRules
from core.cohort.study import Participant, Study, joined_days, participant_of
from core.cohort.variables import variables_of
from core.cohort.windows import Schedule, Window, check_windows
from core.errors import UserError
from core.ids import id_key
from core.lifelog.rules import CADENCE, DEVICE
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import shipped
from core.progress import Progress, silent
from core.readers.cohort import find_cohort, read_participant_table
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.participants import by_participant
from core.readers.splitting import KeepBlock
from core.readers.windows import read_windows
from core.reports.import_report import ImportStatus, ParticipantResult
from core.reports.study_notes import window_notes
from core.reports.tables import SCHEMAS, day_rows
from core.store.scratch_file import scratch_file_in
from core.workers import Tick, in_order, on_every_core
from core.workflows.cohort.reading import CRASHED, ParticipantJob, WorkerResult, read_participant
from core.workflows.patient_rows import RowsUpdate, table_notes, update_without_clinic

CONNECT_SECONDS = 10


def study_from_files(
    paths: Sequence[Path],
    timezone: str,
    rules: StudyRules = PRESETS["standard"][1],
    table: Path | None = None,
    windows: Path | Sequence[Window] | None = None,
    options: ReadingOptions = DEFAULT_OPTIONS,
    scheduler: str | None = None,
    progress: Progress = silent,
    skip_failed: bool = False,
) -> Study:
    """Returns the study in a cohort's files. It has no risks.

    It raises if a participant or a file cannot be read. With `skip_failed`, the study's notes say
    so instead.
    """
    # The scratch file is encrypted with a key that is never saved.
    with scratch_file_in(Path(gettempdir())) as spool:
        files = StudyFiles(paths, timezone, rules, table, windows, options, spool.keep, progress)
        days = joined_days(SCHEMAS["days"], files.days(scheduler))
    failed = (each for each in files.outcomes if each.unread or each.result is ImportStatus.FAILED)
    problems = [*files.cohort.unread, *(f"{each.person}: {each.note}" for each in failed)]
    if problems and not skip_failed:
        raise UserError("\n".join(problems))
    return replace(files.study(), days=days, notes=(*problems, *files.notes, *files.cohort.skipped))


class StudyFiles:
    """A cohort's files, sorted by participant. Run through `days`, and then ask for `study`."""

    def __init__(
        self,
        paths: Sequence[Path],
        timezone: str,
        rules: StudyRules,
        table: Path | None,
        windows: Path | Sequence[Window] | None,
        options: ReadingOptions,
        keep: KeepBlock,
        progress: Progress,
    ) -> None:
        self.timezone, self.levels = zone_name(timezone), shipped("activity")
        self._rules, self._progress, self._keep = rules, progress, keep
        self.wear_rules: set[str] = set()  # the kinds of day that were found
        self._options = options = replace(options, count_rule=rules.count_rule)
        beside = windows if isinstance(windows, Path) else None
        windows = read_windows(windows, options) if isinstance(windows, Path) else windows or ()
        check_windows(windows)
        self._schedule = Schedule(windows)
        self.outcomes: list[ParticipantResult] = []
        self._sources: set[str] = set()
        self._known: dict[str, RowsUpdate] = {}
        self._people: dict[str, Participant] = {}
        participants = read_participant_table(paths, table, options)
        for person, rows in (listed := by_participant(participants.rows)).items():
            try:
                self._known[id_key(person)] = update_without_clinic(rows, self.timezone)
            except UserError as error:
                self.outcomes.append(WorkerResult(str(error)).outcome(person))
        self._variables = variables_of(each.entries for each in self._known.values())
        self.cohort = find_cohort(paths, listed, options, keep, progress, table, beside)
        self.cohort.unread += participants.left_out
        self.notes = table_notes(participants)

    def days(self, scheduler: str | None = None) -> Iterator[pa.Table]:
        """Yields each participant's rows of the days table, and keeps only their summary."""
        refused = {id_key(each.person) for each in self.outcomes}
        waiting = [files for key, files in self.cohort.participants.items() if key not in refused]
        to_settle = self._rules.mvpa_choice == MOST_DAYS

        def jobs() -> Iterator[ParticipantJob]:
            for files in waiting:
                who = self._about(files.person)
                labeller = Labeller(self.levels, Heart.of(who.after, who.new))
                job = ParticipantJob(who.after, self._rules.wear, labeller, files, self._options)
                yield replace(
                    job, profiles=True, definitions=(CADENCE, DEVICE) if to_settle else ()
                )

        def tick() -> None:
            count = len(self.outcomes) - len(refused)
            self._progress(count / max(len(waiting), 1), f"Read {count:,} of {len(waiting):,}")

        ended = (
            _on_cluster(scheduler, jobs(), tick)
            if scheduler
            else on_every_core(read_participant, jobs(), tick)
        )

        def results() -> Iterator[tuple[Patient, WorkerResult]]:
            for job, read in ended:
                self.outcomes.append((read := read or CRASHED).outcome(job.patient_id))
                self.wear_rules.update(day.wear_rule for day in read.summaries)
                yield job.patient, read

        with closing(ended):
            for patient, read in self._settled(results()) if to_settle else results():
                self._add(self._about(patient.patient_id), read)
                yield day_rows(patient, read.summaries)
        for key in sorted(self._known.keys() - self._people.keys()):
            self._add(who := self._known[key], WorkerResult())
            self.outcomes.append(ParticipantResult(who.after.patient_id, ImportStatus.NO_DATA))
        entries = {key: self._about(key).entries for key in self._people}
        self.notes += window_notes(self._schedule.windows, entries)

    def study(self) -> Study:
        """Returns the study that was read, without its days."""
        people = [self._people[key] for key in sorted(self._people)]
        windows, no_days = self._schedule.windows, SCHEMAS["days"].empty_table()
        sources = sorted(filter(None, self._sources))
        return Study("", self._rules, windows, self._variables, people, no_days, sources=sources)

    def _settled(
        self, results: Iterable[tuple[Patient, WorkerResult]]
    ) -> Iterator[tuple[Patient, WorkerResult]]:
        """Yields the results under the definition of intensity that most valid days support. That
        is known only at the end, so they wait in the scratch file."""
        waiting, supported = [], Counter[str | None]()
        for patient, read in results:
            supported.update(day.mvpa_supported for day in read.summaries if day.valid)
            waiting.append((patient, self._keep(pickle.dumps(read))))
        self._rules = self._rules.settled(supported.elements())
        for done, (patient, block) in enumerate(waiting):
            self._progress(done / len(waiting), "Summing up the participants")
            read = pickle.loads(block())
            chosen = read.by_definition.get(str(self._rules.wear.mvpa_definition), read.summaries)
            yield patient, replace(read, summaries=chosen)

    def _about(self, person: str) -> RowsUpdate:
        unlisted = RowsUpdate(None, Patient(person, self.timezone), [])
        return self._known.get(id_key(person), unlisted)

    def _add(self, who: RowsUpdate, read: WorkerResult) -> None:
        self._sources.add(read.source)
        person, design = (who.after, who.new, who.entries), (self._rules, self._schedule)
        member = participant_member(*person, read.summaries, *design)
        self._people[id_key(member.patient_id)] = participant_of(
            member, *person, read.summaries, read.profiles, *design, self._variables
        )


def _on_cluster(
    address: str, jobs: Iterator[ParticipantJob], tick: Tick
) -> Generator[tuple[ParticipantJob, WorkerResult | None], None, None]:
    """Yields each job with its result. Dask gives a lost worker's jobs to the others."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError(
            '--scheduler needs Dask. In StrideRx\'s folder, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        versions = client.run(_version, on_error="return")
        if not versions or set(map(str, versions.values())) != {_version()}:
            raise UserError(f"The cluster needs at least one worker, each with StrideRx {VERSION}.")
        threads = sum(client.nthreads().values())
        with closing(
            in_order(client.get_executor(pure=False), threads, read_participant, jobs, tick)
        ) as ended:
            for job, future in ended:
                yield job, None if future.exception() else future.result()


def _version() -> str:
    return f"{VERSION} {shipped('activity').version}"
