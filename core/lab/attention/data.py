"""Reads the public tables as the paper's six inputs. docs/risk-paper.md gives their layout."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.clinical.bmi_pulse import Thresholds, bmi_pulse_class
from core.errors import UserError
from core.lab.evaluation.fairness import race_names, sex_names
from core.lab.evaluation.task import Rows
from core.progress import Progress, silent

FEATURES = {
    "age": "Age",
    "sex": "Sex",
    "exercise": "Exercise type",
    "heart_rate": "Heart rate",
    "minutes": "Duration",
    "bmi": "BMI",
}
CLASSES = ("low", "moderate", "high")
HIGH = CLASSES.index("high")
WORKOUTS = ("Cardio", "HIIT", "Strength", "Yoga")
SURVEY, CALORIES, GYM = "NHANES", "Kaggle calories", "Kaggle gym members"
AGE_CUTS, AGE_BANDS = (36, 56), ("Ages 18-35", "Ages 36-55", "Ages 56 and over")  # the paper's
LEAST_PEOPLE = 200


@dataclass(frozen=True)
class PublicTables:
    """Holds the people to learn from, and two sets that serve as controls."""

    people: pd.DataFrame  # the survey and the two calorie sets
    noise: pd.DataFrame
    intensive_care: pd.DataFrame  # everyone, with or without the inputs


def read_folder(folder: Path, progress: Progress = silent) -> PublicTables:
    """Reads the five public sets."""
    progress(0, "Reading the data")
    learned = [
        _read(folder / "nhanes", "nhanes*.csv*", _survey, SURVEY),
        _read(folder / "kaggle_calories", "exercise.csv", _calories, CALORIES),
        _read(folder / "kaggle_gym_members", "gym_members*.csv", _gym, GYM),
    ]
    return PublicTables(
        pd.concat(learned, ignore_index=True),
        _read(folder / "kaggle_exercise_fitness_metrics", "exercise_dataset.csv", _noise, "Noise"),
        _read(folder / "mimic3_demo", "patients*.csv", _intensive_care, "MIMIC", least=1),
    )


def levels(exercises: int = len(WORKOUTS)) -> tuple[int, ...]:
    """Returns each feature's number of categories, or 0 for a number."""
    return tuple({"sex": 2, "exercise": exercises}.get(name, 0) for name in FEATURES)


def rows_of(people: pd.DataFrame) -> Rows:
    """Returns the people's inputs and targets as arrays."""
    return Rows.of(*(people[each].to_numpy() for each in (list(FEATURES), "label", "kcal")))


def labels(people: pd.DataFrame, thresholds: Thresholds) -> np.ndarray:
    """Returns each person's class, or NaN for underweight and where BMI or pulse is missing."""
    names = map(bmi_pulse_class, people["bmi"], people["heart_rate"], [thresholds] * len(people))
    codes = [CLASSES.index(name) if name else np.nan for name in names]
    return np.where(people[["bmi", "heart_rate"]].notna().all(axis=1), codes, np.nan)


def groupings(people: pd.DataFrame) -> dict[str, np.ndarray]:
    """Returns each person's sex, age band and race, in words."""
    return {
        "Sex": sex_names(people["sex"]),
        "Age": np.array(AGE_BANDS)[np.digitize(people["age"], AGE_CUTS)],
        "Race": race_names(people["race"]),
    }


def sex_and_age(people: pd.DataFrame) -> np.ndarray:
    """Returns each person's group, of the six by sex and age."""
    groups = groupings(people)
    return np.char.add(groups["Sex"], groups["Age"])


def _read(
    folder: Path,
    pattern: str,
    convert: Callable[[pd.DataFrame, Path], pd.DataFrame],
    source: str,
    least: int = LEAST_PEOPLE,
) -> pd.DataFrame:
    remedy = "docs/risk-paper.md describes the data."
    if not (files := sorted(folder.glob(pattern))):
        raise UserError(f"{folder} has no {pattern}. {remedy}")
    numbers = [*FEATURES, "label", "kcal"]
    try:
        table = convert(pd.concat(map(pd.read_csv, files), ignore_index=True), folder)
        table = table.reindex(columns=["person", "race", *numbers])
        table = table.astype(dict.fromkeys(numbers, float) | {"race": object})
    except KeyError as error:
        raise UserError(f"A table in {folder} lacks the column {error}. {remedy}") from error
    except (ValueError, TypeError, EOFError, OSError) as error:
        raise UserError(f"A table in {folder} cannot be read: {error}. {remedy}") from error
    if np.isinf(table[numbers]).any(axis=None):
        raise UserError(f"A table in {folder} has a height of zero or an infinite value. Mend it.")
    table = table.dropna(subset=["person", "age", "sex"]).reset_index(drop=True)
    if len(table) < least:
        raise UserError(f"{folder} has {len(table)} usable rows, and needs {least}. {remedy}")
    return table.assign(source=source, person=source + _numbered(table["person"]))


def _numbered(ids: pd.Series) -> pd.Series:
    return pd.Series(pd.factorize(ids)[0]).astype(str)


def _sex(words: pd.Series) -> pd.Series:
    return words.astype(str).str.lower().map({"female": 0, "male": 1})


def _named(table: pd.DataFrame, **columns: str) -> pd.DataFrame:
    named = pd.DataFrame({ours: table[theirs] for ours, theirs in columns.items()})
    return named.assign(sex=_sex(named["sex"]))


def _survey(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    people = _named(
        table.drop_duplicates("seqn"),
        person="seqn",
        age="age_years",
        sex="sex",
        race="race_ethnicity",
        heart_rate="resting_pulse_bpm",
        bmi="bmi",
    )
    return people.assign(label=labels(people, Thresholds())).dropna(subset="label")


def _calories(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    table = table.merge(pd.read_csv(folder / "calories.csv"), on="User_ID")
    people = _named(
        table,
        person="User_ID",
        age="Age",
        sex="Gender",
        heart_rate="Heart_Rate",
        minutes="Duration",
        kcal="Calories",
    )
    return people.assign(bmi=table["Weight"] / (table["Height"] / 100) ** 2).dropna()


def _gym(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    people = _named(
        table, age="Age", sex="Gender", heart_rate="Avg_BPM", bmi="BMI", kcal="Calories_Burned"
    )
    return people.assign(
        person=table.index,
        exercise=table["Workout_Type"].map({name: code for code, name in enumerate(WORKOUTS)}),
        minutes=table["Session_Duration (hours)"].astype(float) * 60,
    ).dropna()


def _noise(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    people = _named(
        table,
        person="ID",
        age="Age",
        sex="Gender",
        heart_rate="Heart Rate",
        minutes="Duration",
        bmi="BMI",
        kcal="Calories Burn",
    )
    return people.assign(exercise=pd.factorize(table["Exercise"], sort=True)[0]).dropna()


def _intensive_care(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    people = _named(
        table,
        person="subject_id",
        age="age_years",
        sex="sex",
        heart_rate="heart_rate_median_24h",
        bmi="bmi",
    )
    return people.assign(label=labels(people, Thresholds()))
