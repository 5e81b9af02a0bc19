"""Reads a laboratory's result that is only a bound, such as >90, for tables and forms alike.

A bound stands in for the result where that cannot mislead. Otherwise it answers nothing.
"""

import math
import re
from dataclasses import dataclass

from core.clinical.chart import SEVERE_EGFR
from core.clinical.fields import Field, Unit
from core.clinical.holds import KETONE_GLUCOSE, LOW_GLUCOSE, LOW_HAEMOGLOBIN_WITH_HEART_DISEASE
from core.clinical.precautions import PLATELETS_FOR_RESISTANCE

_BOUND = re.compile(
    r"\s*([<>＜＞]=?|=[<>]|[≤≥⩽⩾]|(?:less|more|greater) than|under|below|over|above)\s*([\d.,].*)",
    re.IGNORECASE,
)
_BELOW = re.compile(r"[<＜≤⩽]|less|under|below", re.IGNORECASE)
_OR_EQUAL = re.compile(r"[=≤≥⩽⩾]")


@dataclass(frozen=True)
class _Usable:
    """Which bounds of a result may stand in for it, in the stored unit."""

    below: float  # a result that is below this, or below anything less
    above: float  # a result that is above this, or above anything more
    step: float = 0  # its last digit, since a rule for "under 20" must apply to <20


# On the unwell side, these are where a rule applies, or where the risk is already raised. On the
# well side, they are where the shipped risk model holds nothing against the patient. So an ACR
# under 3 mg/mmol is not read: it is a normal result, and 3 is a raised one.
_USABLE = {
    "egfr": _Usable(SEVERE_EGFR, 90, step=1),
    "urine_acr_mg_g": _Usable(10, 26),
    "albumin_g_dl": _Usable(3.2, 4.7),
    "haemoglobin_g_dl": _Usable(LOW_HAEMOGLOBIN_WITH_HEART_DISEASE, 13.6, step=0.1),
    "rdw_pct": _Usable(11.8, 19.5),
    "platelets": _Usable(PLATELETS_FOR_RESISTANCE + 1, PLATELETS_FOR_RESISTANCE + 1, step=1),
    "glucose_mmol_l": _Usable(LOW_GLUCOSE, KETONE_GLUCOSE, step=0.1),
}
BOUNDED_FIELDS = _USABLE.keys()
# What the usual low limits, such as <15, are stored as.
_LOW_LIMITS = {"egfr": (14, SEVERE_EGFR - 1), "platelets": (4, 9, 19, 49)}


def split_bound(spec: Field, text: str) -> tuple[str, str]:
    """Returns a bounded result's sign and the rest of its text, or else "" and all of it."""
    match = _BOUND.fullmatch(text) if spec.name in _USABLE else None
    return (match[1], match[2]) if match else ("", text)


def stand_in(spec: Field, sign: str, bound: float) -> float | None:
    """Returns the number to record for a bounded result, or None if any number would mislead.

    An impossible bound comes back as it is, to be refused as that number would be.
    """
    usable = _USABLE[spec.name]
    if not spec.low <= bound <= spec.high:
        return bound
    if not _BELOW.search(sign):
        return bound if bound >= usable.above or math.isclose(bound, usable.above) else None
    highest = round(bound - (0 if _OR_EQUAL.search(sign) else usable.step), 9)
    return max(highest, spec.low) if highest <= round(usable.below - usable.step, 9) else None


def reading_words(sign: str, number: float | None, unit: Unit) -> str:
    """Says what became of a bounded result, to follow "is". `number` is its `stand_in`."""
    if number is None:
        return "left unanswered, since the limit could be far from the true result"
    side = "lower" if _BELOW.search(sign) else "higher"
    shown = f"{round(number / unit.in_metric, 1):g} {unit.name}"
    return f"recorded as {shown}, though the true result may be {side}"


def open_end(name: str, result: float | None) -> str:
    """Returns " or more" or " or less" for a stored result that may stand in for a laboratory's
    usual limit, whose sign is not kept. The words are also true of an exact result."""
    if name == "egfr" and result == _USABLE[name].above:
        return " or more"
    if name == "urine_acr_mg_g":
        return " or less" if 0 < (result or 0) <= _USABLE[name].below else ""
    return " or less" if result in _LOW_LIMITS.get(name, ()) else ""
