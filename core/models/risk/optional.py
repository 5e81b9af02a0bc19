"""Declares the risk model's optional inputs, and reads those that are recent from a chart."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from core.clinical.chart import Chart
from core.clinical.fields import FIELDS, SELF_RATED_HEALTH
from core.clinical.mobility import gait_speed

LASTS_DAYS = 365  # a working limit: the questions themselves ask about the past year
HEALTH = tuple(SELF_RATED_HEALTH)


@dataclass(frozen=True)
class OptionalInput:
    name: str
    label: str
    direction: int  # 1: more never lowers the risk; -1: less never does
    words: Callable[[float], str]
    field: str = ""  # the question that gives it; empty if a wearable does
    read: Callable[[Chart], float | None] = lambda _: None


def _number(name: str, direction: int) -> OptionalInput:
    spec = FIELDS[name]
    return OptionalInput(
        name,
        spec.label,
        direction,
        lambda value: f"{spec.label} {spec.describe(value)}",
        name,
        lambda chart: chart.number(name),
    )


def _yes_no(name: str, direction: int) -> OptionalInput:
    label = FIELDS[name].label
    return OptionalInput(
        name,
        label,
        direction,
        lambda yes: label if yes else f"No {label.lower()}",
        name,
        lambda chart: chart.number(name),
    )


def _health(chart: Chart) -> float | None:
    answer = chart.answers.get("self_rated_health")
    return None if answer is None else HEALTH.index(str(answer))


def _percent_of_weight_lost(chart: Chart) -> float | None:
    greatest, now = chart.number("greatest_weight_kg"), chart.number("weight_kg")
    if now is None and chart.bmi and (height := chart.number("height_cm")):
        now = chart.bmi * (height / 100) ** 2
    return max(100 * (1 - now / greatest), 0) if greatest and now else None


WEIGHT_LOST = OptionalInput(
    "weight_lost",
    "Greatest weight",
    1,
    "{:.0f}% below greatest weight".format,
    "greatest_weight_kg",
    _percent_of_weight_lost,
)
ANSWERS = (
    OptionalInput(
        "self_rated_health",
        "Self-rated health",
        1,
        lambda code: f"{SELF_RATED_HEALTH[HEALTH[int(code)]]} self-rated health",
        "self_rated_health",
        _health,
    ),
    _yes_no("unintended_weight_loss", 1),
    WEIGHT_LOST,
    _number("medicine_count", 1),
    _number("hospital_stays", 1),
    _yes_no("leisure_activity", -1),
)
LABORATORY = (
    _number("egfr", -1),
    _number("urine_acr_mg_g", 1),
    _number("albumin_g_dl", -1),
    _number("haemoglobin_g_dl", -1),
    _number("rdw_pct", 1),
)
GAIT = OptionalInput(
    "gait_speed", "Gait speed", -1, "Gait speed {:.2f} m/s".format, "walk_4m_s", gait_speed
)
STEPS = OptionalInput("steps", "Daily steps", -1, "{:,.0f} steps a day".format)
CADENCE = OptionalInput("peak_cadence", "Peak cadence", -1, "Peak cadence {:.0f} steps/min".format)
ON_CHART = (*ANSWERS, *LABORATORY, _number("grip_kg", -1), GAIT)
OPTIONAL = (*ON_CHART, STEPS, CADENCE)
OPTIONAL_NAMES = [each.name for each in OPTIONAL]


def too_old(each: OptionalInput, chart: Chart) -> date | None:
    """Returns the date of an answer that no longer counts, or else None."""
    # A greatest weight stays true. What ages is the weight that it is compared with.
    day = chart.dates.get("weight_kg" if each is WEIGHT_LOST else each.field)
    is_old = day and (chart.as_of - day).days > LASTS_DAYS and each.read(chart) is not None
    return day if is_old else None


def recent_values(chart: Chart) -> list[float | None]:
    """Returns the value of each of ON_CHART, or None if it is absent or too old."""
    values = [each.read(chart) for each in ON_CHART]
    return [
        None if value is None or too_old(each, chart) else value
        for each, value in zip(ON_CHART, values, strict=True)
    ]
