"""A table of patients never erases, never changes who a patient is, and can be undone."""

from dataclasses import replace
from datetime import date
from itertools import count, permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.clinical.charting import chart_on, observations_of
from core.clinical.fields import FIELDS
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.clinical.screening import screen
from core.clinical.table_answers import from_undated
from core.errors import UserError
from core.store import patients as store
from core.workflows import import_history, patient_records
from core.workflows.access import create_clinic
from core.workflows.exports import export_table
from core.workflows.patient_tables import import_patients, preview_patients, undo_table_import
from core.workflows.patients import add_patient, edit_patient, list_patients, set_archived
from core.workflows.snapshots import snapshot_of
from tests.helpers import PASSWORD, TODAY, ago, answers
from tests.patients import some
from tests.plans import days_ago, tell

HEADER = (
    "patient_id,name,birth_date,sex,weight_kg,resting_hr,systolic,diastolic,regular_exerciser,"
    "conditions,medications,symptoms,contraindications,falls_last_year"
)
ROW = "G1,Gail Invented,1955-04-04,female,66,70,125,78,yes,none,none,none,none,0"
LIST = f"{HEADER}\n{ROW}\n"
CHEST = "patient_id,symptoms,conditions,medications\nG1,chest_discomfort,angina,beta_blocker\n"


@pytest.fixture
def load(clinic, write):
    return lambda text: import_patients(clinic, write(text))


def dated(days):
    return f"{HEADER},measured_on\n{ROW},{days_ago(days)}\n"


def gail(clinic):
    return snapshot_of(clinic, "G1")


def test_an_old_list_removes_no_finding(clinic, load):
    load(LIST)
    load(CHEST)
    before, result = gail(clinic), load(LIST)
    assert gail(clinic).observations == before.observations
    assert before.screening.decision == "clearance_needed"
    assert "G1, conditions: stays Angina. The table has none" in str(result.differences[0])
    assert result.number is None


def test_an_old_list_makes_no_measurement_look_new(clinic, load):
    load(dated(60))
    load(f"patient_id,measured_on,conditions,systolic,diastolic\nG1,{days_ago(5)},HF,190,78\n")
    load(LIST)
    chart = gail(clinic).chart
    assert (chart.number("systolic"), chart.dates["systolic"]) == (190, days_ago(5))
    assert (chart.dates["weight_kg"], chart.has("heart_failure")) == (days_ago(60), True)


def test_an_undated_row_adds_findings_and_new_readings(clinic, load):
    load(dated(60).replace("none,none,none,none", "asthma,none,none,none"))
    load("patient_id,conditions,systolic,diastolic,falls_last_year\nG1,gout,140,78,2\n")
    chart = gail(clinic).chart
    assert (chart.conditions, chart.falls) == ({"asthma", "gout"}, 2)
    assert chart.dates["systolic"] == chart.dates["diastolic"] == chart.as_of


def test_a_later_dated_visit_may_remove_a_finding_and_says_so(clinic, load):
    load(dated(60).replace("none,none,none,none", "none,Bisoprolol,none,none"))
    result = load(f"patient_id,Visit date,medications\nG1,{days_ago(3)},none\n")
    assert gail(clinic).chart.items("medications") == set()
    assert "Removes Bisoprolol" in str(result.differences[0])


def test_a_dated_list_does_not_undo_a_correction_of_that_day(clinic, load):
    load(dated(9))
    tell(clinic, 9, "G1", conditions={"angina"})
    load(dated(9))
    assert gail(clinic).chart.has("angina")


def test_an_old_clearance_neither_returns_nor_loosens_a_newer_one(clinic, load):
    old = f"patient_id,clearance_date,clearance_intensity\nG1,{days_ago(200)},vigorous\n"
    load(dated(60))
    tell(clinic, 10, "G1", clearance_date=days_ago(20), clearance_intensity="light")
    load(old)
    load("patient_id,clearance_intensity\nG1,vigorous\n")
    found = gail(clinic).chart.answers
    assert (found["clearance_date"], found["clearance_intensity"]) == (days_ago(20), "light")


