"""The paper's nine metrics, and the tables and plots made of them."""

import math
from collections.abc import Mapping

import numpy as np

from core.lab.evaluation.metrics import Scores, shown
from core.models.card import Plot
from core.models.energy.bouts import AGE, FEATURES, MINUTES, SEX
from core.result_table import ResultTable

FORMS = {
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
    error, count = np.abs(guess - truth), len(truth)
    spread, free = truth.var() or math.nan, count - FEATURES - 1
    unexplained = np.mean(error**2) / spread
    together = np.mean((truth - truth.mean()) * (guess - guess.mean()))
    values = (
        error.mean(),
        np.sqrt(np.mean(error**2)),
        np.median(error),
        error.max(),
        100 * np.mean(error / truth),
        1 - unexplained,
        1 - unexplained * (count - 1) / free if free > 0 else math.nan,
        1 - np.var(guess - truth) / spread,
        together / np.sqrt(spread * (guess.var() or math.nan)),
    )
    return dict(zip(FORMS, map(float, values), strict=True))


def cells(truth: np.ndarray, guess: np.ndarray) -> list[str]:
    return [shown(value, FORMS[name]) for name, value in nine_metrics(truth, guess).items()]


def mae(truth: np.ndarray, guess: np.ndarray) -> float:
    return float(np.abs(guess - truth).mean())


def leaderboard(title: str, truth: np.ndarray, guesses: Guesses) -> ResultTable:
    ranked = sorted(guesses, key=lambda name: mae(truth, guesses[name]))
    return ResultTable(title, ["Model", *FORMS], [[n, *cells(truth, guesses[n])] for n in ranked])


def subgroups(inputs: np.ndarray, truth: np.ndarray, guesses: Guesses) -> ResultTable:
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
    rows = [
        [name, f"{at.sum():,}", *(f"{mae(truth[at], g[at]):.3f}" for g in guesses.values())]
        for name, at in groups.items()
        if at.any()
    ]
    return ResultTable("MAE by subgroup, kcal", ["Group", "Bouts", *guesses], rows)


def calibration(truth: np.ndarray, guesses: Guesses) -> Plot:
    """Means over tenths of the bouts, in order of prediction."""
    series = {}
    for name, guess in guesses.items():
        tenths = np.array_split(np.argsort(guess), min(10, len(guess)))
        series[name] = [[round(float(v[at].mean()), 2) for at in tenths] for v in (guess, truth)]
    return Plot(
        "Calibration: predicted against actual", "lines", series, ["Predicted kcal", "Actual kcal"]
    )
