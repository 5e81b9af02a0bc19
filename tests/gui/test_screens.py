import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QPainter
from PySide6.QtWidgets import QLineEdit

from core.clinical.patient import Patient
from core.errors import UserError, explain
from core.lifelog.clock import DAY
from core.workflows import patients
from core.workflows.access import change_settings, settings_of
from gui import system
from gui.tasks import BackgroundTask
from tests.helpers import PASSWORD


@pytest.fixture
def ann(signed_in, clinic):
    for patient in (
        Patient("F1", "UTC", "Ann <b>Fictitious</b>"),
        Patient("F2", "UTC", "Bö Sample"),
    ):
        patients.add_patient(clinic, patient)
    signed_in.patients.refresh()
    signed_in.open("Ann <b>Fictitious</b>")
    return signed_in


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    event = QDropEvent(
        QPointF(),
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    user.window.workspace.dropEvent(event)
    user.wait()


@pytest.mark.slow
def test_the_demo_shows_every_state_and_leaves_nothing(user):
    user.click("Explore a demo")
    folder = user.window.workspace.clinic.folder
    decisions, classes, sources, advice = set(), set(), set(), set()
    for patient in user.patients.listed:
        user.open(patient.display_name)
        assert user.sees("Fictitious")
        for index in range(user.page.tabs.count()):
            user.tab(user.page.tabs.tabText(index))
        decisions.add(user.page.snapshot.screening.decision)
        classes.add(getattr(user.page.risk.risk, "risk_class", None))
        if found := user.page.follow_up.found:
            advice.add(
                found.advice if found.standing.status == "current" else found.standing.status
            )
        sources |= {day.wear_rule for day in user.page.snapshot.days}
        assert user.window.minimumSizeHint().width() <= 1366
        assert user.window.minimumSizeHint().height() <= 730
    assert decisions == {"go", "clearance_needed", "hold", "incomplete"}
    assert classes == {"low", "moderate", "high", None}
    assert advice >= {"progress", "ease", "suspended"}
    assert sources == {"heart_rate", "steps", "daily_total"}

    user.open("Ben Sample")
    user.tab("Activity")
    tracks = user.page.activity.timeline.tracks
    for zoom, width in (("Year", DAY), ("Hour", 1)):
        user.click(zoom)
        assert tracks.bin_minutes == width
        assert len({tuple(plot.viewRange()[0]) for plot in tracks.plots}) == 1
    user.click("Models")
    models = user.window.workspace.models
    models.list.setCurrentRow(models.list.count() - 1)
    user.wait()
    assert user.sees("3 programmes. Hit rate")
    user.click("Leave demo")
    assert not folder.exists()


@pytest.mark.slow
def test_a_wrong_password_is_named_and_the_right_one_opens(clinic, user):
    user.fill(user.window.sign_in_page.form, user="ana", password="wrong")
    user.click("Sign in")
    assert user.sees("Wrong user name or password")
    user.fill(user.window.sign_in_page.form, password=PASSWORD)
    user.click("Sign in")
    assert user.sees("No patients yet")


@pytest.mark.slow
def test_an_impossible_value_is_refused_at_its_field(ann):
    ann.click("Add patient")
    form = ann.front.form
    for values, field in (
        ({"patient_id": "f1"}, "patient_id"),
        ({"patient_id": "F3", "birth_date": "03/04/1950"}, "birth_date"),
    ):
        ann.fill(form, **values)
        ann.click("Save")
        assert [name for name, error in form.errors.items() if error.isVisible()] == [field]
    ann.click("Cancel")
    ann.tab("Visit")
    ann.fill(ann.page.assessment.form, resting_hr="720", systolic="120")
    ann.click("Save answers")
    assert ann.page.assessment.form.errors["resting_hr"].text().endswith("between 25 and 250 bpm.")
    assert ann.page.snapshot.chart.answers == {}


@pytest.mark.slow
def test_us_units_are_stored_as_metric(ann, clinic):
    change_settings(clinic, {"us_units": True})
    ann.patients.refresh()
    ann.tab("Visit")
    ann.fill(ann.page.assessment.form, height_cm="5'6\"", weight_kg="150", glucose_mmol_l="90")
    ann.click("Save answers")
    assert ann.page.snapshot.chart.answers == pytest.approx(
        {"height_cm": 167.64, "weight_kg": 68.0389, "glucose_mmol_l": 5}, abs=1e-3
    )
    assert ann.page.assessment.controls["weight_kg"].text() == "150"


@pytest.mark.slow
def test_an_unsaved_symptom_cannot_be_left_behind(ann):
    ann.tab("Visit")
    ann.press(ann.page.assessment.controls["symptoms"].boxes["chest_discomfort"])
    ann.will_answer("Keep editing")
    ann.open("Bö Sample")
    assert (ann.page.patient_id, ann.patients.list.currentIndex().row()) == ("F1", 0)
    ann.will_answer("Save")
    ann.tab("Prescription")
    assert ann.sees("Arrange medical assessment today")


@pytest.mark.slow
def test_search_and_archive(ann, qtbot):
    assert ann.page.name.textFormat() == Qt.TextFormat.PlainText
    qtbot.keyClicks(ann.patients.search, "bo s")
    assert [patient.patient_id for patient in ann.patients.listed] == ["F2"]
    ann.patients.search.clear()
    ann.page._archive_action.trigger()
    ann.wait()
    assert [patient.patient_id for patient in ann.patients.listed] == ["F2"]
    assert ann.sees("Archived")


@pytest.mark.slow
def test_a_dropped_file_is_previewed_imported_explained_and_undone(ann, write):
    drop(ann, write(""))
    assert ann.sees("data.csv is empty")
    ann.click("Cancel")
    asked = ann.will_answer("Day first")
    drop(ann, write("time,steps\n" + "".join(f"03/04/2024 10:{m:02},110\n" for m in range(30))))
    assert "03/04/2024" in asked[0]
    assert ann.front.table.rows[0][2] == "3 Apr 2024"
    ann.click("Import")
    view = ann.page.activity.timeline
    view.explain(view.timeline.start + 605)
    ann.wait()
    assert view.waterfall.isVisible()
    assert "Steps in the minute: 110" in [step.label for step in view.waterfall.steps]
    picture = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        *_, drawn = view.waterfall.plot.getAxis("left").generateDrawSpecs(painter)
    assert [text for *_, text in drawn] == [step.label for step in view.waterfall.steps]
    ann.click("Imports")
    ann.will_answer("Remove")
    ann.click("Undo the selected")
    assert ann.sees("No wearable data yet")


@pytest.mark.slow
def test_settings(signed_in, clinic):
    signed_in.click("Settings")
    form = signed_in.window.workspace.settings.clinic.form
    signed_in.fill(form, highest_systolic="250")
    signed_in.click("Save settings")
    assert form.errors["highest_systolic"].isVisible()
    signed_in.fill(form, highest_systolic="170")
    signed_in.click("Save settings")
    assert settings_of(clinic).limits.highest_systolic == 170
    signed_in.click("Models")
    assert signed_in.sees("Activity level")
    change_settings(clinic, {"clinic_phone": "555 0199"})
    signed_in.click("Settings")
    assert form.controls["clinic_phone"].text() == "555 0199"


def test_a_late_result_is_never_delivered(user, qtbot):
    started, release, results, task = (
        threading.Event(),
        threading.Event(),
        [],
        BackgroundTask(user.window),
    )
    task.start(lambda _: (started.set(), release.wait()), results.append)
    started.wait()
    task.start(lambda _: "second", results.append)
    release.set()
    user.wait()
    assert results == ["second"]


def test_an_unexpected_error_shows_none_of_its_text():
    assert "Fictitious" not in explain(KeyError("Ann Fictitious"))


def test_a_missing_library_is_named_with_its_package():
    with pytest.raises(UserError, match=r"libabsent\.so\.0.*\n.*install libabsent0"):
        system.check_libraries({"libabsent.so.0": "libabsent0"})


@pytest.mark.slow
def test_about_gives_the_intended_use_and_credits(signed_in):
    signed_in.click("About")
    assert all(map(signed_in.sees, ("The clinician decides", "NHANES", "CC BY 4.0")))
    assert not signed_in.front.windowIcon().pixmap(32).isNull()


def test_a_control_without_a_name_fails_any_test_that_meets_it(user):
    QLineEdit(user.window).show()
    with pytest.raises(AssertionError, match="No name"):
        user.wait()


@pytest.mark.slow
def test_a_narrow_screen_scrolls_and_the_window_stays_on_it(user, clinic):
    user.window.resize(960, 520)
    user.window.enter(clinic)
    user.wait()
    user.click("Settings")
    assert (user.window.width(), user.window.height()) == (960, 520)
