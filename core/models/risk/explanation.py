"""Puts a risk into words: how it compares with peers, what drives it, and what might change it."""

import math
from dataclasses import dataclass, replace

from core.clinical.bmi_pulse import UNDERWEIGHT, bmi_pulse_class_of
from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.home_pressure import HIGH_CLINIC_SYSTOLIC
from core.clinical.limits import Limits
from core.clinical.patient import ADULT_AGE
from core.models.risk.inputs import LOWEST_RISK_AT, SMOKING
from core.models.risk.model import OBESE, Risk, Walking, loaded, percent
from core.models.risk.optional import LABORATORY, OPTIONAL_NAMES, STEPS
from core.models.risk.peers import from_peers, peers_name
from core.models.trees import Contribution
from core.models.waterfall import WaterfallStep, waterfall

_ON_FOOT = frozenset({"mobility_problem", "walking_aid", "gait_speed", "steps", "peak_cadence"})
_CHANGEABLE = _ON_FOOT | {"bmi", "resting_hr", "systolic", "leisure_activity", "grip_kg"}
HISTORY, CAN_CHANGE = "Health and history", "Can be changed"
FEWEST_BARS = 4
_HOW_TO_READ_BARS = (
    "Orange raises the risk and blue lowers it, against what is usual for such a patient. Usual is "
    "not the same as healthy, so a blue reading may still need care. ×2 doubles the odds (SHAP "
    "values)."
)
# Low is under the first, and high is the second or more. Peers may be further out than the patient,
# and the model lets no slower pulse raise the risk, so such a reading can have a blue bar.
_LOW_AND_HIGH = {
    "systolic": (Limits.lowest_systolic, HIGH_CLINIC_SYSTOLIC),
    "bmi": (UNDERWEIGHT, OBESE),
    "resting_hr": (Limits.lowest_pulse, Limits.highest_pulse + 1),
}
# How a factor is named inside a sentence, by input and value, where its label would read badly.
_PHRASES: dict[tuple[str, float], str] = {
    ("smoking", SMOKING.index("never")): "never having smoked",
    ("smoking", SMOKING.index("former")): "past smoking",
    ("smoking", SMOKING.index("current")): "smoking",
    ("walking_aid", 1): "a walking aid",
    ("mobility_problem", 1): "a mobility problem",
    ("copd", 1): "COPD",
}
CLASS_MEANS = "This is general health. The screening decides what exercise is safe."
NOTABLE = math.log(1.1)  # a factor is named from a tenth more or less on the odds


@dataclass(frozen=True)
class WaterfallSection:
    title: str
    steps: list[WaterfallStep]


def in_units(risk: Risk, us_units: bool) -> Risk:
    """Returns the same risk, with its findings named in a clinic's units."""

    def named(factor: Contribution) -> Contribution:
        if (spec := FIELDS.get(factor.feature)) is None or spec.other_unit is None:
            return factor
        return replace(factor, label=f"{spec.label} {spec.describe(factor.given, us_units)}")

    return replace(risk, contributions=tuple(map(named, risk.contributions)))


def probability_text(risk: Risk) -> str:
    """Returns the probability with its 95% interval."""
    low, high = map(percent, risk.interval)
    words = f"{percent(risk.probability)} (95% interval {low} to {high})"
    return f"at least {words}" if risk.at_least else words


def training_population(risk: Risk) -> str:
    """Says whom the model learned from."""
    reference = loaded(risk.model).reference
    if reference.get("recalibrated"):
        return "a US survey, recalibrated to a local cohort"
    return "a local cohort" if reference.get("local") else "a US survey"


def optional_inputs_note(risk: Risk) -> str:
    """Says how many optional inputs were used, and which one more would tell most."""
    count = sum(each.feature in OPTIONAL_NAMES for each in risk.contributions)
    used = f"Optional findings used: {count or 'none'}."
    if (best := risk.most_telling) is None:
        return used
    source = ", from a phone or a tracker" if best is STEPS else ""
    words = f"{used} The one more that would tell most is {_in_sentence(best.label)}{source}."
    today = next((each for each in risk.wanted if each not in (*LABORATORY, STEPS)), best)
    if today is best:
        return words
    return f"{words} Of what you can ask or test today, it is {_in_sentence(today.label)}."


def against_peers(risk: Risk) -> tuple[str, str]:
    """Compares the risk with that of peers. Returns a headline, and the figure behind it."""
    if not risk.peers:
        return "No peers to compare with", "The model saw too few people of this age and sex."
    ratio = risk.probability / risk.peers
    times = "Under 0.1" if ratio < 0.1 else f"{ratio:.1f}"
    age, sex = (each.given for each in risk.contributions[:2])
    average = f"{peers_name(sex, age)} average {percent(risk.peers)}."
    return f"{times} times the risk of peers", average


