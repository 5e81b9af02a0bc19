"""A person's days on one UTC offset, so that none shows when the clocks changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from core.lifelog import clock
from core.lifelog.daylog import DayLog, LevelModel, blank_day, derive
from core.lifelog.days import Day
from core.lifelog.marks import WearMark, unmarked_totals
from core.lifelog.merge import merge_totals
from core.lifelog.recording import Recording, Total, in_zone
from core.lifelog.rules import EPOCH_MINUTES, WearRules

UTC = ZoneInfo("UTC")
_HALF_HOUR = 30


def one_offset(days: Sequence[Day], zone: ZoneInfo) -> int | None:
    """Minutes east of UTC to keep a person on, or None if their minutes have only one offset.

    It is the offset at which their unbroken runs of days begin and end, so that every day is
    whole. Where those differ it lies between them, so that no day is an hour short or long.
    """
    starts = {day.date for day in days if day.wear_minutes is not None}
    ends = {day + timedelta(1) for day in starts}
    offsets = {day: clock.midnight(day, UTC) - clock.midnight(day, zone) for day in starts | ends}
    if len(set(offsets.values())) < 2:
        return None
    at_edges = [offsets[day] for day in starts ^ ends]
    halfway = (max(at_edges) - min(at_edges)) // 2 // EPOCH_MINUTES * EPOCH_MINUTES
    return min(at_edges) + min(halfway, _HALF_HOUR)


def derive_at_offset(
    offset: int,
    local: Sequence[DayLog],
    recordings: Sequence[Recording],
    zone: ZoneInfo,
    rules: WearRules,
    model: LevelModel,
    marks: Sequence[WearMark],
) -> tuple[list[Day], list[DayLog]]:
    """The `local` days again, and exactly their minutes, moved so that UTC reads as that clock.

    Wear and sleep are judged afresh, since they often stop at midnight and so would show the
    local clock. Each date stays as valid as it was, so that the same people are included.
    """
    moved = [
        Recording(
            each.source,
            tuple(replace(s, starts=s.starts + offset, assumed_zone=None) for s in each.series),
        )
        for each in (in_zone(recording, zone) for recording in recordings)
    ]
    gained = _steps_gained(local, offset)
    # Steps that cross midnight cross in the device's daily totals too, or they would count twice.
    totals = {
        day: of | {Total.STEPS: max(of[Total.STEPS] + gained[day], 0)} if Total.STEPS in of else of
        for day, of in unmarked_totals(merge_totals(recordings), marks, zone).items()
    }
    marks = [replace(mark, start=mark.start + offset, end=mark.end + offset) for mark in marks]
    derived = derive([*moved, Recording("", totals=totals)], UTC, rules, model, marks)
    logs = {log.summary.date: log for log in derived}
    before = {log.summary.date: log.summary for log in local}
    days = []
    for today in sorted(logs.keys() | before.keys()):
        day, old = (logs.get(today) or blank_day(today, UTC)).summary, before.get(today)
        if old or day.wear_minutes or day.steps:
            # Rounding each day's shares of coarse records afresh would change the sum of steps.
            had = (old.steps or 0) if old else 0
            steps = None if day.steps is None else had + gained[today]
            days.append(replace(day, steps=steps, valid=bool(old and old.valid)))
    parts = [
        _part_of(logs.get(today) or blank_day(today, UTC), start, end)
        for run in _runs(local)
        for today, start, end in _by_date(run[0] + offset, run[1] + offset)
    ]
    return days, parts


def _steps_gained(local: Sequence[DayLog], offset: int) -> Counter[date]:
    """The whole steps that each date gains or loses when its midnights move. They add up to 0."""
    gained: Counter[date] = Counter()
    for log in local:
        first = log.start + offset
        running = np.nancumsum(np.append(0, log.minutes["steps"]), dtype=float).round()
        for today, start, end in _by_date(first, log.end + offset):
            steps = int(running[end - first] - running[start - first])
            gained[today] += steps
            gained[log.summary.date] -= steps
    return gained


def _runs(logs: Sequence[DayLog]) -> list[tuple[int, int]]:
    """The start and end of each unbroken run of days that have minutes."""
    timed = [log for log in logs if log.summary.wear_minutes is not None]
    edges = sorted({log.start for log in timed} ^ {log.end for log in timed})
    return list(zip(edges[::2], edges[1::2], strict=True))


def _by_date(start: int, end: int) -> Iterator[tuple[date, int, int]]:
    """Splits a range of minutes at each midnight of UTC."""
    for midnight in range(start - start % clock.DAY, end, clock.DAY):
        today = clock.moment(midnight, UTC).date()
        yield today, max(start, midnight), min(end, midnight + clock.DAY)


def _part_of(log: DayLog, start: int, end: int) -> DayLog:
    first, last = start - log.start, end - log.start
    epochs = log.epochs[first // EPOCH_MINUTES : last // EPOCH_MINUTES]
    return DayLog(log.summary, start, epochs, log.minutes[first:last].view)
