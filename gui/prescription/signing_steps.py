"""Leads from "Sign and print" through what must be settled first to the signature."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from core.errors import ChangedMeanwhileError
from core.prescription.checks import beyond
from core.prescription.draft import Draft
from core.prescription.own_exercises import with_latest
from core.prescription.signing import UNFINISHED_VISIT, unconfirmed, unsettled
from core.prescription.snapshot import PatientSnapshot
from core.prescription.suggestion import Suggestion
from core.reports.overview import TabKey
from core.store.clinic import Clinic
from core.workflows.own_exercises import own_exercises
from gui.prescription.draft_bar import OUTDATED, DraftBar
from gui.prescription.sign_dialog import SignDialog
from gui.widgets.dialogs import ask


class SigningSteps(QObject):
    """The prompts that come before a signature, and the dialog that takes it."""

    go_to = Signal(object)
    question_wanted = Signal(str)
    signed = Signal()
    abandoned = Signal()

    def __init__(self, page: QWidget, clinic: Clinic, bar: DraftBar) -> None:
        super().__init__(page)
        self._page, self._clinic, self._bar = page, clinic, bar

    def ready(self, snapshot: PatientSnapshot, news: str, unfinished: bool) -> bool:
        """Returns whether signing may go on. If not, it has offered the way to what is missing.

        `news` says what has changed since the draft was made.
        """
        if self._bar.outdated:
            choices = {"update": "Update the draft", "sign": "Sign it as it is", "": "Cancel"}
            choice = ask(self._page, f"{OUTDATED}\n\n{news}", choices)
            if choice == "update":
                self._bar.update_draft()
            if choice != "sign":
                return False
        if missing := UNFINISHED_VISIT if unfinished else unconfirmed(snapshot):
            if self._offer(missing, "Open the visit"):
                self.go_to.emit(TabKey.ASSESSMENT)
            return False
        if waiting := unsettled(snapshot):
            question, text = waiting[0].question, waiting[0].text
            if question and self._offer(text, "Open the visit"):
                self.question_wanted.emit(question)
            elif not question and self._offer(text, "Open the diary"):
                self.go_to.emit(TabKey.DIARY)
        return not waiting

    def _offer(self, text: str, action: str) -> bool:
        return ask(self._page, text, {True: action, False: "Cancel"})

    def confirm(self, snapshot: PatientSnapshot, suggestion: Suggestion, draft: Draft) -> None:
        """Opens the dialog that signs the draft."""
        exceeded, opened = list(beyond(draft, suggestion)), self._bar.opened

        def check() -> None:
            opened.check_latest()
            if with_latest(draft, own_exercises(self._clinic), suggestion.ability) != draft:
                raise ChangedMeanwhileError("one of the clinic's exercises in this plan")

        dialog = SignDialog(
            self._page, self._clinic, snapshot, draft, exceeded, lambda _: self.signed.emit(), check
        )
        dialog.rejected.connect(self.abandoned)  # it may have been refused as out of date
        dialog.limits_wanted.connect(lambda: self.question_wanted.emit("restrictions"))
        dialog.open()
