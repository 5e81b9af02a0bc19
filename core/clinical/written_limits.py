"""Limits that a doctor's free text plainly states. Reading them can only make a plan stricter."""

import re
from dataclasses import dataclass

_NO = r"\b(?:no|not|non|avoid|never|don'?t)\b.*"
_ARM = r"\b(?:arms?|hands?|wrists?|upper (?:limb|body)s?|shoulders?)\b"
_UNLOADED = r"(?:\bno[nt]?[ -]weight[ -]?bearing|\bnwb\b|\bpartial weight|\bkeep weight off)"
_RESTRICTIONS = {
    "no_arm_loading": (
        rf"{_NO}\b(?:push|pull|press[ -]?up|lift|arm (?:work|exercise|loading))"
        rf"|{_NO}(?:load|weight).*{_ARM}|{_UNLOADED}.*{_ARM}|\bsternal precautions"
    ),
    "no_weight_bearing": rf"{_UNLOADED}(?!.*{_ARM})",
    "seated_only": (
        r"\b(?:seated|sitting|chair)\b[\w -]{0,20}\bonly\b|\bonly (?:seated|sitting|chair)"
        r"|\b(?:no|not|avoid) (?:to )?(?:stand|walk)(?:ing)?\s*(?:$|or\b|and\b)"
    ),
    "hip_precautions": r"(?<!no )\bhip precautions",
    "no_overhead": rf"{_NO}(?:overhead|above (?:the )?(?:head|shoulder))|\bsternal precautions",
    "no_spinal_bending": rf"{_NO}\b(?:bend|twist|spinal flexion)",
    "no_resistance": rf"{_NO}\b(?:weights|resistance|bands?)\b",
    "no_impact": rf"{_NO}\b(?:jog|run|jump|impact)",
    "no_pool": rf"{_NO}\b(?:swim|pool|hydro)",
    "no_floor": rf"{_NO}\b(?:floor|kneel)",
    "no_aerobic": r"\b(?:no|avoid) (?:aerobic|cardio)\b",
}
_AT_MOST = re.compile(
    r"at most|\bmax|\bno(?:t)? (?:\w+ )*(?:more|longer|over|exceed)|up to|\bonly\b|\blimit|"
    r"\bunder\b|less than|or less|<"
)
_MINUTES = re.compile(r"(\d+)[ -]*min")


@dataclass(frozen=True)
class WrittenLimits:
    restrictions: frozenset[str]  # keys of vocabulary.RESTRICTIONS
    max_minutes: int | None


def read_limits(text: str) -> WrittenLimits:
    clauses = re.split(
        r"[.;]|,(?! ?(?:max|at most|\w+ing (?:or|and)\b|\w+ing,))|\bbut\b", text.lower()
    )
    found = {
        key
        for key, pattern in _RESTRICTIONS.items()
        if any(re.search(pattern, clause.strip()) for clause in clauses)
    }
    minutes = [
        int(number)
        for clause in clauses
        if _AT_MOST.search(clause)
        for number in _MINUTES.findall(clause)
    ]
    return WrittenLimits(frozenset(found), min(minutes, default=None))
