"""Retests against the expected gain, for one patient and across the clinic."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from core.clinical.chart import Chart
from core.clinical.vo2max import Vo2max, retested, vo2max
from core.models.dose.model import Programme
from core.prescription.plan import mean_dose
from core.prescription.signed import SignedPlan

SHORTEST_PROGRAMME = 4  # weeks, where the pooled figures for gain begin
LEAST_FOR_AGREEMENT = 3


@dataclass(frozen=True)
class Retest:
    before: Vo2max
    after: Vo2max
    expected: tuple[float, float] | None  # percent, for the weeks done by the retest
    programme: Programme

    @property
    def expected_value(self) -> float | None:
        return self.before.value * (1 + fmean(self.expected) / 100) if self.expected else None


def find_retest(
    signed: SignedPlan, at_signing: Chart, later: Chart, recent_days: int
) -> Retest | None:
    """Returns a retest beside the expected gain. It is None without a recent test at signing and a
    retest after some weeks of the plan."""
    before, after = vo2max(at_signing), retested(at_signing, later)
    if before is None or after is None or (signed.signed_on - before.on).days > recent_days:
        return None
    weeks = min((after.on - signed.signed_on).days // 7, len(signed.plan.weeks))
    if weeks < SHORTEST_PROGRAMME:
        return None
    patient = at_signing.patient
    programme = Programme(
        *(patient.patient_id, at_signing.age or 0, str(patient.sex), at_signing.bmi, before.value),
        100 * (after.value / before.value - 1),
        *mean_dose(signed.plan.weeks[:weeks]),
        weeks,
    )
    return Retest(before, after, signed.plan.expected_gain(weeks), programme)


@dataclass(frozen=True)
class Agreement:
    """Bland-Altman, in mL/kg/min: the retest minus what was expected."""

    means: list[float]
    differences: list[float]
    bias: float
    spread: float  # the standard deviation of the differences

    @property
    def limits(self) -> tuple[float, float]:
        return self.bias - 1.96 * self.spread, self.bias + 1.96 * self.spread

    def hit_rate(self, deviations: float) -> float:
        """Returns the paper's measure: the share of retests this close to what was expected."""
        return fmean(abs(each) <= deviations * self.spread for each in self.differences)


def agreement(outcomes: Sequence[Retest]) -> Agreement | None:
    """Returns how well retests agreed with what was expected, or None if there are too few."""
    pairs = [(each.after.value, each.expected_value) for each in outcomes if each.expected_value]
    if len(pairs) < LEAST_FOR_AGREEMENT:
        return None
    differences = [found - expected for found, expected in pairs]
    return Agreement(
        [fmean(pair) for pair in pairs], differences, fmean(differences), stdev(differences)
    )
