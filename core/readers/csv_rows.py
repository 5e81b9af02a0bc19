"""Reads the rows of CSV text, and refuses a quotation mark that would swallow some of them."""

import csv
import io
import re
from collections.abc import Iterator

from core.errors import UserError
from core.readers.files import ExportFile

LONGEST_LINE, LONGEST_CELL, MOST_COLUMNS = 1_000_000, 100_000, 16_384


def line_name(line: int, excerpt: bool) -> str:
    """Returns a line as a message names it. An excerpt's line numbers are not the user's file's."""
    return f"this participant's row {line - 1}" if excerpt else f"line {line}"


def too_long(place: str) -> UserError:
    """Returns the error for a cell that is over the limit."""
    return UserError(f"{place} has a cell of over {LONGEST_CELL:,} characters. Shorten it.")


def too_wide(name: str) -> UserError:
    """Returns the error for a table with too many columns."""
    return UserError(f"{name} has over {MOST_COLUMNS:,} columns. Keep only those that you need.")


def check_lines(file: ExportFile, text: str, line: int) -> None:
    """Refuses a line past the limit. `line` is the number of the text's first."""
    start = 0
    while len(text) - start >= LONGEST_LINE:
        end = text.rfind("\n", start, start + LONGEST_LINE)
        if end < 0:
            if max(text.count(each, start, start + LONGEST_LINE) for each in ",;\t|") > 1000:
                raise UserError(
                    f"{file.name} has a line of over {LONGEST_LINE:,} characters. It is not a "
                    f"table, or it has over {MOST_COLUMNS:,} columns."
                )
            line += text.count("\n", 0, start)
            raise too_long(f"{file.name}, {line_name(line, file.excerpt)}")
        start = end + 1


def rows_in(
    file: ExportFile, text: str, separator: str, header: str, line: int | None = None
) -> Iterator[tuple[list[str], int]]:
    """Yields each row with the number of lines read so far. `header` is the table's line of
    headings, and `line` is the number of the text's first line, if that is known."""
    # The extra line ends up inside a cell only if a quotation mark is still open.
    text = text.removesuffix("\n") + "\n"
    lines = io.StringIO(text + "\n", newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    width, last = len(next(csv.reader([header], delimiter=separator))), text.count("\n")
    # In prose a comma has a space after it, and in most tables it has none.
    spaced = header.count(f"{separator} ") * 2 > header.count(separator)
    between_cells = re.compile(re.escape(separator) + ("" if spaced else "(?! )"))
    done = start = 0

    def place() -> str:
        if line is not None:
            return f"{file.name}, {line_name(line + done, file.excerpt)}"
        opening = text[start : start + 30].partition("\n")[0].strip()
        return f"{file.name}, the row that starts “{opening}”"

    try:
        for row in reader:
            if done == last:
                return
            if reader.line_num > last:
                raise UserError(
                    f"{place()} has a quotation mark that is never closed. Remove it or, if the "
                    "file is cut off, copy it again."
                )
            end, spans = lines.tell(), reader.line_num > done + 1
            joins_rows = spans and _are_rows(text[start:end], width, between_cells)
            if joins_rows or (
                (spans or len(row) < width)
                and any(_holds_cells(cell, len(row), width, between_cells) for cell in row)
            ):
                raise UserError(
                    f"{place()} has a stray quotation mark, such as a ditto mark, that joins "
                    "cells or rows. Write the value out, or save the table as a workbook."
                )
            done, start = reader.line_num, end
            yield row, done
    except csv.Error as error:
        if reader.line_num > done + 1:
            raise UserError(
                f"{place()} has a quotation mark that is never closed, or a cell of over "
                f"{LONGEST_CELL:,} characters."
            ) from error
        raise too_long(place()) from error


def _are_rows(record: str, width: int, between_cells: re.Pattern[str]) -> bool:
    """Returns whether two of a record's lines would each be a whole row without the quotation
    marks.
    """
    counts = (len(between_cells.findall(line)) for line in record.split("\n"))
    return width > 2 and sum(count >= width - 1 for count in counts) > 1


def _holds_cells(cell: str, cells: int, width: int, between_cells: re.Pattern[str]) -> bool:
    """Returns whether a quoted cell is really the rest of one row and the start of another, or is
    the gap between two ditto marks.
    """
    if "\n" not in cell:
        return bool(between_cells.fullmatch(cell.strip(" ")))
    if width == 1:
        return not cell.strip()
    inside = len(between_cells.findall(re.sub(r"\b\d{1,3},\d{3}\b(?= \w)", "", cell)))
    return inside >= max(1, min(cells, 2 * width - cells) - 1)
