"""Scores the networks and plain rules against walks whose energy was measured from breath."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.clinical import energy
from core.clinical.patient import ADULT_AGE
from core.errors import UserError
from core.lab.energy.baselines import keytel
from core.lab.energy.scores import Guesses
from core.lab.energy.training_set import MeasuredWalks
from core.models.energy.bouts import AGE, MINUTES, WEIGHT, possible
from core.result_table import ResultTable

FILE = Path("walking_respirometry", "sessions.csv")
FLAT_MET = 3.5
_INPUTS = ["sex", "age_years", "height_cm", "weight_kg", "duration_min", "mean_heart_rate_bpm"]
_KCAL = ["measured_kcal", "smartwatch_kcal"]


def read_walks(file: Path) -> MeasuredWalks:
    """Reads the table of measured walks, and refuses one with a gap or an impossible value."""
    try:
        table = pd.read_csv(file, usecols=[*_INPUTS, *_KCAL])
    except (ValueError, OSError) as error:
        raise UserError(
            f"{file} cannot be read: {error}. docs/energy.md gives its columns."
        ) from error
    if table.empty:
        raise UserError(f"{file} has headings but no walks. Add a row for each, or remove it.")
    table["sex"] = table["sex"].map({"female": 0, "male": 1})
    table = table.apply(pd.to_numeric, errors="coerce")
    inputs = table[_INPUTS].assign(temperature=np.nan).to_numpy(float)
    measured, smartwatch = table[_KCAL].to_numpy(float).T
    usable = np.isfinite(table.to_numpy(float)).all(1) & possible(inputs)
    usable &= (measured > 0) & (inputs[:, AGE] >= ADULT_AGE)
    if not usable.all():
        raise UserError(
            f"{file}, row {usable.argmin() + 2}: a value is blank or impossible for an adult's "
            "walk. Correct the row, or remove it."
        )
    return MeasuredWalks(inputs, measured, smartwatch)


def errors_table(walks: MeasuredWalks, networks: Guesses) -> ResultTable:
    """Returns the errors of the networks' kcal and of the plain rules, with the least first."""
    age, weight, minutes = walks.inputs[:, [AGE, WEIGHT, MINUTES]].T
    by_mets = [energy.kcal("walking", *walk) for walk in zip(age, weight, minutes, strict=True)]
    guesses = {
        **networks,
        "METs for the age, the default": np.array(by_mets),
        f"Flat {FLAT_MET} MET": FLAT_MET * weight * minutes / 60,
        "Keytel 2005": keytel(walks.inputs),
        "Smartwatch": walks.smartwatch_kcal,
    }
    percents = {name: 100 * (guess / walks.kcal - 1) for name, guess in guesses.items()}
    rows = [
        [
            name,
            f"{abs(each).mean():.0f}%",
            f"{each.mean():+.0f}%",
            f"{abs(guesses[name] - walks.kcal).mean():.1f}",
        ]
        for name, each in sorted(percents.items(), key=lambda item: abs(item[1]).mean())
    ]
    title = (
        f"Against respirometry: {len(age)} walks not trained on, at ages {age.min():.0f} to "
        f"{age.max():.0f}"
    )
    return ResultTable(title, ["Model", "Mean absolute error", "Bias", "MAE, kcal"], rows)
