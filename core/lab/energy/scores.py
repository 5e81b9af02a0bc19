"""Works out the paper's nine metrics, and the tables and plots made of them."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.stats import pearsonr
from sklearn import metrics
from sklearn.metrics import mean_absolute_error

from core.lab.evaluation.cards import group_table
from core.lab.evaluation.metrics import Scores, as_text, r2
from core.models.card import Plot
from core.models.energy.bouts import AGE, FEATURES, MINUTES, SEX
from core.result_table import ResultTable

FORMATS = {
    "MAE": ".3f",
    "RMSE": ".3f",
    "MedAE": ".3f",
    "Max": ".1f",
    "MAPE %": ".2f",
    "R²": ".5f",
    "Adj. R²": ".5f",
    "EVS": ".5f",
    "r": ".5f",
}
Guesses = Mapping[str, np.ndarray]


def nine_metrics(truth: np.ndarray, guess: np.ndarray) -> Scores:
    """Returns the paper's metrics, by name. One that is not defined is NaN."""
    count, explained = len(truth), r2(truth, guess)
    free = count - FEATURES - 1
    values = (
        mean_absolute_error(truth, guess),
        metrics.root_mean_squared_error(truth, guess),
        metrics.median_absolute_error(truth, guess),
        metrics.max_error(truth, guess),
        100 * metrics.mean_absolute_percentage_error(truth, guess),
        explained,
        1 - (1 - explained) * (count - 1) / free if free > 0 else math.nan,
        metrics.explained_variance_score(truth, guess) if np.ptp(truth) else math.nan,
        pearsonr(truth, guess).statistic if np.ptp(truth) and np.ptp(guess) else math.nan,
    )
    return dict(zip(FORMATS, map(float, values), strict=True))


def cells(truth: np.ndarray, guess: np.ndarray) -> list[str]:
    """Returns the nine metrics as text."""
    return [as_text(value, FORMATS[name]) for name, value in nine_metrics(truth, guess).items()]


def leaderboard(title: str, truth: np.ndarray, guesses: Guesses) -> ResultTable:
    """Returns each model's metrics, with the lowest MAE first."""
    ranked = sorted(guesses, key=lambda name: mean_absolute_error(truth, guesses[name]))
    return ResultTable(title, ["Model", *FORMATS], [[n, *cells(truth, guesses[n])] for n in ranked])


def subgroups(inputs: np.ndarray, truth: np.ndarray, guesses: Guesses) -> ResultTable:
    """Returns each model's MAE by sex, age and duration."""
    male, age, minutes = inputs[:, SEX] == 1, inputs[:, AGE], inputs[:, MINUTES]
    groups = {
        "Women": ~male,
        "Men": male,
        "Under 40": age < 40,
        "40 to 59": (age >= 40) & (age < 60),
        "60 and over": age >= 60,
        "Under 15 minutes": minutes < 15,
        "15 minutes or more": minutes >= 15,
    }

    def errors(rows: np.ndarray) -> list[str]:
        return [f"{mean_absolute_error(truth[rows], g[rows]):.3f}" for g in guesses.values()]

    return group_table("MAE by subgroup, kcal", ["Bouts", *guesses], groups, errors)


def calibration(truth: np.ndarray, guesses: Guesses) -> Plot:
    """Plots the mean predicted and actual kcal over tenths of the bouts, by prediction."""
    series = {}
    for name, guess in guesses.items():
        tenths = np.array_split(np.argsort(guess), min(10, len(guess)))
        series[name] = [[round(float(v[at].mean()), 2) for at in tenths] for v in (guess, truth)]
    return Plot(
        "Calibration: predicted against actual", "lines", series, ["Predicted kcal", "Actual kcal"]
    )
