"""Shows the latest visit's note, to edit, keep and copy."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QFrame

from core.errors import UserError
from core.formatting import long_date
from core.store.clinic import Clinic
from core.workflows.notes import VisitNote, keep_visit_note
from gui.notes.text_box import TextBox
from gui.tasks import result_of
from gui.widgets.controls import Banner, button, label, restyle
from gui.widgets.layouts import Stretched, column, panel, row


class VisitCard(QFrame):
    """The note's editor, under Copy and Keep, with a warning if the record has changed since."""

    kept = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self.setObjectName("card")
        self._clinic, self._rewritten = clinic, False
        self._note: VisitNote | None = None
        self.editor, self.banner = TextBox("Visit note"), Banner()
        self.editor.setMinimumHeight(160)
        self._title, self._state = label(role="heading"), label(role="chip", wrap=False)
        self._keep = button("Keep", self._try_keep)
        self._copy = button("Copy note", self._copy_note, primary=True, icon="content-copy")
        self._copy.setToolTip("Copies the note for the health record, and keeps it here")
        changed = label(
            "The record has changed since this note was kept.", "banner", tone="caution"
        )
        self._outdated = panel(row(Stretched(changed), button("Write it again", self._rewrite)))
        top = row(Stretched(self._title), self._state, self._keep, self._copy)
        self._state.setFixedHeight(22)
        self.setLayout(column(top, self._outdated, self.banner, Stretched(self.editor), margin=12))
        self.editor.textChanged.connect(self._show_state)
        self.show_note(None)

    @property
    def unsaved(self) -> bool:
        return self.editor.edited or (self._rewritten and bool(self.editor.text))

    def show_note(self, note: VisitNote | None) -> None:
        """Shows a visit's note, or that there is none. Text that is not kept is left alone."""
        if self.unsaved:
            return
        self._note, self._rewritten = note, False
        self.editor.start_with(note.text if note else "")
        self.editor.setEnabled(note is not None)
        self.editor.setPlaceholderText("" if note else "The note writes itself after a visit.")
        self._title.setText(f"Visit note, {long_date(note.visit_on)}" if note else "Visit note")
        self._show_state()

    def discard(self) -> None:
        """Drops whatever was typed since the note was last kept."""
        self._rewritten = False
        self.editor.mark_kept()
        self.show_note(self._note)

    def keep(self) -> None:
        """Keeps what is in the editor, or raises a UserError."""
        if self._note:
            note = result_of(
                self, keep_visit_note, self._clinic, self._note, self.editor.text, self._rewritten
            )
            self._note, self._rewritten = note, False
            self.editor.mark_kept()
            self._show_state()
            self.kept.emit()

    def _try_keep(self) -> bool:
        try:
            self.keep()
        except UserError as error:
            self.banner.show_error(error)
            return False
        self.banner.say()
        return True

    def _copy_note(self) -> None:
        if self._try_keep():
            QApplication.clipboard().setText(self.editor.text)
            self.banner.say("Copied and kept. Paste it into the health record.", "good")

    def _rewrite(self) -> None:
        if (note := self._note) and (not self.unsaved or self._try_keep()):
            self._rewritten = True
            self.editor.setPlainText(note.written)
            self.editor.setFocus()
            self.banner.say("Written again. Your earlier version stays among the notes.", "plain")

    def _show_state(self) -> None:
        note, typed = self._note, bool(self.editor.text)
        kept = bool(note and note.kept) and not self.unsaved
        if self.editor.edited:
            self.banner.say()
        self._state.setText("Kept" if kept else "Not kept yet")
        restyle(self._state, "tone", "good" if kept else "plain")
        self._state.setVisible(typed)
        self._outdated.setVisible(bool(note and note.outdated) and not self._rewritten)
        self._keep.setEnabled(typed and not kept)
        self._copy.setEnabled(typed)
