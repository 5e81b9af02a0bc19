"""Finds the columns of time, x, y and z at the top of a raw table."""

import csv
import re
from codecs import BOM_UTF8
from dataclasses import dataclass

from core.readers.devices import HEAD_BYTES
from core.readers.layout import ID_HEADINGS
from core.readers.options import heading_key

_TOP_LINES = 120  # GENEActiv's export starts with a hundred
ACTILIFE = re.compile(r"Data File Created By ActiGraph.* at (\d+) Hz")
_ACTILIFE_LINES = 10
_AXIS = re.compile(
    r"(?:raw)?(?:a|acc(?:el(?:erometer|eration)?)?|axis)?(?P<axis>[xyz])"
    r"(?:axis)?(?:acc(?:el(?:eration)?)?)?(?:in)?(?P<unit>m?g|ms[2²]|mss)?"
)
_TIME = re.compile(
    r"(header|sample|local|utc|unix|epoch)?(time(stamp)?|datetime|stamp|t|ts|zeit|epoch)"
    r"(utc|local|iso|unix)?([mun]?s)?"
)
_NUMBER = re.compile(r"[-+−]?\d*[.,]?\d+([eE][-+]?\d+)?")
_STAMP = re.compile(r".*\d\d:\d\d.*|\d{5}[.,]\d+|\d{9,19}([.,]\d+)?")


@dataclass(frozen=True)
class RawColumns:
    """Where a raw table's figures are. Columns are numbered from zero."""

    start: int  # the byte at which the rows begin
    separator: str
    axes: list[int]
    stamp: list[int]  # a stamp, a date and a time, or neither
    unit: str = ""  # g, mg or ms2, if the headings say
    steps: int | None = None
    person: int | None = None
    unused: tuple[str, ...] = ()


def find_columns(head: bytes) -> RawColumns | None:
    """Returns the columns that the first row with three axes names, if any does.

    Axivity's and GENEActiv's programs write no headings, and start each row with a stamp, x, y
    and z. Only GENEActiv's has lines above the rows. ActiLife's may leave out headings and stamps.
    """
    if head.lstrip()[:1] in (b"{", b"[", b"<"):
        return None
    start, geneactiv = 0, b"GENEActiv" in head[:50]
    for number, line in enumerate(head[:HEAD_BYTES].splitlines(keepends=True)[:_TOP_LINES]):
        text = line.removeprefix(BOM_UTF8).decode(errors="replace").replace("\0", "")
        actilife = number == _ACTILIFE_LINES and _is_actilifes_raw(head[:start])
        may_be_first = start == 0 or geneactiv or actilife
        if may_be_first or all(map(text.lower().__contains__, "xyz")):
            for separator in filter(text.__contains__, ",;\t|"):
                row = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                cells = [cell.strip() for cell in row]
                if named := _by_heading(cells, start + len(line), separator):
                    return named
                has_axes = len(cells) > 3 and all(map(_NUMBER.fullmatch, cells[1:4]))
                if may_be_first and has_axes and _STAMP.fullmatch(cells[0]):
                    return RawColumns(start, separator, [1, 2, 3], [0])
                bare = all(map(_NUMBER.fullmatch, cells[:3])) and not any(cells[3:])
                if actilife and bare and len(cells) >= 3:
                    return RawColumns(start, separator, [0, 1, 2], [])
        start += len(line)
    return None


def _is_actilifes_raw(top: bytes) -> bool:
    text = top.decode("utf-8", "replace")
    return bool(ACTILIFE.search(text) and re.search(r"Epoch Period\D*0?0:00:00", text))


def _by_heading(cells: list[str], start: int, separator: str) -> RawColumns | None:
    keys = list(map(heading_key, cells))
    found: dict[str, tuple[int, str]] = {}
    for at, key in enumerate(keys):
        if match := _AXIS.fullmatch(key):
            found.setdefault(match["axis"], (at, match["unit"] or ""))
    if len(found) < 3:
        return None
    axes, unit = [found[axis][0] for axis in "xyz"], found["x"][1]
    times = [at for at, key in enumerate(keys) if _TIME.fullmatch(key)][:1]
    date = [at for at, key in enumerate(keys) if key in ("date", "datum")][:1]
    stamp = times if times and keys[times[0]] not in ("time", "zeit") else date + times
    steps = keys.index("steps") if "steps" in keys else None
    person = next((keys.index(key) for key in ID_HEADINGS if key in keys), None)
    used = {*axes, *stamp, steps, person}
    unused = tuple(cell for at, cell in enumerate(cells) if cell and at not in used)
    unit = "ms2" if unit.startswith("ms") else unit
    return RawColumns(start, separator, axes, stamp, unit, steps, person, unused)
