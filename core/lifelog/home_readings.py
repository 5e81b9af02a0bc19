"""A blood pressure or a weight that a patient measured at home."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HomeReading:
    """It has both pressures, or a weight, or all three. A cuff's pulse is no wearable's."""

    time: int  # UTC seconds since 1970
    systolic: int | None = None
    diastolic: int | None = None
    pulse: int | None = None
    weight_kg: float | None = None
    assumed_zone: str | None = None  # as in a series
