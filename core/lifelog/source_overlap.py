"""Which of two overlapping sources has each minute."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.lifelog.recording import Signal
from core.lifelog.rules import COMPLETE_SHARE
from core.lifelog.runs import Mask, bridged

CLOCK_SKEW = 15  # minutes by which two devices may differ on when a walk was


@dataclass(frozen=True, eq=False)
class Track:
    values: NDArray[np.float32]  # NaN where missing
    grain: NDArray[np.int16]  # minutes that each value's record covered; 0 where missing

    @classmethod
    def empty(cls, minutes: int) -> "Track":
        """Makes a track with no values."""
        return cls(np.full(minutes, np.nan, np.float32), np.zeros(minutes, np.int16))

    def take(self, other: "Track", where: Mask) -> None:
        """Copies another track's values into this one, where the mask is true."""
        np.copyto(self.values, other.values, where=where)
        np.copyto(self.grain, other.grain, where=where)


def taken_by(new: Track, old: Track, signal: Signal) -> Mask:
    """Returns the minutes that `new` takes over.

    Sources that agree on a bout are one device, and are joined. Otherwise one keeps the whole bout,
    so a walk that two devices saw counts once, even if their clocks differ.
    """
    has_old, has_new = old.grain > 0, new.grain > 0
    if signal in (Signal.HEART_RATE, Signal.ASLEEP, Signal.WORN):
        return has_new & (~has_old | (new.grain < old.grain))
    taken = ~has_old
    if not (has_old.any() and has_new.any()):
        return taken
    extents = [np.flatnonzero(has)[[0, -1]] for has in (has_old, has_new)]
    first, last = np.max(extents, axis=0)[0], np.min(extents, axis=0)[1]
    if first > last:  # one export takes up where the other ends
        return taken
    overlap = np.zeros(len(taken), bool)
    overlap[first : last + 1] = True
    rest = 1 if signal is Signal.DEVICE_LEVEL else 0
    active = (old.values > rest) | (new.values > rest)
    before, after = (
        CLOCK_SKEW + max(int(old.grain[at]), int(new.grain[at])) for at in (first, last)
    )
    # What runs on for longer than clocks can differ is no copy.
    if active[max(first - before, 0) : first].sum() == before:
        before = 0
    if active[last + 1 : last + 1 + after].sum() == after:
        after = 0
    near = slice(max(first - before, 0), last + 1 + after)
    rivals = [
        Track(np.nan_to_num(each.values[near] - rest), each.grain[near]) for each in (old, new)
    ]
    disputed, won = _judge_bouts(rivals[0], rivals[1], overlap[near])
    if signal is Signal.KCAL:  # it is spent in every minute, so a gap is never a rest
        disputed &= (has_old & has_new)[near]
    taken[near] = np.where(disputed, won, taken[near])
    return taken


def _judge_bouts(old: Track, new: Track, overlap: Mask) -> tuple[Mask, Mask]:
    """The finer source wins a bout unless it missed much of it. Between equals, the fuller does."""
    busy = bridged((old.values > 0) | (new.values > 0), CLOCK_SKEW)
    bout = np.cumsum(np.diff(busy, prepend=False) & busy) * busy
    agreed = np.bincount(bout, overlap & (old.values != new.values)) == 0
    old_sum, new_sum = (np.bincount(bout, each.values) for each in (old, new))
    old_grain, new_grain = (
        np.round(np.bincount(bout, each.values * each.grain) / np.maximum(total, 1e-9))
        for each, total in ((old, old_sum), (new, new_sum))
    )
    handicap = np.select(
        [new_grain < old_grain, new_grain > old_grain], [COMPLETE_SHARE, 1 / COMPLETE_SHARE], 1
    )
    return busy & ~agreed[bout], (new_sum > handicap * old_sum)[bout]
