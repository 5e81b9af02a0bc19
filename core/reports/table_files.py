"""Writes tables as CSV, Parquet, a workbook, or for Stata or SPSS, a piece at a time."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from core.errors import UserError
from core.reports.labelled_files import write_spss, write_stata

Writer = Callable[[IO[bytes], pa.Schema, Iterable[pa.Table]], None]
SHEET_ROWS = 1_048_576
_ROW_GROUP, _CSV_ROWS = 200_000, 20_000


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
    if for_excel:
        file.write(codecs.BOM_UTF8)
    file.write(_lines([pa.array([name], pa.string()) for name in schema.names]))
    for gathered in _gathered(pieces, _CSV_ROWS):
        for batch in gathered.combine_chunks().to_batches(_CSV_ROWS):
            file.write(_lines(batch.columns))


def _lines(columns: Sequence[pa.Array]) -> bytes:
    """Arrow's own writer would put every text in quotation marks."""
    lines = pc.binary_join_element_wise(*map(_cells, columns), ",", null_handling="replace")
    if len(columns) == 1:  # readers skip a blank line
        lines = pc.if_else(pc.equal(lines, ""), '""', lines)
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
    return bytes(whole[0].as_buffer()) + b"\n"


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_primitive(column.type):
        return column.cast(pa.string())
    text = column.cast(pa.string())
    # A spreadsheet would run such text as a formula.
    formulas = pc.is_in(pc.utf8_slice_codeunits(text, 0, 1), pa.array(list("=+-@\t\r")))
    text = _where(formulas, text, lambda own: pc.binary_join_element_wise("'", own, ""))
    return _where(pc.match_substring_regex(text, '[,"\r\n]'), text, _quoted)


def _where(chosen: pa.Array, text: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return pc.replace_with_mask(text, chosen, change(text.filter(chosen)))


def _quoted(text: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")


def _gathered(pieces: Iterable[pa.Table], least: int) -> Iterator[pa.Table]:
    """Joins pieces until they have this many rows, since each costs something however small."""
    waiting, rows = [], 0
    for piece in pieces:
        waiting.append(piece)
        if (rows := rows + len(piece)) >= least:
            yield pa.concat_tables(waiting)
            waiting, rows = [], 0
    if rows:
        yield pa.concat_tables(waiting)


def _write_parquet(file: IO[bytes], schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for gathered in _gathered(pieces, _ROW_GROUP):
            writer.write_table(gathered)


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
