"""Declares the risk model's inputs: how each is read from a chart, and which way it may push."""

from collections.abc import Callable
from dataclasses import dataclass

from core.clinical.abilities import can_walk
from core.clinical.chart import Chart, once_for_each_chart
from core.clinical.entries import State
from core.clinical.fields import FIELDS
from core.clinical.medicines import Effect

REQUIRED_FIELDS = (
    *("age", "sex", "bmi", "resting_hr", "systolic"),
    *("smoking", "conditions", "walking_aid", "mobility_problem"),
)
AGE_CAP = 80  # the survey records everyone older as 80
SMOKING = ("never", "former", "current")
# Risk may only rise on each side of these, which are where overweight and raised pressure begin.
# Left free, the trees learn that obesity protects, because illness causes weight loss.
LOWEST_RISK_AT = {"bmi": 25, "systolic": 120}


@dataclass(frozen=True)
class RiskInput:
    name: str
    label: str
    read: Callable[[Chart], float]
    words: Callable[[float], str]
    direction: int = 1  # 1: more never lowers the risk; 0: it is in LOWEST_RISK_AT
    flag: bool = False


def _number(name: str, direction: int) -> RiskInput:
    spec = FIELDS[name]
    return RiskInput(
        name,
        spec.label,
        lambda chart: (chart.bmi if name == "bmi" else chart.number(name)) or 0,
        lambda value: f"{spec.label} {spec.describe(value)}",
        direction,
    )


def _flag(name: str, words: str, read: Callable[[Chart], bool]) -> RiskInput:
    absent = f"No {words if words.isupper() else words.lower()}"
    return RiskInput(name, words, read, lambda value: words if value else absent, flag=True)


def _condition(name: str, words: str, *others: str) -> RiskInput:
    return _flag(name, words, lambda chart: not _named(chart).isdisjoint((name, *others)))


@once_for_each_chart
def _named(chart: Chart) -> frozenset[str]:
    """Returns the diagnoses, with those in entries that were only partly understood."""
    unread = (each.keys for each in chart.entries("conditions") if each.state is State.UNRECOGNISED)
    return chart.diagnoses.union(*unread)


def pulse_may_be_slowed(chart: Chart) -> bool:
    """Returns whether a medicine slows the pulse, or is not recognised and so might."""
    unknown = any(each.is_open for each in chart.entries("medications"))
    return unknown or chart.takes(Effect.RATE_LIMITING)


CLINICAL = (
    RiskInput(
        "age",
        "Age",
        lambda chart: min(chart.age or 0, AGE_CAP),
        lambda age: f"Age {age:.0f} years" if age < AGE_CAP else f"Age {AGE_CAP} or over",
    ),
    RiskInput(
        "sex",
        "Sex",
        lambda chart: chart.patient.sex == "male",
        lambda male: "Male" if male else "Female",
    ),
    _number("bmi", 0),
    _number("resting_hr", 1),
    _number("systolic", 0),
    RiskInput(
        "smoking",
        "Smoking",
        lambda chart: SMOKING.index(str(chart.answers["smoking"])),
        lambda code: ("Never smoked", "Former smoker", "Current smoker")[int(code)],
    ),
    _condition("diabetes", "Diabetes"),
    _condition("hypertension", "Hypertension"),
    _condition("heart_failure", "Heart failure"),
    _condition("coronary_disease", "Coronary disease", "angina", "heart_attack"),
    _condition("stroke", "Stroke"),
    _condition("copd", "COPD"),
    _condition("cancer", "Cancer"),
    _flag("walking_aid", "Walking aid", lambda chart: chart.uses_aid),
    # The survey counts a walking aid as a mobility problem.
    _flag(
        "mobility_problem",
        "Mobility problem",
        lambda chart: chart.says("mobility_problem") or chart.uses_aid or can_walk(chart) is False,
    ),
)
CLINICAL_NAMES = [each.name for each in CLINICAL]
# Conditions that a chart can list and the model cannot weigh.
UNMODELLED_CONDITIONS = frozenset(
    {
        "kidney_disease",
        "atrial_fibrillation",
        "peripheral_artery_disease",
        "dementia",
        "defibrillator",
        "parkinsons",
        "aortic_stenosis",
        "aortic_aneurysm",
        "home_oxygen",
        "bone_metastases",
        "metastatic_cancer",
    }
)
