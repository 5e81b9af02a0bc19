"""Puts a patient's home readings into words, and into points for a chart."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from statistics import median
from typing import NamedTuple

from core.clinical import home_pressure
from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.home_log import ANOTHER_PERSON
from core.clinical.weight_gain import home_gain_days
from core.formatting import counted, long_date, period
from core.lifelog import clock

Points = list[tuple[float, float]]  # UTC minutes, and values in the clinic's units
FIRST_VIEW_DAYS, SHORTEST_VIEW_DAYS = 90, 7

METHOD = (
    "The home average follows NICE: two seated readings, morning and evening, for 4 to 7 days, "
    "leaving out the first day. It is high from 135/85 mmHg. Home readings never replace the "
    "clinic's own."
)
LIFTING_A_HOLD = (
    "A quick gain at home holds exercise until the weight comes off, or a clearance dated after it "
    "is recorded. If the weights are someone else's, undo their import under Activity."
)


@dataclass(frozen=True)
class Measure:
    """One quantity over time."""

    home: Points
    clinic: Points
    high_from: float | None = None

    @property
    def values(self) -> list[float]:
        """All that an axis must hold."""
        marks = [value for _, value in (*self.home, *self.clinic)]
        return [*marks, self.high_from] if self.high_from else marks


class Span(NamedTuple):
    """The UTC minutes that a chart covers, and where its first view begins."""

    first: int
    shown_from: int
    last: int


def pressure_words(chart: Chart) -> str:
    """Returns the home average with what it rests on, or says why there is none. It is empty
    without home pressures."""
    if not (pressures := chart.home.pressures):
        return ""
    at, systolic, diastolic = pressures[-1]
    latest = f"latest reading {systolic}/{diastolic} mmHg on {long_date(at)}"
    if (mean := home_pressure.home_average(pressures)) is None:
        needs = f"{home_pressure.LEAST_DAYS} days in one week"
        return f"too few days for an average, which needs {needs}; {latest}"
    basis = f"{counted(mean.readings, 'reading')}, {period(mean.first, mean.last)}"
    parts = [f"average {mean}{', high' if mean.high else ''} ({basis})"]
    if mean.full_days < mean.days:
        parts.append("not every day had two readings, morning and evening")
    return "; ".join([*parts, latest] if at.date() > mean.last else parts)


def weight_words(chart: Chart, us_units: bool) -> str:
    """Returns the latest home weight, or nothing if there is none."""
    if not (weights := chart.home.daily_weights):
        return ""
    on, kg = [*weights.items()][-1]
    weight = FIELDS["weight_kg"]
    words = f"{weight.describe(round(kg, 1), us_units)} on {long_date(on)}"
    if others := [each.kg for each in chart.home.others_weights]:
        usual = weight.describe(round(median(others)), us_units)
        words += f"; {counted(len(others), 'weight')} of about {usual} set aside as someone else's"
    return words


def notes(chart: Chart) -> list[str]:
    """Returns what a clinician needs to know to read this patient's charts."""
    found = [METHOD] if chart.home.pressures else []
    if chart.home.others_weights:
        found.append(
            f"Weights that take turns with the patient's, and are over {ANOTHER_PERSON:.0%} away "
            "from them, are left out as someone else's. Check this with the patient."
        )
    return [*found, LIFTING_A_HOLD] if home_gain_days(chart) else found


def span(chart: Chart) -> Span:
    """Returns the time from the first reading, at home or in the clinic, to the last. The view
    opens on the log's last months and what came after."""
    at_home = [*(each.at.date() for each in chart.home.pressures), *chart.home.daily_weights]
    every = [*at_home, *chart.series("systolic"), *chart.series("weight_kg")]
    shown = max(min(at_home), max(at_home) - timedelta(FIRST_VIEW_DAYS))
    shown = min(shown, max(every) - timedelta(SHORTEST_VIEW_DAYS))
    days = min(*every, shown) - timedelta(1), shown - timedelta(1), max(every) + timedelta(2)
    return Span(*(clock.midnight(day, chart.patient.zone) for day in days))


def plots(chart: Chart, us_units: bool) -> dict[str, list[Measure]]:
    """Returns what each plot shows, by its title. There is none for what was not measured at
    home."""
    log, unit, found = chart.home, FIELDS["weight_kg"].shown_in(us_units), {}

    def points(readings: Iterable[tuple[datetime, float]], per: float = 1) -> Points:
        return [(at.timestamp() / 60, value / per) for at, value in readings]

    def at_noon(values: Mapping[date, float], per: float = 1) -> Points:
        noon = time(12, tzinfo=chart.patient.zone)
        return points(((datetime.combine(on, noon), v) for on, v in values.items()), per)

    if log.pressures:
        found["Blood pressure, mmHg"] = [
            Measure(
                points((each.at, getattr(each, name)) for each in log.pressures),
                at_noon(chart.series(name)),
                high,
            )
            for name, high in (
                ("systolic", home_pressure.HIGH_SYSTOLIC),
                ("diastolic", home_pressure.HIGH_DIASTOLIC),
            )
        ]
    if log.weights:
        clinic = at_noon(chart.series("weight_kg"), unit.in_metric)
        found[f"Weight, {unit.name}"] = [Measure(points(log.weights, unit.in_metric), clinic)]
    return found
