import pytest
from PySide6.QtWidgets import QFileDialog

from core.clinical.patient import Patient
from core.readers.options import ReadingOptions, signature
from core.workflows.activity import day_summaries
from core.workflows.column_mappings import remember, remembered
from core.workflows.patients import add_patient, chart_of
from gui.importing import patient_table
from gui.importing.past_imports_dialog import PastImportsDialog
from tests.plans import days_ago, tell

GERMAN = "Zeit;Schritte\n" + "".join(f"2024-05-01 10:{m:02};{98 + m % 5}\n" for m in range(30))


@pytest.fixture
def ann(signed_in, clinic):
    add_patient(clinic, Patient("F1", "UTC", "Ann Fictitious"))
    add_patient(clinic, Patient("F2", "UTC", "Bo Fictitious"))
    signed_in.patients.refresh()
    signed_in.open("Ann Fictitious")
    return signed_in


@pytest.mark.slow
def test_mapping_marking_doubting_and_moving(ann, clinic, write):
    ann.patients.import_wearables([write(GERMAN)])
    ann.wait()
    assert ann.sees("What is in each column?")
    ann.front.choices["Zeit"].choose("time")
    ann.front.choices["Schritte"].choose("steps")
    ann.click("Use these columns")
    ann.click("Import")
    assert day_summaries(clinic, "F1")[0].steps == 3000

    ann.open("Bo Fictitious")
    ann.patients.import_wearables([write(GERMAN)])
    ann.wait()
    assert ann.sees("already stored for Ann Fictitious")
    ann.will_answer("Cancel")
    ann.click("Import")
    ann.click("Cancel")
    assert day_summaries(clinic, "F2") == []

    ann.open("Ann Fictitious")
    ann.click("Mark wear")
    ann.fill(ann.front.form, start="1 May 2024 10:20", end="1 May 2024 11:00")
    ann.click("Mark")
    assert day_summaries(clinic, "F1")[0].steps == 2000

    ann.click("Imports")
    ann.click("Move it")
    ann.fill(ann.front.form, patient_id="f2")
    asked = ann.will_answer("Move")
    ann.click("Move")
    assert "Bo Fictitious" in asked[0]
    assert (day_summaries(clinic, "F1"), day_summaries(clinic, "F2")[0].steps) == ([], 3000)


@pytest.mark.slow
def test_a_patient_table_with_an_unfamiliar_column_is_asked_about(ann, clinic, write, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_, **__: (str(write("patient_id,Wt\nF1,150\n")), "")
    )
    patient_table.import_patient_table(ann.patients, clinic, ann.patients.refresh)
    ann.wait()
    ann.front.choices["Wt"].choose("Weight (lb)")
    ann.click("Use these columns")
    ann.will_answer("OK")
    ann.click("Import")
    assert chart_of(clinic, "F1", ann.page.snapshot.as_of).number("weight_kg") == pytest.approx(
        68.04, abs=0.01
    )


@pytest.mark.slow
def test_a_windows_table_is_previewed_imported_and_undone(ann, clinic, write, monkeypatch):
    path = write("patient_id;name;conditions\nF1;;angina\nN1;Zoë Müller;\n".encode("cp1252"))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    patient_table.import_patient_table(ann.patients, clinic, ann.patients.refresh)
    ann.wait()
    assert ann.sees("data.csv is not UTF-8 text. Choose the encoding")
    assert "Zoë Müller" in ann.front.preview.toPlainText()
    ann.click("Use this encoding")
    assert [row[:4] for row in ann.front.table.rows] == [
        ["Ann Fictitious (F1)", "Conditions", "", "Angina"],
        ["Zoë Müller (N1)", "New patient", "", "Screening incomplete"],
    ]
    assert len(ann.patients.listed) == 2
    ann.will_answer("OK")
    ann.click("Import")
    assert (len(ann.patients.listed), ann.page.snapshot.chart.has("angina")) == (3, True)

    PastImportsDialog(ann.patients, clinic, ann.patients.refresh).open()
    ann.wait()
    ann.will_answer("Undo it")
    ann.click("Undo the selected")
    assert (len(ann.patients.listed), ann.page.snapshot.chart.has("angina")) == (2, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "stands"), [("Use the table's", 8250), ("Keep the larger", 82500)]
)
def test_a_lower_figure_is_asked_about(ann, clinic, write, answer, stands):
    for steps in (82500, 8250):
        ann.patients.import_wearables([write(f"date,steps\n2024-05-13,{steps}\n")])
        ann.wait()
        asked = ann.will_answer(answer) if steps == 8250 else []
        ann.click("Import")
    assert "from 82,500 to 8,250" in asked[0]
    assert day_summaries(clinic, "F1")[0].steps == stands


