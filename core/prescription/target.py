"""The dose that a plan builds towards."""

import math
from dataclasses import dataclass

from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.intensity import BANDS, Intensity
from core.clinical.precaution import Need
from core.clinical.screening import Screening
from core.clinical.vo2max import vo2max
from core.lifelog.rules import WHO_WEEKLY_MINUTES
from core.models.dose import model
from core.models.trained import TrainedModel
from core.prescription.draft import Dose

NETWORK_AGES = range(60, 80)
GUIDELINE = Dose(5, 30, Intensity.MODERATE)  # ACSM
LEAST_DAYS, LONGEST_SESSION, MINUTE_STEP = 3, 60, 5
SHORTEST_PLAN, LONGEST_PLAN = 12, 26  # weeks


@dataclass(frozen=True)
class Aim:
    dose: Dose
    weeks: int
    basis: str
    model_version: str | None = None


def aim(chart: Chart, screening: Screening, wanted_gain: int, dose_model: TrainedModel) -> Aim:
    """Returns the dose that the plan builds towards. The network only proposes. Whatever it says is
    cut to the ceiling and to a sane range."""
    if why := why_guidelines_alone(chart, screening):
        three = screening.interim or Need.THREE_DAYS in screening.needs
        days = LEAST_DAYS if three or Demand.WALKING in screening.ruled_out else GUIDELINE.days
        dose = Dose(days, GUIDELINE.minutes, GUIDELINE.intensity).within(screening)
        return Aim(dose, SHORTEST_PLAN, f"The target is from the guidelines alone: {why}.")
    proposal = model.loaded(dose_model).propose(*model_inputs(chart), wanted_gain)
    dose, weeks = target_for(proposal, screening)
    basis = (
        f"For a {wanted_gain}% gain the dose model proposes {proposal.days:.1f} days of "
        f"{proposal.minutes:.0f} minutes at {proposal.reserve_percent:.0f}% of heart-rate reserve. "
    )
    if round(proposal.network_share, 2):
        basis += (
            f"Its network has {proposal.network_share:.0%} of the say, and a pooled dose the rest."
        )
    else:
        basis += "That is the pooled dose, whatever the gain: its network did no better."
    if dose.intensity < (wanted := _intensity_of(proposal)):
        basis += f" It is {wanted.label}, so it is capped at {dose.intensity.label}."
    return Aim(dose, weeks, basis, proposal.version)


def model_inputs(chart: Chart) -> tuple[float, str, float | None, float | None]:
    """Returns the age, sex, BMI and VO2max that the dose model is given."""
    fitness = vo2max(chart)
    return chart.age or 0, str(chart.patient.sex), chart.bmi, fitness.value if fitness else None


def target_for(proposal: model.Proposal, screening: Screening) -> tuple[Dose, int]:
    """Returns a proposal's dose and weeks, cut to the screening's limits and to a sane range."""
    intensity = min(_intensity_of(proposal), screening.ceiling)
    minutes = _within(
        round(proposal.minutes / MINUTE_STEP) * MINUTE_STEP, GUIDELINE.minutes, LONGEST_SESSION
    )
    minutes = min(minutes, screening.longest_session or minutes)
    worth = minutes * (2 if intensity is Intensity.VIGOROUS else 1)
    days = _within(
        max(round(proposal.days), math.ceil(WHO_WEEKLY_MINUTES / worth)), LEAST_DAYS, GUIDELINE.days
    )
    weeks = _within(round(proposal.weeks), SHORTEST_PLAN, LONGEST_PLAN)
    return Dose(days, minutes, intensity), weeks


def _intensity_of(proposal: model.Proposal) -> Intensity:
    share = proposal.reserve_percent / 100
    return max(
        (each for each, band in BANDS.items() if share >= band.reserve[0]), default=Intensity.LIGHT
    )


def why_guidelines_alone(chart: Chart, screening: Screening) -> str:
    """Returns why the dose model does not apply to this patient, if it does not."""
    if chart.age not in NETWORK_AGES:
        return "the dose model is for ages 60 to 79"
    if Need.STRENGTH_FIRST in screening.needs:
        return "the dose model is not for frail patients or those at high risk of falls"
    recovering = screening.needs & {Need.GENTLE_START, Need.THREE_DAYS}
    if recovering or Demand.WALKING in screening.ruled_out:
        return "the dose model is not for those who are in treatment, recovering or off their feet"
    if screening.ceiling is Intensity.LIGHT:
        return "the dose model is not for those who are kept to light exercise"
    return ""


def _within(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)
