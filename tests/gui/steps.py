"""Steps that several tests of the window share."""

from PySide6.QtWidgets import QApplication, QPushButton, QTabWidget

from core.cohort.scope import Scope
from core.demo.walking_trial import STUDY
from gui.sidebar import PageKey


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


def every_screen(user):
    def views(parent):
        user.wait()
        inner = [tabs for tabs in parent.findChildren(QTabWidget) if tabs.isVisible()]
        for at in range(inner[0].count()) if inner else ():
            if inner[0].isTabVisible(at):
                inner[0].setCurrentIndex(at)
                yield from views(inner[0].currentWidget())
        if not inner:
            yield parent

    workspace = user.window.workspace
    for page in ("today", "patients", "classes", "service", "cohort", "models", "settings"):
        workspace.go_to(PageKey[page.upper()])
        yield from views(user.page if page == "patients" else getattr(workspace, page))
    workspace.go_to(PageKey.COHORT)
    workspace.cohort.show_scope(Scope(STUDY))
    yield from views(workspace.cohort)
