"""What a patient measured at home. It is kept apart from the clinic's own readings."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from statistics import median
from typing import NamedTuple

# A working convention: one person's weight does not swing back and forth by this share.
ANOTHER_PERSON = 0.1


class Pressure(NamedTuple):
    at: datetime  # on the patient's clock
    systolic: int
    diastolic: int


class Weight(NamedTuple):
    at: datetime
    kg: float


@dataclass(frozen=True)
class HomeLog:
    """Each part is oldest first."""

    pressures: tuple[Pressure, ...] = ()
    weights: tuple[Weight, ...] = ()
    others_weights: tuple[Weight, ...] = ()  # they seem to be of someone else who uses the scale

    def __bool__(self) -> bool:
        return bool(self.pressures or self.weights)

    def until(self, day: date) -> "HomeLog":
        """Returns the log as it stood at the end of a day."""
        return HomeLog(
            self.pressures[: count_until(self.pressures, day)],
            self.weights[: count_until(self.weights, day)],
            self.others_weights[: count_until(self.others_weights, day)],
        )

    @cached_property
    def daily_weights(self) -> dict[date, float]:
        """Each day's lowest, since meals and clothes only add to it."""
        lowest: dict[date, float] = {}
        for at, kg in self.weights:
            lowest[at.date()] = min(kg, lowest.get(at.date(), kg))
        return lowest


NO_HOME_LOG = HomeLog()


def count_until(readings: Sequence[Pressure | Weight], day: date) -> int:
    """Returns how many of these readings, oldest first, were taken by the end of a day."""
    return bisect_right(readings, day, key=lambda each: each.at.date())


def home_log(
    pressures: Sequence[Pressure], weights: Sequence[Weight], clinic_kg: float | None
) -> HomeLog:
    """Returns the log, with the weights of anyone else who uses the scale set apart.

    Two runs of weights that take turns are two people. The patient's is the one near the clinic's
    weight, or else the longer. A jump that never goes back may be a true gain, so it stays.
    """

    def unlikeliness(run: list[Weight]) -> tuple[bool, int]:
        usual = median(each.kg for each in run)
        return clinic_kg is not None and not _is_near(usual, clinic_kg), -len(run)

    own: list[list[Weight]] = []
    others: list[Weight] = []
    for run in sorted(_runs(weights), key=unlikeliness):
        if any(run[0].at <= kept[-1].at and kept[0].at <= run[-1].at for kept in own):
            others += run
        else:
            own.append(run)
    kept = sorted(each for run in own for each in run)
    return HomeLog(tuple(pressures), tuple(kept), tuple(sorted(others)))


def _runs(weights: Sequence[Weight]) -> list[list[Weight]]:
    """Each weight carries on the run whose latest is nearest, or else starts one."""
    runs: list[list[Weight]] = []
    for weight in weights:
        nearest = min(runs, key=lambda run: abs(run[-1].kg - weight.kg), default=None)
        if nearest and _is_near(weight.kg, nearest[-1].kg):
            nearest.append(weight)
        else:
            runs.append([weight])
    return runs


def _is_near(kg: float, to: float) -> bool:
    return abs(kg - to) <= ANOTHER_PERSON * to
