"""Explains why an epoch has its level."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from core.lifelog.daylog import as_minutes
from core.lifelog.epoch_explanation import epoch_reason
from core.lifelog.epochs import LevelSource
from core.lifelog.rules import EPOCH_MINUTES
from core.lifelog.timeline import Timeline
from core.models.activity.model import Labeller
from core.models.trees import Contribution


@dataclass(frozen=True)
class EpochExplanation:
    title: str
    text: str
    baseline: float = 0
    contributions: Sequence[Contribution] = ()


def explain_epoch(timeline: Timeline, minute: int, labeller: Labeller) -> EpochExplanation:
    """Explains the level of the epoch that holds this UTC minute."""
    day = timeline.day_at(minute)
    if day is None:
        return EpochExplanation("No data", "Nothing was imported for this day.")
    epoch = (minute - day.start) // EPOCH_MINUTES
    marked = any(mark.start <= minute < mark.end and not mark.worn for mark in timeline.marks)
    title, text = epoch_reason(day, epoch, timeline.zone, marked)
    text += "".join(f" Diary: “{entry.text[:150]}”" for entry in timeline.entries_at(minute)[:2])
    if day.epochs["source"][epoch] != LevelSource.MODEL:
        return EpochExplanation(title, text)
    today = day.summary.date
    around = [each for each in timeline.days if abs(each.summary.date - today) <= timedelta(1)]
    epoch += (day.start - around[0].start) // EPOCH_MINUTES
    why, baseline, contributions = labeller.explain(as_minutes(around), epoch)
    return EpochExplanation(title, f"{text} {why}", baseline, contributions)
