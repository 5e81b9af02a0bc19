"""Which minutes were sleep: from the device's log, or else estimated from stillness."""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.lifelog.blocks import LONGEST_REACH
from core.lifelog.merge import Minutes
from core.lifelog.recording import DailyTotals, Signal, Total
from core.lifelog.runs import Mask, bridged, runs, window_sums
from core.lifelog.wear import Wear

NIGHT_STARTS = -6 * 60  # a night is searched from 18:00 to 18:00
SMALL_HOURS = 6 * 60  # and must reach into the first six hours of its day
# Longer stillness, with no heart rate to vouch for it, is more likely a device in a drawer.
SHORTEST_NIGHT, LONGEST_NIGHT = 3 * 60, 13 * 60
# The night is the stretch with the best score. A still minute scores 1 between 22:00 and 08:00
# and less outside, so a trip to the bathroom is bridged and an evening on the sofa is not.
EVENING, MORNING = (-2 * 60, 0.25), (8 * 60, 0.5)
WAKING_COST, STEP_COST = 14, 1
LONGEST_GAP = 60  # minutes awake within one spell of sleep, or without data in one night


class Sleep(IntEnum):
    AWAKE = 0
    RESTLESS = 1  # in the device's sleep log, but not asleep
    LOGGED = 2
    ESTIMATED = 3


def find_sleep(minutes: Minutes, wear: Wear, totals: DailyTotals) -> NDArray[np.uint8]:
    """Returns a `Sleep` mark for each minute."""
    logged = minutes.values[Signal.ASLEEP]
    marks = np.select([logged >= 0.5, logged > 0], [Sleep.LOGGED, Sleep.RESTLESS]).astype(np.uint8)
    # Without steps or levels, stillness cannot be told from movement.
    seen = (minutes.spans[Signal.STEPS] | minutes.spans[Signal.DEVICE_LEVEL]) > 0
    if not seen.any():
        return marks
    still = wear.could_sleep & wear.watched & ~wear.moving & bridged(seen, LONGEST_REACH)
    cost = WAKING_COST + STEP_COST * np.nan_to_num(minutes.values[Signal.STEPS])
    for today, day in minutes.days():
        window = night_of(day)
        if (logged[window] > 0).any():
            continue
        time, weight = _weights(window.start - day.start, window.stop - day.start)
        score = np.where(still[window], weight, -cost[window])
        in_bed = int(totals.get(today, {}).get(Total.MINUTES_IN_BED, 0))
        night = _best_night(score, in_bed if window.start < day.start else 0)
        if night.stop - night.start > LONGEST_NIGHT:
            if not (in_bed or wear.pulse[window][night].all()):
                continue
            night = _best_night(score, in_bed or LONGEST_NIGHT)
        asleep = still[window][night]
        small_hours = (time[night] >= 0) & (time[night] < SMALL_HOURS)
        if asleep.any() and (in_bed or (asleep.sum() >= SHORTEST_NIGHT and small_hours.any())):
            marks[window][night][asleep] = Sleep.ESTIMATED
    return marks


def cut_off_stillness(minutes: Minutes, wear: Wear, marks: NDArray[np.uint8]) -> Mask:
    """Returns the stillness that meets the start or end of wear in the usual hours of sleep, on a
    night with no log. It may be the edge of a night, so it is neither sleep nor sitting."""
    usual, logged = np.zeros((2, len(marks)), bool)
    for _, day in minutes.days():
        usual[day][: MORNING[0]] = usual[day][EVENING[0] :] = True
        logged[night_of(day)] = (marks[night_of(day)] == Sleep.LOGGED).any()
    on, off = runs(bridged(wear.worn | (marks > 0), LONGEST_GAP))
    edges = np.append(on, off - 1)
    still = wear.worn & ~wear.moving & (marks == Sleep.AWAKE)
    starts, ends = runs(still)
    found = np.zeros(len(marks), bool)
    for at in starts.searchsorted(edges[(still & usual & ~logged)[edges]], "right") - 1:
        found[starts[at] : ends[at]] = True
    return found


@cache
def _weights(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """Minutes from midnight, and what stillness scores in each."""
    time = np.arange(start, end)
    return time, np.select([time < EVENING[0], time > MORNING[0]], [EVENING[1], MORNING[1]], 1)


def night_of(day: slice) -> slice:
    """Returns the minutes whose sleep counts towards a day."""
    return slice(max(day.start + NIGHT_STARTS, 0), day.stop + NIGHT_STARTS)


def _best_night(score: NDArray[np.float64], length: int) -> slice:
    """The stretch with the highest sum. `length` is fixed where the device logged time in bed."""
    if SHORTEST_NIGHT <= length <= len(score):
        start = int(window_sums(score, length).argmax())
        return slice(start, start + length)
    running = np.concatenate(([0.0], np.cumsum(score)))
    end = int((running - np.minimum.accumulate(running)).argmax())
    return slice(int(running[: end + 1].argmin()), end)
