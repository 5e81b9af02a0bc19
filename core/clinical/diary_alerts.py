"""Finds falls and warning symptoms in English diary entries.

The symptoms follow ACSM's warning signs and its reasons to stop exercise. A missed fall is worse
than a false alarm, so a mention counts unless the words around it plainly rule it out.
"""

import re
from collections.abc import Iterator
from enum import StrEnum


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


# Patterns read normalised text: lower case, no apostrophes or hyphens, one space between words,
# and "," or "." as words of their own. In a pattern "_" is a space, and "~" is a space with up
# to three other words. Every repeat is bounded or stays within a word, so none backtracks far.
_GAP = r"(?:_(?!(?:no|not|never|\w+[dst]nt|arent|werent|but|and|fine|ok)\b)\w+){0,3}?_"
_MY = r"(?:my|her|his|the|a|their)"
_ME = r"(?:me|her|him|them|myself|herself|himself|mum|mom|dad)"
_CANNOT = r"(?:couldnt|cant|cannot|(?:could|can)_(?:not|hardly|barely)|unable_to|struggl\w+_to)"
_FLOOR = rf"(?:{_MY}_)?(?:\w+_)?(?:floor|ground|carpet|pavement|sidewalk|tiles|deck)"
_LIMB = r"(?:arm|leg|hand|face|side)"
_DEVICE = r"(?:icd|defib\w*|crt_?d|pacemaker|implant)"


