"""The daily rhythm of activity and sleep, by the textbook formulas."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import numpy as np

from core.lifelog.day_profile import HOURS
from core.lifelog.runs import Mask, window_sums

_RADIANS = 2 * np.pi / HOURS  # in an hour


def activity_rhythm(hourly: Mapping[date, np.ndarray]) -> dict[str, float]:
    """Returns IS, IV, M10, L5 and RA (Van Someren 1999) and the cosinor (Cornelissen 2014) of whole
    days of 24 hourly values, or nothing if they never vary. IV takes no difference across a
    missing day."""
    dates = sorted(hourly)
    values = np.array([hourly[day] for day in dates])
    if not (variance := values.var()):
        return {}
    usual = values.mean(axis=0)
    follows = np.diff([day.toordinal() for day in dates]) == 1
    changes = np.append(np.diff(values), (values[1:, 0] - values[:-1, -1])[follows])
    tens, fives = (window_sums(np.append(usual, usual[: n - 1]), n) / n for n in (10, 5))
    most, least = tens.max(), fives.min()
    # On whole, evenly spaced days, least squares gives the first Fourier term. An hour's total
    # belongs to its middle.
    wave = 2 * np.mean(usual * np.exp(1j * _RADIANS * (np.arange(HOURS) + 0.5)))
    found = {
        "interdaily_stability": usual.var() / variance,
        "intradaily_variability": np.mean(changes**2) / variance,
        "relative_amplitude": (most - least) / (most + least),
        "m10": most,
        "l5": least,
        "cosinor_mesor": usual.mean(),
        "cosinor_amplitude": abs(wave),
    }
    if abs(wave) > 1e-9 * most:  # a flat curve has no peak
        found["cosinor_acrophase"] = np.angle(wave) / _RADIANS % HOURS
    return {name: float(value) for name, value in found.items()}


def mean_clock_time(hours: Sequence[float]) -> float | None:
    """Returns the circular mean of times of day, from -12 to 12 hours around midnight, or None if
    there are none or they cancel out."""
    total = np.exp(1j * _RADIANS * np.array(hours)).sum()
    return float(np.angle(total) / _RADIANS) if abs(total) > 1e-9 else None


def sleep_regularity(asleep: Mapping[date, Mask], least_pairs: int) -> float | None:
    """Returns the Sleep Regularity Index (Phillips 2017), from how often two minutes 24 hours apart
    are both asleep or both awake. It is None with too few pairs of consecutive days."""
    same = [
        np.mean(minutes == asleep[after])
        for day, minutes in asleep.items()
        if (after := day + timedelta(1)) in asleep
    ]
    return float(200 * np.mean(same) - 100) if len(same) >= least_pairs else None
