"""A day's sleep, and whether it holds a whole night. Naps and cut-off nights are not nights."""

from collections.abc import Callable
from typing import Any

import numpy as np

from core.lifelog.days import ESTIMATED, LOGGED
from core.lifelog.recording import Total
from core.lifelog.runs import Columns, count, runs
from core.lifelog.sleep import (
    EVENING,
    LONGEST_GAP,
    MORNING,
    SHORTEST_NIGHT,
    SMALL_HOURS,
    Sleep,
    night_of,
)
from core.lifelog.wear import Wear

_LOGGED, _ESTIMATED = Sleep.LOGGED.value, Sleep.ESTIMATED.value


def sleep_figures(
    stretch: Columns,
    day: slice,
    wear: Wear,
    totals: dict[Total, float],
    valid: bool,
    clock_hours: Callable[[int], float],
) -> dict[str, Any]:
    """Returns the day's sleep with its source, and the night's length and times if it is whole."""
    window, total = night_of(day), totals.get(Total.MINUTES_ASLEEP)
    marks = stretch["sleep"][window]
    logged = count(marks == _LOGGED)
    source = LOGGED if logged or total is not None else ESTIMATED
    asleep = marks == (_LOGGED if source == LOGGED else _ESTIMATED)
    minutes = count(asleep) if total is None else round(total)
    if total is None and not minutes:
        return {}
    found: dict[str, Any] = {"sleep_minutes": minutes, "sleep_source": source}
    if source == LOGGED and not logged:  # a total alone has no times
        return found | {"night_sleep_minutes": minutes if minutes >= SHORTEST_NIGHT else None}
    within = _night(asleep, day.start - window.start)
    slept = min(count(asleep[within]), minutes)  # a log may not list the wakings that a total omits
    night = slice(window.start + within.start, window.start + within.stop)
    if slept < SHORTEST_NIGHT or night.start == window.start or night.stop == window.stop:
        return found
    if source == LOGGED:
        whole = _log_is_whole(stretch, night)
    else:  # stillness shows sleep only if something shows that the device was being worn
        in_use = valid or bool(wear.pulse[night].all())
        whole = in_use and _estimate_is_whole(stretch, night, day.start, wear)
    if not whole:
        return found
    onset, offset = clock_hours(night.start), clock_hours(night.stop)
    return found | {
        "night_sleep_minutes": slept,
        "sleep_onset": onset,
        "sleep_offset": offset,
        "sleep_midpoint": (onset + offset) / 2,
    }


def _night(asleep: np.ndarray, midnight: int) -> slice:
    """From the first to the last spell of sleep that reaches into the small hours."""
    spells: list[list[int]] = []
    starts, ends = runs(asleep)
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        if spells and start - spells[-1][1] <= LONGEST_GAP:
            spells[-1][1] = end
        else:
            spells.append([start, end])
    spells = [each for each in spells if each[1] > midnight and each[0] < midnight + SMALL_HOURS]
    return slice(spells[0][0], spells[-1][1]) if spells else slice(0, 0)


def _log_is_whole(stretch: Columns, night: slice) -> bool:
    """A log is cut off where the device's other minutes begin or end together with it."""
    steps, levels = stretch["steps_span"], stretch["device_level"]

    def recorded(part: slice | int) -> bool:
        return bool(count(steps[part]) or count(levels[part]))

    before, after = slice(max(night.start - LONGEST_GAP, 0), night.start), night.stop
    begins = recorded(night.start) and not recorded(before)
    ends = recorded(after - 1) and not recorded(slice(after, after + LONGEST_GAP))
    # A device that lists only some minutes may have one at either end by chance.
    cut = (begins or ends) and 2 * count(steps[night] | levels[night]) > night.stop - night.start
    return not cut and count(~stretch["worn"][night]) <= LONGEST_GAP


def _estimate_is_whole(stretch: Columns, night: slice, midnight: int, wear: Wear) -> bool:
    """Stillness may run on where there is no data, so the usual hours of sleep must have it too."""
    start = min(night.start, midnight + EVENING[0])
    around = slice(start, max(night.stop, midnight + MORNING[0]))
    if start < 0 or not (stretch["worn"][night.start - 1] and stretch["worn"][night.stop]):
        return False
    recorded = stretch["steps_span"][around] | stretch["device_level"][around] | wear.pulse[around]
    return len(recorded) - count(recorded) <= LONGEST_GAP
