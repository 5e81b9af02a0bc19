"""How much of a diary counts, beside what the wearable saw of the same day."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from core.clinical import energy
from core.clinical.diary_alerts import Alert, alerts_in
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.patient import ADULT_AGE
from core.lifelog.daylog import DayLog
from core.lifelog.days import Day
from core.lifelog.diary import AlertStatus, DiaryActivity, DiaryEntry
from core.lifelog.intensity import timeline_levels
from core.lifelog.levels import Level
from core.lifelog.rules import MODERATE_CADENCE
from core.lifelog.runs import Mask, count

# Any other activity may show as steps, as mowing or tennis does.
STEPLESS = frozenset(
    {"swimming", "water_exercise", "cycling", "stationary_cycling", "strength", "tai_chi_yoga"}
)
CHORES_AND_REST = frozenset({"housework", "other_daily", "rest"})
# They count toward the weekly guideline by their intensity, but are no session of an aerobic plan.
NOT_AEROBIC = CHORES_AND_REST | {"strength"}


@dataclass(frozen=True)
class Credit:
    """What one activity of an entry adds to its day."""

    entry: DiaryEntry  # with all its activities
    index: int  # of this one among them
    intensity: Intensity | None
    added: int  # minutes that the wearable did not see

    @property
    def done(self) -> DiaryActivity:
        return self.entry.activities[self.index]

    @property
    def active(self) -> bool:
        return self.intensity is not None and self.intensity >= Intensity.MODERATE


def lacks_minutes(done: DiaryActivity) -> bool:
    """Returns whether it is exercise without minutes, which no clinician has been asked for."""
    return done.activity not in CHORES_AND_REST and not (done.minutes or done.minutes_checked)


def to_review(entries: Sequence[DiaryEntry]) -> list[Credit]:
    """Returns the unsure activities, and then those without minutes, the latest first. None of
    them adds anything yet."""
    asked = [
        Credit(entry, at, None, 0)
        for entry in reversed(entries)
        for at, done in reversed([*enumerate(entry.activities)])
        if done.unsure or lacks_minutes(done)
    ]
    return sorted(asked, key=lambda each: not each.done.unsure)


def alert_statuses(entry: DiaryEntry) -> dict[Alert, AlertStatus]:
    """Returns each alert that an entry raised, with what a clinician made of it."""
    answers, raised = (
        dict(entry.alert_answers),
        alerts_in(entry.text, map(Alert, entry.model_alerts)),
    )
    return {alert: answers.get(alert, entry.alert_status) for alert in raised}


def alerts_with(entry: DiaryEntry, *statuses: AlertStatus) -> tuple[Alert, ...]:
    """Returns those of an entry's alerts that have one of these statuses."""
    return tuple(alert for alert, status in alert_statuses(entry).items() if status in statuses)


def alerts_of(entry: DiaryEntry) -> tuple[Alert, ...]:
    """Returns the falls and warning symptoms that an entry tells of, without the false alarms."""
    return alerts_with(entry, AlertStatus.OPEN, AlertStatus.FOLLOWED_UP)


def intensity_of(entry: DiaryEntry, age: int | None) -> Intensity | None:
    """Returns an entry's intensity, or None if it is not exercise.

    The compendium for 60 and over is the stricter, so it serves where the age is unknown. There is
    none for children, whose entries take the adult class.
    """
    if entry.unsure or entry.activity not in energy.ACTIVITIES:
        return None
    return energy.intensity(entry.activity, energy.OLDER if age is None else max(age, ADULT_AGE))


def weekly_credits(
    entries: Sequence[DiaryEntry],
    day: DayLog | None,
    age: int | None,
    zone: ZoneInfo,
    limits: Limits,
    steps_missed: bool = False,
) -> list[Credit]:
    """Returns what each activity in one day's entries adds to the active minutes that the wearable
    gives that day. With `steps_missed`, it cannot tell that a walk was too slow to count."""
    rated = [
        (entry, index, each, intensity_of(each, age))
        for entry in entries
        for index, each in enumerate(entry.by_activity())
    ]
    active = [each for *_, each, level in rated if level and level >= Intensity.MODERATE]
    shown = day.summary.as_on_timeline() if day else None
    if day is None or shown is None or not shown.valid or shown.active_minutes is None:
        added = unseen(active, None, zone, limits)
    else:
        rows, levels = day.minutes, timeline_levels(day.minutes)
        counted = rows["worn"] & np.where(
            levels > 0, levels >= Level.FAIRLY_ACTIVE, rows["steps"] >= MODERATE_CADENCE
        )
        unplaced = _unplaced(shown, counted)
        added = unseen(active, (day, counted), zone, limits, unplaced, steps_missed)
    of_entry = dict(zip(map(id, active), added, strict=True))
    return [Credit(entry, at, level, of_entry.get(id(each), 0)) for entry, at, each, level in rated]


def _unplaced(day: Day, counted: Mask) -> int:
    """Active minutes known only from a daily total. They could be any entry's."""
    return max((day.moderate_minutes or 0) + (day.vigorous_minutes or 0) - int(counted.sum()), 0)


def unseen(
    entries: Iterable[DiaryEntry],
    worn: tuple[DayLog, Mask] | None,
    zone: ZoneInfo,
    limits: Limits,
    unplaced: int = 0,
    steps_missed: bool = False,
) -> list[int]:
    """Returns each entry's minutes, less any that the wearable may have seen.

    The mask is the minutes that already count. People misremember times and write entries up later,
    so a minute from anywhere in the day can match, but only once, and only an activity of its kind.
    Walking that the wearable saw and found too slow to count stays uncounted, unless it misses this
    patient's steps.
    """
    if worn is None:
        return [entry.minutes or 0 for entry in entries]
    day, counted = worn
    stepping = day.minutes["steps"] >= limits.light_cadence
    if day.summary.cut_points and day.summary.steps is None:
        stepping = counted.copy()  # what an accelerometer rates as active is mostly walking
    if steps_missed:
        stepping &= counted
    pools = {"steps": int(stepping.sum()), "other": int((counted & ~stepping).sum())}
    pools["any"] = unplaced
    added = []
    for entry in entries:
        left = entry.minutes or 0
        if not _device_was_off(entry, day, zone):
            most = {"steps": left, "other": left, "any": left}
            if entry.activity in STEPLESS:  # yet arms in a pool can count as steps at that time
                most["steps"] = count(_during(entry, day, zone, stepping & counted))
            for pool in pools:
                taken = min(left, pools[pool], most[pool])
                left, pools[pool] = left - taken, pools[pool] - taken
        added.append(left)
    return added


def _during(entry: DiaryEntry, day: DayLog, zone: ZoneInfo, mask: Mask) -> Mask:
    start = entry.start(zone)
    return mask[:0] if start is None else mask[start - day.start :][: entry.minutes or 0]


def _device_was_off(entry: DiaryEntry, day: DayLog, zone: ZoneInfo) -> bool:
    """As for a swim. On foot, an hour without the device is likelier the time of writing."""
    worn = day.minutes["worn"]
    timed = entry.at is not None and entry.activity in STEPLESS
    return bool(timed and worn.any() and not _during(entry, day, zone, worn).any())
