"""Lists how diary entries word falls and warning symptoms, and idioms that only sound alike."""

import re
from functools import cached_property

# Patterns read normalised text: lower case, no apostrophes or hyphens, one space between words,
# and "," or "." as words of their own. In a pattern "_" is a space, and "~" is a space with up
# to three other words. Every repeat is bounded or stays within a word, so none backtracks far.
_GAP = r"(?:_(?!(?:no|not|never|\w+[dst]nt|arent|werent|less|but|and|fine|ok)\b)\w+){0,3}?_"
MY = r"(?:my|her|his|the|a|their)"
ME = r"(?:me|her|him|them|myself|herself|himself|mum|mom|dad)"
CANNOT = r"(?:couldnt|cant|cannot|(?:could|can)_(?:not|hardly|barely)|unable_to|struggl\w+_to)"
_FLOOR = rf"(?:{MY}_)?(?:\w+_)?(?:flo+r|ground|carpet|pavement|sidewalk|tiles|deck|lino|tarmac)"
_LIMB = r"(?:arm|leg|hand|face|side)"
_DEVICE = rf"(?:icd|defib\w*|crt_?d|pacemaker|implant|(?:box|gadget|device|thing)_in_{MY}_chest)"
# Things that fall by themselves. A ladder, a stool or a bicycle takes its user along.
_THING = r"""(?:temperatures?|prices|shares|time|joke|cake|rain|snow|internet|swelling|rail
    |pole|shelf|curtains?|vase|jug|mug|cup|plate|pan|books?|glasses|phone|remote|keys|hat|bin|clock
    |mirror|picture|tiles?|tree|pots?|lamp|soap|souffle|sponge|pudding|bread|pile|stack|tins?|box
    |bottle|jar|lid|spoon|needle|pen|coins?|button|filling|tooth|hair|washing|line|fence|gate|roof
    |ceiling|plaster|gazebo|tent|umbrella|parcel|letter|wickets?|numbers|attendance|sales?|deal
    |plans?|rates?|pound|market|cholesterol|standards?|trousers|petals|blossom|conkers|pears|plums)"""
_HEART = r"(?:hearts?|heartbeat|pulse|ticker)"


