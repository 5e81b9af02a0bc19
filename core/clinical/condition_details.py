"""Whether a detail, such as a site or a test's result, leaves a condition's rules as they are."""

import re
from collections.abc import Sequence
from functools import cache

from core.clinical.condition_dates import is_recent_if_undated
from core.clinical.condition_terms import VERTEBRAE, Term, TermKind, name_words
from core.clinical.conditions import conditions, with_implied

# The rules of these conditions are the same in any part of the body, or ask for the part.
_ANY_SITE = {"osteoarthritis", "rheumatoid_arthritis", "arthritis", "gout", "osteoporosis"}
_ANY_SITE |= {"osteopenia", "neuropathy", "diabetic_neuropathy", "bursitis"}
_ANY_SITE |= {"eczema", "psoriasis", "basal_cell_carcinoma", "tendinopathy", "chronic_pain"}
_ANY_SITE |= {"cataract", "cataract_surgery", "glaucoma", "macular_degeneration", "hearing_loss"}
_ANY_SITE |= {"bone_metastases", "venous_thromboembolism", "lymphoedema"}
_BACK = {"spine", "spinal", "lumbar", "thoracic", "back", "lumbar region", *VERTEBRAE}
_LOW_BACK = {part for part in _BACK if part.startswith("l")}
_OWN_SITES = {
    "vertebral_fracture": _BACK,
    "spinal_stenosis": _LOW_BACK,
    "disc_disease": _LOW_BACK,
    "spinal_surgery": _LOW_BACK,
    "spondylolisthesis": _LOW_BACK,
    "foot_ulcer": {"foot", "heel", "toe", "big toe"},
    "peripheral_artery_disease": {"leg"},
    "hemiparesis": {"arm", "leg"},
    "dialysis": {"arm"},
    "leg_ulcer": {"leg", "shin", "calf", "ankle"},
}
# No rule of these conditions depends on the figure.
_MEASURES = {
    r"(?:lv)?ef|ejection": {"heart_failure", "cardiomyopathy"},
    "egfr": {"kidney_disease"},
    "fev1": {"copd", "asthma", "bronchiectasis"},
    "t.?score": {"osteoporosis", "osteopenia"},
    "cha": {"atrial_fibrillation"},
    "gleason": {"prostate_cancer"},
    "bmi": {"obesity"},
    "mmse|moca": {"dementia"},
    "cfs|rockwood": {"frailty"},
    "mrc": {"copd", "bronchiectasis", "pulmonary_fibrosis"},
    r"\d+ ?pack": {"smoker", "former_smoker"},
    r"[\d.]+ ?l": {"home_oxygen"},
}
PRESERVED_EJECTION = 50  # %, from which the valve rules hold (ESC 2020)
KIDNEY_FAILURE_EGFR = 15  # below it is stage 5, which is a record of its own
_PLAUSIBLE_AORTA_MM = (20, 200)  # outside these, the unit was mistyped


def is_harmless_detail(found: Sequence[Term], at: int, keys: set[str]) -> bool:
    """Returns whether the body part, detail, size, measure or warning at this place is
    understood."""
    term = found[at]
    implied = {each for key in keys for each in with_implied(key)}
    if term.kind is TermKind.BODY_PART:
        owners = _owners(found, at) or keys
        return all(_has_site(key, term.value) for key in owners)
    if term.kind is TermKind.DETAIL:
        return any(term.value in _details(key) for key in keys)
    if term.kind is TermKind.SIZE:
        low, high = _PLAUSIBLE_AORTA_MM
        return "aortic_aneurysm" not in implied or low <= float(term.value) <= high
    if term.kind is TermKind.MEASURE:
        return _is_harmless_measure(term.value, implied)
    if keys and all(term.value in _details(key) for key in keys):
        return True  # a warning elsewhere, such as the "recurrent" of depression
    # Without a date a fracture or operation is taken as recent, so saying so adds nothing.
    if term.value.startswith("in "):
        return any(key.endswith("fracture") for key in keys)
    recent = term.value in ("recent", "recently")
    return recent and bool(keys) and all(map(is_recent_if_undated, keys))


@cache
def _details(key: str) -> frozenset[str]:
    listed = (text for each in with_implied(key) for text in conditions()[each].details)
    return frozenset(" ".join(name_words(text)) for text in listed)


def _owners(found: Sequence[Term], at: int) -> set[str]:
    """The names on either side of the run of body parts that this one is in."""
    owners = set()
    for side in (reversed(found[:at]), found[at + 1 :]):
        for term in side:
            if term.kind is TermKind.NAME:
                owners.add(term.value)
            if term.kind is not TermKind.BODY_PART and (term.value != "and" or owners):
                break
    return owners


def _has_site(key: str, part: str) -> bool:
    return key in _ANY_SITE or any(part in _OWN_SITES.get(each, ()) for each in with_implied(key))


def _is_harmless_measure(text: str, implied: set[str]) -> bool:
    figure = min(map(float, re.findall(r"\d+(?:\.\d+)?", text)))
    if text.startswith("egfr") and "kidney_failure" not in implied:
        below = figure < KIDNEY_FAILURE_EGFR or "<" in text
        return "kidney_disease" in implied and not below
    if re.match(r"(?:lv)?ef|ejection", text):
        if figure >= PRESERVED_EJECTION and "<" not in text:
            return True
        if implied & {"aortic_stenosis", "valve_disease"}:
            return False
    return any(re.match(start, text) and keys & implied for start, keys in _MEASURES.items())
