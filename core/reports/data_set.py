"""A cohort as an analysis-ready folder: its tables, their dictionary, and how they were made."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import IO, Any

import pyarrow as pa

from core import VERSION
from core.cohort.member import Member
from core.cohort.rules import StudyRules
from core.cohort.study import Study
from core.cohort.table_columns import PARTICIPANTS, member_row
from core.files import NewFile
from core.lifelog.daylog import METHOD_VERSION
from core.reports.dictionary import DEIDENTIFICATION, meaning_of
from core.reports.table_files import Writer, writer_for
from core.reports.tables import SCHEMAS
from core.result_table import ResultTable

_WHEN = {"participants": ", at baseline", "visits": "", "windows": ", in the window"}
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
    return pa.Table.from_pylist([*map(member_row, members)], PARTICIPANTS)


def with_plain_text(schema: pa.Schema) -> pa.Schema:
    """Returns a DataFrame's schema with the type of text that the table writers guard."""
    return pa.schema(
        {e.name: pa.string() if e.type == pa.large_string() else e.type for e in schema}
    )


def write_result(write: Writer, file: IO[bytes], result: ResultTable) -> None:
    """Writes a table of text with one of the table writers."""
    schema = pa.schema(dict.fromkeys(result.columns, pa.string()))
    rows = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
    write(file, schema, [pa.Table.from_pylist(rows, schema)])


def dictionary_of(tables: Iterable[str], identified: bool) -> list[list[str]]:
    """Returns the data dictionary's rows for some of TABLES."""
    return [
        [table, column.name, str(column.type), meaning_of(table, column.name, identified)]
        for table in tables
        for column in schema_of(table, identified)
    ]


def study_dictionary(
    study: Study, tables: Mapping[str, pa.Table], identified: bool
) -> list[list[str]]:
    """Returns the data dictionary's rows for a study's tables, by their names."""
    variables = study.variables

    def meaning(table: str, column: str) -> str:
        fixed = table == "days" or (table == "participants" and column in PARTICIPANTS.names)
        if fixed or not (variable := variables.get(column)):
            return meaning_of(table, column, identified)
        levels = f": {'; '.join(variable.levels)}" if variable.levels else ""
        return f"{variable.label} ({variable.kind}{levels}){_WHEN[table]}"

    return [
        [table, column.name, str(column.type), meaning(table, column.name)]
        for table, rows in tables.items()
        for column in rows.schema
    ]


def write_notes(
    new_file: NewFile,
    described: list[list[str]],
    identified: bool,
    excluded: ResultTable,
    rules: StudyRules,
    about: dict[str, Any],
    for_excel: bool = False,
) -> None:
    """Writes the dictionary, the exclusions and methods.json. Call it after the tables, since
    methods.json shows that the folder is whole."""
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
