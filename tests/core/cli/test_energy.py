import csv
import io
import json

import pytest
from click.testing import CliRunner

from core.cli.commands import striderx
from core.workflows.patient_tables import import_patients
from tests.helpers import PASSWORD

HEADER = "User_ID,Gender,Age,Height,Weight,Duration,Heart_Rate,Body_Temp,activity\n"
MAN, WOMAN = "007,male,68,180,82,20,100,40.4,walking\n", "8,F,40,165,60,10,95,,Exercise bike\n"


@pytest.fixture
def energy(write):
    def energy(text, *options, ok=True):
        arguments = ["energy", str(write(text)), *options]
        result = CliRunner().invoke(striderx, arguments, catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        assert ok or not result.stdout
        return list(csv.DictReader(io.StringIO(result.stdout))) if ok else result.stderr

    return energy


def test_the_default_is_mets_and_keeps_the_files_columns(energy):
    man, woman = energy(HEADER + MAN + WOMAN)
    assert ",".join(man.values()) == MAN.strip() + ",88.56,25.31,164,moderate,"
    assert list(man)[-5:] == ["kcal", "bmi", "metabolic_load", "intensity", "warning"]
    assert (woman["activity"], woman["kcal"]) == ("Exercise bike", "36.75")


def test_the_default_needs_only_four_columns_however_they_are_saved(energy):
    text = "Bouts\n\nAGE;Weight (lb);Minutes;Activity;kcal;Note\n40;220,46;30;REST;5;=1\n;;;;;\n"
    (row,) = energy(text)
    assert float(row["kcal"]) == pytest.approx(1.3 * 3.5 * 100 / 200 * 30, abs=0.01)
    assert (row["bmi"], row["intensity"]) == ("", "sedentary")
    assert (row["kcal_given"], row["Note"]) == ("5", "'=1")


def test_a_network_needs_no_temperature_and_flags_what_it_never_saw(energy):
    text = "Gender,Age,Height,Weight,Duration,Heart_Rate\nmale,68,180,82,20,100\nm,90,180,82,20,100"
    usual, old = energy(text, "--model", "dnn")
    assert float(usual["kcal"]) == pytest.approx(139.2, abs=1)
    assert usual["warning"] == ""
    assert "age (20-79 years)" in old["warning"]


@pytest.mark.parametrize(
    ("old", "new", "model", "words"),
    [
        (",activity", ",what", "met", "--model dnn"),
        ("Exercise bike", "curling", "met", "line 3: “curling” is not one of: walking"),
        (",40,165", ",12,165", "met", "line 3: Adult METs do not hold under 18"),
        (",60,10", ",,10", "met", "line 3: “Weight” is blank"),
        (",60,10", ",60,-10", "met", "line 3: Duration must be between"),
        (",165,60", ",65,132", "met", "line 3: This height and weight give a BMI"),
        ("40.4", "104", "dnn", "line 2: Body temperature must be between 30 and 45 °C"),
        ("Heart_Rate", "Other", "gru", "needs these columns: Heart_Rate"),
        (",F,", ",2,", "ann", "line 3: “2” is not female or male"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(energy, old, new, model, words):
    assert words in energy((HEADER + MAN + WOMAN).replace(old, new), "--model", model, ok=False)


def test_a_prescriptions_weeks_have_their_energy(clinic, write, tmp_path):
    headings = (
        "patient_id,weight_kg,age,sex,resting_hr,systolic,diastolic,regular_exerciser,likes,"
        "falls_last_year,conditions,medications,symptoms,contraindications\n"
    )
    well = ",68,female,72,128,78,no,walking,0,none,none,none,none\n"
    import_patients(clinic, write(f"{headings}A,70{well}B,{well}"))
    signed_in = {"STRIDERX_USER": "ana", "STRIDERX_PASSWORD": PASSWORD}
    command = ["prescribe", "--clinic", str(tmp_path / "clinic"), "--json", "--patient"]
    printed = (CliRunner().invoke(striderx, [*command, who], env=signed_in) for who in "AB")
    assert [json.loads(each.stdout)["weeks"][0]["weekly_kcal"] for each in printed] == [108, None]
