"""Reads a table of patients and their answers."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

import pyarrow as pa

from core.clinical.bounded_results import BOUNDED_FIELDS, reading_words, split_bound, stand_in
from core.clinical.entries import typed_entries
from core.clinical.fall_log import Feature, read_fall
from core.clinical.fields import UNABLE_AT_ZERO, AnswerKind, Field, is_unable
from core.clinical.patient import OLDEST
from core.clinical.vocabulary import SYNONYMS
from core.cohort.variables import Entry
from core.errors import FieldError, UnknownHeadingsError
from core.formatting import counted
from core.readers.dates import evident_order, settle_order
from core.readers.files import TableFile
from core.readers.laboratory_notation import bare_result, is_no_result
from core.readers.lists import read_cells, read_date, read_sheets, without_apostrophe
from core.readers.loose_columns import (
    NOT_NOW,
    PRESSURES,
    SMOKER,
    is_readable,
    read_pressure,
    read_smoking,
)
from core.readers.numbers import is_blank, is_footer, read_id, read_numbers
from core.readers.options import DEFAULT_OPTIONS, IGNORED, DateOrder, ReadingOptions, heading_key
from core.readers.patient_headings import COLUMNS, HEADINGS, NEEDS_UNIT, known_columns
from core.readers.refused_cells import RefusedCells
from core.readers.table import Column, Table, doubting_choices
from core.readers.variables import names_of, read_variable

_YES_NO = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), False
)
_NONE = ("none", "no", "nil")
_PERSON = "person"
_FAILED = "left unanswered, since the laboratory gave no result"
MOST_BOUNDS_NAMED = 12


@dataclass
class PatientRow:
    place: str
    values: dict[str, Any] = field(default_factory=dict)  # blank cells are absent
    entries: list[Entry] = field(default_factory=list)  # of a study's own variables

    def refusal(self, error: FieldError) -> str:
        """Returns the message that refuses one of this row's values."""
        return f"{self.place}, {error.field}: {error}"

    def out_of_range(self) -> Iterator[FieldError]:
        """Yields an error for each of the row's numbers that cannot be true."""
        for name, value in self.values.items():
            if isinstance(value, float):
                try:
                    COLUMNS[name].check(value, date.max)
                except FieldError as error:
                    yield error


@dataclass(frozen=True)
class PatientTable:
    rows: list[PatientRow]
    unread: list[str]
    top: list[list[str]]  # of the first sheet that has columns which are not read, if any has
    left_out: list[str]  # a message for each sheet that was not read
    notes: list[str] = field(default_factory=list)  # on a study's own variables
    unanswered: list[str] = field(default_factory=list)  # on cells that settle no exact answer


def read_patients(
    path: TableFile, options: ReadingOptions = DEFAULT_OPTIONS, variables: bool = False
) -> PatientTable:
    """Reads every sheet of a patient table, with its values parsed and in metric units. With
    `variables`, the other columns are read too, as a study's own."""
    try:
        return _read(path, options, variables)
    except UnknownHeadingsError as error:
        keys = options.keys(header := error.top[0])
        known = known_columns(keys)
        error.unread = [
            " ".join(heading.split())
            for at, heading in enumerate(header)
            if heading.strip() and (at not in known or keys[at] in NEEDS_UNIT)
        ]
        if known and "patient_id" not in known.values():
            others = f" Not recognised: {', '.join(error.unread[:6])}." if error.unread else ""
            error.args = (
                f"{path.name} has no column of patient IDs that StrideRx can find.{others} "
                "A patient table needs a patient_id column.",
            )
        raise


def _read(path: TableFile, options: ReadingOptions, variables: bool) -> PatientTable:
    needs = "A patient table needs a patient_id column."
    try:
        sheets, left_out = read_sheets(path, _columns, options, needs)
    except UnknownHeadingsError as error:
        # Beside an ID, or in a clinic's own list, "person" may well hold a name.
        if not variables or _PERSON not in options.keys(error.top[0]):
            raise
        named = {_PERSON: "patient_id", **options.columns.get("", {})}
        options = replace(options, columns={**options.columns, "": named})
        sheets, left_out = read_sheets(path, _columns, options, needs)
    if variables and any(sheet.unread for sheet in sheets):
        # The headers are found first by their known headings, which a title cannot outnumber.
        test = partial(_every_column, [sheet.keys for sheet in sheets])
        sheets = read_sheets(path, test, options, needs)[0]
    sheets = [_without_other_uses(sheet, variables) for sheet in sheets]
    dates = [
        text
        for sheet in sheets
        for name, column in sheet.columns.items()
        if name in COLUMNS and COLUMNS[name].kind is AnswerKind.DATE
        for text in column.texts.to_pylist()
    ]
    order = settle_order(path.name, dates, options.order)
    rows, notes, bounded = list[PatientRow](), list[str](), list[str]()
    for sheet in sheets:
        with doubting_choices(sheet.top, options):
            rows += (found := _rows(sheet, order, bounded)).values()
        if variables:
            notes += _add_entries(sheet, found, evident_order(path.name, dates, options.order)[0])
    unread = list(dict.fromkeys(heading for sheet in sheets for heading in sheet.unread))
    top = next((sheet for sheet in sheets if sheet.unread), sheets[0]).top
    if len(bounded) > MOST_BOUNDS_NAMED:
        bounded[MOST_BOUNDS_NAMED:] = [
            "Other results that are only a limit, or are missing, are read likewise."
        ]
    return PatientTable(rows, unread, top, left_out, notes, [*_leave_unanswered(rows), *bounded])


