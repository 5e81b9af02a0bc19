"""Reads dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, timezone
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.errors import AmbiguousDatesError, UserError, YearNeededError
from core.lifelog.clock import EPOCH
from core.readers.arrow_arrays import as_arrow, as_numpy, letters_of, texts_of
from core.readers.numbers import is_blank, is_footer
from core.readers.options import DateOrder
from core.readers.stamps import by_hour
from core.readers.table import Column, Table

# How each month starts, in English and in the languages of some apps' reports.
_MONTHS = (
    *("jan|jän|ene|gen", "f[eé][bv]", "m[aä]r|mrt|mrz|maart", "a[pbv]r", "ma[yig]|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|ago|aoû", "se[pt]", "o[ckt]t", "nov", "d[eéi][cz]"),
)
_EXCEL_EPOCH = date(1899, 12, 30)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_NAMED = re.compile(
    r"(?:[a-z]+,? )??(?:(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[ -]?(?P<m>[a-zäéû]{3,10})"
    r"|(?P<m2>[a-zäéû]{3,10})\.? (?P<d2>\d\d?)(?!\d)(?:st|nd|rd|th)?)[.,]*[ -]?(?P<y>\d{4}|\d\d)"
)
_NO_YEAR = re.compile(
    r"(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th|\.)?[ -]?{0}|{0} \d\d?(?:st|nd|rd|th)?)".format(
        rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
    )
    + r"|\d\d?/\d\d?|\d\d?\.\d\d?\."
)
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?|uhr)?\s*"
    r"(z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?(?:\s*\[.+\])?)?"  # Java adds the zone's name
)
_SPLIT = r"^(?P<date>[^:]*[^\d:]|)(?P<clock>\d\d?:.*)$"
_SERIAL = re.compile(r"\d{5}[.,]\d+|\d{5}")
_UNIX = re.compile(r"(\d{9,10}?)(?:\d{3}){0,3}(?:\.\d+)?")  # seconds, down to nanoseconds
_WITHOUT_COLONS = re.compile(
    r"((?:19|20)\d{6}(?=t|[ _]?(?:\d{4}|\d{6})\b)|\d{4}-\d\d-\d\d(?=[t ]))[t _]?"
    r"(\d\d)(\d\d)?(\d\d)?(?:\.\d+)?(z|[-+]\d\d(?:\d\d)?)?"
)
_LEAP_YEAR = 2000
# Between two rows without a year, a jump of this many days may or may not cross New Year.
_UNCLEAR_JUMP = range(120, 246)
NO_OFFSET = np.iinfo(np.int16).min


class ImpossibleDateError(ValueError):
    """Spelled like a date, but not in the calendar."""


@dataclass(frozen=True, eq=False)
class Times:
    seconds: NDArray[np.int64]  # since 1970, as the clock in the file reads
    offsets: NDArray[np.int16]  # minutes east of UTC, or NO_OFFSET
    present: NDArray[np.bool_]  # false for empty rows, footers and repeated headers
    possible: NDArray[np.bool_]
    has_clock: bool


def settle_order(
    name: str, texts: Iterable[str], asked: DateOrder | None, usual: DateOrder | None = None
) -> DateOrder:
    """Returns the order asked for, else the one that the dates show, else the format's own."""
    order, doubtful = evident_order(name, texts, asked, usual)
    if order is None and doubtful:
        raise AmbiguousDatesError(f"{name}: {doubtful} could have the day or the month first.")
    return order or DateOrder.DAY_FIRST


