"""The risk paper's class, from BMI and resting pulse. It does not predict death."""

from dataclasses import dataclass

from core.clinical.chart import Chart
from core.clinical.patient import ADULT_AGE

UNDERWEIGHT = 18.5


@dataclass(frozen=True)
class Thresholds:
    moderate_bmi: float = 25
    high_bmi: float = 30
    moderate_pulse: float = 75
    high_pulse: float = 85  # high is above this


PAPER = Thresholds()


def bmi_pulse_class(bmi: float, pulse: float, thresholds: Thresholds = PAPER) -> str | None:
    """Returns the risk paper's class, which is the higher of those for BMI and pulse. It is None
    for underweight, which the rule does not cover."""
    if bmi < UNDERWEIGHT:
        return None
    if bmi >= thresholds.high_bmi or pulse > thresholds.high_pulse:
        return "high"
    if bmi >= thresholds.moderate_bmi or pulse >= thresholds.moderate_pulse:
        return "moderate"
    return "low"


def bmi_pulse_class_of(chart: Chart) -> str | None:
    """Returns the patient's class, or None without a BMI and a pulse."""
    bmi, pulse = chart.bmi, chart.number("resting_hr")
    return bmi_pulse_class(bmi, pulse) if bmi and pulse and (chart.age or 0) >= ADULT_AGE else None
