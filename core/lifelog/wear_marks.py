"""A clinician's word on whether a device was worn. Marks lie over the data and never change it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.device_days import DeviceDay
from core.lifelog.merge import Minutes
from core.lifelog.recording import DailyTotals, Signal


@dataclass(frozen=True)
class WearMark:
    start: int  # UTC minutes
    end: int
    worn: bool
    number: int = 0


def apply_marks(minutes: Minutes, marks: Sequence[WearMark]) -> None:
    """Lays the marks over the minutes, with a later one overruling an earlier one. Readings in an
    unworn stretch are removed, since they are not the patient's."""
    said = np.full(len(minutes), np.nan)
    for mark in marks:
        start, end = (max(each - int(minutes.edges[0]), 0) for each in (mark.start, mark.end))
        said[start:end] = mark.worn
    for signal in Signal:
        minutes.values[signal][said == 0], minutes.spans[signal][said == 0] = np.nan, 0
    minutes.body_steps[said == 0] = np.nan
    np.copyto(minutes.values[Signal.WORN], said, where=~np.isnan(said), casting="same_kind")


def unmarked_totals(
    totals: DailyTotals,
    windows: Mapping[date, DeviceDay],
    marks: Sequence[WearMark],
    zone: ZoneInfo,
) -> DailyTotals:
    """Returns the daily totals, without the days that include time which was not the patient's, on
    their clock or on the device's."""

    def tainted(day: date) -> bool:
        start, end = clock.midnight(day, zone), clock.midnight(day + timedelta(1), zone)
        if window := windows.get(day):
            start, end = min(start, window.start), max(end, window.end)
        touching = [mark for mark in marks if mark.start < end and mark.end > start]
        said = np.ones(end - start, bool)
        for mark in touching:
            said[max(mark.start - start, 0) : mark.end - start] = mark.worn
        return not said.all()

    return {day: of for day, of in totals.items() if not (marks and tainted(day))}
