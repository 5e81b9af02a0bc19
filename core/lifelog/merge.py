"""One view of a patient's minutes, from everything imported for them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from core.lifelog import clock
from core.lifelog.blocks import DayBlock, blocks_of, part_of
from core.lifelog.device_days import DeviceDay, device_days
from core.lifelog.recording import (
    ACCELERATION,
    DailyTotals,
    Recording,
    Series,
    Signal,
    Total,
    in_zone,
    tracked_dates,
)
from core.lifelog.rules import AGREEING_SHARE
from core.lifelog.source_overlap import Track, taken_by

Values = NDArray[np.float32]
_NEED_WEARING = (Signal.DEVICE_LEVEL, Signal.ASLEEP, Signal.WORN)  # so a phone's are left out


@dataclass(frozen=True, eq=False)
class Minutes:
    """Consecutive calendar days, with one slot for every minute. NaN is a missing value."""

    dates: list[date]
    edges: NDArray[np.int64]  # each day's first UTC minute, then the end of the last day
    values: dict[Signal, Values]
    spans: dict[Signal, NDArray[np.int16]]  # how coarse each value's source was; 0 if missing
    body_steps: Values  # the steps without those of any phone
    accelerometers: Sequence[Series] = ()  # counts and ENMO unmerged, each with its site

    def __len__(self) -> int:
        return int(self.edges[-1] - self.edges[0])

    def days(self) -> Iterator[tuple[date, slice]]:
        """Yields each date with the slice of its minutes."""
        slots = (self.edges - self.edges[0]).tolist()
        return zip(self.dates, (slice(a, b) for a, b in pairwise(slots)), strict=True)

    @property
    def has_acceleration(self) -> NDArray[np.bool_]:
        """Which minutes have counts or ENMO."""
        return (self.spans[Signal.COUNTS] | self.spans[Signal.ENMO]) > 0

    def exact(self, signal: Signal) -> Values:
        """Returns only the values that the device gave minute by minute."""
        return np.where(self.spans[signal] == 1, self.values[signal], np.float32("nan"))


def merge(recordings: Sequence[Recording], zone: ZoneInfo) -> Iterator[Minutes]:
    """Yields the merged minutes of each unbroken stretch of days. The order and repetition of
    recordings do not matter."""
    return _stretches(_combined([in_zone(recording, zone) for recording in recordings]), zone)


def block_input(recordings: Sequence[Recording], block: DayBlock, zone: ZoneInfo) -> Recording:
    """Returns all that the recordings hold for a block and its margins, as one recording."""
    return _combined([part_of(each, *block.with_margins, zone) for each in recordings])


def _combined(recordings: Sequence[Recording]) -> Recording:
    series = distinct(each for recording in recordings for each in recording.series)
    return Recording("", series, merge_totals(recordings), _merge_day_starts(recordings))


def distinct(series: Iterable[Series]) -> tuple[Series, ...]:
    """Returns series without repeats, in order of precedence: the finest, then the one that began
    first, then the longest. Nothing in that order depends on which file came first."""
    ranked = {
        (
            (each.signal, each.span, each.whole[0], -each.whole[1]),
            (each.starts.tobytes(), each.values.tobytes(), each.from_phone),
        ): each
        for each in series
    }
    # Two exports of different lengths may be the same in the part that is at hand.
    found: dict[object, Series] = {}
    for key in sorted(ranked):
        each = ranked[key]
        grain = None if each.grain is None else each.grain.tobytes()
        found.setdefault((each.signal, each.span, key[1], each.site, grain), each)
    return tuple(found.values())


def _stretches(combined: Recording, zone: ZoneInfo) -> Iterator[Minutes]:
    dates = sorted(tracked_dates(combined, zone))
    stretches = [
        [day for _, day in run]
        for _, run in groupby(enumerate(dates), lambda pair: pair[1].toordinal() - pair[0])
    ]
    ends = [clock.midnight(days[-1] + timedelta(1), zone) for days in stretches]
    within: list[list[Series]] = [[] for _ in stretches]
    for each in combined.series:
        if not (each.from_phone and each.signal in _NEED_WEARING):
            first, last = (bisect_right(ends, each.starts[at]) for at in (0, -1))
            for index in range(first, last + 1):
                within[index].append(each)
    for days, series in zip(stretches, within, strict=True):
        edges = np.array([clock.midnight(day, zone) for day in (*days, days[-1] + timedelta(1))])
        values, spans = {}, {}
        for signal in Signal:
            sources = [each for each in series if each.signal is signal]
            values[signal], spans[signal] = _merge_signal(sources, edges)
        body_steps, steps = values[Signal.STEPS], [s for s in series if s.signal is Signal.STEPS]
        if any(each.from_phone for each in steps):
            worn = [each for each in steps if not each.from_phone]
            body_steps, _ = _merge_signal(worn, edges)
        accelerometers = [each for each in series if each.signal in ACCELERATION]
        yield Minutes(days, edges, values, spans, body_steps, accelerometers)


def merge_with_totals(
    given: Recording, block: DayBlock, zone: ZoneInfo
) -> Iterator[tuple[Minutes, dict[date, DeviceDay]]]:
    """Yields each stretch of a `block_input` that has any of the block's own days, with the daily
    totals of steps that go with it."""
    totals = _step_totals([given])
    for minutes in _stretches(given, zone):
        if any(day in block for day in minutes.dates):
            steps, stated = minutes.values[Signal.STEPS], given.day_starts
            yield minutes, device_days(minutes.dates, minutes.edges, steps, totals, stated)


def compare_totals(recordings: Sequence[Recording], zone: ZoneInfo) -> list[DeviceDay]:
    """Returns each daily total of steps beside the minutes, in date order."""
    if not _step_totals(recordings):
        return []
    return [compared for *_, compared in _steps_by_day(recordings, zone) if compared]


def daily_steps(recording: Recording, zone: ZoneInfo) -> dict[date, int]:
    """Returns each day's steps, without the cost of merging the other signals."""
    return {
        today: compared.steps if compared else round(float(np.nansum(steps, dtype=float)))
        for today, steps, compared in _steps_by_day([recording], zone)
    }


