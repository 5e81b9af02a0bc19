"""Holds what Google Fit, Health Connect and Samsung Health share: sleep sessions, and steps that
the app has blended from a phone and a watch."""

from collections.abc import Iterable

import numpy as np

from core.lifelog import clock
from core.lifelog.recording import Signal
from core.readers import samples
from core.readers.devices._columns import join_spans, overlap
from core.readers.devices._sleep import add_sleep
from core.readers.sample_collector import SampleCollector

# Whether each of Android's sleep stages is sleep. Google Fit and Health Connect number them alike.
STAGES = {1: False, 2: True, 3: False, 4: True, 5: True, 6: True, 7: False}


class SleepSessions:
    """Sessions and their stages, which may be in separate files. Times are UTC seconds."""

    def __init__(self) -> None:
        self.sessions: list[tuple[float, float, bool]] = []  # start, end, whether a phone wrote it
        self.stages: list[tuple[float, float, bool]] = []  # start, end, whether asleep

    def add_to(self, collector: SampleCollector) -> None:
        """Adds the sleep. A session without stages is all sleep, unless it is a phone's guess."""
        sessions, stages = _rows(self.sessions), _rows(self.stages)
        asleep, awake = (stages[stages[:, 2] == state, :2] for state in (True, False))
        spans, from_phone = sessions[:, :2], sessions[:, 2] > 0
        staged = overlap(join_spans(asleep.T), spans[:, 0], spans[:, 1]) > 0
        guessed = ~staged & from_phone
        collector.set_aside("nights that only a phone recorded", int(guessed.sum()))
        add_sleep(collector, np.vstack([asleep, spans[~staged & ~guessed]]), spans[staged], awake)


def _rows(found: Iterable[tuple[float, float, bool]]) -> np.ndarray:
    rows = np.array(sorted(set(found)), np.float64).reshape(-1, 3)
    return rows[~np.isnan(rows).any(axis=1)]


def add_blended_steps(
    collector: SampleCollector, rows: np.ndarray, worn_at: np.ndarray, device: str = ""
) -> None:
    """Adds starts, steps and seconds. A day is a phone's unless it has a time in `worn_at`.

    Each run of days is its own series, and no two share a minute. Merging would otherwise take a
    walk over midnight for two devices' copies of one walk.
    """
    dated = samples.is_possible_time(rows[0])
    collector.set_aside(samples.IMPOSSIBLE_DATE, int((~dated).sum()))
    if not dated.any():
        return
    start, steps, seconds = rows[:, dated][:, np.argsort(rows[0, dated], kind="stable")]
    days, worn = (
        clock.to_wall(each.astype(np.int64) // 60, collector.zone) // clock.DAY
        for each in (start, worn_at[samples.is_possible_time(worn_at)])
    )
    reached = np.maximum.accumulate(np.ceil((start + np.fmax(seconds, 1)) / 60))
    breaks = np.flatnonzero(np.append(True, start[1:] // 60 >= reached[:-1]))
    phone = ~np.isin(days[breaks], worn)
    changes = np.append(True, phone[1:] != phone[:-1])
    edges = [*breaks[changes].tolist(), len(start)]
    for run, carried in enumerate(phone[changes].tolist()):
        own, name = slice(edges[run], edges[run + 1]), f"{device} {run}"
        collector.add(
            Signal.STEPS, start[own], steps[own], seconds[own], device=name, phone=carried
        )
