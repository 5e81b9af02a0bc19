"""Reads conditions as people write them. What is not understood is said to be so, never guessed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from enum import StrEnum
from functools import cache, lru_cache
from itertools import groupby

from core.clinical.condition_terms import Kind, Term, known_words, name_words, phrases, terms, words
from core.clinical.conditions import conditions, with_implied


class Doubt(StrEnum):
    """Why a condition that an entry names may not be the patient's."""

    NEGATED = "negated"
    QUERY = "query"
    FAMILY = "family history"


@dataclass(frozen=True)
class ConditionReading:
    """What one entry says. Its doubt, grade, side and date apply to all of its keys."""

    keys: frozenset[str]  # as named, without those that they imply
    unrecognised: bool  # some of the entry, or all of it, was not understood
    doubt: Doubt | None
    grade: str | None  # mild, moderate or severe
    side: str | None  # left, right or both
    latest_date: date | None  # the latest day that a date in the entry could mean


_RELEASED_NAMES = {
    "high blood pressure": "hypertension",
    "type 1 diabetes": "diabetes",
    "type 2 diabetes": "diabetes",
    "myocardial infarction": "heart_attack",
}
# The rules of these conditions are the same in any part of the body.
_ANY_SITE = {"osteoarthritis", "rheumatoid_arthritis", "arthritis", "gout", "osteoporosis"}
_ANY_SITE |= {"osteopenia", "neuropathy", "diabetic_neuropathy", "bursitis"}
_ANY_SITE |= {"eczema", "psoriasis", "basal_cell_carcinoma", "tendinopathy", "chronic_pain"}
_ANY_SITE |= {"cataract", "cataract_surgery", "glaucoma", "macular_degeneration", "hearing_loss"}
_NAMING = (Kind.NAME, Kind.CODE)
_DOUBTING = (Kind.DENIAL, Kind.DISMISSAL, Kind.QUERY, Kind.FAMILY, Kind.FAMILY_CODE)
_FAMILY_HEADINGS = {"fh", "fhx", "f/h", "family history", "family hx", "fam hx"}
_FAMILY_WORDS = {"died", "age", "at", "with", "from", "stage"}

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


@lru_cache(maxsize=16384)
def read_condition(entry: str) -> ConditionReading:
    """The conditions that one entry names, and what it says about them."""
    found = terms(entry)
    keys = {term.value for term in found if term.kind in _NAMING}
    doubt = _doubt(found, keys, entry)
    family_codes = [term.value for term in found if term.kind is Kind.FAMILY_CODE]
    unrecognised = bool(entry.strip() and not keys and not family_codes) or any(
        not _is_understood(found, at, keys, doubt) for at in range(len(found))
    )
    grade = _grade(found, entry, unrecognised)
    side, day = _side(found, unrecognised), _date(found, keys)
    keys |= _graver_forms(found, keys, grade)
    keys.update(filter(None, family_codes))
    return ConditionReading(frozenset(keys), unrecognised, doubt, grade, side, day)


def condition_key(entry: str) -> str | None:
    """The key that can be stored in place of the entry with nothing lost, or else None."""
    return _exact_names().get(words(entry))


def split_conditions(text: str) -> list[str]:
    """A pasted problem list or table cell as entries, each of which can be read alone."""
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


def search_conditions(typed: str, most: int = 12) -> list[tuple[str, str]]:
    """The conditions whose words or codes start as typed, best first, each with what matched."""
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
        if len(found := terms(code)) == 1 and found[0].kind is Kind.CODE:
            key, dotted = found[0].value, f"{code[:3]}.{code[3:]}".rstrip(".")
            matches.append(((False, False, False, 0), key, f"{dotted} {conditions()[key].name}"))
    best: dict[str, str] = {}
    for _, key, text in sorted(matches):
        best.setdefault(key, text)
    return list(best.items())[:most]


def nearest_conditions(entry: str) -> list[str]:
    """Up to three keys whose names are spelt like the entry, to offer and never to assume."""
    keys = {" ".join(name): key for key, _, name, _ in _searchable()}
    close = get_close_matches(" ".join(words(entry)), keys, n=12, cutoff=0.7)
    return list(dict.fromkeys(keys[name] for name in close))[:3]


@cache
def _exact_names() -> dict[tuple[str, ...], str]:
    names = {name: key for key, each in conditions().items() for name in (key, each.name)}
    return {words(name): key for name, key in (names | _RELEASED_NAMES).items()}


@cache
def _searchable() -> list[tuple[str, str, tuple[str, ...], bool]]:
    """Each name that may be offered: its key, text and words, and whether it is an other name."""
    return [
        (key, name, words(name), name != each.name)
        for key, each in conditions().items()
        if not each.catch_all
        for name in (each.name, *each.also)
    ]


