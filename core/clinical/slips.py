"""Finds test results that may have been mistyped, so that they can be confirmed before saving."""

from collections.abc import Mapping
from datetime import date

from core.clinical.chart import Chart
from core.clinical.fields import FIELDS, UNABLE_AT_ZERO, Answer
from core.formatting import long_date

TIMES_APART = 2  # a check of typing, and no clinical threshold
# Checks of typing too: a usual result that loses its decimal point or a digit lands outside these.
_USUAL = {
    "walk_4m_s": (1.5, 25),
    "five_rises_s": (4, 60),
    "up_and_go_s": (4, 60),
    "chair_stands": (1, 35),
    "walk_6min_m": (70, 900),
    "grip_kg": (5, 70),
}
_MOST_USUAL_FALLS = 24  # in a year
_CHECKED = {*UNABLE_AT_ZERO, "grip_kg"}


def doubtful_results(
    chart: Chart, answers: Mapping[str, Answer | None], day: date, us_units: bool = False
) -> list[str]:
    """Returns a sentence for each physical test's result that replaces one of the same day, or is
    at least double or at most half of the last one before that day. A first result is doubted if
    it is very unusual, and so is a count of falls. Other answers are ignored."""
    found = []
    for name, new in answers.items():
        if name not in _CHECKED or not isinstance(new, int | float):
            continue
        field, series = FIELDS[name], chart.series(name)
        typed, doubts = field.describe(new, us_units), []
        if day in series:
            if (replaced := field.describe(series[day], us_units)) == typed:
                continue
            doubts.append(f"replaces the same day's result ({replaced})")
        before = max((on for on in series if on < day), default=None)
        if before and (last := series[before]) and not 1 / TIMES_APART < new / last < TIMES_APART:
            said = f"{field.describe(last, us_units)} on {long_date(before)}"
            doubts.append(f"is far from the last result ({said})")
        low, high = _USUAL.get(name, (field.low, field.high))
        if new and not (before and series[before]) and not low <= new <= high:
            doubts.append("is unusual, so check its digits and its decimal point")
        if doubts:
            found.append(f"{field.label}: {typed} {' and '.join(doubts)}.")
    falls = answers.get("falls_last_year")
    if isinstance(falls, int | float) and falls > max(_MOST_USUAL_FALLS, chart.falls or 0):
        found.append(f"{FIELDS['falls_last_year'].label}: {falls:g} is unusual, so check it.")
    return found
