"""A result is read with its unit or flag, and a table's refused cells are listed together."""

import pytest

from core.clinical.fields import FIELDS
from core.errors import UserError
from core.readers.form_parsing import typed_answer
from core.readers.patients import read_patients
from core.workflows.patient_tables import import_patients

EGFRS = ("68 mL/min/1.73m2", "68ml/min/1.73 m^2", "68 mL/min", "68 L", "68 mL/min/1.73m*2 (L)")
PLATELETS = ("231 x10^9/L", "231 10*9/L", "231×10⁹/L", "231 K/µL", "231*", "*231")


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [
        *(("egfr", each, 68) for each in EGFRS),
        *(("platelets", each, 231) for each in PLATELETS),
        *(("haemoglobin_g_dl", each, 10.8) for each in ("108 L", "108 g/l L", "108 [Low] g/L")),
        ("egfr", "<15 LL", 14),
        ("urine_acr_mg_g", "3.4 H", 30.056),
        ("urine_acr_mg_g", "3,4 mg/mmol creat", 30.056),
    ],
)
def test_a_table_and_a_form_read_the_figure(write, name, text, stored):
    spec = FIELDS[name]
    table = read_patients(write(f'id,{spec.label} ({spec.shown_in(False).name})\nF1,"{text}"\n'))
    read = [table.rows[0].values[name], typed_answer(spec, text, False)]
    assert read == pytest.approx([stored, stored])


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        *(("Hb (g/L)", each) for each in ("10.8 g/dL", "10.8 g/dL L", "70 mmol/L", "40 L/L", "L")),
        ("ACR (mg/mmol)", "30 mg/g H"),
        ("eGFR", "1.1 mL/s"),
        ("Platelets", "231 x10^6/L"),
        ("Platelets", "231 clumped"),
        ("Weight (kg)", "150 L"),
    ],
)
def test_another_unit_is_never_taken_for_the_columns(write, heading, text):
    with pytest.raises(UserError, match="is not a number"):
        read_patients(write(f"id,{heading}\nF1,{text}\n"))


def test_a_sample_with_no_result_answers_nothing_and_says_so(write):
    table = read_patients(write("id,Platelets\nF1,231\nF2,Clumped\n"))
    assert [row.values.get("platelets") for row in table.rows] == [231, None]
    assert table.unanswered == [
        "Platelets “Clumped” in 1 row (first at data.csv, line 3) is left unanswered, since the "
        "laboratory gave no result."
    ]


def refusal(clinic, path):
    with pytest.raises(UserError) as refused:
        import_patients(clinic, path)
    return str(refused.value).splitlines()


def test_refused_cells_are_listed_together(clinic, write):
    rows = "F1,high?,x,120/80,70,soon\nF2,see GP,F,148,700,\nF3,high?,M,,,\n"
    lines = refusal(clinic, write(f"id,eGFR,Sex,BP,Pulse,DOB\n{rows}"))
    named = (
        "line 2 and 1 more row: “high?”",
        "“see GP”",
        "“x”",
        "“soon”",
        "“148”",
        "3, resting_hr",
    )
    assert [words in line for words, line in zip(named, lines, strict=True)] == [True] * 6


def test_each_impossible_number_of_a_row_is_listed(clinic, write):
    lines = refusal(clinic, write("id,Pulse,eGFR\nF1,700,900\n"))
    assert [line.split(":")[0].split()[-1] for line in lines[:-1]] == ["resting_hr", "egfr"]


def test_a_long_list_of_refusals_is_cut_short(clinic, write):
    lines = refusal(clinic, write("id,eGFR\n" + "".join(f"F{n},x{n}\n" for n in range(99))))
    assert (len(lines), lines[-1]) == (21, "…and there are more.")