def findings():
    return st.fixed_dictionaries(
        {
            "conditions": some({"angina", "osteoporosis", "aortic_stenosis", "diabetes"}, 3),
            "medications": some({"beta_blocker", "anticoagulant"}, 3),
            "symptoms": some({"chest_discomfort", "murmur"}, 3),
            "contraindications": some({"acute_illness"}, 3),
            "restrictions": some(set(FIELDS["restrictions"].options), 3),
            "falls_last_year": st.integers(0, 3),
            "aortic_stenosis_grade": st.sampled_from(["mild", "moderate", "severe"]),
            "max_minutes": st.integers(10, 60),
            **dict.fromkeys(("regular_exerciser", "can_stand", "unsteady"), st.booleans()),
        }
    )


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(findings(), findings())
def test_no_undated_row_loosens_the_screening(recorded, row):
    patient, stored = (
        Patient("F1", "UTC", sex="female"),
        observations_of(answers(**recorded), ago(9)),
    )
    chart = chart_on(patient, stored, TODAY)
    both = [*stored, *observations_of(from_undated(answers(**row), chart, stored), TODAY)]
    before, after = (
        screen(chart, Limits()),
        screen(later := chart_on(patient, both, TODAY), Limits()),
    )
    assert chart.conditions <= later.conditions
    assert before.decision == "go" or after.decision != "go"
    assert after.cleared_ceiling <= before.cleared_ceiling
    assert chart.items("restrictions") <= later.items("restrictions")
    assert from_undated(answers(**row), later, both) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    "heading", ["Visit date", "DATE OF ASSESSMENT", "date", "Seen on", "measured_on", "Exam Date"]
)
def test_a_visit_is_dated_under_its_ordinary_headings(clinic, load, heading):
    load(f"patient_id,DOB,{heading},systolic\nG1,1950-01-02,2019-03-04,120\n")
    assert gail(clinic).chart.dates["systolic"] == date(2019, 3, 4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("birth_date,name\nG1,1990-01-05,Zed Stranger", "born 4 Apr 1955.*born 5 Jan 1990"),
        ("sex,name\ng1,male,Zed Stranger", "female.*male"),
        ("age,name\nG1,35,Zed Stranger", "gives an age of"),
    ],
)
def test_a_row_of_someone_else_is_refused(clinic, load, row, words):
    load(LIST)
    with pytest.raises(UserError, match=words):
        load(f"patient_id,{row}\nN2,,New Person\n")
    assert [each.name for each in list_patients(clinic)] == ["Gail Invented"]


def test_an_age_tells_people_apart_without_a_birth_date(load):
    load("patient_id,age\nG1,71\n")
    for other in ("age\nG1,35", "birth_date\nG1,1990-01-05"):
        with pytest.raises(UserError, match="aged 71"):
            load(f"patient_id,{other}\n")


@pytest.mark.slow
def test_an_export_comes_back_with_its_archive_and_studies(clinic, load, tmp_path):
    load(dated(9))
    add_patient(clinic, Patient("S1", "UTC", study="Walk well"))
    set_archived(clinic, "G1", True)
    export_table(clinic, "patients", exported := tmp_path / "all.csv")
    other = create_clinic(tmp_path / "other", "ana", PASSWORD, "UTC")[0]
    assert import_patients(other, exported).unread_columns == []
    assert list_patients(other) == list_patients(clinic)

    set_archived(clinic, "G1", False)
    import_patients(clinic, exported)
    assert [(p.archived, p.study) for p in list_patients(clinic)] == [
        (False, None),
        (False, "Walk well"),
    ]


def test_a_preview_saves_nothing_and_shows_the_decision(clinic, load, write):
    load(LIST)
    before, found = gail(clinic), preview_patients(clinic, write(CHEST + "N2,,,\n"))
    assert (gail(clinic).observations, len(list_patients(clinic))) == (before.observations, 1)
    assert (len(found.added), found.changed) == (1, 1)
    first = found.differences[0]
    assert (first.was, first.becomes) == ("May start exercise", "Medical clearance needed")


def test_undoing_restores_what_was_there(clinic, load):
    first, before = load(LIST).number, gail(clinic)
    second = load(
        "patient_id,name,conditions\nG1,Gail Renamed,angina\nN2,New,\nN3,Seen,gout\n"
    ).number
    tell(clinic, 0, "N3", weight_kg=70)
    with pytest.raises(UserError, match=f"T{second}.*Undo that one first"):
        undo_table_import(clinic, first)
    assert "removed: 1. Kept" in undo_table_import(clinic, second)
    assert (gail(clinic).patient, gail(clinic).observations) == (
        before.patient,
        before.observations,
    )
    assert snapshot_of(clinic, "N3").chart.answers == {"weight_kg": 70}
    assert [each.code for each in import_history.history(clinic)] == [f"T{first}"]
    with pytest.raises(UserError, match="undone already"):
        undo_table_import(clinic, second)


