"""A CSV file or workbook as columns of text, however it was laid out and saved."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from core.errors import UserError
from core.readers import csv_rows
from core.readers.csv_rows import LONGEST_CELL, LONGEST_LINE, MOST_COLUMNS
from core.readers.files import LARGEST_FILE, SAMPLE_BYTES, ExportFile, not_text, too_large
from core.readers.options import ReadingOptions
from core.readers.workbooks import LINE_BREAK, is_workbook, sheets_of

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
HEADER_SEARCH_ROWS = 50
PREVIEW_ROWS = 4
LARGEST_LIST, MOST_BLANK_ROWS = 256 << 20, 1 << 20  # a sheet may be saved with all its rows
HELD_UNMEASURED = 96 << 20  # memory that a gzip may take before its whole size is measured
_CHUNK, _BATCH = 4 << 20, 50_000
_WORD = re.compile(r"[^\W\d_]{2}")
_CODED = pa.dictionary(pa.int32(), pa.string())
# Arrow's own allocator holds on to a fifth more memory, for no gain in speed.
pa.set_memory_pool(pa.system_memory_pool())

# Given a row's cells as heading keys, the columns to read, by position. Empty if it is no header.
HeaderTest = Callable[[list[str]], dict[int, str]]
# Rows that might be the header: the row number, the separator, and the cells.
Candidates = Sequence[tuple[int, str, list[str]]]


class UnrecognisedError(UserError):
    """The file is not a table of the kind that was asked for."""

    def __init__(self, message: str, top: list[list[str]] | None = None) -> None:
        super().__init__(message)
        self.top = top or []


class NoRowsError(UserError):
    """The table has headings and nothing under them."""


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
    sheets: "tuple[Table, ...]" = ()  # that it was stacked from
    left_out: list[str] = field(default_factory=list)  # a message for each sheet that was not read

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def place(self, row: int) -> str:
        for sheet in self.sheets:
            if row < len(sheet):
                return sheet.place(row)
            row -= len(sheet)
        return f"{self.name}, line {self.first_line + row}"


def tables_in(file: ExportFile, hints: ReadingOptions) -> list[ExportFile]:
    """A workbook's sheets, or else the file itself, as UTF-8 for `read_table`."""
    if is_workbook(file):
        return sheets_of(file)
    return [file.recoded(hints.encoding) if hints.encoding else file]


def read_table(
    file: ExportFile,
    test: HeaderTest,
    hints: ReadingOptions,
    advance: Callable[[int], None] = lambda size: None,
    most_rows: int | None = None,
) -> Table:
    """`advance` hears how many more bytes have been read. Limits are checked while reading."""
    largest = LARGEST_LIST if most_rows else LARGEST_FILE
    _check_is_text(file)
    parts, size, held, filled, last = list[pa.Table](), 0, 0, 0, "\n"
    with file.open() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig")
        lines, header, top = _find_header(file, text, test, hints)
        wanted, line = test(header.keys), header.line + 2
        measured = not file.compressed
        for chunk in _chunks(text, "".join(lines[header.line + 1 :])):
            csv_rows.check_lines(file.name, chunk, line)
            types = dict.fromkeys(wanted, _CODED)
            if not parts and len(chunk) < _CHUNK:  # one person's times, which seldom repeat
                first = chunk[:LONGEST_CELL].partition("\n")[0].split(header.separator)
                times = (at for at in wanted if ":" in "".join(first[at : at + 1])[8:])
                types |= dict.fromkeys(times, pa.string())
            for part in _parse(file, chunk, header, types, line):
                parts.append(part)
                line, held = line + len(part), held + part.nbytes
                filled += int(_filled(part).sum()) if most_rows else 0
                if most_rows and (filled > most_rows or line > most_rows + MOST_BLANK_ROWS):
                    raise UserError(f"{file.name} has over {most_rows:,} rows. Split it.")
            size, last = size + len(chunk), chunk[-1]
            if max(size, 0 if file.compressed else file.size) > largest:
                raise too_large(file.name, largest)
            if not measured and max(held, size // 4) > HELD_UNMEASURED:
                file.check_size(largest)
                measured = True
            advance(len(chunk))
    if not any(len(part) for part in parts) or (most_rows and not filled):
        raise NoRowsError(f"{file.name} has headings but no rows. Export it again with data.")
    whole = pa.concat_tables(parts)
    if most_rows and len(whole) > most_rows:
        whole = whole.slice(0, np.flatnonzero(_filled(whole))[-1] + 1)
    return _assemble(file, header, top, wanted, whole, last == "\n")


def read_header(file: ExportFile, test: HeaderTest, hints: ReadingOptions) -> Header:
    """Without reading the rest."""
    _check_is_text(file)
    with file.open() as stream:
        return _find_header(file, io.TextIOWrapper(stream, "utf-8-sig"), test, hints)[1]


def _check_is_text(file: ExportFile) -> None:
    if file.sheet is not None:
        return
    name = file.name.lower()
    if name.endswith(".numbers"):
        raise UnrecognisedError(f"{file.name} is not a format StrideRx reads. Save it as .xlsx.")
    if not file.chosen and not name.endswith(TEXT_SUFFIXES):
        raise UnrecognisedError(f"{file.name} is not a table or an export that StrideRx knows.")
    with file.open() as stream:
        start = stream.read(SAMPLE_BYTES)
    if b"\0" in start and name.endswith(TEXT_SUFFIXES):
        raise not_text(file.name, start)
    if b"\0" in start or start.startswith(b"%PDF"):
        raise UnrecognisedError(f"{file.name} is not a table or an export that StrideRx knows.")


def _chunks(text: IO[str], start: str) -> Iterator[str]:
    while chunk := start + text.read(_CHUNK) + text.readline(LONGEST_LINE):
        if '"' in chunk and chunk.count('"') % 2 and len(chunk) < 2 * _CHUNK:
            chunk += _rest_of_cell(text)
        yield chunk
        start = ""


def _find_header(
    file: ExportFile, text: IO[str], test: HeaderTest, hints: ReadingOptions
) -> tuple[list[str], Header, list[list[str]]]:
    """The first lines, the header among them, and the header's and first rows' cells."""
    lines, candidates = [], []
    for index in range(HEADER_SEARCH_ROWS):
        lines.append(line := text.readline(LONGEST_LINE))
        csv_rows.check_lines(file.name, line, index + 1)
        rows = {each: _cells(line, each) for each in ("," if file.sheet else ",;\t|")}
        if not any(cells is not None for cells in rows.values()):
            raise csv_rows.too_long(f"{file.name}, line {index + 1}")
        candidates += [(index, each, cells) for each, cells in rows.items() if cells is not None]
        if any(len(cells or ()) > MOST_COLUMNS for cells in rows.values()):
            raise csv_rows.too_wide(file.name)
    if not "".join(lines).strip():
        raise UserError(f"{file.name} is empty. Export or save it again.")
    index, separator, cells = _best_header(file.name, candidates, test, hints)
    header = Header(index, separator, cells, hints.keys(cells), lines[index])
    return lines, header, _top(candidates, index, separator)


def _cells(line: str, separator: str) -> list[str] | None:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # with this separator, a cell is too long
        return None


def _filled(rows: pa.Table) -> NDArray[np.bool_]:
    blank = (pc.equal(pc.utf8_trim_whitespace(each.cast(pa.string())), "") for each in rows.columns)
    return ~np.all([each.to_numpy() for each in blank], axis=0)


def _rest_of_cell(text: IO[str]) -> str:
    """A quoted cell may hold line breaks, and must not be split between two chunks."""
    lines = ""
    while len(lines) < LONGEST_CELL and (line := text.readline(LONGEST_LINE)):
        lines += line
        if line.count('"') % 2:
            break
    return lines


def _best_header(
    name: str, candidates: Candidates, test: HeaderTest, hints: ReadingOptions
) -> tuple[int, str, list[str]]:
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


def _top(candidates: Candidates, index: int, part: str) -> list[list[str]]:
    rows = [cells for at, of, cells in candidates if of == part and at >= index and any(cells)]
    return rows[: 1 + PREVIEW_ROWS]


def _parse(
    file: ExportFile, chunk: str, header: Header, wanted: dict[int, pa.DataType], line: int
) -> Iterator[pa.Table]:
    keep, width = {str(position): kind for position, kind in wanted.items()}, len(header.cells)
    if '"' not in chunk:
        try:
            yield pyarrow.csv.read_csv(
                pa.py_buffer(chunk.encode()),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=4 * _CHUNK,
                    column_names=[str(position) for position in range(width)],
                ),
                pyarrow.csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(include_columns=list(keep), column_types=keep),
            )
            return
        except pa.ArrowInvalid:
            pass  # rows of uneven length, which are looked at one by one below
    rows = _checked_rows(file, chunk, header, line)
    while batch := list(islice(rows, _BATCH)):
        yield _from_rows(batch, wanted)