def _without_other_uses(table: Table, variables: bool) -> Table:
    """Treats a column such as "BP" as unknown if no cell is of its kind. It may hold a code."""
    columns, unread = dict(table.columns), list(table.unread)
    for role in (*PRESSURES, SMOKER):
        texts = columns[role].texts.to_pylist() if role in columns else []
        filled = [text for text in texts if not is_blank(text.strip())]
        if filled and not any(is_readable(role, text) for text in filled):
            if variables:
                columns[f"own {role}"] = columns.pop(role)
            else:
                unread.append(columns.pop(role).heading)
    return replace(table, columns=columns, unread=unread)


def _leave_unanswered(rows: list[PatientRow]) -> list[str]:
    """Takes out each "no" to smoking, and returns what to tell the user."""
    unsure = [row for row in rows if row.values.get("smoking") == NOT_NOW]
    for row in unsure:
        del row.values["smoking"]
    if not unsure:
        return []
    return [
        f"Smoking is not read in {counted(len(unsure), 'row')} (first at {unsure[0].place}), "
        "since “no” or “non-smoker” could mean never or former. Write never or former, or ask at "
        "the visit."
    ]


def _add_loose_answers(table: Table, rows: list[PatientRow], refused: RefusedCells) -> None:
    names: tuple[str, ...]
    for role, column in table.columns.items():
        if role in PRESSURES:
            names = PRESSURES[role]
            cells = read_cells(table, column, read_pressure, (), refused=refused)
        elif role == SMOKER:
            names = ("smoking",)
            cells = read_cells(table, column, lambda t: [read_smoking(t)], (), refused=refused)
        else:
            continue
        for at, (row, cell) in enumerate(zip(rows, cells, strict=True)):
            for name, value in zip(names, cell, strict=False):
                other = row.values.setdefault(name, value)
                if other == NOT_NOW and value != "current":
                    row.values[name] = value
                elif other != value and (value != NOT_NOW or other == "current"):
                    refused.add(
                        f"{row.place}: “{column.cell(at)}” under “{column.heading}” disagrees "
                        f"with “{table.columns[name].heading}”. Correct one of them."
                    )


def _rows(table: Table, order: DateOrder, notes: list[str]) -> dict[int, PatientRow]:
    """Adds to `notes` what became of each bounded result. Refused cells are named together."""
    refused = RefusedCells()
    rows = [PatientRow(table.place(row)) for row in range(len(table))]
    for name, column in table.columns.items():
        if name not in COLUMNS:
            continue
        if name in BOUNDED_FIELDS:
            values = _read_results(table, COLUMNS[name], column, order, notes, refused)
        else:
            values = _read_column(table, COLUMNS[name], column, order, refused)
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row.values[name] = value
    _add_loose_answers(table, rows, refused)
    for row in rows:
        parts = [row.values.pop(part, "") for part in ("first_name", "last_name")]
        if any(parts):
            row.values.setdefault("name", " ".join(parts).strip())
        if "patient_id" in row.values:
            row.values["patient_id"] = read_id(row.values["patient_id"], row.place)
    kept = {
        at: row
        for at, row in enumerate(rows)
        if row.values and not is_footer(row.values.get("patient_id", ""))
    }
    if refused.messages:  # then the checks of each row, which would find these, are not reached
        for row in kept.values():
            for error in row.out_of_range():
                refused.add(row.refusal(error))
    refused.raise_any()
    return kept


def _add_entries(table: Table, rows: dict[int, PatientRow], order: DateOrder | None) -> list[str]:
    """Gives the rows their own variables, and returns what the user should know of them."""
    # A study's "smoker" stays its own variable too, since its "no" is no answer to Smoking.
    answers = COLUMNS.keys() | PRESSURES.keys()
    columns = [column for role, column in table.columns.items() if role not in answers]
    notes = []
    for name, column in zip(names_of(table, columns), columns, strict=True):
        cells, note = read_variable(table, column, name, rows, order)
        for at, row in rows.items():
            if cell := cells[at]:
                day = row.values.get("measured_on")
                row.entries.append(Entry(name, column.heading, *cell, day))
        notes.append(note)
    return list(filter(None, notes))


def _every_column(headers: list[list[str]], keys: list[str]) -> dict[int, str]:
    if keys not in headers:
        return {}
    own = {at: str(at) for at, key in enumerate(keys) if key not in ("", IGNORED)}
    return own | _columns(keys)


def _columns(keys: list[str]) -> dict[int, str]:
    found = known_columns(keys)
    return found if "patient_id" in found.values() else {}


