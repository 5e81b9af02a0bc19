"""Shows how a patient gets an export from their brand, to read or to print for them."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QWidget

from core.store.clinic import Clinic
from core.workflows.languages import language_names
from core.workflows.printing import brand_names, help_document
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import label, named
from gui.widgets.document_view import DocumentView
from gui.widgets.form import Dropdown
from gui.widgets.layouts import ALL_ROOM, Stretched, column, row


class ExportHelpPage(QWidget):
    """The list of brands, beside the chosen brand's instructions."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task = clinic, BackgroundTask(self)
        self.brands, self.paper = named("Brand", QListWidget()), DocumentView(clinic)
        self.brands.setObjectName("choices")
        self.brands.setFixedWidth(240)
        self.brands.currentRowChanged.connect(self._show)
        self.language = named("Language", Dropdown({"en": "English"}))
        self.language.setFixedWidth(240)
        self.language.chosen.connect(self._show)
        self.paper.setMaximumWidth(760)
        self.paper.show_document(None)
        choices = column(self.language, self.brands)
        body = row(choices, Stretched(self.paper, ALL_ROOM), None, spacing=12)
        self.setLayout(column(label("Getting an export", "title"), body, margin=16))

    def showEvent(self, event: QShowEvent) -> None:
        self.language.set_options(
            result_of(self, language_names, self._clinic), self.language.value
        )
        if not self.brands.count():
            self.brands.addItems(brand_names())
            self.brands.setCurrentRow(0)
        else:
            self._show()  # a language may have been corrected or removed

    def _show(self) -> None:
        brand, code = brand_names()[self.brands.currentRow()], str(self.language.value)
        self.paper.mark_out_of_date()
        self._task.start(
            lambda _: help_document(self._clinic, brand, code), self.paper.show_document
        )
