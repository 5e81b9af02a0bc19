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
_GAP = r"(?:_(?!(?:no|not|never|\w+[dst]nt|arent|werent|less|but|and|fine|ok)\b)\w+){0,3}?_"
_MY = r"(?:my|her|his|the|a|their)"
_ME = r"(?:me|her|him|them|myself|herself|himself|mum|mom|dad)"
_CANNOT = r"(?:couldnt|cant|cannot|(?:could|can)_(?:not|hardly|barely)|unable_to|struggl\w+_to)"
_FLOOR = rf"(?:{_MY}_)?(?:\w+_)?(?:floor|ground|carpet|pavement|sidewalk|tiles|deck)"
_LIMB = r"(?:arm|leg|hand|face|side)"
_DEVICE = r"(?:icd|defib\w*|crt_?d|pacemaker|implant)"


def _compile(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern in the notation above, to match whole words and the space before them."""
    pattern = pattern.replace("~", _GAP).replace("_", "[ ]")
    # A literal first character lets the engine skip from word to word, which is much faster.
    return re.compile(rf"[ ](?:{pattern})(?!\w)", re.VERBOSE)


# Blanked before anything is looked for. They are narrow because a real fall can read much the
# same: "last night fell in the hall", "fell about 3pm", "Mum fell walking in the park".
_IDIOMS = _compile(rf"""
    (?:fell|fall\w*)_(?:(?:(?:fast|back|straight|sound)_)?(?:asleep|a_sleep|to_sleep)
      |short(?!_of_breath)|ill|apart|silent|through(?!_the)|in_love|(?:in|out)_with|about_laughing
      |to_me|into_(?:bed|step|conversation|(?:a|the)_(?:\w+_)?(?:habit|routine|sleep|rhythm))
      |out_of_the_habit|off_the_wagon|behind(?!_{_MY}_(?!others|group|rest)))
  | (?:[,.]_|(?:went|go|did|some|of|hours?|hrs?|mins?|minutes|\d\w*)_)
      fell_(?:walk|run)\w*
      (?!_(?:to|the_dog|home|back|down|into|on|in_(?:the_)?(?!the|lake|dale|peak)))
  | the_fell | up_\w+_fell(?=_with) | water_fall
  | (?<!\b[io]n_the_)(?<!\b[io]n_)(?<!last_)(?<!\bat_)(?<!\bthe_(?=night))
      (?:snow|rain|night|darkness|dusk|leaves|trees?|apples|weight|pressure|bp|pulse|rate|count
        |steps(?=_ha)|temperature|numbers|average|birthday|picture|fence)
      _(?:(?:has|had|have|is|was|were|that)_)?(?:fell|fall\w*)(?!_(?:over|off|out|and|back\w+))
  | fallen_(?:leaves|trees?|apples|branch\w*|fruit|logs?|arches)
  | (?:this|last|next|early|late)_fall
  | falls?_(?:class\w*|clinic|prevention|group|team|nurse|risk|assessment|course|program\w*|service
      |exercis\w+|talk|leaflet|leaves|colou?rs|foliage|weather|clean\w*|fair|alarm|detector)
      (?!_went_off)
  | (?:afraid|scared|frightened|fear\w*|worr\w+|nervous|anxious|terrified|risk)
      _(?:of|about|to)_(?:having_)?(?:a_|another_)?(?:fall|slip|trip)\w*(?:_over)?
  | (?:what_to_do|how_to_get_up)_(?:after|from)_a_fall
  | slipped_(?:(?:on_|off_)?{_MY}_(?:shoes|boots|coat|jacket|trainers|cardigan)|away|disc
      |out_(?:for|to|early)|{_MY}_mind|back_into|into_(?:bed|the_pool|a_routine))
  | tripped_the_(?:\w+_)?(?:switch|fuse|alarm|light|electrics?) | (?:fuse|switch|power)_tripped
  | stumbled_(?:across|upon)(?!_the_room) | tumble_dr\w+ | over_the_moon | dance_floor
  | collapsed_(?:on|onto|in|into)_(?:{_MY}_)?(?:sofa|settee|couch|bed|armchair|chair)
  | (?:\w*chair|tent|table|fence|shelf|wall)_collapsed(?=_(?:so|in_the_wind))
  | passed_out_(?:the_)?(?:leaflets|flyers|hymn|books|programmes) | blackout_(?:blind|curtain)s?
  | dizzy_heights | (?:vertigo|angina)_(?:clinic|nurse)
""")

_PATTERNS = {
    Alert.FALL: rf"""
        fell | fel | fallen | falled | falling | fall | tumbled | toppled | (?:a|another)_tumble
      | (?:had|has|having|more|two|three|few|several|\d)_falls | (?:he|she|mum|mom|dad)_falls
      | (?:took|had)_a_(?:\w+_)?(?:tumble|spill|header) | came_a_cropper | keeled_over
      | face_?planted
      | (?:feel|felt|fill)_(?:over(?!_(?:tired|the_worst|\d+|\w+ed)\b)|out_of_bed
          |down_(?:the_)?sta\w+|off_{_MY})
      | (?:slipped|sliped|slipt|tripped|triped|tript)(?:_(?:over|up))?
      | slid_(?:off|out_of|to_the_floor|down_the_(?:wall|stairs))
      | rolled_(?:off|out_of)_(?:the_)?bed
      | went_(?:flying|sprawling|headlong|head_over_heels|a_over_t|over_backwards)
      | went_(?:down|over)(?=_(?:hard|heavily|like_a|with_a|in_the|by_the
          |on_{_MY}_(?!bike|scooter|own)|on_ice|[,.])) | over_the_handlebars
      | (?:down|over)_(?:i|she|he)_went
      | (?:came|come|knocked)_off_{_MY}_(?:\w+_)?(?:bike|bicycle|trike|scooter|ladder|horse|stool)
      | (?:came|went|going|sat)_down_(?:with_a_(?:bump|bang|crash|thud)|hard|heavily)
      | (?:knocked|pulled|pushed|bowled|blew|had)_{_ME}_(?:over(?!_(?:for|to))|down|off|flying)
      | (?:was|got)_(?:knocked|pulled|blown|bowled)_(?:over|down) | missed_the_(?:chair|seat|bed)
      | (?:found|find|discovered)(?:_{_ME}|_by~\w+)?(?:_(?:lying|laying|sitting|sat|slumped))?
          _(?:on_{_FLOOR}|at_the_(?:bottom|foot)_of_the_stairs)
      | (?:ended|landed|stuck|woke|came_to|collapsed|sank|crumpled|thrown|slid|slumped|sprawled
          |dropped(?=_to)|finished_up|wound_up)~(?:on|onto|to)_{_FLOOR}
      | (?:was|been|lay|hours?|night)_on_{_FLOOR}(?!_(?:doing|for_(?:my|the|yoga|pilates)|playing))
      | on_{_FLOOR}_(?:all_night|for~hours?|until|till) | hit_the_(?:floor|deck|ground(?!_running))
      | (?:ended_up|landed)_(?:in_a_heap|flat|face_down) | and_landed(?!_(?:at|a)_) | in_a_heap
      | (?:balance|footing)(?:_[\w,]+){{0,6}}_ended_up_(?:in|on)
      | pressed_{_MY}_(?:pendant|lifeline|alarm)(?!_by)
      | (?:landed|ended_up)_(?:\w+_)?on_{_MY}_(?:\w+_)?(?:hip|back|bottom|backside|bum|knees?|side
          |face|wrist|shoulder|arm|elbow|head)
      | (?:pick\w*|lift\w*|help\w*|get|got)_{_ME}_(?:back_)?(?:up_)?(?:off|from)_{_FLOOR}
      | {_CANNOT}_get_(?:back_)?up_(?:off|from)_{_FLOOR}
    """,
    Alert.NEAR_FALL: rf"""
        (?:nearly|almost|near)_(?:went_(?:over|down)|a_fall) | near_miss | stumbl\w+ | overbalanced
      | (?:legs?|knees?|ankle|hip)~(?:(?:gave|give|gives|giving|given)_(?:way|out)|buckl\w+
          |went_from_under)
      | (?:lost|losing|lose|missed)_(?:{_MY}_)?(?:balance|footing)
      | missed_(?:my|her|his|a|the)_(?:\w+_)?(?:step|stair|kerb)(?!_(?:class|goal|target|count))
      | had_to_(?:grab|catch_{_ME}) | caught_{_MY}_(?:foot|toe) | skidded | (?:legs?|feet)_went_from
      | (?:caught|saved|steadied)_(?:my|her|him)self(?!_\w+ing)
      | (?:had_a|a_bit_of_a)_(?:wobble|slip)
    """,
    Alert.HEAD_KNOCK: r"""
        (?:hit|hitting|bang\w*|bump\w*|knock\w*|bash\w*|crack\w*|whack\w*|smack\w*|struck|cut
          |gash\w*|wallop\w*|clonk\w*|clout\w*|bonk\w*|smash\w*|stitches|graz\w+|caught|split
          |hurt|bruis\w+|lump|blow|landed)
          (?:_(?:on|to|in|above|over|my|her|his|the|back|side|top|of|mums|dads|left|right)){0,6}
          _(?:head|haed|hed|forehead|temple|skull|face|chin|scalp|nose|eye|eyebrow)
      | head_(?:injury|wound|knock|bump|hit(?!_pillow)|struck|banged) | concuss\w+ | black_eye
    """,
    Alert.FAINT: r"""
        f[ae]inted | fainting | (?:a|to)_faint(?!_(?:smell|sound|line|path|noise|breeze))
      | (?:black|pass)(?:ed|ing|es)?_out | blackouts? | collapsed? | syncope | unconscious
      | (?:lost|loss_of|lose)_con[sc]\w+ness | unresponsive | went_black | out_cold
      | (?:dont|cant|doesnt)_remember_(?:what_happened|falling|going_down|how_(?:i|she|he)_got)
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
      | chests?(?!_(?:press|stretch|fl[yi]|exercise|open|expan|muscle|of_drawers|freezer))
          ~(?:tight\w*|heavy|hurt\w*|ach(?:e|ed|es|ing|y)|pain\w*|sore|burning|uncomfortable|funny)
      | (?:tight|heavy|sore|aching|painful)_chest(?:ed)?(?!_(?:press|of_drawers|muscle))
      | (?:pains?|pian|aches?|aching|tight\w*|pressure|heav\w+|discomfort|twinges?|niggle|crushing
          |squeez\w+|burning|gripping|vice|elephant|sitting|feeling|sensation
          |like_a_(?:band|weight))
          (?:_\w+){{0,2}}?_(?:in|across|on|a?round|over)
          (?:_(?:my|her|his|the|middle|centre|left|side|of)){{0,5}}_chest
      | (?:use|used|needed|took)_(?:my|her|his)_spray
      | (?:pains?|ache|aching|tightness)~jaw | jaw_(?:pain|ache\w*|aching)
      | (?:pains?|ache|aching)(?:_\w+)?_down_(?:{_MY}_)?left_arm
      | (?:pains?|ache)_(?:spread|radiat)\w*~(?:neck|jaw|arm) | angina | angena | heart_attack
      | (?:use|used|using|took|take|need\w*|had|puffs?|sprays?)~(?:gtn|nitro\w*|glyceryl)
      | gtn(?:_spray)?_(?:x_?\d|twice|once|used|needed|helped) | spray_under_(?:{_MY}_)?tongue
    """,
    Alert.BREATHLESSNESS: rf"""
        {_CANNOT}_(?:(?:get|catch)_(?:{_MY}_|enough_|any_)?(?:breath|breth|air)e?|breathe?)
      | (?:gasping|fighting|struggling)_for_(?:breath|air) | gasping(?!_for) | asthma_attack
      | (?:had|having)_to_(?:stop|sit|rest)~(?:(?:get|catch)_{_MY}|for)_breath
      | (?:trouble|difficulty|problems?|hard_to)_breath(?:e|ing) | blue_lips | lips~blue
      | breathing~(?:bad|worse|difficult|labou?red|terrible|awful)
    """,
    Alert.PALPITATIONS: r"""
        palp[aiue]?t\w+ | arr?h?ythmia | tachycardia | (?:into|in|of|said|showed)_(?:af|a_?fib)
      | (?:hearts?|heartbeat|pulse)~(?:rac(?:ing|ed|es)|pound\w+|th(?:ump|udd)\w+|flutter\w*
          |hammering
          |banging|galloping|flip\w*|(?:very|so|too|really)_fast|like_mad|haywire|skip\w+
          |miss\w+_(?:a_)?beats?|irregular|erratic|jumping|all_over_the_place
          |the_dozen|clappers)
      | (?:racing|pounding|thumping|fluttery|irregular|erratic)_(?:heart\w*|pulse|beats?)
      | flutter\w*~chest | (?:skipped|missed)_beats
    """,
    Alert.STROKE_SIGNS: rf"""
        slurr\w+ | (?:speech|words)~(?:garbled|jumbled|muddled|funny|wrong|odd|strange)
      | talking_(?:gibberish|nonsense)
      | (?:face|mouth|smile)~(?:droop\w*|dropped|lopsided|numb)
      | facial_droop | droop\w+_(?:face|mouth)
      | {_CANNOT}_(?:speak(?!_(?:to|for|french|spanish))|(?:get|find)_(?:{_MY}_)?words
          |(?:move|feel)_(?:{_MY}_|one_)?(?:left_|right_)?{_LIMB}
          |lift_(?:{_MY}_)?(?:left_|right_)?arm(?!_(?:above|over|high)))
      | (?:arm|side)~(?:went|gone|suddenly)_(?:\w+_)?(?:numb|weak|dead|limp|floppy)
      | (?:numb\w*|weak\w*)~(?:down|on|in)_(?:{_MY}_)?(?:one|left|right)_side
      | sudden\w*~(?:weak\w*|numb\w*) | (?:lost|loss_of)~(?:sight|vision)(?!_of) | double_vision
      | seeing_double | (?:a|another|possible|suspected)_tia | mini_?stroke
      | (?:had|having|was|suspected|possible)_(?:a_|another_)?stroke(?!_(?:of|club|group|class))
    """,
    Alert.LOW_GLUCOSE: r"""
        hypos? | hypoglyc\w+
      | low_(?:blood_)?(?:sugars?|glucose)(?!_(?:diet|jam|drink|snack|biscuit))
      | (?:sugars?|glucose|bloods|bg|bm)~(?:low|dropped|crashed|dipped|plummeted)
      | (?:blood_sugars?|sugars|(?<!\d_)sugar(?=_(?:was|down|only|level|\d[.]))|glucose|bg|bm)
          ~(?:[1-3](?:[.]\d)?|[3-6]\d)(?![.]\d|_(?:min|hour|hr|times|tab))
      | (?:took|needed|ate)~(?:glucose|dextrose)_(?:tab\w*|gel)
    """,
    Alert.SWELLING: r"""
        (?:ankles?|ankels?|calf|calves|legs?|feet|foot)~(?:swoll?[eo]n|swell\w*|puffy|puffed_up
          |balloon\w*|twice_the_size)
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
      | (?:very|more|suddenly|seemed|seems|became|quite)_(?:confused|muddled)
          (?!_(?:by|about|with|over))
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
  | unusual\w* | than_(?:usual|normal) | not_like_{_ME} | worse | no_reason | all_day | at_rest
  | (?:at|in_the|all|last)_night | woke | waking | in_bed | lying | pillows | sitting | resting
  | dress(?:ed|ing) | talking | just_\w+ing | few_(?:steps|yards) | {_CANNOT}
  | (?:to|across)_the_(?:toilet|loo|bathroom|room) | stopped(?!_(?:for|at|to|off|by)) | gave_up
  | (?:had_to|having_to|needed_to|made_{_ME}|kept)_(?:keep_)?(?:stop\w*|sit|rest|turn_back|give_up)
""")
# "Breathless" is stronger than "puffed": it counts unless it was mild or followed some effort.
_EXPECTED = _compile(r"""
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
_DENIED = _compile(
    rf"{_NOT}_(?:{_FILLER}_){{0,5}}(?:{_ITEM}(?:,_{_ITEM}){{0,4}}(?:or|nor)_)?"
    rf"(?:{_FILLER}_){{0,3}}$"
)
_LIST_START = _compile(rf"{_NOT}_(?:{_ITEM},_){{1,4}}$")
_LIST_END = _compile(rf"(?:,_{_ITEM}){{0,3}}(?:,_)?(?:or|nor)")
_DENIED_AFTER = _compile(r"free | (?:,_)?(?:none|nil|no|0)(?=_(?:today_)?[,.])")
_FIRST_TIME = _compile(
    r"(?:\w+_){0,2}(?:before(?!_(?:or|the|my))|until|till|like_(?:this|that|it))"
)
_IMAGINED = _compile(rf"""
    (?:(?<!sure_)(?<!know_)(?<!as_)if|in_case)_(?:(?:i|she|he|you|should|am|is)_){{0,2}}
      (?:{_FILLER}_){{0,3}}$
  | (?:might|(?:i|she|he)_(?:may|will)|prevent\w*|avoid\w*|how_to|want_to|watch_for)
      _(?:(?:get|feel|have_a|a|another)_)?$
""")
_NEARLY = _compile(rf"""
    (?:nearly|nealy|almost|near|(?:would|could)_have|about_to|going_to|close_to
      |(?:stop\w*|saved?|kept)_{_ME}(?:_from)?|thought_(?:id|i_would))_(?:{_FILLER}_){{0,2}}$
""")
_SAVED = _compile(rf"""
    (?:didnt|did_not|never|without)_(?:\w+_)?(?:fall\w*|fell|go_(?:down|over)) | no_fall
  | (?:nearly|almost)_(?:fell|went)
  | (?:caught|saved|steadied)_{_ME} | (?:stayed|kept)_(?:up\w*|on_{_MY}_feet|{_MY}_balance)
  | but~(?:grab\w*|held|hold)
""")
# Spouses, parents and siblings are absent: a carer calls the patient by those names.
_SOMEONE_ELSE = _compile(r"""
    (?:[,.]_|(?:and|but|as|when|because|then)_|(?=\w+_\w+_who_|\w+_who_))
    (?:(?:my|our|a|the|her|his|an|another)_|(?<!and_))(?:(?:little|old|young)_)?
    (?:grand_?(?:son|daughter|child|kid)|son|daughter|friend|neighbou?r|dog|cat|toddler|boy|girl
      |someone|somebody|instructor|teacher|nephew|niece)
    _(?:(?:who|has|had|was|is|a|nearly|took|felt|got|just|bad|nasty)_){0,4}$
""")
_PATIENT = _compile(rf"my|{_ME}(?=_(?:over|down|off|up|on|\w+ing))")  # "the dog pulled me over"

_CONTEXT = 90  # characters either side of a mention that can rule it out


def alerts_in(text: str) -> tuple[Alert, ...]:
    """Returns the falls and warning symptoms that a diary entry reports, in the order of `Alert`.

    Denials, idioms, ordinary exertion and other people's mishaps give nothing. An empty result
    does not show that all is well: unusual wording and other languages are missed.
    """
    text = _IDIOMS.sub(" x", _normalise(text))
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


def _mentions(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str, str]]:
    """Yields each match that the patient really had, with the text before and after it."""
    for match in pattern.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start() + 1]
        after = text[match.end() : match.end() + _CONTEXT]
        someone_else = _SOMEONE_ELSE.search(before) and not _PATIENT.search(match[0])
        if not (someone_else or _denied(before, after) or _IMAGINED.search(before)):
            yield match[0][1:], before, after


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


def _unduly_breathless(word: str, before: str, after: str) -> bool:
    """Returns whether being out of breath sounds like more than ordinary exertion."""
    passage = before + word + after
    if _WORRYING.search(passage):
        return True
    return word.startswith(("bre", "short")) and not _EXPECTED.search(passage)
