"""Reads a table of a study's measurement windows."""

import re
from datetime import date

from core.cohort.variables import spelling_key
from core.cohort.windows import Window, check_windows
from core.errors import UserError
from core.readers.dates import settle_order
from core.readers.files import TableFile
from core.readers.layout import ID_HEADINGS
from core.readers.lists import read_cells, read_date, read_list, without_apostrophe
from core.readers.numbers import is_footer, read_id
from core.readers.options import DEFAULT_OPTIONS, DateOrder, ReadingOptions

_HEADINGS = {
    **dict.fromkeys(("window", "windowname", "period"), "window"),
    **dict.fromkeys(("start", "startdate", "startday", "from"), "start"),
    **dict.fromkeys(("end", "enddate", "endday", "to"), "end"),
    **dict.fromkeys(ID_HEADINGS, "patient_id"),
}
_NEEDED = ("window", "start", "end")
_REMARKS = re.compile(r"(note|comment|remark|description)s?", re.IGNORECASE)
_DAY = re.compile(r"(?:day ?)?([-+]?(?:\d{1,4}|[1-9][., ]\d{3}))(?:[.,]0{1,2})?", re.IGNORECASE)


def read_windows(path: TableFile, options: ReadingOptions = DEFAULT_OPTIONS) -> list[Window]:
    """Returns a table's windows in its order, or refuses it with the line."""
    table = read_list(path, _columns, options, "Windows need the columns window, start and end.")
    # A column of IDs or arms that went unread would give one person's window to everyone.
    if table.left_out:
        raise UserError(table.left_out[0])
    if unknown := [each for each in table.unread if not _REMARKS.fullmatch(each)]:
        raise UserError(
            f"{table.name}: “{unknown[0]}” is not window, start, end, patient_id or notes. "
            "Rename or remove that column."
        )
    ends = [table.columns["start"], table.columns["end"]]
    texts = (text for each in ends for text in each.texts.to_pylist())
    order = settle_order(table.name, texts, options.order)
    starts, lasts = (read_cells(table, e, lambda text: read_end(text, order), None) for e in ends)
    names = read_cells(table, table.columns["window"], without_apostrophe, "", lambda t: not t)
    people = table.columns.get("patient_id")
    ids = read_cells(table, people, without_apostrophe, "") if people else [""] * len(table)
    windows, places, spelled = [], [], dict[str, str]()
    for row, (name, start, end, person) in enumerate(zip(names, starts, lasts, ids, strict=True)):
        place, name = table.place(row), " ".join(name.split())
        if is_footer(name):
            continue
        if start is None or end is None:
            if name or person or start is not None or end is not None:
                raise UserError(f"{place}: the window needs a start and an end.")
            continue
        name = spelled.setdefault(spelling_key(name), name)
        windows.append(Window(name, start, end, read_id(person, place) or None))
        places.append(place)
    check_windows(windows, places)
    return windows


def _columns(keys: list[str]) -> dict[int, str]:
    found = {at: _HEADINGS[key] for at, key in enumerate(keys) if key in _HEADINGS}
    return found if set(_NEEDED) <= set(found.values()) else {}


def read_end(text: str, order: DateOrder) -> date | int:
    """Returns a window's start or end, as a date or a number of days, or raises ValueError."""
    if day := _DAY.fullmatch(without_apostrophe(text).replace("−", "-")):
        return int(re.sub("[., ]", "", day[1]))
    try:
        return read_date(text, order)
    except ValueError as error:
        raise ValueError("is not a date or a whole number of days") from error
