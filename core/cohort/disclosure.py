"""Judges which of a study's own variables would give away an identity, an age or a real date."""

import re
from collections.abc import Sequence
from datetime import date

from core.cohort.deidentify import OLDEST_SHOWN
from core.cohort.variables import Value, Variable, VariableKind

OLDEST_AGE, FIRST_YEAR = 125, 1890
_AGE = re.compile(r"(?:^|_)(?:age(?:d|yrs?|years)?|edad|alter|years_old)\d*(?:_|$)")
_AGE_GAP, _MOST = 2, 0.8
# 2000 is more often metres or steps than a year.
_DATED = re.compile(r"(?<!\d)(?:20(?:0[1-9]|[1-4]\d)|\d\d?[/.-]\d\d?[/.-]\d{2,4})(?!\d)")
_MONTH = re.compile(
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])",
    re.IGNORECASE,
)


def why_withheld(variable: Variable, cells: Sequence[tuple[str, Value]]) -> str:
    """Returns why de-identified data leaves a variable out, or nothing if it is kept. `cells` has
    each value with its participant's ID."""
    if variable.kind is VariableKind.TEXT:
        return "free text"
    if _DATED.search(variable.label):
        return "its heading has a date"
    in_levels = map(int, re.findall(r"\d+", " ".join(variable.levels)))
    if _AGE.search(variable.name) and max(in_levels, default=0) > OLDEST_SHOWN:
        return f"it tells ages over {OLDEST_SHOWN} apart"
    if variable.kind is not VariableKind.NUMBER:
        return ""
    numbers = [(who, value) for who, value in cells if isinstance(value, float)]
    if _mostly([who.rpartition(":")[2].lstrip("0") == f"{n:.0f}" for who, n in numbers]):
        return "it repeats the IDs"
    if _mostly([n.is_integer() and FIRST_YEAR <= n <= date.today().year + 1 for _, n in numbers]):
        return "its numbers look like years"
    if _AGE.search(variable.name) and _mostly([n > OLDEST_AGE for _, n in numbers]):
        return "it is an age that is not in years"
    return ""


def is_age(name: str, pairs: Sequence[tuple[float, float]]) -> bool:
    """Returns whether a number is an age, by its name or because it follows people's ages. `pairs`
    has each value with its participant's age."""
    return bool(_AGE.search(name)) or _mostly([abs(n - age) <= _AGE_GAP for n, age in pairs])


def names_a_date(window: str) -> bool:
    """Returns whether a window's name has a year, a date or an English month in it."""
    return bool(_DATED.search(window) or _MONTH.search(window))


def _mostly(findings: Sequence[bool]) -> bool:
    """A few cells may be slips, or codes such as -99."""
    return sum(findings) >= _MOST * len(findings) > 0
