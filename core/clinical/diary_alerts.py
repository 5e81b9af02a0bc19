"""Finds falls and warning symptoms in English diary entries.

The symptoms follow ACSM's warning signs and its reasons to stop exercise. A missed fall is worse
than a false alarm, so a mention counts unless the words around it plainly rule it out.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum

from core.clinical.alert_wording import CANNOT, IDIOMS, ME, MY, PATTERNS, WordPattern


class Alert(StrEnum):
    """Something in a diary entry that a clinician should see."""

    FALL = "fall"
    NEAR_FALL = "near fall"
    HEAD_KNOCK = "knock on the head"
    FAINT = "faint or blackout"
    DIZZINESS = "dizziness"
    CHEST_DISCOMFORT = "chest discomfort"
    BREATHLESSNESS = "breathlessness"
    PALPITATIONS = "palpitations"
    STROKE_SIGNS = "stroke signs"
    LOW_GLUCOSE = "low glucose"
    SWELLING = "swollen ankles or calf"
    DEVICE_SHOCK = "defibrillator shock"
    PALLOR_OR_CONFUSION = "pale, clammy or confused"


_SIGNS = {alert: WordPattern(PATTERNS[alert.name]) for alert in Alert}

# Exercise is meant to leave people a little out of breath, so these words need more beside them.
_PUFFED = WordPattern(r"""
    (?:breath?|breathe|breth)_?less\w* | (?:out|short|shortness)_of_(?:breathe?|breth|puff)
  | puffed(?!_up) | puffing | winded | wheez\w+ | sob
""")
_WORRYING = WordPattern(rf"""
    (?:very|so|really|terribly|extremely|badly|severe\w*|awfully|too|more|sudden\w*|completely)
      _(?:breath\w*|breth\w*|out_of|short\w*|puffed|winded|wheez\w+|sob)
  | unusual\w* | than_(?:usual|normal) | not_like_{ME} | worse | no_reason | all_day | at_rest
  | (?:at|in_the|all|last)_night | woke | waking | in_bed | lying | pillows | sitting | resting
  | dress(?:ed|ing) | talking | just_\w+ing | few_(?:steps|yards) | {CANNOT}
  | (?:to|across)_the_(?:toilet|loo|bathroom|room) | stopped(?!_(?:for|at|to|off|by)) | gave_up
  | (?:had_to|having_to|needed_to|made_{ME}|kept)_(?:keep_)?(?:stop\w*|sit|rest|turn_back|give_up)
""")
# "Breathless" is stronger than "puffed": it counts unless it was mild or followed some effort.
_EXPECTED = WordPattern(r"""
    bit|little|slight\w*|mild\w*|nicely|pleasantly|usual|normal|recovered|(?:up)?hills?|stairs|top
  | after|end|brisk\w*|fast|got|getting|enough
""")

_NOT = r"""(?:no|not|never|without|nor|neither|nil|zero|denies|denied|free_of|avoided
    |(?:did|do|does|have|has|had|was|were|is|are)nt)"""
# A denial reaches over these words only. Any other word, as in "no walk today fell", ends it.
_FILLER = r"""(?:a|an|any|more|further|new|the|my|her|his|at_all|once|even|ever|really|been|be|had
    |have|having|feel|felt|feeling|get|got|getting|need|needed|to|use|signs?_of|episodes?_of
    |sort_of|bit|notice|noticed|experience|single|suffer|too|very|actually|longer|quite|go(?=_$))"""
_ITEM = r"(?:(?!(?:i|she|he|but|and|as|because|so|then|when|after|today|sure|know)\b)\w+_){1,3}"
_DENIED = WordPattern(
    rf"{_NOT}_(?:{_FILLER}_){{0,5}}(?:{_ITEM}(?:,_{_ITEM}){{0,4}}(?:or|nor)_)?"
    rf"(?:{_FILLER}_){{0,3}}$"
)
_LIST_START = WordPattern(rf"{_NOT}_(?:{_ITEM},_){{1,4}}$")
_LIST_END = WordPattern(rf"(?:,_{_ITEM}){{0,3}}(?:,_)?(?:or|nor)")
_DENIED_AFTER = WordPattern(r"free | (?:,_)?(?:none|nil|no|0)(?=_(?:today_)?[,.])")
_FIRST_TIME = WordPattern(
    r"(?:\w+_){0,2}(?:before(?!_(?:or|the|my))|until|till|like_(?:this|that|it))"
)
_IMAGINED = WordPattern(rf"""
    (?:(?<!sure_)(?<!know_)(?<!as_)if|in_case)_(?:(?:i|she|he|you|should|am|is)_){{0,2}}
      (?:{_FILLER}_){{0,3}}$
  | (?:might|(?:i|she|he)_(?:may|will)|prevent\w*|avoid\w*|how_to|want_to|watch_for)
      _(?:(?:get|feel|have_a|a|another)_)?$
  | (?:can|may|might|could)_(?:cause|bring_on|make_you)_(?:\w+_(?:and|or)_)?$
  | (?:scared|afraid|frightened|fear|risk)_of_(?:(?:having|getting)_(?:an?_|another_)?)?$
  | (?:wonder\w*|explained|asked)_what_(?:an?_)?$ | so_(?:that_)?(?:nobody|no_one)_$
