"""Cuts a problem-list entry into terms: names, codes, dates, qualifiers and unknown words."""

import re
import unicodedata
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from core.clinical.conditions import conditions


class TermKind(Enum):
    """What a word or phrase does in an entry."""

    NAME = auto()
    CODE = auto()
    DATE = auto()
    GRADE = auto()
    DETAIL = auto()  # harmless beside a condition whose record lists it
    SIZE = auto()
    MEASURE = auto()  # a test's result or an oxygen flow
    MEDICINE = auto()
    PENDING = auto()  # says that a procedure has not happened
    HARMLESS = auto()  # a qualifier that changes no rule
    LINK = auto()  # harmless too, and cannot change what a denial denies
    BODY_PART = auto()
    WARNING = auto()  # may make the condition graver or more recent than its name says
    DENIAL = auto()  # before a name
    DISMISSAL = auto()  # after a name
    QUERY = auto()
    FAMILY = auto()
    FAMILY_CODE = auto()
    UNKNOWN = auto()


class Term(NamedTuple):
    """A word or phrase.

    `value` is a condition's key, a grade, a date's first and last days, a size in mm, a medicine's
    classes, or else the words as they are looked up.
    """

    kind: TermKind
    value: str
    side: str = ""  # named just before or inside it
    after_comma: bool = False
    spans_comma: bool = False
    text: str = ""  # its plain words
    guessed: bool = False  # a name that holds only until a clinician says what the words mean


_PHRASES = {
    TermKind.LINK: """a, an, and, or, nor, but, with, any, had, has, have, was, is, in, known,
        history, hx, h/o, previous, previously, prev, prior, past, ever, evidence, sign, diagnosis,
        dx, diagnosed""",
    TermKind.HARMLESS: """to, at, on, for, from, by, due to, secondary to, after, following, also,
        chronic, stable, controlled, well controlled, diet controlled, tablet controlled,
        rate controlled, on medication, on tablet, treated, managed, longstanding, long standing,
        long term, old, remote, s/p, status post, post, pmh, pmhx, personal history,
        medical history, unspecified, nos, nec, site unspecified, not specified,
        not otherwise specified, not elsewhere classified, uncomplicated, without complication,
        with no complication, no complication, without mention complication, asymptomatic,
        in remission, primary, essential, idiopathic, generalised, generalized, age related, senile,
        degenerative, paroxysmal, persistent, permanent, early, small, total, partial, elective,
        closed, healed, initial encounter, subsequent encounter, in situ, presence, fitted,
        inserted, implanted, nonrheumatic, non rheumatic, calcific, confirmed, yes, disease,
        disorder, icd 10, icd10, icd 10 cm, under surveillance, under review, x2, x3, x4,
        unilateral, non insulin dependent, non metastatic, seropositive, seronegative, unexplained,
        ? cause, query cause, cause ?, cause unknown, unknown cause, no cause found, episode,
        taking, takes, now, residual, lifelong, wears, uses, overlap, under monitoring,
        monitored, conservative management, conservatively managed, managed conservatively, x1,
        x5""",
    TermKind.BODY_PART: """hip, knee, ankle, foot, feet, toe, big toe, leg, hand, finger, thumb,
        wrist,
        elbow, shoulder, arm, neck, back, spine, spinal, lumbar, cervical, thoracic, joint,
        multiple joint, multiple site, lumbar region, eye, ear, face, scalp, nose, heel, pelvis,
        rib, femur, humerus, sternum, shin, calf, thigh""",
    TermKind.WARNING: """acute, unstable, uncontrolled, decompensated, ruptured, leaking,
        metastatic, advanced, end stage, poorly controlled, not controlled,
        not well controlled, poor control, untreated, symptomatic, worse, worsening, progressive,
        recent, recently, new, newly, again, recurrent, since, ago, last, today, yesterday, ongoing,
        current, active, flare, exacerbation, infected, large, growing, failed, at rest, nyha,
        present, revision, stage, grade, class, gold, ef, lvef, in cast, in a cast, in plaster,
        in sling, in a sling, in boot, in a boot, in splint, in a splint""",
    TermKind.PENDING: """awaiting, awaits, awaited, waiting, waiting for, waiting list, wait list,
        waiting list for, waitlisted, waitlisted for, listed, listed for, on list for, planned,
        planning, plan for, scheduled, booked, due, pending, upcoming, referred, referral, pre,
        pre op, preop, work up, workup, considering, considered, being considered,
        under consideration, candidate, offered, recommended, advised, declined, declines, refused,
        refuses, cancelled, canceled, postponed, deferred, turned down, not for, not fit, unfit,
        not suitable, unsuitable, not a candidate, not done, not yet done""",
    TermKind.DENIAL: """no, not, non, nil, never, denies, deny, without, negative for, free from,
        does not have, doesnt have, no longer""",
    TermKind.DISMISSAL: "ruled out, excluded, resolved, absent, denied, none, not present",
    TermKind.QUERY: """?, query, possible, possibly, poss, suspected, suspect, suspicion, probable,
        probably, likely, unlikely, presumed, maybe, questionable, unconfirmed, not confirmed, r/o,
        rule out, to exclude, under investigation, being investigated, awaiting diagnosis, tbc, vs,
        versus""",
    TermKind.FAMILY: """fh, fhx, f/h, family history, family hx, fam hx, mother, father, mum, mom,
        dad,
        parent, brother, sister, sibling, son, daughter, aunt, uncle, grandmother, grandfather,
        wife, husband""",
}
_GRADES = {
    "mild": "mild, mildly, trivial, trace",
    "moderate": "moderate, moderately, mod",
    "severe": "severe, severely, very severe, critical",
}
_SCALES = "stage, grade, class, type, nyha, nyha class, gold, gold stage, hoehn and yahr stage"
_SCALES += ", hoehn and yahr, hoehn yahr, h and y, h and y stage"
# The top of a scale is left out: stage 4 cancer has spread, and NYHA IV is breathless at rest.
_STEPS = "1, 2, 3, i, ii, iii, 1a, 1b, 2a, 2b, 3a, 3b, iiia, iiib, 1 2, 2 3, i ii, ii iii"
VERTEBRAE = {f"t{n}" for n in range(1, 13)} | {f"l{n}" for n in range(1, 6)}
_FAMILY_CODES = {"Z80": "cancer", "Z823": "stroke", "Z8262": "osteoporosis", "Z833": "diabetes"}
_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"} | dict.fromkeys(
    ("both", "bilateral", "bilaterally", "bilat", "b/l"), "both"
)
# The side of a heart chamber, or of the brain, is not the side of the body that is affected.
_SIDELESS = {"ventricular", "ventricle", "atrial", "bundle", "heart"}
_SIDELESS |= {"stroke", "cva", "mca", "cerebral", "hemisphere", "brain"}
_SKIPPED = {"of", "the", "sided", "side"}

