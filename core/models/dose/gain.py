"""Gives a group's expected gains in VO2max and strength, from meta-analyses. Nothing is fitted."""

import numpy as np

# Huang 2005 (PMID 16230876), ages 60 and over: 3.78 mL/kg/min was a gain of 16.3%.
_PERCENT_PER_ML = 16.3 / 3.78
# 95% limits of the mean gain from continuous training, in mL/kg/min.
_POON_LOW, _POON_HIGH = 0.45, 2.23  # J Sports Sci 2021;39:1996, middle-aged and older
_BOUAZIZ_LOW = 0.73  # Int J Clin Pract 2020;74:e13490, ages 65 and over
# Molmen 2024 meta-regression, continuous training at all ages: percent gain by weeks.
_BY_WEEKS = {4: 7.0, 8: 10.5, 12: 12.6, 16: 14.2, 20: 15.4, 24: 16.3}

# Huang 2016 (PMID 25901000): gains start at 35-50 %HRR, are near their peak from 57, and are best
# with 3-4 days. Lemura 2000 (PMID 10822903): bouts of 30 minutes or more give more.
LEAST_RESERVE, FULL_RESERVE, FULL_DAYS, FULL_MINUTES = 35, 57, 3, 30
# The least that any trial arm aged 60 or over with a stated duration did.
LEAST_DAYS, LEAST_WEEKLY_MINUTES = 2, 60

# The strength outcomes of arms with a mean age of 60 or over, in the data of Steele et al.,
# "Meta-Analysis of Variation in Sport and Exercise Science", who re-extracted the trials of Polito
# et al. 2021. Dose predicts these gains no better than their mean does, so it plays no part.
STRENGTH_FROM_AGE, STRENGTH_TRIALS = 60, 41
STRENGTH_QUARTILES = (13, 23, 34)  # each arm's mean percent gain, less its control's
STRENGTH_WEEKS, STRENGTH_LOAD = 12, 78  # medians; the load is a percent of the heaviest lift
STRENGTH_CREDIT = "Steele et al., from the trials of Polito et al. 2021"


def expected_gain(
    days: float, reserve_percent: float, minutes: float, weeks: float
) -> tuple[float, float] | None:
    """Returns the range of a group's mean gain, in whole percents. It is not for one person.

    A dose below any that was studied gives None. No pooled figure is specific to a light dose, so
    it is given the most modest pooled interval.
    """
    if not (
        days >= LEAST_DAYS
        and reserve_percent >= LEAST_RESERVE
        and days * minutes >= LEAST_WEEKLY_MINUTES
        and weeks >= min(_BY_WEEKS)
    ):
        return None
    high = float(np.interp(weeks, list(_BY_WEEKS), list(_BY_WEEKS.values())))
    if days >= FULL_DAYS and reserve_percent >= FULL_RESERVE and minutes >= FULL_MINUTES:
        low = _BOUAZIZ_LOW * _PERCENT_PER_ML
    else:
        low, high = _POON_LOW * _PERCENT_PER_ML, min(high, _POON_HIGH * _PERCENT_PER_ML)
    return float(round(low)), float(round(high))
