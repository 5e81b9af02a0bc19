"""How many of a week's aerobic minutes were done, by the best evidence that there is."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.clinical.chart import Chart
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.step_counts import undercounted
from core.lifelog.averages import LEAST_VALID_DAYS
from core.lifelog.daylog import DayLog
from core.lifelog.diary import DiaryEntry
from core.lifelog.rules import (
    MODERATE_CADENCE,
    VALID_WEAR_MINUTES,
    VIGOROUS_CADENCE,
)
from core.lifelog.workouts import Workout
from core.prescription.aerobic_modes import MODES
from core.prescription.diary_credit import NOT_AEROBIC, alerts_of, intensity_of, unseen
from core.prescription.plan import Plan, Week
from core.prescription.workout_credit import as_entry, beyond_workouts, cadence_of, pulse_of


@dataclass(frozen=True, kw_only=True)
class Ticks:
    """A week of the printed diary. A figure that was left blank is unknown."""

    move_days: int | None = None  # days of the exercises, which say nothing of the aerobic part
    minutes: tuple[int, ...] = ()  # aerobic: each day's, or one total for the week
    effort: int | None = None  # on the plan's own scale
    pain: int | None = None  # the week's worst, out of 10
    # The paper of 0.2.1 and earlier had a tick for each day on which the minutes were done.
    session_days: int | None = None

    def aerobic_minutes(self, week: Week) -> int | None:
        """Returns the week's aerobic minutes, if the diary tells of them."""
        if self.minutes:
            return sum(self.minutes)
        return None if self.session_days is None else self.session_days * week.minutes


class Evidence(StrEnum):
    HEART_RATE = "heart rate"
    CADENCE = "cadence"
    DIARY = "tick diary"
    WRITTEN = "activity diary"
    WORKOUTS = "logged workouts"
    CLASS = "class register"


def measured_minutes(
    week: Week, plan: Plan, chart: Chart, logs: list[DayLog], ticks: Ticks | None, limits: Limits
) -> tuple[Evidence | None, int | None, int, int]:
    """The best evidence, the minutes done, those above the zone, and the days that it covers."""
    if not week.minutes:
        return None, None, 0, 0
    low, high = week.target.hr_low, week.target.hr_high
    pulses = [exact_minutes(day, "heart_rate") for day in logs] if low and high else []
    pulse_days = sum(map(_has_pulse, pulses))
    on_paper = ticks.aerobic_minutes(week) if ticks else None
    if on_paper is not None and pulse_days < 7 and not _shows_enough(pulses, week):
        return Evidence.DIARY, on_paper, 0, 7
    stepped = list(filter(_stepped, logs))
    # Steps miss a bike or a pool, so they judge only a plan that is all on foot.
    on_foot = all(MODES[mode].counts_steps for mode in plan.draft.modes)
    by_steps = stepped and not undercounted(chart) and MODES[plan.draft.modes[0]].counts_steps
    if low and high and pulse_days and (pulse_days >= LEAST_VALID_DAYS or not by_steps):
        rates = np.concatenate(pulses)
        return Evidence.HEART_RATE, int((rates >= low).sum()), int((rates > high).sum()), pulse_days
    if by_steps:
        cadence = np.concatenate([exact_minutes(day, "steps") for day in stepped])
        least, above = cadence_range(week.target.intensity, limits)
        known = len(stepped) if on_foot else 0
        return Evidence.CADENCE, int((cadence >= least).sum()), int((cadence >= above).sum()), known
    return None, None, 0, 0


