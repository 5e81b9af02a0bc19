"""Limits that a doctor's free text plainly states. Reading them can only make a plan stricter."""

import re
from dataclasses import dataclass
from functools import lru_cache

from core.clinical import vocabulary
from core.clinical.intensity import Intensity
from core.clinical.totals import Totals, strictest
from core.clinical.written_minutes import limits_on_time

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
# A comma does not part a limit from its frequency, as in "max 20 minutes, 3 days a week".
_BREAK = re.compile(
    r";|(?<!\d)\.|\.(?!\d)|\bbut\b|,(?! ?(?:max|at most|\w+ing (?:or|and)\b|\w+ing,"
    r"|(?:on )?\w+ (?:days|times) (?:a|per) week))"
)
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
    totals: Totals
    max_pulse: int | None
    ceiling: Intensity
    speaks_of_pulse: bool  # whether or not a highest rate could be read
    refuses: bool  # the doctor allows no exercise at all

    @property
    def in_words(self) -> str:
        """What was understood. It is empty if nothing was."""
        by_session = self.max_minutes not in self.totals.minutes
        parts = [
            vocabulary.labels(self.restrictions, vocabulary.RESTRICTIONS),
            f"{self.max_minutes} minutes at most" if self.max_minutes and by_session else "",
            *(f"{each} at most" for each in self.totals.in_words()),
            f"a pulse of {self.max_pulse} at most" if self.max_pulse else "",
            f"{self.ceiling.label} at most" if self.ceiling < Intensity.VIGOROUS else "",
        ]
        return ", ".join(filter(None, parts))


@lru_cache(maxsize=256)
def read_limits(text: str) -> WrittenLimits:
    """Returns the restrictions, minutes, pulse and effort that a text plainly limits."""
    clauses = _BREAK.split(text.lower())
    clauses = [clause.strip() for clause in clauses if not _FREE.search(clause)]
    found = {
        key
        for key, pattern in _RESTRICTIONS.items()
        if any(re.search(pattern, clause) for clause in clauses)
    }
    times = [limits_on_time(clause) for clause in clauses]
    on_pulse = [clause for clause in clauses if _PULSE.search(clause)]
    rates = [rate for clause in on_pulse if (rate := _highest_pulse(clause))]
    ceilings = (c for c, words in _CEILINGS.items() if any(re.search(words, e) for e in clauses))
    return WrittenLimits(
        frozenset(found),
        min((session for session, _ in times if session is not None), default=None),
        strictest(totals for _, totals in times),
        min(rates, default=None),
        min(ceilings, default=Intensity.VIGOROUS),
        bool(on_pulse),
        any(map(_REFUSAL.search, clauses)),
    )


def _highest_pulse(clause: str) -> int | None:
    """None for a lowest rate, as in "stop if the pulse falls below 50"."""
    rates = [int(each) for each in _RATE.findall(clause)]
    below = bool(_BELOW.search(clause))
    stops = bool(re.search(r"\b(?:if|stop|not|never|no)\b", clause))
    above = bool(re.search(r"\b(?:above|over|at least|usual\w*|resting)\b|>", clause))
    if not rates or (below and stops) or (above and not (stops or below or "avoid" in clause)):
        return None
    return max(rates) - below
