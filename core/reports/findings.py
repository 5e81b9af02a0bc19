"""States a patient's findings, in the same words for the visit note, the letters and the summary.

What was not asked is said to be so, and an answer from an earlier day carries its date.
"""

from collections.abc import Iterable
from typing import NamedTuple

from core.clinical import acute_symptoms, frailty, stances, vocabulary
from core.clinical.bounded_results import open_end
from core.clinical.chart import CLEARANCE_TERMS, Chart
from core.clinical.decline import declines
from core.clinical.fall_dangers import unassessed
from core.clinical.fall_log import Feature
from core.clinical.fields import FIELDS, AnswerKind
from core.clinical.limits import Limits
from core.clinical.screening import Screening
from core.clinical.totals import TOTAL_FIELDS
from core.formatting import long_date
from core.reports import function, home_readings

NOT_ASKED = "not asked"
_VITALS = ("resting_hr", "spo2", "glucose_mmol_l", "weight_kg")
_RESULTS = ("egfr", "urine_acr_mg_g", "albumin_g_dl", "haemoglobin_g_dl", "rdw_pct", "platelets")
_FALLS = (
    *("fall_injury", "fall_could_not_rise", "fall_blackout", "fall_head_knock", "fall_long_lie"),
    *("unsteady", "fear_of_falling"),
)
_OF_SYMPTOMS = {
    acute_symptoms.NOW: ("not happening when we asked", "happening when we asked"),
    acute_symptoms.WORSE: ("long-standing and unchanged", "new or worse"),
}
_LIMITS = ("can_stand", "can_walk", "restrictions", "max_minutes", *TOTAL_FIELDS)


class FindingLine(NamedTuple):
    label: str
    words: str

    def __str__(self) -> str:
        return f"{self.label}: {self.words.removesuffix('.')}."


def findings(
    chart: Chart, screening: Screening, us_units: bool, habit: bool = True
) -> list[FindingLine]:
    """Returns the vital signs, symptoms, conditions, medicines, aid, falls and frailty.

    `habit` says whether to give the answer about regular exercise.
    """

    def given(*names: str) -> str:
        return "; ".join(_given(chart, names, us_units))

    def answer(name: str) -> str:
        return _answer(chart, name, us_units) if name in chart.answers else NOT_ASKED

    details = (name for each in chart.records for name in (each.grade_field, each.date_field))
    lines = (
        FindingLine("Blood pressure", _pressures(chart)),
        FindingLine("Other measurements", given(*_VITALS)),
        FindingLine("Test results", given(*_RESULTS)),
        FindingLine("Change in weight", _weight_change(chart, us_units)),
        FindingLine("Fluid", given("rapid_weight_gain")),
        *home_findings(chart, us_units),
        FindingLine("Warning symptoms", _symptoms(chart)),
        FindingLine("Head injury", _head_injury(chart)),
        FindingLine("Contraindications", answer("contraindications")),
        FindingLine("Pain", given("pain_score", "pain_lasting", "fall_pain")),
        FindingLine("Conditions", answer("conditions")),
        FindingLine("Details", given("cardiac_event_date", *filter(None, details))),
        FindingLine("Medicines", answer("medications")),
        FindingLine("Regular exerciser", answer("regular_exerciser") if habit else ""),
        FindingLine("Walking aid", _aid(chart)),
        FindingLine("Abilities and limits", given(*_LIMITS)),
        FindingLine("Falls", "; ".join(filter(None, [falls(chart), given(*_FALLS)]))),
        FindingLine(
            "Risk of falls", f"{screening.falls.tier or 'not known'} ({screening.falls.why})"
        ),
        FindingLine("Frailty", _frailty(chart)),
        FindingLine("Clearance", given("clearance_date", *CLEARANCE_TERMS)),
    )
    return [each for each in lines if each.words]


def home_findings(chart: Chart, us_units: bool) -> list[FindingLine]:
    """Returns the home blood pressure and weight, where the patient has brought any."""
    lines = (
        FindingLine("Home blood pressure", home_readings.pressure_words(chart)),
        FindingLine("Home weight", home_readings.weight_words(chart, us_units)),
    )
    return [each for each in lines if each.words]


def trends_done(chart: Chart, us_units: bool) -> list[function.Trend]:
    """Returns the trend of each test that has a result."""
    every = (function.trend(chart, test, us_units) for test in (*function.TESTS, "five_rises_s"))
    return [each for each in every if each.results]


def decline(chart: Chart) -> list[FindingLine]:
    """Returns a line of the tests that have meaningfully worsened, if any has."""
    worse = "; ".join(map(str, declines(chart)))
    return [FindingLine("Decline", worse)] if worse else []


def balance_change(chart: Chart) -> list[FindingLine]:
    """Returns a line of the stances that were repeated today, each against its last result."""
    found, worse = [], {each.test for each in declines(chart)}
    for name in stances.ORDER:
        held = list(chart.series(name).items())[-2:]
        if len(held) == 2 and held[1][0] == chart.as_of:
            (then, old), (_, new) = held
            change = "unchanged" if new == old else f"from {old:g} to {new:g} s"
            verdict = ", which is worse" if name in worse else ""
            found.append(f"{FIELDS[name].label.lower()} {change} since {long_date(then)}{verdict}")
    return [FindingLine("Balance", "; ".join(found))] if found else []


