"""A patient's minutes with everything derived from them, ready to store, chart or export."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from typing import Protocol, runtime_checkable
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from core.lifelog import clock
from core.lifelog.accelerometry import apply_cut_points, without_misplaced_sleep
from core.lifelog.blocks import Between, DayBlock, blocks_of, digest_of
from core.lifelog.cadence import has_cadence
from core.lifelog.day_summary import day_summariser
from core.lifelog.days import Day
from core.lifelog.epochs import (
    EPOCH_ROW,
    UNLABELLED,
    LevelSource,
    by_epoch,
    epoch_levels,
    label_epochs,
)
from core.lifelog.intensity import with_cadence
from core.lifelog.levels import Level
from core.lifelog.merge import Minutes, block_input, merge_with_totals
from core.lifelog.recording import ACCELERATION, Recording, Signal
from core.lifelog.rules import EPOCH_MINUTES, WearRules
from core.lifelog.runs import Mask
from core.lifelog.sleep import Sleep, cut_off_stillness, find_sleep
from core.lifelog.wear import WearRule, find_wear
from core.lifelog.wear_marks import WearMark, apply_marks, unmarked_totals

# Raise this when a change here gives other numbers, so that stored days are recomputed.
METHOD_VERSION = 7

# Steps and kcal from a coarse source are spread evenly; `*_span` says over how many minutes.
MINUTE_ROW = np.dtype(
    [
        ("heart_rate", "<f4"),
        ("steps", "<f4"),
        ("kcal", "<f4"),
        ("device_level", "u1"),
        ("heart_rate_span", "<i2"),
        ("steps_span", "<i2"),
        ("kcal_span", "<i2"),
        ("worn", "?"),
        ("sleep", "u1"),
        ("model_level", "u1"),  # 0 if not worn, or if the day's steps are too coarse
        ("counts", "<f4"),
        ("enmo_mg", "<f4"),
    ]
)


@dataclass(frozen=True, eq=False)
class DayLog:
    summary: Day
    start: int  # UTC minute of the day's midnight
    epochs: NDArray[np.void]  # EPOCH_ROW
    read_minutes: Callable[[], NDArray[np.void]]
    # Of a day just derived: its figures under rules that differ only in `mvpa_definition`.
    summarise: Callable[[WearRules], Day] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.epochs) * EPOCH_MINUTES

    @cached_property
    def minutes(self) -> NDArray[np.void]:
        """MINUTE_ROW. Unpacked on first use, so that a year opens as quickly as a month."""
        return self.read_minutes()

    @property
    def has_minutes(self) -> bool:
        """Whether anything was recorded by the minute, and not only for the whole day."""
        if self.summary.wear_rule is not WearRule.DAILY_TOTAL:
            return True
        return bool(self.minutes["worn"].any())  # stray readings, or a sleep log


# Given minutes and the epochs that need it, a level from 1 to 4 for each of those epochs.
LevelModel = Callable[[Minutes, NDArray[np.bool_]], NDArray[np.uint8]]


@runtime_checkable
class MinuteLevelModel(Protocol):
    """A `LevelModel` that can label single minutes too."""

    def by_minute(self, minutes: Minutes) -> NDArray[np.uint8]:
        """Returns a level from 1 to 4 for each minute, or 0 where it has no answer."""


def derive(
    recordings: Sequence[Recording],
    zone: ZoneInfo,
    rules: WearRules,
    model: LevelModel,
    marks: Sequence[WearMark] = (),
) -> Iterator[DayLog]:
    """Yields each day in date order, after merging the recordings and finding wear, sleep and
    levels."""
    for block in blocks_of(recordings):
        yield from _derive_block(
            _input(recordings, block, zone, rules), block, zone, rules, model, marks
        )


def derive_changed(
    stored: Between,
    blocks: Iterable[DayBlock],
    digests: Mapping[date, bytes],
    zone: ZoneInfo,
    rules: WearRules,
    model: LevelModel,
    marks: Sequence[WearMark],
) -> Iterator[tuple[DayBlock, bytes, Iterator[DayLog]]]:
    """Yields those of the blocks whose data and marks have changed, each with its new digest and
    the days that `derive` would give it. `digests` are by each block's first day."""
    for block in blocks:
        given = _input(stored(*block.with_margins), block, zone, rules)
        near = [mark for mark in marks if block.sees(mark.start, mark.end)]
        digest = digest_of(given, ((mark.start, mark.end, mark.worn) for mark in near))
        if digest != digests.get(block.first):
            yield block, digest, _derive_block(given, block, zone, rules, model, near)


def _input(
    recordings: Sequence[Recording], block: DayBlock, zone: ZoneInfo, rules: WearRules
) -> Recording:
    return block_input([without_misplaced_sleep(each, rules) for each in recordings], block, zone)