_US_SPELLINGS = {
    "haem": "hem",
    "aemi": "emi",
    "oedem": "edem",
    "oesoph": "esoph",
    "noea": "nea",
    "rhoea": "rhea",
    "rhoeic": "rheic",
    "coeliac": "celiac",
    "faec": "fec",
    "tumour": "tumor",
    "goitre": "goiter",
}
_SYNONYMS = {
    word: usual
    for usual, words in {
        "fracture": "fractured broken fx",
        "cancer": "carcinoma adenocarcinoma malignancy",
        "replacement": "arthroplasty replaced",
        "metastasis": "mets metastases secondaries",
        "kidney": "renal",
        "pulmonary": "pulm",
        "and": "& +",
        "with": "w",
        "without": "w/o",
        "deficiency": "def",
    }.items()
    for word in words.split()
} | {f"{word}s": word for word in ("hip", "rib", "leg", "arm", "toe", "eye", "ear", "tia", "dvt")}
# Lists also put these nouns first ("fracture of hip") and these adjectives last.
_NOUNS = {"fracture", "cancer", "replacement", "stenosis", "hypertension", "hypotension", "pain"}
_NOUNS |= {"ulcer", "hernia", "aneurysm", "amputation", "metastasis", "repair", "dementia"}
_ADJECTIVES = {"acute", "unstable", "uncontrolled", "decompensated", "ruptured", "metastatic"}
# Alone, these short forms could mean anything.
_SHORT_NOUNS: dict[str, list[tuple[str, ...]]] = {
    "fracture": [("#",)],
    "cancer": [("ca",), ("malignant", "neoplasm")],
}

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_YEAR, _DAY, _GAP = r"(?:19|20)\d\d", r"\d\d?(?:st|nd|rd|th)?", r"[ ,./-]{0,2}"
_DATE = "|".join(
    (
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}(?:{_YEAR}|\d\d)",
        rf"{_MONTH}{_GAP}(?:{_DAY}{_GAP})?{_YEAR}",
        rf"{_YEAR}[./-]\d\d?(?:[./-]\d\d?)?",
        rf"\d\d?[./-]\d\d?[./-](?:{_YEAR}|\d\d)",
        rf"\d\d?[./-]{_YEAR}",
        rf"{_YEAR}s?",
    )
)
_WORD = r"\b[a-z]/[a-z]\b|[^\W_]+|[^\w\s.:;()\[\]{}/\\*\"“”‐‑–—†-]"
_TESTS = r"(?:lv)?ef|ejection fraction|egfr|fev1|t[ -]?score|cha2?ds2?(?:[ -]?vasc)?|gleason|bmi"
_TESTS += r"|mmse|moca|cfs|rockwood|mrc"
_TOKEN = re.compile(
    r"(?P<size>\d{1,3}(?:[.,]\d{1,2})? ?[cm]m\b)"
    r"|(?P<age>\d\d? (?:years|yrs) ago\b|aged? \d\d\b)"
    r"|(?P<lately>(?:\d\d? ?(?:days?|weeks?|wks?|months?)|\d\d?/(?:7|12|52)) ago\b"
    r"|last (?:week|month)\b)"
    rf"|(?P<measure>(?:{_TESTS})(?: of)?[ :=<>~-]{{0,3}}\d\d?(?:[.+/-]\d\d?)?(?!\d)(?: ?%)?"
    r"|\d{1,3} ?pack[ -]?(?:years?|yrs?)\b"
    # With a space, the L of "type 2 L foot ulcer" is a side.
    r"|\d(?:\.\d)?(?: ?(?:l/min|lpm|lit(?:re|er)s?(?:/min)?)|l)\b)"
    r"|(?P<levels>l[1-5][/-](?:l?[1-5]|s1)\b)"
    rf"|(?P<date>{_DATE})\b"
    # Dots after a code mark a Read code, where "G20.." is hypertension and not Parkinson's.
    r"|(?P<code>[a-z]\d[\dab](?:\.[\da-z]{1,4}|[\da-c][\da-z]{0,3})?)\b(?!\.[.\d])"
    rf"|{_WORD}"
)
# In capitals, RT is radiotherapy.
_SHORT_SIDE = re.compile(r"\b([LR])t\b")
_INITIALS = re.compile(r"\b[a-z](?:\.[a-z]){1,5}\b")
_BRITISH = re.compile("|".join(_US_SPELLINGS))


