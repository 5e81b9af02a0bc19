"""The window without a mouse, and on a small screen."""

from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QScrollArea, QTabWidget, QWidget

from core.workflows import accounts
from core.workflows.access import recover
from core.workflows.patients import list_patients
from gui.pages.tabs.prescription import EDIT
from tests.gui.test_journeys import add_ann

Key = Qt.Key
FULL_HD_AT_200 = 960, 470  # less the title bar and the taskbar


def key(user, pressed, *modifier):
    """To whatever has the focus, as a keyboard does."""
    user.qtbot.keyClick(QApplication.focusWidget(), pressed, *modifier)
    user.wait()


def focus(user, widget):
    widget.activateWindow()
    widget.setFocus()
    user.qtbot.waitUntil(widget.hasFocus)


def button_named(user, text):
    return next(b for b in user.front.findChildren(QPushButton) if b.text() == text)


@pytest.fixture
def demo(user):
    user.window.explore_demo()
    user.wait()
    user.patients.open("DEMO-01")
    return user


def every_screen(user):
    def views(of):
        user.wait()
        inner = [tabs for tabs in of.findChildren(QTabWidget) if tabs.isVisible()]
        for at in range(inner[0].count()) if inner else ():
            inner[0].setCurrentIndex(at)
            yield from views(inner[0].currentWidget())
        if not inner:
            yield of

    workspace = user.window.workspace
    for at, page in enumerate((user.page, workspace.cohort, workspace.models, workspace.settings)):
        workspace.go_to(at)
        yield from views(page)


def test_tab_reaches_every_control_and_never_goes_back_up(demo):
    def place(widget):
        return QRect(widget.mapTo(screen, QPoint()), widget.size())

    def scroller(widget):
        while widget and not isinstance(widget, QScrollArea):
            widget = widget.parentWidget()
        return widget

    for screen in every_screen(demo):
        focus(demo, start := button_named(demo, "About"))
        stops = []
        for _ in range(300):
            demo.qtbot.keyClick(QApplication.focusWidget(), Key.Key_Tab)
            if start.hasFocus():
                break
            stops += [QApplication.focusWidget()] * screen.isAncestorOf(QApplication.focusWidget())
        assert start.hasFocus()
        controls = [
            each
            for each in screen.findChildren(QWidget)
            if each.isVisible() and each.isEnabled() and not each.focusProxy()
            if each.focusPolicy() & Qt.FocusPolicy.TabFocus
            if not (isinstance(each, QPushButton) and each.group())  # the arrow keys reach these
        ]
        assert [each.accessibleName() for each in controls if each not in stops] == []
        for one, following in pairwise(stops):
            above = place(following).bottom() < place(one).top()
            next_column = place(following).left() > place(one).left()
            if scroller(one) is scroller(following):
                assert next_column or not above, (one.accessibleName(), following.accessibleName())


def test_every_screen_fits_full_hd_at_200_percent(demo):
    demo.wait()
    demo.window.resize(*FULL_HD_AT_200)
    for _ in every_screen(demo):
        assert demo.window.size().toTuple() == FULL_HD_AT_200
        areas = (each for each in demo.window.findChildren(QScrollArea) if each.isVisible())
        assert [a.accessibleName() for a in areas if a.horizontalScrollBar().maximum()] == []


def test_on_a_smaller_screen_still_the_window_scrolls(user, clinic, monkeypatch):
    monkeypatch.setattr("gui.window.SMALLEST_PAGES", user.window.screen().size() * 2)
    user.window.enter(clinic)
    user.window.resize(683, 350)
    user.wait()
    assert user.window.size().toTuple() == (683, 350)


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


def test_the_editor_keeps_the_focus_when_an_exercise_changes(demo):
    demo.patients.open("DEMO-05")
    demo.tab("Prescription")
    demo.page.prescription.views.setCurrentIndex(EDIT)
    editor = demo.page.prescription.editor
    focus(demo, editor.controls["Exercise 2"])
    before = editor.draft
    key(demo, Key.Key_Down)
    assert editor.draft != before
    assert editor.controls["Exercise 2"].hasFocus()


def test_enter_on_cancel_cancels(signed_in, clinic):
    signed_in.click("Add patient")
    signed_in.fill(signed_in.front.form, patient_id="A-1")
    signed_in.qtbot.keyClick(button_named(signed_in, "Cancel"), Key.Key_Return)
    signed_in.wait()
    assert signed_in.front is signed_in.window
    assert list_patients(clinic) == []


def test_a_second_enter_does_not_confirm_what_cannot_be_undone(signed_in, monkeypatch):
    replaced = []
    monkeypatch.setattr(accounts, "replace_recovery_key", replaced.append)
    settings = signed_in.window.workspace.settings
    signed_in.click("Settings")
    settings.tabs.setCurrentWidget(settings.users)
    asked = signed_in.will_answer(None)
    signed_in.click("New recovery key")
    assert (len(asked), replaced) == (1, [])


def test_imports_cannot_be_undone_where_there_is_only_a_diary(signed_in):
    add_ann(signed_in, "5 Apr 1961")
    signed_in.tab("Diary")
    signed_in.qtbot.keyClicks(signed_in.page.diary.boxes["text"], "Swam for 30 minutes")
    signed_in.press(next(b for b in signed_in.page.findChildren(QPushButton) if b.text() == "Add"))
    signed_in.tab("Activity")
    signed_in.click("Imports")
    assert not button_named(signed_in, "Undo the selected import…").isEnabled()


def test_escape_does_not_lose_a_new_recovery_key(signed_in, clinic):
    settings = signed_in.window.workspace.settings
    signed_in.click("Settings")
    settings.tabs.setCurrentWidget(settings.users)
    signed_in.will_answer("Replace")
    signed_in.click("New recovery key")
    signed_in.qtbot.keyClick(signed_in.front, Key.Key_Escape)
    (shown,) = (each.text() for each in signed_in.front.findChildren(QLabel) if "-" in each.text())
    signed_in.click("I have printed it")
    signed_in.click("Done")
    assert signed_in.front is signed_in.window
    assert recover(clinic.folder, "ana", shown, "a new password").key == clinic.key
