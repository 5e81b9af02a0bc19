"""The survey's codes for sex and race, in words for a card."""

import numpy as np
import pandas as pd

NO_RACE = "Race not recorded"
RACES = {
    "mexican_american": "Mexican American",
    "other_hispanic": "Other Hispanic",
    "nh_white": "Non-Hispanic White",
    "nh_black": "Non-Hispanic Black",
    "other": "Other race",
}


def sex_names(sex: pd.Series) -> np.ndarray:
    return np.where(sex == 1, "Men", "Women")


def race_names(race: pd.Series) -> np.ndarray:
    return np.array([RACES.get(each, each) for each in race.fillna(NO_RACE)], str)
