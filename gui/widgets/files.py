"""Choosing files and folders."""

from pathlib import Path

import platformdirs
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.widgets.dialogs import confirm

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;Any file (*)"
TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".parquet": "Parquet"}


class _LastFolder:
    """Where the last choice was made. It is never saved: folders are named after patients."""

    folder = platformdirs.user_documents_path()

    @classmethod
    def start(cls, name: str = "") -> str:
        return str((cls.folder if cls.folder.is_dir() else Path.home()) / name)

    @classmethod
    def chosen(cls, name: str) -> Path | None:
        if name:
            cls.folder = Path(name).parent
        return Path(name) if name else None


def file_to_open(parent: QWidget, title: str, kinds: str, start: str = "") -> Path | None:
    return _LastFolder.chosen(
        QFileDialog.getOpenFileName(parent, title, _LastFolder.start(start), kinds)[0]
    )


def files_to_open(parent: QWidget, title: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _LastFolder.start())
    return list(filter(None, map(_LastFolder.chosen, names)))


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    return _LastFolder.chosen(QFileDialog.getExistingDirectory(parent, title, _LastFolder.start()))


def folder_to_make(parent: QWidget, title: str, name: str) -> Path | None:
    return _LastFolder.chosen(
        QFileDialog.getSaveFileName(parent, title, _LastFolder.start(name))[0]
    )


def file_to_save(parent: QWidget, title: str, stem: str, formats: dict[str, str]) -> Path | None:
    """`formats` gives each filter's suffix, which is added if it was left off."""
    filters = {f"{words} (*{suffix})": suffix for suffix, words in formats.items()}
    name, kind = QFileDialog.getSaveFileName(
        parent, title, _LastFolder.start(stem), ";;".join(filters)
    )
    if (path := _LastFolder.chosen(name)) is None or path.suffix.lower() in formats:
        return path
    path = Path(name + filters[kind])
    kept = path.exists() and not confirm(parent, f"Replace {path.name}?", "Replace")
    return None if kept else path


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
