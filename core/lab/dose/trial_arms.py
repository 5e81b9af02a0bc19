"""Reads the table of trial arms. docs/dose-model.md describes its columns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.clinical.norms import friend_percentiles
from core.errors import UserError
from core.models.dose.references import SEXES, decade_of
from core.models.dose.weights import OUTPUTS

FILE = "trial_arms.csv"
OLDER_FROM = 60
# What each column can hold. A value outside is a slip, such as a fraction or the wrong unit.
_NUMBERS = {
    "is_control": (0, 1),
    "n": (1, 100_000),
    "pct_male": (0, 100),
    "age_mean": (10, 110),
    "age_sd": (0, 40),
    "bmi_mean": (12, 70),
    "bmi_sd": (0, 20),
    "vo2max_pre": (5, 95),
    "vo2max_pre_sd": (0, 30),
    "improvement_pct": (-60, 200),
    "sessions_per_week": (0.1, 14),
    "intensity_value": (0, 1000),
    "minutes_per_session": (1, 300),
    "minutes_per_week": (1, 2100),
    "weeks": (1, 520),
}
_TEXTS = ("cohort_id", "intensity_unit", "age_range", "flags", "extraction")
_OPTIONAL = ("minutes_per_week", "age_range", "flags", "extraction")
# Where ACSM's intensity classes begin, on each scale.
_RESERVE = (30, 40, 60, 90, 100)
_SCALES = {
    "%HRR": _RESERVE,
    "%HRmax": (57, 64, 77, 96, 100),
    "%VO2max": (37, 46, 64, 91, 100),
    "%VO2peak": (37, 46, 64, 91, 100),
}


@dataclass(frozen=True)
class TrialArms:
    """Holds the usable trial arms, and counts the others."""

    table: pd.DataFrame  # the usable arms
    left_out: dict[str, int]  # by the first reason that applies
    model_extracted: int  # in the whole table


def load(data: Path) -> TrialArms:
    """Reads the table from its own path, its folder or a folder above."""
    table = _read(_find(data))
    ends = table["age_range"].str.extract(r"^(\d+)\s*[-–]\s*(\d+)$").astype(float)
    age = table["age_mean"].fillna(ends.mean(axis=1))
    table = table.assign(
        age=age,
        youngest=ends[0],
        oldest=ends[1],
        older=age >= OLDER_FROM,
        model_extracted=table["extraction"].str.contains("model-extracted"),
        days=table["sessions_per_week"],
        reserve_percent=_reserve(table),
        minutes=table["minutes_per_session"].fillna(
            table["minutes_per_week"] / table["sessions_per_week"]
        ),
    )
    reasons = {
        "Control arm": table["is_control"] == 1,
        "Doubtful, or combined with a diet": table["flags"].str.contains("doubtful|diet_cointerv"),
        "No percent gain": table["improvement_pct"].isna(),
        "No mean age or closed age range": age.isna(),
        "No VO2max, and no reference at its age": table["vo2max_pre"].isna()
        & ~age.fillna(0).map(has_vo2max_reference).astype(bool),
        "No part of the dose": table[list(OUTPUTS)].isna().all(axis=1),
    }
    usable, left_out = pd.Series(True, table.index), {}
    for reason, applies in reasons.items():
        left_out[reason] = int((usable & applies).sum())
        usable &= ~applies
    return TrialArms(
        table[usable].reset_index(drop=True), left_out, int(table["model_extracted"].sum())
    )


def _find(data: Path) -> Path:
    if data.is_file():
        return data
    if not data.exists():
        raise UserError(f"{data} does not exist. Name the folder that holds {FILE}.")
    found = [data / FILE] if (data / FILE).is_file() else sorted(data.rglob(FILE))
    if not found:
        raise UserError(f"{data} has no {FILE}. docs/dose-model.md describes it.")
    if len(found) > 1:
        raise UserError(f"{data} has {len(found)} files called {FILE}. Name the one to use.")
    return found[0]


def _read(file: Path) -> pd.DataFrame:
    try:
        text = pd.read_csv(file, dtype=str)
    except (ValueError, EOFError, OSError) as error:
        raise UserError(f"{file} cannot be read as a UTF-8 CSV table: {error}.") from error
    columns = [*_NUMBERS, *_TEXTS]
    if absent := [name for name in columns if name not in text and name not in _OPTIONAL]:
        raise UserError(
            f"{file} lacks the columns {', '.join(absent)}. docs/dose-model.md describes them."
        )
    table = text.reindex(columns=columns).astype(object).fillna("").astype(str)
    table = table.apply(lambda column: column.str.strip())
    for name, (low, high) in _NUMBERS.items():
        values = pd.to_numeric(table[name], errors="coerce").astype(float)
        if (wrong := (table[name] != "") & ~values.between(low, high)).any():
            raise UserError(
                f"{file}, row {wrong.idxmax() + 2}: {name} is '{table[name][wrong.idxmax()]}'. "
                f"Give a number from {low} to {high}, or leave it blank."
            )
        table[name] = values
    if (blank := table["cohort_id"] == "").any():
        raise UserError(f"{file}, row {blank.idxmax() + 2}: give a cohort_id. Splits depend on it.")
    return table


def _reserve(table: pd.DataFrame) -> pd.Series:
    """Returns %HRR, where the unit converts. An interval's work rate is not the session's."""
    reserve = pd.Series(np.nan, table.index)
    steady = ~table["flags"].str.contains("interval")
    for unit, scale in _SCALES.items():
        rows = steady & (table["intensity_unit"] == unit)
        reserve[rows] = np.interp(table["intensity_value"][rows], scale, _RESERVE, np.nan, np.nan)
    return reserve


# The share who are men, by decade of age, in the NHANES sample of `dose.references`.
_MEN = {20: 0.49, 30: 0.49, 40: 0.49, 50: 0.49, 60: 0.47, 70: 0.45, 80: 0.37}


def share_of_men(age: float) -> float:
    """Returns the share of people of this age who are men."""
    return _MEN[decade_of(age)]


def has_vo2max_reference(age: float) -> bool:
    """Says whether FRIEND has reference values for both sexes at this age."""
    return all(friend_percentiles(sex, age) for sex in SEXES)
