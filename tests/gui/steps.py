"""Steps that several tests of the window share."""

from PySide6.QtWidgets import QApplication, QPushButton, QTabWidget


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