def _checked_rows(file: ExportFile, chunk: str, header: Header, line: int) -> Iterator[list[str]]:
    if file.sheet is not None:  # its cells are known exactly
        yield from csv.reader(io.StringIO(chunk))
        return
    width, cells, at = len(header.cells), list[str](), line
    for cells, lines in csv_rows.rows_in(file.name, chunk, header.separator, header.text, line):
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            raise UserError(
                f"{file.name}, line {at} has more cells than there are headings. "
                f"Put quotation marks around any value that contains “{header.separator}”."
            )
        at = line + lines
        yield cells
    if not chunk.endswith("\n") and any(cells) and len(cells) < width:
        raise UserError(f"{file.name} is cut off in line {at - 1}. Export or copy it again.")


def _from_rows(rows: Sequence[Sequence[str]], wanted: Iterable[int]) -> pa.Table:
    return pa.table(
        {
            str(at): pa.array([row[at] if at < len(row) else "" for row in rows], _CODED)
            for at in wanted
        }
    )


def _assemble(
    file: ExportFile,
    header: Header,
    top: list[list[str]],
    wanted: dict[int, str],
    rows: pa.Table,
    ends_cleanly: bool,
) -> Table:
    name, first_line, columns = file.name, header.line + 2, dict[str, Column]()
    headings = [" ".join(cell.split()) for cell in header.cells]
    for position, role in wanted.items():
        if role in columns:
            raise UserError(
                f"{name}: “{columns[role].heading}” and “{headings[position]}” are the same "
                "column. Remove or rename one."
            )
        coded = rows[str(position)].combine_chunks()
        if coded.type == _CODED:
            codes, texts = coded.indices.to_numpy(), coded.dictionary
        else:
            codes, texts = np.arange(len(coded), dtype=np.int32), coded
        if texts.nbytes > LONGEST_CELL:
            long = pc.utf8_length(texts).to_numpy() > LONGEST_CELL
            if long.any():
                raise csv_rows.too_long(f"{name}, line {first_line + long[codes].argmax()}")
        if file.sheet is not None:
            texts = pc.replace_substring(texts, LINE_BREAK, "\n")
        columns[role] = Column(headings[position], codes, texts, header.keys[position])
    unread = [cell for at, cell in enumerate(headings) if cell and at not in wanted]
    separator = header.separator
    return Table(name, header.keys, columns, unread, top, first_line, separator, ends_cleanly)
