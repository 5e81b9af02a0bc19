"""Importing a cohort into a study. Each participant is saved whole or not at all, so an import
that was stopped carries on when it is run again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from core.clinical.patient import LONGEST_ID, LONGEST_STUDY, Patient, zone_name
from core.errors import FieldError, UserError
from core.ids import id_key
from core.progress import Progress, silent
from core.readers.cohort import CohortFiles, find_cohort, participant_table
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.participant_files import ParticipantFiles
from core.readers.patients import PatientRow, PatientTable, read_patients
from core.result_table import ResultTable as Table
from core.store import days, patients, recordings, studies, wear_marks
from core.store.clinic import Change, Clinic, load_settings
from core.store.scratch_file import spool_in
from core.workers import on_every_core
from core.workflows import doubts
from core.workflows.activity import derivation_of, labeller_for, recompute
from core.workflows.cohort.reading import LOST, ParticipantJob, Read, read_participant
from core.workflows.column_mappings import with_remembered
from core.workflows.doubts import Rulings
from core.workflows.patient_rows import save_update, updates_from
from core.workflows.patients import save_patient
from core.workflows.roles import CLINICIAN, RESEARCHER, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database

UNDATED = (
    "Rows of the participant table with no measured_on are dated today, so they give no risk as of "
    "earlier wearable data."
)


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

    @classmethod
    def of(cls, person: str, read: Read) -> "ParticipantResult":
        if read.failure:
            return cls(person, ImportStatus.FAILED, note=read.failure)
        valid = sum(day.valid for day in read.summaries)
        return cls(
            person,
            ImportStatus.IMPORTED,
            len(read.summaries),
            valid,
            " ".join(read.notes),
            bool(read.unread),
        )


@dataclass
class CohortPreview:
    """A cohort's files, looked over and not yet saved."""

    cohort: CohortFiles
    rows: list[PatientRow]
    hints: ReadingOptions
    outcomes: list[ParticipantResult] = field(default_factory=list)  # so far, even after a cancel
    rulings: Rulings = field(default_factory=Rulings)
    # What the user could settle, so that those who failed for it go through.
    ambiguous: bool = False
    doubted: bool = False
    lowers: bool = False


def summary_of(outcomes: Sequence[ParticipantResult]) -> str:
    counts = Counter(each.result for each in outcomes)
    return " ".join(
        f"{r.capitalize()}: {counts[r]:,}." for r in reversed(ImportStatus) if counts[r]
    )


def report_of(outcomes: Sequence[ParticipantResult]) -> Table:
    """Failures first."""
    rows = [
        [
            each.person,
            each.result,
            *(str(n) if each.days else "" for n in (each.days, each.valid_days)),
            each.note,
        ]
        for each in sorted(
            outcomes, key=lambda each: (list(ImportStatus).index(each.result), each.person)
        )
    ]
    return Table("Import report", ["Participant", "Result", "Days", "Valid days", "Note"], rows)


