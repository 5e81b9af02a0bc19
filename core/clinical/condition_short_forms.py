"""Settles words that can name more than one condition, such as AS, from the rest of an entry."""

import re
from collections.abc import Iterator, Sequence

from core.clinical.condition_terms import VERTEBRAE, Term, TermKind

_VALVE = "aortic_stenosis valve_disease valve_replacement aortic_valve_replacement heart_murmur"
_VALVE += " valve echo calcific rheumatic"
_CORONARY = "coronary_disease heart_attack angina unstable_angina lad rca lcx"
_GRADED = "mild moderate severe"
# Each meaning, with the words and keys that point to it.
_MEANINGS: dict[str, dict[str, str]] = {
    "as": {
        "aortic_stenosis": f"{_VALVE} {_GRADED} ar mr",
        "ankylosing_spondylitis": "hla b27 axial spine spinal back back_pain uveitis iritis "
        "biologic adalimumab humira etanercept secukinumab naproxen",
    },
    "ms": {
        "valve_disease": f"{_VALVE} mr mitral",
        "multiple_sclerosis": "relapsing remitting relapse progressive spasticity",
    },
    "pd": {
        "dialysis": "kidney_disease kidney_failure urinary_catheter peritoneal",
        "parkinsons": "idiopathic freezing_of_gait essential_tremor dyskinesia dementia hoehn "
        "levodopa sinemet madopar careldopa beneldopa rotigotine ropinirole",
    },
    "chb": {"complete_heart_block": "pacemaker paced syncope bradycardia"},
    "hemiarthroplasty": {
        "hip_replacement": "hip_fracture osteoporotic_hip_fracture hip",
        "shoulder_replacement": "arm_fracture shoulder",
    },
    "stent": {"coronary_stent": _CORONARY},
    "des": {"coronary_stent": _CORONARY},
    "hd": {"dialysis": "kidney_disease kidney_failure dialysis mwf"},
    "aka": {"amputation": "left right both peripheral_artery_disease prosthesis"},
    "adt": {"androgen_deprivation": "prostate_cancer"},
} | {form: {"valve_disease": f"{_VALVE} {_GRADED}"} for form in ("mr", "ar", "tr")}
# In small letters these are also an ordinary word, a title or a unit.
_NEED_CAPITALS = {"as", "ms", "mr", "ar", "tr"}
_AFTER_PLAIN_AS = {"a", "an", "per", "above", "below", "before", "needed", "required", "well"}
_AFTER_PLAIN_AS |= {"child", "result", "yet"}
_SPINE = {"vertebra", "vertebrae", "vertebral", "spine", "spinal", "lumbar", "thoracic", "wedge"}
_SPINE |= {"osteoporosis", "vertebral_fracture", *VERTEBRAE}
_OTHER_PARTS = {"lung", "lobe", "lobar", "basal", "lll", "rll", "rml", "lul", "rul", "airway"}
_OTHER_PARTS |= {"tracheal", "disc", "arch", "head", "midfoot"}


def with_short_forms(found: Sequence[Term], entry: str) -> Iterator[Term]:
    """Yields the terms, with each ambiguous word as its one meaning or as a guess at every one."""
    cues = {word for term in found for word in (term.value, term.side, *term.text.split())}
    for at, term in enumerate(found):
        if term.kind is TermKind.UNKNOWN and term.value in _MEANINGS:
            yield from _meanings(found, at, cues, entry)
        elif term.value == "syncope" and term.text in ("collapse", "collapses", "collapsed"):
            yield _collapse(found, at)
        else:
            yield _other_word(found, at, cues) if term.kind is TermKind.UNKNOWN else term


def _other_word(found: Sequence[Term], at: int, cues: set[str]) -> Term:
    """An unknown word, or the condition that it names in this company."""
    term = found[at]
    kinds = {each.kind for each in found}
    if term.value == "aorta" and cues & {"ascending", "thoracic", "root"}:
        # An aorta's size is on a problem list because it is wide.
        guessed = TermKind.SIZE not in kinds
        return term._replace(kind=TermKind.NAME, value="thoracic_aneurysm", guessed=guessed)
    if term.value == "turn" and "funny" in cues:
        return term._replace(kind=TermKind.NAME, value="syncope", guessed=True)
    if term.value in ("o2", "oxygen") and at and re.fullmatch(r"[\d.]+ ?l.*", found[at - 1].text):
        return term._replace(kind=TermKind.NAME, value="home_oxygen")
    if term.value in ("rt", "xrt") and any(cue.endswith("cancer") for cue in cues):
        # Whether a dated course has ended is asked of everyone with cancer.
        if TermKind.DATE in kinds and "on" not in cues:
            return term._replace(kind=TermKind.HARMLESS)
        return term._replace(kind=TermKind.NAME, value="cancer_treatment", guessed=True)
    return term


def _meanings(found: Sequence[Term], at: int, cues: set[str], entry: str) -> list[Term]:
    term = found[at]
    meanings = _MEANINGS[term.value]
    capitals = bool(re.search(rf"\b{term.value.upper()}\b", entry.replace(".", "")))
    following = found[at + 1] if at + 1 < len(found) else None
    graded = at > 0 and found[at - 1].kind is TermKind.GRADE
    if term.value == "aka" and not capitals:
        return [term]  # also known as
    if term.value == "as" and following and following.text in _AFTER_PLAIN_AS:
        return [term]
    runs_on = following and following.kind in (TermKind.UNKNOWN, TermKind.NAME)
    if term.value in _NEED_CAPITALS and runs_on and not (capitals or graded):
        return [term]  # "Mr Shah"
    pointed = [key for key, words in meanings.items() if not cues.isdisjoint(words.split())]
    if len(pointed) == 1:
        return [term._replace(kind=TermKind.NAME, value=pointed[0])]
    if term.value == "stent" and at and found[at - 1].kind is TermKind.UNKNOWN:
        return [term]  # "ureteric stent"
    return [term._replace(kind=TermKind.NAME, value=key, guessed=True) for key in meanings]


def _collapse(found: Sequence[Term], at: int) -> Term:
    """A collapse is a blackout, unless it is said of a part of the body."""
    term = found[at]
    beside = found[max(at - 1, 0) : at + 2]
    words = {each.value for each in beside}
    if words & _SPINE == {"osteoporosis"}:
        return term._replace(guessed=True)
    if words & _SPINE:
        return term._replace(value="vertebral_fracture")
    if words & _OTHER_PARTS or any(each.kind is TermKind.BODY_PART for each in beside):
        return term._replace(kind=TermKind.UNKNOWN, value="collapse")
    return term
