"""Keeps the clinic's copy of an unfinished visit in step with what has been typed."""

import threading
from collections.abc import Mapping, Sequence
from datetime import date

from core.clinical.chart import Observation
from core.clinical.fields import Answer
from core.store.clinic import Clinic
from core.store.unfinished_visits import UnfinishedVisit
from core.workflows.unfinished_visits import finish_step, keep_visit, unfinished_visit


class KeptVisit:
    """The window sets `typed`, and any thread may then call `save`.

    A save writes what was typed last, so one that runs late cannot bring back older answers.
    """

    def __init__(self, clinic: Clinic, patient_id: str) -> None:
        self._clinic, self.patient_id, self._lock = clinic, patient_id, threading.Lock()
        self.typed: UnfinishedVisit | None = None
        self.saved: UnfinishedVisit | None = None

    def read(self) -> UnfinishedVisit | None:
        """Takes the clinic's copy as it is now, and returns it."""
        with self._lock:
            self.typed = self.saved = unfinished_visit(self._clinic, self.patient_id)
            return self.saved

    def save(self) -> None:
        """Saves what was typed. It is refused if the clinic's copy has changed."""
        with self._lock:
            if (typed := self.typed) != self.saved:
                keep_visit(self._clinic, self.patient_id, typed, self.saved)
                self.saved = typed

    def finish(
        self, answers: Mapping[str, Answer | None], day: date, seen: Sequence[Observation]
    ) -> None:
        """Moves the answers into the chart, in place of the unfinished visit."""
        with self._lock:
            finish_step(self._clinic, self.patient_id, answers, day, seen, self.saved)
            self.typed = self.saved = None