def _derive_block(
    recording: Recording,
    block: DayBlock,
    zone: ZoneInfo,
    rules: WearRules,
    model: LevelModel,
    marks: Sequence[WearMark],
) -> Iterator[DayLog]:
    all_totals = recording.totals
    for minutes, device_days in merge_with_totals(recording, block, zone):
        given = {today: all_totals[today] for today in minutes.dates if today in all_totals}
        totals = unmarked_totals(given, device_days, marks, zone)
        if marks:
            apply_marks(minutes, marks)
        ratings = apply_cut_points(minutes, rules)
        wear = find_wear(minutes, rules)
        sleep = find_sleep(minutes, wear, totals)
        worn = wear.worn | (sleep > 0)
        epochs = label_epochs(minutes, worn, wear.moving, sleep)
        unlabelled = epochs["level"] == UNLABELLED
        modelled = _minute_levels(model, minutes, worn, sleep)
        shown = with_cadence(modelled, minutes.values[Signal.STEPS], minutes.spans[Signal.STEPS])
        epochs["level"][unlabelled] = epoch_levels(shown)[unlabelled]
        if (coarse := unlabelled & (epochs["level"] == 0)).any():
            epochs["level"][coarse] = model(minutes, coarse)
        exerting = _exertion(epochs, unlabelled, wear.moving, sleep)
        maybe_asleep = cut_off_stillness(minutes, wear, sleep)
        # A few steps on a phone do not show that the rest of the epoch was spent sitting.
        unseen = by_epoch(wear.carried).any(axis=1) & ~by_epoch(worn & ~wear.carried).any(axis=1)
        epochs[unseen & (epochs["level"] == Level.SEDENTARY)] = Level.NOT_WORN, LevelSource.WEAR, 0
        rows = np.zeros(len(minutes), MINUTE_ROW)
        for signal in (Signal.HEART_RATE, Signal.STEPS, Signal.KCAL):
            rows[signal.value] = minutes.values[signal]
            rows[f"{signal}_span"] = minutes.spans[signal]
        for signal in ACCELERATION:
            rows[signal.value] = minutes.values[signal]
        rows["device_level"] = np.nan_to_num(np.floor(minutes.exact(Signal.DEVICE_LEVEL) + 0.5))
        rows["worn"], rows["sleep"], rows["model_level"] = worn, sleep, modelled
        columns = {name: rows[name].copy() for name in MINUTE_ROW.names or ()}  # quicker to read
        for (today, day), rule in zip(minutes.days(), wear.rule_by_day, strict=True):
            if today not in block:
                continue
            of_day = totals.get(today, {})
            device_day = device_days.get(today) if of_day else None
            hours = partial(_clock_hours, today, int(minutes.edges[0]), zone)
            summarise = day_summariser(
                today,
                columns,
                day,
                wear,
                rule,
                of_day,
                device_day,
                exerting[day],
                maybe_asleep[day],
                hours,
                ratings.of(day),
                rules,
            )
            in_day = slice(day.start // EPOCH_MINUTES, day.stop // EPOCH_MINUTES)
            start = int(minutes.edges[0]) + day.start
            yield DayLog(summarise(rules), start, epochs[in_day], rows[day].view, summarise)


def _minute_levels(
    model: LevelModel, minutes: Minutes, worn: Mask, sleep: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    """The model's level for each worn minute of the days that have a cadence. The rest have 0."""
    if not isinstance(model, MinuteLevelModel) or not (wanted := worn & has_cadence(minutes)).any():
        return np.zeros(len(minutes), np.uint8)
    levels = model.by_minute(minutes) * wanted
    # A fast pulse in the device's own log of sleep is no exercise.
    asleep = (sleep == Sleep.LOGGED) & ~(minutes.values[Signal.STEPS] > 0)
    levels[asleep & (levels > 0)] = Level.SEDENTARY
    return levels


def _clock_hours(today: date, first: int, zone: ZoneInfo, index: int) -> float:
    """What the clock read `index` minutes after the UTC minute `first`, from today's midnight."""
    at = clock.moment(first + index, zone)
    return 24 * (at.date() - today).days + at.hour + at.minute / 60


def _exertion(epochs: NDArray[np.void], modelled: Mask, moving: Mask, sleep: np.ndarray) -> Mask:
    """Minutes of exercise that steps miss, such as cycling. Estimated sleep gives way to it."""
    hard = modelled & (epochs["level"] >= Level.FAIRLY_ACTIVE)
    stepless = modelled & (epochs["level"] > Level.SEDENTARY) & ~by_epoch(moving).any(axis=1)
    for marks, awake in ((sleep, np.repeat(hard, EPOCH_MINUTES)), (epochs["sleep"], hard)):
        marks[awake & (marks == Sleep.ESTIMATED)] = Sleep.AWAKE
    return np.repeat(hard | stepless, EPOCH_MINUTES)


def blank_day(today: date, zone: ZoneInfo) -> DayLog:
    """Returns a day with no wearable data."""
    start, end = (clock.midnight(day, zone) for day in (today, today + timedelta(1)))

    def minutes() -> NDArray[np.void]:
        rows = np.zeros(end - start, MINUTE_ROW)
        rows["heart_rate"] = rows["steps"] = rows["kcal"] = np.nan
        rows["counts"] = rows["enmo_mg"] = np.nan
        return rows

    epochs = np.zeros((end - start) // EPOCH_MINUTES, EPOCH_ROW)
    return DayLog(Day(today, WearRule.DAILY_TOTAL, valid=False), start, epochs, minutes)


def as_minutes(days: Sequence[DayLog]) -> Minutes:
    """Returns the heart rate and steps of consecutive stored days, as the level model saw them."""
    rows = np.concatenate([day.minutes for day in days])
    signals = (Signal.HEART_RATE, Signal.STEPS)
    return Minutes(
        [day.summary.date for day in days],
        np.array([*(day.start for day in days), days[0].start + len(rows)]),
        {signal: rows[signal.value] for signal in signals},
        {signal: rows[f"{signal}_span"] for signal in signals},
        rows["steps"],
    )
