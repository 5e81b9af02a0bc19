"""A document in a window of its own, to print or save."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from core.progress import Progress
from core.store.clinic import Clinic
from core.workflows.printing import Document
from gui.pages.plan.paper import Paper
from gui.tasks import wait_for
from gui.widgets.basics import button, column, row


def show_document(parent: QWidget, clinic: Clinic, make: Callable[[Progress], Document]) -> None:
    def show(document: Document) -> None:
        dialog = QDialog(parent)
        dialog.setWindowTitle(document.kind.capitalize())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        paper = Paper(clinic)
        dialog.setLayout(column(paper, row(None, button("Close", dialog.accept)), margin=12))
        paper.show_document(document)
        paper.banner.say(document.note, "caution")
        dialog.resize(860, 680)
        dialog.open()

    wait_for(parent, "Preparing the page", make, show)
