"""Predicts a patient's five-year mortality, with its class and the SHAP values behind it."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from core.clinical import vocabulary
from core.clinical.abilities import can_walk
from core.clinical.chart import IN_DOUBT, Chart
from core.clinical.entries import names_for
from core.clinical.step_counts import undercounted
from core.formatting import long_date
from core.lifelog.averages import LEAST_VALID_DAYS, average
from core.lifelog.days import Day
from core.models.risk.inputs import (
    AGE_CAP,
    CLINICAL,
    CLINICAL_NAMES,
    REQUIRED_FIELDS,
    UNMODELLED_CONDITIONS,
    RiskInput,
    pulse_may_be_slowed,
)
from core.models.risk.optional import (
    GAIT,
    ON_CHART,
    OPTIONAL,
    STEPS,
    WEIGHT_LOST,
    OptionalInput,
    recent_values,
    too_old,
)
from core.models.risk.risk_trees import RiskTrees
from core.models.trained import TrainedModel
from core.models.trees import Contribution

MODERATE_FROM, HIGH_FROM = 0.05, 0.15
TREES_FILE, RESAMPLES_FILE, REFERENCE_FILE = "trees.json", "resamples.jsonl", "reference.json"
OBESE = 30
_PULSE = CLINICAL_NAMES.index("resting_hr")
_ON_CHART = frozenset(each.name for each in ON_CHART)
Result = TypeVar("Result")


class RiskClass(StrEnum):
    LOW = "low"
    MODERATE = "moderate"
    HIGH = "high"

    @classmethod
    def of(cls, probability: float) -> "RiskClass":
        """Returns the class that a five-year probability falls in."""
        if probability >= HIGH_FROM:
            return cls.HIGH
        return cls.MODERATE if probability >= MODERATE_FROM else cls.LOW


class Walking(NamedTuple):
    steps: float  # a day
    peak_cadence: float | None  # None from daily totals


@dataclass(frozen=True)
class Risk:
    baseline: float  # log-odds; with the contributions it adds up to the probability's
    contributions: tuple[Contribution, ...]
    interval: tuple[float, float]  # 95%, for the rate among people like this one
    walking: Walking | None
    peers: float | None  # the mean risk of people of this sex and age
    at_least: bool  # older than the model tells apart
    notes: tuple[str, ...]
    model: TrainedModel
    understated: tuple[str, ...] = ()  # those notes that say why the real risk may be higher
    wanted: tuple[OptionalInput, ...] = ()  # the inputs that are absent, most telling first
    walks: bool = True  # otherwise mobility is not something that a plan can change

    @property
    def probability(self) -> float:
        return probability_of(self.baseline + sum(each.value for each in self.contributions))

    @property
    def most_telling(self) -> OptionalInput | None:
        return next(iter(self.wanted), None)

    @property
    def used_steps(self) -> bool:
        return self.walking is not None

    @property
    def findings(self) -> frozenset[str]:
        """The chart's optional inputs that counted."""
        return _ON_CHART.intersection(each.feature for each in self.contributions)

    @property
    def risk_class(self) -> RiskClass:
        return RiskClass.of(self.probability)


@dataclass(frozen=True)
class Unavailable:
    """Why a patient has no risk estimate."""

    why: str
    missing: tuple[str, ...] = ()  # the required inputs that have no answer


def is_lower_bound(chart: Chart) -> bool:
    """Returns whether the risk is "at least" its figure: the model tells no older ages apart."""
    return (chart.age or 0) > AGE_CAP


def probability_of(log_odds: float) -> float:
    """Converts log-odds to a probability."""
    return 1 / (1 + math.exp(-log_odds))


def log_odds_of(probability: float) -> float:
    """Converts a probability to log-odds."""
    return math.log(probability / (1 - probability))


def percent(probability: float) -> str:
    """Formats a probability. It rounds down, so that 4.96% is not 5.0% beside the low class."""
    return "under 0.1%" if probability < 0.001 else f"{math.floor(probability * 1000) / 10:.1f}%"


class _Case(NamedTuple):
    """A chart that the model can use, with its inputs."""

    chart: Chart
    walking: Walking | None
    note: str  # on whether steps were used
    answered: list[float]  # for each of CLINICAL
    usual_pulse: float | None  # if it stands in for the patient's own
    optional: list[float | None]  # for each of OPTIONAL


class Estimate(NamedTuple):
    """A risk without its explanation."""

    probability: float
    used_steps: bool
    findings: frozenset[str]  # the chart's optional inputs that counted


