"""Works out the aerobic dose that a patient really did, for the dose network to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from core.clinical.intensity import Intensity
from core.lifelog.averages import LEAST_VALID_DAYS
from core.prescription.adherence import WeekReport
from core.prescription.minutes_done import Ticks
from core.prescription.plan import Week, reserve_percent

# Working conventions. Without the first, a few brisk minutes of daily life would be a session.
SHORTEST_SESSION = 10  # minutes in a day, unless the plan asked for fewer
LEAST_KNOWN = 0.5  # the share of a programme's weeks


@dataclass(frozen=True)
class _WeekDone:
    days: float
    minutes: float  # in the whole week
    reserve_percent: float


def dose_done(reports: Sequence[WeekReport], weeks: int) -> tuple[float, float, float] | None:
    """Returns the mean days, percent of heart-rate reserve and minutes of a plan's first weeks.

    A week that is unknown is left out of the means, and a week known to have had no session counts
    as zero. The result is None if too few weeks are known, or if they hold no session.
    """
    known = [done for report in reports[:weeks] if (done := _week_done(report))]
    days, minutes = sum(each.days for each in known), [each.minutes for each in known]
    if len(known) < LEAST_KNOWN * weeks or not days:
        return None
    reserve = fmean([each.reserve_percent for each in known], minutes)
    return days / len(known), reserve, sum(minutes) / days


def _week_done(report: WeekReport) -> _WeekDone | None:
    """Returns a week's sessions by the wearable, or else by the tick diary.

    Workouts and written entries alone leave a week unknown: they say nothing of the other days.
    """
    week, seen = report.week, report.daily_minutes
    if not week.minutes:
        return None
    intensity = week.target.intensity
    reserve = reserve_percent(intensity)
    if min(report.known_days, len(seen)) >= LEAST_VALID_DAYS:
        sessions = [each for each in seen if each >= min(SHORTEST_SESSION, week.minutes)]
        harder = reserve_percent(Intensity(min(intensity + 1, Intensity.VIGOROUS)))
        reserve += (harder - reserve) * report.harder_minutes / (report.minutes or 1)
        scale = 7 / len(seen)  # a day without the wearable is taken to be like the others
        return _WeekDone(scale * len(sessions), scale * sum(sessions), reserve)
    if report.ticks and (minutes := report.ticks.aerobic_minutes(week)) is not None:
        return _WeekDone(_days_on_paper(report.ticks, week), minutes, reserve)
    return None


def _days_on_paper(ticks: Ticks, week: Week) -> int:
    """A week's total does not say its days, so it is shared into sessions of the planned length."""
    if not ticks.minutes:
        return ticks.session_days or 0
    if 1 < len(ticks.minutes) <= 7 or not any(ticks.minutes):
        return sum(map(bool, ticks.minutes))
    return ticks.session_days or min(max(round(sum(ticks.minutes) / week.minutes), 1), 7)
