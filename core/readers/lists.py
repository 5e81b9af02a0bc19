"""Reads a table that people keep by hand, such as of patients, on one sheet or several."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from core.errors import UnknownHeadingsError, UserError
from core.readers.dates import parse_date, without_clock
from core.readers.files import ExportFile, TableFile, find_files
from core.readers.numbers import is_blank
from core.readers.options import DateOrder, ReadingOptions
from core.readers.refused_cells import RefusedCells, refuse
from core.readers.table import Column, NoRowsError, Table, read_table, tables_in
from core.readers.table_header import HeaderTest, UnrecognisedError

LONGEST_LIST = 200_000  # rows that hold anything


def read_sheets(
    path: TableFile, test: HeaderTest, options: ReadingOptions, needs: str
) -> tuple[list[Table], list[str]]:
    """Returns each sheet that is such a table, and a message for each that is not.

    `needs` tells the user the required headings.
    """
    tables, refused = list[Table](), list[UserError]()
    with _sheets_in(path, options) as sheets:
        for sheet in sheets:
            try:
                tables.append(read_table(sheet, test, options, most_rows=LONGEST_LIST))
            except (UnrecognisedError, NoRowsError) as error:
                refused.append(error)
    unknown = [each for each in refused if isinstance(each, UnrecognisedError)]
    if tables:
        return tables, [f"{each} It was not read. {needs}" for each in unknown]
    if not unknown:
        raise refused[0]
    message, top = f"{unknown[0]} {needs}", unknown[0].top
    raise UnknownHeadingsError(message, top) if top else UserError(message)


@contextmanager
def _sheets_in(path: TableFile, options: ReadingOptions) -> Iterator[list[ExportFile]]:
    if isinstance(path, ExportFile):
        yield [path]
        return
    with find_files([path], options.password) as files:
        if len(files) != 1:
            raise UserError(f"{path.name} is not a single table. Choose a CSV file or a workbook.")
        yield tables_in(replace(files[0], chosen=True), options)


def read_list(path: TableFile, test: HeaderTest, options: ReadingOptions, needs: str) -> Table:
    """Returns the sheets that have the same headings as one table, with the rest as left out."""
    tables, left_out = read_sheets(path, test, options, needs)
    first = max(tables, key=lambda table: len(table.columns))
    left_out += [
        f"{each.name} has other headings than {first.name}. It was not read."
        for each in tables
        if each.keys != first.keys
    ]
    return replace(
        _stacked([each for each in tables if each.keys == first.keys]), left_out=left_out
    )


def read_cells(
    table: Table,
    column: Column,
    parse: Callable[[str], Any],
    missing: Any,
    blank: Callable[[str], bool] = is_blank,
    refused: RefusedCells | None = None,
) -> list[Any]:
    """Returns each row's value. A ValueError from `parse` ends the sentence that refuses a cell.

    With `refused`, such a cell is noted there and is `missing`.
    """
    values = []
    for code, text in enumerate(map(str.strip, column.texts.to_pylist())):
        try:
            values.append(missing if blank(text) or text == column.heading else parse(text))
        except ValueError as error:
            refuse(table, column, code, f"“{text[:60]}” under “{column.heading}” {error}.", refused)
            values.append(missing)
    return [values[code] for code in column.codes.tolist()]


def read_date(text: str, order: DateOrder) -> date:
    """Returns a cell's date, for `read_cells`."""
    try:
        return parse_date(without_clock(text), order)
    except ValueError as error:
        raise ValueError("is not a date. Write it like 1948-03-31") from error


def without_apostrophe(text: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from running text as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", text)


def _stacked(tables: Sequence[Table]) -> Table:
    columns = {}
    for role, first in tables[0].columns.items():
        parts = [table.columns[role] for table in tables]
        starts = np.cumsum([0, *(len(part.texts) for part in parts)], dtype=np.int32)
        codes = np.concatenate([p.codes + start for p, start in zip(parts, starts, strict=False)])
        texts = pa.concat_arrays([part.texts for part in parts])
        columns[role] = replace(first, codes=codes, texts=texts)
    return replace(tables[0], columns=columns, sheets=tuple(tables))
