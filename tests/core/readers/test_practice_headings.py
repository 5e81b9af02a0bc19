"""A practice system's export is read under its own headings."""

from datetime import date

import pytest

from core.errors import UnknownHeadingsError
from core.readers.patients import read_patients


def test_its_usual_headings_are_known(write):
    table = read_patients(
        write(
            "EMIS Number,Last review,Active problems,Hb (g/L),ACR (mg/mmol),"
            "eGFR (mL/min/1.73m2),Hb,ACR\n7,15/12/2024,asthma,128,2,52,128,2\n"
        )
    )
    assert table.rows[0].values == {
        "patient_id": "7",
        "measured_on": date(2024, 12, 15),
        "conditions": {"asthma"},
        "haemoglobin_g_dl": pytest.approx(12.8),
        "urine_acr_mg_g": pytest.approx(17.68),
        "egfr": 52,
    }
    assert table.unread == ["Hb", "ACR"]


@pytest.mark.parametrize("own", ["MRN", "Patient Number", "Hospital No"])
def test_the_nhs_number_is_the_id_beside_the_practices_own(write, own):
    table = read_patients(write(f"{own},NHS Number,Conditions\n1,2,asthma\n"))
    assert (table.rows[0].values["patient_id"], table.unread) == ("2", [own])
    assert read_patients(write(f"{own},Conditions\n1,asthma\n")).rows[0].values["patient_id"] == "1"


def test_they_give_way_to_the_ordinary_heading(write):
    table = read_patients(write("EMIS No,NHS Number,Active problems,Conditions\n1,2,gout,asthma\n"))
    assert table.rows[0].values == {"patient_id": "2", "conditions": {"asthma"}}
    assert table.unread == ["EMIS No", "Active problems"]


@pytest.mark.parametrize(
    ("headings", "said", "unread"),
    [
        ("Ref,Date of Birth,Usual GP", "no column of patient IDs", ["Ref", "Usual GP"]),
        ("ID,Height,Usual GP", "“Height” has no unit", ["Height", "Usual GP"]),
    ],
)
def test_a_refusal_gives_the_true_cause_and_every_unknown_column(write, headings, said, unread):
    with pytest.raises(UnknownHeadingsError, match=said) as refused:
        read_patients(write(f"{headings}\n1,160,Dr Nobody\n"))
    assert refused.value.unread == unread
