"""Prints a letter to a clinician and, for a patient who cannot start yet, a sheet to take home."""

from functools import partial

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, KeepTogether, Spacer

from core.clinical.chart import Chart
from core.clinical.clearance import refusal
from core.clinical.condition_rules import applied_rules
from core.clinical.demands import Demand
from core.clinical.fall_dangers import unassessed
from core.clinical.fall_log import Feature
from core.clinical.screening import Decision, Screening
from core.formatting import long_date
from core.reports import advice, attention, letter_text, pdf_layout, wording
from core.reports.letter_text import LetterKind
from core.reports.pagination import Story, paginated
from core.reports.pdf_joining import joined
from core.reports.pdf_layout import bullets, text
from core.reports.why_today import why_today
from core.settings import Settings
from core.translation import N_, _, date_words, in_english

_POINTS, _LONGEST_LABEL = 10, 24
_HEADING = ParagraphStyle("part", pdf_layout.HEADING, fontSize=15, leading=19, spaceBefore=2)
_LINE = ParagraphStyle("line", pdf_layout.BODY, leading=17.5, spaceAfter=1)
_BLANKS = (
    "Stable symptoms covered",
    "Own lowest pulse, oxygen",
    "Pulse limit, other limits",
    "Name, signature, date",
)
# Alone, these leave everyday activity safe.
_MILD_SYMPTOMS = frozenset({"murmur", "ankle_swelling"})
_REFUSED = N_("Your doctor says not to exercise for now.")


def letter(
    chart: Chart,
    screening: Screening,
    settings: Settings,
    kind: LetterKind = LetterKind.CLEARANCE,
    body: str | None = None,
) -> bytes:
    """Returns a letter as a PDF, in English. Without a body, it is the usual request for clearance.

    A request for clearance has a reply form and, unless the decision is go, the patient's sheet in
    their language.
    """
    if body is None:
        others = attention.for_attention(chart, screening)
        body = letter_text.clearance_from(chart, screening, settings.us_units, others)
    pdf = in_english(partial(_to_the_clinician, chart, screening, settings, kind, body))
    if kind is not LetterKind.CLEARANCE or screening.decision is Decision.GO:
        return pdf
    return joined(pdf, _while_you_wait(chart, screening, settings))


def _to_the_clinician(
    chart: Chart, screening: Screening, settings: Settings, kind: LetterKind, body: str
) -> bytes:
    title, urgent = kind.heading(screening), letter_text.urgency(chart, screening)
    details = " · ".join(filter(None, [settings.clinic_phone, long_date(chart.as_of)]))
    story: list[Flowable] = [
        pdf_layout.masthead(title, chart.patient, settings, details),
        pdf_layout.box([text(urgent, pdf_layout.STRONG)]) if urgent else pdf_layout.rule(),
        Spacer(0, 6),
        *map(_typeset, body.splitlines()),
    ]
    if kind is LetterKind.CLEARANCE:
        story.append(_reply_form())
    return pdf_layout.render(story, title, chart.patient, settings, size=_POINTS)


def _typeset(line: str) -> Flowable:
    """A line that ends in a colon is a heading, and a short label before a colon is in bold."""
    label, colon, rest = line.partition(": ")
    if not line.strip():
        return Spacer(0, 8)
    if line.startswith("- "):
        return bullets([line[2:]])[0]
    if line.endswith(":") and not colon:
        return text(line[:-1], _HEADING)
    if colon and len(label) <= _LONGEST_LABEL:
        return text(rest, _LINE, lead=f"{label}:")
    return text(line, _LINE)


def _reply_form() -> Flowable:
    reply: list[Flowable] = [
        text("Your reply", _HEADING),
        text("Cleared for:   ☐ light   ☐ moderate   ☐ vigorous   ☐ not cleared"),
    ]
    for blank in _BLANKS:
        reply += [Spacer(0, 6), pdf_layout.columns([text(blank), text("_" * 50)], [205, "*"])]
    return KeepTogether([Spacer(0, 4), pdf_layout.box(reply)])


