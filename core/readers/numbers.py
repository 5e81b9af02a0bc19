"""Reads numbers as people and spreadsheets write them."""

import re

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.ids import is_rounded
from core.readers.refused_cells import RefusedCells, refuse
from core.readers.table import Column, Table

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "–", "—", ".", "?"})
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_ANY_NUMBER = re.compile(r"[-+]?[\d.,\s'’]+(e[-+]?\d+)?", re.IGNORECASE)
# The space comes first, and then the look back at a digit, so that a search skips to spaces.
_SPACES = re.compile(r"[\s'’](?<=\d.)(?=\d{3})", re.DOTALL)


def is_blank(text: str) -> bool:
    """Returns whether a cell is empty or says that its value is missing."""
    return text.strip().lower() in BLANKS


def is_footer(text: str) -> bool:
    """Returns whether a text is the first cell of a row that sums up the others."""
    return bool(re.fullmatch(r"(grand )?totals?:?|sum|average|mean", text.strip().lower()))


def is_number(text: str) -> bool:
    """Returns whether a cell could be a number, with either decimal mark."""
    return any(_NUMBER.fullmatch(_plain(_bare(text, ""), decimal)) for decimal in (".", ",", ""))


def is_numeric(column: Column) -> bool:
    """Returns whether a column holds only numbers, with no units or other words in its cells."""
    texts = (text.strip() for text in column.texts.to_pylist() if not is_blank(text))
    return all(_ANY_NUMBER.fullmatch(text) or text == column.heading for text in texts)


def read_id(text: str, source: str) -> str:
    """Returns the ID in a cell, and refuses a rounded one. `source` names the file.

    pandas and some spreadsheets write the ID 1503 as 1503.0.
    """
    if is_rounded(text):
        raise UserError(
            f"{source}: a spreadsheet has rounded an ID to {text.strip()}, which several people "
            "may share. Go back to the original, and format its ID column as text."
        )
    return re.sub(r"^(\d+)\.0$", r"\1", text.strip())


def read_numbers(
    table: Table,
    column: Column,
    whole: bool = False,
    unit: str = "",
    refused: RefusedCells | None = None,
) -> NDArray[np.float64]:
    """Returns a column's numbers, with NaN for a blank.

    In a column of `whole` numbers, 1,234 and 1.234 are both over a thousand. With `refused`, a
    cell that is no number is noted there and is NaN.
    """
    return numbers_by_code(table, column, whole, unit, refused)[column.codes]


def numbers_by_code(
    table: Table,
    column: Column,
    whole: bool = False,
    unit: str = "",
    refused: RefusedCells | None = None,
) -> NDArray[np.float64]:
    """Returns as `read_numbers` does, for each of a column's distinct texts."""
    texts = [_bare(text, unit) for text in column.texts.to_pylist()]
    decimal = _decimal_mark(table, column, texts, whole)
    values, empty = [np.nan] * len(texts), BLANKS | {column.heading.lower()}
    for code, text in enumerate(texts):
        if text in empty:
            continue
        plain = _plain(text, decimal)
        if _NUMBER.fullmatch(plain):
            values[code] = float(plain)
        else:
            cell = f"“{str(column.texts[code]).strip()[:40]}” under “{column.heading}”"
            why = f"{cell} is not a number{unit and f' in {unit}'}. Correct it or leave it blank."
            refuse(table, column, code, why, refused)
    return np.array(values, np.float64)


def _bare(text: str, unit: str) -> str:
    text = text.strip().lower().replace("−", "-").removesuffix(unit.lower()).strip()
    return _SPACES.sub("", text)


def _plain(text: str, decimal: str) -> str:
    before, mark, after = (
        text.rpartition(decimal) if decimal and decimal in text else (text, "", "")
    )
    if _GROUPED.fullmatch(before):
        before = re.sub("[.,]", "", before)
    return (before + ("." if mark else "") + after).replace(",", ".")


def _decimal_mark(table: Table, column: Column, texts: list[str], whole: bool) -> str:
    """Returns the column's decimal mark, or "" if its marks only separate thousands."""
    marked = [text for text in texts if ("," in text or "." in text) and text not in BLANKS]
    for text in marked:
        if not _GROUPED.fullmatch(text):
            return "," if text.rfind(",") > text.rfind(".") else "."
    if not marked or whole:
        return ""
    if "." in marked[0] and table.separator != ";":
        return "."
    raise UserError(
        f"{table.place_of_text(column, texts.index(marked[0]))}: “{marked[0]}” under "
        f"“{column.heading}” could be a decimal or thousands. Save it without thousands "
        "separators, or with fewer decimals."
    )