class WordPattern:
    """A pattern in the notation above, which matches whole words and the space before them.

    It is compiled when first used, since compiling them all would slow every command's start.
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern.replace("~", _GAP).replace("_", "[ ]")

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        # A literal first character lets the engine skip from word to word, which is much faster.
        return re.compile(rf"[ ](?:{self._pattern})(?!\w)", re.VERBOSE)

    def search(self, text: str) -> re.Match[str] | None:
        """Returns the first match anywhere in a text."""
        return self.compiled.search(text)

    def match(self, text: str) -> re.Match[str] | None:
        """Returns the match at the start of a text."""
        return self.compiled.match(text)


# Blanked before anything is looked for. They are narrow because a real fall can read much the
# same: "last night fell in the hall", "fell about 3pm", "Mum fell walking in the park".
IDIOMS = WordPattern(rf"""
    (?:fell|fall\w*)_(?:(?:(?:fast|back|straight|sound)_)?(?:asleep|a_sleep|to_sleep)
      |short(?!_of_breath)|ill|apart|silent|through(?!_the)|in_love|(?:in|out)_with|about_laughing
      |to_me|into_(?:bed|step|conversation|(?:a|the)_(?:\w+_)?(?:habit|routine|sleep|rhythm))
      |into_place|for_(?:it|him|her|a_new|the(?!_\w+(?:st|nd|rd|th)\b))
      |(?:to|below)(?=_\d+\b(?!_knee))
      |back_into_(?:\w+_)?(?:habit|way)s
      |out_of_the_habit|off_the_(?:wagon|diet)|behind(?!_{MY}_(?!others|group|rest)))
  | (?:[,.]_|(?:went|go|did|some|of|hours?|hrs?|mins?|minutes|\d\w*)_)
      fell_(?:walk|run)\w*
      (?!_(?:to|the_dog|home|back|down|into|on|in_(?:the_)?(?!the|lake|dale|peak)))
  | the_fell | up_\w+_fell(?=_with) | water_fall
  | (?<!\b[io]n_the_)(?<!\b[io]n_)(?<!last_)(?<!\bat_)(?<!\bthe_(?=night))
      (?:snow|rain|night|darkness|dusk|leaves|trees?|apples|weight|pressure|bp|pulse|rate|count
        |steps(?=_ha)|temperature|numbers|average|birthday|picture|fence|prices?|shares|plates?|vase|cup
        |branch|book|pot)
      _(?:(?:has|had|have|is|was|were|that)_)?(?:fell|fall\w*)(?!_(?:over|off|out|and|back\w+))
  | (?:[,.]|and|but|when|as)_(?:{MY}_)?
      (?:(?:curtain|flower|tea|wall|christmas|church|interest|wheelie|old|two|three)_)?{_THING}
      _(?:(?:has|had|have|is|are|was|were|keeps?)_)?
      (?:fell|fall\w*|slipped|slid|toppled|collapsed|(?:came|went)_down|took_a_tumble|went_flying
        |ended_up_on)(?!_(?:on|onto)_(?:me|my|her|him|his))
  | (?:afraid|scared|frightened|worried)_(?:that_)?(?:id|ill|i_(?:would|might|will))_(?:fall|slip)
  | asked_(?:me_)?(?:about|(?:if|whether)_(?:i|id|ive)_(?:had|get))_any_\w+(?:_or_\w+)?
  | (?:talk|leaflet|programme|course|article)_(?:on|about)_\w+(?:_attacks?)?
  | laugh\w+_(?:so_\w+_|till_|until_)(?:i|we)_{CANNOT}_breathe
  | collapsed_(?:in|with)_(?:gig|lau)\w+
  | (?:tripped|stumbled)_over_{MY}_words | went_down_with_(?:a_cold|flu|the_flu)
  | (?:dizzy|giddy)_with_(?:excitement|joy|delight)
  | slipped_(?:a|him|her)_(?:note|card|fiver|tenner)
  | fallen_(?:leaves|trees?|apples|branch\w*|fruit|logs?|arches)
  | (?:this|last|next|early|late)_fall
  | falls?_(?:class\w*|clinic|prevention|group|team|nurse|risk|assessment|course|program\w*|service
      |exercis\w+|talk|leaflet|leaves|colou?rs|foliage|weather|clean\w*|fair|alarm|detector)
      (?!_went_off)
  | (?:afraid|scared|frightened|fear\w*|worr\w+|nervous|anxious|terrified|risk)
      _(?:of|about|to)_(?:having_)?(?:a_|another_)?(?:fall|slip|trip)\w*(?:_over)?
  | (?:what_to_do|how_to_get_up)_(?:after|from)_a_fall
  | slipped_(?:(?:on_|off_)?{MY}_(?:shoes|boots|coat|jacket|trainers|cardigan)|away|disc
      |(?:out|a?round)_(?:for|to|early)|{MY}_mind|back_into|into_(?:bed|the_pool|a_routine))
  | tripped_the_(?:\w+_)?(?:switch|fuse|alarm|light|electrics?) | (?:fuse|switch|power)_tripped
  | stumbled_(?:across|upon)(?!_the_room) | tumble_dr\w+ | over_the_moon | dance_floor
  | collapsed_(?:on|onto|in|into)_(?:{MY}_)?(?:sofa|settee|couch|bed|armchair|chair)
  | (?:\w*chair|tent|table|fence|shelf|wall)_collapsed(?=_(?:so|in_the_wind))
  | passed_out_(?:the_)?(?:leaflets|flyers|hymn|books|programmes) | blackout_(?:blind|curtain)s?
  | dizzy_heights | (?:vertigo|angina)_(?:clinic|nurse)
  | (?:nearly|almost)_fell_(?:off_{MY}_(?:chair|seat)|over)_laughing | (?:we|they|all)_fell_about
  | (?:nearly|almost)_(?:had|gave_{ME})_a_heart_attack_(?:at_the_(?:\w+_)?(?:bill|price)|when_i_saw)
  | knocked_{ME}_down_with_a_feather
  | banging_{MY}_head_against_a_brick_wall | make_your_head_(?:spin|swim)
  | weathers?_(?:(?:is|was|very|so|close|hot)_(?:and_)?){{0,3}}clammy
  | slipped_(?:out_(?:before|quietly)|a_stitch|\w+_(?:\w+_)?a_(?:fiver|tenner))
  | stumbled_(?:on_a_(?:lovely|nice|good|great|wonderful)|(?:through|over)_{MY}_(?:lines|reading))
  | (?:fell|fall\w*)_(?:on_deaf_ears|foul_of|over_themselves|off_the_bone) | to_fall_back_on
  | a_falling_out | pride_(?:comes|goes)_before_a_fall | my_giddy_aunt | heart_aches_for
  | (?:picked_up|the|some)_fallen_(?!over|down|on|in|off|and)\w+
  | (?:renewed|collected|ordered|new|spare)_(?:{MY}_)?angina_(?:spray|tablets)
