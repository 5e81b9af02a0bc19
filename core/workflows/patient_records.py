"""A patient's rights over their record: a copy, one record and not two, and erasure."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

from core.clinical.charting import chart_on
from core.clinical.merging import check_same_person, reconciled
from core.cohort.variables import arm_in
from core.errors import FieldError
from core.files import writing
from core.progress import Progress, silent
from core.reports import tables
from core.reports.table_files import write_csv
from core.store import audit, diary, erasures, notes, patients, records, variables
from core.store.clinic import Clinic
from core.workflows.activity import recompute
from core.workflows.exports import rows_of
from core.workflows.printing import signed_document, summary_document
from core.workflows.risk import assess
from core.workflows.roles import ADMINISTRATOR, CLINICIAN, open_to
from core.workflows.snapshots import snapshot_of


def _bundle(clinic: Clinic, patient_id: str) -> bytes:
    from core.reports.fhir import bundle

    snapshot, assessed = snapshot_of(clinic, patient_id), assess(clinic, patient_id)
    system = f"urn:striderx:{clinic.keyed('fhir', '').hex()[:16]}"
    with clinic.reading() as db:
        written = notes.of_patient(db, snapshot.patient.patient_id)
    found = bundle(system, snapshot, written, assessed.risk, assessed.snapshot.as_of)
    return json.dumps(found, indent=1, ensure_ascii=False).encode()


@open_to(CLINICIAN)
def export_fhir(clinic: Clinic, patient_id: str, path: Path, progress: Progress = silent) -> None:
    """Saves a patient as a FHIR bundle."""
    content = _bundle(clinic, patient_id)
    with clinic.changing() as change, writing(path) as file:
        change.audit("exported", patients.get(change.db, patient_id).patient_id, "FHIR bundle")
        file.write(content)


@open_to(CLINICIAN)
def export_record(
    clinic: Clinic,
    patient_id: str,
    path: Path,
    progress: Progress = silent,
    for_excel: bool = False,
) -> None:
    """Saves a patient's whole record as a zip."""
    snapshot = snapshot_of(clinic, patient_id)
    patient_id = snapshot.patient.patient_id
    with clinic.changing() as change:
        change.audit("exported", patient_id, "whole record")
        entered = records.rows_of(change.db, patient_id)
        # Without their details, which may name another patient.
        entered["audit"] = [
            {name: entry[name] for name in ("at", "user", "action")}
            for entry in audit.about(change.db, patient_id)
        ]
    with writing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("summary.pdf", summary_document(clinic, patient_id).pdf)
        archive.writestr("record.json", json.dumps(entered, indent=1, ensure_ascii=False))
        archive.writestr("fhir.json", _bundle(clinic, patient_id))
        for number in (each.number for each in snapshot.signed):
            signed = signed_document(clinic, patient_id, number, reprint=False)
            archive.writestr(f"plan-{number}.pdf", signed.pdf)
        for done, (kind, schema) in enumerate(tables.SCHEMAS.items()):
            progress(done / len(tables.SCHEMAS), f"Exporting {kind}")
            with archive.open(f"{kind}.csv", "w", force_zip64=True) as table:
                write_csv(table, schema, rows_of(clinic, kind, snapshot.patient), for_excel)


@open_to(CLINICIAN)
def merge_patients(clinic: Clinic, kept_id: str, duplicate_id: str) -> None:
    """Moves everything of a duplicate's to the record that is kept."""
    with clinic.changing() as change:
        db = change.db
        kept, other = patients.get(db, kept_id), patients.get(db, duplicate_id)
        if kept == other:
            raise FieldError("duplicate", "That is this same record.")
        today = max(kept.today(), other.today())
        one, two = (
            chart_on(p, patients.observations(db, p.patient_id), today) for p in (kept, other)
        )
        check_same_person(one, two)
        arms = (arm_in(variables.of_patient(db, each.patient_id)) for each in (kept, other))
        if len({each.level for each in arms if each}) > 1:
            raise FieldError("duplicate", "They are in different arms. Correct one arm first.")
        merged = replace(
            kept,
            name=kept.name or other.name,
            birth_date=kept.birth_date or other.birth_date,
            sex=kept.sex or other.sex,
            archived=kept.archived and other.archived,
        )
        written = {(e.identity, e.minutes) for e in diary.of_patient(db, kept.patient_id)}
        for entry in diary.of_patient(db, other.patient_id):
            if (entry.identity, entry.minutes) in written:
                diary.remove(change, other.patient_id, entry.number)
        records.hand_over(change, other.patient_id, kept.patient_id)
        patients.save(change, merged)
        seen = patients.observations(db, kept.patient_id)
        last_visit = max((each.measured_on for each in seen), default=today)
        added = reconciled(one, two, chart_on(merged, seen, today), last_visit)
        patients.add_observations(change, kept.patient_id, added)
        recompute(change, merged)
        change.audit(audit.MERGED, kept.patient_id, other.patient_id)


@open_to(ADMINISTRATOR)
def erase_patient(clinic: Clinic, patient_id: str) -> None:
    """Erases a patient for good, and blanks them in the audit trail."""
    with clinic.changing() as change:
        links = erasures.erase(change, patients.get(change.db, patient_id).patient_id)
    erasures.remember(clinic.folder, links)
