"""Finds the row of headings in a table, and the separator between its cells."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from core.errors import UserError
from core.readers import csv_rows
from core.readers.csv_rows import LONGEST_CELL, LONGEST_LINE, MOST_COLUMNS, line_name
from core.readers.file_kinds import describe_file, kind_of_file
from core.readers.files import SAMPLE_BYTES, ExportFile, not_text
from core.readers.options import ReadingOptions

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
HEADER_SEARCH_ROWS = 50
PREVIEW_ROWS = 4
_ZEROS = str.maketrans("123456789", "0" * 9)
_WORD = re.compile(r"[^\W\d_]{2}")

# Given a row's cells as heading keys, the columns to read, by position. Empty if it is no header.
HeaderTest = Callable[[list[str]], dict[int, str]]
# Rows that might be the header: the row number, the separator, and the cells.
Candidates = Sequence[tuple[int, str, list[str]]]


class UnrecognisedError(UserError):
    """The file is not a table of the kind that was asked for."""

    def __init__(self, message: str, top: list[list[str]] | None = None) -> None:
        super().__init__(message)
        self.top = top or []


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]
    keys: list[str]
    text: str


def read_header(file: ExportFile, test: HeaderTest, options: ReadingOptions) -> Header:
    """Returns a table's header without reading the rest."""
    return find_header(file, test, options)[0]


def _check_is_text(file: ExportFile) -> None:
    """Refuses a file that is not a text table, by its name and its first bytes."""
    if file.sheet is not None:
        return
    name = file.name.lower()
    if name.endswith(".numbers"):
        raise UnrecognisedError(f"{file.name} is not a format StrideRx reads. Save it as .xlsx.")
    if not file.chosen and not name.endswith(TEXT_SUFFIXES):
        raise UnrecognisedError(describe_file(file.name, file.head(SAMPLE_BYTES)))
    with file.open() as stream:
        start = stream.read(SAMPLE_BYTES)
    if b"\0" in start and name.endswith(TEXT_SUFFIXES) and not kind_of_file(file.name, start):
        raise not_text(file.name, start)
    if b"\0" in start or kind_of_file(file.name, start):
        raise UnrecognisedError(describe_file(file.name, start))


def find_header(
    file: ExportFile, test: HeaderTest, options: ReadingOptions
) -> tuple[Header, list[list[str]]]:
    """Returns a table's header, and the header's and first rows' cells."""
    _check_is_text(file)
    lines, candidates, shapes = [], list[tuple[int, str, list[str]]](), set[str]()
    with file.open() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig")
        for index in range(HEADER_SEARCH_ROWS):
            lines.append(line := text.readline(LONGEST_LINE))
            # A row that differs from an earlier one only in its digits is data.
            shape = line if options.columns or len(line) > LONGEST_CELL else line.translate(_ZEROS)
            if shape not in shapes:
                shapes.add(shape)
                candidates += _readings_of(file, line, index)
    if not "".join(lines).strip():
        raise UserError(f"{file.name} is empty. Export or save it again.")
    index, separator, cells = _best_header(file.name, lines, candidates, test, options)
    header = Header(index, separator, cells, options.keys(cells), lines[index])
    return header, _top(lines[index:], separator)


def _readings_of(file: ExportFile, line: str, index: int) -> Candidates:
    """Returns a line's cells under each separator that it could have."""
    csv_rows.check_lines(file, line, index + 1)
    rows = ((each, _cells(line, each)) for each in ("," if file.sheet else ",;\t|"))
    found = [(index, each, cells) for each, cells in rows if cells is not None]
    if not found:
        raise csv_rows.too_long(f"{file.name}, {line_name(index + 1, file.excerpt)}")
    if len(line) >= MOST_COLUMNS and any(len(cells) > MOST_COLUMNS for _, _, cells in found):
        raise csv_rows.too_wide(file.name)
    return found


def _cells(line: str, separator: str) -> list[str] | None:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # with this separator, a cell is too long
        return None


def _best_header(
    name: str, lines: list[str], candidates: Candidates, test: HeaderTest, options: ReadingOptions
) -> tuple[int, str, list[str]]:
    """Returns the row with the most known headings, so that a title above it is passed over."""
    scores = [
        len(test(options.keys(cells))) if options.columns or _WORD.search("".join(cells)) else 0
        for _, _, cells in candidates
    ]
    if not any(scores):
        index, part, widest = max(candidates, key=lambda each: sum(map(bool, each[2])))
        seen = ", ".join(cell.strip()[:24] for cell in widest[:6])
        message = f"{name} lacks the headings that StrideRx needs (found: {seen})."
        raise UnrecognisedError(message, _top(lines[index:], part))
    return candidates[scores.index(max(scores))]


def _top(lines: list[str], separator: str) -> list[list[str]]:
    rows = (cells for line in lines if (cells := _cells(line, separator)) and any(cells))
    return list(islice(rows, 1 + PREVIEW_ROWS))
