"""Prints a patient's precautions: taking care, when to get help, and what to do after a fall.

Until the clinic has checked a language, all of these carry their English too.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable

from core import translation
from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.precaution import Advice, Need, Precaution
from core.clinical.screening import Screening
from core.prescription.draft import Draft
from core.reports import pdf_layout, wording
from core.reports.pdf_layout import bullets, heading, text
from core.settings import Settings
from core.translation import N_, _, bilingual, date_words, in_english, ngettext

Line = Sequence[Advice]  # the sentences of one bullet

PRINT_SIZES, LARGE_PRINT = (14, 18, 22), 18  # points
SHORT_LIST = 3  # a longer list gives its length, as it may run on to the next page
# What getting up from the floor asks of the body.
_TO_GET_UP = {Demand.ARM_LOADING, Demand.BOTH_ARMS, Demand.WEIGHT_BEARING, Demand.WALKING} | {
    Demand.DEEP_HIP_FLEXION,
    Demand.DEEP_KNEE_FLEXION,
}
STOP_SIGNS = (
    N_("pain or tightness in your chest, neck, jaw or arm"),
    N_("dizzy, faint, confused, sick or cold and sweaty"),
    N_("very short of breath, or a racing or newly uneven pulse"),
)
EMERGENCY_CALL = N_(
    "Call {emergency} for chest pain that lasts 5 minutes, a collapse, or signs of a stroke."
)
# After a knock on the head these are an emergency in anyone, even weeks later.
HEAD_SIGNS = (
    N_("sick, or you vomit"),
    N_("sleepy or confused"),
    N_("a headache that gets worse"),
)
_FAINT = N_("dizzy, faint or cold and sweaty")
_UNDER_BULLET = ParagraphStyle("english", pdf_layout.BULLET, spaceAfter=6)


def print_size(chart: Chart, screening: Screening) -> float:
    """Returns the size of this patient's body text: the first that is as large as they asked."""
    usual = LARGE_PRINT if Need.LARGE_PRINT in screening.needs else PRINT_SIZES[0]
    wanted = chart.number("print_size") or usual
    return next((size for size in PRINT_SIZES if size >= wanted), PRINT_SIZES[-1])


def translation_notice(typed: bool = False) -> list[Flowable]:
    """Returns the lines that say how far a sheet's translation can be trusted.

    `typed` says whether the sheet holds users' own words, which are never translated.
    """
    language = translation.current()
    if language.in_place_of:
        return [text(f"This is in English, as we have no translation into {language.in_place_of}.")]
    lines = []
    if not language.checked:
        lines.append(bilingual(N_("This is a machine translation. We have not checked it.")))
    if typed and not translation.is_english():
        lines.append(_("Words that we typed for you are not translated. Ask us about them."))
    return [text(each) for each in lines]


def has_typed_words(draft: Draft, chart: Chart) -> bool:
    """Returns whether a plan's handout holds words that someone at the clinic typed."""
    own_steps = any(each.steps or not each.rung().ladder for each in draft.practices)
    typed = (draft.goal.strip(), draft.note.strip(), chart.answers.get("clearance_limits"))
    return own_steps or any(typed)


def stop_box_for_plan(settings: Settings) -> list[Flowable]:
    """Returns the box of warning signs for someone who has a plan."""
    then = N_("Then call the clinic before you exercise again.")
    if settings.clinic_phone:
        then = N_("Then call us on {phone} before you exercise again.")
    return stop_box(N_("Stop and rest if you feel:"), then, settings)


def warning_signs(emergency: bool, head_knock: bool, settings: Settings) -> list[Flowable]:
    """Returns the boxes of warning signs for someone who must see a doctor first.

    No sign is given both as an emergency and as one that can wait for later in the day.
    """
    signs = (STOP_SIGNS[0], _FAINT, STOP_SIGNS[2]) if head_knock else STOP_SIGNS
    head_signs, at_once = HEAD_SIGNS if head_knock else (), N_("Do not wait to see if it passes.")
    if emergency:
        opening = N_("Call {emergency} at once if you feel:")
        call = N_("Call {emergency} too for a collapse, or signs of a stroke.")
        return _box(opening, (*head_signs, *signs), at_once, call, settings)
    then = N_("Call your doctor, or call the clinic.")
    if settings.clinic_phone:
        then = N_("Call your doctor, or call us on {phone}.")
    opening = N_("Stop, rest and get help the same day if you feel:")
    same_day = _box(opening, signs, then, EMERGENCY_CALL, settings)
    if not head_knock:
        return same_day
    opening = N_("You hit your head. Even weeks later, call {emergency} at once if you feel:")
    return [*_box(opening, head_signs, at_once, "", settings), *same_day]


