"""Splits a pasted problem list into entries, each of which can be read alone."""

import re
from collections.abc import Iterator, Sequence

from core.clinical.condition_procedures import is_procedure
from core.clinical.condition_terms import Term, TermKind, known_words
from core.clinical.condition_text import (
    DOUBTING,
    FAMILY_HEADINGS,
    NAMING,
    Doubt,
    read_condition,
    terms_in_context,
)

_LONGEST_CLAUSE = 400  # characters; a clause is read again at each comma, so it must end
_BREAK = re.compile(r"[;|•◦▪■●‣·\uf0b7]")
_HEADING = (
    r"(?:(?:past|previous|active|current|other|significant|chronic|medical|surgical|known) ){0,3}"
    r"(?:pmhx?|pshx?|history|problems?|problem list|diagnos[ie]s|conditions|co-?morbidities|dx)"
)
_LEAD = re.compile(
    rf"(?:[ ,*>–—]|-(?!ve\b)|\.(?!\d)|\(?\d\d?[.)](?![\d.])|#\d\d?[.:)]? |{_HEADING} ?(?::|$))",
    re.IGNORECASE,
)
_PAUSE = re.compile(r"[(\[]|[)\]]|(?<!\d),|,(?!\d)|(?<!\.)\.(?= )")
_ABBREVIATION = re.compile(
    r"\b(?:[a-z]|dr|mr|mrs|st|prof|approx|vs|prev|poss|mod|bilat)$", re.IGNORECASE
)
_SCALE_END = re.compile(r"(?:type|stage|grade|class|nyha|gold|ckd)$", re.IGNORECASE)
_DOUBT_START = re.compile(
    r" (?=(?:(?:but|and|with) )?(?:no|not|denies|without|fhx?|family history|mother|father)\b)",
    re.IGNORECASE,
)


def split_conditions(text: str) -> list[str]:
    """Returns a pasted problem list or table cell as entries, each of which can be read alone."""
    entries: list[str] = []
    heading, used = "", False
    for line in text.splitlines():
        if used and not line.strip():
            heading = ""
        for item in _BREAK.split(line):
            item = " ".join(item.split())
            if heading and _ends_section(item):
                heading = ""
            for entry in (each for part in _numbered(item) for each in _split(part)):
                if _is_doubting_heading(entry):
                    heading, used = entry.rstrip(": ") + ":", False
                elif heading:
                    under = _split(f"{heading} {entry}")
                    entries += [each for each in under if not _is_doubting_heading(each)]
                    used = True
                    if not read_condition(entry).keys and item == entry:
                        heading = _unsure(heading)  # this line may be the next section's title
                else:
                    entries.append(entry)
    return entries


def _numbered(item: str) -> Iterator[str]:
    """The parts of "1. Asthma 2. Gout", or else the item whole."""
    start, expected = 0, 1
    for found in re.finditer(r"(?<!\S)\(?(\d\d?)[.)] ", item):
        before = item[start : found.start()].rstrip()
        if expected == 1 and _tidy(f"{before} {found[0]}item") != "item":
            break
        if expected == 1 or (int(found[1]) == expected and not _SCALE_END.search(before)):
            yield before
            start, expected = found.start(), int(found[1]) + 1
    yield item[start:]


def _tidy(text: str) -> str:
    """The text without its bullet, number, plain heading or closing punctuation."""
    while True:
        text = text.rstrip(" ,")
        if text.endswith(".") and not text.endswith(".."):
            text = text[:-1]
        elif lead := _LEAD.match(text):
            text = text[lead.end() :]
        else:
            return text


