"""Predicts a patient's five-year mortality, with its class and the SHAP values behind it."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from core.clinical import vocabulary
from core.clinical.chart import Chart
from core.clinical.entries import names_for
from core.lifelog.averages import LEAST_VALID_DAYS, average
from core.lifelog.days import Day
from core.models.risk.inputs import AGE_CAP, CLINICAL, REQUIRED_FIELDS, UNMODELLED_CONDITIONS
from core.models.trained import TrainedModel
from core.models.trees import Contribution, Trees

MODERATE_FROM, HIGH_FROM = 0.05, 0.15
TREES_FILE, RESAMPLES_FILE, REFERENCE_FILE = "trees.json", "resamples.jsonl", "reference.json"
OBESE = 30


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
    peak_cadence: float


@dataclass(frozen=True)
class Risk:
    baseline: float  # log-odds; with the contributions it adds up to the probability's
    contributions: tuple[Contribution, ...]
    interval: tuple[float, float]  # 95%, for the rate among people like this one
    walking: Walking | None
    peers: float | None  # the mean risk of the training people of this sex and age
    at_least: bool  # older than the model tells apart
    notes: tuple[str, ...]
    model: TrainedModel

    @property
    def probability(self) -> float:
        return probability_of(self.baseline + sum(each.value for each in self.contributions))

    @property
    def used_steps(self) -> bool:
        return self.walking is not None

    @property
    def risk_class(self) -> RiskClass:
        return RiskClass.of(self.probability)


@dataclass(frozen=True)
class Unavailable:
    """Why a patient has no risk estimate."""

    why: str
    needs_answers: bool = False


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


@dataclass(frozen=True)
class RiskTrees:
    """Clinical trees give the log-odds. With steps, these are scaled and more trees are added."""

    clinical: Trees
    scale: float
    steps: Trees | None  # None if too few people with steps died

    def margin(self, inputs: np.ndarray, walking: np.ndarray | None = None) -> np.ndarray:
        """Returns each row's log-odds, using `walking` if the model has trees for steps."""
        clinical = self.clinical.margin(inputs)
        if walking is None or self.steps is None:
            return clinical
        return clinical * self.scale + self.steps.margin(walking)

    @classmethod
    def read(cls, stored: bytes) -> "RiskTrees":
        """Reads one line of JSON: the clinical trees, their scale, and the trees for steps."""
        clinical, scale, steps = json.loads(stored)
        steps = steps and Trees(json.dumps(steps).encode())
        return cls(Trees(json.dumps(clinical).encode()), scale, steps)


