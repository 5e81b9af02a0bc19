"""Marks, moves, doubts and mappings, on the real store."""

from datetime import date, datetime

import pytest
import pyzipper

from core.clinical.patient import Patient
from core.demo.lifelogs import Habits, generate
from core.errors import PasswordNeededError, UnknownHeadingsError, UserError
from core.readers.file_report import FileReport, FileStatus, Owner
from core.readers.options import ReadingOptions, signature
from core.readers.patient_headings import COLUMN_CHOICES
from core.store import days
from core.workflows import column_mappings, imports, wear_marks
from core.workflows.activity import day_summaries
from core.workflows.patient_tables import import_patients
from core.workflows.patients import add_patient, list_patients
from core.workflows.printing import brand_names, help_document
from tests.helpers import pdf_pages
from tests.workbooks import xlsx

ANN = Patient("F1", "UTC", "Ann Fictitious", date(1950, 3, 1), "female")
BO = Patient("F2", "Asia/Tokyo", "Bo Fictitious")
STEPS = "time,steps\n" + "".join(
    f"2024-05-0{day} 23:3{m},{70 + day}\n" for day in (1, 2, 3) for m in range(3)
)


@pytest.fixture
def clinic(clinic):
    add_patient(clinic, ANN)
    add_patient(clinic, BO)
    return clinic


def load(clinic, path, patient_id="F1", **options):
    preview = imports.preview_import(clinic, [path], patient_id, ReadingOptions(**options))
    imports.save_import(clinic, preview, {"": patient_id})
    return preview


def steps(clinic, patient_id):
    return [(day.date.day, day.steps) for day in day_summaries(clinic, patient_id)]


def test_a_moved_import_keeps_its_clock_times(clinic, write):
    load(clinic, write(STEPS))
    imports.move_import(clinic, "F1", "F2", imports.imports_of(clinic, "F1")[0])
    assert (steps(clinic, "F1"), steps(clinic, "F2")) == ([], [(1, 213), (2, 216), (3, 219)])


def test_doubts_about_whose_data_it_is(clinic, write):
    load(clinic, write(STEPS))
    preview = imports.preview_import(clinic, [write(STEPS + "2024-05-04 10:00,5\n")], "F2")
    assert imports.questions(clinic, preview, {"": "F2"})[""].doubts == [
        "The same data is already stored for Ann Fictitious (ID F1)."
    ]
    assert imports.questions(clinic, preview, {"": "F1"}) == {}
    assert imports.stored_days(clinic, preview.people[0], "F1") == 3
    preview.export.files.append(
        FileReport("profile", FileStatus.USED, "", owner=Owner(date(1980, 1, 1), "male"))
    )
    birth, sex = imports.questions(clinic, preview, {"": "F1"})[""].doubts
    assert ("1 Jan 1980" in birth, "male" in sex) == (True, True)


def test_wear_marks_lie_over_the_data(clinic):
    with clinic.changing() as change:
        imports.save_recording(
            change, ANN, generate(Habits(3, (30, 30), forgets=0), date(2024, 5, 4), ANN.zone, 1), []
        )
    before = day_summaries(clinic, "F1")
    wear_marks.mark_wear(clinic, "F1", datetime(2024, 5, 2, 6), datetime(2024, 5, 3), worn=False)
    marked = day_summaries(clinic, "F1")[1]
    assert (marked.valid, marked.wear_minutes, marked.incomplete) == (False, 360, False)
    assert marked.steps < 100 < before[1].steps
    wear_marks.mark_wear(clinic, "F1", datetime(2024, 5, 2), datetime(2024, 5, 3), worn=True)
    again = day_summaries(clinic, "F1")[1]
    assert (again.valid, again.wear_minutes, again.steps) == (True, 1440, before[1].steps)
    for mark in wear_marks.marks_of(clinic, "F1"):
        wear_marks.remove_mark(clinic, "F1", mark)
    assert day_summaries(clinic, "F1") == before


