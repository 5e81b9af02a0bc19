"""Previews a document, and prints or saves it."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from core.errors import CancelledError
from core.prescription.signing import lacks_phones
from core.progress import Progress
from core.store.clinic import Clinic
from core.workflows import printing
from core.workflows.access import settings_of
from core.workflows.printing import Document
from gui.shortcuts import press_with
from gui.tasks import result_of, wait_for
from gui.widgets.controls import Banner, button, label, restyle
from gui.widgets.dialogs import show_dialog
from gui.widgets.files import file_to_save
from gui.widgets.layouts import Stretched, column, row
from gui.widgets.phones_dialog import PhonesDialog
from gui.widgets.printing import PdfPreview, print_pages

HEADROOM = 16  # pixels


class DocumentView(QWidget):
    """A document's preview, under Save, Print and, for a plan, the `sign` button."""

    settings_changed = Signal()
    plan_issued = Signal(str)  # a signed plan was printed or saved, as this sentence says

    def __init__(self, clinic: Clinic, sign: QPushButton | None = None) -> None:
        super().__init__()
        self._clinic, self._for_patient = clinic, sign is not None
        self._sign = sign = sign or QPushButton()
        self.document: Document | None = None
        self.banner, self.preview = Banner(), PdfPreview()
        self._title = label(role="heading")
        self._print = button("Print…", lambda: self.ensure_phones_then(self.print_now))
        press_with("Ctrl+P", self._print)
        self._save = button("Save PDF…", lambda: self.ensure_phones_then(self._save_now))
        top = row(Stretched(self._title), self._save, self._print, sign, spacing=6)
        self.setLayout(column(top, self.banner, self.preview))
        self.after_refresh: Callable[[], None] | None = None

    def show_document(self, document: Document | None, to_sign: bool = False) -> None:
        """Previews a document and enables its buttons, or shows nothing for None."""
        self.mark_out_of_date()
        self.document = document
        self.preview.show_pdf(document.pdf if document else None)
        self._title.setText(document.kind.capitalize() if document else "")
        if document:
            self._sign.setVisible(to_sign)
            restyle(self._print, "primary", not to_sign)
            for each in (self._print, self._save, self._sign):
                each.setEnabled(True)
            waiting, self.after_refresh = self.after_refresh, None
            if waiting:
                waiting()

    def show_page(self, page: int, number: int | None = None) -> None:
        """Scrolls to a page, from 0, or to the line on it that starts with this number.

        A place that is already near the top of the view is left where it is.
        """
        pages, bar = self.preview.pages, self.preview.verticalScrollBar()
        down = 0.0
        if number and (line := re.search(rf"^{number}\. ", pages.getAllText(page).text(), re.M)):
            top = pages.getSelectionAtIndex(page, line.start(), 1).boundingRectangle().top()
            down = top / pages.pagePointSize(page).height()
        place = round((page + down) * (bar.maximum() + bar.pageStep()) / pages.pageCount())
        if not bar.value() <= place <= bar.value() + bar.pageStep() // 2:
            bar.setValue(place - HEADROOM)

    def mark_out_of_date(self) -> None:
        """Disables the buttons, so that what is on view cannot be printed, saved or signed."""
        self.document = None
        for each in (self._print, self._save, self._sign):
            each.setEnabled(False)

    def ensure_phones_then(self, action: Callable[[], None]) -> None:
        """Calls `action`, after asking for the clinic's phone numbers if a plan lacks them."""

        def saved() -> None:
            self.settings_changed.emit()
            self.after_refresh = action  # once the page has been drawn again with the numbers

        if self._for_patient and lacks_phones(result_of(self, settings_of, self._clinic)):
            PhonesDialog(self, self._clinic).open_then(saved)
        else:
            action()

    def print_now(self) -> None:
        """Opens the print dialog, and records the printing in the audit trail."""
        if (document := self.document) is None:
            return
        try:
            printer = print_pages(self, self.preview.pages)
        except CancelledError:
            result_of(self, printing.record_stopped_printing, self._clinic, document)
            self.banner.say("Printing was stopped. Destroy any pages that come out.", "caution")
            return
        if printer:
            result_of(self, printing.record_printing, self._clinic, document)
            file = Path(printer.outputFileName()).name
            self._issued(document, f"Printed to {file}." if file else "Sent to the printer.")

    def _save_now(self) -> None:
        if (document := self.document) and (
            path := file_to_save(self, "Save", document.file_name, {".pdf": "PDF"})
        ):
            result_of(self, printing.save_document, self._clinic, document, path)
            self._issued(document, f"Saved {path.name}.")

    def _issued(self, document: Document, said: str) -> None:
        self.banner.say(said, "good")
        if document.number:
            self.plan_issued.emit(said)


def show_document(parent: QWidget, clinic: Clinic, make: Callable[[Progress], Document]) -> None:
    """Makes a document behind a progress bar, and previews it in a dialog of its own."""

    def show(document: Document) -> None:
        (paper := DocumentView(clinic)).show_document(document)
        paper.banner.say(document.note, "caution")
        show_dialog(parent, document.kind.capitalize(), paper, width=860, height=680)

    wait_for(parent, "Preparing the page", make, show)
