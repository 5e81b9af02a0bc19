"""Saves a CSV file again as spreadsheets do: with their own dates, decimals and separators."""

import csv
import re
from datetime import date, datetime

import openpyxl

from core.readers.options import DateOrder


def _rows(path):
    text = path.read_text("utf-8-sig")
    separator = max(",;", key=text.partition("\n")[0].count)
    rows = [list(map(_value, row)) for row in csv.reader(text.splitlines(), delimiter=separator)]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _value(text):
    """A stamp with a T or an offset stays text, as it does in a spreadsheet."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d(\.0+)?)?", text):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"-?\d{1,9}(\.\d+)?", text):
        return int(float(text)) if float(text).is_integer() else float(text)
    return text


def _as_csv(separator, decimal, day_pattern):
    def text(value):
        if isinstance(value, date):
            day = day_pattern.format(d=value.day, m=value.month, y=value.year)
            if not isinstance(value, datetime):
                return day
            return f"{day} {value.hour}:{value:%M}" + (f":{value:%S}" if value.second else "")
        return str(value).replace(".", decimal) if isinstance(value, float) else value

    def save(path):
        rows = _rows(path)
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(map(text, row) for row in rows)

    return save


def _as_workbook(path):
    book = openpyxl.Workbook()
    for row in _rows(path):
        book.active.append(row)
    book.save(path.with_suffix(".xlsx"))
    path.unlink()


# How each saves a file, and the answer that its user gives if asked for the order of dates.
SPREADSHEETS = {
    "american": (_as_csv(",", ".", "{m}/{d}/{y}"), DateOrder.MONTH_FIRST),
    "german": (_as_csv(";", ",", "{d:02}.{m:02}.{y}"), None),
    "workbook": (_as_workbook, None),
}