""")
_NEARLY = WordPattern(rf"""
    (?:nearly|nealy|almost|near|(?:would|could)_have|about_to|going_to|close_to
      |(?:stop\w*|saved?|kept)_{ME}(?:_from)?|thought_(?:id|i_would))_(?:{_FILLER}_){{0,2}}$
""")
_SAVED = WordPattern(rf"""
    (?:didnt|did_not|never|without)_(?:\w+_)?(?:fall\w*|fell|go_(?:down|over)) | no_fall
  | (?:nearly|almost)_(?:fell|went)
  | (?:caught|saved|steadied)_{ME} | (?:stayed|kept)_(?:up\w*|on_{MY}_feet|{MY}_balance)
  | but~(?:grab\w*|held|hold)
""")
# Spouses, parents and siblings are absent: a carer calls the patient by those names.
_BYSTANDER = r"""(?:grand_?(?:son|daughter|child|kid)s?|son|daughter|friend|neighbou?r|cousin
    |nephew|niece|toddler|baby|boy|girl|lad|kids|children|little_one|someone|somebody|next_door
    |instructor|teacher|vicar|priest|postman|driver|player|goalie|skater|jockey|actor|villain
    |dog|puppy|cat|(?<=\ba_)(?:lady|man|woman|chap|fellow|bloke|guy)|one_of_the_\w+
    |(?!(?:mum|mom|dad|resident|client|patient)s)\w+s_(?:husband|wife|sister|brother|boy|girl))"""
_SOMEONE_ELSE = WordPattern(rf"""
    (?:[,.]_|(?:and|but|as|when|because|then|heard|hear|that)_|(?=(?:\w+_){{1,2}}who[ds]?_))
    (?:(?:my|our|a|the|her|his|an|another)_|(?<!and_))(?:(?:little|old|young|poor|pregnant)_)?
    (?:{_BYSTANDER}s?(?:_(?:at|from)_(?:the_|our_|my_)?\w+(?=_(?:has|is|who|said)))?
      |(?:friend|neighbou?r)_(?!and|i_|came|\w+ed_)\w+(?=_ha))
    _(?:(?:who[ds]?|has|had|was|is|were|a|another|been|having|nearly|took|felt|got|gets|just|bad
      |nasty|keeps|feeling|in_hospital_with|said_his)_){{0,4}}$
""")
# Words that stay within a clause, and do not turn to the patient.
_ASIDE = r"(?:(?!(?:i|me|my|and|but|then|so|when|felt|had|got|went|came|made|gave)\b)\w+_)"
_IN_A_STORY = WordPattern(rf"""
    (?:documentary|programme|film|book|article|leaflet|talk|course|lecture|phone_in|podcast|poster)
      _(?:was_)?(?:all_)?(?:about|covered|explained|lists|warns|warned)_{_ASIDE}{{0,2}}$
  | in_(?:the|my)_(?:film|serial|play|book|novel|story|soap)_(?:,_)?(?:the|a)_{_ASIDE}{{1,4}}$
  | dream(?:t|ed)_(?:that_)?i_(?:was_|had_a_)?$
