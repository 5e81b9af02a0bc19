"""A document in a window of its own, to print or save."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.progress import Progress
from core.store.clinic import Clinic
from core.workflows.printing import Document
from gui.tasks import wait_for
from gui.widgets.dialogs import show_dialog
from gui.widgets.document_view import DocumentView


def show_document(parent: QWidget, clinic: Clinic, make: Callable[[Progress], Document]) -> None:
    def show(document: Document) -> None:
        (paper := DocumentView(clinic)).show_document(document)
        paper.banner.say(document.note, "caution")
        show_dialog(parent, document.kind.capitalize(), paper, width=860, height=680)

    wait_for(parent, "Preparing the page", make, show)