def evident_order(
    name: str, texts: Iterable[str], asked: DateOrder | None = None, usual: DateOrder | None = None
) -> tuple[DateOrder | None, str]:
    """Returns the order, if anything settles it, and a date that could be read either way."""
    shown: dict[DateOrder, str] = {}
    doubtful = ""
    for text in texts:
        if match := _YEAR_LAST.match(text.strip()):
            first, second = int(match[1]), int(match[3])
            if (
                match[2] == "-"
                and len(match[4]) == 2
                and int(match[4]) < first <= date.today().year % 100
                and second <= 12
            ):
                raise UserError(
                    f"{name}: {match[0]} could have the year first or last. Write years in full."
                )
            if first > 12 >= second:
                shown.setdefault(DateOrder.DAY_FIRST, match[0])
            elif second > 12 >= first:
                shown.setdefault(DateOrder.MONTH_FIRST, match[0])
            elif match[2] == ".":
                usual = DateOrder.DAY_FIRST  # no country writes the month first with dots
            elif first != second:
                doubtful = doubtful or match[0]
    if asked and (against := [text for order, text in shown.items() if order is not asked]):
        leading = "day" if asked is DateOrder.DAY_FIRST else "month"
        raise UserError(
            f"{name}: {against[0]} is not a date with the {leading} first, which is the order that "
            "was given. Correct the date, or the order."
        )
    if len(shown) > 1:
        raise UserError(
            f"{name} has dates with the day first and with the month first "
            f"({' and '.join(shown.values())}). Write them all as year-month-day."
        )
    return asked or next(iter(shown), None) or usual, doubtful


def parse_date(text: str, order: DateOrder) -> date:
    """Returns the date that a text spells, or raises ValueError."""
    text = text.strip().lower()
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (part for part in match.groups() if part)
    elif match := _YEAR_LAST.fullmatch(text):
        day, _, month, year = match.groups()
        if order is DateOrder.MONTH_FIRST:
            day, month = month, day
    elif match := _NAMED.fullmatch(text):
        named = [bool(re.match(each, match["m"] or match["m2"])) for each in _MONTHS]
        month = str(named.index(True) + 1)
        day, year = match["d"] or match["d2"], match["y"]
    elif _SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(int(text[:5]))
    else:
        raise ValueError(text)
    full_year = int(year)
    if len(year) == 2:  # nothing that StrideRx reads is in the future
        full_year += 2000 if 2000 + full_year <= date.today().year else 1900
    try:
        return date(full_year, int(month), int(day))
    except ValueError as error:
        raise ImpossibleDateError(text) from error


def without_clock(text: str) -> str:
    """Returns a date's text without any time of day that follows it."""
    match = re.match(_SPLIT, text)
    return match["date"].rstrip("Tt, _") if match else text


def parse_stamp(text: str) -> datetime:
    """Returns a date that cannot be misread, with its time and any offset, or raises ValueError.

    Unlike `strptime`, it knows "Mar" and "PM" whatever the desktop's language.
    """
    day = without_clock(text)
    seconds, offset = _clock(text[len(day) :].lstrip("Tt, _"))
    if seconds < 0:
        raise ValueError(text)
    zone = None if offset == NO_OFFSET else timezone(timedelta(minutes=offset))
    midnight = datetime.combine(parse_date(day, DateOrder.DAY_FIRST), time(), zone)
    return midnight + timedelta(seconds=seconds)


