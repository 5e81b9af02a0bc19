"""A laboratory's >90 or <15 is read alike in a table and a form, and never in silence."""

import pytest

from core.clinical.fields import FIELDS
from core.clinical.limits import Limits
from core.clinical.screening import Decision, screen
from core.errors import FieldError, UserError
from core.readers.form_parsing import bound_note, typed_answer
from core.readers.patients import read_patients
from tests.helpers import chart


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [
        *(("egfr", each, 90) for each in (">90", "> 90", "≥90", ">=90", "greater than 90")),
        ("egfr", ">90 mL/min/1.73 m²", 90),
        ("egfr", "<15", 14),
        ("egfr", "≤15", 15),
        ("egfr", "<30", 29),
        *(("egfr", each, None) for each in (">60", "<60", "≤30")),
        ("urine_acr_mg_g", "<0.5", 4.42),
        ("urine_acr_mg_g", "<0,5", 4.42),
        ("urine_acr_mg_g", "<3", None),
        ("urine_acr_mg_g", ">3", 26.52),
        ("haemoglobin_g_dl", "<70", 6.9),
        ("haemoglobin_g_dl", "<120", None),
        ("haemoglobin_g_dl", ">70", None),
        ("platelets", "<20", 19),
        ("platelets", "≤50", 50),
        ("platelets", "<150", None),
        ("platelets", ">1000", 1000),
        ("albumin_g_dl", "<15", 1.5),
        ("glucose_mmol_l", ">33.3", 33.3),
        ("glucose_mmol_l", "<1.1", 1),
    ],
)
def test_a_table_and_a_form_agree_and_say_what_they_did(write, name, text, stored):
    spec = FIELDS[name]
    heading = f"{spec.label} ({spec.shown_in(False).name})"
    table = read_patients(write(f'patient_id,{heading}\nF1,"{text}"\nF2,\nF3,"{text}"\n'))
    read = [table.rows[0].values.get(name), typed_answer(spec, text, False)]
    assert read == pytest.approx([stored, stored])
    (note,) = table.unanswered
    assert note.startswith(f"{spec.label} “{text}” in 2 rows (first at data.csv, line 2) is ")
    assert note.endswith(bound_note(spec, text, False).removeprefix("This"))
    assert ("left unanswered" if stored is None else "recorded as") in note


def test_a_limit_is_judged_in_its_own_unit():
    acr = FIELDS["urine_acr_mg_g"]
    assert typed_answer(acr, "<3", True) == typed_answer(acr, "<3 mg/g", False) == 3
    with pytest.raises(FieldError, match="If this is 7 g/dL, type 70"):
        typed_answer(FIELDS["haemoglobin_g_dl"], "<7", False)


@pytest.mark.parametrize(("name", "text"), [("platelets", "<20"), ("haemoglobin_g_dl", "<80")])
def test_a_result_below_a_holds_own_limit_holds(name, text):
    answer = typed_answer(FIELDS[name], text, False)
    assert screen(chart(**{name: answer}), Limits()).decision is Decision.HOLD


@pytest.mark.parametrize(("name", "text"), [("egfr", ">"), ("egfr", "<<9"), ("resting_hr", ">90")])
def test_anything_else_is_still_refused(write, name, text):
    with pytest.raises(UserError, match="is not a number"):
        read_patients(write(f"patient_id,{name}\nF1,{text}\n"))
