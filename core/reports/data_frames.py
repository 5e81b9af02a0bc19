"""Gives the exported tables the types that a user of pandas expects."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from core.result_table import ResultTable

_TIMES = ("time", "start")  # which the exports write as text, with their offset


def typed(frame: pd.DataFrame, schema: pa.Schema) -> pd.DataFrame:
    """Returns a table's frame with datetime64 dates, and with nullable booleans where it has
    blanks."""
    dates = (each.name for each in schema if pa.types.is_date(each.type))
    flags = (e.name for e in schema if pa.types.is_boolean(e.type) and frame[e.name].hasnans)
    return frame.astype(dict.fromkeys(dates, "datetime64[us]") | dict.fromkeys(flags, "boolean"))


def joined_frame(pieces: Iterable[pa.Table], schema: pa.Schema, zone: str = "UTC") -> pd.DataFrame:
    """Returns an export's pieces as one frame, whose times are in a zone."""
    tables = [_with_times(each, zone) for each in pieces]
    whole = pa.concat_tables(tables or [_with_times(schema.empty_table(), zone)])
    return typed(whole.to_pandas(), whole.schema)


def _with_times(rows: pa.Table, zone: str) -> pa.Table:
    for at, column in enumerate(rows.schema):
        if column.name in _TIMES and pa.types.is_string(column.type):
            with_offset = len(rows) == 0 or len(rows[at][0].as_py()) > len("2024-05-01T10:00:00")
            kind = pa.timestamp("us", zone if with_offset else None)
            rows = rows.set_column(at, column.name, rows[at].cast(kind))
    return rows


def result_frame(result: ResultTable) -> pd.DataFrame:
    """Returns a table of text as a frame."""
    return pd.DataFrame(result.rows, columns=result.columns)
