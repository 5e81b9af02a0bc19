"""Estimates how long a training has left."""

import time
from collections.abc import Callable


class TimeLeft:
    """Estimates from the pace since the first real progress, which leaves out the time to start."""

    SETTLING_SECONDS = 5

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._first: tuple[float, float] | None = None

    def words(self, done: float) -> str:
        """Returns the time left in words, given the fraction done."""
        if self._first is None and done > 0:
            self._first = self._clock(), done
        began, from_done = self._first or (self._clock(), done)
        if (taken := self._clock() - began) < self.SETTLING_SECONDS or done <= from_done:
            return "Working out the time left"
        minutes = round(taken * (1 - done) / (done - from_done) / 60)
        if minutes >= 120:
            return f"About {minutes / 60:.0f} hours left"
        return f"About {minutes} min left" if minutes else "Under a minute left"
