"""The energy of a plan's aerobic exercise, by METs. It is shown, and never sets a dose."""

from statistics import fmean

from core.clinical import energy
from core.clinical.chart import Chart
from core.clinical.intensity import Intensity
from core.clinical.patient import ADULT_AGE
from core.prescription.aerobic_modes import MODES
from core.prescription.plan import Plan

# Where the compendia have another pace that suits the week's intensity.
_PACES = {
    ("walking", Intensity.LIGHT): "slow_walking",
    ("walking", Intensity.VIGOROUS): "brisk_walking",
    ("stationary_cycling", Intensity.VIGOROUS): "hard_stationary_cycling",
}


def weekly_kcal(plan: Plan, chart: Chart) -> list[int | None]:
    """Returns each week's energy, with its minutes shared equally among the kinds on offer then. It
    is None without a weight, for a child, and without an aerobic part."""
    age, weight = chart.age, chart.number("weight_kg")
    if age is None or age < ADULT_AGE or weight is None or not plan.draft.modes:
        return [None] * len(plan.weeks)
    found: list[int | None] = []
    for week in plan.weeks:
        effort = week.target.intensity
        offered = [mode for mode in plan.draft.modes if MODES[mode].from_intensity <= effort]
        paces = (_PACES.get((mode, effort), mode) for mode in offered)
        costs = [energy.kcal(pace, age, weight, week.days * week.minutes) for pace in paces]
        found.append(round(fmean(costs)))
    return found
