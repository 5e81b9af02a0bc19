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
_PERSON = re.compile("(patient|participant|subject)(id)?|id")


@dataclass(frozen=True, eq=False)
class Rows:
    """A table's rows. Times are seconds since 1970."""

    wall: Floats  # as the phone's clock read
    starts: Floats  # in UTC, unless they are `local`
    local: bool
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
    return Rows(table.clock_times(time), *table.times(time), figures)


def add_rows(name: str, rows: Rows, seconds: Floats, collector: SampleCollector) -> None:
    """Adds a file's rows, each of which covers so many `seconds`."""
    if (seconds > DAY + HOUR).any():
        raise UserError(
            f"{name} seems to have a row for each week or month. Export it again by days, hours "
            "or minutes."
        )
    daily, energy = seconds >= DAY - HOUR, _energy(rows, collector)
    _add_totals(rows, Total.STEPS, np.where(daily, rows[Metric.STEPS], np.nan), collector)
    _add_totals(rows, Total.KCAL, np.where(daily, energy, np.nan), collector)
    _add_totals(rows, Total.RESTING_HEART_RATE, rows[Metric.RESTING_PULSE], collector)
    collector.set_aside("daily averages of heart rate", int((daily & rows.has(Metric.PULSE)).sum()))
    _add_nights(rows, daily, collector)
    _add_readings(rows, seconds <= 60, collector)

    at, watched = ~daily & ~np.isnan(rows.wall), _watched(rows, ~daily)
    cuff = rows.has(Metric.SYSTOLIC) & ~watched  # a cuff writes its pulse to Apple Health too
    stepped = rows.has(Metric.STEPS) & at
    phone = bool(2 * watched[stepped].sum() <= stepped.sum())
    for signal, values, carried in (
        (Signal.STEPS, rows[Metric.STEPS], phone),
        (Signal.KCAL, energy, phone),
        (Signal.HEART_RATE, np.where(cuff, np.nan, rows[Metric.PULSE]), False),
    ):
        starts = rows.starts[at]
        collector.add(signal, starts, values[at], seconds[at], local=rows.local, phone=carried)


def _add_totals(rows: Rows, total: Total, values: Floats, collector: SampleCollector) -> None:
    for row in np.flatnonzero(~np.isnan(values)):
        collector.total(day_of(rows.wall[row]), total, round(values[row]))
        if total is Total.STEPS and not rows.local:
            collector.day_start(day_of(rows.wall[row]), rows.starts[row])


def _energy(rows: Rows, collector: SampleCollector) -> Floats:
    """Returns active plus resting energy, on the days that have both."""
    days, active, resting = rows.wall // DAY, rows.has(Metric.ACTIVE), rows.has(Metric.RESTING)
    given, whole = active | resting, np.isin(days, np.intersect1d(days[active], days[resting]))
    why = "energy figures of days that lack active or resting energy"
    collector.set_aside(why, int((given & ~whole).sum()))
    both = np.nansum([rows[Metric.ACTIVE], rows[Metric.RESTING]], axis=0)
    return np.where(given & whole, both, np.nan)


def _add_nights(rows: Rows, daily: NDArray[np.bool_], collector: SampleCollector) -> None:
    # Without a total, "Asleep" is all sleep in older versions, and sleep of no stage in newer ones.
    staged = np.nansum([rows[each] for each in (Metric.CORE, Metric.DEEP, Metric.REM)], axis=0)
    parts = np.fmax(rows[Metric.UNSTAGED], np.where(staged > 0, staged, np.nan))
    sleep = np.where(rows.has(Metric.SLEEP), rows[Metric.SLEEP], parts)
    slept = ~np.isnan(sleep)
    whole = slept & (daily | (len(np.unique(rows.wall[slept] // DAY)) == slept.sum()))
    collector.set_aside("parts of nights. Export sleep by days", int((slept & ~whole).sum()))
    for total, values in (Total.MINUTES_ASLEEP, sleep), (Total.MINUTES_IN_BED, rows[Metric.IN_BED]):
        _add_totals(rows, total, np.where(whole, values, np.nan), collector)


def _add_readings(rows: Rows, single: NDArray[np.bool_], collector: SampleCollector) -> None:
    measured = rows.has(Metric.SYSTOLIC) | rows.has(Metric.WEIGHT)
    why = "pressures or weights that are averages of an hour or a day. Apple Health's own export"
    collector.set_aside(f"{why} has each reading", int((measured & ~single).sum()))
    figures = [rows[each] for each in (Metric.SYSTOLIC, Metric.DIASTOLIC, Metric.WEIGHT)]
    for time, high, low, kg in np.column_stack([rows.starts, *figures])[measured & single].tolist():
        collector.events.add_reading(
            time, systolic=high, diastolic=low, weight_kg=kg, local=rows.local
        )


def _watched(rows: Rows, within_day: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Returns which rows are of a day with heart rates in enough hours to show a watch."""
    hours = np.unique(rows.wall[rows.has(Metric.PULSE) & within_day] // HOUR)
    days, counts = np.unique(hours // 24, return_counts=True)
    return np.isin(rows.wall // DAY, days[counts * 60 >= VALID_WEAR_MINUTES])
