"""Labels entries by keywords alone, as the baseline and for weak labels."""

from core.models.diary.classes import NOT_EXERCISE
from core.models.diary.keywords import clauses, done_in


def by_keywords(text: str) -> str:
    """Returns the first exercise done, or else rest, or else daily life."""
    done = [name for name in map(done_in, clauses(text)) if name]
    return next((name for name in done if name not in NOT_EXERCISE), (*done, "other_daily")[0])
