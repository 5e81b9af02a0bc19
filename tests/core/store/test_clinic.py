import os
from dataclasses import replace
from datetime import date

import pytest

from core.clinical.patient import Patient
from core.errors import CancelledError, FieldError, UserError
from core.workflows import access, imports, patients
from core.workflows.activity import day_summaries
from core.workflows.auditing import audit_trail
from tests.helpers import PASSWORD, answers

ANN = Patient("F1", "America/New_York", "Ann Fictitious")
TWO_PEOPLE = "id,time,steps\nF1,2024-05-01T23:30-04:00,50\nF2,2024-05-01 10:00,70\n"


def steps(clinic, patient_id="F1"):
    return {str(day.date): day.steps for day in day_summaries(clinic, patient_id)}


def test_nothing_readable_is_on_disk(clinic):
    patients.add_patient(clinic, ANN)
    for path in clinic.folder.iterdir():
        assert not any(
            word in path.read_bytes() for word in (b"Fictitious", b"SQLite", PASSWORD.encode())
        )
        assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_signing_in(clinic):
    assert access.sign_in(clinic.folder, " ANA", PASSWORD) == clinic
    for user, password in (("ana", "wrong"), ("bo", PASSWORD)):
        with pytest.raises(UserError, match="Wrong user name or password"):
            access.sign_in(clinic.folder, user, password)


@pytest.mark.slow
def test_the_recovery_key_sets_a_new_password(tmp_path):
    clinic, key = access.create_clinic(tmp_path, "ana", PASSWORD, "UTC")
    with pytest.raises(UserError, match="not this clinic's recovery key"):
        access.recover(tmp_path, "ana", "AAAA", "another password")
    access.recover(tmp_path, "ana", key.lower().replace("-", " "), "another password")
    assert access.sign_in(tmp_path, "ana", "another password") == clinic
    with pytest.raises(UserError):
        access.sign_in(tmp_path, "ana", PASSWORD)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["clinic.db", "keys.json"])
@pytest.mark.parametrize("content", [None, b"", b"x" * 5000])
def test_a_lost_or_damaged_file_is_named_and_never_replaced(clinic, name, content):
    path = clinic.folder / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(UserError, match=name):
        access.sign_in(clinic.folder, "ana", PASSWORD)
    with pytest.raises(UserError, match="already holds a clinic"):
        access.create_clinic(clinic.folder, "ana", PASSWORD, "UTC")


def test_a_clinic_from_a_newer_version_is_refused(clinic):
    with clinic.changing() as change:
        change.db.table("_sqlite_migrations").insert({"migration_set": "striderx", "name": "999"})
    before = {path: path.read_bytes() for path in clinic.folder.iterdir()}
    with pytest.raises(UserError, match="newer StrideRx"):
        access.sign_in(clinic.folder, "ana", PASSWORD)
    assert {path: path.read_bytes() for path in clinic.folder.iterdir()} == before


def test_every_change_is_audited(clinic, write):
    patients.add_patient(clinic, ANN)
    patients.edit_patient(clinic, replace(ANN, sex="female"))
    patients.record_assessment(clinic, "F1", answers(), date(2024, 5, 1))
    imports.save_import(clinic, imports.preview_import(clinic, [write(TWO_PEOPLE)]), {"F1": "F1"})
    imports.undo_import(clinic, "F1", imports.imports_of(clinic, "F1")[0])
    patients.set_archived(clinic, "F1", True)
    access.change_settings(clinic, {"highest_pulse": 110})
    assert [entry["action"] for entry in reversed(audit_trail(clinic))] == [
        *("created the clinic", "added", "edited", "recorded an assessment"),
        *("imported wearable data", "undid an import", "archived", "changed settings"),
    ]
    assert steps(clinic) == {}


def test_a_setting_cannot_pass_the_published_limit(clinic):
    with pytest.raises(FieldError, match="140 to 180"):
        access.change_settings(clinic, {"highest_systolic": 220})


def test_a_cancelled_import_saves_nothing(clinic, write):
    def cancel_late(fraction, doing):
        if fraction == 1:
            raise CancelledError

    preview = imports.preview_import(clinic, [write(TWO_PEOPLE)])
    with pytest.raises(CancelledError):
        imports.save_import(clinic, preview, {"F1": "F1", "F2": "F2"}, True, progress=cancel_late)
    assert (patients.list_patients(clinic), len(audit_trail(clinic))) == ([], 1)


def test_two_peoples_data_never_goes_to_one_patient(clinic, write):
    patients.add_patient(clinic, ANN)
    with pytest.raises(UserError, match="Two different people"):
        imports.save_import(
            clinic, imports.preview_import(clinic, [write(TWO_PEOPLE)]), {"F1": "F1", "F2": "F1"}
        )


def test_days_follow_a_change_of_zone_or_rule(clinic, write):
    patients.add_patient(clinic, ANN)
    text = "time,steps\n" + "".join(
        f"2024-05-01T{at}-04:00,35\n" for at in ("21:30", "23:30", "23:31")
    )
    text += "".join(f"2024-05-01T22:{at:02}-04:00,0\n" for at in range(60))  # so it is a tracker
    imports.save_import(clinic, imports.preview_import(clinic, [write(text)]), {"": "F1"})
    assert steps(clinic) == {"2024-05-01": 105}
    patients.edit_patient(clinic, replace(ANN, timezone="Europe/London"))
    assert steps(clinic) == {"2024-05-02": 105}
    worn = day_summaries(clinic, "F1")[0].wear_minutes
    access.change_settings(clinic, {"longest_still_minutes": 60})
    assert (worn, day_summaries(clinic, "F1")[0].wear_minutes) == (122, 3)
