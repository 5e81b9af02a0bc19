"""A cohort as an analysis-ready folder: its tables, their dictionary, and how they were made."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from typing import IO, Any

import pyarrow as pa

from core import VERSION
from core.cohort import tables
from core.cohort.flow import flow_of_study
from core.cohort.member import Member
from core.cohort.rules import StudyRules
from core.cohort.study import Study
from core.cohort.table_columns import PARTICIPANTS, member_row
from core.cohort.variables import ARM, VariableKind
from core.cohort.windows import Schedule
from core.files import NewFile
from core.lifelog.cut_points import CUT_POINTS, USUAL
from core.lifelog.daylog import METHOD_VERSION
from core.reports import labelled_files
from core.reports.dictionary import DEIDENTIFICATION, LEVELS, MADE_UP, meaning_of
from core.reports.flow_table import flow_table
from core.reports.table_files import Writer, writer_for
from core.result_table import ResultTable

STUDY_TABLES = ("visits", "windows", "effects")
TIMED_TABLES = ("days", "epochs", "minutes")
_WHEN = {"participants": ", at baseline", "visits": "", "windows": ", in the window"}


def participant_rows(members: Sequence[Member]) -> pa.Table:
    """Returns the participants table of people who are in no study."""
    return pa.Table.from_pylist([*map(member_row, members)], PARTICIPANTS)


def usual_tables(visits: bool, arms: bool, windows: int) -> list[str]:
    """Returns the tables that have something to say, given what a study has."""
    has = {"visits": visits, "windows": windows, "effects": arms and windows > 1}
    return ["participants", *(name for name in STUDY_TABLES if has[name]), "days"]


def usual_tables_of(study: Study) -> list[str]:
    """Returns a study's usual tables."""
    visits = any(each.visits for each in study.participants)
    return usual_tables(visits, ARM in study.own_variables, len(Schedule(study.windows).names))


def study_tables(study: Study, with_effects: bool) -> dict[str, pa.Table]:
    """Returns a study's participants, visits and windows, and perhaps its effects."""
    made = {
        "participants": tables.participants_table(study),
        "visits": tables.visits_table(study),
        "windows": tables.windows_table(study),
    }
    if with_effects:
        from core.cohort.effects import effects  # pandas is slow to import

        found = effects(tables.as_frame(made["windows"], study))
        rows = pa.Table.from_pandas(found, preserve_index=False)
        plain = {
            e.name: pa.string() if e.type == pa.large_string() else e.type for e in rows.schema
        }
        made["effects"] = rows.cast(pa.schema(plain))
    return made


def flow_table_of(study: Study) -> ResultTable:
    """Returns who was excluded, by arm and window."""
    return flow_table(flow_of_study(study))


def described(
    table: str, schema: pa.Schema, identified: bool = True, study: Study | None = None
) -> pa.Schema:
    """Returns a table's columns, each with its meaning and any category's levels."""
    variables = study.variables if study and table in _WHEN else {}
    levels = LEVELS | {"window": tuple(Schedule(study.windows if study else ()).names)}

    def column(each: pa.Field) -> pa.Field:
        fixed = table == "participants" and each.name in PARTICIPANTS.names
        if fixed or not (variable := variables.get(each.name)):
            meaning = meaning_of(table, each.name, identified)
            return labelled_files.labelled(each, meaning, levels.get(each.name, ()))
        listed = f": {'; '.join(variable.levels)}" if variable.levels else ""
        meaning = f"{variable.label} ({variable.kind}{listed}){_WHEN[table]}"
        if not identified and variable.kind is VariableKind.DATE:
            meaning += f", {MADE_UP}"
        elif not identified and each.name == "age":
            meaning = meaning_of(table, each.name, identified)
        return labelled_files.labelled(each, meaning, variable.levels)

    return pa.schema(map(column, schema))


def design_of(study: Study, identified: bool) -> dict[str, Any]:
    """Returns a study's design for methods.json. Unless it is identified, the windows have no
    dates, and no one's own are listed."""
    if identified:
        return study.design()
    shared = {each.name: each for each in study.windows if not each.patient_id}

    def window(name: str) -> dict[str, Any]:
        if not (each := shared.get(name)):
            return {"window": name}
        if isinstance(each.start, date) and isinstance(each.end, date):
            return {"window": name, "calendar_days": (each.end - each.start).days + 1}
        return {"window": name, "start": each.start, "end": each.end}

    return study.design() | {"windows": [*map(window, Schedule(study.windows).names)]}


def write_result(write: Writer, file: IO[bytes], result: ResultTable) -> None:
    """Writes a table of text with one of the table writers."""
    schema = pa.schema(dict.fromkeys(result.columns, pa.string()))
    rows = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
    write(file, schema, [pa.Table.from_pylist(rows, schema)])


def dictionary_of(schemas: Mapping[str, pa.Schema], suffix: str) -> ResultTable:
    """Returns the data dictionary of tables that are `described`. For Stata and SPSS it also has
    each column's name in the file, and its codes."""
    coded = suffix in labelled_files.SUFFIXES
    rows = []
    for table, schema in schemas.items():
        for each, name in zip(schema, labelled_files.legal_names(schema.names), strict=True):
            codes = "; ".join(f"{n}={text}" for n, text in labelled_files.codes_of(each).items())
            row = [table, each.name, str(each.type), labelled_files.label_of(each)]
            rows.append([*row, name, codes] if coded else row)
    more = ["name_in_file", "codes"] if coded else []
    return ResultTable("", ["table", "column", "type", "meaning", *more], rows)


def write_notes(
    new_file: NewFile,
    dictionary: ResultTable,
    identified: bool,
    excluded: ResultTable,
    rules: StudyRules,
    about: dict[str, Any],
    for_excel: bool = False,
) -> None:
    """Writes the dictionary, the exclusions and methods.json. Call it after the tables, since
    methods.json shows that the folder is whole."""
    write = writer_for(".csv", for_excel)
    write_result(write, new_file("data_dictionary.csv"), dictionary)
    if about.get("windows"):
        rows = [[*row, "All days together. flow.csv has each window"] for row in excluded.rows]
        excluded = ResultTable(excluded.title, [*excluded.columns, "Judged over"], rows)
    write_result(write, new_file("exclusions.csv"), excluded)
    in_force = [rules.wear.cut_points] if rules.wear.cut_points else USUAL.values()
    methods = {
        "software": f"StrideRx {VERSION}",
        "method_version": METHOD_VERSION,
        "made_on": f"{datetime.now(UTC):%Y-%m-%d}",
        "identified": identified,
        "rules": rules.flat(),
        "cut_points": {key: vars(CUT_POINTS[key]) for key in in_force},
    }
    if not identified:
        methods |= {"made_on": None, "deidentification": DEIDENTIFICATION}
    text = json.dumps(methods | about, indent=1, ensure_ascii=False)
    new_file("methods.json").write(text.encode())
