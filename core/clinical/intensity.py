"""ACSM's intensity classes."""

from dataclasses import dataclass
from enum import IntEnum


class Intensity(IntEnum):
    LIGHT = 1
    MODERATE = 2
    VIGOROUS = 3

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Band:
    reserve: tuple[float, float]  # share of heart-rate reserve
    rpe: tuple[int, int]  # Borg 6-20


BANDS = {
    Intensity.LIGHT: Band((0.30, 0.39), (9, 11)),
    Intensity.MODERATE: Band((0.40, 0.59), (12, 13)),
    Intensity.VIGOROUS: Band((0.60, 0.89), (14, 17)),
}
VIGOROUS_TRAINING = Band((0.60, 0.73), (14, 15))  # Huang 2016: gains at 60+ fall above 73%
