"""Lets the table readers take a pandas DataFrame, in memory."""

from typing import Any

import numpy as np
import pandas as pd

from core.readers.files import ExportFile
from core.readers.workbooks import sheet_from


def frame_as_file(frame: pd.DataFrame, name: str) -> ExportFile:
    """Returns a frame as a sheet, whose first line is its headings. A named index is a column."""
    if named := [each for each in frame.index.names if each and each not in frame.columns]:
        frame = frame.reset_index(named)
    rows = (map(_cell, row) for row in frame.itertuples(index=False, name=None))
    return sheet_from(name, [frame.columns, *rows])


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return "; ".join(map(str, value))
    if pd.isna(value):
        return None
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return value
