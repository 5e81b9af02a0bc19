"""Deals with the habits and slips of a log that is kept by hand: home readings, or workouts."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from core.errors import UserError
from core.formatting import long_date
from core.lifelog.clock import EPOCH
from core.readers.layout import Layout
from core.readers.numbers import is_blank
from core.readers.table import Column, Table
from core.readers.table_rows import TableRows

_DITTO = re.compile(r"""["'“”„″〃’,]+|ditto|do\.?|same""")
FAR_DAYS, NEAR_YEAR_DAYS = 25, 120
# With more steps backward than both of these, the rows are in no order.
FEW_SLIPS, SLIP_SHARE = 2, 0.2


def with_dates_carried(table: Table, layout: Layout) -> Table:
    """Returns the table with the date above in each filled row whose own is blank or dittoed."""
    columns, dates = dict(table.columns), table.columns[layout.date]
    clocks = columns.get(layout.clock or "")
    filled = np.any([~_is_unsaid(each) for each in columns.values()], axis=0)
    undated = _is_unsaid(dates) & filled
    untimed = _is_unsaid(clocks) if clocks else np.ones(len(table), bool)
    last = len(table) - 1 - int(filled[::-1].argmax())
    if undated.sum() == 1 and untimed[last] and is_blank(str(dates.texts[dates.codes[last]])):
        undated[last] = False  # it may be an average
    if people := columns.get(layout.person or ""):
        undated &= people.codes == np.roll(people.codes, 1)
    columns[layout.date] = _carried(dates, undated)
    if layout.clock and clocks and layout.readings:  # the second reading of a sitting
        columns[layout.clock] = _carried(clocks, undated & untimed)
    return replace(table, columns=columns)


def _is_unsaid(column: Column) -> NDArray[np.bool_]:
    texts = (text.strip().lower() for text in column.texts.to_pylist())
    return np.array([is_blank(t) or bool(_DITTO.fullmatch(t)) for t in texts])[column.codes]


def _carried(column: Column, rows: NDArray[np.bool_]) -> Column:
    above = np.maximum.accumulate(np.where(rows, 0, np.arange(len(rows))))
    used, codes = np.unique(column.codes[above], return_inverse=True)
    return replace(column, codes=codes.astype(np.int32), texts=column.texts.take(used))


def without_words(table: Table, layout: Layout) -> tuple[Table, Counter[str]]:
    """Returns the table with a blank for each word in place of a reading, and their counts."""
    columns, found = dict(table.columns), Counter[str]()
    for key in (key for each in layout.readings for key in each.keys.values()):
        column = columns[key]
        texts = [text.strip() for text in column.texts.to_pylist()]
        for code, text in enumerate(texts):
            if not (is_blank(text) or text == column.heading or re.search(r"\d", text)):
                why = f"with “{text[:40]}” in place of a reading under “{column.heading}”"
                found[why] += int((column.codes == code).sum())
                texts[code] = ""
        columns[key] = replace(column, texts=pa.array(texts))
    return replace(table, columns=columns), found


def refuse_stray_dates(rows: TableRows) -> None:
    """Refuses a log that is in order but for a date far out of it, as after New Year."""
    for _, own in rows.people():
        steps = np.diff(rows.times.seconds[own] // 86400)
        steps = steps[steps != 0]
        # Most steps show the direction. If they tie, the short ones do.
        if 2 * np.sign(steps).sum() + np.sign((1 / steps).sum()) < 0:
            own = own[::-1]
        days = rows.times.seconds[own] // 86400
        far = np.flatnonzero(np.diff(days) < -FAR_DAYS)
        if len(far) and (np.diff(days) < 0).sum() <= max(FEW_SLIPS, SLIP_SHARE * len(steps)):
            at = int(far[0])
            ahead = at and days[at - 1] <= days[at + 1]
            stray, other = (at, at + 1) if ahead else (at + 1, at)
            wrong, beside = (EPOCH + timedelta(int(days[each])) for each in (stray, other))
            raise UserError(
                f"{rows.table.place(int(own[stray]))}: {long_date(wrong)} is far out of order "
                f"beside {long_date(beside)}. It may be a slip for "
                f"{long_date(_likely(wrong, beside))}. Correct it or, if it is right, sort the "
                "rows by date."
            )


def _likely(wrong: date, beside: date) -> date:
    """Returns the date with another year, if that is near, or else with another month."""
    for shift in (-1, 0, 1):
        with suppress(ValueError):
            mended = wrong.replace(year=beside.year + shift)
            if mended != wrong and abs((mended - beside).days) <= NEAR_YEAR_DAYS:
                return mended
    near = (beside + timedelta(days) for days in sorted(range(-31, 32), key=abs))
    return next((day for day in near if day.day == wrong.day), beside)
