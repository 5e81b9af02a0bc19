"""Says which condition each date in an entry belongs to."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from core.clinical.condition_procedures import is_procedure
from core.clinical.condition_terms import Term, TermKind
from core.clinical.conditions import conditions, with_implied

# These follow a stroke, so the stroke is no later than their date.
_AFTER_A_STROKE = {"hemiparesis", "aphasia"}


class WrittenDate(NamedTuple):
    """The first and last days that a date such as "2009" or "10/12/2026" could mean."""

    earliest: date
    latest: date


def dates_by_key(found: Sequence[Term]) -> dict[str, WrittenDate]:
    """Returns the latest date of each condition, named or implied, that is dated wherever it is
    named."""
    if not any(term.kind is TermKind.DATE for term in found):
        return {}
    names, dates = _dated_names(found)
    for at in reversed(range(len(names) - 1)):
        if not dates[at] and _came_after(names[at + 1], names[at]):
            dates[at] = dates[at + 1]
    for at in range(1, len(names)):
        # A hemiarthroplasty is how a broken hip is mended, within days.
        mended = "hip_fracture" in with_implied(names[at - 1].value)
        if mended and not dates[at] and "hemiarthroplasty" in names[at].text:
            dates[at] = dates[at - 1]
    warned = any(term.kind is TermKind.WARNING for term in found)
    result: dict[str, WrittenDate] = {}
    for key in {key for name in names for key in with_implied(name.value)}:
        own = [dates[at] for at, name in enumerate(names) if key in with_implied(name.value)]
        # An old date ends precautions, but "blackouts since 2015" have not ended. A stroke's date
        # is kept, because without one it would be taken as old.
        if all(own) and not (warned and (is_recent_if_undated(key) or _is_event(key))):
            result[key] = max((day for days in own for day in days), key=lambda day: day.latest)
    return result


def is_recent_if_undated(key: str) -> bool:
    """Returns whether it has rules that end, and all of them apply when it has no date."""
    rules = (rule for each in with_implied(key) for rule in conditions()[each].rules)
    timed = [rule.if_undated for rule in rules if rule.within_days]
    return bool(timed) and all(timed)


def _is_event(key: str) -> bool:
    return conditions()[key].cardiac_event


def _dated_names(found: Sequence[Term]) -> tuple[list[Term], list[list[WrittenDate]]]:
    """Each name, with the dates after it, or those before it if the entry starts with a date."""
    names: list[Term] = []
    dates: list[list[WrittenDate]] = []
    waiting: list[WrittenDate] = []
    marks = [term for term in found if term.kind in (TermKind.NAME, TermKind.CODE, TermKind.DATE)]
    for term in marks:
        if term.kind is TermKind.DATE:
            day = WrittenDate(*map(date.fromisoformat, term.value.split()))
            (waiting if marks[0].kind is TermKind.DATE else dates[-1]).append(day)
        elif not (names and term.value == names[-1].value and term.kind is not names[-1].kind):
            names.append(term)  # a code and its name count once
            dates.append(waiting)
            waiting = []
    if dates:
        dates[-1] += waiting
    return names, dates


def _came_after(later: Term, first: Term) -> bool:
    """Whether the second name is the treatment or result of the first, so that it dates both."""
    if first.value == "heart_attack":
        return is_procedure(later) and "coronary_disease" in conditions()[later.value].treats
    if first.value == "hip_fracture":
        return later.value == "hip_replacement" and "hemiarthroplasty" in later.text
    return first.value == "stroke" and later.value in _AFTER_A_STROKE