def plain(text: str) -> str:
    """Returns the text in lower case and US spelling, without accents or apostrophes."""
    text = re.sub("['’‘`´]", "", text)
    if not text.isascii():
        text = "".join(
            each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each)
        )
    text = " ".join(text.casefold().replace("_", " ").split())
    if "." in text:
        text = _INITIALS.sub(lambda found: found[0].replace(".", ""), text)
    return _BRITISH.sub(lambda found: _US_SPELLINGS[found[0]], text)


def words(text: str) -> tuple[str, ...]:
    """Returns the plain words of a text, and any symbols that may carry meaning."""
    return tuple(word for word in re.findall(_WORD, plain(text)) if word != ",")


def name_words(name: str) -> tuple[str, ...]:
    """Returns the form in which a name is looked up."""
    return tuple(_stem(w) for w in words(name) if w not in _SKIPPED and w not in _SIDES)


@cache
def phrases() -> dict[tuple[str, ...], Term]:
    """Returns every name and qualifier that is understood, by its words."""
    found: dict[tuple[str, ...], Term] = {}
    for phrase in (name_words(text) for each in conditions().values() for text in each.details):
        found[phrase] = Term(TermKind.DETAIL, " ".join(phrase))
    for kind, listed in _PHRASES.items():
        for phrase in map(name_words, listed.split(",")):
            found[phrase] = Term(kind, " ".join(phrase))
    found |= {(level,): Term(TermKind.BODY_PART, level) for level in VERTEBRAE}
    for grade, listed in _GRADES.items():
        found |= dict.fromkeys(map(name_words, listed.split(",")), Term(TermKind.GRADE, grade))
    for scale in map(name_words, _SCALES.split(",")):
        for step in _STEPS.split(","):
            found[(*scale, *step.split())] = Term(TermKind.HARMLESS, "stage")
    names = {
        name_words(name): Term(TermKind.NAME, key)
        for key, each in conditions().items()
        for name in (key, each.name, *each.also)
    }
    return found | {form: term for name, term in names.items() for form in _forms(name)} | names


@cache
def known_words() -> frozenset[str]:
    """Returns every word that is part of some name or qualifier."""
    return frozenset(word for phrase in phrases() for word in phrase)


@cache
def codes() -> dict[str, str]:
    """Returns each condition's key, by its ICD-10 codes without their dots."""
    return {code.replace(".", ""): key for key, each in conditions().items() for code in each.icd10}


@lru_cache(maxsize=4096)
def terms(entry: str) -> tuple[Term, ...]:
    """Returns the entry as the fewest terms that leave the fewest words unexplained."""
    tokens = list(_tokens(plain(_SHORT_SIDE.sub(r"\1", entry))))
    # Worked from the end, so that best[at] is the best reading of tokens[at:].
    best = {len(tokens): ((0, 0, 0), 0, Term(TermKind.UNKNOWN, ""))}
    for at in reversed(range(len(tokens))):
        options = []
        for end, term in _matches(tokens, at):
            unexplained, commas, count = best[end][0]
            if term.kind in (
                TermKind.UNKNOWN,
                TermKind.WARNING,
                TermKind.BODY_PART,
                TermKind.DETAIL,
            ):
                unexplained += 1
            options.append(((unexplained, commas + term.spans_comma, count + 1), end, term))
        best[at] = min(options, key=lambda option: (option[0], -option[1]))
    found, at = [], 0
    while at < len(tokens):
        _, at, term = best[at]
        found.append(term)
    return tuple(found)


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if word not in _SYNONYMS and len(word) > 4 and not word.endswith(("ss", "is", "us", "tes")):
        word = word.removesuffix("s")
    return _SYNONYMS.get(word, word)