def _is_understood(found: Sequence[Term], at: int, keys: set[str], doubt: Doubt | None) -> bool:
    term = found[at]
    if term.kind is Kind.BODY_PART:
        beside = {each.value for each in found[max(at - 1, 0) : at + 2] if each.kind is Kind.NAME}
        return (beside or keys) <= _ANY_SITE
    if doubt is Doubt.FAMILY and _describes_relative(term):
        return True
    return term.kind not in (Kind.UNKNOWN, Kind.WARNING)


def _describes_relative(term: Term) -> bool:
    return term.value in _FAMILY_WORDS or term.value.isdigit() or term.kind is Kind.GRADE


def _graver_forms(found: Sequence[Term], keys: set[str], grade: str | None) -> set[str]:
    """The records that a word such as "severe" or "metastatic" names from anywhere in an entry."""
    adjectives = {term.value for term in found if term.kind is Kind.WARNING}
    if grade == "severe":
        adjectives.add(grade)
    names = (
        name_words(f"{adjective} {conditions()[each].name}")
        for adjective in adjectives
        for key in keys
        for each in with_implied(key)
    )
    return {phrases()[name].value for name in names if name in phrases()}


def _doubt(found: Sequence[Term], keys: set[str], entry: str) -> Doubt | None:
    """A denial or family history hides a diagnosis, so any that is not clear-cut is a query."""
    marks = [at for at, term in enumerate(found) if term.kind in _DOUBTING]
    kinds = {found[at].kind for at in marks}
    if not marks:
        return None
    if Kind.QUERY in kinds:
        return Doubt.QUERY
    family = kinds <= {Kind.FAMILY, Kind.FAMILY_CODE}
    if not keys:
        # "No lifting" is a restriction, and FH alone may be familial hypercholesterolaemia.
        if found[marks[0]].value in ("no", "not", "non", "never", "without") or (
            len(found) == 1 and found[0].value == "fh"
        ):
            return None
        return Doubt.FAMILY if family else Doubt.NEGATED if len(marks) == 1 else Doubt.QUERY
    mark = found[marks[0]].value
    # "Non-diabetic" denies diabetes, but "non-diabetic neuropathy" is a neuropathy.
    if mark == "non" and not re.fullmatch(r"non \w+(?:ic|ive|er)", " ".join(words(entry))):
        return Doubt.QUERY
    if mark == "resolved" and any(map(_outlasts_recovery, keys)):
        return Doubt.QUERY
    if not _is_clear_cut(found, marks, family):
        return Doubt.QUERY
    return Doubt.FAMILY if family else Doubt.NEGATED


def _outlasts_recovery(key: str) -> bool:
    """Whether rules still hold once it has resolved, as after a stroke or a flare-up of COPD."""
    record = conditions()[key]
    return bool(record.implies or record.date_field or record.needs)


def _is_clear_cut(found: Sequence[Term], marks: list[int], family: bool) -> bool:
    """Whether the denial or family history covers every name, and nothing else is said."""
    for term in found:
        plain = term.kind in (*_NAMING, *_DOUBTING, Kind.LINK, Kind.DATE)
        if not (plain or (family and _describes_relative(term))) or (term.side and not family):
            return False
    names = [at for at, term in enumerate(found) if term.kind in _NAMING]
    single = len({found[at].value for at in names}) == 1
    mark = found[marks[0]]
    if family and all(found[at].kind is Kind.FAMILY_CODE for at in marks):
        return all(found[at].value == mark.value for at in names)
    if not family and len(marks) > 1:
        return False
    if marks[0] > names[0]:
        if family:
            return single and not (mark.value in _FAMILY_HEADINGS and mark.after_comma)
        answered = mark.value == "no" and marks[0] == len(found) - 1
        return single and marks[0] > names[-1] and (mark.kind is Kind.DISMISSAL or answered)
    covered = found[marks[0] + 1 : names[-1] + 1]
    if found[marks[0] + 1].after_comma or any(term.value == "but" for term in covered):
        return False
    if not family and any(term.kind is Kind.DATE for term in found):
        return False  # "no angina in 2024" does not say that there never was any
    if single:
        return len(names) == 1 or not any(term.after_comma for term in covered)
    joins = {term.value for term in found[names[-2] + 1 : names[-1]]}
    return bool(joins & ({"and", "or"} if family else {"or", "nor"}))


def _each_has_one(found: Sequence[Term], kind: Kind) -> bool:
    """Whether there are as many separate grades, or dates, as there are conditions."""
    keys = {term.value for term in found if term.kind in _NAMING}
    implied = {other for key in keys for other in with_implied(key) - {key}}
    # Two names of one record, such as two valves, are still two conditions.
    names = [term.value for term in found if term.kind is Kind.NAME and term.value not in implied]
    count = len(names) + len(keys - implied - set(names))
    runs = groupby(term.kind is kind for term in found if term.kind in (kind, *_NAMING))
    return sum(is_kind for is_kind, _ in runs) >= count


