"""Writes tables for Stata and SPSS, with variable labels, value labels and legal names."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import count
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from core.clinical.patient import folded
from core.errors import UserError
from core.files import path_of

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".dta", ".sav")
MOST_CELLS = 20_000_000  # neither format can be written a piece at a time
LONGEST_NAME, STATA_LABEL, SPSS_LABEL, SPSS_VALUE_LABEL = 32, 80, 255, 120
NO_YES = {0: "no", 1: "yes"}
# The day of an export would date the last rows of anyone who still wears a device.
_STAMP, _SPSS_STAMP, _SPSS_STAMP_AT = datetime(2000, 1, 1), b"01 Jan 0000:00:00", 92
_SPSS_EPOCH = datetime(1582, 10, 14)
# The words of SPSS, and then those of Stata.
_RESERVED = re.compile(
    r"all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with|in|using|strl|str\d+|"
    r"aggregate|array|boolean|break|byte|case|catch|class|colvector|complex|const|continue|"
    r"default|delegate|delete|do|double|else|eltypedef|end|enum|explicit|export|external|"
    r"float|for|friend|function|global|goto|if|inline|int|local|long|pragma|protected|quad|"
    r"rowvector|short|typedef|typename|virtual"
)


def labelled(column: pa.Field, label: str, levels: Sequence[str] = ()) -> pa.Field:
    """Returns a column that carries its label and, if it is a category, its levels."""
    return column.with_metadata({"label": label, "levels": json.dumps([*levels])})


def label_of(column: pa.Field) -> str:
    """Returns a column's label, or else its name."""
    return str((column.metadata or {}).get(b"label", b"").decode() or column.name)


def codes_of(column: pa.Field) -> dict[int, str]:
    """Returns a category's levels by their codes. No is 0 and yes is 1, a level that is a whole
    number is its own code, and others count from 1."""
    levels = json.loads((column.metadata or {}).get(b"levels", b"[]"))
    if column.type == pa.bool_() or (levels and set(levels) <= {*NO_YES.values()}):
        return NO_YES
    if all(re.fullmatch(r"0|[1-9][0-9]{0,8}", each) for each in levels):
        return {int(each): each for each in levels}
    return dict(enumerate(levels, 1))


def legal_names(names: Sequence[str]) -> list[str]:
    """Returns a different name for each column that both programs accept. A legal name is kept."""

    def legal(name: str, position: int) -> str:
        plain = re.sub(r"[^a-z0-9]+", "_", folded(name).lower()).strip("_") or str(position)
        if _RESERVED.fullmatch(plain):
            plain += "_var"
        return (f"v{plain}" if plain[0].isdigit() else plain)[:LONGEST_NAME].rstrip("_")

    wished = [legal(name, position) for position, name in enumerate(names, 1)]
    taken, given = {name for name, new in zip(names, wished, strict=True) if name == new}, []
    for name, new in zip(names, wished, strict=True):
        if name != new and new in taken:
            numbered = (f"{new[: LONGEST_NAME - len(str(n)) - 1]}_{n}" for n in count(2))
            new = next(each for each in numbered if each not in taken)
        taken.add(new)
        given.append(new)
    return given


def write_stata(file: IO[bytes], schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    """Writes a file for Stata 14 or later, which reads any alphabet."""
    frame, columns = _coded(schema, pieces)
    frame.to_stata(
        file,
        version=118,
        write_index=False,
        time_stamp=_STAMP,
        convert_dates={name: "td" for name, each in columns.items() if each.type == pa.date32()},
        variable_labels={name: _cut(label_of(each), STATA_LABEL) for name, each in columns.items()},
        value_labels={name: codes for name, each in columns.items() if (codes := codes_of(each))},
    )


def write_spss(file: IO[bytes], schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    """Writes a file for SPSS, in UTF-8."""
    import pyreadstat

    frame, columns = _coded(schema, pieces)
    formats, values = {}, dict[str, Any]()
    for name, each in columns.items():
        if each.type == pa.date32():
            frame[name], formats[name] = (frame[name] - _SPSS_EPOCH).dt.total_seconds(), "DATE11"
        elif (codes := codes_of(each)) or each.type == pa.int64():
            formats[name] = "F10.0"
            values |= {name: {n: _cut(text, SPSS_VALUE_LABEL) for n, text in codes.items()}}
    labels: dict[str, Any] = {n: _cut(label_of(each), SPSS_LABEL) for n, each in columns.items()}
    with path_of(file) as path:
        try:
            pyreadstat.write_sav(
                frame,
                path,
                column_labels=labels,
                row_compress=True,
                variable_value_labels={name: each for name, each in values.items() if each},
                variable_measure={name: "nominal" for name, each in values.items() if each},
                variable_format=formats,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise UserError(
                f"The SPSS file cannot be written: {error}. Check the disk, or use .csv."
            ) from error
    file.seek(_SPSS_STAMP_AT)
    file.write(_SPSS_STAMP)


def _coded(
    schema: pa.Schema, pieces: Iterable[pa.Table]
) -> tuple["pd.DataFrame", dict[str, pa.Field]]:
    """Returns the whole table with codes for its categories, and its columns by their new names."""
    tables, rows = [schema.empty_table()], 0
    for piece in pieces:
        tables.append(piece)
        if (rows := rows + len(piece)) * len(schema) > MOST_CELLS:
            raise UserError(
                f"This table has over {MOST_CELLS // len(schema):,} rows, which is too many to "
                "hold in memory for Stata or SPSS. Leave it out, or use .csv or .parquet."
            )
    whole = pa.concat_tables(tables)
    columns = dict(zip(legal_names(schema.names), schema, strict=True))
    coded = {name: _values(whole.column(at), e) for at, (name, e) in enumerate(columns.items())}
    return pa.table(coded).to_pandas(), columns


def _values(values: pa.ChunkedArray, column: pa.Field) -> pa.ChunkedArray:
    if column.type == pa.date32():
        return values.cast(pa.timestamp("s"))
    if column.type == pa.string():
        if not (codes := codes_of(column)):
            return values.fill_null("")
        values = pa.array([*codes]).take(pc.index_in(values, pa.array([*codes.values()])))
    return values.cast(pa.float64())


def _cut(text: str, most_bytes: int) -> str:
    if len(encoded := text.encode()) <= most_bytes:
        return text
    return encoded[: most_bytes - 3].decode(errors="ignore") + "..."
