"""The rules here are written from FHIR 4.0.1's definitions, not from the exporter's tables."""

import base64
import json
import re

import pytest
from fhir.resources.R4B.bundle import Bundle

from core.clinical.notes import DischargeReason, NoteKind
from core.store import notes
from core.workflows import access
from core.workflows.patient_records import export_fhir
from core.workflows.patients import add_patient, classify
from tests.plans import ANN, days_ago, sign, tell, wear

# The codes that make an observation a vital sign, with the profile's required code and unit.
VITAL_SIGNS = {
    "heartrate": ({"8867-4", "40443-4"}, "8867-4", "/min"),
    "oxygensat": ({"2708-6", "59408-5"}, "2708-6", "%"),
    "bodyweight": ({"29463-7"}, "29463-7", "kg"),
    "bodyheight": ({"8302-2"}, "8302-2", "cm"),
    "bmi": ({"39156-5"}, "39156-5", "kg/m2"),
    "bp": ({"85354-9"}, "85354-9", "mm[Hg]"),
}


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


@pytest.fixture
def exported(clinic, tmp_path):
    """Exports Ann, checks what every bundle must keep, and returns the resources of one type."""

    def exported(kind):
        export_fhir(clinic, "F1", tmp_path / "ann.json")
        Bundle.model_validate_json(text := (tmp_path / "ann.json").read_text(encoding="utf-8"))
        entries = json.loads(text)["entry"]
        addresses = {each["fullUrl"] for each in entries}
        assert len(addresses) == len(entries)
        assert addresses.issuperset(re.findall(r'"reference": "(.*)"', text))
        assert not re.search(r'": (null|false|""|\[\]|\{\})', text)
        return [e["resource"] for e in entries if e["resource"]["resourceType"] == kind]

    return exported


def codes(concept, system="http://loinc.org"):
    return {each["code"] for each in concept.get("coding", ()) if each["system"] == system}


def hl7(concept, name):
    return codes(concept, f"http://terminology.hl7.org/CodeSystem/{name}")


def amount(part):
    assert part["valueQuantity"]["system"] == "http://unitsofmeasure.org"
    assert part["valueQuantity"]["unit"]
    return part["valueQuantity"]["value"], part["valueQuantity"]["code"]


def test_vital_signs_keep_their_profiles(clinic, exported):
    tell(clinic, 9, systolic=130)
    tell(clinic, 1, resting_hr=70, spo2=96, weight_kg=60, height_cm=160, bmi=23.4)
    tell(clinic, systolic=128, diastolic=78, standing_systolic=110, standing_diastolic=70)
    wear(clinic, 3, [30, 30])
    found = exported("Observation")
    counts = {}
    for profile, (marks, required, unit) in VITAL_SIGNS.items():
        signs = [each for each in found if codes(each["code"]) & marks]
        counts[profile] = len(signs)
        for each in signs:
            assert each["meta"]["profile"] == [f"http://hl7.org/fhir/StructureDefinition/{profile}"]
            assert required in codes(each["code"])
            assert hl7(each["category"][0], "observation-category") == {"vital-signs"}
            assert (each["status"], len(each["effectiveDateTime"])) == ("final", 10)
            for part in each.get("component", [each]):
                assert "dataAbsentReason" in part or amount(part)[1] == unit
    assert counts == dict.fromkeys(VITAL_SIGNS, 1) | {"heartrate": 3, "bp": 3}
    half, *_ = panels = [each["component"] for each in found if "component" in each]
    assert all([codes(p["code"]) for p in each] == [{"8480-6"}, {"8462-4"}] for each in panels)
    assert amount(half[0]) == (130, "mm[Hg]")
    assert hl7(half[1]["dataAbsentReason"], "data-absent-reason") == {"unknown"}
    minutes = [each for each in found if "Moderate activity" in each["code"]["text"]]
    assert [codes(each["code"]) for each in minutes] == [set(), set()]


