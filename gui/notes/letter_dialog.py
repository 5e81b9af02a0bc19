"""Edits a letter as text beside its preview, and asks whom a referral is to."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.notes import NoteKind
from core.errors import FieldError, UserError
from core.prescription.snapshot import PatientSnapshot
from core.reports.letter_text import LetterKind, Referral, suggested_referral
from core.store.clinic import Clinic
from core.workflows.notes import add_note, notes_of
from core.workflows.printing import letter_document
from gui.notes.text_box import TextBox
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import button, label, timer
from gui.widgets.dialogs import Dialog, ask
from gui.widgets.document_view import DocumentView
from gui.widgets.form import Fields, FormDialog
from gui.widgets.layouts import Stretched, row

PAUSE_MS = 400


class LetterDialog(Dialog):
    """A letter's text and its preview. What prints is always what is typed."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        snapshot: PatientSnapshot,
        kind: LetterKind,
        text: str,
    ) -> None:
        super().__init__(parent, kind.heading(snapshot.screening))
        self._clinic, self._snapshot, self._kind = clinic, snapshot, kind
        self.editor, self.paper = TextBox("Letter", text), DocumentView(clinic)
        self._task, self._pause = BackgroundTask(self), timer(self, PAUSE_MS, self._render, True)
        self.editor.textChanged.connect(self._typed)
        hint = "A line that ends in a colon is a heading. Printing or saving keeps it in the notes."
        self.lay_out(
            Stretched(row(Stretched(self.editor), Stretched(self.paper), spacing=16)),
            actions=row(Stretched(label(hint, "muted")), button("Close", self.reject)),
            width=max(parent.window().width() - 80, 880),
            height=max(parent.window().height() - 40, 430),
        )
        self._render()

    def _typed(self) -> None:
        self._task.cancel()
        self.paper.mark_out_of_date()
        self.paper.banner.say()
        self._pause.start()

    def _render(self) -> None:
        self.paper.mark_out_of_date()
        if text := self.editor.text:
            letter = self._clinic, self._snapshot, self._kind, text
            self._task.start(
                lambda _: letter_document(*letter),
                self.paper.show_document,
                self.paper.banner.show_error,
            )

    def reject(self) -> None:
        """Closes the dialog, after asking about edits that were neither printed nor saved."""
        patient_id, text = self._snapshot.patient.patient_id, self.editor.text
        kept = (each[0].text for each in result_of(self, notes_of, self._clinic, patient_id))
        if self.editor.edited and not any(each.endswith(text) for each in kept):
            choices = {"keep": "Keep as a draft", "discard": "Discard", "stay": "Keep editing"}
            choice = ask(self, "This letter has not been printed or saved.", choices)
            if choice == "stay":
                return
            if choice == "keep":
                draft = f"{self.windowTitle()} (draft, not sent)\n\n{text}"
                try:
                    result_of(self, add_note, self._clinic, patient_id, NoteKind.LETTER, draft)
                except UserError as error:
                    self.paper.banner.show_error(error)
                    return
        super().reject()


class ReferralDialog(FormDialog):
    """Asks to whom a patient is referred and why, starting from what the screening calls for."""

    def __init__(
        self, parent: QWidget, snapshot: PatientSnapshot, chosen: Callable[[Referral], object]
    ) -> None:
        suggested, self._chosen = suggested_referral(snapshot.screening), chosen
        self._to = QLineEdit(suggested.to)
        self._why = TextBox("Why", "\n".join(suggested.why), "One reason on each line")
        fields: Fields = {"to": ("To", self._to), "why": ("Why", self._why)}
        super().__init__(parent, "Refer", fields, "Write the letter", width=640)
        self._to.selectAll()

    def submit(self) -> None:
        """Passes the referral to `chosen`."""
        if not self._why.text:
            raise FieldError("why", "Say why you are referring the patient.")
        why = tuple(filter(None, map(str.strip, self._why.text.splitlines())))
        referral = Referral(self._to.text().strip(), why)
        self.accept()
        self._chosen(referral)
