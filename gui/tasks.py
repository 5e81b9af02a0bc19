"""Runs slow work off the GUI thread. Every screen does so through this module."""

import gc
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QWidget

from core.errors import CancelledError, explain
from core.progress import Progress
from gui.font_library import guard_font_library
from gui.widgets.controls import button, label, timer
from gui.widgets.dialogs import tell
from gui.widgets.layouts import column, row

T = TypeVar("T")
Arguments = ParamSpec("Arguments")
FRAME_MS, NOTICE_SECONDS = 20, 1.5
_POOL = ThreadPoolExecutor(4, "task")
_CALLS = ThreadPoolExecutor(4, "call")  # so that what a user waits for never queues behind a task
_awaited: list[object] = []  # whatever the GUI thread is in the middle of
_running: dict[Future[Any], threading.Event] = {}
guard_font_library()  # here, before any worker can start


class BackgroundTask(QObject):
    """Runs one job at a time on a worker thread.

    Starting another cancels the last, whose result is never delivered. A `lasting` one is for
    saves, which must go on when their page is read again.
    """

    progressed = Signal(float, str)
    delivered = Signal()  # after `done` or `failed`
    _finished = Signal(object)

    def __init__(self, owner: QWidget, lasting: bool = False) -> None:
        super().__init__(owner)
        self._owner, self.lasting = owner, lasting
        self._future: Future[Any] | None = None
        self._stop = threading.Event()
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._future is not None

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Runs `work` on a worker, and calls `done` with its result on the GUI thread.

        An error goes to `failed`, or else is shown in a message box.
        """
        self.cancel()
        stop = self._stop = threading.Event()

        def progress(fraction: float, doing: str) -> None:
            if stop.is_set():
                raise CancelledError
            self.progressed.emit(fraction, doing)

        def finished(future: Future[T]) -> None:
            with suppress(RuntimeError):  # the owner was closed meanwhile
                self._finished.emit(future)

        self._done: Callable[[Any], object] = done
        self._failed = failed or (lambda error: tell(self._owner, explain(error)))
        for old in [future for future in _running if future.done()]:
            del _running[old]
        self._future = _POOL.submit(work, progress)
        _running[self._future] = stop
        self._future.add_done_callback(finished)

    def finish(self) -> None:
        """Waits as `result_of` does, and delivers at once, until no job is left."""
        while future := self._future:
            result_of(self._owner, wait, [future])
            self._conclude(future)

    def ask_to_stop(self) -> None:
        """Asks the job to stop. Its outcome is still delivered: a save may be past stopping."""
        self._stop.set()

    def cancel(self) -> None:
        """Stops the job, and discards its outcome."""
        self.ask_to_stop()
        future, self._future = self._future, None
        if future:
            future.cancel()

    def _deliver(self, future: Future[Any]) -> None:
        if _awaited:  # the page must not change under the code that is waiting
            QTimer.singleShot(FRAME_MS, self, partial(self._deliver, future))
        else:
            self._conclude(future)

    def _conclude(self, future: Future[Any]) -> None:
        _running.pop(future, None)
        if future is not self._future:
            return
        self._future = None
        error = future.exception()
        if isinstance(error, Exception):
            self._failed(error)
        else:
            self._done(future.result())
        with suppress(RuntimeError):  # the owner has been closed by now
            self.delivered.emit()


class ProgressDialog(QDialog):
    """A progress bar with Cancel, for work that the user must wait for."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("StrideRx")
        self.setFixedWidth(420)
        self.task, self.stopping = BackgroundTask(self), False
        self._doing, self._bar = label(title), QProgressBar(maximum=0, textVisible=False)
        cancel = button("Cancel", self.reject)
        self.setLayout(column(self._doing, self._bar, row(None, cancel), margin=16))
        self.task.progressed.connect(self.show_progress)

    def show_progress(self, fraction: float, doing: str) -> None:
        """Shows how far the work has got, and what it is doing."""
        self._doing.setText(doing)
        self._bar.setMaximum(100)
        self._bar.setValue(round(fraction * 100))

    def reject(self) -> None:
        """Asks the work to stop, and stays open until it has."""
        self._doing.setText("Stopping…")
        self.stopping = True
        self.task.ask_to_stop()


