"""Reads how long something lasted, and refuses a length whose unit is unclear."""

import re

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.readers.numbers import is_blank, is_numeric, read_numbers
from core.readers.table import Column, Table

# The seconds in a unit. For a form with a colon, they are those of its last part.
UNITS = {
    **dict.fromkeys(("ms", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "mmss"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "hhmm", "hmm"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
}
_WITH_COLON = ("mmss", "hhmm", "hmm")
_NUMBER = r"\d+(?:[.,]\d+)?"
_PART = rf"({_NUMBER})\s*([a-z]+)\.?\s*"


def read_durations(table: Table, column: Column, unit: str = "") -> NDArray[np.float64]:
    """Returns a column's seconds, with NaN for a blank. `unit` is a key of UNITS, if known."""
    if unit and unit not in _WITH_COLON and is_numeric(column):
        return read_numbers(table, column, whole=UNITS[unit] <= 1) * UNITS[unit]
    values = np.full(len(column.texts), np.nan)
    for code, cell in enumerate(column.texts.to_pylist()):
        if is_blank(cell) or cell.strip() == column.heading:
            continue
        if (seconds := _seconds(cell.strip().lower(), unit)) is None:
            raise UserError(
                f"{table.place_of_text(column, code)}: “{cell[:40]}” under “{column.heading}” does "
                "not say how long it was. Give the unit, as in “30 min”, or head the column "
                "“Duration (min)”, “Duration (s)”, “Duration (hh:mm)” or “Duration (mm:ss)”."
            )
        values[code] = seconds
    return values[column.codes]


def _seconds(text: str, unit: str) -> float | None:
    if re.fullmatch(rf"(\d+:){{0,2}}{_NUMBER}", text):
        parts = [float(each) for each in text.replace(",", ".").split(":")]
        total = sum(part * 60.0**place for place, part in enumerate(reversed(parts)))
        if len(parts) == len("hms"):
            return total
        # "1,800" could be thousands, and "0:45" hours or minutes.
        is_clear = (":" in text) == (unit in _WITH_COLON) and not re.search(r",\d{3}$", text)
        return total * UNITS[unit] if unit and is_clear else None
    found = re.findall(_PART, text)
    if re.fullmatch(f"(?:{_PART})+", text) and all(name in UNITS for _, name in found):
        return sum(float(number.replace(",", ".")) * UNITS[name] for number, name in found)
    return None
