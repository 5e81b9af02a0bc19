"""Words how an export's minutes compare with the device's own daily totals of steps."""

from collections.abc import Mapping, Sequence

from core.formatting import counted, long_date
from core.lifelog.device_days import DeviceDay
from core.lifelog.rules import AGREEING_SHARE
from core.result_table import ResultTable

MOST_LISTED = 150  # in running text, which must fit a spreadsheet's cell


def agreement(days: Sequence[DeviceDay]) -> str:
    """Returns how many days agree, or nothing if no day has both minutes and a total."""
    compared = [day for day in days if day.comparable]
    if not compared:
        return ""
    agreeing = sum(day.agrees for day in compared)
    text = (
        f"The minutes' steps are within {AGREEING_SHARE:.0%} of the device's own daily total on "
        f"{agreeing:,} of {counted(len(compared), 'day')}."
    )
    if alone := len(days) - len(compared):
        text += f" The total is used on {counted(alone, 'other day')} with no minutes."
    return text


def differing(days: Sequence[DeviceDay]) -> list[str]:
    """Returns a few short sentences for each day that does not agree."""
    rows = _rows(days)
    lines = [
        f"{date}: the total is {total} and the minutes have {minutes}. {why}. StrideRx uses {used}."
        for date, total, minutes, used, why in rows[:MOST_LISTED]
    ]
    if len(rows) > MOST_LISTED:
        lines.append(f"…and {len(rows) - MOST_LISTED:,} more.")
    return lines


def differences_table(people: Mapping[str, Sequence[DeviceDay]]) -> ResultTable:
    """Returns a row for each day that does not agree, with its ID if there are several people."""
    columns = ["ID", "Date", "Device's total", "Minutes' steps", "StrideRx uses", "Why they differ"]
    first = 0 if len(people) > 1 else 1
    rows = [[person, *row][first:] for person, days in people.items() for row in _rows(days)]
    return ResultTable("Days that differ", columns[first:], rows)


def _rows(days: Sequence[DeviceDay]) -> list[list[str]]:
    return [
        [long_date(day.date), f"{day.total:,.0f}", f"{day.on_date:,.0f}", _used(day), _why(day)]
        for day in days
        if day.comparable and not day.agrees
    ]


def _why(day: DeviceDay) -> str:
    reasons = []
    if abs(day.on_date - day.in_window) >= 1:
        reasons.append("another time zone, or a day that starts at another hour")
    if not day.agrees_with(day.in_window) or not reasons:
        reasons.append("minutes are missing" if day.shortfall else "the minutes exceed the total")
    return ", and ".join(reasons).capitalize()


def _used(day: DeviceDay) -> str:
    if not round(day.shortfall):
        return f"{day.steps:,} (the minutes)"
    if day.steps == round(day.total):
        return f"{day.steps:,} (the total)"
    return f"{day.steps:,} (the minutes and the {day.shortfall:,.0f} that they miss)"
