"""Builds the paper's table: a row for each 15 minutes, with up to 15 features and a level."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import UserError
from core.lab.activity.wearers import Wearer
from core.lab.activity_paper.config import FOLDS
from core.lifelog import clock
from core.lifelog.epochs import LevelSource, by_epoch, epoch_mean, epoch_total, label_epochs
from core.lifelog.levels import Level
from core.lifelog.merge import Minutes
from core.lifelog.recording import Signal
from core.lifelog.rules import EPOCH_MINUTES
from core.progress import Progress

HEART_RATE, STEPS, CALORIES = "Heart rate", "Steps", "Calories"
CLINICAL = {
    "drinks": "Drinking",
    "smokes": "Smoking",
    "hypertension": "Hypertension",
    "diabetes": "Diabetes",
    "dyslipidaemia": "Dyslipidaemia",
}
AGE, MALE, TIME_OF_DAY, WEEKEND = "Age", "Male", "Time of day", "Weekend"
FACTS = {"age": AGE, "male": MALE, **CLINICAL}
TEMPORAL = ("Hour", "Minute", TIME_OF_DAY, "Day of week", WEEKEND)
FEATURES = (HEART_RATE, STEPS, CALORIES, *TEMPORAL, *FACTS.values())
TIMES_OF_DAY = ("Night", "Morning", "Afternoon", "Evening")  # six hours each, from midnight
UNUSED = -1
LEAST_PEOPLE = FOLDS + 1
# Our conventions. Of a person's epochs with steps, the share that must have a heart rate for the
# device to count as recording it, and for its absence to mean that the device was off.
RECORDS_PULSE, ALWAYS_RECORDS_PULSE = 0.5, 0.9
LEAST_KNOWN = 0.8  # of people for a fact, and of worn epochs for calories


@dataclass(frozen=True)
class EpochTable:
    """Holds every epoch of each person's stretches in order, since a window looks back over all."""

    inputs: pd.DataFrame  # only a fact can be missing
    level: np.ndarray  # or UNUSED
    person: np.ndarray  # a place in the list of wearers
    first: np.ndarray  # the row at which this one's stretch begins

    @property
    def people(self) -> np.ndarray:
        """Returns the people who have an epoch in use."""
        return np.unique(self.person[self.level != UNUSED])

    @property
    def silent(self) -> np.ndarray:
        """Returns a mask of the paper's level 0: the epochs with no heart rate or steps."""
        return ((self.inputs[HEART_RATE] == 0) & (self.inputs[STEPS] == 0)).to_numpy()

    def rows_of(self, people: np.ndarray) -> np.ndarray:
        """Returns the row numbers of these people's epochs in use."""
        return np.flatnonzero(np.isin(self.person, people) & (self.level != UNUSED))

    def by_person(self, values: np.ndarray) -> pd.Series:
        """Returns each person's mean over the epochs in use."""
        used = self.level != UNUSED
        return pd.Series(values[used], dtype=float).groupby(self.person[used]).mean()

    def without(self, names: Collection[str]) -> "EpochTable":
        """Returns the table without these features."""
        return replace(self, inputs=self.inputs.drop(columns=list(names), errors="ignore"))

    def filled(self, training: np.ndarray) -> np.ndarray:
        """Returns the inputs, with the training rows' median for a missing fact."""
        middle = self.inputs.iloc[training].median().fillna(0)
        return self.inputs.fillna(middle).to_numpy(np.float32)