def _read_results(
    table: Table,
    spec: Field,
    column: Column,
    order: DateOrder,
    notes: list[str],
    refused: RefusedCells,
) -> list[Any]:
    """Reads a laboratory's results, and adds a note on each bound or failed sample among them."""
    texts, unit = column.texts.to_pylist(), HEADINGS[column.key][1]
    signs, figures = zip(*(split_bound(spec, text) for text in texts), strict=True)
    failed = [is_no_result(text) for text in texts]
    bare = ["" if no else bare_result(spec, e, unit) for e, no in zip(figures, failed, strict=True)]
    # Arrow imports pandas to make an array, so a column of plain figures is left as it is.
    plain = column if bare == texts else replace(column, texts=pa.array(bare, pa.string()))
    values = _read_column(table, spec, plain, order, refused)
    rows_of: dict[int, list[int]] = {}
    for at, code in enumerate(column.codes.tolist()):
        if failed[code]:
            rows_of.setdefault(code, []).append(at)
        elif signs[code] and values[at] is not None:
            rows_of.setdefault(code, []).append(at)
            values[at] = stand_in(spec, signs[code], values[at])
    for code, rows in rows_of.items():
        became = _FAILED if failed[code] else reading_words(signs[code], values[rows[0]], unit)
        notes.append(
            f"{spec.label} “{texts[code].strip()}” in {counted(len(rows), 'row')} (first at "
            f"{table.place(rows[0])}) is {became}."
        )
    return values


def _read_column(
    table: Table, spec: Field, column: Column, order: DateOrder, refused: RefusedCells
) -> list[Any]:
    key = column.key
    if key in NEEDS_UNIT and spec.us_unit:
        raise UnknownHeadingsError(
            f"{table.name}: “{column.heading}” has no unit. Head it "
            f"“{spec.label} ({spec.unit})” or “{spec.label} ({spec.us_unit.name})”.",
            table.top,
        )
    if spec.kind in (AnswerKind.NUMBER, AnswerKind.COUNT):
        unit = HEADINGS[key][1]
        if spec.name in UNABLE_AT_ZERO:
            texts = ["0" if is_unable(text) else text for text in column.texts.to_pylist()]
            column = replace(column, texts=pa.array(texts, pa.string()))
        numbers = read_numbers(table, column, unit=unit.name, refused=refused) * unit.in_metric
        return [None if math.isnan(number) else number for number in numbers.tolist()]
    if spec.name == "smoking":
        return read_cells(table, column, read_smoking, None, refused=refused)
    parse: Callable[[str], Any] = {
        AnswerKind.TEXT: _text,
        AnswerKind.DATE: lambda text: _date(text, order, spec.name == "birth_date"),
        AnswerKind.YES_NO: _yes_no,
        AnswerKind.CHOICE: lambda text: _option(text, spec),
        AnswerKind.LIST: lambda text: _options(text, spec),
        AnswerKind.ENTRIES: lambda text: typed_entries(spec.name, without_apostrophe(text)),
        AnswerKind.FALLS: _falls,
    }[spec.kind]
    # "Na" and "Nan" are names, though not answers.
    blank = (lambda text: not text) if "name" in spec.name else is_blank
    return read_cells(table, column, parse, None, blank, refused)


def _text(text: str) -> str:
    return " ".join(without_apostrophe(text).split())


def _falls(text: str) -> frozenset[str]:
    lines = [] if text.lower() in _NONE else re.split(r"[;\n]", text)
    try:
        return frozenset(str(read_fall(line)) for line in lines if line.strip())
    except ValueError as error:
        raise ValueError(
            "is not a list of falls. Write each like 2025-03-31 injury (on ice), with ; between. "
            f"After the date may come: {', '.join(Feature)}"
        ) from error


def _date(text: str, order: DateOrder, of_birth: bool) -> date:
    day = read_date(text, order)
    if of_birth and date.today().year - day.year + 100 <= OLDEST and not re.search(r"\d{4}", text):
        raise ValueError(f"could be in {day.year - 100} or {day.year}. Write the year in full")
    return day


def _yes_no(text: str) -> bool:
    if text.lower() not in _YES_NO:
        raise ValueError("is not yes or no")
    return _YES_NO[text.lower()]


def _option(text: str, spec: Field, among_others: bool = False) -> str:
    typed = heading_key(text)
    for key, label in spec.options.items():
        if typed in (heading_key(key), heading_key(label)):
            return key
    for other, key in SYNONYMS.items():
        if typed == heading_key(other) and key in spec.options:
            return key
    which = f"has “{text}”, which " if among_others else ""
    raise ValueError(f"{which}is not one of: {', '.join(spec.options)}")


def _options(text: str, spec: Field) -> frozenset[str]:
    items = [item.strip() for item in re.split(r"[;,|\n]", text) if item.strip()]
    if not items:
        raise ValueError("lists nothing. Write none, or leave it blank if it was not asked")
    if len(items) == 1 and items[0].lower() in _NONE:
        return frozenset()
    return frozenset(_option(item, spec, len(items) > 1) for item in items)