def tests(chart: Chart, us_units: bool) -> list[FindingLine]:
    """Returns the latest result of each test that was done, beside its norm."""
    lines = []
    for each in trends_done(chart, us_units):
        latest, norm = each.results[-1], each.norm
        words = latest.words.lower()
        if latest.on != chart.as_of:
            words += f" on {long_date(latest.on)}"
        if norm:
            limit = norm.words.lower().replace(":", "")
            words += f" ({limit}: {'met' if norm.met else 'not met'})"
        lines.append(FindingLine(each.label, words))
    if held := "; ".join(_given(chart, stances.ORDER, us_units)):
        lines.append(FindingLine("Balance", held))
    return lines or [FindingLine("Physical tests", "none recorded")]


def _dated(chart: Chart, name: str, words: str) -> str:
    on = chart.dates[name]
    return words if on == chart.as_of else f"{words} ({long_date(on)})"


def _answer(chart: Chart, name: str, us_units: bool) -> str:
    answer = chart.answers[name]
    words = FIELDS[name].describe(answer, us_units).replace(" %", "%")
    words += open_end(name, chart.number(name))
    return words if chart.day(name) else _dated(chart, name, words)


def _symptoms(chart: Chart) -> str:
    """A bare "none" would seem to rule out symptoms that the list does not have."""
    if "symptoms" not in chart.answers:
        return NOT_ASKED
    if chart.items("symptoms"):
        said = [
            words[answer]
            for name, words in _OF_SYMPTOMS.items()
            if (answer := acute_symptoms.answer(chart, name)) is not None
        ]
        return "; ".join([_answer(chart, "symptoms", False), *said])
    return _dated(chart, "symptoms", "none on our heart and circulation checklist")


def _head_injury(chart: Chart) -> str:
    """A knock counts until a doctor has seen the patient, and in any case for the usual week."""
    if not any(unassessed(chart, Feature.HEAD_KNOCK, Limits().recent_fall_days)):
        return ""
    return "not ruled out. Our screening does not ask about headache, vomiting or confusion"


def _given(chart: Chart, names: Iterable[str], us_units: bool) -> list[str]:
    """Returns each of these questions that was answered, with its answer."""
    found = []
    for name in filter(chart.answers.__contains__, dict.fromkeys(names)):
        question = vocabulary.running_text([FIELDS[name].label])
        colon = ":" if chart.number(name) is None or FIELDS[name].kind is AnswerKind.YES_NO else ""
        found.append(f"{question}{colon} {_answer(chart, name, us_units)}")
    return found


def _weight_change(chart: Chart, us_units: bool) -> str:
    weights, spec = list(chart.series("weight_kg").items())[-2:], FIELDS["weight_kg"]
    if len(weights) < 2 or weights[0][1] == weights[1][1]:
        return ""
    (then, old), (on, new) = weights
    was = f"{spec.describe(old, us_units)} on {long_date(then)}"
    now = f"{spec.describe(new, us_units)} on {long_date(on)}"
    size = f"{'up' if new > old else 'down'} {spec.describe(abs(new - old), us_units)}"
    return f"{size}, from {was} to {now}"


def _pressures(chart: Chart) -> str:
    found = []
    for posture in ("", "lying_", "standing_"):
        top, bottom = names = f"{posture}systolic", f"{posture}diastolic"
        if top in chart.answers and chart.dates[top] == chart.dates.get(bottom):
            words = f"{posture.rstrip('_')} {chart.number(top):g}/{chart.number(bottom):g} mmHg"
            found.append(_dated(chart, top, words.strip()))
        else:
            found += _given(chart, names, False)
    if chart.pressure_falls_on_standing:
        found.append("postural hypotension on this reading")
    found += _given(chart, ["standing_symptoms"], False)
    return "; ".join(found) or "not measured"


def _aid(chart: Chart) -> str:
    if chart.uses_aid and "aid" in chart.answers:
        return _answer(chart, "aid", False)
    if "walking_aid" not in chart.answers:
        return NOT_ASKED
    return _dated(chart, "walking_aid", "yes, kind not recorded" if chart.uses_aid else "none")


def falls(chart: Chart) -> str:
    """Says how often the patient fell in the past year, and gives each fall that was logged."""
    if "falls_last_year" in chart.answers:
        count = _dated(chart, "falls_last_year", f"{chart.falls or 'none'} in the past year")
    else:
        count = f"at least {chart.falls} in the past year" if chart.falls else NOT_ASKED
    return "; ".join([count, *(f"fell on {each.in_words}" for each in chart.logged_falls)])


def frailty_words(chart: Chart) -> tuple[str, str]:
    """Returns the stage of frailty, and the criteria behind it, which are "" if none is known."""
    fried = frailty.fried(chart)
    criteria = [
        f"{name}: {', '.join(each.label for each in found)}"
        for name, found in (("Fried criteria met", fried.met), ("not known", fried.unknown))
        if found
    ]
    stage = fried.stage
    if frailty.is_frail(chart) and not fried.frail:
        stage = "frail, by diagnosis" if chart.has("frailty") else "frail, by the SPPB"
    elif len(fried.unknown) == len(frailty.Criterion):
        return "not assessed", ""
    return stage, "; ".join(criteria) or "no Fried criterion met"


def _frailty(chart: Chart) -> str:
    stage, criteria = frailty_words(chart)
    return f"{stage} ({criteria})" if criteria else stage
