"""A risk in a clinician's words: against peers, what drives it, and what might go with change."""

import math
from dataclasses import dataclass, replace

from core.clinical.bmi_pulse import bmi_pulse_class_of
from core.clinical.chart import Chart
from core.clinical.patient import ADULT_AGE
from core.models.risk.inputs import AGE_CAP
from core.models.risk.model import Risk, Walking, loaded, percent
from core.models.trees import Contribution
from core.models.waterfall import Step, waterfall

CHANGEABLE = frozenset({"smoking", "bmi", "resting_hr", "systolic", "steps", "peak_cadence"})
FIXED, CAN_CHANGE = "Cannot be changed", "Can be changed"
MOST_FIXED = 5
_PHRASES = {
    "Male": "being male",
    "Female": "being female",
    "Never smoked": "never having smoked",
    "Former smoker": "past smoking",
    "Current smoker": "smoking",
    "Walking aid": "a walking aid",
    "Mobility problem": "a mobility problem",
    "COPD": "COPD",
}
NOTABLE = math.log(1.1)  # a factor is named from a tenth more or less on the odds


@dataclass(frozen=True)
class Part:
    title: str
    steps: list[Step]


def chance(risk: Risk) -> str:
    low, high = map(percent, risk.interval)
    return (
        f"{'at least ' * risk.at_least}{percent(risk.probability)} (95% interval {low} to {high})"
    )


def source(risk: Risk) -> str:
    """Whom the model learned from."""
    return "a local cohort" if loaded(risk.model).reference.get("local") else "a US survey"


def against_peers(risk: Risk, chart: Chart) -> tuple[str, str]:
    """A headline, and the figure behind it."""
    if not risk.peers:
        return "No peers to compare with", "The model saw too few people of this age and sex."
    ratio = risk.probability / risk.peers
    times = "Under 0.1" if ratio < 0.1 else f"{ratio:.1f}"
    who = (
        f"{'Women' if chart.patient.sex == 'female' else 'Men'} of "
        f"{chart.age if (chart.age or 0) < AGE_CAP else f'{AGE_CAP} and over'}"
    )
    return f"{times} times the risk of peers", f"{who} average {percent(risk.peers)}."


def _can_change(factor: Contribution) -> bool:
    return factor.feature in CHANGEABLE and factor.label != "Former smoker"


def parts(risk: Risk) -> list[Part]:
    """One waterfall in two parts, which ends at the patient's log-odds."""
    fixed = waterfall(
        risk.baseline, [c for c in risk.contributions if not _can_change(c)], MOST_FIXED
    )
    changeable = [each for each in risk.contributions if _can_change(each)]
    return [
        Part(FIXED, fixed),
        Part(CAN_CHANGE, waterfall(fixed[-1].end, changeable, len(changeable))),
    ]


def in_two_sentences(risk: Risk) -> str:
    def named(changeable: bool, sign: int) -> str:
        found = [
            c
            for c in risk.contributions
            if _can_change(c) == changeable and sign * c.value >= NOTABLE
        ]
        labels = [c.label for c in sorted(found, key=lambda each: -abs(each.value))[:2]]
        return " and ".join(
            _PHRASES.get(each) or each[0].lower() + each[1:] for each in labels
        ).replace("bMI", "BMI")

    def sentence(opening: str, changeable: bool) -> str:
        higher, lower = named(changeable, 1), named(changeable, -1)
        clauses = [f"the risk is higher with {higher}"] * bool(higher)
        clauses += [f"{'it' if higher else 'the risk'} is lower with {lower}"] * bool(lower)
        return f"{opening}, {'; '.join(clauses) or 'nothing stands out'}."

    return f"{sentence('Of what cannot be changed', False)} {sentence('Of what can', True)}"


def what_if(risk: Risk, chart: Chart, steps: float | None, smoking: str) -> str:
    """Others who differ in just these ways. It is an association, not a promise."""
    walking = Walking(steps, risk.walking.peak_cadence) if risk.walking and steps else risk.walking
    other = loaded(risk.model).probability(
        replace(chart, answers={**chart.answers, "smoking": smoking}), walking
    )
    return (
        f"Otherwise similar people had a risk of {percent(other)}, against "
        f"{percent(risk.probability)}. "
        "That is an association: making the change may do less."
    )


def papers_class(chart: Chart) -> str:
    bmi, pulse = chart.bmi, chart.number("resting_hr")
    if bmi is None or pulse is None or (chart.age or 0) < ADULT_AGE:
        return ""
    found = bmi_pulse_class_of(chart) or "none, as underweight is outside the rule"
    return f"BMI and pulse class: {found}. That published rule does not predict death."