def stop_box(opening: str, then: str, settings: Settings) -> list[Flowable]:
    """Returns the box of warning signs, with `opening` above them and `then` below, and a second
    box in English if that is needed.

    Both are messages in English, and `then` may hold `{phone}`.
    """
    return _box(opening, STOP_SIGNS, then, EMERGENCY_CALL, settings)


def _box(
    opening: str, signs: Sequence[str], then: str, call: str, settings: Settings
) -> list[Flowable]:
    def box() -> Flowable:
        numbers = {"emergency": wording.emergency(settings), "phone": settings.clinic_phone}
        return pdf_layout.box(
            [
                text(_(opening).format(**numbers), pdf_layout.STRONG),
                *bullets(map(_, signs)),
                text(_(then).format(**numbers)),
                *([text(_(call).format(**numbers), pdf_layout.STRONG)] if call else []),
            ]
        )

    return [box()] if translation.current().checked else [box(), in_english(box)]


def safety_text(
    words: Callable[[], str], style: ParagraphStyle = pdf_layout.BODY
) -> list[Flowable]:
    """Returns a paragraph of what `words` gives, and one of its English if that is needed."""
    return _together([text(each, style) for each in _versions(words)])


def _together(versions: list[Flowable]) -> list[Flowable]:
    """Keeps a warning on the same page as its English."""
    for each in versions[:-1]:
        each.keepWithNext = True
    return versions


def safety_bullets(lines: Callable[[], list[str]]) -> list[Flowable]:
    """Returns a bullet for each line that `lines` gives, with its English if that is needed."""
    story: list[Flowable] = []
    for own, english in zip(lines(), in_english(lines), strict=True):
        versions = bullets([own])
        if own != english and not translation.current().checked:
            versions.append(text(f"({english})", _UNDER_BULLET))
        story += _together(versions)
    return story


def safety_heading(words: Callable[[], str]) -> Flowable:
    """Returns a heading of what `words` gives, with its English beside it if that is needed."""
    return heading(" / ".join(_versions(words)))


def _versions(words: Callable[[], str]) -> list[str]:
    if translation.current().checked:
        return [words()]
    return list(dict.fromkeys([words(), in_english(words)]))


def page_one(screening: Screening, settings: Settings) -> list[Flowable]:
    """Returns the few points without which the timetable is not safe to follow."""
    lines = [each.page_one.sentences() for each in reversed(screening.precautions) if each.page_one]
    return safety_bullets(lambda: [in_words(each, settings) for each in lines])


def _on_page_one(screening: Screening) -> set[str]:
    return {said for each in screening.precautions for said in each.page_one.sentences()}


def gravest(chart: Chart, screening: Screening, walks: bool) -> list[Flowable]:
    """Returns the doctor's limits and the gravest advice, which belong on page 1 if they fit."""
    return _section(_take_care_title, _lines(chart, screening, walks)[0])


def take_care(
    chart: Chart, screening: Screening, walks: bool, settings: Settings, same_day: bool = True
) -> list[Flowable]:
    """Returns the gravest advice, the warnings, then the rest, without what `page_one` says.

    `walks` says whether the paper asks for walking, and `same_day` whether a day has moves too.
    """
    first, rest = _lines(chart, screening, walks, same_day)
    warnings = when_to_get_help(screening, settings, _on_page_one(screening))
    if not (first and warnings):
        return [*warnings, *_section(_take_care_title, first + rest)]
    return [*_section(_take_care_title, first), *warnings, *_section(_more_title, rest)]


def when_to_get_help(
    screening: Screening, settings: Settings, said: Iterable[str] = ()
) -> list[Flowable]:
    """Returns the section of this patient's own warnings, gravest first, less those `said`."""
    gravest_first = sorted(screening.precautions, key=lambda each: not each.grave)
    lines = _without_repeats((each.warning.sentences() for each in gravest_first), set(said))
    return _section(_help_title, lines, settings)