def _steps_by_day(
    recordings: Sequence[Recording], zone: ZoneInfo
) -> Iterator[tuple[date, Values, DeviceDay | None]]:
    recordings = list(map(_only_steps, recordings))
    for block in blocks_of(recordings):
        for minutes, totals in merge_with_totals(block_input(recordings, block, zone), block, zone):
            for today, day in minutes.days():
                if today in block:
                    yield today, minutes.values[Signal.STEPS][day], totals.get(today)


def _only_steps(recording: Recording) -> Recording:
    return replace(recording, series=tuple(s for s in recording.series if s.signal is Signal.STEPS))


def joined(parts: Sequence[Recording]) -> Recording:
    """Returns one person's recordings as one, with every series still apart."""
    source = " and ".join(sorted({part.source for part in parts}))
    return Recording(
        source,
        tuple(each for part in parts for each in part.series),
        merge_totals(parts),
        _merge_day_starts(parts),
        tuple(dict.fromkeys(each for part in parts for each in part.workouts)),
        tuple(dict.fromkeys(each for part in parts for each in part.readings)),
    )


def merge_totals(recordings: Sequence[Recording]) -> DailyTotals:
    """Returns the largest of each day's totals: a later export of a day has only gained."""
    merged: DailyTotals = {}
    for recording in recordings:
        for day, totals in recording.totals.items():
            best = merged.setdefault(day, {})
            for total, value in totals.items():
                best[total] = max(value, best.get(total, value))
    return merged


def _step_totals(recordings: Sequence[Recording]) -> dict[date, float]:
    totals = merge_totals(recordings)
    return {day: of[Total.STEPS] for day, of in totals.items() if Total.STEPS in of}


def _merge_day_starts(recordings: Sequence[Recording]) -> dict[date, int]:
    """A day's start is kept only from a source whose total stands, since another device may keep
    another clock."""
    best, merged = _step_totals(recordings), dict[date, int]()
    for source in {each.source for each in recordings if each.day_starts}:
        own = [each for each in recordings if each.source == source]
        totals = _step_totals(own)
        for day, start in (pair for each in own for pair in each.day_starts.items()):
            if totals.get(day, 0) >= (1 - AGREEING_SHARE) * best.get(day, 0):
                merged[day] = min(start, merged.get(day, start))
    return merged


def _merge_signal(series: list[Series], edges: np.ndarray) -> tuple[Values, NDArray[np.int16]]:
    start, end = int(edges[0]), int(edges[-1])
    merged = Track.empty(end - start)
    for _, peers in groupby(series, lambda each: each.span):
        best, ranks = Track.empty(end - start), {each: at for at, each in enumerate(peers)}
        for lane in _lanes(ranks):
            track = Track.empty(end - start)
            for source in lane:
                _lay(source, ranks[source], track, start, finer=merged.values)
            best.take(track, taken_by(track, best, lane[0].signal, edges - start))
        merged.take(best, merged.grain == 0)
    return merged.values, merged.grain


def _lanes(series: Iterable[Series]) -> list[list[Series]]:
    """Series that follow one another, such as a file for each day, compete as one."""
    lanes: list[list[Series]] = []
    for each in series:
        free = (lane for lane in lanes if lane[-1].starts[-1] + each.span <= each.starts[0])
        if lane := next(free, None):
            lane.append(each)
        else:
            lanes.append([each])
    return lanes


def _lay(source: Series, rank: int, track: Track, start: int, finer: Values) -> None:
    first, last = np.searchsorted(source.starts, [start - source.span + 1, start + len(finer)])
    if first == last:
        return
    offsets = source.starts[first:last].astype(np.int64) - start
    own = slice(max(int(offsets[0]), 0), int(offsets[-1]) + source.span)
    track.values[own] = _spread(source, offsets - own.start, source.values[first:last], finer[own])
    track.grain[own] = np.where(np.isnan(track.values[own]), 0, source.span)
    track.rank[own] = rank
    if source.grain is not None:
        track.grain[offsets] = source.grain[first:last]


def _spread(source: Series, offsets: NDArray[np.int64], values: Values, finer: Values) -> Values:
    """A value for each minute. A coarse total shares out only what finer data has not counted."""
    slots = offsets[:, None] + np.arange(source.span)
    inside = (slots >= 0) & (slots < len(finer))
    if source.signal.adds_up and source.span > 1:
        # A value reaches only as far as the next one, or the overlap would be lost.
        reach = np.diff(offsets, append=offsets[-1] + source.span)
        inside &= np.arange(source.span) < reach[:, None]
        counted = np.where(inside, finer[slots.clip(0, len(finer) - 1)], np.float32(0))
        left = np.maximum(values - np.nansum(counted, axis=1), 0)
        values = left / np.maximum(np.isnan(counted).sum(axis=1), 1)
    spread = np.full(len(finer), np.nan, np.float32)
    spread[slots[inside]] = np.broadcast_to(values[:, None], slots.shape)[inside]
    return spread