def _until_then(chart: Chart, screening: Screening) -> list[str]:
    symptoms, held = chart.items("symptoms"), screening.decision is Decision.HOLD
    lines = [
        _("Do not start a new exercise plan."),
        _("Do not lift heavy things, rush, or strain."),
    ]
    if screening.interim:
        lines[0] = _("If we sign a gentle plan for you, you can follow it. Start nothing harder.")
    if symptoms or held or screening.same_day:
        lines.insert(0, _("Stop your usual exercise, and any plan from us."))
    elif chart.says("regular_exerciser"):
        lines.insert(0, _("Stop your usual exercise, and any earlier plan from us."))
    if refusal(chart) and screening.same_day:
        lines.append(_(_REFUSED))
    elif refusal(chart):
        lines.append(_("Tell us if your doctor says that you can start."))
    if not (held or screening.same_day or symptoms - _MILD_SYMPTOMS):
        lines.append(_("Carry on with your light daily tasks."))
    if _keeps_weight_off(chart, screening):
        lines.append(_("Keep weight off your sore leg or foot."))
    return lines


def _keeps_weight_off(chart: Chart, screening: Screening) -> bool:
    """A plan keeps weight off until the surgeon's word is known. Telling a patient who may walk to
    do so all day would harm them."""
    assumed = [each.precaution for each in applied_rules(chart) if each.assumes_no_weight]
    barring = (each for each in screening.precautions if Demand.WEIGHT_BEARING in each.rules_out)
    return any(each not in assumed for each in barring)


def _where_to_go(chart: Chart, screening: Screening, settings: Settings) -> Flowable:
    go = N_("Please see your doctor soon.")
    how = N_("Take our letter. Then bring the reply to us.")
    if screening.needs_ambulance:
        go = N_("Call {emergency} now.")
        how = N_("Sit and rest until the ambulance comes. Do not drive. Take our letter.")
    elif screening.emergency:
        go = N_("Go to the emergency department now.")
        how = N_(
            "Go even if you feel well. Do not drive. Call {emergency} if no one can take you. "
            "Take our letter."
        )
    elif screening.same_day:
        go = N_("Please see your doctor today.")
    elif refusal(chart):
        go = _REFUSED
        how = N_("Stop any plan from us. Do not start again until your doctor says that you can.")

    def words(message: str) -> str:
        return _(message).format(emergency=wording.emergency(settings))

    content = [
        *advice.safety_text(partial(words, go), pdf_layout.HEADING),
        *advice.safety_text(partial(words, how)),
    ]
    if screening.urgent_symptoms and not screening.emergency:  # its box may be on the next page
        content += advice.safety_text(partial(words, advice.EMERGENCY_CALL), pdf_layout.STRONG)
    return pdf_layout.box(content, shaded=True)


def _while_you_wait(chart: Chart, screening: Screening, settings: Settings) -> bytes:
    title, why = _("Before you exercise"), []
    if screening.same_day:
        title = _("Get help now") if screening.emergency else _("Get help today")
        why = [
            advice.safety_heading(lambda: _("Why you must go")),
            *advice.safety_bullets(partial(why_today, chart, screening, settings.limits)),
        ]
    elif refusal(chart):
        title = _("Do not exercise for now")
    knocked = any(unassessed(chart, Feature.HEAD_KNOCK, settings.limits.recent_fall_days))
    until_then = [
        advice.safety_heading(lambda: _("Until then")),
        *advice.safety_bullets(partial(_until_then, chart, screening)),
    ]
    signs = [
        advice.safety_heading(lambda: _("Warning signs")),
        *advice.warning_signs(screening.emergency, knocked, settings),
    ]
    # The everyday advice says to rest, test again or call us, which would delay an emergency.
    rest: Story = [*signs, *until_then]
    if not screening.emergency:
        own = advice.when_to_get_help(screening, settings)
        rest = [*until_then, *signs, *own, advice.after_a_fall(screening, settings)]
    elif screening.needs_ambulance:  # the time to watch for signs has passed
        rest = []
    story: Story = [
        pdf_layout.masthead(title, chart.patient, settings, date_words(chart.as_of)),
        *advice.translation_notice(),
        _where_to_go(chart, screening, settings),
        *why,
        *rest,
    ]
    size = advice.print_size(chart, screening)
    width = pdf_layout.room(settings, size)[0]
    height = pdf_layout.room_above_footer(chart.patient, settings, "", size)
    pages = paginated(story, width, height)
    return pdf_layout.render(pages, title, chart.patient, settings, size=size)
