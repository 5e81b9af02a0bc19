"""The screening's decision and, if that is `go`, the plan that StrideRx suggests."""

from dataclasses import dataclass, replace

from core.clinical import sources, zones
from core.clinical.chart import Chart
from core.clinical.limits import Limits
from core.clinical.precautions import Demand, strength_first
from core.clinical.screening import Decision, Screening, screen
from core.clinical.sources import Reason
from core.lifelog.averages import LEAST_VALID_DAYS, average
from core.lifelog.days import Day
from core.models.trained import Trained
from core.prescription.dose import progression, starting_dose
from core.prescription.draft import USUAL_GAIN, Dose, Draft, Stage
from core.prescription.modes import suggested_modes
from core.prescription.practice import suggested_practices
from core.prescription.target import aim
from core.spelling import long_date

STEP_GAIN, STEP_TARGET = 2000, 7000  # ACSM: add about 2,000 a day on the way to 7,000
CONFIRMED_ON_THE_DAY = ("resting_hr", "systolic", "diastolic", "symptoms", "contraindications")


@dataclass(frozen=True)
class Suggestion:
    chart: Chart
    limits: Limits
    screening: Screening
    cautions: tuple[Reason, ...]
    draft: Draft | None = None  # only with the decision `go`
    basis: tuple[str, ...] = ()
    model_version: str | None = None


def suggest(
    chart: Chart,
    recent_days: list[Day],
    limits: Limits,
    dose_model: Trained,
    wanted_gain: int = USUAL_GAIN,
    carried_on: tuple[Dose, str] | None = None,
) -> Suggestion:
    """`carried_on` is the dose that the last plan's follow-up leads to, and why."""
    screening = screen(chart, limits)
    cautions = [each.reason for each in screening.precautions]
    if screening.decision is not Decision.GO:
        return Suggestion(chart, limits, screening, tuple(cautions))
    cautions += filter(None, [zones.why_no_zone(chart), _injury_unasked(chart), _stale(chart)])
    if terms := chart.answers.get("clearance_limits"):
        cautions.insert(
            0, Reason(f"Check the plan against the doctor's limits: {terms}", "The clearance")
        )

    start, basis = carried_on or starting_dose(chart, screening.ceiling, recent_days, limits)
    start = replace(start, intensity=min(start.intensity, screening.ceiling))
    goal = aim(chart, screening.ceiling, wanted_gain, limits, dose_model)
    stages = [Stage(limits.weeks_per_step, dose) for dose in progression(start, goal.dose)]
    if strength_first(chart, limits) and not carried_on:  # walking waits while strength builds
        stages[0] = replace(stages[0], weeks=2 * limits.weeks_per_step)
    spare = max(goal.weeks - sum(stage.weeks for stage in stages), 0)
    stages[-1] = replace(stages[-1], weeks=stages[-1].weeks + spare)
    draft = Draft(
        tuple(stages),
        suggested_modes(chart, screening, start.intensity),
        suggested_practices(chart, screening, limits),
        _step_goal(chart, screening, recent_days, limits),
        limits.review_weeks,
        wanted_gain,
    )
    return Suggestion(
        chart, limits, screening, tuple(cautions), draft, (basis, goal.basis), goal.model_version
    )


def steps_are_reliable(chart: Chart, screening: Screening) -> bool:
    return not chart.says("walking_aid") and Demand.WEIGHT_BEARING not in screening.ruled_out


def _step_goal(chart: Chart, screening: Screening, days: list[Day], limits: Limits) -> int | None:
    steps = average(days, "steps", LEAST_VALID_DAYS)
    if steps is None or strength_first(chart, limits) or not steps_are_reliable(chart, screening):
        return None
    return int(max(steps.value, min(steps.value + STEP_GAIN, STEP_TARGET)) // 100 * 100)


def _injury_unasked(chart: Chart) -> Reason | None:
    if chart.number("falls_last_year") != 1 or "fall_injury" in chart.answers:
        return None
    return Reason(
        "Ask whether the fall caused an injury. If so, the risk of falls is high.", sources.FALLS
    )


def _stale(chart: Chart) -> Reason | None:
    oldest = min(chart.dates[field] for field in CONFIRMED_ON_THE_DAY)
    if oldest >= chart.as_of:
        return None
    text = f"Resting values or symptoms date from {long_date(oldest)}. Check them again first."
    return Reason(text, sources.CONVENTION)
