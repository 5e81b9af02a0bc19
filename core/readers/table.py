"""A CSV file or workbook as columns of text, however it was laid out and saved."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from core.errors import UnknownHeadingsError, UserError
from core.readers.files import LARGEST_FILE, ExportFile, find_files
from core.readers.hints import Hints

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
HEADER_SEARCH_ROWS = 50
PREVIEW_ROWS = 4
LONGEST_LIST = 200_000  # rows
LONGEST_LINE = 100_000
_CHUNK = 4 << 20
_WORD = re.compile(r"[^\W\d_]{2}")
_CODED = pa.dictionary(pa.int32(), pa.string())
# Arrow's own allocator holds on to a fifth more memory, for no gain in speed.
pa.set_memory_pool(pa.system_memory_pool())

# Given a row's cells as heading keys, the columns to read, by position. Empty if it is no header.
HeaderTest = Callable[[list[str]], dict[int, str]]
# Rows that might be the header: the row number, the separator or sheet, and the cells.
Candidates = Sequence[tuple[int, Any, list[str]]]


class UnrecognisedError(UserError):
    """The file is not a table of the kind that was asked for."""

    def __init__(self, message: str, top: list[list[str]] | None = None) -> None:
        super().__init__(message)
        self.top = top or []


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct text is held once, so it is parsed once."""

    heading: str
    codes: NDArray[np.int32]
    texts: pa.StringArray
    key: str = ""


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]
    keys: list[str]
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    keys: list[str]  # every heading's key, in order
    columns: dict[str, Column]
    unread: list[str]  # headings of the other columns
    top: list[list[str]]  # the header and the first rows
    first_line: int
    separator: str
    ends_cleanly: bool

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def place(self, row: int) -> str:
        return f"{self.name}, line {self.first_line + row}"


def read_table(
    file: ExportFile,
    test: HeaderTest,
    hints: Hints,
    advance: Callable[[int], None] = lambda size: None,
) -> Table:
    """`advance` hears how many more bytes have been read."""
    name = file.name.lower()
    if name.endswith((".xls", ".ods", ".numbers")):
        raise UnrecognisedError(f"{file.name} is not a format StrideRx reads. Save it as .xlsx.")
    if not file.chosen and not name.endswith(TEXT_SUFFIXES + WORKBOOK_SUFFIXES):
        raise UnrecognisedError(f"{file.name} is not a table.")
    with file.open() as stream:
        if name.endswith(WORKBOOK_SUFFIXES):
            return _read_workbook(file.name, stream, test, hints)
        if b"\0" in (start := stream.read(4096)) or start.startswith(b"%PDF"):
            raise UnrecognisedError(f"{file.name} is not a UTF-8 table. Save it as “CSV UTF-8”.")
    with file.open() as stream:
        return _read_text(file.name, io.TextIOWrapper(stream, "utf-8-sig"), test, hints, advance)


def read_list(path: Path, test: HeaderTest, hints: Hints, needs: str) -> Table:
    """A table that people keep, such as of patients. `needs` tells them its required headings."""
    with find_files([path], hints.password) as files:
        try:
            table = read_table(only_file(path, files), test, hints)
        except UnrecognisedError as error:
            message = f"{error} {needs}"
            raise (
                UnknownHeadingsError(message, error.top) if error.top else UserError(message)
            ) from error
    if len(table) > LONGEST_LIST:
        raise UserError(f"{table.name} has over {LONGEST_LIST:,} rows. Split it.")
    return table


def only_file(path: Path, files: Sequence[ExportFile]) -> ExportFile:
    if len(files) != 1:
        raise UserError(f"{path.name} is not a single table. Choose a CSV file or a workbook.")
    return files[0]


