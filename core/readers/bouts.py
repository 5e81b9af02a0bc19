"""Reads tables of exercise bouts, laid out like Kaggle's exercise.csv and calories.csv."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.clinical.energy import ACTIVITIES
from core.clinical.fields import INCH, POUND, Unit
from core.clinical.vocabulary import SYNONYMS
from core.errors import UserError
from core.models.energy.bouts import INPUTS, check_bout, possible
from core.readers.lists import read_list
from core.readers.numbers import is_blank, is_footer, read_id, read_numbers
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions, heading_key
from core.readers.table import Table

# Each column's heading in Kaggle's files, and then others.
HEADINGS = {
    "sex": ("Gender", "sex"),
    "age": ("Age", "age years"),
    "height_cm": ("Height", "height cm", "height in"),
    "weight_kg": ("Weight", "weight kg", "weight lb", "weight lbs"),
    "minutes": ("Duration", "minutes", "duration min", "duration minutes"),
    "heart_rate": ("Heart_Rate", "heart rate bpm", "hr", "pulse"),
    "body_temp": ("Body_Temp", "body temp c", "body temperature", "body temperature c"),
    "activity": ("activity",),
    "person": ("User_ID",),
    "kcal": ("Calories",),
}
_ROLES = {heading_key(each): role for role, headings in HEADINGS.items() for each in headings}
_US_UNITS = {"heightin": INCH, "weightlb": POUND, "weightlbs": POUND}
_SEXES = {"female": 0.0, "male": 1.0}
_SEXES |= {word: _SEXES[sex] for word, sex in SYNONYMS.items() if sex in _SEXES}
_ACTIVITIES = {heading_key(text): k for k, each in ACTIVITIES.items() for text in (k, each.words)}


@dataclass(frozen=True, eq=False)
class BoutTable:
    table: Table
    rows: np.ndarray  # those that are not empty, a repeated header or a total

    def place(self, at: int) -> str:
        """Returns the file and line of a bout, for a message."""
        return self.table.place(int(self.rows[at]))

    def texts(self, role: str) -> list[str]:
        """Returns one column's text for each bout."""
        column = self.table.columns[role]
        return column.texts.take(column.codes[self.rows]).to_pylist()

    def own_columns(self) -> list[tuple[str, list[str]]]:
        """Returns each column that is not empty, under the file's own heading."""
        found = [(each.heading, self.texts(role)) for role, each in self.table.columns.items()]
        return [(heading, texts) for heading, texts in found if heading or any(texts)]

    def need(self, roles: Collection[str]) -> None:
        """Refuses the table if one of these columns is absent or has a blank cell."""
        if absent := [HEADINGS[role][0] for role in roles if role not in self.table.columns]:
            raise UserError(f"{self.table.name} needs these columns: {', '.join(absent)}.")
        for role in roles:
            if blank := [at for at, text in enumerate(self.texts(role)) if is_blank(text)]:
                heading = self.table.columns[role].heading
                raise UserError(f"{self.place(blank[0])}: “{heading}” is blank. Fill it in.")

    def inputs(self) -> np.ndarray:
        """Returns a model's inputs, with a row for each bout, and refuses an impossible bout."""
        inputs = np.column_stack([self.numbers(role) for role in INPUTS])
        for at in np.flatnonzero(~possible(inputs)).tolist():
            try:
                check_bout(inputs[at])
            except UserError as error:
                raise UserError(f"{self.place(at)}: {error}") from error
        return inputs

    def numbers(self, role: str) -> np.ndarray:
        """Returns one column in metric units, with NaN where it is blank or absent."""
        if (column := self.table.columns.get(role)) is None:
            return np.full(len(self.rows), np.nan)
        if role == "sex":
            return np.array(self._chosen(role, _SEXES, "female or male"), float)
        unit = _US_UNITS.get(column.key, Unit(INPUTS[role].unit if role in INPUTS else "kcal"))
        return read_numbers(self.table, column, unit=unit.name)[self.rows] * unit.in_metric

    def activities(self) -> list[str]:
        """Returns the key of each bout's activity."""
        listed = f"one of: {', '.join(ACTIVITIES)}"
        return [str(each) for each in self._chosen("activity", _ACTIVITIES, listed)]

    def _chosen(self, role: str, options: Mapping[str, object], allowed: str) -> list[object]:
        texts = self.texts(role)
        meaning = {text: options.get(heading_key(text)) for text in dict.fromkeys(texts)}
        for text, value in meaning.items():
            if value is None and not is_blank(text):
                raise UserError(f"{self.place(texts.index(text))}: “{text[:40]}” is not {allowed}.")
        return [meaning[text] for text in texts]


def read_bouts(path: Path, options: ReadingOptions = DEFAULT_OPTIONS) -> BoutTable:
    """Reads a table of bouts, without its empty rows, repeated headers and totals."""
    usual = ", ".join(HEADINGS[role][0] for role in INPUTS)
    table = read_list(path, _columns, options, f"A table of bouts has the headings {usual}.")
    columns = list(table.columns.values())
    filled = np.zeros(len(table), bool)
    for column in columns:
        texts = [text.strip() for text in column.texts.to_pylist()]
        filled |= np.array([text not in ("", column.heading) for text in texts])[column.codes]
    filled &= ~np.array(list(map(is_footer, columns[0].texts.to_pylist())))[columns[0].codes]
    if not filled.any():
        raise UserError(f"{table.name} has headings but no bouts. Add a row for each.")
    return BoutTable(table, np.flatnonzero(filled))


def read_labelled(exercise: Path, calories: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns inputs, kcal, and a number for each person.

    The bouts of one ID pair off in the order of the two files.
    """
    bouts, labels = read_bouts(exercise), read_bouts(calories)
    bouts.need(["person", *(role for role in INPUTS if role != "body_temp")])
    labels.need(["person", "kcal"])
    if left_out := bouts.table.left_out + labels.table.left_out:
        raise UserError(left_out[0])
    ids, labelled = (
        [read_id(text, each.table.name) for text in each.texts("person")]
        for each in (bouts, labels)
    )
    if unpaired := (Counter(ids) - Counter(labelled)) + (Counter(labelled) - Counter(ids)):
        raise UserError(
            f"User_ID {next(iter(unpaired))[:40]} has more rows in one of {exercise.name} and "
            f"{calories.name} than in the other. Give each bout a row in both."
        )
    given = labels.numbers("kcal")
    if (wrong := np.flatnonzero(~np.isfinite(given) | (given <= 0))).size:
        raise UserError(f"{labels.place(wrong[0])}: Calories must be a number above 0.")
    kcal = np.empty(len(ids))
    kcal[np.argsort(ids, kind="stable")] = given[np.argsort(labelled, kind="stable")]
    return bouts.inputs(), kcal, np.unique(ids, return_inverse=True)[1]


def _columns(keys: list[str]) -> dict[int, str]:
    """Returns every column, so that the table can be given back whole."""
    if sum(key in _ROLES for key in keys) < 2:
        return {}
    return {at: _ROLES.get(key, str(at)) for at, key in enumerate(keys)}
