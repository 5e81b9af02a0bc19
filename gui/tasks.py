"""The one way that slow work leaves the GUI thread."""

import gc
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from core.errors import CancelledError, explain
from core.progress import Progress
from gui.widgets.basics import button, column, label, row, timer
from gui.widgets.dialogs import tell

T = TypeVar("T")
_POOL = ThreadPoolExecutor(4, "task")
_running: dict[Future[Any], threading.Event] = {}


class BackgroundTask(QObject):
    """One job at a time. Starting another cancels the last, whose result is never delivered."""

    progressed = Signal(float, str)
    _finished = Signal(object)

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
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

    def ask_to_stop(self) -> None:
        """The outcome is still delivered, since a save may have been past stopping."""
        self._stop.set()

    def cancel(self) -> None:
        self.ask_to_stop()
        future, self._future = self._future, None
        if future:
            future.cancel()

    def _deliver(self, future: Future[Any]) -> None:
        _running.pop(future, None)
        if future is not self._future:
            return
        self._future = None
        error = future.exception()
        if isinstance(error, Exception):
            self._failed(error)
        else:
            self._done(future.result())


class ProgressDialog(QDialog):
    """Progress and Cancel, for work that the user must wait for."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("StrideRx")
        self.setFixedWidth(420)
        self.task = BackgroundTask(self)
        self._doing, self._bar = label(title), QProgressBar(maximum=0, textVisible=False)
        cancel = button("Cancel", self.reject)
        self.setLayout(column(self._doing, self._bar, row(None, cancel), margin=16))
        self.task.progressed.connect(self._show)

    def _show(self, fraction: float, doing: str) -> None:
        self._doing.setText(doing)
        self._bar.setMaximum(100)
        self._bar.setValue(round(fraction * 100))

    def reject(self) -> None:
        self._doing.setText("Stopping…")
        self.task.ask_to_stop()


def wait_for(
    parent: QWidget,
    title: str,
    work: Callable[[Progress], T],
    done: Callable[[T], object],
    failed: Callable[[Exception], object] | None = None,
) -> None:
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


def stop_all_tasks() -> None:
    """Stop every task and wait, so that nothing is using the clinic afterwards."""
    for future, stop in list(_running.items()):
        stop.set()
        if not future.cancel():
            future.exception()
    _running.clear()


def collect_garbage_on_gui_thread(owner: QObject) -> None:
    """Python may collect on any thread, and a widget destroyed on a worker crashes Qt."""

    def collect() -> None:
        counts, limits = gc.get_count(), gc.get_threshold()
        if counts[0] > limits[0]:
            gc.collect(2 if counts[2] > 10 * limits[2] else 1 if counts[1] > limits[1] else 0)

    gc.disable()
    timer(owner, 500, collect).start()
