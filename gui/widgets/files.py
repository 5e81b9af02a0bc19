"""Choosing files and folders."""

from pathlib import Path

from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.widgets.dialogs import confirm

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx);;Any file (*)"
TABLE_FORMATS = {
    "CSV (*.csv)": ".csv",
    "Excel workbook (*.xlsx)": ".xlsx",
    "Parquet (*.parquet)": ".parquet",
}


def file_to_open(parent: QWidget, title: str, kinds: str, start: str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, start, kinds)
    return Path(name) if name else None


def files_to_open(parent: QWidget, title: str) -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title)[0]]


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def file_to_save(parent: QWidget, title: str, stem: str, formats: dict[str, str]) -> Path | None:
    """`formats` gives each filter's suffix, which is added if it was left off."""
    name, chosen = QFileDialog.getSaveFileName(parent, title, stem, ";;".join(formats))
    if not name or Path(name).suffix.lower() in formats.values():
        return Path(name) if name else None
    path = Path(name + formats[chosen])
    kept = path.exists() and not confirm(parent, f"Replace {path.name}?", "Replace")
    return None if kept else path


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