def can_change(factor: Contribution, risk: Risk) -> bool:
    """Returns whether exercise or a habit could change a factor, for this patient."""
    if factor.feature in _ON_FOOT and not risk.walks:
        return False
    # A low weight or pressure points to illness, which exercise does not address.
    if factor.given < LOWEST_RISK_AT.get(factor.feature, 0):
        return False
    if factor.feature == "smoking":
        return factor.given == SMOKING.index("current")
    return factor.feature in _CHANGEABLE


def _without_reassurance(factor: Contribution) -> Contribution:
    """Marks a reading that lowers the risk although it is outside its limits."""
    low, high = _LOW_AND_HIGH.get(factor.feature, (-math.inf, math.inf))
    if factor.value > 0 or low <= factor.given < high:
        return factor
    return replace(
        factor, label=f"{factor.label} (still {'low' if factor.given < low else 'high'})"
    )


def _split(risk: Risk) -> tuple[list[Contribution], list[Contribution]]:
    """Returns the factors of health and history, and those that can be changed, largest first."""
    factors = map(_without_reassurance, from_peers(risk).contributions)
    ranked = sorted(factors, key=lambda each: -abs(each.value))
    changeable = [each for each in ranked if can_change(each, risk)]
    return [each for each in ranked if each not in changeable], changeable


def waterfall_sections(risk: Risk) -> list[WaterfallSection]:
    """Returns a waterfall from peers' log-odds to the patient's, with what can change last.

    Every notable factor has a bar, however many there are.
    """

    def steps(start: float, factors: list[Contribution]) -> list[WaterfallStep]:
        notable = sum(abs(each.value) >= NOTABLE for each in factors)
        return waterfall(start, factors, max(notable + 1, FEWEST_BARS))

    history, changeable = _split(risk)
    first = steps(from_peers(risk).start, history)
    second = steps(first[-1].end, changeable)
    return [WaterfallSection(HISTORY, first), WaterfallSection(CAN_CHANGE, second)]


def how_to_read_bars(risk: Risk) -> str:
    """Returns the caption of the waterfall."""
    aided = any(each.feature == "walking_aid" and each.given for each in risk.contributions)
    return _HOW_TO_READ_BARS + (" An aid only marks a risk: keep it." if aided else "")


def main_factors(risk: Risk) -> str:
    """Names the strongest factors of history in one sentence, and changeable ones in another."""
    nothing = "no diagnosis or result stands out", "nothing stands out"
    history, changeable = map(_strongest, _split(risk), nothing)
    return f"Beside people of this age and sex, {history}. Of what can be changed, {changeable}."


def _strongest(ranked: list[Contribution], nothing: str) -> str:
    """Names up to two factors that raise the risk, and two that lower it."""
    higher = " and ".join([_phrase(each) for each in ranked if each.value >= NOTABLE][:2])
    lower = " and ".join([_phrase(each) for each in ranked if each.value <= -NOTABLE][:2])
    if not lower:
        return f"the risk is higher with {higher}" if higher else nothing
    opening = f"the risk is higher with {higher}; it" if higher else "the risk"
    return f"{opening} is lower with {lower}"


def _phrase(factor: Contribution) -> str:
    phrase = _PHRASES.get((factor.feature, factor.given), _in_sentence(factor.label))
    # "Lower with fair self-rated health" is true only against what was expected of this patient.
    if factor.feature in OPTIONAL_NAMES:
        return f"{phrase} ({'worse' if factor.value > 0 else 'better'} than expected)"
    return phrase


def _in_sentence(label: str) -> str:
    """Lowers a label's first letter, unless it begins with an abbreviation."""
    return label[0].lower() + label[1:] if label[1].islower() or label[1] == " " else label


def what_if(risk: Risk, chart: Chart, steps: float | None, smoking: str) -> str:
    """States the risk of people who differ only in steps and smoking, as an association."""
    walking = Walking(steps, risk.walking.peak_cadence) if risk.walking and steps else risk.walking
    changed = replace(chart, answers={**chart.answers, "smoking": smoking})
    other = loaded(risk.model).probability(changed, walking)
    return (
        f"Otherwise similar people had a risk of {percent(other)}, against "
        f"{percent(risk.probability)}. That is an association: making the change may do less."
    )


def bmi_pulse_note(chart: Chart) -> str:
    """States the class that the published BMI and pulse rule gives, or "" if it cannot be used."""
    bmi, pulse = chart.bmi, chart.number("resting_hr")
    if bmi is None or pulse is None or (chart.age or 0) < ADULT_AGE:
        return ""
    found = bmi_pulse_class_of(chart) or "none, as underweight is outside the rule"
    return f"BMI and pulse class: {found}. That published rule does not predict death."