def test_a_column_mapping_is_remembered_for_tables_with_those_headings(clinic, write):
    german = write("Titel\nZeit;Schritte\n2024-05-01 10:00;12\n")
    with pytest.raises(UnknownHeadingsError) as refused:
        load(clinic, german)
    assert refused.value.top == [["Zeit", "Schritte"], ["2024-05-01 10:00", "12"]]
    chosen = {signature(refused.value.top[0]): {"Zeit": "time", "Schritte": "steps"}}
    column_mappings.remember(clinic, ReadingOptions(columns=chosen))
    load(clinic, write("SCHRITTE,Zeit\n30,2024-05-02 10:00\n"))
    assert steps(clinic, "F1") == [(2, 30)]


@pytest.mark.slow
@pytest.mark.parametrize("choice", COLUMN_CHOICES)
def test_every_offered_meaning_is_understood(clinic, write, choice):
    mapping = {"": {"X": choice, "Nr": "ignored" if choice == "Patient ID" else "Patient ID"}}
    result = import_patients(
        clinic,
        write("Nr,X\nF9," + "F9" * (choice == "Patient ID") + "\n"),
        ReadingOptions(columns=mapping),
    )
    assert "X" not in result.unread_columns
    assert "F9" in [patient.patient_id for patient in list_patients(clinic)]


def test_a_locked_zip(clinic, tmp_path):
    with pyzipper.AESZipFile(
        path := tmp_path / "a.zip", "w", encryption=pyzipper.WZ_AES
    ) as archive:
        archive.setpassword(b"secret")
        archive.writestr("steps.csv", STEPS)
    for password in ("", "wrong"):
        with pytest.raises(PasswordNeededError):
            load(clinic, path, password=password)
    load(clinic, path, password="secret")
    assert len(steps(clinic, "F1")) == 3


def test_a_path_that_leaves_the_archive_is_refused(clinic, tmp_path):
    with pyzipper.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("../steps.csv", STEPS)
    with pytest.raises(UserError, match="outside itself"):
        load(clinic, path)


def test_a_damaged_zip_does_not_stop_the_rest(clinic, write):
    preview = imports.preview_import(clinic, [write(STEPS), write("PK cut", "b.zip")])
    assert (len(preview.people), preview.export.failures) == (
        1,
        ["b.zip is damaged or cut off. Download or copy it again."],
    )


def test_each_brand_has_a_one_page_sheet(clinic):
    for brand in brand_names():
        (page,) = pdf_pages(help_document(clinic, brand).pdf)
        assert brand in page


def test_a_sheet_titled_with_another_patients_id_is_refused(clinic, tmp_path):
    (path := tmp_path / "steps.xlsx").write_bytes(xlsx(F2=STEPS, Notes="Worn,on the hip"))
    with pytest.raises(UserError, match="sheet “F2” is named after another patient's ID"):
        load(clinic, path, "F1")
    load(clinic, path, "F2")


def test_a_fault_in_the_last_persons_days_saves_no_one(clinic, write, monkeypatch):
    table = write("patient_id,time,steps\nF1,2024-05-01 10:00,5\nF2,2024-05-02 10:00,7\n")
    preview, pack = imports.preview_import(clinic, [table]), days.packed
    monkeypatch.setattr(days, "packed", lambda day: 1 / 0 if day.summary.steps == 7 else pack(day))
    with pytest.raises(ZeroDivisionError):
        imports.save_import(clinic, preview, {"F1": "F1", "F2": "F2"})
    assert (imports.imports_of(clinic), steps(clinic, "F1")) == ([], [])
    monkeypatch.setattr(days, "packed", pack)
    imports.save_import(clinic, preview, {"F1": "F1", "F2": "F2"})
    assert (steps(clinic, "F1"), steps(clinic, "F2")) == ([(1, 5)], [(2, 7)])