def _split(text: str) -> list[str]:
    """Splits until nothing changes, so that a stored entry always splits into itself."""
    text = _tidy(text)
    parts = _clauses(text)
    if len(parts) < 2:
        parts = _before_doubt(text)
    if len(parts) > 1:
        return [entry for part in parts for entry in _split(part)]
    return [text] if text else []


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each stretch between commas and full stops outside brackets, with the mark before it."""
    start, depth, mark = 0, 0, ""
    for found in _PAUSE.finditer(text):
        at = found.start()
        if found[0] in "([":
            depth += 1
        elif found[0] in ")]":
            depth = max(depth - 1, 0)
        elif not depth and not (found[0] == "." and _ABBREVIATION.search(text, max(at - 7, 0), at)):
            yield mark, text[start:at]
            start, mark = found.end(), found[0]
    yield mark, text[start:]


def _clauses(text: str) -> list[str]:
    """The diagnoses in a line, each with its qualifiers and with any heading that doubts it."""
    clauses: list[str] = []
    heading = ""
    pieces = list(_pieces(text))
    dates_lead = len(pieces) > 1 and _is_date(pieces[0][1])
    for mark, piece in pieces:
        starts = dates_lead and _is_date(piece)
        if clauses and not starts and _continues(clauses[-1], mark, piece, bool(heading)):
            clauses[-1] += mark + piece
            continue
        title, colon, rest = piece.strip().partition(":")
        if colon and rest and _is_doubting_heading(title + colon):
            heading = title + colon
        elif _ends_section(piece):
            heading = ""
        elif heading:
            # A practice's list has "FH: stroke" as one item among the patient's own.
            heading = _unsure(heading)
            piece = f"{heading} {_tidy(piece)}"
        clauses.append(piece)
    # A repeated heading must leave each clause shorter than the line, or splitting would not end.
    return clauses if all(len(each) < len(text) for each in clauses) else [text]


def _is_date(text: str) -> bool:
    return [term.kind for term in terms_in_context(text)] == [TermKind.DATE]


def _continues(clause: str, mark: str, piece: str, under_heading: bool) -> bool:
    """Whether the piece after a comma or full stop belongs to the clause before it."""
    if len(clause) > _LONGEST_CLAUSE:
        return False
    before, after = terms_in_context(clause), terms_in_context(piece)
    if not after or not _tidy(clause):
        return not after
    if ":" in piece and (_LEAD.match(piece.strip()) or _is_doubting_heading(piece.strip())):
        return False
    if _only_qualifies(after):
        return True
    if mark == ",":
        # The last of "awaiting CABG, AVR" may be awaited too, so it must not stand alone as done.
        if any(term.kind is TermKind.PENDING for term in before) and all(map(is_procedure, after)):
            return True
        spanned = sum(term.spans_comma for term in terms_in_context(clause + mark + piece))
        if spanned > sum(term.spans_comma for term in (*before, *after)):
            return True
        if not under_heading and _is_open_series(before) and after[0].kind not in DOUBTING:
            return True
    return _only_qualifies(before) and not any(term.kind is TermKind.BODY_PART for term in before)


def _only_qualifies(found: Sequence[Term]) -> bool:
    """Whether these terms say something about a diagnosis without being one."""
    if any(term.kind in (*NAMING, TermKind.FAMILY_CODE) for term in found):
        return False
    # Alone, "now severe" would leave the diagnosis before it with its earlier grade or size.
    if found[-1:] and found[-1].kind in (TermKind.GRADE, TermKind.SIZE):
        return True
    unknown = [term.value for term in found if term.kind is TermKind.UNKNOWN]
    if all(word in known_words() or word.isdigit() for word in unknown):
        return True
    return found[0].kind in (TermKind.WARNING, TermKind.PENDING) or found[0].value in (
        "on",
        "with",
        "due to",
        "for",
    )


def _is_open_series(found: Sequence[Term]) -> bool:
    """Whether a denial or family history may run on past the next comma."""
    for at in reversed(range(len(found))):
        term = found[at]
        if term.value in ("or", "nor"):
            return False
        if term.kind is TermKind.FAMILY or (term.kind is TermKind.DENIAL and term.value != "non"):
            rest = [each.kind for each in found[at + 1 :] if each.kind is not TermKind.LINK]
            leads = not any(each.kind in NAMING for each in found[:at])
            return bool(rest) and (leads or rest[0] in NAMING)
    return False


def _before_doubt(text: str) -> list[str]:
    """Parts a diagnosis from a denial or family history that follows it without punctuation."""
    if (found := _DOUBT_START.search(text)) and read_condition(text).doubt:
        head, tail = text[: found.start()], text[found.end() :]
        first, second = read_condition(head), read_condition(tail)
        balanced = head.count("(") == head.count(")")
        hidden = second.doubt in (Doubt.NEGATED, Doubt.FAMILY)
        if balanced and first.keys and not first.doubt and second.keys and hidden:
            return [head, tail]
    return [text]


def _is_doubting_heading(text: str) -> bool:
    """Whether the text is a bare heading such as "Family history:" or "Denies:"."""
    found = terms_in_context(text)
    if not text.endswith(":"):
        return len(found) == 1 and found[0].value in FAMILY_HEADINGS - {"fh"}
    kinds = {term.kind for term in found}
    return not kinds.isdisjoint(DOUBTING) and kinds.isdisjoint((*NAMING, TermKind.FAMILY_CODE))


def _ends_section(item: str) -> bool:
    """Whether the item starts with a heading of its own, other than a relative or a diagnosis."""
    title, colon, _ = item.strip().partition(":")
    if not colon:
        return bool(re.fullmatch(_HEADING, title, re.IGNORECASE))
    return not any(term.kind in (TermKind.FAMILY, *NAMING) for term in terms_in_context(title))


def _unsure(heading: str) -> str:
    """The heading for an item that may or may not fall under it, which then reads as a query."""
    return heading if heading.startswith("?") else f"?{heading}"
