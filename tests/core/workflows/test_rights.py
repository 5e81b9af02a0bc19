import io
import json
import zipfile
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
from fhir.resources.R4B.bundle import Bundle

from core.clinical.patient import Patient
from core.cohort.scope import Scope
from core.errors import UserError
from core.prescription.minutes_done import Ticks
from core.readers.diary import DiaryRow
from core.workflows import access, backups, diary, patient_records
from core.workflows.auditing import audit_trail, verify_audit
from core.workflows.cohort.groups import add_to_group
from core.workflows.cohort.members import members_of
from core.workflows.follow_up import record_ticks
from core.workflows.imports import imports_of, move_import
from core.workflows.patients import add_patient, edit_patient, list_patients
from core.workflows.risk import assess, record_review
from core.workflows.snapshots import snapshot_of
from tests.helpers import PASSWORD, answers, pdf_pages
from tests.plans import ANN, days_ago, sign, tell, wear

OTHER = replace(ANN, patient_id="F10", name="Bo Invented")


@pytest.fixture
def clinic(clinic):
    """Ann has something in every table."""
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    for patient in (ANN, OTHER):
        add_patient(clinic, patient)
    record_ticks(
        clinic, "F1", sign(clinic, 14, conditions={"osteoporosis"}).number, {1: Ticks(move_days=2)}
    )
    wear(clinic, 14, [30] * 5)
    diary.add_entry(clinic, "F1", DiaryRow("Swam with Joy, 30 min", days_ago(3)))
    record_review(clinic, assess(clinic, "F1"), "Seen")
    add_to_group(clinic, "Tuesday", ["F1", "F10"])
    members_of(clinic, Scope())
    return clinic


@pytest.mark.slow
def test_the_fhir_bundle_is_valid_and_says_what_the_record_says(clinic, tmp_path):
    patient_records.export_fhir(clinic, "f1", tmp_path / "ann.json")
    Bundle.model_validate_json(text := (tmp_path / "ann.json").read_text("utf-8"))
    entries = json.loads(text)["entry"]
    patient, *rest = (each["resource"] for each in entries)
    assert (patient["name"], patient["identifier"][0]["value"]) == ([{"text": ANN.name}], "F1")
    assert {each["subject"]["reference"] for each in rest} == {entries[0]["fullUrl"]}
    assert len({each["fullUrl"] for each in entries}) == len(entries)
    by_code = {each["code"]["coding"][0]["code"]: each for each in rest if "code" in each}
    assert [by_code["41950-7"]["valueQuantity"][key] for key in ("value", "code")] == [2400, "/d"]
    assert [each["valueQuantity"]["value"] for each in by_code["85354-9"]["component"]] == [128, 78]
    plan, risk = rest[-2:]
    assert (plan["resourceType"], plan["status"]) == ("CarePlan", "active")
    percent = 100 * assess(clinic, "F1").risk.probability
    assert risk["prediction"][0]["probabilityDecimal"] == pytest.approx(percent, abs=0.01)
    tell(clinic, symptoms={"chest_discomfort"})
    for patient_id in ("F10", "F1"):
        patient_records.export_fhir(clinic, patient_id, tmp_path / "later.json")
        Bundle.model_validate_json(text := (tmp_path / "later.json").read_text("utf-8"))
    assert '"revoked"' in text
    tell(clinic, died_on=days_ago(0))
    patient_records.export_fhir(clinic, "F1", tmp_path / "later.json")
    Bundle.model_validate_json(text := (tmp_path / "later.json").read_text("utf-8"))
    assert ("deceasedDateTime" in text, "RiskAssessment" in text) == (True, False)


@pytest.mark.slow
def test_the_whole_record(clinic, tmp_path):
    patient_records.export_record(clinic, "F1", tmp_path / "ann.zip")
    with zipfile.ZipFile(tmp_path / "ann.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    record = json.loads(files["record.json"])
    empty = {name for name, rows in record.items() if not rows}
    visits = {"notes", "discharges", "handled_items", "unfinished_visits", "attendance"}
    brought = {"workouts", "home_readings", "table_imports"}
    in_study = {"variables", "study_windows"}
    assert empty == {"wear_marks", "drafts", "exercise_reports", *brought, *visits, *in_study}
    assert record["diary_entries"][0]["text"] == "Swam with Joy, 30 min"
    assert pd.read_csv(io.BytesIO(files["minutes.csv"]))["steps"].sum() == 5 * 2400
    assert "Signed by Pat Example" in pdf_pages(files["plan-1.pdf"])[0]
    assert not any(b"Invented" in content for content in files.values())


@pytest.mark.slow
def test_merging_keeps_everything_and_hides_no_condition(clinic):
    tell(clinic, 1, "F10", **answers(medications={"beta_blocker"}))
    patient_records.merge_patients(clinic, "F10", "F1")
    assert [each.patient_id for each in list_patients(clinic)] == ["F10"]
    of = snapshot_of(clinic, "F10")
    assert (of.chart.conditions, of.chart.items("medications")) == (
        {"osteoporosis"},
        {"beta_blocker"},
    )
    assert (len(of.days), len(of.credits), of.plans[0].status) == (5, 1, "suspended")
    assert assess(clinic, "F10").last_review.note == "Seen"


@pytest.mark.slow
def test_two_people_are_not_merged(clinic):
    for patient, year in ((ANN, 1950), (OTHER, 1951)):
        edit_patient(clinic, replace(patient, birth_date=date(year, 1, 1)))
    for duplicate, words in (("F10", "differ in date of birth"), ("f1", "same record")):
        with pytest.raises(UserError, match=words):
            patient_records.merge_patients(clinic, "F1", duplicate)


@pytest.mark.slow
@pytest.mark.parametrize("merged", [False, True])
def test_erasing_leaves_no_trace_and_a_whole_audit_trail(clinic, merged):
    move_import(clinic, "F1", "F10", imports_of(clinic, "F1")[0])
    wear(clinic, 5, [30])
    if merged:
        add_patient(clinic, replace(ANN, patient_id="Z9"))
        patient_records.merge_patients(clinic, "Z9", "F1")
    patient_records.erase_patient(clinic, "Z9" if merged else "F1")
    with clinic.reading() as db:
        left = repr(
            [list(table.rows) for table in db.tables if table.name not in ("series", "day_minutes")]
        )
        assert (db["tick_diary"].count, db["imports"].count) == (0, 1)
    assert not any(
        trace in left for trace in ("'F1'", " F1 ", "'Z9'", "Ann Fict", "Joy", "osteoporosis")
    )
    assert (verify_audit(clinic).fault, audit_trail(clinic)[0]["action"]) == (
        "",
        "erased a patient",
    )
    assert len(snapshot_of(clinic, "F10").days) == 5
    assert audit_trail(clinic, "added", "F10")


@pytest.mark.slow
def test_a_restore_does_not_bring_an_erased_patient_back(clinic, tmp_path):
    backups.save_backup(clinic, before := tmp_path / "before.srxbackup")
    patient_records.erase_patient(clinic, "F1")
    add_patient(clinic, Patient("F1", "UTC", "Another Person"))
    backups.save_backup(clinic, after := tmp_path / "after.srxbackup")

    restored, said = access.restore(clinic.folder, before, "ana", PASSWORD, set_aside=True)
    assert "erased again: 1" in said
    assert "F1" not in [each.patient_id for each in list_patients(restored)]
    assert verify_audit(restored).fault == ""
    restored, _ = access.restore(clinic.folder, after, "ana", PASSWORD, set_aside=True)
    assert "Another Person" in [each.name for each in list_patients(restored)]