def _forms(name: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The other ways in which lists write a name."""
    if len(name) < 2:
        return
    if name[0] in _ADJECTIVES:
        yield (*name[1:], name[0])
    if name[-1] in _NOUNS:
        for noun in [name[-1:], *_SHORT_NOUNS.get(name[-1], [])]:
            yield (*noun, *name[:-1])
            yield (*name[:-1], *noun)


def _tokens(text: str) -> Iterator[Term]:
    """Single words, codes and dates. A side rides on the next, since it may interrupt a name."""
    side, comma = "", False
    for found in _TOKEN.finditer(text):
        word = found[0]
        if word == ",":
            comma = True
        elif word in _SIDES:
            side = _SIDES[word] if side in ("", _SIDES[word]) else "both"
        elif side and _stem(word) == "and" and text.startswith((" left", " right"), found.end()):
            continue
        elif word not in _SKIPPED:
            kind, value = _token(word, found.lastgroup)
            yield Term(kind, value, "" if word in _SIDELESS else side, comma, text=word)
            side, comma = "", False
    if side:
        yield Term(TermKind.LINK, "", side, comma)


def _token(word: str, group: str | None) -> tuple[TermKind, str]:
    if group == "size":
        size = float(word[:-2].replace(",", "."))
        return TermKind.SIZE, f"{size * 10 if word.endswith('cm') else size:g}"
    if group == "levels":
        return TermKind.BODY_PART, "lumbar"
    if group == "age":
        return TermKind.HARMLESS, "age"
    if group == "lately":
        return TermKind.WARNING, "recently"
    if group == "measure":
        return TermKind.MEASURE, word
    if group == "date" and (days := _possible_days(word)):
        return TermKind.DATE, f"{min(days)} {max(days)}"
    if group == "code":
        code = word.upper().replace(".", "")
        starts = [code[:length] for length in range(len(code), 0, -1)]
        if "Z80" <= code[:3] <= "Z84":
            return TermKind.FAMILY_CODE, next(filter(None, map(_FAMILY_CODES.get, starts)), "")
        if key := next(filter(None, map(codes().get, starts)), ""):
            return TermKind.CODE, key
    return TermKind.UNKNOWN, _stem(word)


def _matches(tokens: list[Term], at: int) -> Iterator[tuple[int, Term]]:
    """Each term that could start at this token, with the place where it ends."""
    first = tokens[at]
    if first.kind is not TermKind.UNKNOWN or (first.value,) not in phrases():
        yield at + 1, first
    phrase: tuple[str, ...] = ()
    for end, token in enumerate(tokens[at : at + 12], at + 1):
        if token.kind is not TermKind.UNKNOWN or token.value not in known_words():
            return
        phrase += (token.value,)
        if term := phrases().get(phrase):
            sides = {each.side for each in tokens[at:end] if each.side}
            side = sides.pop() if len(sides) == 1 else ""
            spans = any(each.after_comma for each in tokens[at + 1 : end])
            if term.kind is TermKind.NAME or not spans:
                text = " ".join(each.text for each in tokens[at:end])
                yield end, Term(term.kind, term.value, side, first.after_comma, spans, text)


def _possible_days(text: str) -> list[date]:
    """The first and last day of each reading of a written date. Empty if there is no such day."""
    numbers = re.findall(r"\d+", text)
    if len(numbers[0]) == 4:
        year, rest = int(numbers[0]), [int(each) for each in numbers[1:]]
        orders = [rest]
    else:
        # Day and month may be in either order.
        year, rest = int(numbers[-1][-4:]), [int(each) for each in numbers[:-1]]
        orders = [rest, rest[::-1]]
    if year < 100:
        year += 2000 if year < 60 else 1900
    if month := next((at for at, name in enumerate(_MONTHS, 1) if name in text), 0):
        orders = [[month, *rest]]
    if not orders[0]:
        return [date(year, 1, 1), date(year + 9 if text.endswith("0s") else year, 12, 31)]
    days = []
    for month, *day in orders:
        if 1 <= month <= 12:
            last = monthrange(year, month)[1]
            days += [date(year, month, each) for each in day or [1, last] if 1 <= each <= last]
    return days
