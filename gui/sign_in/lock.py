"""Hides the clinic while no one is at the computer. Nothing is closed, so no work is lost."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QGuiApplication, QWindow
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QInputDialog,
    QMessageBox,
    QStackedWidget,
    QWidget,
)

from core.store.clinic import Clinic
from core.workflows.access import settings_of
from core.workflows.accounts import unlock_window
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import button, label, timer
from gui.widgets.form import Form, password_box
from gui.widgets.layouts import card, centred, row

_INPUT_EVENTS = (
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.Wheel,
)
_BLOCKING_DIALOGS = (QMessageBox, QInputDialog, QFileDialog, QPrintDialog)


class _InputWatcher(QObject):
    """Restarts the idle timer on input. It filters native windows, which get little else."""

    def __init__(self, idle: QTimer) -> None:
        super().__init__(idle)
        self._idle = idle

    def watch(self, window: QWindow | None) -> None:
        """Starts to watch a window for input."""
        if window:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT_EVENTS and self._idle.isActive():
            self._idle.start()
        return False


class LockScreen(QStackedWidget):
    """Shows the clinic or, once it is locked, a password box in its place."""

    def __init__(self, clinic: Clinic, content: QWidget, sign_out: Callable[[], object]) -> None:
        super().__init__()
        self._clinic, self._content, self._task = clinic, content, BackgroundTask(self)
        self._hidden: list[QDialog] = []
        self.form, self._password = Form(), password_box()
        self._password.returnPressed.connect(self._try)
        self.form.add(fields := self.form.section(), "password", "Password", self._password)
        asking = card(
            label("Locked", "title"),
            label(f"{clinic.user} is signed in, and their unsaved work is kept.", "muted"),
            fields,
            self.form.banner,
            row(button("Unlock", self._try, primary=True), button("Sign out", sign_out), None),
            spacing=14,
            margin=24,
        )
        self.addWidget(content)
        self.addWidget(centred(asking))
        self.idle = timer(self, 0, self.lock, once=True)
        self._dialog_check = timer(
            self, 50, self._hide_dialogs
        )  # for one that a finished task opens
        self.watcher = _InputWatcher(self.idle)
        app = QApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self.watcher.watch)
        self.watcher.watch(app.focusWindow())
        self.restart()

    @property
    def locked(self) -> bool:
        return self.currentWidget() is not self._content

    def restart(self) -> None:
        """Starts the idle timer again, with the clinic's current limit. The demo never locks."""
        settings = result_of(self, settings_of, self._clinic)
        if not settings.fictitious:  # no one knows the demo's password
            self.idle.start(60_000 * settings.idle_minutes)

    def lock(self) -> None:
        """Hides the clinic and its dialogs until the user's password is typed."""
        self.idle.stop()
        self.setCurrentIndex(1)
        self._hide_dialogs()
        self._dialog_check.start()
        self._password.setFocus()

    def _hide_dialogs(self) -> None:
        if menu := QApplication.activePopupWidget():
            menu.close()
        for dialog in self._content.findChildren(QDialog):
            if dialog.isVisible():
                dialog.hide()
                self._hidden.append(dialog)
                dialog.finished.connect(lambda _, ended=dialog: self._forget(ended))

    def _forget(self, dialog: QDialog) -> None:
        self._hidden = [each for each in self._hidden if each is not dialog]

    def _try(self) -> None:
        password = self._password.text()
        self._password.clear()
        self.form.clear_errors()
        self._task.start(
            lambda _: unlock_window(self._clinic, password), self._unlock, self.form.show_error
        )

    def _unlock(self, _: None) -> None:
        self._dialog_check.stop()
        self.setCurrentWidget(self._content)
        # A question that was waiting took its safe answer when it was hidden, and is gone.
        for dialog in self._content.findChildren(QDialog):
            if any(dialog is each for each in self._hidden) and not isinstance(
                dialog, _BLOCKING_DIALOGS
            ):
                dialog.open()
        self._hidden = []
        self.restart()
