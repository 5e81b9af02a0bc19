"""Exporting a cohort as a folder of tables. It is de-identified unless that is turned off."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from core.clinical.patient import Patient
from core.cohort.statistics import exclusions
from core.errors import UserError
from core.progress import Progress, silent
from core.reports import data_set
from core.store import models, studies
from core.store.clinic import Clinic
from core.workflows.cohort.members import Scope, disguise_of, identified_members, people_in
from core.workflows.exports import rows_of
from core.workflows.roles import CLINICIAN, RESEARCHER, open_to, require

TABLES = tuple(data_set.TABLES)


@dataclass(frozen=True)
class Wanted:
    tables: Sequence[str] = ("participants", "days")
    suffix: str = ".csv"
    identified: bool = False
    excluded_too: bool = False  # their days. The participants table always has everyone


@open_to(CLINICIAN, RESEARCHER)
def export_cohort(
    clinic: Clinic, scope: Scope, wanted: Wanted, folder: Path, progress: Progress = silent
) -> None:
    """Into a new folder, which is whole or absent."""
    if folder.exists():
        raise UserError(f"{folder} already exists. Give the export a new name.")
    members = {each.patient_id: each for each in identified_members(clinic, scope, progress)}
    with clinic.changing() as change:
        db = change.db
        if wanted.identified:
            require(db, clinic.user, [CLINICIAN], "export names and real dates")
        people = [each for each in people_in(db, scope) if each.patient_id in members]
        rules = studies.rules_of(db, scope.study)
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
    disguises = {each.patient_id: disguise_of(clinic, each.patient_id) for each in people}
    if not wanted.identified:  # or the order of the rows would give the IDs away
        people.sort(key=lambda each: disguises[each.patient_id].pseudonym)

    def own_rows(table: str, patient: Patient) -> Iterator[pa.Table]:
        member = members[patient.patient_id]
        if table == "participants":
            yield data_set.participant_rows([member])
        elif (wanted.excluded_too or not member.lacks) and (
            rows := [*rows_of(clinic, table, patient)]
        ):
            yield pa.concat_tables(rows)

    def pieces(table: str) -> Iterator[pa.Table]:
        for done, patient in enumerate(people):
            progress(done / len(people), f"Exporting {table}")
            for rows in own_rows(table, patient):
                disguise = disguises[patient.patient_id]
                yield rows if wanted.identified else data_set.disguised(rows, disguise)

    try:
        folder.mkdir(0o700, parents=True)
    except OSError as error:
        raise UserError(f"{folder} cannot be made: {error.strerror}.") from error
    try:
        with clinic.kept_open():
            for table in wanted.tables:
                schema = data_set.schema_of(table, wanted.identified)
                data_set.write_table(folder / f"{table}{wanted.suffix}", schema, pieces(table))
        excluded = exclusions([each.lacks for each in members.values()], rules)
        about = {"models": versions, "days_of_the_excluded": wanted.excluded_too}
        data_set.write_notes(folder, wanted.tables, wanted.identified, excluded, rules, about)
    except BaseException:
        shutil.rmtree(folder)
        raise