def read_times(
    table: Table,
    dates: Column,
    clocks: Column | None,
    asked: DateOrder | None,
    usual: DateOrder | None = None,
    year: int | None = None,
) -> Times:
    """Returns the time of each row, from a column of dates and perhaps one of clock times.

    Millions of stamps hold few distinct dates and hours, so each of those is parsed once.
    Where the dates have no year, `year` is that of the latest.
    """
    on_the_hour, past_the_hour = _hours(dates)
    day_column, clock_column = _halves(on_the_hour)
    if clocks is not None:
        hours = pc.replace_substring_regex(
            clocks.texts, r"(?i)^\s*(\d\d?)\s*([ap]m)?\s*$", r"\1:00\2"
        )
        on_the_hour, past_the_hour = _hours(replace(clocks, texts=hours))
        clock_column = _halves(on_the_hour)[1]
    day_texts = [text.strip().lower().rstrip("t, _") for text in day_column.texts.to_pylist()]
    if any(map(_NO_YEAR.fullmatch, day_texts)):
        day_column = _with_years(table.name, day_column, day_texts, asked or usual, year)
        day_texts = day_column.texts.to_pylist()
    clock_texts = clock_column.texts.to_pylist()
    # A format's own order no longer holds once a spreadsheet has padded and rewritten its dates.
    resaved = any(text.startswith("0") for text in day_texts) and "M" not in max(clock_texts[:9])
    order = settle_order(table.name, day_texts, asked, None if resaved else usual)
    days = np.zeros((len(day_texts), 5), np.int64)
    clock_parts = np.zeros((len(clock_texts), 2), np.int32)
    column, code = day_column, 0
    try:
        for code, text in enumerate(day_texts):
            if is_blank(text) or is_footer(text) or text == _trimmed(dates.heading):
                days[code, 1] = NO_OFFSET
            else:
                days[code] = _day(text, order)
        column = clock_column
        for code, text in enumerate(clock_texts):
            clock_parts[code] = _clock(text)
    except ValueError as error:
        row = int(np.argmax(column.codes == code))
        source = clocks if clocks is not None and column is clock_column else dates
        raise UserError(
            f"{table.place(row)}: “{source.cell(row)[:40]}” is not a date and "
            "time that StrideRx can read. Write it like 2024-03-31 14:05."
        ) from error
    seconds, offsets, dated, possible, timed = days.T
    present = _by_row(dated.astype(bool), day_column)
    if clocks is not None:
        _require_clocks(table, clocks, clock_column, present)
    hour = _by_row(clock_parts[:, 0], clock_column)
    clock_seconds = hour + past_the_hour
    clock_seconds[(hour < 0) | (clock_seconds > 86400)] = -1
    clock_offsets = _by_row(clock_parts[:, 1].astype(np.int16), clock_column)
    return Times(
        _by_row(seconds, day_column) + clock_seconds,
        np.maximum(_by_row(offsets.astype(np.int16), day_column), clock_offsets),
        present,
        _by_row(possible.astype(bool), day_column) & (clock_seconds >= 0),
        has_clock=bool(timed.any() or any(clock_texts)),
    )


def _by_row(of_texts: np.ndarray, column: Column) -> np.ndarray:
    """Returns each row's value, given each distinct text's. Most often they are all the same."""
    if len(of_texts) and (of_texts == of_texts[0]).all():
        return np.full(len(column.codes), of_texts[0])
    return of_texts[column.codes]


def _with_years(
    name: str, days: Column, texts: list[str], order: DateOrder | None, year: int | None
) -> Column:
    """Returns the column with a year for each date. The order of the rows shows New Year."""
    bare = {code: text for code, text in enumerate(texts) if _NO_YEAR.fullmatch(text)}
    example = next(iter(bare.values())).title()
    unclear = UserError(f"{name} does not show which year “{example}” is in. Add the years to it.")
    if any(re.search(r"\d", text) for code, text in enumerate(texts) if code not in bare):
        raise unclear
    if year is None:
        raise YearNeededError(f"{name} has dates with no year, such as “{example}”.")

    def dated(text: str, year: int) -> str:
        return f"{text}{'/' if '/' in text else ' '}{year}"

    order = settle_order(name, (dated(text, year) for text in bare.values()), order)
    rows = np.flatnonzero(np.isin(days.codes, list(bare)))
    try:
        known = {code: parse_date(dated(text, _LEAP_YEAR), order) for code, text in bare.items()}
        found = [known[code] for code in days.codes[rows].tolist()]
        ordinals = np.array([each.toordinal() for each in found])
        running = np.unwrap(ordinals, period=366)
        if np.isin(abs(np.diff(ordinals)), _UNCLEAR_JUMP).any() or np.ptp(running) > 366:
            raise unclear
        turns = (running - ordinals) // 366
        years = (turns - turns.max() + year).tolist()
        whole = [day.replace(year=int(own)) for day, own in zip(found, years, strict=True)]
    except ValueError as error:
        raise UserError(
            f"{name} has a date that is not in the calendar for {year}. Check the year."
        ) from error
    if max(whole) > date.today() + timedelta(1):
        raise UserError(f"{name} would end on {max(whole)}, in the future. Check the year.")
    codes = days.codes.copy()
    codes[rows] = len(texts) + np.arange(len(rows))
    others = ("" if code in bare else text for code, text in enumerate(texts))
    return Column(days.heading, codes, pa.array([*others, *map(date.isoformat, whole)]))


