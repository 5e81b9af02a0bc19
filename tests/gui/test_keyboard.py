"""The window without a mouse."""

from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea, QWidget

from gui.prescription.tab import EDIT
from tests.gui.steps import button_named, every_screen, focus, key

Key = Qt.Key


@pytest.mark.slow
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
            # What a scroll area holds may by now have scrolled above the area's own top.
            if scroller(one) is scroller(following) and not one.isAncestorOf(following):
                assert next_column or not above, (one.accessibleName(), following.accessibleName())


@pytest.mark.slow
def test_the_editor_keeps_the_focus_when_an_exercise_changes(demo):
    demo.patients.open("DEMO-05")
    demo.tab("Prescription")
    demo.page.prescription.views.setCurrentIndex(EDIT)
    editor = demo.page.prescription.editor
    row = editor.exercises.rows[1]
    focus(demo, row.more)
    key(demo, Key.Key_Return)
    focus(demo, row.details.controls[("sets",)])
    before = editor.draft
    key(demo, Key.Key_Up)
    assert editor.draft != before
    assert row.details.controls[("sets",)].hasFocus()
    focus(demo, row.remove)
    key(demo, Key.Key_Return)
    assert editor.exercises.rows[1].more.hasFocus()


@pytest.mark.slow
def test_adding_a_stage_keeps_the_editors_place(demo):
    demo.patients.open("DEMO-02")
    demo.tab("Prescription")
    demo.page.prescription.views.setCurrentIndex(EDIT)
    editor = demo.page.prescription.editor
    focus(demo, editor.aerobic.controls["stages", "add"])
    before = editor.mapTo(demo.window, QPoint())
    key(demo, Key.Key_Return)
    assert editor.mapTo(demo.window, QPoint()) == before
    assert editor.aerobic.controls["stages", "add"].hasFocus()