def _read_text(
    name: str, text: IO[str], test: HeaderTest, hints: Hints, advance: Callable[[int], None]
) -> Table:
    top, candidates = _text_top(name, text)
    index, separator, header = _best_header(name, candidates, test, hints)
    wanted = test(keys := hints.keys(header))
    parts, size, line = list[pa.Table](), 0, index + 2
    chunk, last = "".join(top[index + 1 :]), "\n"
    while chunk := chunk + text.read(_CHUNK) + text.readline(LONGEST_LINE):
        if '"' in chunk and chunk.count('"') % 2 and len(chunk) < 2 * _CHUNK:
            chunk += _rest_of_cell(text)
        size += len(chunk)
        if size > LARGEST_FILE:
            raise UserError(f"{name} holds over 4 GB. Export it in shorter periods.")
        types = dict.fromkeys(wanted, _CODED)
        if not parts and len(chunk) < _CHUNK:  # one person's times, which seldom repeat
            first = chunk[:LONGEST_LINE].partition("\n")[0].split(separator)
            types |= {at: pa.string() for at in wanted if ":" in "".join(first[at : at + 1])[8:]}
        parts.append(_parse(name, chunk, separator, len(header), types, line))
        line += len(parts[-1])
        advance(len(chunk))
        chunk, last = "", chunk[-1]
    return _assemble(
        name,
        _top(candidates, index, separator),
        keys,
        wanted,
        parts,
        index + 2,
        separator,
        last == "\n",
    )


