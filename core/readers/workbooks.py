"""Reads a workbook's sheets, each as a file of CSV text."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from typing import IO, Any

from core.errors import UserError
from core.readers.csv_rows import LONGEST_CELL, too_long
from core.readers.files import ExportFile

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
LARGEST = 512 << 20  # unpacked
LARGEST_HELD = 128 << 20  # for what a library holds in memory whole
MOST_EXACT = 1e15  # a spreadsheet keeps 15 digits
LINE_BREAK = "\u2028"  # stands for one within a cell

Sheet = tuple[str, Iterable[list[str]]]


def is_workbook(file: ExportFile) -> bool:
    """Returns whether a file is named as a workbook, and is not already one of its sheets."""
    return file.sheet is None and file.name.lower().endswith(SUFFIXES)


def sheets_of(file: ExportFile) -> list[ExportFile]:
    """Returns every sheet that holds anything, hidden or not."""
    with file.open() as stream:
        content = stream.read(LARGEST_HELD + 1)
    modern = file.name.lower().endswith((".xlsx", ".xlsm"))
    try:
        _check_size(file.name, content, modern)
        sheets = (_openpyxl_sheets if modern else _calamine_sheets)(io.BytesIO(content))
        texts = {title: text for title, rows in sheets if (text := _as_csv(file.name, rows))}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise UserError(
            f"{file.name} is damaged, is locked with a password, or is not a workbook. Open it in "
            "a spreadsheet, and save it again as .xlsx."
        ) from error
    if not texts:
        raise UserError(f"{file.name} is empty. Export or save it again.")
    return [
        replace(
            file,
            name=f"{file.name}, sheet “{title}”" if len(texts) > 1 else file.name,
            size=len(text),
            opener=partial(io.BytesIO, text),
            path=None,
            compressed=False,
            sheet=title,
            sheet_of=(file.name, title) if len(texts) > 1 else None,
        )
        for title, text in texts.items()
    ]


def sheet_from(name: str, rows: Iterable[Iterable[Any]]) -> ExportFile:
    """Returns rows of values as a sheet in memory, which is read as a workbook's would be."""
    text = _as_csv(name, ([_text(value, "") for value in row] for row in rows))
    return ExportFile(name, len(text), partial(io.BytesIO, text), chosen=True, sheet=name)


def _too_large(name: str) -> UserError:
    return UserError(f"{name} is too large a workbook. Save each sheet as “CSV UTF-8”.")


def _check_size(name: str, content: bytes, streamed: bool) -> None:
    if len(content) > LARGEST_HELD:
        raise _too_large(name)
    if content.startswith(b"PK"):
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        held = (each for each in parts if not (streamed and "worksheets/" in each.filename))
        if sum(p.file_size for p in parts) > LARGEST or any(
            each.file_size > LARGEST_HELD for each in held
        ):
            raise _too_large(name)


def _as_csv(name: str, rows: Iterable[list[str]]) -> bytes:
    """Returns the rows as CSV, one to a line, so that line numbers are the sheet's row numbers."""
    written = io.StringIO()
    writer, filled = csv.writer(written, lineterminator="\n"), 0
    for row in rows:
        cells = [each.replace("\r", "").replace("\n", LINE_BREAK) for each in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if any(len(cell) > LONGEST_CELL for cell in cells):
            raise too_long(name)
        writer.writerow(cells)
        if cells:
            filled = written.tell()
        if filled > LARGEST_HELD:
            raise _too_large(name)
    return written.getvalue()[:filled].encode()


def _openpyxl_sheets(stream: IO[bytes]) -> Iterator[Sheet]:
    """Yields each sheet. This is slower than calamine, but gives each cell's number format."""
    import openpyxl

    for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs write a size that is too small
        rows = sheet.iter_rows()
        yield sheet.title, ([_text(c.value, c.number_format or "") for c in row] for row in rows)


def _calamine_sheets(stream: IO[bytes]) -> Iterator[Sheet]:
    import python_calamine

    try:
        book = python_calamine.CalamineWorkbook.from_filelike(stream)
        for title in book.sheet_names:
            rows = book.get_sheet_by_name(title, load_merged_cells=False).iter_rows(
                preserve_errors=True
            )
            yield title, ([_text(getattr(c, "value", c), "") for c in row] for row in rows)
    except python_calamine.CalamineError as error:
        raise ValueError from error


def _text(value: Any, number_format: str) -> str:
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        timed = value.time() != time() or "h" in number_format.lower()
        return value.isoformat() if timed else value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in number_format:
            return f"{value * 100:g}"
        if not abs(value) < MOST_EXACT:
            return f"{value:E}"
        if value == int(value):
            # An ID such as 007 is often the number 7, shown with zeros.
            zeros = len(number_format) if set(number_format) == {"0"} else 0
            return str(int(value)).zfill(zeros)
    return "" if value is None else str(value)