class RiskModel:
    """The main trees, the resampled ones that give the interval, and the peers' risks."""

    def __init__(self, trained: TrainedModel) -> None:
        self.fit = RiskTrees.read(trained.files[TREES_FILE])
        self.resamples = list(map(RiskTrees.read, trained.files[RESAMPLES_FILE].splitlines()))
        self.reference: dict[str, Any] = json.loads(trained.files[REFERENCE_FILE])
        self.trained = trained

    @property
    def uses_steps(self) -> bool:
        return self.fit.steps is not None or STEPS.name in self.fit.terms

    def walking(self, chart: Chart, days: list[Day]) -> tuple[Walking | None, str]:
        """Returns steps and cadence if this model can use them, and a note on whether it can."""
        if not self.uses_steps:
            return None, (
                "Steps were not used: this model's cohort had too few people with steps, or too "
                "few deaths among them, to learn their effect."
            )
        return walking_of(chart, days, needs_cadence=self.fit.steps is not None)

    def assess(self, chart: Chart, recent_days: list[Day]) -> Risk | Unavailable:
        """Returns the risk with its interval, explanation and caveats, or why there is none."""
        return self.assessments([(chart, recent_days)])[0]

    def assessments(self, people: Sequence[tuple[Chart, list[Day]]]) -> list[Risk | Unavailable]:
        """Returns what `assess` does for many charts, each with its recent days."""
        return self._for_each(people, self._risks)

    def estimates(self, people: Sequence[tuple[Chart, list[Day]]]) -> list[Estimate | Unavailable]:
        """Returns the risks alone of many charts, each with its recent days."""
        return self._for_each(people, self._estimates)

    def probability(self, chart: Chart, walking: Walking | None) -> float:
        """Returns the risk alone, for a chart that has every required input."""
        return next(self._estimates([self._case(chart, walking)])).probability

    def _for_each(
        self,
        people: Sequence[tuple[Chart, list[Day]]],
        work: Callable[[list[_Case]], Iterator[Result]],
    ) -> list[Result | Unavailable]:
        """Does the work on all the usable charts at once."""
        cases = [
            lacks_inputs(chart) or self._in_range(self._case(chart, *self.walking(chart, days)))
            for chart, days in people
        ]
        results = work([each for each in cases if isinstance(each, _Case)])
        return [next(results) if isinstance(each, _Case) else each for each in cases]

    def _case(self, chart: Chart, walking: Walking | None, note: str = "") -> _Case:
        answered = [each.read(chart) for each in CLINICAL]
        optional = [*recent_values(chart), *(walking or (None, None))]
        return _Case(chart, walking, note, answered, self._pulse_in_place(chart), optional)

    def _in_range(self, case: _Case) -> _Case | Unavailable:
        for each, value in zip(CLINICAL, case.answered, strict=True):
            low, high = self.reference["ranges"][each.name]
            if not low <= value <= high:
                known = f"{low:g} to {high:g}"
                return Unavailable(
                    f"{each.words(value)} is outside what the model learned from ({known})."
                )
        return case

    def _estimates(self, cases: list[_Case]) -> Iterator[Estimate]:
        for case, margin in zip(cases, self.fit.margin(*_rows(cases)).tolist(), strict=True):
            given = zip(ON_CHART, case.optional, strict=False)
            findings = self.fit.terms.keys() & {e.name for e, value in given if value is not None}
            yield Estimate(probability_of(margin), case.walking is not None, frozenset(findings))

    def _risks(self, cases: list[_Case]) -> Iterator[Risk]:
        rows = _rows(cases)
        baselines, values = self.fit.explain(*rows)
        margins = np.column_stack([each.margin(*rows) for each in self.resamples])
        columns = baselines, 1.96 * margins.std(axis=1, ddof=1), values, np.hstack(rows)
        for case, baseline, reach, *explained in zip(
            cases, *(each.tolist() for each in columns), strict=True
        ):
            chart, contributions = case.chart, _contributions(case, *explained)
            log_odds = baseline + sum(each.value for each in contributions)
            understated = tuple(self._understated(chart, contributions))
            peers = self.reference["peers"][str(chart.patient.sex)]
            yield Risk(
                baseline,
                contributions,
                (probability_of(log_odds - reach), probability_of(log_odds + reach)),
                case.walking,
                peers=peers.get(f"{case.answered[0]:.0f}"),
                at_least=is_lower_bound(chart),
                notes=(case.note, *self._caveats(case, contributions), *understated),
                understated=understated,
                model=self.trained,
                wanted=self._wanted(chart, contributions, probability_of(log_odds)),
                walks=can_walk(chart) is not False,
            )

    def _pulse_in_place(self, chart: Chart) -> float | None:
        """Returns the usual pulse, if the patient's is lower and a medicine may be the reason."""
        usual: float = self.reference.get("usual_pulse", 0)
        is_low = (chart.number("resting_hr") or 0) < usual
        return usual if is_low and pulse_may_be_slowed(chart) else None

    def _wanted(
        self, chart: Chart, contributions: Sequence[Contribution], probability: float
    ) -> tuple[OptionalInput, ...]:
        """Returns the absent inputs, by how far each moves the risk, on average, in this class."""
        rank = list(RiskClass).index(RiskClass.of(probability))
        ruled_out = {each.feature for each in contributions}
        if WEIGHT_LOST.field in chart.answers:
            ruled_out.add(WEIGHT_LOST.name)
        if chart.uses_aid:
            ruled_out.add(STEPS.name)
        if can_walk(chart) is False:
            ruled_out |= {STEPS.name, GAIT.name}
        sizes = {
            each: term.usual_size[rank]
            for each in (*ON_CHART, STEPS)
            if (term := self.fit.terms.get(each.name)) and each.name not in ruled_out
        }
        return tuple(sorted(sizes, key=sizes.__getitem__, reverse=True))

    def _caveats(self, case: _Case, contributions: Sequence[Contribution]) -> Iterator[str]:
        """Yields a sentence for each way in which the result could mislead for this patient."""
        chart = case.chart
        bmi_protects = any(each.feature == "bmi" and each.value < 0 for each in contributions)
        if (chart.bmi or 0) >= OBESE and bmi_protects:
            yield (
                "The model counts this BMI in the patient's favour, but only because illness "
                "causes weight loss. It does not mean that weight protects."
            )
        if undercounted(chart) and any(each.feature == STEPS.name for each in contributions):
            yield "Trackers miss slow steps, so the step count may overstate the risk."
        if usual := case.usual_pulse:
            yield f"A medicine may slow the pulse, so it counts as the usual {usual:.0f} bpm."
        if old := [
            f"{each.label} ({long_date(day)})"
            for each in ON_CHART
            if each.name in self.fit.terms and (day := too_old(each, chart))
        ]:
            yield f"Over a year old, and so not used: {', '.join(old)}."
        if WEIGHT_LOST.field in chart.answers and WEIGHT_LOST.read(chart) is None:
            yield "The greatest weight was not used, as there is no weight to compare it with."

    def _understated(self, chart: Chart, contributions: Sequence[Contribution]) -> Iterator[str]:
        """Yields a sentence for each thing on the chart that the model cannot weigh."""
        if unread := [e.label for e in chart.entries("conditions") if e.state in IN_DOUBT]:
            yield f"The real risk may be higher until these are settled: {'; '.join(unread)}."
        has_egfr = any(each.feature == "egfr" for each in contributions)
        weighed = {"kidney_disease"} if has_egfr else set()
        if unseen := chart.conditions & UNMODELLED_CONDITIONS - weighed:
            names = vocabulary.labels(unseen, names_for("conditions"))
            yield f"The model does not weigh {names}, so the real risk may be higher."
        unweighed = self.reference.get("unweighed", ())
        if has := [each.label for each in CLINICAL if each.name in unweighed and each.read(chart)]:
            yield (
                f"The model learned no effect from its cohort for: {', '.join(has)}. "
                "The real risk may be higher."
            )


