"""Checks the Python API's arguments, and names them in its errors and warnings."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import date
from os import PathLike, fspath
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

import pandas as pd

from core import errors
from core.cohort.rules import PRESETS, RANGES, StudyRules, check_rules
from core.errors import UserError
from core.readers.data_frames import frame_as_file
from core.readers.files import TableFile
from core.readers.import_checks import ImportQuestion
from core.readers.options import DateOrder, ReadingOptions, checked_encoding
from core.workers import without_workers

FilePath: TypeAlias = str | PathLike[str]
Table: TypeAlias = FilePath | pd.DataFrame
Names: TypeAlias = str | Sequence[str]
SMALL_INPUT = 4 << 20  # bytes that are read before a worker could start
_KEYWORDS = {
    errors.YearNeededError: "Pass year=.",
    errors.AmbiguousDatesError: 'Pass date_order="dmy" or "mdy".',
    errors.EncodingError: 'Pass encoding=, such as "cp1252".',
    errors.PasswordNeededError: "Pass zip_password=.",
    errors.UnknownHeadingsError: 'To name a heading, pass columns={"Puls": "heart_rate"}.',
}
ANSWERS = {
    ImportQuestion.YEAR: _KEYWORDS[errors.YearNeededError],
    ImportQuestion.DATE_ORDER: _KEYWORDS[errors.AmbiguousDatesError],
    ImportQuestion.DOUBTS: "If the data is theirs, pass accept_doubts=True.",
    ImportQuestion.LOWER_FIGURES: "To say which figures stand, pass replace=True or False.",
}


class Reading(TypedDict, total=False):
    """The keywords that say how to read a file that does not settle it."""

    date_order: Literal["dmy", "mdy"]
    year: int
    columns: Mapping[str, str]
    encoding: str
    zip_password: str


def as_path(path: FilePath) -> Path:
    """Returns an absolute path."""
    return Path(fspath(path)).expanduser().absolute()  # a notebook may change its folder


def as_paths(paths: FilePath | Iterable[FilePath]) -> list[Path]:
    """Returns one or more absolute paths, and refuses none."""
    if isinstance(paths, pd.DataFrame):
        raise UserError("Wearable data is read from files. Pass their path, not a DataFrame.")
    if found := list(map(as_path, [paths] if isinstance(paths, str | PathLike) else paths)):
        return found
    raise UserError("No path was given. Pass a file, a folder or a list of them.")


def as_table(table: Table | None, keyword: str) -> TableFile | None:
    """Returns a table for the readers. `keyword` names a DataFrame in their messages."""
    if isinstance(table, pd.DataFrame):
        return frame_as_file(table, keyword)
    return None if table is None else as_path(table)


def as_arm(arm: object) -> str | None:
    """Returns an arm's name as text."""
    return None if arm is None else str(arm)  # arms may be coded 0 and 1


def as_names(names: Names) -> list[str]:
    """Returns one name or several as a list."""
    return [names] if isinstance(names, str) else list(names)


def as_date(day: date | str | None) -> date | None:
    """Returns the date that `as_of` gives."""
    try:
        return None if day is None else date.fromisoformat(str(day)[:10])
    except ValueError as error:
        raise UserError(f"as_of={day!r} is not a date. Write it like 2024-03-31.") from error


def as_options(reading: Reading) -> ReadingOptions:
    """Returns the reading keywords as options, and refuses any that is unknown or impossible."""
    if unknown := reading.keys() - Reading.__optional_keys__:
        raise TypeError(f"There is no keyword argument called {min(unknown)}.")
    order, year, columns = reading.get("date_order"), reading.get("year"), reading.get("columns")
    if order not in (None, *DateOrder):
        raise UserError('date_order must be "dmy" or "mdy".')
    if year is not None and year not in range(1990, 3000):
        raise UserError("year must be a whole year from 1990, such as 2024.")
    return ReadingOptions(
        order=DateOrder(order) if order else None,
        password=reading.get("zip_password") or "",
        columns={"": dict(columns)} if columns else {},
        encoding=checked_encoding(reading.get("encoding") or ""),
        year=year,
    )


def as_rules(rules: str | Mapping[str, int | str], intensity: str) -> StudyRules:
    """Returns a preset, or the standard rules with changes, once they are checked."""
    preset, changes = (rules, {}) if isinstance(rules, str) else ("standard", dict(rules))
    if preset not in PRESETS:
        raise UserError(f"There are no rules called {preset}. Use one of: {', '.join(PRESETS)}.")
    if unknown := changes.keys() - (known := [*RANGES, "count_rule", "wear_site", "cut_points"]):
        raise UserError(f"There is no rule called {min(unknown)}. Use: {', '.join(known)}.")
    chosen = StudyRules.of(PRESETS[preset][1].flat() | changes | {"mvpa_choice": intensity})
    try:
        check_rules(chosen)
    except errors.FieldError as error:
        keyword = "intensity" if error.field == "mvpa_choice" else f'rules["{error.field}"]'
        raise UserError(f"{keyword}: {error}") from error
    return chosen


def workers_for(paths: Sequence[Path]) -> AbstractContextManager[None]:
    """Keeps the reading of a small input in this process."""
    files = (each for path in paths for each in (path, *path.rglob("*")) if each.is_file())
    small = sum(each.stat().st_size for each in files) < SMALL_INPUT
    return without_workers() if small else nullcontext()


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Adds to an error the keyword that would settle it."""
    try:
        yield
    except UserError as error:
        if remedy := _KEYWORDS.get(type(error)):
            error.args = (f"{error} {remedy}",)
        raise


def warn(lines: Sequence[str], depth: int = 3) -> None:
    """Gives one warning with all the lines, from the user's own line of code."""
    if lines:
        warnings.warn("\n".join(lines), stacklevel=depth)
