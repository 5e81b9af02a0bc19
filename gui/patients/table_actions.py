"""Importing a table of patients, and exporting tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.errors import explain
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.patients import COLUMN_CHOICES, PatientTable
from core.reports.table_changes import TableChanges
from core.store.clinic import Clinic
from core.workflows import patient_tables
from core.workflows.exports import export_table
from gui.importing.questions import ColumnsDialog, ask_about
from gui.importing.table_preview import TablePreviewDialog
from gui.tasks import wait_for
from gui.widgets.dialogs import tell
from gui.widgets.files import TABLE_FORMATS, TABLES, file_to_open, file_to_save


def import_patients(parent: QWidget, clinic: Clinic, changed: Callable[[], None]) -> None:
    if (path := file_to_open(parent, "Patient table", TABLES)) is None:
        return

    def failed(hints: ReadingOptions, error: Exception) -> None:
        if not ask_about(parent, clinic, error, hints, COLUMN_CHOICES, look):
            tell(parent, explain(error))

    def look(hints: ReadingOptions) -> None:
        def confirm(table: PatientTable | None) -> None:
            if table:
                chosen = partial(preview, hints)
                ColumnsDialog(
                    parent, clinic, table.top, COLUMN_CHOICES, chosen, table.unread
                ).open()
            else:
                preview(hints)

        wait_for(
            parent,
            "Reading the table",
            lambda _: patient_tables.doubtful_columns(clinic, path, hints),
            confirm,
            partial(failed, hints),
        )

    def preview(hints: ReadingOptions) -> None:
        def show(changes: TableChanges) -> None:
            TablePreviewDialog(parent, clinic, path, hints, changes, changed).open()

        work = partial(patient_tables.preview_patients, clinic, path, hints)
        wait_for(parent, "Checking the rows", work, show, partial(failed, hints))

    look(DEFAULT_OPTIONS)


def export_actions(
    parent: QWidget, clinic: Clinic, patient_id: Callable[[], str | None], title: str
) -> dict[str, Callable[[], None]]:
    def export(kind: str) -> None:
        path = file_to_save(parent, f"Export {kind}", kind, TABLE_FORMATS)
        if path is None:
            return
        work = partial(export_table, clinic, kind, path, patient_id(), for_excel=True)
        note = f"Saved {path.name}. It is not encrypted, and it identifies patients."
        wait_for(parent, "Exporting", work, lambda _: tell(parent, note))

    return {title.format(k): partial(export, k) for k in ("patients", "days", "epochs", "minutes")}
