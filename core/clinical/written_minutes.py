"""Reads the limits on time in one clause of a doctor's words, which is in lower case."""

import re

from core.clinical.totals import Totals

_NUMBERS = {
    "twenty[ -]five": 25,
    "forty[ -]five": 45,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "ten": 10,
    "twelve": 12,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
    "once": "1 times",
    "twice": "2 times",
    "an(?= h(?:ou)?r)": 1,
    "alternate days|every (?:other|second) day": "3 days a week",
}
_HOURS = re.compile(
    r"(half |(?:a )?quarter of |half-?)?(\d+(?:\.\d+)?)? ?( and a half)?[ -]?\b"
    r"(?:hours?|hrs?)\b( and a half)?"
)
_AT_MOST = re.compile(
    r"at most|\bmax|\bno(?:t)? (?:\w+ )*(?:more|longer|over|exceed)|up to|\bonly\b|\blimit|"
    r"\bunder\b|\bin total\b|less than|or less|<"
)
# Among a doctor's limits, "20 min per session" and "walk 15 min" need no "at most". These do.
_NOT_A_LIMIT = re.compile(
    r"\b(?:aim\w*|at least|minimum|build\w*|encourag\w+|target|goal|or more|rest\w*|warm\w*|"
    r"cool\w*|if|before|after|within)\b"
)
_REST_DAYS = re.compile(r"\b([1-6]) (?:rest days?|days? (?:of )?rest|days? off)\b")
_MINUTES = r"(\d+)[ -]*min\w*"
_PER = r"(?:\b(?:a|per|each|every|in (?:a|any|1)) |/ ?)"
_A_DAY, _A_WEEK = rf"(?:{_PER}day|daily)\b", rf"(?:{_PER}(?:week|wk)|weekly)\b"
_TIMES = r"(\d+) ?(?:times|x|sessions?|bouts?)"
# The words between the minutes and their period, as in "15 minutes of gentle exercise daily".
_BETWEEN = r"(?: (?!days\b|times?\b|x\b|sessions?\b|bouts?\b)[a-z]+){0,4}? ?"
_DAILY = re.compile(
    rf"{_MINUTES}{_BETWEEN}(?:{_TIMES} )?{_A_DAY}|\bdaily (?:max|limit|total)[a-z :]*{_MINUTES}"
)
_WEEKLY = re.compile(
    rf"{_MINUTES}{_BETWEEN}{_A_WEEK}|\bweekly (?:max|limit|total)[a-z :]*{_MINUTES}"
)
_DAYS = re.compile(rf"\b([1-6]) ?(?:times|x|sessions?|days?) ?{_A_WEEK}")
_OF_A_SESSION = re.compile(
    rf"{_MINUTES} (?:at a time|{_PER}(?:session|walk)|sessions?|walks?|bouts?)"
    rf"|^(?:walk|exercis|cycl|session)\w*(?: for| of)? (?:\d+ ?(?:-|–|to) ?)?{_MINUTES}"
)
# Minutes that are no limit: of sitting, of a first step, or of a limit that has ended. Only the
# phrase is passed over, since the rest of its clause may hold a real limit.
_OTHER_MINUTES = re.compile(
    rf"\b(?:not|never|don'?t) sit (?:still )?for (?:(?:more|longer) than |over ){_MINUTES}"
    rf"|\bstart (?:with|at) {_MINUTES}(?: {_A_DAY})?(?= (?:and|then) (?:build|increase) up to \d)"
    rf"|\blimit of {_MINUTES}(?: {_A_DAY})? (?:no longer applies|(?:is )?now lifted)"
)


def limits_on_time(clause: str) -> tuple[int | None, Totals]:
    """Returns the longest session that a clause allows, and its limits on the day and the week."""
    clause = _OTHER_MINUTES.sub("", _in_figures(clause))
    if rest := _REST_DAYS.search(clause):
        clause = f"{clause.replace(rest[0], '')} max {7 - int(rest[1])} days a week"
    stated = bool(_AT_MOST.search(clause))
    timed = any(each.search(clause) for each in (_DAILY, _WEEKLY, _OF_A_SESSION))
    if not stated and (not timed or _NOT_A_LIMIT.search(clause)):
        return None, Totals()
    daily = [int(each or total) * int(times or 1) for each, times, total in _DAILY.findall(clause)]
    weekly = [int("".join(each)) for each in _WEEKLY.findall(clause)]
    days = [int(each) for each in _DAYS.findall(clause)]
    sessions = [int(each) for each in re.findall(_MINUTES, clause)]
    session, *totals = (min(each, default=None) for each in (sessions, daily, weekly, days))
    return session, Totals(*totals)


def _in_figures(clause: str) -> str:
    for words, figure in _NUMBERS.items():
        clause = re.sub(rf"\b(?:{words})\b", str(figure), clause)
    return _HOURS.sub(_as_minutes, re.sub(r"(?<=\d)(?=h(?:ou)?rs?\b)", " ", clause))


def _as_minutes(hours: re.Match[str]) -> str:
    part, whole, *halves = hours.groups()
    if not (part or whole):
        return hours[0]
    share = 1 if not part else 0.25 if "quarter" in part else 0.5
    return f"{round(60 * (share * float(whole or 1) + any(halves) / 2))} min"