def test_undoing_keeps_later_edits_and_a_merged_record(clinic, load):
    add_patient(clinic, Patient("G1", "UTC", "Gail"))
    add_patient(clinic, Patient("K1", "UTC", "Kept"))
    number = load("patient_id,name,sex\nG1,Gail I,female\nD1,Duplicate,\n").number
    edit_patient(clinic, replace(gail(clinic).patient, name="Gail Invented"))
    patient_records.merge_patients(clinic, "K1", "D1")
    undo_table_import(clinic, number)
    assert [(p.name, p.sex) for p in list_patients(clinic)] == [
        ("Gail Invented", None),
        ("Kept", None),
    ]


def test_erasing_a_patient_takes_the_file_name_too(clinic, write):
    import_patients(clinic, write(LIST, "Gail Invented.csv"))
    patient_records.erase_patient(clinic, "G1")
    with clinic.reading() as db:
        assert "Gail" not in str([list(table.rows) for table in db.tables])


def test_one_id_however_it_is_spelled(clinic, load):
    load("patient_id,conditions\nÖ1,angina\n")
    assert load("patient_id,name\no\u03081,Olga\n").known == 1
    assert snapshot_of(clinic, " ö1").chart.has("angina")
    with pytest.raises(UserError, match="already has this ID"):
        add_patient(clinic, Patient("ö1", "UTC"))


@pytest.mark.slow
def test_two_such_ids_from_an_older_clinic_stay_apart(clinic, commands, write):
    with clinic.changing() as change:
        for patient_id in ("Ö1", "ö1"):
            store.save(change, Patient(patient_id, "UTC"))
    rows = (f"{who},2024-05-13,{steps}\n" for who, steps in zip(["Ö1", "ö1"], count(1000)))
    commands("import", write("patient_id,date,steps\n" + "".join(rows)))
    commands("patients", "import", write("patient_id,name\nÖ1,Upper\nö1,Lower\n"))
    assert commands.exported("days")[["patient_id", "steps"]].values.tolist() == [
        ["Ö1", 1000],
        ["ö1", 1001],
    ]
    assert [each.name for each in list_patients(clinic)] == ["Upper", "Lower"]


def test_an_undated_reading_lifts_no_hold_but_may_add_one(clinic, load):
    load(dated(60))
    tell(clinic, 9, "G1", systolic=210, diastolic=115)
    result = load("patient_id,systolic,diastolic,spo2,resting_hr\nG1,131,81,97,135\n")
    found = gail(clinic)
    assert (found.screening.decision, found.chart.number("systolic")) == ("hold", 210)
    assert found.chart.number("resting_hr") == 135
    assert "stays 210 mmHg. The table has 131" in str(result.differences[0])


def test_an_undated_clearance_covers_nothing_that_was_found_after_it(clinic, load):
    load(dated(90))
    tell(clinic, 10, "G1", symptoms={"chest_discomfort"})
    load(f"patient_id,clearance_date,cleared_symptoms\nG1,{days_ago(60)},chest_discomfort\n")
    assert gail(clinic).screening.decision == "clearance_needed"


def test_an_export_keeps_a_symptom_that_was_never_cleared(clinic, load, tmp_path):
    load(dated(60))
    tell(clinic, 30, "G1", symptoms={"chest_discomfort"})
    tell(clinic, 9, "G1", symptoms=set())
    export_table(clinic, "patients", exported := tmp_path / "all.csv")
    other = create_clinic(tmp_path / "other", "ana", PASSWORD, "UTC")[0]
    import_patients(other, exported)
    assert gail(other).screening.reasons == gail(clinic).screening.reasons
    assert gail(other).screening.decision == "clearance_needed"


def test_undoing_tells_of_a_changed_decision(clinic, load):
    load(LIST)
    assert "clearance needed becomes May start" in undo_table_import(clinic, load(CHEST).number)


@pytest.mark.parametrize(("first", "second"), [*permutations(["999 000 0018", "9990000018"])])
def test_a_number_with_other_spaces_makes_no_second_patient(load, first, second):
    load(f"patient_id,name\n{first},Gail\n")
    with pytest.raises(UserError, match=f"{second} may be {first}, Gail, with other spaces"):
        load(f"patient_id,conditions\n{second},angina\n")


def test_dropped_zeros_and_short_years_are_not_guessed_at(load):
    load("patient_id,name\n007,Gail\n")
    with pytest.raises(UserError, match="7 may be 007"):
        load("patient_id,conditions\n7,angina\n")
    assert len(load("patient_id,name\n7,Someone Else\n").added) == 1
    with pytest.raises(UserError, match="1925 or 2025"):
        load("patient_id,dob\nN1,04/13/25\n")
