"""Leads the user through importing a table of patients."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.errors import explain
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.patient_headings import COLUMN_CHOICES
from core.readers.patients import PatientTable
from core.reports.table_changes import TableChanges
from core.store.clinic import Clinic
from core.workflows import column_mappings, patient_tables
from gui.importing.columns_dialog import ColumnsDialog
from gui.importing.patient_table_dialog import PatientTableDialog
from gui.importing.questions import ask_how_to_read
from gui.tasks import result_of, wait_for
from gui.widgets.controls import label
from gui.widgets.dialogs import show_dialog, tell
from gui.widgets.files import TABLES, file_to_open

LONGEST_MESSAGE = 4  # lines. A message box cannot scroll, so a longer list gets a dialog


def import_patient_table(parent: QWidget, clinic: Clinic, changed: Callable[[], None]) -> None:
    """Asks for a table and about any doubtful columns, and then previews its changes.

    `changed` is called if the user goes on to import it.
    """
    if (path := file_to_open(parent, "Patient table", TABLES)) is None:
        return

    def failed(options: ReadingOptions, error: Exception) -> None:
        if ask_how_to_read(parent, clinic, error, options, COLUMN_CHOICES, look):
            return
        if len((why := explain(error)).splitlines()) <= LONGEST_MESSAGE:
            tell(parent, why)
        else:
            title = "Correct these, and import the table again"
            show_dialog(parent, title, label(title, "title"), label(why), width=860)

    def look(options: ReadingOptions) -> None:
        def confirm(table: PatientTable | None) -> None:
            if table:
                dialog = ColumnsDialog(
                    parent, clinic, table.top, COLUMN_CHOICES, options, table.unread
                )
                dialog.open_then(lambda: preview(dialog.with_choices()))
            else:
                preview(options)

        work = partial(patient_tables.doubtful_columns, clinic, path, options)
        wait_for(parent, "Reading the table", lambda _: work(), confirm, partial(failed, options))

    def preview(options: ReadingOptions) -> None:
        def show(changes: TableChanges) -> None:
            result_of(parent, column_mappings.remember, clinic, options)
            PatientTableDialog(parent, clinic, path, options, changes, changed).open()

        work = partial(patient_tables.preview_patients, clinic, path, options)
        wait_for(parent, "Checking the rows", work, show, partial(failed, options))

    look(DEFAULT_OPTIONS)
