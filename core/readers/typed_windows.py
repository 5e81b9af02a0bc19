"""Turns a study's windows into rows to edit, and reads what was typed in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.cohort.windows import Schedule, Window, check_windows
from core.errors import AmbiguousDatesError, UserError
from core.readers.dates import settle_order
from core.readers.windows import read_end


@dataclass(frozen=True)
class WindowRow:
    """A window as it is typed. People's own windows go with it, under whatever name it is given."""

    name: str = ""
    start: str = ""
    end: str = ""
    own: Sequence[Window] = ()


def rows_of(windows: Sequence[Window]) -> list[WindowRow]:
    """Returns a row for each window's name. It has no start or end if only some people have it."""
    rows = []
    for name in Schedule(windows).names:
        named = [each for each in windows if each.name == name]
        shared = next((each for each in named if not each.patient_id), None)
        start, end = (str(shared.start), str(shared.end)) if shared else ("", "")
        rows.append(WindowRow(name, start, end, [each for each in named if each.patient_id]))
    return rows


def windows_from(rows: Sequence[WindowRow]) -> list[Window]:
    """Returns the windows in these rows, or refuses one by its number. Empty rows are skipped."""
    windows, places, names = list[Window](), list[str](), set[str]()
    for number, row in enumerate(rows, 1):
        place, name = f"Row {number}", " ".join(row.name.split())
        ends, found = (row.start.strip(), row.end.strip()), list(row.own)
        if any(ends) or (name and not row.own):
            found.insert(0, _shared(place, name, ends))
        if found and name.casefold() in names:
            raise UserError(f"{place}: another window is called {name}. Rename one.")
        names.update(name.casefold() for _ in found)
        windows += (replace(each, name=name) for each in found)
        places += [place] * len(found)
    check_windows(windows, places)
    return windows


def _shared(place: str, name: str, ends: tuple[str, str]) -> Window:
    if not all(ends):
        raise UserError(f"{place}: the window needs a start and an end.")
    try:
        order = settle_order(place, ends, None)
    except AmbiguousDatesError as error:
        raise UserError(f"{error} Write it like 2024-03-31.") from error
    days = []
    for text in ends:
        try:
            days.append(read_end(text, order))
        except ValueError as error:
            raise UserError(f"{place}: “{text}” {error}. Write it like 2024-03-31 or 7.") from error
    return Window(name, days[0], days[1])
