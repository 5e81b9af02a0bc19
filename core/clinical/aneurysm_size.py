"""Grades an aortic aneurysm from the size that its entry gives."""

import re
from functools import lru_cache

from core.clinical.condition_terms import TermKind
from core.clinical.condition_text import read_condition, terms_in_context

LARGE_ABDOMINAL_MM = {"male": 55, "female": 50}
THORACIC_LIGHT_MM, THORACIC_HOLD_MM = 45, 50
_ABDOMINAL = re.compile(r"aaa|abdominal|infrarenal|i71\.?4")


@lru_cache(maxsize=1024)
def aneurysm_grade(entry: str, sex: str | None) -> str | None:
    """Returns one of vocabulary.ANEURYSM_GRADES, or None if the entry does not settle it."""
    found, reading = terms_in_context(entry), read_condition(entry)
    size = max((float(term.value) for term in found if term.kind is TermKind.SIZE), default=None)
    if size is None:
        return None
    # A small size loosens rules, so it must be this aneurysm's, today, with nothing else said.
    sure = not (reading.unrecognised or reading.doubt) and len(reading.keys) == 1
    sure &= not any(t.kind is TermKind.PENDING or t.value in ("was", "previously") for t in found)
    if "thoracic_aneurysm" in reading.keys:
        if size > THORACIC_HOLD_MM:
            return "thoracic_over_50"
        band = "thoracic_under_45" if size < THORACIC_LIGHT_MM else "thoracic_45_to_50"
        return band if sure else None
    if not any(_ABDOMINAL.search(term.text) for term in found):
        return None
    if size >= LARGE_ABDOMINAL_MM.get(sex or "", min(LARGE_ABDOMINAL_MM.values())):
        return "large_abdominal"
    return "small_abdominal" if sure else None