def _compile(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern in the notation above, to match whole words."""
    pattern = pattern.replace("~", _GAP).replace("_", "[ ]")
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.VERBOSE)


# Blanked before anything is looked for.
_IDIOMS = _compile(rf"""
    (?:fell|fall\w*)_(?:(?:fast|back|straight|sound)_)?(?:asleep|a_sleep|to_sleep)
  | (?:fell|fall\w*)_(?:short|ill|apart|silent|through(?!_the)|in_love|in_with|into_(?:bed|step)
      |into_(?:a|the)_(?:\w+_)?(?:habit|routine|sleep|rhythm)|out(?!_of)|out_of_the_habit
      |off_the_wagon|about|behind(?!_the_(?!others|group|rest))|on_a_\w+day)
  | (?<!\bi_)(?<!he_)(?<!and_)fell_(?:walk|run)\w*(?!_(?:to|the_dog|home|back|down|into)\b)
  | (?:the|a)_fell | (?:up|climbed)_(?:\w+_)?\w*(?<!nd)(?<!he)(?<!en)(?<!\bi)_fell(?=_(?:with|today))
  | (?:snow|rain|night|darkness|dusk|leaves|trees?|apples|branch|weight|pressure|bp|pulse|rate
      |steps?_count|temperature|numbers|average|prices?|birthday|picture|shelf|fence)
      _(?:(?:has|had|have|is|was|were|that)_)?(?:fell|fall\w*)
  | fallen_(?:leaves|trees?|apples|branch\w*|fruit|logs?|arches)
  | falls?_(?:class\w*|clinic|prevention|group|team|nurse|risk|alarm|detector|assessment|course
      |program\w*|exercis\w+|service|talk|leaflet|leaves|colou?rs|foliage|weather|clean\w*|fair)
  | (?:this|last|next|in_the|early|late)_fall
  | (?:afraid|scared|frightened|fear\w*|worr\w+|nervous|anxious|terrified|risk)
      _(?:of|about|to)_(?:having_)?(?:a_|another_)?(?:fall|slip|trip)\w*(?:_over)?
  | slipped_(?:on_{_MY}_(?:shoes|boots|coat|jacket|trainers|cardigan)|out(?!_of)|away|disc
      |{_MY}_mind|back_into|off_{_MY}_(?:shoes|boots|coat)|into_(?:bed|the_pool|a_routine))
  | tripped_the_(?:\w+_)?(?:switch|fuse|alarm|light|electrics?) | (?:fuse|switch|power)_tripped
  | stumbled_(?:across|upon) | tumble_dr\w+ | over_the_moon
  | collapsed_(?:on|onto|in|into)_(?:{_MY}_)?(?:sofa|settee|couch|bed|armchair|chair)
  | passed_out_(?:the_)?(?:leaflets|flyers|hymn|books|programmes) | blackout_(?:blind|curtain)s?
  | dizzy_heights | hit_the_(?:pillow|nail) | (?:pool|cardiac|vertigo|angina)_(?:clinic|nurse)
""")

_PATTERNS = {
    Alert.FALL: rf"""
        fell | fel | fallen | falled | falling | fall | tumbled | toppled | (?:a|another)_tumble
      | (?:had|has|having|more|two|three|few|several|\d)_falls | (?:he|she|mum|mom|dad)_falls
      | (?:took|had)_a_(?:\w+_)?(?:tumble|spill) | came_a_cropper | keeled_over | face_?planted
      | (?:feel|felt|fill)_(?:over(?!_(?:tired|the_worst|\d+|\w+ed)\b)|out_of_bed|down_(?:the_)?sta\w+
          |off_{_MY})
      | (?:slipped|sliped|slipt|tripped|triped|tript)(?:_(?:over|up))?
      | slid_(?:off|out_of|to_the_floor|down_the_(?:wall|stairs)) | rolled_(?:off|out_of)_(?:the_)?bed
      | went_(?:flying|sprawling|headlong|head_over_heels|a_over_t|over_backwards)
      | went_(?:down|over)(?=_(?:hard|heavily|like_a|with_a|in_the|on_{_MY}_(?!bike|scooter|own)
          |on_ice|[,.]))
      | (?:down|over)_(?:i|she|he)_went
      | (?:came|come|knocked)_off_{_MY}_(?:\w+_)?(?:bike|bicycle|trike|scooter|ladder|horse|stool)
      | (?:knocked|pulled|pushed|bowled|blew)_{_ME}_(?:over|down|off) | (?:was|got)_knocked_(?:over|down)
      | (?:found|discovered)(?:_{_ME})?(?:_(?:lying|laying|sitting|sat|slumped))?_on_{_FLOOR}
      | (?:ended_up|landed|stuck|woke_up|came_to|collapsed|sank|crumpled)~(?:on|onto|to)_{_FLOOR}
      | on_{_FLOOR}_(?:all_night|for~hours?|until|till) | hit_the_(?:floor|deck|ground(?!_running))
      | (?:landed|ended_up)_(?:\w+_)?on_{_MY}_(?:\w+_)?(?:hip|back|bottom|backside|bum|knees?|side
          |face|wrist|shoulder|arm|elbow|head)
      | (?:pick|picked|lift|lifted)_{_ME}_(?:up_)?(?:off|from)_{_FLOOR}
      | {_CANNOT}_get_(?:back_)?up_(?:off|from)_{_FLOOR}
    """,
    Alert.NEAR_FALL: rf"""
        (?:nearly|almost|near)_(?:went_(?:over|down)|a_fall) | near_miss | stumbl\w+ | overbalanced
      | (?:legs?|knees?|ankle|hip)~(?:(?:gave|give|gives|giving|given)_(?:way|out)|buckl\w+
          |went_from_under)
      | (?:lost|losing|lose|missed)_(?:{_MY}_)?(?:balance|footing) | missed_{_MY}_(?:\w+_)?step
      | (?:caught|saved|steadied)_(?:my|her|him)self(?!_\w+ing) | (?:had_a|a_bit_of_a)_(?:wobble|slip)
    """,
    Alert.HEAD_KNOCK: rf"""
        (?:hit|hitting|bang\w*|bump\w*|knock\w*|bash\w*|crack\w*|whack\w*|smack\w*|struck|cut|gash\w*
          |graz\w+|caught|split|hurt|bruis\w+|lump|blow|landed)
          (?:_(?:on|to|in|my|her|his|the|back|side|top|of|mums|dads|left|right)){{0,6}}
          _(?:head|haed|hed|forehead|temple|skull|face|chin|scalp)
      | head_(?:injury|wound|knock|bump|hit(?!_pillow)|struck|banged) | concuss\w+ | black_eye
    """,
    Alert.FAINT: r"""
        f[ae]inted | fainting | (?:a|to|didnt|not)_faint(?!_(?:smell|sound|line|path|noise|breeze))
      | (?:black|pass)(?:ed|ing|es)?_out | blackouts? | collapsed? | syncope | unconscious
      | (?:lost|loss_of|lose)_con[sc]\w+ness | unresponsive | went_black | out_cold
      | (?:came_(?:to|round)|woke_up)_on_the_(?:\w+_)?(?:floor|ground)
    """,
    Alert.DIZZINESS: r"""
        di[zs]{1,3}(?:y|ey|ie|[iy]e?ness?|ier) | gidd(?:y|iness) | (?:light|lite)_?head\w* | wooz\w+
      | vertigo | swimmy | (?:feel|felt|feeling|feels|went|came_over)~f[ae]int | faintness
      | (?:came|come|coming)_over_(?:\w+_){0,2}(?:funny|queer|peculiar|strange|odd|unwell|wobbly)
      | (?:funny|queer)_(?:turn|spell|do)s? | (?:went|felt)_(?:all|a_bit)_(?:funny|queer|peculiar)
      | (?:room|head|everything|world|ceiling)~(?:spin|spinning|spining|spun|swam|swimming
          |(?:going|went)_a?round) | head_rush
    """,
    Alert.CHEST_DISCOMFORT: rf"""
        (?:chest|heart)_?(?:pain|pian|pane|ache|discomfort|tightness|pressure)s?
      | chest(?!_(?:press|stretch|fl[yi]|exercise|open|expan|muscle|of_drawers|freezer))
          ~(?:tight\w*|heavy|hurt\w*|ach(?:e|ed|es|ing|y)|pain\w*|sore|burning|uncomfortable)
      | (?:tight|heavy|sore|aching|painful)_chest(?:ed)?(?!_(?:press|of_drawers|muscle))
      | (?:pains?|pian|aches?|aching|tight\w*|pressure|heav\w+|discomfort|twinges?|band|crushing
          |squeez\w+|burning|weight|elephant)(?:_\w+){{0,2}}?_(?:in|across|on|a?round|over)
          (?:_(?:my|her|his|the|middle|centre|left|side|of)){{0,5}}_chest
      | (?:pains?|ache|aching|tightness)~jaw | jaw_(?:pain|ache\w*|aching)
      | (?:pains?|ache|aching)(?:_\w+)?_down_(?:{_MY}_)?left_arm | angina | angena | heart_attack
      | (?:use|used|using|took|take|need\w*|had|puffs?|sprays?)~(?:gtn|nitro\w*|glyceryl)
      | gtn(?:_spray)?_(?:x_?\d|twice|once|used|needed|helped) | spray_under_(?:{_MY}_)?tongue
    """,
    Alert.BREATHLESSNESS: rf"""
        {_CANNOT}_(?:(?:get|catch)_(?:{_MY}_|enough_|any_)?(?:breath|breth|air)e?|breathe?)
      | (?:gasping|fighting|struggling)_for_(?:breath|air) | gasping(?!_for) | asthma_attack
      | (?:trouble|difficulty|problems?|hard_to)_breath(?:e|ing) | blue_lips | lips~blue
      | breathing~(?:bad|worse|difficult|labou?red|terrible|awful)
    """,
    Alert.PALPITATIONS: r"""
        palp[aiue]?t\w+ | arr?h?ythmia | tachycardia | (?:went_into|in|episode_of)_(?:af|a_?fib)
      | (?:heart|heartbeat|pulse)~(?:rac(?:ing|ed|es)|pound\w+|thump\w+|flutter\w*|hammering|skip\w+
          |miss\w+_(?:a_)?beats?|irregular|erratic|jumping|all_over_the_place|nineteen|like_the_clappers)
      | (?:racing|pounding|thumping|fluttery|irregular|erratic)_(?:heart\w*|pulse|beats?)
      | flutter\w*~chest | (?:skipped|missed)_beats
    """,
    Alert.STROKE_SIGNS: rf"""
        slurr\w+ | (?:speech|words)~(?:garbled|jumbled|muddled|funny|wrong)
      | (?:face|mouth|smile)~(?:droop\w*|dropped|lopsided|numb) | (?:facial_droop|droop\w+_(?:face|mouth))
      | {_CANNOT}_(?:speak(?!_(?:to|for|french|spanish))|(?:get|find)_(?:{_MY}_)?words
          |(?:move|feel)_(?:{_MY}_|one_)?(?:left_|right_)?{_LIMB})
      | (?:arm|side)~(?:went|gone|suddenly)_(?:\w+_)?(?:numb|weak|dead|limp|floppy)
      | (?:numb\w*|weak\w*)~(?:down|on|in)_(?:{_MY}_)?(?:one|left|right)_side
      | sudden\w*~(?:weak\w*|numb\w*) | (?:lost|loss_of)~(?:sight|vision)(?!_of) | double_vision
      | seeing_double | (?:a|another|possible|suspected)_tia | mini_?stroke
      | (?:had|having|was|suspected|possible)_(?:a_|another_)?stroke(?!_(?:of|club|group|class))
    """,
    Alert.LOW_GLUCOSE: r"""
        hypos? | hypoglyc\w+ | low_(?:blood_)?(?:sugars?|glucose)(?!_(?:diet|jam|drink|snack|biscuit))
      | (?:sugars?|glucose|bloods|bg|bm)~(?:low|dropped|crashed|dipped|plummeted)
      | (?:blood_sugars?|sugars|(?<!\d_)sugar(?=_(?:was|down|only|level|\d[.]))|glucose|bg|bm)
          ~(?:[1-3](?:[.]\d)?|[3-6]\d)(?![.]\d|_(?:min|hour|hr|times|tab))
      | (?:took|needed|ate)~(?:glucose|dextrose)_(?:tab\w*|gel)
    """,
    Alert.SWELLING: r"""
        (?:ankles?|ankels?|calf|calves|legs?|feet|foot)~(?:swoll?[eo]n|swell\w*|puffy|puffed_up)
      | (?:swoll?[eo]n|swelling|puffy)~(?:ankles?|ankels?|calf|calves|legs?|feet|foot)
      | o?edema | dvt | calf~(?:hot|red)
    """,
    Alert.DEVICE_SHOCK: rf"""
        {_DEVICE}~(?:went_off|gone_off|go_off|fired?|shock\w*|zapped|kicked|discharged|activated)
      | (?:shock\w*|zapped|jolt)_(?:from|by|off)~(?:{_DEVICE}|device)
    """,
    Alert.PALLOR_OR_CONFUSION: r"""
        clammy | cold_sweats? | ashen | white_as_a_(?:sheet|ghost) | disorient\w+ | delirious
      | (?:went|turned|looked|looking|very)_(?:\w+_)?pale | (?:went|looked)_(?:very_)?(?:grey|white)
      | (?:very|more|suddenly|seemed|seems|became|quite)_(?:confused|muddled)(?!_(?:by|about|with|over))
      | didnt_know_where_(?:she|he)_was
    """,
}
_SIGNS = {alert: _compile(pattern) for alert, pattern in _PATTERNS.items()}

# Exercise is meant to leave people a little out of breath, so these words need more beside them.
_PUFFED = _compile(r"""
    (?:breath?|breathe|breth)_?less\w* | (?:out|short|shortness)_of_(?:breathe?|breth|puff)
  | puffed(?!_up) | puffing | winded | wheez\w+ | sob
""")
_WORRYING = _compile(rf"""
    (?:very|so|really|terribly|extremely|badly|severe\w*|awfully|too|more|sudden\w*|completely)
      _(?:breath\w*|breth\w*|out_of|short\w*|puffed|winded|wheez\w+|sob)
  | unusual\w* | than_(?:usual|normal) | worse | at_rest | resting | (?:at|in_the|all|last)_night
  | woke | waking | in_bed | lying | sitting | dress(?:ed|ing) | talking | pillows | no_reason
  | (?:had|having|needed|made_{_ME})_(?:to_)?(?:stop|sit|rest|turn_back|give_up) | stopped | gave_up
  | few_(?:steps|yards) | (?:to|across)_the_(?:toilet|loo|bathroom|room) | all_day | {_CANNOT}
""")

_NOT = r"""(?:no|not|never|without|nor|neither|nil|zero|denies|denied|free_of|avoided
    |(?:did|do|does|have|has|had|was|were|is|are)nt)"""
# A denial reaches over these words only. Any other word, as in "no walk today fell", ends it.
_FILLER = r"""(?:a|an|any|more|further|new|the|my|her|his|at_all|once|even|ever|really|been|be|had
    |have|having|feel|felt|feeling|get|got|getting|go|need|needed|to|use|signs?_of|episodes?_of
    |sort_of|bit|notice|noticed|experience|single|suffer|too|very|much|actually|longer|quite)"""
_ITEM = r"(?:(?!(?:i|she|he|but|and|as|because|so|then|when|after|today)\b)\w+_){1,3}"
_DENIED = _compile(
    rf"{_NOT}_(?:{_FILLER}_){{0,5}}(?:{_ITEM}(?:,_{_ITEM}){{0,4}}(?:or|nor)_)?"
    rf"(?:{_FILLER}_){{0,3}}$"
)
_LIST_START = _compile(rf"{_NOT}_(?:{_ITEM},_){{1,4}}$")
_LIST_END = _compile(rf"_(?:,_{_ITEM}){{0,3}}(?:,_)?(?:or|nor)")
_DENIED_AFTER = _compile(
    r"_(?:free|(?:,_)?(?:none|nil|no|0)(?=_(?:today_)?[,.])|(?:has_)?gone(?=_[,.]))"
)
_FIRST_TIME = _compile(r"(?:_\w+){0,2}_(?:before|until|till|like_(?:this|that|it))")
_IMAGINED = _compile(rf"""
    (?:if|in_case|might|may|will|prevent\w*|avoid\w*|how_to|want_to|watch_for)
    _(?:(?:i|she|he|you|should|am|is)_)?(?:{_FILLER}_){{0,3}}$
""")
_NEARLY = _compile(rf"""
    (?:nearly|nealy|almost|near|(?:would|could)_have|about_to|going_to|close_to
      |(?:stop\w*|saved?|kept)_{_ME}(?:_from)?|thought_(?:id|i_would))_(?:{_FILLER}_){{0,2}}$
""")
_SAVED = _compile(rf"""
    (?:didnt|did_not|never|without)_(?:\w+_)?(?:fall\w*|fell|go_(?:down|over)) | no_fall | nearly | almost
  | (?:caught|saved|steadied)_{_ME} | (?:stayed|kept)_(?:up\w*|on_{_MY}_feet|{_MY}_balance)
  | but~(?:grab\w*|held|hold)
""")
# Spouses, parents and siblings are absent: a carer calls the patient by those names.
_SOMEONE_ELSE = _compile(r"""
    (?:^|[,.]_|(?:and|but|as|when|because|then)_|(?=\w+_\w+_who_|\w+_who_))
    (?:(?:my|our|a|the|her|his|an|another)_)?(?:(?:little|old|young)_)?
    (?:grand_?(?:son|daughter|child|kid)|son|daughter|friend|neighbou?r|dog|cat|toddler|boy|girl
      |someone|somebody|instructor|teacher|nephew|niece)
    _(?:(?:who|has|had|was|is|a|nearly|took|felt|got|just|bad|nasty)_){0,4}$
""")

_CONTEXT = 90  # characters either side of a mention that can rule it out


def alerts_in(text: str) -> tuple[Alert, ...]:
    """Returns the falls and warning symptoms that a diary entry reports, in the order of `Alert`.

    Denials, idioms, ordinary exertion and other people's mishaps give nothing. An empty result
    does not show that all is well: unusual wording and other languages are missed.
    """
    text = _IDIOMS.sub("x", _normalise(text))
    found: set[Alert] = set()
    for alert, pattern in _SIGNS.items():
        for word, before, after in _mentions(pattern, text):
            nearly = _NEARLY.search(before)
            if alert is Alert.FALL and (nearly or _recovered(word, after)):
                found.add(Alert.NEAR_FALL)
            elif alert is Alert.FAINT and nearly:
                found.add(Alert.DIZZINESS)
            else:
                found.add(alert)
    if any(_WORRYING.search(f"{b}{word}{a}") for word, b, a in _mentions(_PUFFED, text)):
        found.add(Alert.BREATHLESSNESS)
    if Alert.FALL in found:
        found.discard(Alert.NEAR_FALL)
    return tuple(alert for alert in Alert if alert in found)


def _normalise(text: str) -> str:
    """Returns the text as the patterns read it, ending in a full stop."""
    text = re.sub(r"['’‘`´ʼ]", "", text.lower())
    text = re.sub(r"[!?;\n\r]|\.(?!\d)|(?<!\d)\.", " . ", text)
    text = re.sub(r"[,:()–—]| - ", " , ", text).replace("&", " and ").replace("/", " or ")
    return " ".join([*re.findall(r"[a-z0-9.,]+", text), "."])


def _mentions(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str, str]]:
    """Yields each match that the patient really had, with the text before and after it."""
    for match in pattern.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start()]
        after = text[match.end() : match.end() + _CONTEXT]
        if not (_denied(before, after) or _IMAGINED.search(before) or _SOMEONE_ELSE.search(before)):
            yield match[0], before, after


def _denied(before: str, after: str) -> bool:
    """Returns whether the words around a mention say that it did not happen."""
    if _DENIED.search(before):
        return not _FIRST_TIME.match(after)
    return bool(
        _DENIED_AFTER.match(after) or (_LIST_END.match(after) and _LIST_START.search(before))
    )


def _recovered(word: str, after: str) -> bool:
    """Returns whether a slip or trip ended with the patient still upright."""
    return word.startswith(("slip", "trip")) and bool(_SAVED.search(after))
