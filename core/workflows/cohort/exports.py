"""Exporting a cohort as a folder of tables. It is de-identified unless that is turned off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from core.clinical.patient import Patient
from core.cohort.deidentify import Pseudonym
from core.cohort.member import Member, with_days
from core.cohort.scope import Scope
from core.cohort.statistics import exclusions
from core.errors import UserError
from core.files import refuse_clinics, writing_folder
from core.lifelog.daylog import DayLog
from core.lifelog.days import Day
from core.lifelog.fixed_offset import derive_at_offset, one_offset
from core.progress import Progress, silent
from core.reports import data_set, deidentified
from core.reports.table_files import writer_for
from core.reports.tables import day_rows, epoch_rows, minute_rows
from core.store import models, recordings, studies, wear_marks
from core.store.clinic import Clinic
from core.store.days import wear_rules
from core.workflows.activity import day_logs, day_summaries, labeller_for
from core.workflows.cohort.members import identified_members, people_in, pseudonym_of
from core.workflows.exports import rows_of
from core.workflows.roles import CLINICIAN, RESEARCHER, open_to, require

TABLES = tuple(data_set.TABLES)


@dataclass(frozen=True)
class ExportOptions:
    tables: Sequence[str] = ("participants", "days")
    suffix: str = ".csv"
    identified: bool = False
    excluded_too: bool = False  # their days. The participants table always has everyone
    for_excel: bool = False  # CSV files start with a byte-order mark


@open_to(CLINICIAN, RESEARCHER)
def export_cohort(
    clinic: Clinic, scope: Scope, wanted: ExportOptions, folder: Path, progress: Progress = silent
) -> None:
    """Exports a cohort into a new folder, which is whole or absent."""
    refuse_clinics(folder)
    if folder.exists():
        raise UserError(f"{folder} already exists. Give the export a new name.")
    members = {each.patient_id: each for each in identified_members(clinic, scope, progress)}
    with clinic.changing() as change:
        db = change.db
        if wanted.identified:
            require(db, clinic.user, [CLINICIAN], "export names and real dates")
        people = [each for each in people_in(db, scope) if each.patient_id in members]
        rules = studies.rules_of(db, scope.study)
        kinds = {kind for each in people for kind in wear_rules(db, each.patient_id)}
        versions = {
            kind: sorted({models.in_use(db, kind, s).version for s in {p.study for p in people}})
            for kind in ("activity", "risk")
        }
        detail = f"{scope}: {', '.join(wanted.tables)} of {len(people)}"
        if wanted.identified:
            for patient in people:
                change.audit("exported, identified", patient.patient_id, detail)
        else:
            change.audit("exported, de-identified", detail=detail)
    disguises = {each.patient_id: pseudonym_of(clinic, each.patient_id) for each in people}
    if not wanted.identified:  # or the order of the rows would give the IDs away
        people.sort(key=lambda each: disguises[each.patient_id].pseudonym)

    def pieces(table: str) -> Iterator[pa.Table]:
        for done, patient in enumerate(people):
            progress(done / len(people), f"Exporting {table}")
            member, disguise = members[patient.patient_id], disguises[patient.patient_id]
            if table != "participants" and member.lacks and not wanted.excluded_too:
                continue
            if not wanted.identified:
                yield from _deidentified_rows(clinic, table, patient, member, disguise)
            elif table == "participants":
                yield data_set.participant_rows([member])
            elif rows := [*rows_of(clinic, table, patient)]:
                yield pa.concat_tables(rows)

    write = writer_for(wanted.suffix, wanted.for_excel)
    with writing_folder(folder) as new_file, clinic.kept_open():
        for table in wanted.tables:
            schema = data_set.schema_of(table, wanted.identified)
            write(new_file(f"{table}{wanted.suffix}"), schema, pieces(table))
        excluded = exclusions([each.lacks for each in members.values()], rules)
        about = {"models": versions, "days_of_the_excluded": wanted.excluded_too}
        about["valid_day_rules"] = rules.valid_day_rules(kinds)
        described = data_set.dictionary_of(wanted.tables, wanted.identified)
        data_set.write_notes(
            new_file, described, wanted.identified, excluded, rules, about, wanted.for_excel
        )


def _deidentified_rows(
    clinic: Clinic, table: str, patient: Patient, member: Member, disguise: Pseudonym
) -> Iterator[pa.Table]:
    days, logs = day_summaries(clinic, patient.patient_id), None
    if (offset := one_offset(day_logs(clinic, patient.patient_id), patient.zone)) is not None:
        days, logs = _at_offset(clinic, patient, offset)
        # A patient's figures are of recent days with their diary, and not of this table.
        member = with_days(member, days) if patient.study else member
    if table == "participants":
        yield deidentified.participant_row(member, disguise, days)
        return
    if logs is None:
        rows = [*rows_of(clinic, table, patient)]
    elif table == "days":
        rows = [day_rows(patient, days)]
    else:
        rows_in = epoch_rows if table == "epochs" else minute_rows
        rows = [rows_in(replace(patient, timezone="UTC"), each) for each in logs]
    if days and rows:
        yield deidentified.shifted_rows(pa.concat_tables(rows), disguise, days[0].date)


def _at_offset(clinic: Clinic, patient: Patient, offset: int) -> tuple[list[Day], list[DayLog]]:
    local = day_logs(clinic, patient.patient_id)
    with clinic.reading() as db:
        stored = recordings.load(db, patient.patient_id)
        marks = wear_marks.of_patient(db, patient.patient_id)
        rules, labeller = studies.rules_of(db, patient.study).wear, labeller_for(db, patient)
    return derive_at_offset(offset, local, stored, patient.zone, rules, labeller, marks)
