"""A cohort as an analysis-ready folder: its tables, their dictionary, and how they were made."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import VERSION
from core.cohort.disguise import OLDEST_SHOWN, Disguise
from core.cohort.member import MEANS, MEASURES, TRAITS, Member
from core.cohort.rules import StudyRules
from core.files import writing
from core.lifelog.daylog import METHOD_VERSION
from core.models.card import Result
from core.models.risk.model import RiskClass
from core.reports.dictionary import meaning_of
from core.reports.table_files import writer_for
from core.reports.tables import SCHEMAS

PARTICIPANTS = pa.schema(
    {
        "patient_id": pa.string(),
        "name": pa.string(),
        "included": pa.bool_(),
        "lacks": pa.string(),
        "days": pa.int64(),
        "valid_days": pa.int64(),
        "last_data": pa.date32(),
        **{(f"mean_{name}" if name in MEANS else name): pa.float64() for name in MEASURES},
        **dict.fromkeys(TRAITS, pa.bool_()),
        "risk_probability": pa.float64(),
        "risk_class": pa.string(),
        "adherence": pa.float64(),
    }
)
TABLES = {"participants": PARTICIPANTS} | {k: SCHEMAS[k] for k in ("days", "epochs", "minutes")}


def schema_of(table: str, identified: bool) -> pa.Schema:
    return pa.schema(each for each in TABLES[table] if identified or each.name != "name")


def participant_rows(members: Sequence[Member]) -> pa.Table:
    rows = [
        vars(each)
        | {(f"mean_{name}" if name in MEANS else name): v for name, v in each.measures.items()}
        | each.traits
        | {
            "included": not each.lacks,
            "last_data": each.last_data and date.fromisoformat(each.last_data),
            "risk_probability": each.risk and round(each.risk, 5),
            "risk_class": each.risk and RiskClass.of(each.risk).value,
        }
        for each in members
    ]
    return pa.Table.from_pylist(rows, PARTICIPANTS)


def disguised(rows: pa.Table, disguise: Disguise) -> pa.Table:
    """One person's rows. Times lose their offset, which would show the zone and the season."""
    columns, shift = {}, np.timedelta64(disguise.shift.days, "D")
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if name == "patient_id":
            columns[name] = pa.repeat(disguise.pseudonym, len(rows))
        elif column.type == pa.date32():
            columns[name] = pa.array(column.to_numpy() + shift, pa.date32(), from_pandas=True)
        elif name in ("time", "start"):
            wall = pc.utf8_slice_codeunits(column, 0, 19).cast(pa.timestamp("s"))
            columns[name] = pa.array(np.datetime_as_string(wall.to_numpy() + shift), pa.string())
        elif name == "age":
            columns[name] = pc.min_element_wise(column, float(OLDEST_SHOWN), skip_nulls=False)
        elif name != "name":
            columns[name] = column
    return pa.table(columns)


def write_table(path: Path, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    with writing(path) as file:
        writer_for(path.suffix)(file, schema, pieces)


def write_result(path: Path, result: Result) -> None:
    schema = pa.schema(dict.fromkeys(result.columns, pa.string()))
    rows = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
    write_table(path, schema, [pa.Table.from_pylist(rows, schema)])


def write_notes(
    folder: Path,
    tables: Iterable[str],
    identified: bool,
    excluded: Result,
    rules: StudyRules,
    about: dict[str, Any],
) -> None:
    described = [
        [table, column.name, str(column.type), meaning_of(table, column.name, identified)]
        for table in tables
        for column in schema_of(table, identified)
    ]
    columns = ["table", "column", "type", "meaning"]
    write_result(folder / "data_dictionary.csv", Result("", columns, described))
    write_result(folder / "exclusions.csv", excluded)
    methods = {
        "software": f"StrideRx {VERSION}",
        "method_version": METHOD_VERSION,
        "made_on": f"{datetime.now(UTC):%Y-%m-%d}",
        "identified": identified,
        "rules": rules.flat(),
    }
    with writing(folder / "methods.json") as file:
        file.write(json.dumps(methods | about, indent=1, ensure_ascii=False).encode())
