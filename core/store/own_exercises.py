"""The exercises that a clinic has added to the library."""

import json

from sqlite_utils import Database

from core.prescription.exercises import Exercise, exercise_from
from core.store.clinic import Change
from core.store.plan_json import to_json


def by_key(db: Database) -> dict[str, Exercise]:
    """Returns the clinic's own exercises, in the order of their names."""
    rows = db.execute("SELECT exercise FROM own_exercises")
    found = [exercise_from(json.loads(text)) for (text,) in rows]
    return {each.key: each for each in sorted(found, key=lambda each: each.name.casefold())}


def save(change: Change, exercise: Exercise) -> None:
    """Adds an exercise, or replaces the one with its key."""
    row = [exercise.key, to_json(exercise)]
    change.db.execute("INSERT OR REPLACE INTO own_exercises VALUES (?, ?)", row)


def delete(change: Change, key: str) -> None:
    """Deletes an exercise."""
    change.db.execute("DELETE FROM own_exercises WHERE key = ?", [key])
