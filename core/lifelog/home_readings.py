"""A blood pressure or a weight that a patient measured at home."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from core.lifelog import clock

# How far two copies of a reading may differ. A weight may have been rounded in pounds.
_ROUNDING = {"systolic": 0, "diastolic": 0, "pulse": 0, "weight_kg": 0.11}


@dataclass(frozen=True)
class HomeReading:
    """It has both pressures, or a weight, or all three. A cuff's pulse is no wearable's."""

    time: int  # UTC seconds since 1970
    systolic: int | None = None
    diastolic: int | None = None
    pulse: int | None = None
    weight_kg: float | None = None
    assumed_zone: str | None = None  # as in a series


def distinct_readings(imported: Iterable[HomeReading], zone: ZoneInfo) -> list[HomeReading]:
    """Returns each reading once, oldest first, in the patient's zone.

    Two are one if their figures agree and they are under a minute apart, since some exports leave
    out the seconds.
    """
    found: list[HomeReading] = []
    for reading in sorted((_placed(each, zone) for each in imported), key=lambda each: each.time):
        at = len(found) - 1
        while at >= 0 and reading.time - found[at].time < 60:
            if joined := _joined(found[at], reading):
                found[at] = joined
                break
            at -= 1
        else:
            found.append(reading)
    return found


def _placed(reading: HomeReading, zone: ZoneInfo) -> HomeReading:
    if reading.assumed_zone in (None, zone.key):
        return reading
    minute, second = divmod(reading.time, 60)
    time = 60 * clock.rezoned(minute, reading.assumed_zone, zone) + second
    return replace(reading, time=time, assumed_zone=zone.key)


def _joined(one: HomeReading, other: HomeReading) -> HomeReading | None:
    """One reading with the figures of both, or None if any of them differ."""
    figures = {}
    for name, rounding in _ROUNDING.items():
        first, second = getattr(one, name), getattr(other, name)
        if first and second and abs(first - second) > rounding:
            return None
        figures[name] = first or second
    return replace(one, **figures)