""")
_LONG_AGO = WordPattern(r"""
    (?:years|decades)_(?:ago|back) | in_(?:19\d\d|my_(?:youth|teens)|the_war) | back_in_the_\w+ties
  | as_a_(?:boy|girl|lad|lass|child|kid|teenager|student|young_\w+)
  | when_i_was_(?:a_(?:boy|girl|lad|child)|little|young|small|expecting|pregnant|six|seven|ten)
""")
# These bring an old event up to the present: "the worst fall since I was a girl", "dizzy again".
_STILL = WordPattern(r"""
    since|like|than|same|again|still|now|today|tonight|yesterday|this|last|just|back_on|which|that_i
  | (?:hip|knee|wrist|arm|leg|ankle|shoulder)_i | and | but | where | started | began
""")
_PATIENT = WordPattern(rf"my|{ME}(?=_(?:over|down|off|up|on|\w+ing))")  # "the dog pulled me over"

_CONTEXT = 90  # characters either side of a mention that can rule it out


def alerts_in(text: str, also: Iterable[Alert] = ()) -> tuple[Alert, ...]:
    """Returns the falls and warning symptoms that a diary entry reports, in the order of `Alert`.

    Denials, idioms, ordinary exertion, memories and others' mishaps give nothing. An empty result
    does not show that all is well: unusual wording and other languages are missed. `also`
    are alerts that were found some other way, to join these.
    """
    text = IDIOMS.compiled.sub(" x", _normalise(text))
    found = set(also)
    for alert, pattern in _SIGNS.items():
        for word, before, after in _mentions(pattern, text):
            nearly = _NEARLY.search(before)
            if alert is Alert.FALL and (nearly or _recovered(word, after)):
                found.add(Alert.NEAR_FALL)
            elif alert is Alert.FAINT and nearly:
                found.add(Alert.DIZZINESS)
            else:
                found.add(alert)
    if any(_unduly_breathless(*mention) for mention in _mentions(_PUFFED, text)):
        found.add(Alert.BREATHLESSNESS)
    if Alert.FALL in found:
        found.discard(Alert.NEAR_FALL)
    return tuple(alert for alert in Alert if alert in found)


def _normalise(text: str) -> str:
    """Returns the text as the patterns read it, between two full stops."""
    text = re.sub(r"['’‘`´ʼ]", "", text.lower())
    text = re.sub(r"[!?;\n\r]|\.(?!\d)|(?<!\d)\.", " . ", text)
    text = re.sub(r"[,:()–—]| - ", " , ", text).replace("&", " and ").replace("/", " or ")
    return " ".join([" .", *re.findall(r"[a-z0-9.,]+", text), "."])


def _mentions(pattern: WordPattern, text: str) -> Iterator[tuple[str, str, str]]:
    """Yields each match that the patient really had, with the text before and after it."""
    for match in pattern.compiled.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start() + 1]
        after = text[match.end() : match.end() + _CONTEXT]
        someone_else = _SOMEONE_ELSE.search(before) and not _PATIENT.search(match[0])
        unreal = _IMAGINED.search(before) or _IN_A_STORY.search(before)
        if not (someone_else or unreal or _denied(before, after) or _long_ago(before, after)):
            yield match[0][1:], before, after


def _denied(before: str, after: str) -> bool:
    """Returns whether the words around a mention say that it did not happen."""
    if _DENIED.search(before):
        return not _FIRST_TIME.match(after)
    return bool(
        _DENIED_AFTER.match(after) or (_LIST_END.match(after) and _LIST_START.search(before))
    )


def _long_ago(before: str, after: str) -> bool:
    """Returns whether a mention's clause sets it years back, and its sentence leaves it there."""
    before, after = before.rpartition(" .")[2], after.partition(" .")[0]
    clause = before.rpartition(" ,")[2] + after.partition(" ,")[0]
    return bool(_LONG_AGO.search(clause) and not _STILL.search(before + after))


def _recovered(word: str, after: str) -> bool:
    """Returns whether a slip or trip ended with the patient still upright."""
    return word.startswith(("slip", "trip")) and bool(_SAVED.search(after))


def _unduly_breathless(word: str, before: str, after: str) -> bool:
    """Returns whether being out of breath sounds like more than ordinary exertion."""
    passage = before + word + after
    if _WORRYING.search(passage):
        return True
    return word.startswith(("bre", "short")) and not _EXPECTED.search(passage)
