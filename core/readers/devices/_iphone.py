"""What the iPhone apps that tabulate Apple Health have in common: rows of sums and averages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from core.clinical.fields import POUND
from core.errors import UserError
from core.lifelog.recording import Signal, Total
from core.lifelog.rules import VALID_WEAR_MINUTES
from core.readers.devices._rows import day_of
from core.readers.devices._table import BrandTable, Floats
from core.readers.sample_collector import SampleCollector

HOUR, DAY = 3600, 86400
_ENERGY = {"kcal": 1, "cal": 1, "kj": 1 / 4.184}
_RATE = {"countmin": 1, "bpm": 1}
_HOURS = {"hr": 60, "hours": 60, "min": 1}


class Metric(Enum):
    """Each has the names that start its heading key, and what its units are worth in ours."""

    STEPS = "stepcount|steps", {"count": 1, "steps": 1}
    ACTIVE = "activeenergy|activecalories", _ENERGY
    RESTING = "restingenergy|basalenergyburned|restingcalories", _ENERGY
    PULSE = "heartrateavg|heartrate", _RATE
    RESTING_PULSE = "restingheartrate", _RATE
    SYSTOLIC = "bloodpressuresystolic", {"mmhg": 1}
    DIASTOLIC = "bloodpressurediastolic", {"mmhg": 1}
    WEIGHT = "weightbodymass|weight", {"kg": 1, "lb": POUND.in_metric, "lbs": POUND.in_metric}
    SLEEP = "sleepanalysistotal|sleepanalysistotalsleep", _HOURS
    UNSTAGED = "sleepanalysisasleep", _HOURS
    CORE = "sleepanalysiscore", _HOURS
    DEEP = "sleepanalysisdeep", _HOURS
    REM = "sleepanalysisrem", _HOURS
    IN_BED = "sleepanalysisinbed", _HOURS


# By heading key, such as "activeenergykj".
HEADINGS: dict[str, tuple[Metric, float]] = {
    name + unit: (metric, factor)
    for metric in Metric
    for name in metric.value[0].split("|")
    for unit, factor in metric.value[1].items()
}
_ENERGIES = Metric.ACTIVE, Metric.RESTING
_PERSON = re.compile("(patient|participant|subject)(id)?|id")


@dataclass(frozen=True, eq=False)
class Rows:
    """A table's rows. Times are seconds since 1970."""

    wall: Floats  # as the phone's clock read
    universal: Floats | None  # where the file gives offsets
    figures: dict[Metric, Floats]

    def __getitem__(self, metric: Metric) -> Floats:
        """Returns a column with NaN for a zero, which the apps write where they have nothing."""
        values = self.figures.get(metric, np.full(len(self.wall), np.nan))
        return np.where((values == 0) | np.isnan(self.wall), np.nan, values)

    def has(self, metric: Metric) -> NDArray[np.bool_]:
        """Returns which rows have a figure."""
        return ~np.isnan(self[metric])


def names_people(keys: Iterable[str]) -> bool:
    """Returns whether a table has a column of IDs, so that it is no longer one phone's."""
    return any(map(_PERSON.fullmatch, keys))


def rows_of(table: BrandTable, time: str) -> Rows:
    """Returns the figures of a table that was read with `HEADINGS`, in our units."""
    figures = {
        metric: table.numbers(key) * factor
        for key, (metric, factor) in HEADINGS.items()
        if key in table
    }
    seconds, local = table.times(time)
    return Rows(table.clock_times(time), None if local else seconds, figures)


def add_rows(name: str, rows: Rows, seconds: Floats, collector: SampleCollector) -> None:
    """Adds a file's rows, each of which covers so many `seconds`."""
    if (seconds > DAY + HOUR).any():
        raise UserError(
            f"{name} seems to have a row for each week or month. Export it again by days, hours "
            "or minutes."
        )
    local = rows.universal is None
    starts = rows.wall if rows.universal is None else rows.universal
    daily, days = seconds >= DAY - HOUR, rows.wall // DAY

    def add_totals(total: Total, values: Floats, where: NDArray[np.bool_]) -> None:
        for row in np.flatnonzero(where & ~np.isnan(values)):
            collector.total(day_of(rows.wall[row]), total, round(values[row]))
            if total is Total.STEPS and not local:
                collector.day_start(day_of(rows.wall[row]), starts[row])

    whole = np.isin(days, np.intersect1d(*(days[rows.has(m)] for m in _ENERGIES)))
    either = rows.has(Metric.ACTIVE) | rows.has(Metric.RESTING)
    energy = np.where(whole & either, np.nansum([rows[m] for m in _ENERGIES], axis=0), np.nan)
    collector.set_aside(
        "energy figures of days that lack active or resting energy", int((either & ~whole).sum())
    )
    add_totals(Total.STEPS, rows[Metric.STEPS], daily)
    add_totals(Total.KCAL, energy, daily)
    add_totals(Total.RESTING_HEART_RATE, rows[Metric.RESTING_PULSE], np.ones(len(days), bool))

    # Sleep is a whole night's, whatever the other columns cover.
    staged = np.nansum([rows[m] for m in (Metric.CORE, Metric.DEEP, Metric.REM)], axis=0)
    parts = np.fmax(rows[Metric.UNSTAGED], np.where(staged > 0, staged, np.nan))
    sleep = np.where(rows.has(Metric.SLEEP), rows[Metric.SLEEP], parts)
    slept = ~np.isnan(sleep)
    nightly = slept & (daily | (len(np.unique(days[slept])) == slept.sum()))
    collector.set_aside("parts of nights. Export sleep by days", int((slept & ~nightly).sum()))
    add_totals(Total.MINUTES_ASLEEP, sleep, nightly)
    add_totals(Total.MINUTES_IN_BED, rows[Metric.IN_BED], nightly)

    watched = _watched(rows, ~daily)
    cuff = rows.has(Metric.SYSTOLIC) & ~watched  # a cuff writes its pulse to Apple Health too
    stepped = rows.has(Metric.STEPS) & ~daily
    phone = not (stepped.any() and watched[stepped].mean() > 0.5)
    for signal, values in (
        (Signal.STEPS, rows[Metric.STEPS]),
        (Signal.KCAL, energy),
        (Signal.HEART_RATE, np.where(cuff, np.nan, rows[Metric.PULSE])),
    ):
        at = ~daily & ~np.isnan(rows.wall)
        carried = phone and signal.adds_up
        collector.add(signal, starts[at], values[at], seconds[at], local=local, phone=carried)
    collector.set_aside("daily averages of heart rate", int((daily & rows.has(Metric.PULSE)).sum()))

    measured = rows.has(Metric.SYSTOLIC) | rows.has(Metric.WEIGHT)
    single = measured & (seconds <= 60)
    collector.set_aside(
        "pressures or weights that are averages of an hour or a day, and so not readings",
        int((measured & ~single).sum()),
    )
    readings = [rows[m][single] for m in (Metric.SYSTOLIC, Metric.DIASTOLIC, Metric.WEIGHT)]
    for time, high, low, weight in zip(starts[single], *readings, strict=True):
        collector.events.add_reading(
            time, systolic=high, diastolic=low, weight_kg=float(weight), local=local
        )


def _watched(rows: Rows, within_day: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Returns which rows are of a day with heart rates in enough hours to show a watch."""
    hours = np.unique(rows.wall[rows.has(Metric.PULSE) & within_day] // HOUR)
    days, counts = np.unique(hours // 24, return_counts=True)
    return np.isin(rows.wall // DAY, days[counts * 60 >= VALID_WEAR_MINUTES])
