"""Retests against the expected gain, for one patient and across the clinic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from core.clinical.chart import Chart
from core.clinical.vo2max import Vo2max, retested, vo2max
from core.models.dose.model import Programme
from core.prescription.adherence import WeekReport
from core.prescription.dose_done import dose_done
from core.prescription.signed import SignedPlan

SHORTEST_PROGRAMME = 4  # weeks, where the pooled figures for gain begin
LEAST_FOR_AGREEMENT = 3
# A working convention, in mL/kg/min. The paper sets no fixed tolerance for VO2max: its hits are
# within the SD of its own errors, which was about 0.8.
HIT_TOLERANCE = 1.0


@dataclass(frozen=True)
class Retest:
    before: Vo2max
    after: Vo2max
    expected: tuple[float, float] | None  # percent, for the dose prescribed up to the retest
    weeks: int
    gain: float  # percent
    programme: Programme | None  # with the dose that was done, if enough of that is known

    @property
    def expected_value(self) -> float | None:
        return self.before.value * (1 + fmean(self.expected) / 100) if self.expected else None


def find_retest(
    signed: SignedPlan,
    at_signing: Chart,
    later: Chart,
    recent_days: int,
    reports: Callable[[], Sequence[WeekReport]],
) -> Retest | None:
    """Returns a retest beside the expected gain. It is None without a recent test at signing and a
    retest after some weeks of the plan. `reports` is slow, so it is called only if there is one."""
    before, after = vo2max(at_signing), retested(at_signing, later)
    if before is None or after is None or (signed.signed_on - before.on).days > recent_days:
        return None
    weeks = min((after.on - signed.signed_on).days // 7, len(signed.plan.weeks))
    if weeks < SHORTEST_PROGRAMME:
        return None
    patient, gain = at_signing.patient, 100 * (after.value / before.value - 1)
    person = patient.patient_id, at_signing.age or 0, str(patient.sex), at_signing.bmi, before.value
    done = dose_done(reports(), weeks)
    programme = Programme(*person, gain, *done, weeks) if done else None
    return Retest(before, after, signed.plan.expected_gain(weeks), weeks, gain, programme)


@dataclass(frozen=True)
class Agreement:
    """Bland-Altman, in mL/kg/min: the retest minus what was expected."""

    means: list[float]
    differences: list[float]
    bias: float
    spread: float  # the standard deviation of the differences
    changes: list[float]  # the retest minus the first test

    @property
    def limits(self) -> tuple[float, float]:
        return self.bias - 1.96 * self.spread, self.bias + 1.96 * self.spread

    def hit_rate(self, deviations: float) -> float:
        """Returns the paper's measure: the share of retests this close to what was expected."""
        return fmean(abs(each) <= deviations * self.spread for each in self.differences)

    @property
    def fixed_hit_rate(self) -> float:
        """The share of retests within HIT_TOLERANCE. Unlike `hit_rate`, large errors lower it."""
        return _within_tolerance(self.differences)

    @property
    def no_change_hit_rate(self) -> float:
        """The fixed hit rate of a plain baseline, which expects no gain at all."""
        return _within_tolerance(self.changes)


def _within_tolerance(errors: Sequence[float]) -> float:
    # Rounded, so that 16.1 less 15.1 is a hit.
    return fmean(round(abs(each), 6) <= HIT_TOLERANCE for each in errors)


def agreement(outcomes: Sequence[Retest]) -> Agreement | None:
    """Returns how well retests agreed with what was expected, or None if there are too few."""
    pairs = [(each.after.value, each.expected_value) for each in outcomes if each.expected_value]
    if len(pairs) < LEAST_FOR_AGREEMENT:
        return None
    differences = [found - expected for found, expected in pairs]
    changes = [each.after.value - each.before.value for each in outcomes if each.expected_value]
    return Agreement(
        [fmean(pair) for pair in pairs],
        differences,
        fmean(differences),
        stdev(differences),
        changes,
    )
