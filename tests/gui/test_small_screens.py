"""The window at full HD and 200%."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from tests.gui.steps import every_screen, focus, key

Key = Qt.Key
FULL_HD_AT_200 = 960, 470  # less the title bar and the taskbar


@pytest.mark.slow
def test_every_screen_fits_full_hd_at_200_percent(demo):
    demo.wait()
    demo.window.resize(*FULL_HD_AT_200)
    for _ in every_screen(demo):
        assert demo.window.size().toTuple() == FULL_HD_AT_200
        areas = (each for each in demo.window.findChildren(QScrollArea) if each.isVisible())
        assert [a.accessibleName() for a in areas if a.horizontalScrollBar().maximum()] == []


@pytest.mark.slow
def test_on_a_smaller_screen_still_the_window_scrolls(user, clinic, monkeypatch):
    monkeypatch.setattr("gui.window.SMALLEST_PAGES", user.window.screen().size() * 2)
    user.window.enter(clinic)
    user.window.resize(683, 350)
    user.wait()
    assert user.window.size().toTuple() == (683, 350)


@pytest.mark.slow
def test_on_a_narrow_screen_the_list_and_the_page_take_turns(demo):
    demo.window.resize(*FULL_HD_AT_200)
    demo.wait()
    assert not demo.patients.list.isVisible()
    demo.click("Patient list")
    focus(demo, demo.patients.list)
    key(demo, Key.Key_Down)
    assert not demo.page.isVisible()
    key(demo, Key.Key_Return)
    assert demo.page.isVisible()
    assert demo.page.name.text() == "Ben Sample"
    assert demo.page.tabs.hasFocus()


@pytest.mark.slow
def test_a_double_click_on_a_name_does_not_reach_the_page_that_opens(demo):
    demo.window.resize(*FULL_HD_AT_200)
    demo.wait()
    demo.click("Patient list")
    view = demo.patients.list
    place = view.visualRect(view.model().index(2)).center()
    demo.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    under = demo.page.mapTo(demo.window, demo.page.rect().center())
    assert demo.page.isVisible()
    assert not demo.page.isAncestorOf(demo.window.childAt(under))
    demo.qtbot.waitUntil(lambda: demo.page.isAncestorOf(demo.window.childAt(under)))


@pytest.mark.slow
def test_widening_marks_the_patient_whose_page_is_open(demo):
    demo.window.resize(*FULL_HD_AT_200)
    demo.wait()
    demo.click("Patient list")
    focus(demo, demo.patients.list)
    key(demo, Key.Key_Down)
    demo.window.resize(1366, 740)
    demo.wait()
    (marked,) = demo.patients.list.selectedIndexes()
    assert demo.patients.listed[marked.row()].patient_id == demo.page.patient_id == "DEMO-01"
