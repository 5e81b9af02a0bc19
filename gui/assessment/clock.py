"""Provides the stopwatch and the countdown that time a test."""

from time import monotonic

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from core.clinical.protocols import Protocol, Timing
from gui import theme
from gui.icons import icon
from gui.widgets.controls import Button, label, timer
from gui.widgets.layouts import row


class _ClockButton(Button):
    """Acts as Space goes down. Other buttons wait for it to come up, which would add to a time."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Space:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.click()


class Clock(QWidget):
    """A large time, beside a button that starts and stops it."""

    timed = Signal(float)  # a stopwatch's seconds
    ran_out = Signal()  # a countdown reached its end

    def __init__(self, protocol: Protocol) -> None:
        super().__init__()
        self._limit, self._down = protocol.seconds, protocol.timing is Timing.COUNTDOWN
        self._started = 0.0
        self._ticks = timer(self, 50, self._tick)
        self.face, self.button = label(role="display", wrap=False), _ClockButton()
        self.button.clicked.connect(self.toggle)
        self.setLayout(row(self.face, self.button, None))
        self.reset()

    @property
    def running(self) -> bool:
        return self._ticks.isActive()

    def set_size(self, pixels: int) -> None:
        """Sets the height of the digits, and leaves room for the longest time."""
        self.face.setStyleSheet(f"font-size: {pixels}px")
        self.face.setMinimumWidth(pixels * 3)
        self.button.setMinimumSize(max(140, pixels * 3 // 2), max(40, pixels // 2))

    def toggle(self) -> None:
        """Starts the clock or stops it. A countdown that is stopped early gives no result."""
        if not self.running:
            self._started = monotonic()
            self._ticks.start()
            self._show(0)
        elif self._down:
            self.reset()
        else:
            self._finish()

    def reset(self) -> None:
        """Stops the clock without a result."""
        self._ticks.stop()
        self._show(0)

    def hideEvent(self, event: QHideEvent) -> None:
        if not self._down:  # or a stance that no one is watching would be recorded as held
            self.reset()

    def _elapsed(self) -> float:
        return min(monotonic() - self._started, self._limit or float("inf"))

    def _tick(self) -> None:
        if (seconds := self._elapsed()) == self._limit:
            QApplication.beep()
            self._finish()
        else:
            self._show(seconds)

    def _finish(self) -> None:
        self._ticks.stop()
        self._show(seconds := self._elapsed())
        if self._down:
            self.ran_out.emit()
        else:
            self.timed.emit(_tenths(seconds))

    def _show(self, seconds: float) -> None:
        if self._down and self._limit:
            self.face.setText("{}:{:02}".format(*divmod(int(self._limit) - int(seconds), 60)))
        else:
            self.face.setText(f"{_tenths(seconds):.1f} s")
        self.button.setText("Stop (Space)" if self.running else "Start (Space)")
        self.button.setIcon(icon("stop" if self.running else "play", theme.ACCENT))


def _tenths(seconds: float) -> float:
    """Drops the hundredths, since rounding would turn 9.96 seconds into a stance that was held."""
    return int(round(seconds, 3) * 10) / 10
