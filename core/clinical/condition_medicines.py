"""Finds the medicines that a condition's entry names, as in "AF on apixaban"."""

from collections.abc import Sequence

from core.clinical.condition_terms import Term, TermKind
from core.clinical.medicines import catalogue, tokenise

_LONGEST_NAME = 3  # words
_TAKES = {"on", "taking", "take"}
_DOSE = {"mg", "mcg", "g", "units", "od", "bd", "bid", "tds", "tid", "qds", "prn", "daily"}
_DOSE |= {"weekly", "nocte", "mane", "mr", "xl", "lifelong", "therapy", "inhaler", "injections"}
_REGIMENS = {"reducing", "tapering", "maintenance", "oral", "inhaled", "regular", "daily", "prn"}
_NOT_TAKEN = {"allergy", "allergic", "intolerant", "intolerance"}


def with_medicines(found: Sequence[Term]) -> list[Term]:
    """Returns the terms, with each medicine and its dose as one. One that is denied becomes
    harmless."""
    result: list[Term] = []
    at = 0
    while at < len(found):
        length, keys = _medicine_at(found, at)
        if keys and result and result[-1].text in _REGIMENS:
            result.pop()
        before = [term for term in result if term.value not in ("and", "to")][-1:]
        led = any(term.value in _TAKES or term.kind is TermKind.MEDICINE for term in before)
        # Without "on", potassium or iron is a blood test.
        if not keys or (keys == {"supplement"} and not led):
            result.append(found[at])
            at += 1
            continue
        end = at + length
        while end < len(found) and _is_dose(found[end]):
            end += 1
        text = " ".join(term.text for term in found[at : at + length])
        term = found[at]._replace(kind=TermKind.MEDICINE, value=" ".join(sorted(keys)), text=text)
        lead = len(result) - 1 - (bool(result) and result[-1].value in _TAKES)
        if lead >= 0 and result[lead].value in ("not", "no", "not for", "no longer"):
            result[lead:] = [result[lead]._replace(kind=TermKind.HARMLESS, value="untaken")]
        elif any(each.value in _NOT_TAKEN for each in (*before, *found[end : end + 1])):
            result.append(term._replace(kind=TermKind.UNKNOWN, value=text))
        else:
            result.append(term)
        at = end
    return result


def _medicine_at(found: Sequence[Term], at: int) -> tuple[int, frozenset[str]]:
    """The number of terms in the medicine's name that starts here, and its classes."""
    if found[at].kind in (TermKind.UNKNOWN, TermKind.DETAIL):
        for length in range(min(_LONGEST_NAME, len(found) - at), 0, -1):
            name = tokenise(" ".join(term.text for term in found[at : at + length]))
            known = catalogue().names.get(name)
            # Oxygen is a condition here, and "other" is only a word.
            if known and not known.vague and name[0] not in ("other", "others", "oxygen", "o"):
                return length, known.classes
    return 0, frozenset()


def _is_dose(term: Term) -> bool:
    tokens = tokenise(term.text)
    dose = bool(tokens) and all(token.isdigit() or token in _DOSE for token in tokens)
    return term.kind is TermKind.UNKNOWN and dose
