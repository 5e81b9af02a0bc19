"""Conditions and medicines in any words, from the table to the signature."""

from dataclasses import replace

import pytest

from core.clinical.condition_rules import JUDGEMENTS
from core.clinical.conditions import conditions
from core.clinical.fields import FIELDS
from core.cohort.scope import Scope
from core.errors import UserError
from core.prescription.signing import unsettled
from core.workflows import access, prescribing, printing
from core.workflows.cohort.members import members_of
from core.workflows.exports import export_table
from core.workflows.patient_records import erase_patient, merge_patients
from core.workflows.patient_tables import import_patients
from core.workflows.patients import add_patient, classify
from core.workflows.snapshots import snapshot_of
from tests.helpers import PASSWORD, answers, chart, pdf_pages
from tests.plans import ANN, days_ago, sign, tell

FIT = {"regular_exerciser": True, "likes": {"jogging"}}


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    for patient_id in ("F1", "F2"):
        add_patient(clinic, replace(ANN, patient_id=patient_id))
    return clinic


def suggested(clinic, patient_id="F1"):
    return prescribing.suggestion_for(clinic, snapshot_of(clinic, patient_id))


def test_a_misspelt_name_in_the_code_or_a_record_is_an_error():
    with pytest.raises(KeyError):
        chart().has("hart_failure")
    for record in conditions().values():
        asked = (record.grade_field, record.side_field, record.date_field)
        assert {*filter(None, asked), *record.asks, *record.needs} <= FIELDS.keys()
        rules = (each for rule in record.rules for each in (*rule.when, *rule.unless))
        for statement in (part for s in (*rules, *record.shown_by) for part in s.split(" and ")):
            name, _, value = statement.partition("=")
            if value:
                spec = FIELDS[record.grade_field if name == "grade" else name]
                assert value in {*(spec.options or ("yes", "no")), "unknown"}, statement
            elif name not in ("cleared_for_vigorous", *JUDGEMENTS):
                assert chart().states(name) is False


@pytest.mark.slow
def test_an_unrecognised_condition_holds_the_draft_back_until_the_clinic_says(clinic):
    tell(clinic, **answers(conditions={"Zorblax syndrome"}, **FIT))
    tell(clinic, 0, "F2", **answers(conditions={"zorblax  Syndrome 2019"}, **FIT))
    found = suggested(clinic)
    assert (found.screening.ceiling.label, found.draft.modes) == ("moderate", ("walking",))
    assert "Zorblax" in pdf_pages(printing.draft_document(clinic, found).pdf)[0]
    with pytest.raises(UserError, match="say what “Zorblax syndrome” means"):
        prescribing.sign(clinic, snapshot_of(clinic, "F1"), found.draft, "Pat")
    classify(clinic, "F1", "conditions", "Zorblax syndrome", frozenset())
    assert suggested(clinic, "F2").screening.ceiling.label == "vigorous"
    sign(clinic, conditions={"Zorblax syndrome"}, **FIT)
    assert [each.attention for each in members_of(clinic, Scope())] == [[], []]
    classify(clinic, "F2", "conditions", "Zorblax syndrome", frozenset({"light_only"}))
    assert [each.why for each in members_of(clinic, Scope())[0].attention] == ["Plan suspended"]


def test_what_the_clinic_remembers_holds_no_words_of_an_erased_patient(clinic):
    classify(clinic, "F1", "conditions", "Fell at Mrs Zorblax's", frozenset())
    erase_patient(clinic, "F1")
    with clinic.reading() as db:
        assert "zorblax" not in str([list(table.rows) for table in db.tables]).lower()


def test_a_denial_is_no_diagnosis_and_a_query_counts_until_it_is_ruled_out(clinic):
    tell(clinic, **answers(conditions={"no angina", "FH of diabetes", "?AF"}))
    found = snapshot_of(clinic, "F1").chart
    assert (found.conditions, found.diagnoses) == ({"atrial_fibrillation"}, set())
    assert len(unsettled(snapshot_of(clinic, "F1"))) == 3
    assert "possible atrial fibrillation" in suggested(clinic).screening.reasons[0].text
    with pytest.raises(UserError, match="cannot be dismissed"):
        classify(clinic, "F1", "conditions", "?AF", frozenset())


