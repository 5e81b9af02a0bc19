"""Importing a table of patients, and exporting tables."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from core.errors import explain
from core.readers.hints import NO_HINTS, Hints
from core.readers.patients import COLUMN_CHOICES
from core.store.clinic import Clinic
from core.workflows import patients
from core.workflows.exports import export_table
from gui.pages.questions import ColumnsDialog, ask_about
from gui.tasks import wait_for
from gui.widgets.basics import ask, tell

TABLE_FORMATS = {
    "CSV (*.csv)": ".csv",
    "Excel workbook (*.xlsx)": ".xlsx",
    "Parquet (*.parquet)": ".parquet",
}


def import_patients(parent: QWidget, clinic: Clinic, changed: Callable[[], None]) -> None:
    name, _ = QFileDialog.getOpenFileName(
        parent, "Patient table", filter="Tables (*.csv *.tsv *.txt *.xlsx)"
    )

    def done(result: patients.TableImport) -> None:
        changed()
        tell(parent, str(result))

    def failed(hints: Hints, error: Exception) -> None:
        if not ask_about(parent, clinic, error, hints, COLUMN_CHOICES, look):
            tell(parent, explain(error))

    def look(hints: Hints) -> None:
        def confirm(top: list[list[str]]) -> None:
            if top:
                ColumnsDialog(parent, clinic, top, COLUMN_CHOICES, lambda: save(hints)).open()
            else:
                save(hints)

        wait_for(
            parent,
            "Reading the table",
            lambda _: patients.doubtful_columns(clinic, Path(name), hints),
            confirm,
            partial(failed, hints),
        )

    def save(hints: Hints) -> None:
        work = partial(patients.import_patients, clinic, Path(name), hints)
        wait_for(parent, "Saving", work, done, partial(failed, hints))

    if name:
        look(NO_HINTS)


def choose_file(parent: QWidget, title: str, stem: str, formats: dict[str, str]) -> Path | None:
    """Where to save. `formats` gives each filter's suffix, which is added if it was left off."""
    name, chosen = QFileDialog.getSaveFileName(parent, title, stem, ";;".join(formats))
    if not name or Path(name).suffix.lower() in formats.values():
        return Path(name) if name else None
    path = Path(name + formats[chosen])
    kept = path.exists() and ask(parent, f"Replace {path.name}?", "Replace", "Cancel") != "Replace"
    return None if kept else path


def export_actions(
    parent: QWidget, clinic: Clinic, patient_id: Callable[[], str | None], title: str
) -> dict[str, Callable[[], None]]:
    def export(kind: str) -> None:
        path = choose_file(parent, f"Export {kind}", kind, TABLE_FORMATS)
        if path is None:
            return
        work = partial(export_table, clinic, kind, path, patient_id())
        note = f"Saved {path.name}. It is not encrypted, and it identifies patients."
        wait_for(parent, "Exporting", work, lambda _: tell(parent, note))

    return {title.format(k): partial(export, k) for k in ("patients", "days", "epochs", "minutes")}
