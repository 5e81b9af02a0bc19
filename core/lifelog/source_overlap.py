"""Which of two overlapping sources has each minute."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.lifelog.blocks import LONGEST_REACH
from core.lifelog.recording import Signal
from core.lifelog.rules import COMPLETE_SHARE
from core.lifelog.runs import Mask, bridged, runs

CLOCK_SKEW = 15  # minutes by which two devices may differ on when a walk was


@dataclass(frozen=True, eq=False)
class Track:
    values: NDArray[np.float32]  # NaN where missing
    grain: NDArray[np.int16]  # minutes that each value's record covered; 0 where missing
    rank: NDArray[np.int32]  # of each value's source. Between equals, the lowest stands

    @classmethod
    def empty(cls, minutes: int) -> "Track":
        """Makes a track with no values."""
        values = np.full(minutes, np.nan, np.float32)
        return cls(values, np.zeros(minutes, np.int16), np.zeros(minutes, np.int32))

    def take(self, other: "Track", where: Mask) -> None:
        """Copies another track's values into this one, where the mask is true."""
        np.copyto(self.values, other.values, where=where)
        np.copyto(self.grain, other.grain, where=where)
        np.copyto(self.rank, other.rank, where=where)


def taken_by(new: Track, old: Track, signal: Signal, midnights: NDArray[np.int64]) -> Mask:
    """Returns the minutes that `new` takes over. `midnights` are the places where days start.

    Sources that agree on a bout are one device, and are joined. Otherwise one keeps the whole bout,
    so a walk that two devices saw counts once, even if their clocks differ.
    """
    has_old, has_new = old.grain > 0, new.grain > 0
    if not (has_old.any() and has_new.any()):
        return has_new
    taken = has_new & (~has_old | (new.rank < old.rank))
    if signal in (Signal.HEART_RATE, Signal.ASLEEP, Signal.WORN):
        return np.where(has_old & has_new & (new.grain != old.grain), new.grain < old.grain, taken)
    # There is none where one export takes up as the other ends.
    overlap = bridged(has_old, LONGEST_REACH) & bridged(has_new, LONGEST_REACH)
    rest = 1 if signal is Signal.DEVICE_LEVEL else 0
    active = (old.values > rest) | (new.values > rest)
    # Energy is spent in every minute, so a gap is never a rest, and only midnight ends its bouts.
    ends = midnights if signal is Signal.KCAL else midnights[:0]
    for first, end in zip(*runs(overlap), strict=True):
        before, after = (
            CLOCK_SKEW + max(int(old.grain[at]), int(new.grain[at])) for at in (first, end - 1)
        )
        # What runs on for longer than clocks can differ is no copy.
        if active[max(first - before, 0) : first].sum() == before:
            before = 0
        if active[end : end + after].sum() == after:
            after = 0
        near = slice(max(first - before, 0), end + after)
        rivals = [
            Track(np.nan_to_num(each.values[near] - rest), each.grain[near], each.rank[near])
            for each in (old, new)
        ]
        disputed, won = _judge_bouts(rivals[0], rivals[1], overlap[near], ends - near.start)
        if signal is Signal.KCAL:
            disputed &= (has_old & has_new)[near]
        taken[near] = np.where(disputed, won, taken[near])
    return taken


def _judge_bouts(old: Track, new: Track, overlap: Mask, ends: np.ndarray) -> tuple[Mask, Mask]:
    """The finer source wins a bout unless it missed much of it. Between equals, the fuller does."""
    busy = bridged((old.values > 0) | (new.values > 0), CLOCK_SKEW)
    begins = np.diff(busy, prepend=False)
    begins[ends[(ends >= 0) & (ends < len(busy))]] = True
    bout = np.cumsum(begins & busy) * busy
    agreed = np.bincount(bout, overlap & (old.values != new.values)) == 0
    old_sum, new_sum = (np.bincount(bout, each.values) for each in (old, new))
    (old_grain, old_rank), (new_grain, new_rank) = (
        [
            np.round(np.bincount(bout, each.values * column) / np.maximum(total, 1e-9))
            for column in (each.grain, each.rank)
        ]
        for each, total in ((old, old_sum), (new, new_sum))
    )
    handicap = np.select(
        [new_grain < old_grain, new_grain > old_grain], [COMPLETE_SHARE, 1 / COMPLETE_SHARE], 1
    )
    lead = new_sum - handicap * old_sum
    return busy & ~agreed[bout], np.where(lead == 0, new_rank < old_rank, lead > 0)[bout]
