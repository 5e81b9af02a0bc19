"""Limits that a doctor's free text plainly states. Reading them can only make a plan stricter."""

import re
from dataclasses import dataclass
from functools import lru_cache

from core.clinical import vocabulary
from core.clinical.intensity import Intensity

_NO = r"\b(?:no|not|non|avoid|never|don'?t)\b.*"
_ARM = r"\b(?:arms?|hands?|wrists?|upper (?:limb|body)s?|shoulders?)\b"
_LIFT = r"lift(?!\w* (?:\w+ ){0,2}(?:arms?|hands?) (?:above|over|higher))"
_UNLOADED = r"(?:\bno[nt]?[ -]weight[ -]?bearing|\bnwb\b|\bpartial weight|\bkeep weight off)"
_RESTRICTIONS = {
    "no_arm_loading": (
        rf"{_NO}\b(?:push|pull|press[ -]?up|{_LIFT}|arm (?:work|exercise|loading))"
        rf"|{_NO}(?:load|weight).*{_ARM}|{_UNLOADED}.*{_ARM}|\bsternal precautions"
    ),
    "no_weight_bearing": rf"{_UNLOADED}(?!.*{_ARM})",
    "seated_only": (
        r"\b(?:seated|sitting|chair)\b[\w -]{0,20}\bonly\b|\bonly (?:seated|sitting|chair)"
        r"|\b(?:no|not|avoid) (?:to )?(?:stand|walk)(?:ing)?\s*(?:$|or\b|and\b)"
    ),
    "hip_precautions": r"(?<!no )\bhip precautions",
    "no_overhead": rf"{_NO}(?:overhead|above (?:the )?(?:head|shoulder))|\bsternal precautions",
    "no_spinal_bending": rf"{_NO}\b(?:bend|twist|spinal flexion)",
    "no_resistance": rf"{_NO}\b(?:weights|resistance|bands?)\b",
    "no_squats": rf"{_NO}\b(?:squat|lung(?:es?|ing)\b)",
    "no_stairs": rf"{_NO}\b(?:stair|step[ -]?ups?\b)",
    "no_impact": rf"{_NO}\b(?:jog|run|jump|impact)",
    "no_pool": rf"{_NO}\b(?:swim|pool|hydro)",
    "no_floor": rf"{_NO}\b(?:floor|kneel)",
    "no_aerobic": r"\b(?:no|avoid) (?:aerobic|cardio)\b",
}
_AT_MOST = re.compile(
    r"at most|\bmax|\bno(?:t)? (?:\w+ )*(?:more|longer|over|exceed)|up to|\bonly\b|\blimit|"
    r"\bunder\b|\bin total\b|less than|or less|<"
)
_MINUTES = re.compile(r"(\d+)[ -]*min")
_IN_WORDS = {
    r"(?:an? )?quarter of an hour": "15 min",
    r"half(?: an|-| )? ?hour": "30 min",
    r"(?:an|one|1) (?:hour|hr)": "60 min",
    r"twenty[ -]five": "25",
    r"forty[ -]five": "45",
    "two": "2",
    "three": "3",
    "five": "5",
    "ten": "10",
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "forty": "40",
    "sixty": "60",
}
# "10 minutes twice a day" and "10 minutes at a time, daily" limit each session, and not the day.
_REPEATED = r"(?!twice|once a week|days\b|times?\b|x\b|\d|sessions?\b|bouts?\b)"
_IN_TOTAL = rf"(\d+)[ -]*min\w*(?: {_REPEATED}[a-z]+){{0,4}}? ?"
_A_DAY = re.compile(
    rf"{_IN_TOTAL}(?:(?:\b(?:a|per|each|every|in (?:a|any|one)) |/ ?)day|daily)\b"
    r"|\bdaily (?:max|limit|total)[a-z :]*(\d+)[ -]*min"
)
_A_WEEK = re.compile(rf"{_IN_TOTAL}(?:(?:\b(?:a|per|each|in a) |/ ?)(?:week|wk)|weekly)\b")
_FREE = re.compile(r"\bno (?:\w+ )?(?:restrictions?|limits?|limitations?)\b")
_PULSE = re.compile(r"\b(?:pulse|heart ?(?:rate|beat)|hr|hrmax|thr|bpm|beats)\b|\dbpm")
_RATE = re.compile(r"(?<![\d.])([4-9]\d|1\d\d)(?!\d| ?(?:%|percent|min|kg|lb|mmhg|/ ?\d))")
_BELOW = re.compile(r"\b(?:below|under|less than|lower than)\b|<(?!=)")
_EASY = r"\b(?:light|gentle|easy|mild|low[ -]intensity)\b"
_EXERCISE = (
    r"(?:(?:any|all|an?|the|this|home) ){0,2}"
    r"(?:exercises?|exercising|physical activity|physio(?:therapy)?|training)(?: program(?:me)?)?"
)
_START = r"(?:start|begin|commence|resume|do|undertake)"
# Only a ban on all exercise: "not cleared for swimming" and "no exercise if dizzy" are limits.
_REFUSAL = re.compile(
    r"(?:\b(?:(?:not|isn'?t) (?:yet )?(?:medically )?"
    r"(?:cleared|fit|safe|well enough)|un(?:fit|safe))"
    rf"(?: (?:for|to) (?:{_START}|this|(?:{_START} )?{_EXERCISE}))?"
    rf"|\b(?:no|avoid|stop|suspend|defer|postpone|withhold|(?:do|must|should) not|don'?t|not to"
    rf"|not for|not recommend|advise against|refrain from) (?:{_START} )?{_EXERCISE}"
    rf"|^{_EXERCISE} (?:is |are )?(?:currently )?(?:contra-?indicated|not (?:advis|recommend)\w+)"
    rf"|\bhold off(?: (?:on )?{_EXERCISE})?"
    r"|\b(?:unable to|cannot|can'?t) (?:(?:give|provide|grant) clearance|clear (?:him|her|them))"
    r"|\bclearance (?:is |was )?(?:refused|declined|denied|withheld|not given))"
    r"(?:[ !]*$| *[-–:(] | (?:until|till|pending|yet|before (?:review|seen)"
    r"|at (?:present|all|this (?:time|stage))|for (?:now|\w+ (?:weeks?|months?)$))\b)"
)
_CEILINGS = {
    Intensity.LIGHT: (
        rf"{_EASY}(?! (?:to|or) moderate| (?:weights|bands|loads?))[\w -]*\bonly\b"
        rf"|\b(?:only|keep (?:it|to|\w+)|no more than|at most|limit\w* to) {_EASY}(?! (?:to|or) m)"
        rf"|^{_EASY} (?:exercise|activity|walk\w*|intensity)$|\b(?:no|avoid) moderate"
    ),
    Intensity.MODERATE: (
        r"\bmoderate\b.*\b(?:only|at most|max)|\b(?:up to|only|at most|no more than) moderate"
        rf"|{_NO}\b(?:vigorous|strenuous|intense|high[ -]intensity)"
    ),
}