@pytest.mark.slow
def test_answers_from_the_future_are_raised_and_corrected(ann, clinic, monkeypatch):
    ahead = days_ago(-365)
    with monkeypatch.context() as fast:
        fast.setattr(Patient, "today", lambda _: ahead)
        tell(clinic, symptoms={"chest_discomfort"})
    ann.patients.refresh()
    ann.wait()
    assert ann.sees("dated in the future")
    ann.click("Correct the date")
    ann.click("Correct it")
    assert not ann.sees("dated in the future")
    assert ann.page.snapshot.chart.items("symptoms") == {"chest_discomfort"}


@pytest.mark.slow
def test_the_export_help_prints(ann, printer):
    ann.click("Export help")
    ann.click("Print")
    assert printer.exists()


@pytest.mark.slow
def test_the_preview_says_what_a_home_log_comes_to(ann, write):
    ann.patients.import_wearables([write("date,bp\n2024-05-13,140/80\n2024-05-14,160/90\n")])
    ann.wait()
    assert ann.sees("systolic 140–160, diastolic 80–90, mean 150/85 mmHg.")


def test_the_preview_lists_the_days_that_differ_from_the_devices_totals(ann, write):
    walks = "".join(f"2024-05-{day} 10:{m:02},100\n" for day in (13, 14, 15) for m in range(30))
    totals = "date,steps\n2024-05-13,3010\n2024-05-14,4200\n2024-05-15,1000\n"
    ann.patients.import_wearables([write(f"time,steps\n{walks}", "a.csv"), write(totals, "b.csv")])
    ann.wait()
    assert ann.sees("own daily total on 1 of 3 days.")
    assert ann.front.differences.rows == [
        ["14 May 2024", "4,200", "3,000", "4,200 (the total)", "Minutes are missing"],
        ["15 May 2024", "1,000", "3,000", "3,000 (the minutes)", "The minutes exceed the total"],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("saved_before", [False, True])
def test_a_refused_choice_of_column_is_asked_again(ann, clinic, write, monkeypatch, saved_before):
    header, wrong = ["id", "RR", "Smoker"], {"RR": "Systolic pressure (mmHg)"}
    path = write("id,RR,Smoker\nF1,148/88,No\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    if saved_before:
        remember(clinic, ReadingOptions(columns={signature(header): wrong}))
    patient_table.import_patient_table(ann.patients, clinic, ann.patients.refresh)
    ann.wait()
    if not saved_before:
        ann.front.choices["RR"].choose(wrong["RR"])
        ann.click("Use these columns")
        assert remembered(clinic, header) == {}
    assert ann.sees("“148/88” under “RR” is not a number")
    assert ann.front.choices["RR"].value == wrong["RR"]
    ann.front.choices["RR"].choose("Blood pressure")
    ann.click("Use these columns")
    assert ann.sees("could mean never or former")
    ann.will_answer("OK")
    ann.click("Import")
    chart = chart_of(clinic, "F1", ann.page.snapshot.as_of)
    assert (chart.number("systolic"), chart.number("diastolic")) == (148, 88)
    assert remembered(clinic, header) == {"RR": "Blood pressure"}


@pytest.mark.slow
def test_a_refused_choice_for_a_wearable_table_is_asked_again(ann, clinic, write):
    ann.patients.import_wearables([write(GERMAN)])
    ann.wait()
    for time, steps in (("steps", "time"), ("time", "steps")):
        assert remembered(clinic, ["Zeit", "Schritte"]) == {}
        ann.front.choices["Zeit"].choose(time)
        ann.front.choices["Schritte"].choose(steps)
        ann.click("Use these columns")
    ann.click("Import")
    assert remembered(clinic, ["Zeit", "Schritte"]) == {"Zeit": "time", "Schritte": "steps"}


@pytest.mark.slow
def test_a_long_list_of_refused_cells_fits_the_screen(ann, clinic, write, monkeypatch):
    path = write("id,eGFR\n" + "".join(f"F{n},see letter {n}\n" for n in range(30)))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    patient_table.import_patient_table(ann.patients, clinic, ann.patients.refresh)
    ann.wait()
    assert ann.sees("“see letter 19” under “eGFR” is not a number")
    assert ann.front.height() <= ann.front.screen().availableGeometry().height()
    ann.click("Close")
