"""Finds conditions by the start of a name or code, or by a near spelling."""

import re
from difflib import get_close_matches
from functools import cache

from core.clinical.condition_terms import TermKind, terms, words
from core.clinical.conditions import conditions


def search_conditions(typed: str, most: int = 12) -> list[tuple[str, str]]:
    """Returns the conditions whose words or codes start as typed, best first, each with what
    matched."""
    wanted = words(typed)
    if not wanted:
        return []
    matches = [
        ((name != wanted, name[0][:2] != wanted[0][:2], is_other, len(text)), key, text)
        for key, text, name, is_other in _searchable()
        # The name as it is written too, since half of a British spelling cannot be made American.
        if all(any(w.startswith(start) for w in (*name, *text.lower().split())) for start in wanted)
    ]
    code = "".join(wanted).upper()
    if re.fullmatch(r"[A-Z]\d\w{0,5}", code):
        for key, each in conditions().items():
            for listed in each.icd10:
                if listed.replace(".", "").startswith(code):
                    matches.append(
                        ((False, True, False, len(listed)), key, f"{listed} {each.name}")
                    )
        if len(found := terms(code)) == 1 and found[0].kind is TermKind.CODE:
            key, dotted = found[0].value, f"{code[:3]}.{code[3:]}".rstrip(".")
            matches.append(((False, False, False, 0), key, f"{dotted} {conditions()[key].name}"))
    best: dict[str, str] = {}
    for _, key, text in sorted(matches):
        best.setdefault(key, text)
    return list(best.items())[:most]


def nearest_conditions(entry: str) -> list[str]:
    """Returns up to three keys whose names are spelt like the entry, to offer and never to
    assume."""
    keys = {" ".join(name): key for key, _, name, _ in _searchable()}
    close = get_close_matches(" ".join(words(entry)), keys, n=12, cutoff=0.7)
    return list(dict.fromkeys(keys[name] for name in close))[:3]


@cache
def _searchable() -> list[tuple[str, str, tuple[str, ...], bool]]:
    """Each name that may be offered: its key, text and words, and whether it is an other name."""
    return [
        (key, name, words(name), name != each.name)
        for key, each in conditions().items()
        if not each.catch_all
        for name in (each.name, *each.also)
    ]