def test_tests_and_falls_and_unable_is_no_time(clinic, exported):
    stances = {"feet_together_s": 10, "semi_tandem_s": 10, "tandem_s": 2}
    tell(clinic, up_and_go_s=0, chair_stands=0, walk_4m_s=8, five_rises_s=15, **stances)
    tell(clinic, falls_last_year=2, fall_log={f"{days_ago(30)} injury (on ice)"})
    found = {each["code"]["coding"][0]["code"]: each for each in exported("Observation")}
    assert "valueQuantity" not in found["89423-8"]
    assert codes(found["89423-8"]["valueCodeableConcept"], "urn:striderx:codes") == {"unable"}
    assert [amount(found[key]) for key in ("66247-8", "gait_speed", "sppb", "falls_last_year")] == [
        (0, "{stands}"),
        (0.5, "m/s"),
        (6, "{score}"),
        (2, "{falls}"),
    ]
    assert found["fall"]["effectiveDateTime"] == str(days_ago(30))
    assert "on ice" in found["fall"]["valueString"]


def test_only_a_diagnosis_is_a_confirmed_condition(clinic, exported):
    remarks = {"No diabetes", "Family history of stroke", "Angina ruled out"}
    tell(clinic, conditions={"osteoporosis", "?heart failure", "?asthma", "Zork's knee", *remarks})
    tell(clinic, medications={"Bisoprolol 2.5 mg od", "Warfarin (stopped)"})
    classify(clinic, "F1", "conditions", "?asthma", frozenset({"asthma"}))
    assert {
        each["code"]["text"]: hl7(each.get("verificationStatus", {}), "condition-ver-status")
        for each in exported("Condition")
    } == {
        "Osteoporosis": {"confirmed"},
        "?heart failure": {"unconfirmed"},
        "?asthma": {"unconfirmed"},
        "Zork's knee": set(),
    }
    assert {each["valueString"] for each in exported("Observation")} == remarks
    assert {
        each["medicationCodeableConcept"]["text"]: each["status"]
        for each in exported("MedicationStatement")
    } == {"Bisoprolol 2.5 mg od": "active", "Warfarin (stopped)": "unknown"}


def test_a_note_is_its_latest_version(clinic, exported):
    with clinic.changing() as change:
        first = notes.add(change, "F1", NoteKind.VISIT, days_ago(1), "Left knee")
        notes.add(change, "F1", NoteKind.VISIT, days_ago(1), "Right knee ≥ 90°", revises=first)
    (note,) = exported("DocumentReference")
    assert base64.b64decode(note["content"][0]["attachment"]["data"]).decode() == "Right knee ≥ 90°"
    assert codes(note["type"]) == {"11506-3"}


@pytest.mark.slow
def test_nothing_is_active_after_a_death(clinic, exported):
    sign(clinic, 10, goals={"stairs"})
    tell(clinic, died_on=days_ago(1))
    assert statuses(exported("CarePlan")) == [("revoked", "stopped")]
    assert [each["lifecycleStatus"] for each in exported("Goal")] == ["completed"]


def statuses(plans):
    return [(p["status"], *{each["detail"]["status"] for each in p["activity"]}) for p in plans]


@pytest.mark.slow
def test_activities_follow_their_plan(clinic, exported):
    sign(clinic, 400)
    assert statuses(exported("CarePlan")) == [("completed", "completed")]
    sign(clinic, 20)
    sign(clinic, 10, {"goal": "Walk to the shop"}, goals={"stairs"})
    plans = exported("CarePlan")
    earlier = [("revoked", "stopped"), ("completed", "completed")]
    assert statuses(plans) == [("active", "in-progress"), *earlier]
    assert [len(each.get("goal", ())) for each in plans] == [2, 0, 0]
    goals = {each["description"]["text"]: each["lifecycleStatus"] for each in exported("Goal")}
    assert goals == {"Walk to the shop": "active", "Climbing stairs": "active"}
    for days, reason, expected in (
        (2, DischargeReason.COMPLETED, ("completed", "completed")),
        (4, DischargeReason.UNWELL, ("revoked", "stopped")),
    ):
        with clinic.changing() as change:
            notes.add_discharge(change, "F1", days_ago(days), reason)
        plans = exported("CarePlan")
        assert statuses(plans) == [expected, *earlier]
        assert plans[0]["period"]["end"] == str(days_ago(days))
