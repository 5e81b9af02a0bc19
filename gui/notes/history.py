"""Lists a patient's notes, and opens one to read, copy or correct."""

import textwrap
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QWidget

from core.clinical.notes import Note, NoteKind
from core.formatting import long_date
from core.store.clinic import Clinic
from core.workflows.notes import add_note
from gui import theme
from gui.icons import icon
from gui.notes.text_box import TextBox
from gui.tasks import result_of
from gui.widgets.controls import button, label, named
from gui.widgets.dialogs import Dialog, ask_to_save
from gui.widgets.form import Dropdown, Form
from gui.widgets.layouts import Stretched, card, row

LONGEST_EXTRACT = 240
_ICONS = {
    NoteKind.VISIT: "clipboard-text-outline",
    NoteKind.FREE: "note-text-outline",
    NoteKind.CALL: "phone-outline",
    NoteKind.LETTER: "email-outline",
    NoteKind.HANDLED: "check-circle-outline",
    NoteKind.DISCHARGE: "exit-to-app",
}


def note_card(versions: list[Note], open_note: Callable[[], object]) -> QFrame:
    """Returns a card with a note's kind, date and author, and the start of its latest version."""
    note, picture = versions[0], label(wrap=False)
    picture.setPixmap(icon(_ICONS[note.kind], theme.ACCENT).pixmap(18, 18))
    details = _signature(versions[-1])
    if len(versions) > 1:
        details += f" · version {len(versions)}, {_signature(note)}"
    generated = note.kind in (NoteKind.VISIT, NoteKind.LETTER)
    extract = note.text.splitlines()[0] if generated else note.text
    if len(extract) > LONGEST_EXTRACT:
        extract = textwrap.wrap(extract, LONGEST_EXTRACT)[0] + "…"
    words = label(extract)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    name = f"Open: {note.kind.label}, {long_date(note.on)}"
    top = row(
        picture,
        label(note.kind.label, "heading", wrap=False),
        Stretched(label(details, "small")),
        named(name, button("Open", open_note)),
    )
    return card(top, words, spacing=2, margin=10)


def _signature(note: Note) -> str:
    return f"{long_date(note.on)}, {note.by}"


class NoteDialog(Dialog):
    """Shows any version of a note. The latest can be corrected, which adds a version."""

    def __init__(
        self, parent: QWidget, clinic: Clinic, patient_id: str, versions: list[Note]
    ) -> None:
        super().__init__(parent, versions[0].kind.label)
        self._clinic, self._patient_id, self._latest = clinic, patient_id, versions[0]
        self._form = Form()
        self.editor, self.earlier = TextBox("Note", versions[0].text), TextBox("Earlier version")
        self.earlier.setReadOnly(True)
        self.earlier.hide()
        captions = {
            each: f"Version {len(versions) - at}: {_signature(each)}"
            for at, each in enumerate(versions)
        }
        self.versions = named("Version", Dropdown(captions))
        self.versions.chosen.connect(self._show)
        self._save = button("Keep as a new version", self._keep, primary=True)
        self._save.setEnabled(False)
        self.editor.textChanged.connect(lambda: self._save.setEnabled(self.editor.edited))
        copy = button("Copy", self._copy, icon="content-copy")
        self.lay_out(
            row(Stretched(label(self.windowTitle(), "title")), self.versions),
            self._form.banner,
            Stretched(self.editor),
            Stretched(self.earlier),
            actions=row(copy, None, button("Close", self.reject), self._save),
            width=760,
            height=600,
        )

    def _show(self, note: Note) -> None:
        self.earlier.start_with(note.text)
        self.earlier.setVisible(note != self._latest)
        self.editor.setVisible(note == self._latest)

    def _copy(self) -> None:
        shown = self.editor if self.editor.isVisible() else self.earlier
        QApplication.clipboard().setText(shown.text)
        self._form.banner.say("Copied.", "good")

    def _keep(self) -> bool:
        with self._form.showing_errors():
            note = self._latest
            result_of(
                self, add_note, self._clinic, self._patient_id, note.kind, self.editor.text, note
            )
            self.editor.mark_kept()
            self.accept()
        return False  # it has closed the dialog, or shown why not

    def reject(self) -> None:
        """Closes the dialog, after asking about a correction that is not kept."""
        question = "Save your changes as a new version of this note?"
        if not self.editor.edited or ask_to_save(self, question, self._keep, lambda: None):
            super().reject()