def for_a_carer(screening: Screening, settings: Settings) -> list[Flowable]:
    """Returns the patient's own warnings, gravest first, for a carer who may have to act on them.

    A grave warning comes with the advice that prevents it, such as testing blood sugar.
    """
    lines: list[Line] = []
    for each in sorted(screening.precautions, key=lambda each: not each.grave):
        if each.warning:
            prevention = each.for_patient.sentences() if each.grave else []
            lines += [prevention, each.page_one.sentences(), each.warning.sentences()]
    if not (lines := _without_repeats(lines, set())):
        return []
    title, *points = _section(_help_title, lines, settings)
    whose = safety_text(
        lambda: _("These words are for the person you help. Act on them if they cannot.")
    )
    return [title, *whose, *points]


def after_a_fall(screening: Screening, settings: Settings) -> list[Flowable]:
    """Returns the section on what to do after a fall, for a patient who needs it."""
    if Need.AFTER_A_FALL not in screening.needs:
        return []
    unhurt = Advice(
        "If you are not hurt, roll over and get on your hands and knees. Crawl to a firm chair. "
        "Put one foot flat, push up, then sit and rest."
    )
    if screening.ruled_out & _TO_GET_UP or screening.needs & {Need.HELP_TO_GET_UP, Need.CARER}:
        unhurt = Advice("Do not try to get up on your own. Call for help.")
    call = Advice(
        "Call {emergency} for hip, neck or back pain, a blackout, or chest pain. Call too if "
        "you hit your head and then vomit, get sleepy or confused, or have a growing headache."
    )
    if any(each.name == "bleeding" for each in screening.precautions):
        call = Advice(
            "Call {emergency} for hip, neck or back pain, a blackout, or chest pain. If you hit "
            "your head, call {emergency}, even if you feel fine."
        )
    lines = (
        unhurt,
        Advice(
            "If you are hurt or stuck, use your alarm or phone, or shout. Keep warm. Shift a "
            "little while you wait."
        ),
        call,
        Advice(
            "If you were down for an hour or more, see a doctor that day. Tell us about each fall."
        ),
    )
    points = safety_bullets(lambda: [in_words(each.sentences(), settings) for each in lines])
    return [safety_heading(lambda: _("If you fall")), *points]


def _lines(
    chart: Chart, screening: Screening, walks: bool, same_day: bool = True
) -> tuple[list[Line], list[Line]]:
    """The grave advice, and the rest."""

    def on_foot(precaution: Precaution) -> list[Advice]:
        # This precaution's advice for walkers is to do the moves first.
        applies = walks and (same_day or precaution.name != "high_fall_risk")
        return precaution.on_foot.sentences() if applies else []

    def lines(grave: bool) -> list[Line]:
        return [
            each.for_patient.sentences() + on_foot(each)
            for each in screening.precautions
            if each.grave == grave
        ]

    said = _on_page_one(screening)
    first = _without_repeats(lines(grave=True), said)
    if terms := chart.answers.get("clearance_limits"):
        first.insert(0, [Advice("Your doctor says: {limits}", limits=terms)])
    return first, _without_repeats(lines(grave=False), said)


def _without_repeats(lines: Iterable[Line], said: set[str]) -> list[Line]:
    """Drops empty lines and the sentences in `said`, and adds the sentences it keeps to `said`."""
    kept: list[Line] = []
    for line in lines:
        if sentences := [each for each in line if each not in said]:
            said.update(sentences)
            kept.append(sentences)
    return kept


def in_words(line: Line, settings: Settings | None = None) -> str:
    """Returns a line in the sheet's language. Only a warning needs `settings`."""
    number = {"emergency": wording.emergency(settings)} if settings else {}
    sentences = []
    for each in line:
        values = {k: date_words(v) if isinstance(v, date) else v for k, v in each.values.items()}
        sentences.append(_(each.template).format(**values, **number))
    return " ".join(sentences)


def _section(
    title: Callable[[int], str], lines: list[Line], settings: Settings | None = None
) -> list[Flowable]:
    if not lines:
        return []
    points = safety_bullets(lambda: [in_words(line, settings) for line in lines])
    return [safety_heading(lambda: title(len(lines)).format(count=len(lines))), *points]


def _take_care_title(count: int) -> str:
    long = ngettext("Take care: read {count} point", "Take care: read all {count} points", count)
    return long if count > SHORT_LIST else _("Take care")


def _more_title(count: int) -> str:
    long = ngettext(
        "More advice: read {count} point", "More advice: read all {count} points", count
    )
    return long if count > SHORT_LIST else _("More advice")


def _help_title(count: int) -> str:
    long = ngettext(
        "When to get help: read {count} point", "When to get help: read all {count} points", count
    )
    return long if count > SHORT_LIST else _("When to get help")
