"""Says whose the draft is and when it was saved, and asks what must be decided about it."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from core.formatting import date_and_time
from core.store.drafts import SavedDraft
from gui.prescription.controls import small_button
from gui.widgets.controls import Banner, label
from gui.widgets.layouts import Stretched, column, fill, row


class DraftBar(QWidget):
    """A line under the editor, with Undo and Discard, and any question above it."""

    def __init__(self, undo: Callable[[], object], discard: Callable[[], object]) -> None:
        super().__init__()
        self._question, self._answers, self._status = Banner(), row(), label(role="small")
        self._asked = ""
        self.undo, self._discard = small_button("Undo", undo), small_button("Discard…", discard)
        self.undo.setShortcut("Ctrl+Z")
        line = row(Stretched(self._status), self.undo, self._discard, spacing=4)
        self.setLayout(column(self._question, self._answers, line, spacing=4))

    def show_state(self, saved: SavedDraft | None, edited: bool, saving: bool) -> None:
        """Says how the draft stands in the clinic."""
        words = "Edits are saved as you make them."
        if saving:
            words = "Not saved yet."
        elif saved:
            when = date_and_time(saved.saved_at.astimezone())
            words = f"Unsigned draft, saved by {saved.saved_by} on {when}."
        self._status.setText(words)
        self._discard.setEnabled(edited)

    def ask(
        self, text: str = "", tone: str = "", answers: Mapping[str, Callable[[], object]] = {}
    ) -> None:
        """Shows a question with a button for each answer, or hides it if there is no text."""
        if text != self._asked:
            self._asked = text
            self._question.say(text, tone)
            buttons = [small_button(words, action) for words, action in answers.items()]
            fill(self._answers, *([*buttons, None] if buttons else []))