class RiskModel:
    """The main trees, the resampled ones that give the interval, and the peers' risks."""

    def __init__(self, trained: TrainedModel) -> None:
        self.fit = RiskTrees.read(trained.files[TREES_FILE])
        self.resamples = list(map(RiskTrees.read, trained.files[RESAMPLES_FILE].splitlines()))
        self.reference: dict[str, Any] = json.loads(trained.files[REFERENCE_FILE])
        self.trained = trained

    def preload(self) -> None:
        """Hands every tree to XGBoost, to spare the first assessment the wait."""
        for fit in (self.fit, *self.resamples):
            for trees in filter(None, (fit.clinical, fit.steps)):
                trees.booster()

    def why_unavailable(self, chart: Chart) -> Unavailable | None:
        """Returns why the model cannot be used, if an input is missing or out of its range."""
        if lacking := lacks_inputs(chart):
            return lacking
        for each in CLINICAL:
            low, high = self.reference["ranges"][each.name]
            if not low <= (value := each.read(chart)) <= high:
                known = f"{low:g} to {high:g}"
                return Unavailable(
                    f"{each.words(value)} is outside what the model learned from ({known})."
                )
        return None

    def walking(self, chart: Chart, days: list[Day]) -> tuple[Walking | None, str]:
        """Returns steps and cadence if this model can use them, and a note on whether it can."""
        if self.fit.steps is None:
            return None, (
                "Steps were not used: this model's cohort had too few people with steps, or too "
                "few deaths among them, to learn their effect."
            )
        return walking_of(chart, days)

    def probability(self, chart: Chart, walking: Walking | None) -> float:
        """Returns the risk alone, for a chart that has passed `why_unavailable`."""
        return probability_of(self.fit.margin(*_rows(chart, walking))[0])

    def probabilities(self, people: Sequence[tuple[Chart, list[Day]]]) -> list[float | None]:
        """Returns the risks of many charts, each with its recent days. None is for unavailable."""
        found: list[float | None] = [None] * len(people)
        rows = {
            at: _rows(chart, self.walking(chart, days)[0])
            for at, (chart, days) in enumerate(people)
            if not self.why_unavailable(chart)
        }
        for with_steps in (False, True):
            if own := {at: row for at, row in rows.items() if (row[1] is not None) == with_steps}:
                inputs, steps = zip(*own.values(), strict=True)
                margins = self.fit.margin(
                    np.vstack(inputs), np.vstack(steps) if with_steps else None
                )
                for at, margin in zip(own, margins, strict=True):
                    found[at] = probability_of(margin)
        return found

    def assess(self, chart: Chart, recent_days: list[Day]) -> Risk | Unavailable:
        """Returns the risk with its interval, explanation and caveats, or why there is none."""
        if declined := self.why_unavailable(chart):
            return declined
        walking, note = self.walking(chart, recent_days)
        baseline, contributions = self._explain(chart, walking)
        log_odds = baseline + sum(each.value for each in contributions)
        rows = _rows(chart, walking)
        reach = 1.96 * float(np.std([each.margin(*rows)[0] for each in self.resamples], ddof=1))
        return Risk(
            baseline,
            contributions,
            (probability_of(log_odds - reach), probability_of(log_odds + reach)),
            walking,
            peers=self.reference["peers"][str(chart.patient.sex)].get(f"{rows[0][0, 0]:.0f}"),
            at_least=is_lower_bound(chart),
            notes=(note, *self._caveats(chart, contributions)),
            model=self.trained,
        )

    def _caveats(self, chart: Chart, contributions: Sequence[Contribution]) -> Iterator[str]:
        """Yields a sentence for each way in which the result could mislead for this patient."""
        bmi_protects = any(each.feature == "bmi" and each.value < 0 for each in contributions)
        if (chart.bmi or 0) >= OBESE and bmi_protects:
            yield "Illness causes weight loss, so the BMI bar does not mean that weight protects."
        if unseen := chart.conditions & UNMODELLED_CONDITIONS:
            names = vocabulary.labels(unseen, names_for("conditions"))
            yield f"The model does not weigh {names}, so the real risk may be higher."
        unweighed = self.reference.get("unweighed", ())
        if has := [each.label for each in CLINICAL if each.name in unweighed and each.read(chart)]:
            yield (
                f"The model learned no effect from its cohort for: {', '.join(has)}. "
                "The real risk may be higher."
            )

    def _explain(
        self, chart: Chart, walking: Walking | None
    ) -> tuple[float, tuple[Contribution, ...]]:
        inputs, steps = _rows(chart, walking)
        baseline, (values,) = self.fit.clinical.shap_values(inputs)
        row = inputs[0].tolist()
        found = [
            Contribution(each.name, each.words(given), value, given)
            for each, given, value in zip(CLINICAL, row, values.tolist(), strict=True)
        ]
        if walking is None or steps is None or self.fit.steps is None:
            return float(baseline), tuple(found)
        step_baseline, (shares,) = self.fit.steps.shap_values(steps)
        cadence = f"Peak cadence {walking.peak_cadence:.0f} steps/min"
        return float(baseline * self.fit.scale + step_baseline), (
            *(replace(each, value=each.value * self.fit.scale) for each in found),
            Contribution("steps", f"{walking.steps:,.0f} steps a day", float(shares[0])),
            Contribution("peak_cadence", cadence, float(shares[1])),
        )


def _rows(chart: Chart, walking: Walking | None) -> tuple[np.ndarray, np.ndarray | None]:
    inputs = np.array([[each.read(chart) for each in CLINICAL]], np.float32)
    return inputs, None if walking is None else np.array([walking], np.float32)


def lacks_inputs(chart: Chart) -> Unavailable | None:
    """Returns why there can be no risk, if the patient is too young or an answer is missing.

    A missing value is never guessed.
    """
    if chart.age is not None and chart.age < 20:
        return Unavailable("The model is for adults aged 20 and over.")
    needed = [name for name in REQUIRED_FIELDS if name != "mobility_problem" or not chart.uses_aid]
    if missing := chart.missing(needed):
        return Unavailable(f"Not recorded by this date: {', '.join(missing).lower()}.", True)
    return None


def walking_of(chart: Chart, days: list[Day]) -> tuple[Walking | None, str]:
    """Returns mean steps and cadence if they can be trusted, and a note on whether they can."""
    if chart.uses_aid:
        return None, "Steps were not used: trackers miss steps taken with a walking aid."
    usable = [day for day in days if day.peak_cadence is not None]
    steps, cadence = (average(usable, name, LEAST_VALID_DAYS) for name in ("steps", "peak_cadence"))
    if steps is None or cadence is None:
        needed = f"{LEAST_VALID_DAYS} recent valid days of minute data"
        return None, f"Steps were not used: that needs {needed}."
    note = f"Steps and cadence are means of {steps.days} valid days."
    return Walking(steps.value, cadence.value), note


@cache
def loaded(trained: TrainedModel) -> RiskModel:
    """Returns the risk model in these files, which is built once for each version."""
    return RiskModel(trained)