def epochs_of(wearers: Sequence[Wearer], progress: Progress) -> EpochTable:
    """Returns the table for the wearers who have heart rate, with the features that most have."""
    tables = []
    for person, wearer in enumerate(wearers):
        progress(person / len(wearers), "Making 15-minute epochs")
        if (table := _person(wearer)) is not None:
            tables.append(table.assign(person=person))
    _check_enough(len(tables))
    table = pd.concat(tables, ignore_index=True)
    known = table.groupby("person")[list(FEATURES)].count().gt(0).mean()
    worn = table["level"] > Level.NOT_WORN
    known[CALORIES] = table.loc[worn, CALORIES].notna().mean()
    if known[CALORIES] >= LEAST_KNOWN:  # so that both leaderboards have the same epochs
        has_any = table.groupby("person")[CALORIES].transform("count") > 0
        table.loc[(worn & table[CALORIES].isna()) | ~has_any, "level"] = UNUSED
    table = table.fillna({CALORIES: 0})
    epochs = EpochTable(
        table[[name for name in FEATURES if known[name] >= LEAST_KNOWN]].astype(np.float32),
        table["level"].to_numpy(),
        table["person"].to_numpy(),
        np.arange(len(table)) - table["place"].to_numpy(),
    )
    _check_enough(len(epochs.people))
    return epochs


def _check_enough(people: int) -> None:
    if people < LEAST_PEOPLE:
        raise UserError(
            f"The comparison needs at least {LEAST_PEOPLE} people with heart rate, steps and the "
            f"device's level, every 15 minutes or more often. This data has {people}."
        )


def _person(wearer: Wearer) -> pd.DataFrame | None:
    if not (parts := [_stretch(minutes, wearer) for minutes in wearer.stretches()]):
        return None
    table = pd.concat(parts, ignore_index=True)
    pulse = table[HEART_RATE] > 0
    cover = pulse[(table["level"] != UNUSED) & (table[STEPS] > 0)].mean()
    if not cover >= RECORDS_PULSE:  # NaN for someone with no usable steps
        return None
    if cover < ALWAYS_RECORDS_PULSE:
        table.loc[~pulse, "level"] = UNUSED
    return table.assign(**{name: wearer.facts.get(fact, np.nan) for fact, name in FACTS.items()})


def _stretch(minutes: Minutes, wearer: Wearer) -> pd.DataFrame:
    def fine(signal: Signal) -> np.ndarray:
        return np.where(minutes.spans[signal] <= EPOCH_MINUTES, minutes.values[signal], np.nan)

    wall = clock.to_wall(np.arange(minutes.edges[0], minutes.edges[-1], EPOCH_MINUTES), wearer.zone)
    day, hour = wall // clock.DAY, wall % clock.DAY // 60
    weekday = (day + clock.EPOCH.weekday()) % 7
    pulse, steps = epoch_mean(fine(Signal.HEART_RATE)), epoch_total(fine(Signal.STEPS))
    everywhere, moving = np.ones(len(minutes), bool), minutes.values[Signal.STEPS] > 0
    labels = label_epochs(minutes, everywhere, moving, np.zeros(len(minutes), np.uint8))
    level = np.where(labels["source"] == LevelSource.DEVICE, labels["level"].astype(int), UNUSED)
    level[~(pulse > 0) & ~(steps > 0)] = Level.NOT_WORN

    # Exports may leave out still minutes, but nothing is known before they begin or after they end.
    read = ~np.isnan(steps) | (pulse > 0)
    usable = np.maximum.accumulate(read) & np.maximum.accumulate(read[::-1])[::-1]
    usable &= np.isin(day, day[~np.isnan(steps)])
    for signal in (Signal.HEART_RATE, Signal.STEPS, Signal.DEVICE_LEVEL):
        usable &= by_epoch(minutes.spans[signal]).max(axis=1) <= EPOCH_MINUTES
    times = hour, wall % 60, hour // 6, weekday, weekday >= 5
    return pd.DataFrame(
        {
            HEART_RATE: np.nan_to_num(pulse),
            STEPS: np.nan_to_num(steps),
            CALORIES: epoch_total(fine(Signal.KCAL)),
            **dict(zip(TEMPORAL, times, strict=True)),
            "level": np.where(usable, level, UNUSED),
            "place": np.arange(len(wall)),
        }
    )