@dataclass(frozen=True)
class WrittenLimits:
    restrictions: frozenset[str]  # keys of vocabulary.RESTRICTIONS
    max_minutes: int | None
    daily_minutes: int | None  # of all exercise together
    max_pulse: int | None
    ceiling: Intensity
    speaks_of_pulse: bool  # whether or not a highest rate could be read
    refuses: bool  # the doctor allows no exercise at all

    @property
    def _by_session(self) -> bool:
        return bool(self.max_minutes) and self.max_minutes != self.daily_minutes

    @property
    def in_words(self) -> str:
        """What was understood. It is empty if nothing was."""
        parts = [
            vocabulary.labels(self.restrictions, vocabulary.RESTRICTIONS),
            f"{self.max_minutes} minutes at most" if self._by_session else "",
            f"{self.daily_minutes} minutes a day at most" if self.daily_minutes else "",
            f"a pulse of {self.max_pulse} at most" if self.max_pulse else "",
            f"{self.ceiling.label} at most" if self.ceiling < Intensity.VIGOROUS else "",
        ]
        return ", ".join(filter(None, parts))


@lru_cache(maxsize=256)
def read_limits(text: str) -> WrittenLimits:
    """Returns the restrictions, minutes, pulse and effort that a text plainly limits."""
    clauses = re.split(
        r"[.;]|,(?! ?(?:max|at most|\w+ing (?:or|and)\b|\w+ing,))|\bbut\b", text.lower()
    )
    clauses = [clause.strip() for clause in clauses if not _FREE.search(clause)]
    found = {
        key
        for key, pattern in _RESTRICTIONS.items()
        if any(re.search(pattern, clause) for clause in clauses)
    }
    limiting = [_in_figures(clause) for clause in clauses if _AT_MOST.search(clause)]
    daily = [int("".join(found)) for each in limiting for found in _A_DAY.findall(each)]
    # An even share of a week's minutes keeps that limit, whichever days the plan uses.
    daily += (int(found) // 7 for each in limiting for found in _A_WEEK.findall(each))
    minutes = [*daily, *(int(found) for each in limiting for found in _MINUTES.findall(each))]
    on_pulse = [clause for clause in clauses if _PULSE.search(clause)]
    rates = [rate for clause in on_pulse if (rate := _highest_pulse(clause))]
    ceilings = (c for c, words in _CEILINGS.items() if any(re.search(words, e) for e in clauses))
    return WrittenLimits(
        frozenset(found),
        min(minutes, default=None),
        min(daily, default=None),
        min(rates, default=None),
        min(ceilings, default=Intensity.VIGOROUS),
        bool(on_pulse),
        any(map(_REFUSAL.search, clauses)),
    )


def _in_figures(clause: str) -> str:
    for words, figure in _IN_WORDS.items():
        clause = re.sub(rf"\b{words}\b", figure, clause)
    return clause


def _highest_pulse(clause: str) -> int | None:
    """None for a lowest rate, as in "stop if the pulse falls below 50"."""
    rates = [int(each) for each in _RATE.findall(clause)]
    below = bool(_BELOW.search(clause))
    stops = bool(re.search(r"\b(?:if|stop|not|never|no)\b", clause))
    above = bool(re.search(r"\b(?:above|over|at least|usual\w*|resting)\b|>", clause))
    if not rates or (below and stops) or (above and not (stops or below or "avoid" in clause)):
        return None
    return max(rates) - below
