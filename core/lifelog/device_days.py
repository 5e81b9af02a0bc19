"""Sets a device's daily steps against its minutes, which may be on another clock.

Each total belongs to a window of time, the device's own day. What the minutes in that window do not
account for is its shortfall. A patient's day has its own minutes and that date's shortfall, so no
step counts twice.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from core.lifelog import clock
from core.lifelog.rules import AGREEING_SHARE, COMPLETE_SHARE

Times = NDArray[np.int64]  # UTC minutes

# Where a device's day may start, in minutes from midnight in UTC: any zone, and Oura's 04:00.
_STARTS = np.arange(-14 * 60, 16 * 60 + 1, 30)
# Another clock is believed where it lowers these costs. To move to one costs more than to mend one
# day, because among so many clocks some will fit a single day by chance. And it must fit the days
# that it touches, or it would pick out the lucky ones from a device whose figures never agree.
_MISSES = np.array([0, 40, 75, 100])  # a day that is exact, agrees, differs, and is far out
_MISS_AWAY, _MOVE, _DAY_AWAY = 100, 100, 12
_FAR = 0.05  # of the total


@dataclass(frozen=True)
class DeviceDay:
    """One of a device's daily totals of steps, beside the minutes."""

    date: date
    total: float
    start: int  # of its window
    end: int
    in_window: float  # the minutes' steps
    on_date: float  # the minutes' steps on the patient's clock
    has_minutes: bool  # in its window

    @property
    def shortfall(self) -> float:
        return max(self.total - self.in_window, 0)

    @property
    def steps(self) -> int:
        """The steps of the patient's day."""
        return round(self.on_date + self.shortfall)

    @property
    def incomplete(self) -> bool:
        """Whether too many steps are missing for the minutes to describe the day."""
        return round(self.in_window) < COMPLETE_SHARE * self.total

    @property
    def comparable(self) -> bool:
        """Whether there are any minutes to set the total against."""
        return self.has_minutes or self.on_date > 0

    @property
    def agrees(self) -> bool:
        """Whether the minutes on the patient's clock, and so the day's steps, match the total."""
        return self.agrees_with(self.on_date) and self.agrees_with(self.steps)

    def agrees_with(self, steps: float) -> bool:
        """Returns whether a count is as good as the total."""
        return abs(steps - self.total) < 1 or abs(steps - self.total) <= AGREEING_SHARE * self.total


def device_days(
    dates: list[date],
    midnights: Times,
    steps: NDArray[np.float32],
    totals: Mapping[date, float],
    stated: Mapping[date, int],
) -> dict[date, DeviceDay]:
    """Returns the totals of consecutive dates with their windows, which never overlap.

    `steps` has a slot for each minute between the first and last of `midnights`. A window starts
    where the export `stated`, or else where the figures show, or else at the patient's midnight.
    """
    if totals.keys().isdisjoint(dates):
        return {}
    running = np.append(0, np.cumsum(np.fmax(steps, 0), dtype=float))

    def slots(times: Times) -> Times:
        return np.clip(times - midnights[0], 0, len(steps))

    wanted = np.array([totals.get(day, 0) for day in dates])
    edges, movable = _likeliest_edges(dates, midnights, stated)
    if (np.diff(running[slots(edges)]) <= wanted - 1).any():
        in_utc = (dates[0] - clock.EPOCH).days * clock.DAY
        shifts = np.union1d(in_utc + _STARTS - midnights[0], [0])
        shifts = shifts[np.argsort(abs(shifts), kind="stable")]  # so the nearest wins a tie
        choices = edges[:, None] + movable[:, None] * shifts
        chosen = _best_clocks(choices, running[slots(choices)], wanted)
        edges = choices[np.arange(len(edges)), chosen]
    at, own = slots(edges), np.diff(running[slots(midnights)])
    return {
        day: DeviceDay(
            day,
            totals[day],
            start=int(edges[i]),
            end=int(edges[i + 1]),
            in_window=float(running[at[i + 1]] - running[at[i]]),
            on_date=float(own[i]),
            has_minutes=not np.isnan(steps[at[i] : at[i + 1]]).all(),
        )
        for i, day in enumerate(dates)
        if day in totals
    }


def _likeliest_edges(
    dates: list[date], midnights: Times, stated: Mapping[date, int]
) -> tuple[Times, NDArray[np.bool_]]:
    """Where each day starts and the last one ends, and which of those the figures may move."""
    edges, movable = midnights.copy(), np.ones(len(midnights), bool)
    movable[[0, -1]] = False  # no minutes lie beyond them
    for i, day in enumerate([*dates, dates[-1] + timedelta(1)]):
        if day in stated:
            edges[i], movable[i] = stated[day], False
        elif i and dates[i - 1] in stated:
            edges[i] += edges[i - 1] - midnights[i - 1]
    return np.maximum.accumulate(edges), movable


def _best_clocks(choices: Times, running: np.ndarray, totals: np.ndarray) -> list[int]:
    """Chooses a column of `choices` for each edge, by Viterbi's algorithm. The first column is the
    likeliest clock, and `running` has the steps up to each choice."""
    away = np.arange(choices.shape[1]) > 0
    moves = away * (_DAY_AWAY + _MOVE * ~np.eye(len(away), dtype=bool))  # from a row to a column
    costs, came_from = moves[0], []
    for i, total in enumerate(totals):
        counted = running[i + 1] - running[i][:, None]
        miss = abs(counted - total)
        size = (miss >= 1) * (1 + (miss > AGREEING_SHARE * total) + (miss > _FAR * total))
        cost = _MISSES[size] + _MISS_AWAY * ((size > 1) & (away | away[:, None]) & (counted >= 1))
        cost = np.where(choices[i + 1] < choices[i][:, None], np.inf, cost + moves + costs[:, None])
        came_from.append(cost.argmin(axis=0))
        costs = cost.min(axis=0)
    chosen = [int(costs.argmin())]
    for before in reversed(came_from):
        chosen.append(int(before[chosen[-1]]))
    return chosen[::-1]
