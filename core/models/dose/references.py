"""Gives typical values by age and sex, for inputs that were not measured."""

import numpy as np

from core.clinical.norms import friend_percentiles

SEXES = ("female", "male")  # coded 0 and 1, as in the paper

# NHANES 2001-06 and 2009-16 (US National Center for Health Statistics), 36,109 adults, with the
# examination weights. By decade of age: BMI's mean and SD.
_BMI = {
    "female": {
        20: (27.3, 7.4),
        30: (28.8, 7.6),
        40: (29.3, 7.7),
        50: (29.8, 7.6),
        60: (29.9, 7.1),
        70: (29.1, 6.8),
        80: (26.7, 5.0),
    },
    "male": {
        20: (27.1, 6.3),
        30: (28.7, 6.1),
        40: (29.2, 5.9),
        50: (29.1, 5.6),
        60: (29.4, 5.9),
        70: (28.4, 4.9),
        80: (26.9, 4.3),
    },
}


def bmi_reference(sex: str, age: float) -> tuple[float, float]:
    """Returns the mean and SD of BMI."""
    return _BMI[sex][decade_of(age)]


def vo2max_reference(sex: str, age: float, percentile: float = 50) -> float:
    """Returns the FRIEND registry's VO2max, from the nearest decade that it covers."""
    table = friend_percentiles(sex, min(max(age, 50), 89))
    assert table is not None
    return float(np.interp(percentile, list(table), list(table.values())))


def decade_of(age: float) -> int:
    """Returns the decade of age that the NHANES tables use, from 20 to 80."""
    return min(max(int(age) // 10 * 10, 20), 80)