""")

# By the names of `diary_alerts.Alert`.
PATTERNS = {
    "FALL": rf"""
        fell+ | fel | fall?en | falled | falling | fall | tumb(?:led|eld) | topp?(?:led|eld)
      | cowp\w+
      | (?:a|another)_(?:(?:little|wee|small|nasty|bad|right|slight)_)?(?:tumb(?:le|el)|topple|fal)
      | (?:a|right)_(?:cropper|p(?:u|ea)rler|gutser) | (?:measured|went)_(?:all_)?{MY}_length
      | (?:arse|ass|base|bum)_over_\w+ | went_(?:full_length|for_a_burton|(?:head|face)_first)
      | (?:sent|knocked)_{ME}_(?:flying|sprawling) | flat_on_(?:my|her|his)_face
      | (?:found|find)_(?:my|her|him)self_(?:\w+_){{0,2}}on_{_FLOOR}
      | (?:i_knew|next_thing|next_minute)_(?:,_)?(?:i|she|he)_was_(?:lying|flat|down|sprawled)
      | (?:haul|scrap|hoist|pull)\w+_{ME}_(?:back_)?(?:up_)?off_{_FLOOR}
      | (?:helped|lifted|lifting|picked_up)_(?:up_)?off_{_FLOOR} | lowered_to_{_FLOOR}
      | (?:get|got|help\w*)_{ME}_back_(?:up_)?on_{MY}_feet | (?:had|have)_to_crawl
      | {CANNOT}_get_(?:back_up|up_again|(?:my|her|him)self_up) | picked_(?:my|her|him)self_up
      | (?:sat|came|went)_down_(?:(?:rather|very|a_bit|quite)_)?(?:suddenly|unexpectedly|wallop)
      | (?:had|has|having|more|two|three|few|several|\d)_falls | (?:he|she|mum|mom|dad)_falls
      | (?:took|had)_a_(?:\w+_)?(?:tumble|spill(?!_of)|header) | came_a_cropper | keeled_over
      | face_?planted
      | (?:feel|felt|fill)_(?:over(?!_(?:tired|the_worst|\d+|\w+ed)\b)|out_of_bed
          |down_(?:the_)?sta\w+|off_{MY})
      | (?:slip+e?d|slipt|trip+e?d|tript)(?:_(?:over|up))?
      | slid_(?:off|out_of|to_the_floor|down_the_(?:wall|stairs))
      | rolled_(?:off|out_of)_(?:the_)?bed
      | went_(?:flying|sprawling|headlong|head_over_heels|a_over_t|over_backwards)
      | went_(?:down|over)(?=_(?:hard|heavily|like_a|with_a|in_the|by_the
          |on_{MY}_(?!bike|scooter|own)|on_ice|[,.])) | over_the_handlebars
      | (?:down|over)_(?:i|she|he)_(?:went|goes) | and_down_(?:i|she|he)_came
      | (?:came|come|knocked)_off_{MY}_(?:\w+_)?(?:bike|bicycle|trike|scooter|ladder|horse|stool)
      | (?:came|went|going|sat)_down_(?:with_a_(?:bump|bang|crash|thud)|hard|heavily)
      | (?:knocked|pulled|pushed|bowled|blew|had)_{ME}_(?:over(?!_(?:for|to))|down|off|flying)
      | (?:was|got)_(?:knocked|pulled|blown|bowled)_(?:over|down) | missed_the_(?:chair|seat|bed)
      | (?:found|find|discovered)(?:_{ME}|_by~\w+)?(?:_(?:lying|laying|sitting|sat|slumped))?
          _(?:on_{_FLOOR}|at_the_(?:bottom|foot)_of_the_stairs)
      | (?:ended|ending|landed|stuck|woke|came_to|collapsed|sank|crumpled|thrown|slid|slumped
          |sprawled|dropped(?=_to)|finished_up|wound_up)~(?:on|onto|to)_{_FLOOR}
      | (?:was|been|lay|hours?|night)_on_{_FLOOR}(?!_(?:doing|for_(?:my|the|yoga|pilates)|playing))
      | on_{_FLOOR}_(?:all_night|for~hours?|until|till) | hit_the_(?:floor|deck|ground(?!_running))
      | (?:ended_up|landed)_(?:in_a_heap|flat|face_down) | and_landed(?!_(?:at|a)_) | in_a_heap
      | (?:balance|footing)(?:_[\w,]+){{0,6}}_ended_up_(?:in|on)
      | pressed_{MY}_(?:pendant|lifeline|alarm)(?!_by)
      | (?:landed|ended_up)_(?:\w+_)?on_{MY}_(?:\w+_)?(?:hip|back|bottom|backside|bum|knees?|side
          |face|wrist|shoulder|arm|elbow|head)
      | (?:pick\w*|lift\w*|help\w*|get|got)_{ME}_(?:back_)?(?:up_)?(?:off|from)_{_FLOOR}
      | {CANNOT}_get_(?:back_)?up_(?:off|from)_{_FLOOR}
    """,
    "NEAR_FALL": rf"""
        (?:nearly|almost|near)_(?:went_(?:over|down)|a_fall) | near_miss | stumbl\w+ | overbalanced
      | (?:legs?|knees?|ankle|hip)~(?:(?:gave|give|gives|giving|given)_(?:way|out)|buckl\w+
          |went_from_under)
      | (?:lost|losing|lose|missed)_(?:{MY}_)?(?:balance|footing)
      | missed_(?:my|her|his|a|the)_(?:\w+_)?(?:step|stair|kerb)(?!_(?:class|goal|target|count))
      | had_to_(?:grab|catch_{ME}) | caught_{MY}_(?:foot|toe) | skidded | (?:legs?|feet)_went_from
      | (?:caught|saved|steadied)_(?:my|her|him)self(?!_\w+ing)
      | (?:had_a|a_bit_of_a)_(?:wobble|slip|stagger) | teetered | lurched
      | (?:would|id)_have_(?:gone|been)_(?:over|down|flying|on_{_FLOOR})
      | (?:just|somehow)_(?:managed_to_)?(?:stay\w*|kept|keep)_(?:upright|on_{MY}_feet)
    """,
    "HEAD_KNOCK": r"""
        (?:hit|hitting|bang\w*|bump\w*|knock\w*|bash\w*|crack\w*|whack\w*|smack\w*|struck|cut
          |gash\w*|wallop\w*|clonk\w*|clout\w*|bonk\w*|smash\w*|stitches|graz\w+|caught|split
          |hurt|bruis\w+|lump|blow|landed|dunt\w*|thump\w*|conk\w*|clatter\w*|biff\w*|bopp\w+)
          (?:_(?:on|to|in|above|over|my|me|her|his|the|back|side|top|of|mums|dads|left|right)){0,6}
          _(?:head|haed|hed|forehead|temple|skull|face|chin|scalp|nose|eye|eyebrow|bonce|noggin|napper|heid)
      | (?:gave|caught)_(?:my|me|her|his)_(?:head|bonce|noggin)_an?_(?!rest|wash) | goose_egg
      | head_(?:injury|wound|knock|bump|hit(?!_pillow)|struck|banged) | concuss\w+ | black_eye
    """,
    "FAINT": r"""
        f[ae]inted | fainting | (?:a|to)_faint(?!_(?:smell|sound|line|path|noise|breeze))
      | (?:black|pass)(?:ed|ing|es)?_out | blackouts? | collapsed? | syncope | unconscious
      | (?:lost|loss_of|lose)_con[sc]\w+ness | unresponsive | went_black | out_cold
      | blackd_out | swooned | spark_out | seizure | eyes_rolled
      | (?:dont|cant|doesnt)_remember_(?:what_happened|falling|going_down|how_(?:i|she|he)_got)
      | (?:came_(?:to|round)|woke_up)_on_the_(?:\w+_)?(?:floor|ground)
    """,
    "DIZZINESS": r"""
        di[zs]{1,3}(?:y|ey|ie|[iy]e?ness?|ier) | gidd(?:y|iness) | (?:light|lite)_?head\w* | wooz\w+
      | vertigo | swimmy | muzzy | light_in_(?:the|my)_head | saw_stars
      | one_of_(?:my|her|his)_(?:turns|dos)
      | (?:had_a|bit_of_a)_turn(?!_(?:on|at|a?round|about|with))
      | (?:feel|felt|feeling|feels|went|came_over)~f[ae]int | faintness
      | (?:came|come|coming)_over_(?:\w+_){0,2}(?:funny|queer|peculiar|strange|odd|unwell|wobbly)
      | (?:funny|queer)_(?:turn|spell|do)s? | (?:went|felt)_(?:all|a_bit)_(?:funny|queer|peculiar)
      | (?:room|head|everything|world|ceiling)~(?:spin|spinning|spining|spun|swam|swimming
          |(?:going|went)_a?round|whirl\w*|tilt\w*|reeling|swirl\w*) | head_rush
    """,
    "CHEST_DISCOMFORT": rf"""
        (?:chest|heart)_?(?:pain|pian|pane|ache|discomfort|tightness|pressure)s?
      | chests?(?!_(?:press|stretch|fl[yi]|exercise|open|expan|muscle|of_drawers|freezer))
          ~(?:tight\w*|heavy|hurt\w*|ach(?:e|ed|es|ing|y)|pain\w*|sore|burning|uncomfortable|funny)
      | (?:tight|heavy|sore|aching|painful)_chest(?:ed)?(?!_(?:press|of_drawers|muscle))
      | (?:pains?|pian|aches?|aching|tight\w*|pressure|heav\w+|discomfort|twinges?|niggle|crushing
          |squeez\w+|burning|gripping|vice|elephant|sitting|feeling|sensation
          |like_a_(?:band|weight))
          (?:_\w+){{0,2}}?_(?:in|across|on|a?round|over)
          (?:_(?:my|her|his|the|middle|centre|left|side|of)){{0,5}}_chest
      | (?:use|used|needed|took)_(?:my|her|his|the)_spray
      | (?:clutch\w+|holding|held|gripping)_(?:at_)?(?:my|her|his)_chest
      | (?:pains?|ache|tight\w*|pressure|weight|burning|squeez\w+)~(?:breast_?bone|sternum)
      | (?:pains?|ache|aching|tightness)~jaw | jaw_(?:pain|ache\w*|aching)
      | (?:pains?|ache|aching)(?:_\w+)?_down_(?:{MY}_)?left_arm
      | (?:pains?|ache)_(?:spread|radiat)\w*~(?:neck|jaw|arm) | angina | angena | heart_attack
      | (?:use|used|using|took|take|need\w*|had|puffs?|sprays?)~(?:gtn|nitro\w*|glyceryl)
      | gtn(?:_spray)?_(?:x_?\d|twice|once|used|needed|helped) | spray_under_(?:{MY}_)?tongue
    """,
    "BREATHLESSNESS": rf"""
        {CANNOT}_(?:(?:get|catch)_(?:{MY}_|enough_|any_)?(?:breath|breth|air|wind|puff)e?|breathe?)
      | (?:gasping|fighting|struggling)_for_(?:breath|air|wind) | gasping(?!_for) | suffocat\w+
      | asthma_attack
      | (?:had|having)_to_(?:stop|sit|rest)~(?:(?:get|catch)_{MY}|for)_breath
      | (?:trouble|difficulty|problems?|hard_to)_breath(?:e|ing) | blue_lips | lips~blue
      | breathing~(?:bad|worse|difficult|labou?red|terrible|awful)
    """,
    "PALPITATIONS": rf"""
        palp[aiue]?t\w+ | arr?h?ythmia | tachycardia | (?:into|in|of|said|showed)_(?:af|a_?fib)
      | {_HEART}~(?:rac(?:ing|ed|es)|pound\w+|th(?:ump|udd)\w+|flutter\w*
          |hammering
          |banging|galloping|flip\w*|(?:very|so|too|really)_fast|like_mad|haywire|skip\w+
          |miss\w+_(?:a_)?beats?|irregular|erratic|jumping|all_over_the_place
          |the_dozen|clappers|berserk|somersaults?|uneven|out_of_rhythm|all_over_the_shop)
      | (?:racing|pounding|thumping|fluttery|irregular|erratic)_(?:heart\w*|pulse|beats?)
      | flutter\w*~chest | (?:skipped|missed)_beats
    """,
    "STROKE_SIGNS": rf"""
        slurr\w+ | (?:speech|words)~(?:garbled|jumbled|muddled|funny|wrong|odd|strange)
      | talking_(?:gibberish|nonsense)
      | (?:face|mouth|smile)~(?:droop\w*|dropped|lopsided|numb|wonky|crooked|twisted)
      | facial_droop | droop\w+_(?:face|mouth)
      | {CANNOT}_(?:speak(?!_(?:to|for|french|spanish))|(?:get|find)_(?:{MY}_)?words
          |(?:move|feel)_(?:{MY}_|one_)?(?:left_|right_)?{_LIMB}
          |lift_(?:{MY}_)?(?:left_|right_)?arm(?!_(?:above|over|high)))
      | (?:arm|side)~(?:went|gone|suddenly)_(?:\w+_)?(?:numb|weak|dead|limp|floppy)
      | (?:numb\w*|weak\w*)~(?:down|on|in)_(?:{MY}_)?(?:one|left|right)_side
      | sudden\w*~(?:weak\w*|numb\w*) | (?:lost|loss_of)~(?:sight|vision)(?!_of) | double_vision
      | (?:seeing|saw)_double | lost_the_use_of | blind_in_(?:one|my)
      | (?:a|another|possible|suspected)_tia | mini_?stroke
      | (?:had|having|was|suspected|possible)_(?:a_|another_)?stroke(?!_(?:of|club|group|class))
    """,
    "LOW_GLUCOSE": r"""
        hypos? | hypoglyc\w+
      | low_(?:blood_)?(?:sugars?|glucose)(?!_(?:diet|jam|drink|snack|biscuit))
      | (?:sugars?|glucose|bloods|bg|bm)~(?:low|dropped|crashed|dipped|plummeted)
      | (?:blood_sugars?|sugars|(?<!\d_)sugar(?=_(?:was|down|only|level|\d[.]))|glucose|bg|bm)
          ~(?:[1-3](?:[.]\d)?|[3-6]\d)(?![.]\d|_(?:min|hour|hr|times|tab))
      | (?:took|needed|ate)~(?:glucose|dextrose)_(?:tab\w*|gel)
    """,
    "SWELLING": r"""
        (?:ankles?|ankels?|calf|calves|legs?|feet|foot)~(?:swoll?[eo]n|swell\w*|puffy|puffed_up
          |balloon\w*|twice_the_size)
      | (?:swoll?[eo]n|swelling|puffy)~(?:ankles?|ankels?|calf|calves|legs?|feet|foot)
      | o?edema | dvt | calf~(?:hot|red)
    """,
    "DEVICE_SHOCK": rf"""
        {_DEVICE}~(?:went_off|gone_off|go_off|fired?|shock\w*|zapped|kick\w*|discharged|activated
          |jolt\w*|wallop\w*|belt\w*|thump\w*|went_bang)
      | (?:shock\w*|zapped|jolt|kick|belt|whack|thump|wallop)_(?:from|by|off)~(?:{_DEVICE}|device)
    """,
    "PALLOR_OR_CONFUSION": r"""
        clammy | cold_sweats? | ashen | white_as_a_(?:sheet|ghost) | disorient\w+ | delirious
      | (?:went|turned|looked|looking|very)_(?:\w+_)?pale | (?:went|looked)_(?:very_)?(?:grey|white)
      | (?:very|more|suddenly|seemed|seems|became|quite)_(?:confused|muddled)
          (?!_(?:by|about|with|over))
      | didnt_know_where_(?:she|he)_was
    """,
}
