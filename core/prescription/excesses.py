"""Finds the exercise that went above a signed plan's ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil

import numpy as np

from core.clinical.chart import Chart
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.totals import Totals
from core.lifelog.daylog import DayLog
from core.lifelog.diary import DiaryEntry
from core.lifelog.runs import runs
from core.lifelog.workouts import Workout
from core.prescription.diary_credit import NOT_AEROBIC, intensity_of
from core.prescription.minutes_done import cadence_range, exact_minutes
from core.prescription.plan import Plan
from core.prescription.signed import SignedPlan
from core.prescription.workout_credit import as_entry, cadence_of, pulse_of


@dataclass(frozen=True)
class Excess:
    """A workout above the ceiling."""

    on: date
    words: str


def day_excess(day: DayLog, signed: SignedPlan, chart: Chart, limits: Limits) -> Excess | None:
    """Returns how a day's pulse or cadence went above the ceiling, if it did."""
    plan, first = signed.plan, max(signed.minute - day.start, 0)  # no ceiling held before signing
    rates, today = day.minutes["heart_rate"][first:].round(), day.summary.date
    readable = not chart.uneven_pulse and not np.isnan(rates).all()
    if readable and plan.heart_rate_cap and (rates > plan.heart_rate_cap).any():
        return Excess(
            today,
            f"pulse reached {np.nanmax(rates):.0f} bpm, over the cap of {plan.heart_rate_cap}",
        )
    if readable and plan.ceiling.hr_high:
        over, limit = rates > plan.ceiling.hr_high, f"over {plan.ceiling.hr_high} bpm"
    else:
        cadence = cadence_range(plan.ceiling.intensity, limits)[1]
        over = exact_minutes(day, "steps")[first:] >= cadence
        limit = f"at {cadence:g} steps a minute or more"
    starts, ends = runs(over)
    longest = int((ends - starts).max(initial=0))
    return (
        Excess(today, f"{longest} minutes {limit}") if longest >= limits.flagged_minutes else None
    )


def diary_excess(minutes: Sequence[int], start: date, limits: Totals) -> Excess | None:
    """Returns how a week of the tick diary went over a limit on the day or the week, if it did.

    A single figure may be the whole week's, so it is never taken for one day's.
    """
    days = [each for each in minutes if each]
    longest = max(days) if len(days) > 1 else ceil(sum(days) / 7)
    compared = zip((longest, sum(days), len(days)), limits, strict=True)
    over = Totals(*(done if most and done > most else None for done, most in compared))
    if not any(over):
        return None
    found, allowed = (" and ".join(each.in_words()) for each in (over, limits))
    return Excess(start, f"the tick diary has {found} from then, against a limit of {allowed}")


def workout_excess(workout: Workout, plan: Plan, chart: Chart, limits: Limits) -> Excess | None:
    """Returns how a logged workout went above the ceiling, if it did."""
    entry, ceiling = as_entry(workout, chart.patient.zone), plan.ceiling
    pulse, cadence = pulse_of(workout, chart), cadence_of(workout, chart)
    what = f"a workout of {entry.activity.replace('_', ' ')}"
    highest = min(filter(None, (plan.heart_rate_cap, ceiling.hr_high)), default=None)
    if pulse and highest and pulse > highest:
        return Excess(entry.on, f"{what} had a mean pulse of {pulse} bpm, over {highest}")
    if (pulse and ceiling.hr_high) or workout.minutes < limits.flagged_minutes:
        return None
    if cadence:
        over = cadence >= cadence_range(ceiling.intensity, limits)[1]
        return Excess(entry.on, f"{what} had {cadence:.0f} steps a minute") if over else None
    over = kind_is_too_hard(entry, plan, chart, limits)
    return Excess(entry.on, f"{what} was logged") if over else None


def kind_is_too_hard(entry: DiaryEntry, plan: Plan, chart: Chart, limits: Limits) -> bool:
    """Whether exercise of this kind is above the ceiling.

    Walking, strength exercise and the plan's own kinds are rated moderate, yet may be done lightly.
    """
    intensity = intensity_of(entry, chart.age)
    if intensity is None or intensity <= plan.ceiling.intensity:
        return False
    if intensity is Intensity.VIGOROUS:
        return True
    brief = entry.minutes is not None and entry.minutes < limits.flagged_minutes
    return not brief and entry.activity not in {"walking", *NOT_AEROBIC, *plan.draft.modes}
