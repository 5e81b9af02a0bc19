import importlib
import inspect
import json
import pkgutil
from dataclasses import replace
from datetime import date, timedelta

import pytest

import core.workflows
from core.cohort.scope import Scope
from core.errors import FieldError, UserError
from core.lab.risk.data import read_clinic
from core.prescription.minutes_done import Ticks
from core.progress import silent
from core.store.clinic import Clinic
from core.store.keys import KeyRing
from core.store.users import User
from core.workflows import access, accounts, patients, prescribing
from core.workflows.auditing import audit_trail, record_view, verify_audit
from core.workflows.cohort import analysis
from core.workflows.cohort.exports import ExportOptions, export_cohort
from core.workflows.cohort.members import members_of
from core.workflows.cohort.people import pseudonym_of
from core.workflows.exports import export_table
from core.workflows.follow_up import record_ticks
from core.workflows.roles import CLINICIAN, RESEARCHER
from core.workflows.snapshots import snapshot_of
from tests.cohorts import enrol
from tests.helpers import PASSWORD, answers
from tests.plans import ANN, sign, tell


def colleague(clinic, *roles, name="bo"):
    accounts.add_user(clinic, name, PASSWORD, roles)
    return access.sign_in(clinic.folder, name, PASSWORD)


def workflows():
    for found in pkgutil.walk_packages(core.workflows.__path__, "core.workflows."):
        for name, each in inspect.getmembers(
            importlib.import_module(found.name), inspect.isfunction
        ):
            first = next(iter(inspect.signature(each).parameters.values()), None)
            takes_clinic = first and (first.name == "clinic" or first.annotation is Clinic)
            public = each.__module__ == found.name and not name.startswith("_")
            # That one only calls a backup, which checks the role, and reports what went wrong.
            if takes_clinic and public and name != "back_up_after_work":
                yield each


@pytest.mark.slow
def test_every_workflow_names_its_roles_and_refuses_the_rest(clinic):
    every = list(workflows())
    assert len(every) > 80
    assert [each.__name__ for each in every if not hasattr(each, "roles")] == []
    for role in ("administrator", CLINICIAN, RESEARCHER):
        user = colleague(clinic, role, name=role)
        for each in (each for each in every if role not in each.roles):
            with pytest.raises(UserError, match="You need the"):
                each(user)


def test_a_researcher_cannot_sign_or_ask_for_a_patient():
    open_to_them = [each for each in workflows() if RESEARCHER in each.roles]
    assert prescribing.sign not in open_to_them
    for each in open_to_them:
        assert not {"patient_id", "patient_ids", "patient", "of"} & {
            *inspect.signature(each).parameters
        }


@pytest.mark.slow
def test_a_researcher_sees_pseudonyms_only(clinic, tmp_path):
    enrol(clinic, "Walkers", 3)
    researcher, scope = colleague(clinic, RESEARCHER), Scope("Walkers")
    members, own = members_of(researcher, scope), pseudonym_of(clinic, "S0")
    assert not any(words in repr(members) for words in ("Fictitious", "'S0'", "2024-05-05"))
    assert {m.patient_id: m.last_data for m in members}[own.pseudonym] == str(
        date(2024, 5, 5) + own.shift
    )
    wear = analysis.plot_of(researcher, scope, members, analysis.CohortPlot.WEAR_MAP, "", silent)
    assert wear.args[0] == [each.patient_id for each in members]
    by_hour = analysis.CohortPlot.LEVELS_BY_HOUR
    assert analysis.plot_of(researcher, scope, members, by_hour, "", silent).args[0].any()
    export_cohort(researcher, scope, ExportOptions(), tmp_path / "out")
    assert own.pseudonym in (tmp_path / "out" / "days.csv").read_text("utf-8")
    with pytest.raises(UserError, match="clinician role"):
        export_cohort(researcher, scope, ExportOptions(identified=True), tmp_path / "named")


def test_a_phone_must_be_a_number(clinic):
    for number in ("999 or 112", "+44 (0)1632 960123 ext. 4", "555-0100, option 2", ""):
        assert access.change_settings(clinic, {"clinic_phone": number}).clinic_phone == number
    for name in ("clinic_phone", "emergency_phone"):
        with pytest.raises(UserError, match="in figures"):
            access.change_settings(clinic, {name: "Cyril Feb 1950"})


@pytest.mark.slow
def test_a_clinician_may_set_the_phones_and_nothing_else(clinic):
    clinician = colleague(clinic, CLINICIAN)
    assert access.change_settings(clinician, {"clinic_phone": "555"}).clinic_phone == "555"
    with pytest.raises(UserError, match="administrator role"):
        access.change_settings(clinician, {"highest_pulse": 120})


@pytest.mark.slow
def test_disabling_removes_the_key_and_ends_an_open_session(clinic):
    bo = colleague(clinic, CLINICIAN)
    before = (clinic.folder / "keys.json").read_bytes()
    accounts.edit_user(clinic, User("bo", [CLINICIAN]), None)
    assert list(KeyRing.load(clinic.folder).users) == ["ana"]
    with pytest.raises(UserError, match="Wrong user name"):
        access.sign_in(clinic.folder, "bo", PASSWORD)
    with pytest.raises(UserError, match="disabled"):
        patients.list_patients(bo)
    (clinic.folder / "keys.json").write_bytes(before)
    with pytest.raises(UserError, match="disabled"):
        access.sign_in(clinic.folder, "bo", PASSWORD)
    assert colleague(clinic, RESEARCHER, name="BO").user == "bo"


