"""Tests that have worsened by more than the change that matters."""

from dataclasses import dataclass
from datetime import date

from core.clinical import mobility
from core.clinical.chart import Chart
from core.formatting import long_date


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    change: float  # the smallest that matters
    substantial: float | None = None
    lower_is_better: bool = False  # and then 0, for unable, is the worst


# By the names that `assess --json` gives them. The four-metre walk is judged as a speed.
MEASURES = {
    "sppb": Measure("SPPB", "points", 0.5, 1),
    "walk_4m_s": Measure("Gait speed", "m/s", 0.05, 0.10),
    "up_and_go_s": Measure("Timed Up and Go", "s", 2, lower_is_better=True),
    "chair_stands": Measure("Chair stand", "stands", 2),
    "five_rises_s": Measure("Five chair rises", "s", 1.7, lower_is_better=True),
    "grip_kg": Measure("Grip", "kg", 5),
    "walk_6min_m": Measure("Six-minute walk", "m", 20, 50),
    # No size of change is published, so only losing the 10 seconds counts.
    "feet_together_s": Measure("Stance with feet together", "s", float("inf")),
    "semi_tandem_s": Measure("Semi-tandem stance", "s", float("inf")),
    "tandem_s": Measure("Tandem stance", "s", float("inf")),
}


@dataclass(frozen=True)
class Decline:
    test: str
    before: float
    after: float
    since: date
    on: date

    def __str__(self) -> str:
        measure = MEASURES[self.test]
        unable = not self.after and self.test not in ("sppb", "chair_stands")
        now = "unable" if unable else f"{round(self.after, 2):g} {measure.unit}"
        before = f"{round(self.before, 2):g}" + (f" {measure.unit}" if unable else "")
        return f"{measure.label} worsened from {before} to {now} since {long_date(self.since)}"


def results(chart: Chart, test: str) -> dict[date, float]:
    """Returns each date's result, oldest first."""
    if test == "sppb":
        days = chart.series("walk_4m_s")
        return {day: score.total for day in days if (score := mobility.sppb_on(chart, day))}
    values = chart.series(test)
    return {day: s and 4 / s for day, s in values.items()} if test == "walk_4m_s" else values


def least_change(chart: Chart, test: str) -> float:
    """Returns the smallest change in a test that matters for this patient."""
    own = [each.up_and_go_change_s for each in chart.records] if test == "up_and_go_s" else []
    return max([MEASURES[test].change, *filter(None, own)])


def declines(chart: Chart, since: date | None = None, known: Chart | None = None) -> list[Decline]:
    """Returns the tests whose latest result is meaningfully worse than the one before.

    With `since`, only later results count, and they are also set against the result that stood
    then, so that a slow slide shows. The larger fall is given. A result of that very day counts if
    the `known` chart, from earlier in the day, lacks it.
    """
    found = []
    for test in MEASURES:
        if test in mobility.STANCES and test not in chart.answers:
            continue  # a later day's test has outdated it
        *earlier, (on, after) = [*results(chart, test).items()] or [(date.min, 0.0)]
        later_that_day = known and on == since and results(known, test).get(on) != after
        if since and on <= since and not later_that_day:
            continue
        baseline = [each for each in earlier if since and each[0] <= since][-1:]
        compared = (Decline(test, was, after, then, on) for then, was in (*baseline, *earlier[-1:]))
        if worse := [each for each in compared if is_worse(chart, test, each.before, after)]:
            found.append(max(worse, key=lambda each: abs(each.after - each.before)))
    return found


def is_worse(chart: Chart, test: str, before: float, after: float) -> bool:
    """Returns whether a result is meaningfully worse than an earlier one. 0 is the worst."""
    if not before or not after:
        return bool(before)
    if test in mobility.STANCES:
        return after < mobility.STANCE_SECONDS <= before
    loss = after - before if MEASURES[test].lower_is_better else before - after
    return round(loss, 2) >= least_change(chart, test)