def unmeasured_minutes(
    week: Week,
    chart: Chart,
    logs: list[DayLog],
    workouts: list[Workout],
    entries: list[DiaryEntry],
    evidence: Evidence | None,
    limits: Limits,
) -> tuple[int, int, tuple[int, ...]]:
    """Aerobic minutes at the week's intensity or harder that `evidence` missed: those in workouts,
    and then those that only the diary has. Last comes the total of each day that it covered."""
    worn = {}
    for day in logs:
        if evidence is Evidence.HEART_RATE:
            worn[day.summary.date] = (
                day,
                exact_minutes(day, "heart_rate") >= (week.target.hr_low or 0),
            )
        elif evidence is Evidence.CADENCE and _stepped(day):
            least = cadence_range(week.target.intensity, limits)[0]
            worn[day.summary.date] = day, exact_minutes(day, "steps") >= least
    zone, pulses = chart.patient.zone, logs if evidence is Evidence.HEART_RATE else []
    timed = [
        as_entry(each, zone)
        for each in workouts
        if each.activity not in NOT_AEROBIC
        and _reaches(each, week, chart, limits)
        and not _pulse_was_seen(each, pulses)
    ]
    told = [entry for entry in entries if is_session(entry, week, chart) and not alerts_of(entry)]
    logged = written = 0
    daily = {
        today: int(in_zone.sum())
        for today, (day, in_zone) in worn.items()
        if evidence is Evidence.CADENCE or _has_pulse(exact_minutes(day, "heart_rate"))
    }
    for today in {each.on for each in (*timed, *told)}:
        first = [each for each in timed if each.on == today]
        rest = beyond_workouts([each for each in told if each.on == today], first, zone)
        added = unseen([*first, *rest], worn.get(today), zone, limits)
        logged, written = logged + sum(added[: len(first)]), written + sum(added[len(first) :])
        if today in daily:
            daily[today] += sum(added)
    return logged, written, tuple(daily.values())


def is_session(entry: DiaryEntry, week: Week, chart: Chart) -> bool:
    """Whether it is aerobic exercise, at the week's intensity or harder."""
    intensity = intensity_of(entry, chart.age) or 0
    return entry.activity not in NOT_AEROBIC and intensity >= week.target.intensity


def exact_minutes(day: DayLog, signal: str) -> np.ndarray:
    """Returns a day's values for each minute, with NaN where a value spans several minutes."""
    rows = day.minutes
    return np.where(rows[f"{signal}_span"] == 1, rows[signal].round(), np.nan)


def cadence_range(intensity: Intensity, limits: Limits) -> tuple[float, float]:
    """Where a class starts, and where the next one does."""
    edges = (limits.light_cadence, MODERATE_CADENCE, VIGOROUS_CADENCE, np.inf)
    return edges[intensity - 1], edges[intensity]


def _reaches(workout: Workout, week: Week, chart: Chart, limits: Limits) -> bool:
    """Whether it was at the week's intensity or harder: by its pulse, its steps or its kind."""
    if week.target.hr_low and (pulse := pulse_of(workout, chart)):
        return pulse >= week.target.hr_low
    if cadence := cadence_of(workout, chart):
        return cadence >= cadence_range(week.target.intensity, limits)[0]
    kind = intensity_of(as_entry(workout, chart.patient.zone), chart.age)
    return (kind or 0) >= week.target.intensity


def _pulse_was_seen(workout: Workout, logs: list[DayLog]) -> bool:
    """Whether most of its minutes have a pulse, and so have been judged one by one."""
    rates = (
        exact_minutes(day, "heart_rate")[
            max(workout.start - day.start, 0) : workout.end - day.start
        ]
        for day in logs
        if workout.start < day.end and day.start < workout.end
    )
    return 2 * sum(int((~np.isnan(each)).sum()) for each in rates) > workout.minutes


def _has_pulse(rates: np.ndarray) -> bool:
    return int((~np.isnan(rates)).sum()) >= VALID_WEAR_MINUTES


def _stepped(day: DayLog) -> bool:
    return day.summary.valid and day.summary.peak_cadence is not None


def _shows_enough(pulses: list[np.ndarray], week: Week) -> bool:
    return (
        sum(int((rates >= week.target.hr_low).sum()) for rates in pulses)
        >= week.days * week.minutes
    )