@pytest.mark.slow
def test_the_key_file_cannot_grant_a_role(clinic):
    colleague(clinic, RESEARCHER)
    path = clinic.folder / "keys.json"
    ring = json.loads(path.read_text("utf-8"))
    ring["last_change"] = [ring["last_change"][0].replace("researcher", "clinician"), "00"]
    path.write_text(json.dumps(ring), "utf-8")
    with pytest.raises(UserError, match="clinician role"):
        patients.list_patients(access.sign_in(clinic.folder, "bo", PASSWORD))


def test_an_administrator_always_remains(clinic):
    (ana,) = accounts.list_users(clinic)
    for roles in (None, [CLINICIAN]):
        with pytest.raises(UserError, match="keep an administrator"):
            accounts.edit_user(clinic, ana, roles)
    accounts.edit_user(clinic, ana, ana.roles, "a new password")
    with pytest.raises(FieldError, match="already a user"):
        accounts.add_user(clinic, "ANA", PASSWORD, [CLINICIAN])


@pytest.mark.slow
def test_changing_a_password(clinic):
    bo = colleague(clinic, RESEARCHER)
    with pytest.raises(FieldError, match="not your password"):
        accounts.change_password(bo, "a guess", "a new password")
    accounts.change_password(bo, PASSWORD, "a new password")
    assert access.sign_in(clinic.folder, "bo", "a new password") == bo
    assert access.sign_in(clinic.folder, "ana", PASSWORD) == clinic
    assert [(e["user"], e["action"]) for e in audit_trail(clinic)[:2]] == [
        ("bo", "changed their password"),
        ("ana", "added a user"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tampering", "fault"),
    [
        ("UPDATE audit SET user = 'bo' WHERE id = 2", "Entry 2 was changed"),
        ("UPDATE audit SET patient_id = 'F2' WHERE id = 3", "Entry 3 was changed"),
        ("UPDATE audit SET at = '2020' WHERE id = 1", "Entry 1 was changed"),
        ("DELETE FROM audit WHERE id = 2", "Entry 2 is missing"),
        ("DELETE FROM audit WHERE id = 4", "after 3 are missing"),
        ("DELETE FROM audit_head", "missing"),
        ("UPDATE audit SET patient_id = NULL, detail = '', salt = '' WHERE id = 3", "blanked"),
    ],
)
def test_an_edited_or_removed_entry_shows_even_after_more_are_added(clinic, tampering, fault):
    patients.add_patient(clinic, ANN)
    for _ in range(2):
        record_view(clinic, "F1")
    assert (verify_audit(clinic).entries, verify_audit(clinic).fault) == (4, "")
    with clinic.changing() as change:
        change.db.execute(tampering)
    assert fault in verify_audit(clinic).fault
    record_view(clinic, "F1")
    assert verify_audit(clinic).fault


def test_the_trail_filters(clinic):
    patients.add_patient(clinic, ANN)
    record_view(colleague(clinic, CLINICIAN), "F1")

    def actions(*filters):
        return [each["action"] for each in audit_trail(clinic, *filters)]

    assert actions("BO view") == ["viewed"]
    assert actions("", "f1") == ["viewed", "added"]
    assert (
        actions("%") == actions("' OR 1=1 --") == actions("", "", date.today() + timedelta(2)) == []
    )
    assert len(actions("", "", date.today() - timedelta(1), date.today())) == 4


@pytest.mark.slow
def test_two_people_never_silently_overwrite_each_other(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    patients.add_patient(clinic, ANN)
    number, seen, bo = (
        sign(clinic, 14).number,
        snapshot_of(clinic, "F1"),
        colleague(clinic, CLINICIAN),
    )
    patients.edit_patient(bo, replace(ANN, name="Anne Fictitious"), ANN)
    tell(bo, conditions={"heart_failure"})
    record_ticks(bo, "F1", number, {1: Ticks(move_days=3)})
    access.change_settings(clinic, {"highest_pulse": 95})
    for save in (
        lambda: patients.edit_patient(clinic, replace(ANN, sex="male"), seen.patient),
        lambda: patients.record_assessment(clinic, "F1", answers(), ANN.today(), seen.observations),
        lambda: record_ticks(clinic, "F1", number, {1: Ticks(move_days=1)}, {1: None}),
        lambda: access.change_settings(clinic, {"highest_pulse": 110}, seen.settings),
    ):
        with pytest.raises(UserError, match="Someone else has just changed"):
            save()
    assert snapshot_of(clinic, "F1").chart.conditions == {"heart_failure"}
    assert (
        access.change_settings(clinic, {"lowest_pulse": 55}, seen.settings).limits.highest_pulse
        == 95
    )


def test_a_refused_training_names_no_one_to_a_researcher(clinic):
    patients.add_patient(clinic, ANN)
    tell(clinic, 30, **answers(died_on=ANN.today() - timedelta(40)))
    with pytest.raises(UserError, match=f"Patient {pseudonym_of(clinic, 'F1').pseudonym} was"):
        read_clinic(colleague(clinic, RESEARCHER), None, silent)


def test_an_export_of_everyone_is_in_each_patients_trail(clinic, tmp_path):
    patients.add_patient(clinic, ANN)
    export_table(clinic, "days", tmp_path / "all.csv")
    assert audit_trail(clinic, patient_id="F1")[0]["action"] == "exported"
