"""Brings a draft up to date with a newer suggestion, and keeps what the prescriber changed."""

from dataclasses import dataclass, replace
from typing import Any

from core.prescription.draft import Draft, PrescribedExercise
from core.prescription.exercise_selection import in_order

# Fields that are only valid together are merged together.
_PARTS = {
    "the aerobic dose": ("stages", "modes"),
    "the days": ("shared_days",),
    "the step goal": ("step_goal",),
    "the review": ("review_weeks",),
    "the goal": ("goal",),
    "the note": ("note",),
    "the carer's page": ("carer_page",),
    "the weeks to print": ("print_all_weeks",),
}


@dataclass(frozen=True)
class Merged:
    draft: Draft
    kept: tuple[str, ...]  # the parts where an edit was kept although the suggestion changed too


def merge(draft: Draft, old: Draft, new: Draft) -> Merged:
    """Returns a draft that was made from `old`, with its unedited parts as they are in `new`."""
    kept: list[str] = []

    def choose(name: str, mine: Any, before: Any, now: Any) -> Any:
        if mine == before:
            return now
        if mine and now not in (before, mine):
            kept.append(name)
        return mine

    fields: dict[str, Any] = {}
    for name, part in _PARTS.items():
        versions = ([getattr(each, field) for field in part] for each in (draft, old, new))
        fields |= zip(part, choose(name, *versions), strict=True)
    mine, before, now = map(_by_ladder, (draft, old, new))
    practices: list[PrescribedExercise] = []
    for ladder, listed in (now | mine).items():
        name, versions = (
            f"“{listed[0].rung().name}”",
            (e.get(ladder, []) for e in (mine, before, now)),
        )
        practices += choose(name, *versions)
    return Merged(replace(draft, practices=in_order(practices), **fields), tuple(kept))


def _by_ladder(draft: Draft) -> dict[str, list[PrescribedExercise]]:
    found: dict[str, list[PrescribedExercise]] = {}
    for practice in draft.practices:
        found.setdefault(practice.rung().ladder or practice.exercise, []).append(practice)
    return found
