"""What the window saves."""

import codecs
import zipfile

import pytest
from PySide6.QtWidgets import QFileDialog

from core.clinical.patient import Patient
from core.errors import UserError
from core.models.trained import shipped
from core.result_table import ResultTable
from core.workflows import patients
from core.workflows.cohort.analysis import save_table
from core.workflows.lab.results import export_card
from core.workflows.patient_tables import import_patients
from gui.patients import exports
from gui.widgets import printing


@pytest.mark.slow
def test_every_csv_is_marked_for_excel(signed_in, clinic, tmp_path, monkeypatch):
    user, zoe = signed_in, Patient("Z1", "UTC", "Zoë Fictitious")
    patients.add_patient(clinic, zoe)
    (out := tmp_path / "out").mkdir()

    def saving(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out / name), ""))
        user.will_answer("OK")

    saving("patients.csv")
    exports.save_table(user.window, clinic, "patients", None)
    user.wait()
    saving("record.zip")
    exports.save_record(user.window, clinic, zoe, exports.WHOLE_RECORD)
    user.wait()
    with zipfile.ZipFile(out / "record.zip") as archive:
        archive.extractall(out / "record")
    user.click("Cohort")
    user.click("Export…")
    saving("set")
    user.click("Export…")
    save_table(clinic, ResultTable("Baseline", ["kg/m²"], [["26 ± 2"]]), out / "table.csv")
    export_card(clinic, shipped("risk").card, out / "card.csv")

    saved = list(out.rglob("*.csv"))
    assert {path.parent.name for path in saved} == {"out", "record", "set"}
    assert [path for path in saved if not path.read_bytes().startswith(codecs.BOM_UTF8)] == []
    assert "Zoë" in (out / "patients.csv").read_text("utf-8-sig")
    import_patients(clinic, out / "patients.csv")
    assert [each.name for each in patients.list_patients(clinic)] == [zoe.name]


@pytest.mark.slow
def test_printing_to_a_file_spares_the_clinic(signed_in, clinic, monkeypatch):
    keys = clinic.folder / "keys.json"
    before = keys.read_bytes()

    def choose(parent, printer, pages):
        printer.setOutputFileName(str(keys))
        return True

    monkeypatch.setattr(printing, "choose_printer", choose)
    with pytest.raises(UserError, match="folder of a clinic"):
        printing.print_text(signed_in.window, "A page")
    assert keys.read_bytes() == before