def _text_top(name: str, text: IO[str]) -> tuple[list[str], Candidates]:
    top = [text.readline(LONGEST_LINE) for _ in range(HEADER_SEARCH_ROWS)]
    if not "".join(top).strip():
        raise UserError(f"{name} is empty. Export or save it again.")
    return top, [
        (index, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for index, line in enumerate(top)
        for separator in ",;\t|"
    ]


def read_header(file: ExportFile, test: HeaderTest, hints: Hints) -> Header:
    """Of a text table, without reading the rest."""
    if not file.chosen and not file.name.lower().endswith(TEXT_SUFFIXES):
        raise UnrecognisedError(f"{file.name} is not a table.")
    with file.open() as stream:
        top, candidates = _text_top(file.name, io.TextIOWrapper(stream, "utf-8-sig"))
    index, separator, cells = _best_header(file.name, candidates, test, hints)
    return Header(index, separator, cells, hints.keys(cells), top[index])


def workbook_as_text(file: ExportFile, test: HeaderTest, hints: Hints) -> ExportFile:
    columns = read_table(file, test, hints).columns.values()
    cells = zip(*(each.texts.take(each.codes).to_pylist() for each in columns), strict=True)
    csv.writer(text := io.StringIO()).writerows([[each.heading for each in columns], *cells])
    content = text.getvalue().encode()
    return ExportFile(f"{file.name}.csv", len(content), lambda: io.BytesIO(content), False)


def _rest_of_cell(text: IO[str]) -> str:
    """A quoted cell may hold line breaks, and must not be split between two chunks."""
    lines = []
    for _ in range(1000):
        lines.append(text.readline(LONGEST_LINE))
        if lines[-1].count('"') % 2:
            break
    return "".join(lines)


def _best_header(
    name: str, candidates: Candidates, test: HeaderTest, hints: Hints
) -> tuple[int, Any, list[str]]:
    """The row with the most known headings, so that a title above it is passed over."""
    scores = [
        len(test(hints.keys(cells))) if hints.columns or _WORD.search("".join(cells)) else 0
        for _, _, cells in candidates
    ]
    if not any(scores):
        index, part, widest = max(candidates, key=lambda each: sum(map(bool, each[2])))
        seen = ", ".join(cell.strip()[:24] for cell in widest[:6])
        message = f"{name} has no headings that StrideRx knows (found: {seen})."
        raise UnrecognisedError(message, _top(candidates, index, part))
    return candidates[scores.index(max(scores))]


def _top(candidates: Candidates, index: int, part: Any) -> list[list[str]]:
    rows = [cells for at, of, cells in candidates if of == part and at >= index and any(cells)]
    return rows[: 1 + PREVIEW_ROWS]


def _parse(
    name: str, chunk: str, separator: str, width: int, wanted: dict[int, pa.DataType], line: int
) -> pa.Table:
    keep = {str(position): kind for position, kind in wanted.items()}
    if '"' not in chunk:
        try:
            return pyarrow.csv.read_csv(
                pa.py_buffer(chunk.encode()),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=4 * _CHUNK,
                    column_names=[str(position) for position in range(width)],
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(include_columns=list(keep), column_types=keep),
            )
        except pa.ArrowInvalid:
            pass  # rows of uneven length, which are looked at one by one below
    try:
        reader = csv.reader(io.StringIO(chunk), delimiter=separator, skipinitialspace=True)
        rows = list(reader)
    except csv.Error as error:
        raise UserError(f"{name}: a quotation mark after line {line} is never closed.") from error
    for row, cells in enumerate(rows):
        if any(cell.strip() for cell in cells[width:]):
            raise UserError(
                f"{name}, line {line + row} has more cells than there are headings. "
                f"Put quotation marks around any value that contains “{separator}”."
            )
    cut_short = not chunk.endswith("\n") and any(rows[-1]) and len(rows[-1]) < width
    if cut_short or (chunk.count('"') % 2 and "\n" in "".join(rows[-1])):
        raise UserError(
            f"{name} is cut off in line {line + len(rows) - 1}. Export or copy it again."
        )
    return _from_rows(rows, wanted)


def _from_rows(rows: Sequence[Sequence[str]], wanted: Iterable[int]) -> pa.Table:
    return pa.table(
        {
            str(at): pa.array([row[at] if at < len(row) else "" for row in rows], _CODED)
            for at in wanted
        }
    )


def _read_workbook(name: str, stream: IO[bytes], test: HeaderTest, hints: Hints) -> Table:
    import openpyxl

    try:
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets = [_sheet_rows(sheet) for sheet in book.worksheets]
        tops = [list(islice(rows, HEADER_SEARCH_ROWS)) for rows in sheets]
        if not any(any(row) for top in tops for row in top):
            raise UserError(f"{name} is empty. Export or save it again.")
        candidates = [
            (at, sheet, row) for sheet, top in enumerate(tops) for at, row in enumerate(top)
        ]
        index, sheet, header = _best_header(name, candidates, test, hints)
        if any(row == header and other != sheet for _, other, row in candidates):
            raise UserError(f"{name} has this table on several sheets. Put the rows on one sheet.")
        wanted = test(keys := hints.keys(header))
        rows = chain(tops[sheet][index + 1 :], sheets[sheet])
        parts = [_from_rows(part, wanted) for part in iter(lambda: list(islice(rows, 50_000)), [])]
    except (KeyError, ValueError, SyntaxError) as error:
        raise UserError(f"{name} is not a readable workbook. Save it again as .xlsx.") from error
    return _assemble(name, _top(candidates, index, sheet), keys, wanted, parts, index + 2, "", True)


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write a size that is too small
    return ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        timed = value.time() != time() or "h" in cell.number_format.lower()
        return value.isoformat() if timed else value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{value * 100:g}"
        if value == int(value):
            # An ID such as 007 is often the number 7, shown with zeros.
            zeros = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
            return str(int(value)).zfill(zeros)
    return "" if value is None else str(value)


def _assemble(
    name: str,
    top: list[list[str]],
    keys: list[str],
    wanted: dict[int, str],
    parts: list[pa.Table],
    first_line: int,
    separator: str,
    ends_cleanly: bool,
) -> Table:
    if not any(len(part) for part in parts):
        raise UserError(f"{name} has headings but no rows. Export it again with data.")
    whole, header = pa.concat_tables(parts), top[0]
    columns: dict[str, Column] = {}
    for position, role in wanted.items():
        heading = header[position].strip()
        if role in columns:
            raise UserError(
                f"{name}: “{columns[role].heading}” and “{heading}” are the same column. "
                "Remove or rename one."
            )
        coded = whole[str(position)].combine_chunks()
        if coded.type == _CODED:
            codes, texts = coded.indices.to_numpy(), coded.dictionary
        else:
            codes, texts = np.arange(len(coded), dtype=np.int32), coded
        columns[role] = Column(heading, codes, texts, keys[position])
    unread = [cell.strip() for at, cell in enumerate(header) if at not in wanted and cell.strip()]
    return Table(name, keys, columns, unread, top, first_line, separator, ends_cleanly)