def _rows(cases: Sequence[_Case]) -> tuple[np.ndarray, np.ndarray]:
    inputs = np.array([each.answered for each in cases], np.float32)
    inputs[:, _PULSE] = [each.usual_pulse or each.answered[_PULSE] for each in cases]
    return inputs, np.array([each.optional for each in cases], float)


def _contributions(
    case: _Case, values: list[float], given: list[float]
) -> tuple[Contribution, ...]:
    inputs: tuple[RiskInput | OptionalInput, ...] = (*CLINICAL, *OPTIONAL)
    shown = [*case.answered, *given[len(CLINICAL) :]]
    found = [
        Contribution(each.name, each.words(answer), value, number)
        for each, answer, value, number in zip(inputs, shown, values, given, strict=True)
        if not math.isnan(value)
    ]
    if case.usual_pulse:
        found[_PULSE] = replace(found[_PULSE], label=f"{found[_PULSE].label}, perhaps slowed")
    return tuple(found)


def lacks_inputs(chart: Chart) -> Unavailable | None:
    """Returns why there can be no risk, if the patient is too young or an answer is missing.

    A missing value is never guessed.
    """
    if chart.age is not None and chart.age < 20:
        return Unavailable("The model is for adults aged 20 and over.")
    needed = [name for name in REQUIRED_FIELDS if name != "mobility_problem" or not chart.uses_aid]
    if labels := chart.missing(needed):
        missing = tuple(name for name in needed if chart.missing([name]))
        return Unavailable(f"Not recorded by this date: {', '.join(labels).lower()}.", missing)
    return None


def walking_of(
    chart: Chart, days: list[Day], needs_cadence: bool = False
) -> tuple[Walking | None, str]:
    """Returns mean steps, and cadence if it is known, with a note on whether they can be used."""
    if chart.uses_aid:
        return None, "Steps were not used: trackers miss steps taken with a walking aid."
    if needs_cadence:
        days = [day for day in days if day.peak_cadence is not None]
    steps, cadence = (average(days, name, LEAST_VALID_DAYS) for name in Walking._fields)
    if steps is None:
        needed = f"{LEAST_VALID_DAYS} recent valid days{' of minute data' if needs_cadence else ''}"
        return None, f"Steps were not used: that needs {needed}."
    used = "Steps and cadence are means" if cadence else "Steps are the mean"
    walking = Walking(steps.value, cadence.value if cadence else None)
    return walking, f"{used} of {steps.days} valid days."


@cache
def loaded(trained: TrainedModel) -> RiskModel:
    """Returns the risk model in these files, which is built once for each version."""
    return RiskModel(trained)