@pytest.mark.slow
def test_an_unclassified_medicine_has_no_zone_until_it_is_classified_at_any_dose(clinic):
    def zone():
        return sign(clinic, medications={"Zorblatide 10 mg bd"}).plan.weeks[0].target.hr_high

    assert zone() is None
    classify(clinic, "F2", "medications", "zorblatide 5mg od", frozenset())
    assert zone() == 106


@pytest.mark.slow
def test_written_limits_need_the_prescribers_word(clinic):
    tell(clinic, **answers(clearance_date=days_ago(1), clearance_limits="Mind the left knee"))
    seen, draft = snapshot_of(clinic, "F1"), suggested(clinic).draft
    with pytest.raises(UserError, match="keeps the written limits"):
        prescribing.sign(clinic, seen, draft, "Pat")
    assert prescribing.sign(clinic, seen, draft, "Pat", keeps_written_limits=True).number == 1


@pytest.mark.slow
def test_dementia_needs_an_answer_about_a_carer(clinic):
    with pytest.raises(UserError, match="someone can be with"):
        sign(clinic, conditions={"dementia"})
    signed = sign(clinic, conditions={"dementia"}, helper_available=False)
    assert (
        "only in your class"
        in pdf_pages(printing.signed_document(clinic, "F1", signed.number).pdf)[0]
    )


@pytest.mark.slow
def test_no_one_with_a_diagnosis_is_said_to_have_no_disease(clinic):
    for listed in ("parkinsons", "Hypothyroidism", "Zorblax syndrome"):
        tell(clinic, **answers(conditions={listed}))
        text = " ".join(pdf_pages(printing.letter_document(clinic, snapshot_of(clinic, "F1")).pdf))
        assert "no known disease" not in text
        assert "no condition or warning" not in text


@pytest.mark.slow
def test_a_table_keeps_what_was_typed_through_an_export(clinic, write, tmp_path):
    table = write(
        "patient_id,conditions,medications,up_and_go_s,fall_log,restrictions\n"
        'F1,"High blood pressure, Aortic stenosis, severe; I48; Zorblax",'
        '"Bisoprolol 2,5 mg od, once daily; beta blockers",Unable,'
        "2024-03-01 Injury head_knock (on ice),No pool\n"
    )
    import_patients(clinic, table)
    found = snapshot_of(clinic, "F1").chart
    assert found.items("conditions") == {
        "hypertension",
        "Aortic stenosis, severe",
        "I48",
        "Zorblax",
    }
    assert found.items("medications") == {"Bisoprolol 2,5 mg od, once daily", "beta_blocker"}
    assert found.items("fall_log") == {"2024-03-01 injury head_knock (on ice)"}
    assert (found.number("up_and_go_s"), found.items("restrictions")) == (0, {"no_pool"})
    export_table(clinic, "patients", tmp_path / "out.csv")
    other, _ = access.create_clinic(tmp_path / "other", "ana", PASSWORD, "UTC", "")
    import_patients(other, tmp_path / "out.csv")
    assert snapshot_of(other, "F1").chart.answers == found.answers


def test_a_merge_keeps_the_stricter_limit_and_the_worse_grade(clinic):
    strict = {"restrictions": {"no_pool"}, "max_minutes": 10, "can_walk": False}
    tell(clinic, 9, "F2", valve_grade="severe", hip_replacement_date=days_ago(20), **strict)
    lax = {"restrictions": set(), "max_minutes": 30, "can_walk": True}
    tell(clinic, 1, valve_grade="mild", hip_replacement_date=days_ago(900), **lax)
    merge_patients(clinic, "F1", "F2")
    assert snapshot_of(clinic, "F1").chart.answers == strict | {
        "valve_grade": "severe",
        "hip_replacement_date": days_ago(20),
    }
