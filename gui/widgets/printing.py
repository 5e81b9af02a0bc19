"""Previews and prints PDFs straight from memory."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSizeF, Qt
from PySide6.QtGui import QPageSize, QPainter, QTextDocument
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from core.errors import UserError
from core.files import refuse_clinics
from gui.tasks import result_of

PRINT_DPI = 300


class PdfPreview(QPdfView):
    """A PDF's pages, fitted to the width of the view."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview")
        self.setPageMode(QPdfView.PageMode.MultiPage)
        self.setZoomMode(QPdfView.ZoomMode.FitToWidth)
        self.pages, self._buffer = QPdfDocument(self), QBuffer(self)
        self.setDocument(self.pages)

    def show_pdf(self, pdf: bytes | None) -> None:
        """Shows a PDF at the same scroll position as the last one, or nothing for None."""
        place = self.verticalScrollBar().value()  # an edit should not lose the reader's place
        self.pages.close()
        self._buffer.close()
        self._buffer.setData(QByteArray(pdf or b""))
        if pdf:
            self._buffer.open(QBuffer.OpenModeFlag.ReadOnly)
            self.pages.load(self._buffer)
            self.verticalScrollBar().setValue(place)


def print_pages(parent: QWidget, pages: QPdfDocument) -> bool:
    """Asks for a printer, and prints a PDF's pages. Returns False if the user cancelled."""
    printer = _printer()
    printer.setPageSize(QPageSize(pages.pagePointSize(0), QPageSize.Unit.Point))
    printer.setFullPage(True)
    if not _ready(parent, printer, pages.pageCount()):
        return False
    painter = QPainter()
    if not painter.begin(printer):
        raise UserError("The printer did not accept the job. Check it, or save a PDF instead.")
    paper = printer.paperRect(QPrinter.Unit.DevicePixel).size()
    first = max(printer.fromPage(), 1) - 1
    for page in range(first, printer.toPage() or pages.pageCount()):
        if page > first:
            printer.newPage()
        points = pages.pagePointSize(page)
        fitted = QSizeF(points).scaled(paper, Qt.AspectRatioMode.KeepAspectRatio)
        image = result_of(parent, pages.render, page, (points * PRINT_DPI / 72).toSize())
        painter.drawImage(QRectF(0, 0, fitted.width(), fitted.height()), image)
    return painter.end()


def print_text(parent: QWidget, text: str) -> None:
    """Asks for a printer, and prints plain text."""
    if _ready(parent, printer := _printer(), 1):
        document = QTextDocument()
        document.setPlainText(text)
        document.print_(printer)


def choose_printer(parent: QWidget, printer: QPrinter, page_count: int) -> bool:
    """Opens the system's print dialog. Returns False if the user cancelled."""
    dialog = QPrintDialog(printer, parent)
    dialog.setMinMax(1, page_count)
    return dialog.exec() == QPrintDialog.DialogCode.Accepted


def _ready(parent: QWidget, printer: QPrinter, page_count: int) -> bool:
    """Asks for a printer. Returns False if the user cancelled.

    The dialog can print to a file, which Qt writes by itself, so a clinic's folder is refused here.
    """
    chosen = choose_printer(parent, printer, page_count)
    if chosen and printer.outputFileName():
        refuse_clinics(Path(printer.outputFileName()))
    return chosen


def _printer() -> QPrinter:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName("StrideRx")  # print queues keep logs, so no patient is named
    return printer
