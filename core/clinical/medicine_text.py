"""Reads medicines as people type or paste them. A name is matched exactly or not at all."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.clinical.medicines import KnownName, Tokens, catalogue, classes, tokenise

_RELEASED_KEYS = (
    "beta_blocker",
    "other_rate_limiting",
    "insulin",
    "sulfonylurea",
    "anticoagulant",
    "other",
)
_JOINERS = ("and", "or", "with", "plus", "+", "&", "/")
# Endings of generic names. They stop an unknown medicine from passing as the reason for another.
_DRUG_ENDING = re.compile(
    r"(?:ol|pril|sartan|pine|ide|pam|lam|ban|arin|formin|zin|tin|zole|done|pram|etine|osin|mab)$"
)

# A raised dot between digits is a decimal point.
_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙►▸➢✓\uf0b7\uf0a7]|(?<!\d)·|·(?!\d)")
_MARKER = re.compile(r"[-–—*> ]+|\(?\d{1,2}(?:\)|\.(?!\d))")
# Brackets are matched too, so that the commas inside them are passed over.
_COMMA = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|(?<=\d),(?=\d)|(?P<separator>[,，、])")
_ALLERGY = re.compile(r"\s*(?:allerg(?:ic|y|ies)|intoleran(?:t|ce)) (?:to|of)\b", re.IGNORECASE)
_PAUSE = re.compile(r"[)\]]|,(?!\d)")


@dataclass(frozen=True)
class MedicineReading:
    """What one entry names.

    It is `unclassified` if any part is not recognised, and `doubtful` if the medicine may not be
    taken now. Either way, `classes` and `generics` hold all that was recognised.
    """

    classes: frozenset[str]
    generics: tuple[str, ...]
    unclassified: bool
    doubtful: bool
    unread: tuple[str, ...] = ()  # the words that are in no list


class _Term(NamedTuple):
    """A word or phrase. Its kind is name, joiner, number, pause, unknown or a list of words."""

    kind: str
    tokens: Tokens


def split_medicines(text: str) -> list[str]:
    """Returns the entries of a pasted list or table cell, as typed but with whitespace tidied.

    Only bullets, numbering and bare headings are dropped. Nothing is joined across ';' or '|', so
    entries can be stored with ';' between them, in any order, and split again.
    """
    entries = []
    pending = re.split("[;|；]", text)[::-1]
    while pending:
        piece = pending.pop()
        parts = _split_piece(piece)
        # Joining or trimming can expose a new separator, so split until nothing changes.
        if parts == [piece]:
            entries.append(piece)
        else:
            pending.extend(reversed(parts))
    return entries


@lru_cache(maxsize=16384)
def read_medicine(entry: str) -> MedicineReading:
    """Returns the classes and generics that one entry names, and how far it was understood."""
    if key := medicine_key(entry):
        return MedicineReading(frozenset([key]), (), unclassified=False, doubtful=False)
    if tokenise(entry) in catalogue().words["nothing"]:
        return MedicineReading(frozenset(), (), unclassified=False, doubtful=False)
    terms = _terms(entry)
    names = list(_names(terms))
    return MedicineReading(
        classes=frozenset(key for known in names for key in known.classes),
        generics=tuple(dict.fromkeys(generic for known in names for generic in known.generics)),
        unclassified=not names or any(known.vague for known in names) or _has_unknown(terms),
        doubtful=any(term.kind == "doubt" for term in terms),
        unread=tuple(term.tokens[0] for term in terms if term.kind == "unknown"),
    )


def medicine_key(entry: str) -> str | None:
    """Returns the class key if the entry is only a released key or its name, and otherwise None."""
    return _released_spellings().get(_squash(entry))


def nearest_medicines(entry: str) -> list[str]:
    """Returns up to three known names that are spelt like the unrecognised words of an entry."""
    unknown = [term.tokens[0] for term in _terms(entry) if term.kind == "unknown"]
    spellings = {" ".join(tokens): known.name for tokens, known in catalogue().names.items()}
    # The whole entry is tried last, for names of several words.
    nearest = [
        spellings[match]
        for word in (*unknown[:3], " ".join(tokenise(entry)))
        for match in difflib.get_close_matches(word, spellings, cutoff=0.75)
    ]
    return list(dict.fromkeys(nearest))[:3]


def _split_piece(piece: str) -> list[str]:
    """Splits at lines, bullets and commas, and keeps directions with the medicine before them."""
    entries: list[str] = []
    can_join = False
    for line in _BULLET.sub("\n", piece).splitlines():
        for item in _numbered_items(" ".join(line.split())):
            under_doubt = False
            for separator, part in _comma_parts(_without_markers(item)):
                if _is_heading(part):
                    can_join = under_doubt = False
                elif can_join and (_is_directions(part) or (under_doubt and ":" not in part)):
                    entries[-1] += separator + part
                elif part.strip():
                    entries.append(part)
                    can_join, under_doubt = True, _opens_doubted_list(part)
    return [" ".join(entry.split()) for entry in entries]


def _numbered_items(line: str) -> Iterator[str]:
    """Yields the items of "1. ... 2. ..." on one line, or else the whole line."""
    start = 0
    if first := re.match(r"1([.)]) ?\D", line):
        number = 2
        while (position := line.find(f" {number}{first[1]} ", start)) >= 0:
            yield line[start:position]
            start, number = position + 1, number + 1
    yield line[start:]


def _without_markers(item: str) -> str:
    """Returns a list item without its leading dashes and numbers."""
    start = 0
    while marker := _MARKER.match(item, start):
        start = marker.end()
    return item[start:]


def _comma_parts(item: str) -> Iterator[tuple[str, str]]:
    """Yields each part between commas, with the separator that would join it to the one before."""
    start, separator = 0, " "
    for match in _COMMA.finditer(item):
        if match["separator"]:
            yield separator, item[start : match.start()]
            start, separator = match.end(), match["separator"]
    yield separator, item[start:]


def _is_heading(part: str) -> bool:
    """Says whether a part only introduces a list, as "Current medication:" does."""
    tokens = tokenise(part)
    if not tokens or any((token,) not in catalogue().words["heading"] for token in tokens):
        return False
    # Without its colon, "other medicine" or "regular tablets" is an answer.
    return part.rstrip().endswith(":") or (len(tokens) > 1 and tokens[0] in ("current", "repeat"))


def _opens_doubted_list(part: str) -> bool:
    """Says whether a part starts as "Allergies: …" or "allergic to …" does. What follows it on the
    line may be more of the same, so it is kept with it, for a clinician to settle."""
    title, colon, _ = part.partition(":")
    kinds = {term.kind for term in _terms(title)}
    return bool(_ALLERGY.match(part)) or (bool(colon) and "doubt" in kinds and "name" not in kinds)


def _is_directions(part: str) -> bool:
    """Says whether a part only tells how or why the medicine before it is taken."""
    terms = _terms(part)
    return (
        bool(terms)
        and not part.rstrip().endswith(":")
        and terms[0].kind != "complaint"
        and tokenise(part) not in catalogue().words["nothing"]
        and all(term.kind != "name" for term in terms)
        and not _has_unknown(terms)
    )


def _squash(text: str) -> str:
    """Returns a class name without the differences of case, spacing, plural and ph for f."""
    joined = re.sub(r"[\s_\-‐‑–]", "", text.casefold())
    return joined.replace("β", "beta").replace("sulph", "sulf").removesuffix("s")


@cache
def _released_spellings() -> dict[str, str]:
    return {_squash(name): key for key in _RELEASED_KEYS for name in (key, classes()[key].name)}


@cache
def _kinds() -> dict[Tokens, str]:
    """Returns the kind of every known word and phrase."""
    words = catalogue().words
    kinds = {
        tokens: kind
        for kind in ("direction", "count", "complaint", "tablet", "form", "local_form", "doubt")
        for tokens in words[kind]
    }
    kinds |= dict.fromkeys(catalogue().names, "name")
    kinds |= {(joiner,): "joiner" for joiner in _JOINERS}
    kinds["for",] = "direction"
    # Alone, these are a released key. In "aspirin and others" they are medicines not named.
    for name in ("other", "others", "other medicine", "other medicines"):
        del kinds[tokenise(name)]
    return kinds


@cache
def _longest_phrases() -> dict[str, int]:
    """Returns the length of the longest known phrase that starts with each token."""
    return {tokens[0]: len(tokens) for tokens in sorted(_kinds(), key=len)}


def _terms(text: str) -> list[_Term]:
    """Cuts a text into terms, with a pause for each comma or closing bracket between them."""
    terms: list[_Term] = []
    for clause in _PAUSE.split(text):
        if tokens := tokenise(clause):
            if terms:
                terms.append(_Term("pause", (",",)))
            terms.extend(_clause_terms(tokens))
    return terms


def _clause_terms(tokens: Tokens) -> Iterator[_Term]:
    """Yields the terms of a clause, taking the longest known phrase each time."""
    kinds = _kinds()
    start = 0
    while start < len(tokens):
        token = tokens[start]
        for length in range(_longest_phrases().get(token, 0), 0, -1):
            if (phrase := tokens[start : start + length]) in kinds:
                term = _Term(kinds[phrase], phrase)
                break
        else:
            # Single letters come from "b.d.", "M/R" and "Humulin I".
            letter = len(token) == 1 and token.isascii()
            kind = "number" if token.isdigit() else "direction" if letter else "unknown"
            term = _Term(kind, (token,))
        yield term
        start += len(term.tokens)


def _names(terms: list[_Term]) -> Iterator[KnownName]:
    """Yields what each name stands for, in the form in which it is given."""
    for index, term in enumerate(terms):
        if term.kind != "name":
            continue
        if index and terms[index - 1].kind == "name" and term.tokens in catalogue().words["salt"]:
            continue
        known = catalogue().names[term.tokens]
        can_be_local = known.generics and catalogue().local_generics.issuperset(known.generics)
        if can_be_local and _is_local(terms, index):
            yield KnownName(known.name, frozenset(["local_treatment"]), known.generics)
        else:
            yield known


def _is_local(terms: list[_Term], index: int) -> bool:
    """Says whether the name at an index is given as a cream, gel or eye drop.

    Only a strength may come between the two. In "diltiazem 120 mg daily cream for legs" the cream
    is something else, and the tablets must keep their effect.
    """
    if index == 1 and terms[0].tokens == ("topical",):
        return True
    for term in terms[index + 1 : index + 8]:
        if term.kind != "number" and term.tokens not in catalogue().words["salt_or_strength"]:
            return term.kind == "local_form"
    return False


def _has_unknown(terms: list[_Term]) -> bool:
    """Says whether any part between "and", "/" and the like may be an unrecognised medicine."""
    parts: list[list[_Term]] = [[]]
    for term in terms:
        if term.kind == "joiner":
            parts.append([])
        parts[-1].append(term)
    return any(_has_unknown_word(part) or _is_unnamed_medicine(part) for part in parts)


def _has_unknown_word(part: list[_Term]) -> bool:
    """Says whether a part has an unknown word, other than in the reason that follows "for"."""
    in_reason = False
    for index, term in enumerate(part):
        if term.tokens[0] == "for":
            in_reason = True
        elif term.kind in ("name", "number", "pause"):
            in_reason = False
        elif term.kind == "unknown":
            has_dose = index + 1 < len(part) and part[index + 1].kind == "number"
            if not in_reason or has_dose or _DRUG_ENDING.search(term.tokens[0]):
                return True
    return False


def _is_unnamed_medicine(part: list[_Term]) -> bool:
    """Says whether a part is a medicine without a name, such as "eye drops" or "heart tablets"."""
    if not part or any(term.kind == "name" for term in part):
        return False
    # A brand with Plus after it holds a second drug.
    if part[0].tokens == ("plus",):
        return True
    kinds = [term.kind for term in part if term.kind != "joiner" and term.tokens != ("a",)]
    if ("complaint", "tablet") in pairwise(kinds):
        return True
    if kinds[:1] == ["tablet"] and "complaint" in kinds:
        return True
    # "Two drops" and the end of "50 micrograms/ml eye drops" are doses of the medicine before.
    is_strength = part[0].tokens == ("/",)
    return any(
        kind in ("form", "local_form")
        and before not in ("number", "count")
        and (before == "start" or not is_strength)
        for before, kind in pairwise(["start", *kinds])
    )