def _trimmed(heading: str) -> str:
    return heading.lower().rstrip("t, _")


def _require_clocks(table: Table, given: Column, found: Column, present: NDArray[np.bool_]) -> None:
    lacking = present & np.array([not text for text in found.texts.to_pylist()])[found.codes]
    if lacking.any():
        raise UserError(
            f"{table.place(int(lacking.argmax()))} has no time of day under “{given.heading}”. "
            "Write it like 14:05."
        )


def _hours(column: Column) -> tuple[Column, NDArray[np.int16]]:
    """Returns the stamps on the hour, and the seconds taken off each row."""
    if column.past_the_hour is not None:
        return column, column.past_the_hour
    hours, seconds = by_hour(column.texts)
    coded = Column(column.heading, as_numpy(hours.indices)[column.codes], hours.dictionary)
    return coded, seconds[column.codes]


def _halves(column: Column) -> tuple[Column, Column]:
    """Splits stamps into dates and clock times as `_SPLIT` would, at a tenth of the cost."""
    edges, letters = letters_of(column.texts)
    colon = as_numpy(pc.find_substring(column.texts, ":"))
    one, two, three = (
        (colon >= back) & (letters.take(edges[:-1] + colon - back, mode="clip") - ord("0") < 10)
        for back in (1, 2, 3)
    )
    cuts = np.repeat(edges, 2)[:-1]
    cuts[1::2] = np.where(one & ~(two & three), edges[:-1] + colon - 1 - two, edges[1:])
    both = texts_of(cuts, letters)
    halves = (both.take(as_arrow(np.arange(half, len(both), 2))) for half in (0, 1))
    day, clock = (
        Column(column.heading, as_numpy(half.indices)[column.codes], half.dictionary)
        for half in map(pc.dictionary_encode, halves)
    )
    return day, clock


def _day(text: str, order: DateOrder) -> tuple[int, int, bool, bool, bool]:
    """Returns seconds, offset, present, possible, and whether the text carried a time of day."""
    if match := _WITHOUT_COLONS.fullmatch(text):
        day, hour, minute, second, zone = match.groups("")
        midnight, _, _, possible, _ = _day(day, order)
        seconds, offset = _clock(f"{hour}:{minute or '00'}:{second or '00'}{zone}")
        return midnight + seconds, offset, True, possible and seconds >= 0, True
    if match := _UNIX.fullmatch(text):
        return int(match[1]), 0, True, True, True
    try:
        seconds = (parse_date(text, order) - EPOCH).days * 86400
    except ImpossibleDateError:
        return 0, NO_OFFSET, True, False, False
    if _SERIAL.fullmatch(text) and len(text) > 5:
        return seconds + round(float(f"0.{text[6:]}") * 86400), NO_OFFSET, True, True, True
    return seconds, NO_OFFSET, True, True, False


@lru_cache(maxsize=4096)
def _clock(text: str) -> tuple[int, int]:
    """Returns seconds after midnight (negative if there is no such time), and the offset."""
    if not text:
        return 0, NO_OFFSET
    match = _CLOCK.fullmatch(text.strip().lower())
    if match is None:
        raise ValueError(text)
    hours, minutes, seconds, half, utc, sign, offset_hours, offset_minutes = match.groups()
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    offset = 0 if utc else NO_OFFSET
    if sign:
        offset = int(f"{sign}1") * (int(offset_hours) * 60 + int(offset_minutes or 0))
    since_midnight = hour * 3600 + int(minutes) * 60 + int(seconds or 0)
    possible = int(minutes) < 60 and since_midnight <= 86400 and int(offset_hours or 0) <= 14
    return (since_midnight if possible else -1), offset
