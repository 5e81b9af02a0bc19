"""The Notes tab: the visit's note, every other note, the letters and discharge."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from core.clinical.notes import DischargeReason, Note, NoteKind
from core.errors import UserError
from core.formatting import long_date
from core.prescription.snapshot import PatientSnapshot
from core.reports.letter_text import LetterKind, Referral
from core.store.clinic import Clinic
from core.workflows import notes
from gui.notes.discharge_dialog import DischargeDialog
from gui.notes.history import NoteDialog, note_card
from gui.notes.letter_dialog import LetterDialog, ReferralDialog
from gui.notes.text_box import TextBox
from gui.notes.visit_card import VisitCard
from gui.patients.base_tab import PatientTab
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import Banner, button, label, menu_button
from gui.widgets.dialogs import confirm
from gui.widgets.layouts import Stretched, card, column, fill, panel, row, scrolling

FIRST_NOTES, MORE_NOTES = 8, 25  # cards are widgets, so a long list is built a part at a time


class NotesTab(PatientTab):
    """Whatever is typed here is kept when the tab or the patient is left."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task, self._patient_id = BackgroundTask(self), ""
        self._letter_due = ""  # the patient whose discharge letter opens once they are read again
        self.visit, self.banner = VisitCard(clinic), Banner()
        self.visit.kept.connect(self._refresh)
        self.new_note = TextBox("New note", hint="Add a note, or what was said on the phone")
        self.new_note.setFixedHeight(64)
        self._adders = [
            button("Add note", partial(self._try_add, NoteKind.FREE), icon="plus"),
            button("Add call", partial(self._try_add, NoteKind.CALL), icon="phone-outline"),
        ]
        self.new_note.textChanged.connect(self._enable_adders)
        self._enable_adders()
        letters: dict[str, Callable[[], object]] = {
            "Ask for clearance…": partial(self.write_letter, LetterKind.CLEARANCE),
            "Report progress…": partial(self.write_letter, LetterKind.PROGRESS),
            "Refer…": self._refer,
            "Discharge letter…": self._discharge_letter,
        }
        self.letters = menu_button("Write a letter", letters, icon="email-outline")
        self._discharge = button("Discharge…", self.open_discharge, icon="exit-to-app")
        self._undo = button("Undo discharge…", self._undo_discharge, icon="undo")
        self._discharged, self._cards = Banner(), column()
        self._kept: list[list[Note]] = []
        self._most, self.more = FIRST_NOTES, button("", self._show_more)
        side = column(
            row(self.letters, self._discharge, self._undo, None),
            self._discharged,
            self.banner,
            card(self.new_note, row(*self._adders, None), margin=10),
            Stretched(scrolling(column(self._cards, self.more, None), "Notes")),
        )
        self._content = panel(row(Stretched(self.visit, 3), Stretched(side, 2), spacing=12))
        self._content.hide()
        self.lay_out(column(self._content), "Notes and letters")

    def clear(self) -> None:
        """Keeps anything that was typed, and removes the patient's notes from view."""
        with suppress(UserError):  # what cannot be kept stays in its box for the next draw
            self._keep_typed()
        self._task.cancel()
        self._content.hide()
        self.banner.say()
        self.visit.banner.say()
        self.visit.show_note(None)
        fill(self._cards)

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Shows the patient's notes."""
        if snapshot.patient.patient_id != self._patient_id:
            self._discard_typed()
            self._most = FIRST_NOTES
        self._patient_id, gone = snapshot.patient.patient_id, snapshot.discharged
        said = gone and f"Discharged on {long_date(gone.on)}: {gone.reason.label.lower()}."
        self._discharged.say(said or "", "plain")
        self._discharge.setVisible(gone is None)
        self._undo.setVisible(gone is not None)
        self._refresh()

    @property
    def unsaved(self) -> bool:
        return self.visit.unsaved or self.new_note.edited

    def may_leave(self) -> bool:
        """Keeps anything that was typed. Only if that fails is the user asked."""
        try:
            self._keep_typed()
        except UserError as error:
            if not confirm(self, f"What you typed cannot be kept. {error}", "Discard", "Stay"):
                return False
            self._discard_typed()
        return True

    def write_letter(self, kind: LetterKind, referral: Referral | None = None) -> None:
        """Opens a letter, already written, beside its preview."""
        if snapshot := self.snapshot:
            text = result_of(self, notes.draft_letter, self.clinic, snapshot, kind, referral)
            dialog = LetterDialog(self, self.clinic, snapshot, kind, text)
            dialog.finished.connect(self._refresh)
            dialog.open()

    def _refresh(self) -> None:
        if snapshot := self.snapshot:
            self._task.start(
                lambda _: (
                    notes.latest_visit_note(self.clinic, snapshot),
                    notes.notes_of(self.clinic, snapshot.patient.patient_id),
                ),
                lambda found: self._show(*found),
            )

    def _show(self, visit: notes.VisitNote | None, kept: list[list[Note]]) -> None:
        self.visit.show_note(visit)
        self._kept = kept
        self._list_notes()
        self._content.show()
        due, self._letter_due = self._letter_due, ""
        if due == self._patient_id:
            self.write_letter(LetterKind.DISCHARGE)

    def _list_notes(self) -> None:
        shown, left = self._kept[: self._most], self._kept[self._most :]
        cards = [note_card(each, partial(self._open_note, each)) for each in shown]
        fill(self._cards, *cards or [label("No note has been kept yet.", "muted")])
        self.more.setText(f"Show earlier notes ({len(left):,} left)")
        self.more.setVisible(bool(left))

    def _show_more(self) -> None:
        self._most += MORE_NOTES
        self._list_notes()

    def _keep_typed(self) -> None:
        if self.visit.unsaved:
            self.visit.keep()
        if self.new_note.edited:
            self._add(NoteKind.FREE)

    def _discard_typed(self) -> None:
        self.visit.discard()
        self.new_note.clear()

    def _enable_adders(self) -> None:
        for each in self._adders:
            each.setEnabled(self.new_note.edited)

    def _add(self, kind: NoteKind) -> None:
        result_of(self, notes.add_note, self.clinic, self._patient_id, kind, self.new_note.text)
        self.new_note.clear()
        self._refresh()

    def _try_add(self, kind: NoteKind) -> None:
        self.banner.say()
        self.new_note.setFocus()
        try:
            self._add(kind)
        except UserError as error:
            self.banner.show_error(error)

    def _open_note(self, versions: list[Note]) -> None:
        NoteDialog(self, self.clinic, self._patient_id, versions).open_then(self._refresh)

    def _refer(self) -> None:
        if self.snapshot:
            chosen = partial(self.write_letter, LetterKind.REFERRAL)
            ReferralDialog(self, self.snapshot, chosen).open()

    def _discharge_letter(self) -> None:
        if self.snapshot and self.snapshot.discharged:
            self.write_letter(LetterKind.DISCHARGE)
        else:
            self.open_discharge()

    def open_discharge(self) -> None:
        """Opens the discharge form, and afterwards the letter if it is wanted."""

        def discharged() -> None:
            self._letter_due = self._patient_id if dialog.with_letter.isChecked() else ""
            self.changed.emit()

        if self.snapshot and self.may_leave():
            (dialog := DischargeDialog(self, self.clinic, self.snapshot)).open_then(discharged)

    def _undo_discharge(self) -> None:
        gone = self.snapshot.discharged if self.snapshot else None
        question = "Undo this discharge? Its note stays, marked as withdrawn."
        if gone and gone.reason is DischargeReason.DIED:
            question += " The date of death is removed too."
        if confirm(self, question, "Undo discharge"):
            try:
                result_of(self, notes.undo_discharge, self.clinic, self._patient_id)
            except UserError as error:
                self.banner.show_error(error)
            else:
                self.changed.emit()
