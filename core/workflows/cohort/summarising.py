"""Turns a cohort's files into Parquet, with no clinic, on this computer or a Dask cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import pyarrow as pa

from core import VERSION
from core.clinical.chart import Observation
from core.clinical.patient import Patient, zone_name
from core.cohort.member import Member, member_of
from core.cohort.rules import StudyRules
from core.cohort.statistics import exclusions
from core.errors import UserError
from core.files import refuse_clinics, writing_folder
from core.ids import id_key
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import shipped
from core.progress import Progress, silent
from core.readers.cohort import CohortFiles, find_cohort, read_participant_table
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.participants import by_participant, participants_in
from core.reports import data_set, tables
from core.reports.import_report import ImportStatus, ParticipantResult, report_of
from core.reports.table_files import write_csv, writer_for
from core.store.scratch_file import scratch_file_in
from core.workers import Tick, in_order, on_every_core
from core.workflows.cohort.reading import CRASHED, ParticipantJob, WorkerResult, read_participant

CONNECT_SECONDS = 10


def summarise(
    paths: Sequence[Path],
    out: Path,
    timezone: str,
    rules: StudyRules,
    table: Path | None = None,
    options: ReadingOptions = DEFAULT_OPTIONS,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> tuple[list[ParticipantResult], CohortFiles]:
    """Writes the tables. Returns each outcome, and the cohort, which names the unused files."""
    timezone, options = zone_name(timezone), replace(options, count_rule=rules.count_rule)
    members: dict[str, Member] = {}
    outcomes: list[ParticipantResult] = []
    known: dict[str, tuple[Patient, list[Observation]]] = {}
    participants = read_participant_table(paths, table, options)
    for person, rows in (listed := by_participant(participants.rows)).items():
        try:
            known |= participants_in(rows, timezone)
        except UserError as error:
            outcomes.append(WorkerResult(str(error)).outcome(person))
    refused = {id_key(each.person) for each in outcomes}
    levels = shipped("activity")

    def about(person: str) -> tuple[Patient, list[Observation]]:
        return known.get(id_key(person), (Patient(person, timezone), []))

    refuse_clinics(out)
    out.mkdir(0o700, parents=True, exist_ok=True)
    write = writer_for(".parquet")
    with writing_folder(out) as new_file, scratch_file_in(out) as spool:
        cohort = find_cohort(paths, listed, options, spool.keep, progress, table)
        cohort.unread += participants.left_out
        waiting = [files for key, files in cohort.participants.items() if key not in refused]
        jobs = (
            ParticipantJob(who, rules.wear, Labeller(levels, Heart.of(who, seen)), files, options)
            for files in waiting
            for who, seen in [about(files.person)]
        )

        def tick() -> None:
            count = len(members)
            progress(count / max(len(waiting), 1), f"Read {count:,} of {len(waiting):,}")

        def days() -> Iterator[pa.Table]:
            ended = (
                _on_cluster(scheduler, jobs, tick)
                if scheduler
                else on_every_core(read_participant, jobs, tick)
            )
            with closing(ended):
                for job, read in ended:
                    read, (patient, seen) = read or CRASHED, about(job.patient_id)
                    outcomes.append(read.outcome(job.patient_id))
                    last = read.summaries[-1].date if read.summaries else date.today()
                    members[id_key(job.patient_id)] = member_of(
                        patient, seen, last, read.summaries, rules
                    )
                    yield tables.day_rows(patient, read.summaries)

        write(new_file("days.parquet"), data_set.TABLES["days"], days())
        for key in sorted(known.keys() - members.keys()):
            members[key] = member_of(*known[key], date.today(), [], rules)
            outcomes.append(ParticipantResult(members[key].patient_id, ImportStatus.NO_DATA))
        everyone = data_set.participant_rows([members[key] for key in sorted(members)])
        write(new_file("participants.parquet"), data_set.PARTICIPANTS, [everyone])
        data_set.write_result(write_csv, new_file("report.csv"), report_of(outcomes))
        excluded = exclusions([each.lacks for each in members.values()], rules)
        made = {"models": {"activity": [levels.version]}, "timezone": timezone}
        data_set.write_notes(new_file, ("participants", "days"), True, excluded, rules, made)
    return outcomes, cohort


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
