"""A document's preview, with Print and Save."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from core.prescription.signing import lacks_phones
from core.store.clinic import Clinic
from core.workflows import printing
from core.workflows.access import settings_of
from core.workflows.printing import Document
from gui.prescription.dialogs import PhonesDialog
from gui.widgets.basics import Banner, button, column, label, restyle, row
from gui.widgets.files import file_to_save
from gui.widgets.printing import PdfPreview, print_pages


class DocumentView(QWidget):
    settings_changed = Signal()

    def __init__(self, clinic: Clinic, sign: QPushButton | None = None) -> None:
        super().__init__()
        self._clinic, self._for_patient = clinic, sign is not None
        self._sign = sign = sign or QPushButton()
        self.document: Document | None = None
        self.banner, self.preview = Banner(), PdfPreview()
        self._title = label(role="heading")
        self._print = button("Print…", lambda: self.with_phones(self.print_now))
        self._print.setShortcut("Ctrl+P")
        self._save = button("Save PDF…", lambda: self.with_phones(self._save_now))
        top = row(self._title, self._save, self._print, sign, spacing=6)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.banner, self.preview))
        self.after_refresh: Callable[[], None] | None = None

    def show_document(self, document: Document | None, to_sign: bool = False) -> None:
        self.hold()
        self.document = document
        self.preview.show_pdf(document.pdf if document else None)
        if document:
            self._title.setText(document.kind.capitalize())
            self._sign.setVisible(to_sign)
            restyle(self._print, "primary", not to_sign)
            for each in (self._print, self._save, self._sign):
                each.setEnabled(True)
            waiting, self.after_refresh = self.after_refresh, None
            if waiting:
                waiting()

    def hold(self) -> None:
        """What is on view is out of date, so it must not be printed or signed."""
        self.document = None
        for each in (self._print, self._save, self._sign):
            each.setEnabled(False)

    def with_phones(self, action: Callable[[], None]) -> None:
        def saved() -> None:
            self.settings_changed.emit()
            self.after_refresh = action  # once the page has been drawn again with the numbers

        if self._for_patient and lacks_phones(settings_of(self._clinic)):
            PhonesDialog(self, self._clinic, saved).open()
        else:
            action()

    def print_now(self) -> None:
        if (document := self.document) and print_pages(self, self.preview.pages):
            printing.record_printing(self._clinic, document)
            self.banner.say("Sent to the printer.", "good")

    def _save_now(self) -> None:
        if (document := self.document) and (
            path := file_to_save(self, "Save", f"{document.kind}.pdf", {"PDF (*.pdf)": ".pdf"})
        ):
            printing.save_document(self._clinic, document, path)
            self.banner.say(f"Saved {path.name}.", "good")
