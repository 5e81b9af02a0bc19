"""Writes tables as CSV, Parquet, a workbook, or for Stata or SPSS, a piece at a time."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from core.errors import UserError
from core.reports.labelled_files import write_spss, write_stata

Writer = Callable[[IO[bytes], pa.Schema, Iterable[pa.Table]], None]
SHEET_ROWS = 1_048_576
_ROW_GROUP = 200_000


def writer_for(suffix: str, for_excel: bool = False) -> Writer:
    """Returns the function that writes files with this suffix, or refuses the suffix."""
    writers: dict[str, Writer] = {
        ".csv": partial(write_csv, for_excel=for_excel),
        ".parquet": _write_parquet,
        ".xlsx": _write_workbook,
        ".dta": write_stata,
        ".sav": write_spss,
    }
    if suffix.lower() not in writers:
        raise UserError(f"Tables cannot be saved as “{suffix}”. Use one of: {', '.join(writers)}.")
    return writers[suffix.lower()]


def write_csv(
    file: IO[bytes], schema: pa.Schema, pieces: Iterable[pa.Table], for_excel: bool = False
) -> None:
    """Writes UTF-8. `for_excel` adds the byte-order mark without which Excel garbles accents."""

    def write(rows: Iterable[Iterable[object]]) -> None:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        file.write(text.getvalue().encode())

    if for_excel:
        file.write(codecs.BOM_UTF8)
    write([_as_text(pa.chunked_array([schema.names], pa.string())).to_pylist()])
    for piece in pieces:
        write(zip(*(_as_text(column).to_pylist() for column in piece.columns), strict=True))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.string():
        return column.cast(pa.string())
    # A spreadsheet would run such text as a formula.
    return pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")


def _write_parquet(file: IO[bytes], schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        waiting, rows = [schema.empty_table()], 0
        for piece in pieces:
            waiting.append(piece)
            if (rows := rows + len(piece)) >= _ROW_GROUP:
                writer.write_table(pa.concat_tables(waiting))
                waiting, rows = [schema.empty_table()], 0
        writer.write_table(pa.concat_tables(waiting))


def _write_workbook(file: IO[bytes], schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    import xlsxwriter

    tables, rows = [], 1
    for piece in pieces:
        tables.append(piece)
        if (rows := rows + len(piece)) > SHEET_ROWS:
            raise UserError("This table has more rows than a sheet holds. Use .csv or .parquet.")
    # In memory, because the alternative is patients' data in a temporary file.
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd"}) as book:
        # The day of an export would date the last rows of anyone who still wears a device.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(schema) - 1, 16)
        # Without this, text in braces would still become an array formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        whole = pa.concat_tables([schema.empty_table(), *tables])
        for position, name in enumerate(schema.names):
            sheet.write_column(0, position, [name, *whole[name].to_pylist()])
