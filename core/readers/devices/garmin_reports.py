"""Reads the CSV reports of Garmin Connect's website: steps, sleep and resting heart rate.

A report over months has a row for each week or month under the same headings, and is refused.
"""

import math
import re
from datetime import date
from itertools import pairwise

import numpy as np

from core.errors import UserError
from core.lifelog.recording import Total
from core.readers.devices._table import BrandTable, has_headings, heading_lists
from core.readers.files import ExportFile
from core.readers.numbers import is_blank, read_numbers
from core.readers.sample_collector import LayoutError, SampleCollector

NAME = "Garmin Connect report"
STANDS_ALONE = True
LEAST_STEP_GOAL = 1000  # a goal for intensity minutes or floors is far lower
_RESTING = "restingheartrate"
_DURATION = re.compile(r"(?:(\d+) ?h)? ?(?:(\d+) ?m(?:in)?)?")
_HOURS_AND_MINUTES = re.compile(rb"\dh \d+min")
# A month or a weekday alone, a month and its year, or a range such as "Nov 1-7".
_NOT_A_DAY = re.compile(r"[^\W\d]+\.?( \d{4})?|.*[^\W\d].*\d ?[-–].*|\d+ ?[-–] ?\d+ [^\W\d].*")
_NOT_STEPS = re.compile(r"intensity|floors|hydration|calories", re.IGNORECASE)


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as a Garmin Connect report."""
    if has_headings(head, "date", "actual", "goal", exactly=True):
        return True
    if has_headings(head, "actual", "goal", exactly=True):  # its dates have no heading
        return True
    if has_headings(head, "duration", "bedtime", "waketime") or _is_average_sleep(head):
        return bool(_HOURS_AND_MINUTES.search(head))
    return name.startswith("Resting Heart Rate") and claims_beside(name, head)


def claims_beside(name: str, head: bytes) -> bool:
    """Returns whether a file has the headings of the resting heart rate report."""
    return any(has_headings(head, *keys, _RESTING, exactly=True) for keys in (["date"], []))


def _is_average_sleep(head: bytes) -> bool:
    return has_headings(head, "avgduration", "avgbedtime")


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the reports to the collector."""
    for file in files:
        head = file.head(4096)
        title = head.partition(b"\n")[0].decode(errors="replace")
        if has_headings(head, "actual") and _NOT_STEPS.search(file.name + title):
            # Intensity minutes are by the week, with moderate and vigorous added together.
            collector.skip(file, "is a Garmin report that StrideRx does not use.")
            continue
        with collector.reading(file):
            if _is_average_sleep(head):
                raise _not_daily(file)
            _report(file, head, collector)


def _report(file: ExportFile, head: bytes, collector: SampleCollector) -> None:
    figures = {"actual", "goal", "duration", _RESTING}
    keys = next((row for row in heading_lists(head) if figures & set(row[1:])), ["date"])
    when = "date" if "date" in keys else keys[0]
    table = BrandTable(file, collector, [when], figures)
    has_step_goals = (table.numbers("goal", whole=True) >= LEAST_STEP_GOAL).any()
    if "goal" in table and not (has_step_goals or "step" in file.name.lower()):
        raise UserError(
            f"{file.name} seems to be a Garmin report of something other than steps, since "
            "its goals are so low. If it does hold steps, name it Steps.csv."
        )
    totals = {Total.STEPS: table.numbers("actual", whole=True)}
    totals[Total.MINUTES_ASLEEP] = np.array([_minutes(text) for text in table.texts("duration")])
    if _RESTING in table:
        column = table.table.columns[_RESTING]
        totals[Total.RESTING_HEART_RATE] = read_numbers(table.table, column, unit="bpm")
    for row, day in _days(file, table, when):
        for total, values in totals.items():
            # A day on which the watch was not worn is reported as 0.
            collector.total(day, total, values[row] or math.nan)


def _days(file: ExportFile, table: BrandTable, key: str) -> list[tuple[int, date]]:
    if _NOT_A_DAY.fullmatch(next(filter(None, table.texts(key)), "")):
        raise _not_daily(file)
    days = list(table.days(key))
    dates = sorted({day for _, day in days})
    if not any((later - day).days == 1 for day, later in pairwise(dates)):
        raise _not_daily(file)
    return days


def _not_daily(file: ExportFile) -> UserError:
    return UserError(
        f"{file.name} seems to be a Garmin report by the week or the month, since it has no dates "
        "that follow day by day. In Garmin Connect, choose 4 Weeks and export it again."
    )


def _minutes(text: str) -> float:
    if is_blank(text):
        return math.nan
    if not (found := _DURATION.fullmatch(text)):
        raise LayoutError("Not a duration.")
    return int(found[1] or 0) * 60 + int(found[2] or 0)
