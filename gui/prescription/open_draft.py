"""Holds the open patient's draft, and keeps the clinic's copy in step with it."""

import threading

from core.errors import ChangedMeanwhileError
from core.store.clinic import Clinic
from core.store.drafts import Edits, SavedDraft
from core.workflows.drafts import save_draft, saved_draft


class OpenDraft:
    """The window sets `edits`, and any thread may then call `save`.

    What was last saved is remembered here and not by a task, whose result may be dropped.
    """

    def __init__(self, clinic: Clinic, patient_id: str) -> None:
        self._clinic, self.patient_id = clinic, patient_id
        self._lock = threading.RLock()
        self.edits: Edits | None = None
        self.saved: SavedDraft | None = None

    @property
    def unsaved(self) -> bool:
        return self.edits != (self.saved.edits if self.saved else None)

    def stored(self) -> SavedDraft | None:
        """Returns the clinic's copy as it is now."""
        with self._lock:
            return saved_draft(self._clinic, self.patient_id)

    def take(self, stored: SavedDraft | None) -> None:
        """Replaces the edits with the clinic's copy."""
        with self._lock:
            self.saved, self.edits = stored, stored.edits if stored else None

    def save(self, overwrite: bool = False) -> None:
        """Saves the edits. It is refused if the clinic's copy has changed, unless `overwrite`."""
        with self._lock:
            if overwrite:
                self.saved = self.stored()
            if self.unsaved:
                self.saved = save_draft(self._clinic, self.patient_id, self.edits, self.saved)

    def check_latest(self) -> None:
        """Saves the edits, and refuses if there is a draft that this user has not seen."""
        with self._lock:
            self.save()
            if self.stored() != self.saved:
                raise ChangedMeanwhileError("this draft")