def wait_for(
    parent: QWidget,
    title: str,
    work: Callable[[Progress], T],
    done: Callable[[T], object],
    failed: Callable[[Exception], object] | None = None,
) -> None:
    """Runs `work` behind a progress dialog, and then calls `done` with its result.

    An error goes to `failed`, or else is shown in a message box. If the user cancels, neither is
    called.
    """
    dialog = ProgressDialog(parent, title)

    def close() -> None:
        dialog.accept()
        dialog.deleteLater()

    def succeed(result: T) -> None:
        close()
        done(result)

    def fail(error: Exception) -> None:
        close()
        if not isinstance(error, CancelledError):
            failed(error) if failed else tell(parent, explain(error))

    dialog.open()
    dialog.task.start(work, succeed, fail)


def in_steps(parent: QWidget, title: str, work: Callable[[Progress], T]) -> T:
    """Runs `work` on the GUI thread behind a progress dialog, and returns its result.

    It is for Qt's own slow calls, which keep hold of Python on any thread. The window answers each
    time that `work` reports progress, which raises CancelledError after Cancel. No task delivers
    its result meanwhile.
    """
    dialog = ProgressDialog(parent, title)

    def progress(fraction: float, doing: str) -> None:
        dialog.show_progress(fraction, doing)
        QApplication.processEvents()
        if dialog.stopping:
            raise CancelledError

    dialog.open()
    _awaited.append(dialog)
    try:
        return work(progress)
    finally:
        _awaited.remove(dialog)
        dialog.accept()
        dialog.deleteLater()


def result_of(
    owner: QWidget,
    work: Callable[Arguments, T],
    /,
    *arguments: Arguments.args,
    **named: Arguments.kwargs,
) -> T:
    """Runs a short read or save on a worker, and returns its result or raises its error.

    It is for a step that the next one depends on. Even a short save may wait behind another
    program's import, so the window goes on painting. Until it ends, no task delivers its result and
    the user's input waits, so the page still shows the same patient afterwards.
    """
    future, began = _CALLS.submit(work, *arguments, **named), time.monotonic()
    notice, events = None, QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents
    _awaited.append(future)
    try:
        while wait([future], FRAME_MS / 1000).not_done:
            if notice is None and time.monotonic() - began > NOTICE_SECONDS:
                notice, events = _WaitingNotice(owner), QEventLoop.ProcessEventsFlag.AllEvents
            QApplication.processEvents(events)
    finally:
        _awaited.remove(future)
        if notice:
            notice.accept()
            notice.deleteLater()
    return future.result()


def pause_timer(owner: QObject, ms: int, action: Callable[[], object]) -> QTimer:
    """Returns a timer, not yet started, that calls `action` once after a pause in the typing.

    Like a task's result, it is held back while `result_of` waits.
    """
    made: QTimer = timer(owner, ms, lambda: made.start() if _awaited else action(), once=True)
    return made


class _WaitingNotice(QDialog):
    """Says why the window takes no input. A save that is waiting cannot be cancelled."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("StrideRx")
        self.setFixedWidth(420)
        words = label(
            "Waiting for the clinic's records. Another window, an import or a backup is using them."
        )
        self.setLayout(column(words, QProgressBar(maximum=0, textVisible=False), margin=16))
        self.show()

    def reject(self) -> None:
        """Stays open until the work ends."""


def stop_all_tasks() -> None:
    """Stops every task and waits, so that nothing is using the clinic afterwards."""
    for future, stop in list(_running.items()):
        stop.set()
        if not future.cancel():
            future.exception()
    _running.clear()


def favour_gui_thread() -> None:
    """Makes a busy worker hand Python back after 0.2 ms, in place of 5 ms.

    The GUI thread gives Python up at most calls into Qt, so one paint would wait hundreds of times.
    """
    sys.setswitchinterval(0.0002)


def collect_garbage_on_gui_thread(owner: QObject) -> None:
    """Replaces Python's automatic garbage collection with a timer on this thread.

    Python may collect on any thread, and a widget destroyed on a worker crashes Qt. Libraries make
    most of the objects, and looking through them stalls the window. So each time that more have
    been imported, all that exists is set aside until `collect_all_garbage`.
    """
    modules = 0

    def collect() -> None:
        nonlocal modules
        counts, limits = gc.get_count(), gc.get_threshold()
        if len(sys.modules) > modules:
            modules = len(sys.modules)
            gc.freeze()
        elif counts[0] > limits[0]:
            gc.collect(2 if counts[2] > 10 * limits[2] else 1 if counts[1] > limits[1] else 0)

    gc.disable()
    timer(owner, 500, collect).start()


def collect_all_garbage() -> None:
    """Collects what was set aside too, so that garbage does not pile up with each sign-in."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
