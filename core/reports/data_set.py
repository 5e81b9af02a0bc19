"""A cohort as an analysis-ready folder: its tables, their dictionary, and how they were made."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from typing import IO, Any

import pyarrow as pa

from core import VERSION
from core.cohort.member import MEANS, MEASURES, TRAITS, Member
from core.cohort.rules import StudyRules
from core.files import NewFile
from core.lifelog.daylog import METHOD_VERSION
from core.models.risk.model import RiskClass
from core.reports.dictionary import DEIDENTIFICATION, meaning_of
from core.reports.table_files import Writer, writer_for
from core.reports.tables import SCHEMAS
from core.result_table import ResultTable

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
    """Returns the columns of one of a data set's tables."""
    schema = TABLES[table]
    if identified:
        return schema
    if table == "participants":
        return schema.remove(schema.get_field_index("name"))
    return schema.append(pa.field("study_day", pa.int64()))


def participant_rows(members: Sequence[Member]) -> pa.Table:
    """Returns the participants table."""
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


def write_result(write: Writer, file: IO[bytes], result: ResultTable) -> None:
    """Writes a table of text with one of the table writers."""
    schema = pa.schema(dict.fromkeys(result.columns, pa.string()))
    rows = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
    write(file, schema, [pa.Table.from_pylist(rows, schema)])


def write_notes(
    new_file: NewFile,
    tables: Iterable[str],
    identified: bool,
    excluded: ResultTable,
    rules: StudyRules,
    about: dict[str, Any],
    for_excel: bool = False,
) -> None:
    """Writes the dictionary, the exclusions and methods.json. Call it after the tables, since
    methods.json shows that the folder is whole."""
    described = [
        [table, column.name, str(column.type), meaning_of(table, column.name, identified)]
        for table in tables
        for column in schema_of(table, identified)
    ]
    columns = ["table", "column", "type", "meaning"]
    write = writer_for(".csv", for_excel)
    write_result(write, new_file("data_dictionary.csv"), ResultTable("", columns, described))
    write_result(write, new_file("exclusions.csv"), excluded)
    methods = {
        "software": f"StrideRx {VERSION}",
        "method_version": METHOD_VERSION,
        "made_on": f"{datetime.now(UTC):%Y-%m-%d}",
        "identified": identified,
        "rules": rules.flat(),
    }
    if not identified:
        methods |= {"made_on": None, "deidentification": DEIDENTIFICATION}
    text = json.dumps(methods | about, indent=1, ensure_ascii=False)
    new_file("methods.json").write(text.encode())