def _grade(found: Sequence[Term], entry: str, unrecognised: bool) -> str | None:
    grades = {term.value for term in found if term.kind is Kind.GRADE}
    if "severe" in grades or "severe" in words(entry):
        return "severe"
    # A mild grade loosens rules, so it must not be borrowed from the past or from something else.
    past = any(term.value in ("previously", "was") for term in found)
    if not grades or past or unrecognised or not _each_has_one(found, Kind.GRADE):
        return None
    return "moderate" if "moderate" in grades else "mild"


def _date(found: Sequence[Term], keys: set[str]) -> date | None:
    days = [term.value for term in found if term.kind is Kind.DATE]
    if not days or not _each_has_one(found, Kind.DATE):
        return None
    # An old date ends precautions, but "blackouts since 2015" have not ended. A stroke's date is
    # kept, because without one it would be taken as old.
    rules = [
        rule for key in keys for each in with_implied(key) for rule in conditions()[each].rules
    ]
    timed = [rule.if_undated for rule in rules if rule.within_days]
    if timed and all(timed) and any(term.kind is Kind.WARNING for term in found):
        return None
    return date.fromisoformat(max(days))


def _side(found: Sequence[Term], unrecognised: bool) -> str | None:
    sides = {term.side for term in found if term.side}
    names = [term for term in found if term.kind is Kind.NAME]
    if unrecognised or len({term.value for term in names}) > 1:
        # A left stroke weakens the right side, so only a name's own side counts.
        sides = {
            term.side
            for term in names
            if any(conditions()[key].side_field for key in with_implied(term.value))
        }
    elif len(sides) > 1 and all(term.side for term in names):
        return "both"
    return (sides.pop() or None) if len(sides) == 1 else None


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
    dates_lead = _is_date(pieces[0][1])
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
            heading = _unsure(heading) if mark == "." else heading
            piece = f"{heading} {_tidy(piece)}"
        clauses.append(piece)
    # A repeated heading must leave each clause shorter than the line, or splitting would not end.
    return clauses if all(len(each) < len(text) for each in clauses) else [text]


def _is_date(text: str) -> bool:
    return [term.kind for term in terms(text)] == [Kind.DATE]


def _continues(clause: str, mark: str, piece: str, under_heading: bool) -> bool:
    """Whether the piece after a comma or full stop belongs to the clause before it."""
    if len(clause) > _LONGEST_CLAUSE:
        return False
    before, after = terms(clause), terms(piece)
    if not after or not _tidy(clause):
        return not after
    if ":" in piece and (_LEAD.match(piece.strip()) or _is_doubting_heading(piece.strip())):
        return False
    if _only_qualifies(after):
        return True
    if mark == ",":
        spanned = sum(term.spans_comma for term in terms(clause + mark + piece))
        if spanned > sum(term.spans_comma for term in (*before, *after)):
            return True
        if not under_heading and _is_open_series(before) and after[0].kind not in _DOUBTING:
            return True
    return _only_qualifies(before) and not any(term.kind is Kind.BODY_PART for term in before)


def _only_qualifies(found: Sequence[Term]) -> bool:
    """Whether these terms say something about a diagnosis without being one."""
    if any(term.kind in (*_NAMING, Kind.FAMILY_CODE) for term in found):
        return False
    unknown = [term.value for term in found if term.kind is Kind.UNKNOWN]
    if all(word in known_words() or word.isdigit() for word in unknown):
        return True
    return found[0].kind is Kind.WARNING or found[0].value in ("on", "with", "due to", "for")


def _is_open_series(found: Sequence[Term]) -> bool:
    """Whether a denial or family history may run on past the next comma."""
    for at in reversed(range(len(found))):
        term = found[at]
        if term.value in ("or", "nor"):
            return False
        if term.kind is Kind.FAMILY or (term.kind is Kind.DENIAL and term.value != "non"):
            rest = [each.kind for each in found[at + 1 :] if each.kind is not Kind.LINK]
            leads = not any(each.kind in _NAMING for each in found[:at])
            return bool(rest) and (leads or rest[0] in _NAMING)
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
    found = terms(text)
    if not text.endswith(":"):
        return len(found) == 1 and found[0].value in _FAMILY_HEADINGS - {"fh"}
    kinds = {term.kind for term in found}
    return not kinds.isdisjoint(_DOUBTING) and kinds.isdisjoint((*_NAMING, Kind.FAMILY_CODE))


def _ends_section(item: str) -> bool:
    """Whether the item starts with a heading of its own, other than a relative or a diagnosis."""
    title, colon, _ = item.strip().partition(":")
    if not colon:
        return bool(re.fullmatch(_HEADING, title, re.IGNORECASE))
    return not any(term.kind in (Kind.FAMILY, *_NAMING) for term in terms(title))


def _unsure(heading: str) -> str:
    """The heading for an item that may or may not fall under it, which then reads as a query."""
    return heading if heading.startswith("?") else f"?{heading}"