@open_to(CLINICIAN, RESEARCHER)
@contextmanager
def preview_cohort(
    clinic: Clinic,
    paths: Sequence[Path],
    table: Path | None = None,
    hints: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> Iterator[CohortPreview]:
    with spool_in(clinic.folder) as spool:
        hints = with_remembered(clinic, hints)
        listed = participant_rows(paths, table, hints)
        rows = listed.rows
        ids = [row.values["patient_id"] for row in rows if "patient_id" in row.values]
        cohort = find_cohort(paths, ids, hints, spool.keep, progress, table)
        cohort.unread += listed.left_out
        if any("systolic" in row.values and "measured_on" not in row.values for row in rows):
            cohort.skipped.insert(0, UNDATED)
        yield CohortPreview(cohort, rows, hints)


def by_participant(rows: list[PatientRow]) -> dict[str, list[PatientRow]]:
    """By ID, as it is first spelled."""
    found: dict[str, tuple[str, list[PatientRow]]] = {}
    for row in rows:
        if not (person := row.values.get("patient_id")):
            raise UserError(f"{row.place}: there is no patient ID.")
        found.setdefault(id_key(person), (person, []))[1].append(row)
    return dict(found.values())


def participant_rows(
    paths: Sequence[Path], table: Path | None, hints: ReadingOptions
) -> PatientTable:
    table = table or participant_table(paths)
    return read_patients(table, hints) if table else PatientTable([], [], [], [])


@open_to(CLINICIAN, RESEARCHER)
def study_named(clinic: Clinic, typed: str) -> str:
    """In the spelling that it already has."""
    name = " ".join(typed.split())
    with clinic.reading() as db:
        known = {each.casefold(): each for each in patients.studies(db)}
    if name.casefold() not in known and not 0 < len(name) <= LONGEST_STUDY:
        raise FieldError("study", f"Give the study a name of up to {LONGEST_STUDY} characters.")
    return known.get(name.casefold(), name)


@open_to(CLINICIAN, RESEARCHER)
def import_cohort(
    clinic: Clinic,
    found: CohortPreview,
    study: str,
    timezone: str = "",
    progress: Progress = silent,
) -> None:
    """`found.outcomes` says how it went. `timezone` is for new participants who have none."""
    study, shares = study_named(clinic, study), found.cohort.shares
    found.outcomes, found.ambiguous, found.doubted, found.lowers = [], False, False, False
    with clinic.changing() as change:
        timezone = zone_name(timezone or load_settings(change.db).timezone)
        rules = studies.rules_of(change.db, study)
        studies.save_rules(change, study, rules)
        listed, refused = by_participant(found.rows), {}
        for at, (person, rows) in enumerate(listed.items()):
            progress(0, f"Saving the participant table: {at:,} of {len(listed):,}")
            try:
                own = {"patient_id": _own_id(change.db, study, person)}
                renamed = [replace(row, values=row.values | own) for row in rows]
                for update in updates_from(change.db, renamed, timezone, study):
                    save_update(change, update)
            except UserError as error:
                refused[id_key(person)] = ParticipantResult.of(
                    person, Read(" ".join(str(error).split()))
                )
        done = recordings.share_marks(change.db, study)
    hints = replace(found.hints, count_rule=found.hints.count_rule or rules.count_rule)
    shares = {key: share for key, share in shares.items() if key not in refused}
    unread = len(shares)
    found.outcomes += refused.values()
    found.outcomes += (
        ParticipantResult(
            each, ImportStatus.NO_DATA, note="In the participant table, but in none of the files."
        )
        for each in sorted(listed)
        if id_key(each) not in shares and id_key(each) not in refused
    )
    skipped = len(found.outcomes)

    def jobs() -> Iterator[ParticipantJob]:
        for share in shares.values():
            if share.mark in done:
                found.outcomes.append(ParticipantResult(share.person, ImportStatus.ALREADY))
                continue
            with clinic.reading() as db:
                patient = _participant(db, study, share.person, timezone)
                job = job_for(db, patient, share)
            yield replace(job, hints=hints, patient=patient, rulings=found.rulings)

    def tick() -> None:
        count = len(found.outcomes) - skipped
        progress(count / max(unread, 1), f"Imported {count:,} of {unread:,} participants")

    with clinic.kept_open(), closing(on_every_core(read_participant, jobs(), tick)) as ended:
        for job, read in ended:
            assert job.share is not None
            read = read or Read(LOST)
            if not (read.failure or job.rulings.accept_doubts):
                with clinic.reading() as db:
                    read = _unless_a_copy(db, study, job, read)
            found.ambiguous |= read.ambiguous
            found.doubted |= read.doubted
            found.lowers |= read.lowers
            outcome = ParticipantResult.of(job.share.person, read)
            if not read.failure:
                try:
                    with clinic.changing() as change:
                        patient = _participant(change.db, study, job.share.person, timezone)
                        outcome = _save(change, patient, job, read)
                except FieldError as error:
                    outcome = ParticipantResult.of(job.share.person, Read(str(error)))
            found.outcomes.append(outcome)


def _unless_a_copy(db: "Database", study: str, job: ParticipantJob, read: Read) -> Read:
    """Only within the study, since one person may be in two studies and be a patient too."""
    assert read.recording is not None
    first, last = read.recording.first_day, read.recording.last_day
    steps = {
        day.date: day.steps for day in read.summaries if day.steps and first <= day.date <= last
    }
    holders = (patients.get(db, each) for each in doubts.holders_of_steps(db, steps)[0])
    found = doubts.about_holders((each for each in holders if each.study == study), job.patient_id)
    return Read(" ".join(found), doubted=True) if found else read


def _own_id(db: "Database", study: str, person: str) -> str:
    """Studies often number people alike, and one must never be taken for another or a patient."""
    apart = f"{study}:{person}"
    for patient_id in (apart, person):
        if (patient := patients.find(db, patient_id)) and patient.study == study:
            return patient.patient_id
    if not patients.find(db, person):
        return person
    if patients.find(db, apart) or len(apart) > LONGEST_ID:
        raise FieldError(
            "patient_id", f"The ID {person[:70]} belongs to someone outside this study."
        )
    return apart


def _participant(db: "Database", study: str, person: str, timezone: str) -> Patient:
    patient_id = _own_id(db, study, person)
    return patients.find(db, patient_id) or Patient(patient_id, timezone, study=study)


def job_for(
    db: "Database", patient: Patient, share: ParticipantFiles | None = None
) -> ParticipantJob:
    return ParticipantJob(
        patient.patient_id,
        patient.zone,
        studies.rules_of(db, patient.study).wear,
        labeller_for(db, patient),
        share,
        earlier=recordings.load(db, patient.patient_id),
        marks=wear_marks.of_patient(db, patient.patient_id),
    )


def save_days(change: Change, patient: Patient, job: ParticipantJob, read: Read) -> None:
    """A worker's days stand only if nothing that they came from has changed meanwhile."""
    imports = len(recordings.listed(change.db, patient.patient_id)) - bool(job.share)
    now = (
        patient.zone,
        studies.rules_of(change.db, patient.study).wear,
        labeller_for(change.db, patient),
    )
    marks = wear_marks.of_patient(change.db, patient.patient_id)
    if (*now, imports, marks) == (job.zone, job.rules, job.labeller, len(job.earlier), job.marks):
        days.replace(change, patient.patient_id, read.rows, derivation_of(change.db, patient))
    else:
        recompute(change, patient)


def _save(change: Change, patient: Patient, job: ParticipantJob, read: Read) -> ParticipantResult:
    assert job.share is not None
    assert read.recording is not None
    save_patient(change, patient)
    if not recordings.add(
        change, patient.patient_id, read.recording, job.share.mark, read.replaces
    ):
        return ParticipantResult(job.share.person, ImportStatus.ALREADY)
    new = read.recording
    again = days.summaries(change.db, patient.patient_id, new.first_day, new.last_day)[1:]
    save_days(change, patient, job, read)
    change.audit("imported wearable data", patient.patient_id, str(read.recording))
    renamed = id_key(patient.patient_id) != id_key(job.share.person)
    notes = [f"The ID was taken, so it is stored as {patient.patient_id}."] * renamed + read.notes
    notes += ["Some days were already stored, and are merged."] * bool(again and not read.replaces)
    return ParticipantResult.of(job.share.person, replace(read, notes=notes))
