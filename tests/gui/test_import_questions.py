import pytest
from PySide6.QtWidgets import QInputDialog

from core.clinical.patient import Patient
from core.workflows.patients import add_patient


@pytest.fixture
def ann(signed_in, clinic):
    add_patient(clinic, Patient("F1", "UTC", "Ann Fictitious"))
    signed_in.patients.refresh()
    signed_in.open("Ann Fictitious")
    return signed_in


@pytest.mark.slow
def test_the_year_and_a_weights_unit_are_asked_for(ann, write, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (2024, True))
    ann.patients.import_wearables([write("Date,BP,Weight\nDec 31,150/90,160\nJan 1,148/88,161\n")])
    ann.wait()
    ann.wait()
    assert ann.sees("What is in each column?")
    ann.front.choices["Weight"].choose("weight_lb")
    ann.click("Use these columns")
    (found,) = ann.front.preview.export.people.values()
    assert [each.weight_kg for each in found.readings] == [72.57, 73.03]
    assert "2023" in ann.front.table.rows[0][2]

    ann.click("Cancel")
    ann.patients.import_wearables([write("Date,BP,Weight\n2024-05-13,150/90,72\n")])
    ann.wait()
    assert ann.sees("“72” under “Weight” is not clearly a weight")
    assert ann.front.choices["Weight"].value is None
