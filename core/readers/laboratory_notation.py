"""Reads what a laboratory writes around a result: its unit, a flag, or why there is none."""

import re
import unicodedata

from core.clinical.bounded_results import BOUNDED_FIELDS
from core.clinical.fields import Field, Unit

_RESULT = re.compile(r"\s*\*?\s*([\d.,]+)(.*)", re.DOTALL)
_FLAG = "(?:hh?|ll?|high|low)?"
# Other ways to write the same unit, as `_spelling` leaves them. None changes the number.
_SPELLINGS = {
    "egfr": r"mls?/min(?:(?:/|per)1[.,]73(?:m2?|sqm)?)?",
    "platelets": r"x?10e?9/l|x?10e?3/(?:[uμ]l|mm3)|k/[uμ]l",
}
_NO_RESULT = re.compile(
    r"(?:(?:platelets?|sample|specimen) )?"
    r"(?:clump(?:ed|s|ing)|clotted|ha?emoly[sz]ed|insufficient|unsuitable|rejected|pending"
    r"|not (?:done|tested|available|calculated)|unable to calculate|no result)"
    r"(?: (?:platelets|sample|specimen))?\.?",
    re.IGNORECASE,
)


def bare_result(spec: Field, text: str, unit: Unit) -> str:
    """Returns a laboratory's figure without its flag or this unit.

    Any other text comes back as it is, so a figure in another unit is still no number.
    """
    match = _RESULT.fullmatch(text) if spec.name in BOUNDED_FIELDS else None
    if match is None:
        return text
    spellings = _SPELLINGS.get(spec.name) or re.escape(_spelling(unit.name))
    if spec.name == "urine_acr_mg_g":
        spellings += "(?:creat(?:inine)?)?"
    known = re.fullmatch(f"{_FLAG}(?:(?:{spellings}){_FLAG})?", _spelling(match[2]))
    return match[1] if known else text


def is_no_result(text: str) -> bool:
    """Returns whether a laboratory says that it has no result, as with "Clumped"."""
    return bool(_NO_RESULT.fullmatch(text.strip()))


def _spelling(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).lower().replace("×", "x")
    return re.sub(r"[\s()\[\]*^]", "", plain)
