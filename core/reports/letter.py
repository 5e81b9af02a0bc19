"""Prints a request to the doctor of a patient who cannot start yet, and a sheet to take home."""

from functools import partial

from reportlab.platypus import Flowable, KeepTogether, Spacer

from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.falls import Tier
from core.clinical.fields import FIELDS
from core.clinical.screening import Decision, Screening
from core.formatting import long_date
from core.reports import advice, pdf_layout, wording
from core.reports.pdf_joining import joined
from core.reports.pdf_layout import bullets, heading, text
from core.settings import Settings
from core.translation import N_, _, date_words, in_english

_REPORTED = (
    *("conditions", "medications", "symptoms", "cardiac_event_date", "regular_exerciser"),
    *("resting_hr", "systolic", "diastolic", "spo2", "glucose_mmol_l", "falls_last_year"),
    *("fall_blackout", "fall_log", "lying_systolic", "lying_diastolic", "standing_systolic"),
    *("standing_diastolic", "weight_kg", "restrictions", "max_minutes", "aid"),
    *("walk_4m_s", "up_and_go_s", "chair_stands", "five_rises_s"),
)
_BLANKS = (
    "Stable symptoms covered",
    "Own lowest pulse, oxygen",
    "Pulse limit, other limits",
    "Name, signature, date",
)
# Alone, these leave everyday activity safe.
_MILD_SYMPTOMS = frozenset({"murmur", "ankle_swelling"})


def letter(chart: Chart, screening: Screening, settings: Settings) -> bytes:
    """Returns the letter as a PDF, in English. Unless the decision is go, the patient's sheet
    follows, in their language."""
    pdf = in_english(partial(_to_the_doctor, chart, screening, settings))
    if screening.decision is Decision.GO:
        return pdf
    return joined(pdf, _while_you_wait(chart, screening, settings))


def _to_the_doctor(chart: Chart, screening: Screening, settings: Settings) -> bytes:
    title = "Request for review" if screening.decision is Decision.HOLD else "Request for clearance"
    details = " · ".join(filter(None, [settings.clinic_phone, long_date(chart.as_of)]))
    when = "now, as an emergency" if screening.emergency else "today"
    urgent = f"Please see this patient {when}."
    reply: list[Flowable] = [
        heading("Your reply"),
        text("Cleared for:   ☐ light   ☐ moderate   ☐ vigorous   ☐ not cleared"),
    ]
    for blank in _BLANKS:
        reply += [Spacer(0, 10), pdf_layout.columns([text(blank), text("_" * 24)], [205, "*"])]
    story: list[Flowable] = [
        pdf_layout.masthead(title, chart.patient, settings, details),
        *([pdf_layout.box([text(urgent, pdf_layout.STRONG)])] if screening.same_day else []),
        text(
            "Dear Doctor, we would like to prescribe home exercise for this patient. Please advise."
        ),
        heading("Why we are asking"),
        *bullets(_reasons(screening)),
        *_other_concerns(screening),
        heading("What we recorded"),
        *_findings(chart, settings),
        KeepTogether(reply),
    ]
    return pdf_layout.render(
        story, title, chart.patient, settings, size=advice.print_size(chart, screening)
    )


def _reasons(screening: Screening) -> list[str]:
    if screening.decision is not Decision.GO:
        return [reason.text for reason in screening.reasons]
    return [
        f"Our screening allows exercise up to {screening.ceiling.label} effort. Please tell us of "
        "any limit, or if it may be harder."
    ]


def _other_concerns(screening: Screening) -> list[Flowable]:
    lines = [each.for_clinician for each in screening.precautions if each.for_doctor]
    if screening.falls.tier in (Tier.HIGH, Tier.INTERMEDIATE):
        lines.insert(0, f"The risk of falls is {screening.falls.tier}: {screening.falls.why}.")
    if screening.interim:
        lines.append(
            "Meanwhile we may give a gentle interim plan: easy bouts of up to 10 minutes, and "
            "supported strength and balance work. Please tell us if that is unwise."
        )
    return [heading("Also for your attention"), *bullets(lines)] if lines else []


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
    if not (held or screening.same_day or symptoms - _MILD_SYMPTOMS):
        lines.append(_("Carry on with your light daily tasks."))
    if Demand.WEIGHT_BEARING in screening.ruled_out:
        lines.append(_("Keep weight off your sore leg or foot."))
    return lines


def _where_to_go(screening: Screening, settings: Settings) -> Flowable:
    go = N_("Please see your doctor soon.")
    how = N_("Take our letter. Then bring the reply to us.")
    if screening.emergency:
        go = N_("Go to the emergency department now.")
        how = N_(
            "Go even if you feel well. Do not drive. Call {emergency} if no one can take you. "
            "Take our letter."
        )
    elif screening.same_day:
        go = N_("Please see your doctor today.")
    content = [
        *advice.safety_text(partial(_, go), pdf_layout.HEADING),
        *advice.safety_text(lambda: _(how).format(emergency=wording.emergency(settings))),
    ]
    return pdf_layout.box(content, shaded=True)


def _while_you_wait(chart: Chart, screening: Screening, settings: Settings) -> bytes:
    title = _("Before you exercise")
    call = N_("Call your doctor, or call the clinic.")
    if settings.clinic_phone:
        call = N_("Call your doctor, or call us on {phone}.")
    story = [
        pdf_layout.masthead(title, chart.patient, settings, date_words(chart.as_of)),
        *advice.translation_notice(),
        _where_to_go(screening, settings),
        advice.safety_heading(lambda: _("Until then")),
        *advice.safety_bullets(partial(_until_then, chart, screening)),
        advice.safety_heading(lambda: _("Warning signs")),
        *advice.stop_box(N_("Stop, rest and get help the same day if you feel:"), call, settings),
        *advice.when_to_get_help(screening, settings),
        *advice.after_a_fall(screening, settings),
    ]
    size = advice.print_size(chart, screening)
    return pdf_layout.render(story, title, chart.patient, settings, size=size)


def _findings(chart: Chart, settings: Settings) -> list[Flowable]:
    by_date: dict[str, list[str]] = {}
    details = ((each.grade_field, each.date_field) for each in chart.records)
    for name in dict.fromkeys([*_REPORTED, *(name for pair in details for name in pair)]):
        if name in chart.answers:
            spec = FIELDS[name]
            found = f"{spec.label}: {spec.describe(chart.answers[name], settings.us_units)}."
            by_date.setdefault(long_date(chart.dates[name]), []).append(found)
    return [text(" ".join(found), lead=f"{day}.") for day, found in by_date.items()]
