"""Prints the instructor's sheet: who must not exercise, and everyone else's limits."""

from collections.abc import Iterator

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table

from core.clinical import vocabulary, zones
from core.clinical.demands import Demand
from core.clinical.falls import Tier
from core.clinical.holds import own_floor
from core.clinical.medicines import Effect, classes
from core.clinical.precaution import Need
from core.formatting import counted, long_date, weekday
from core.prescription.class_programme import Adaptation
from core.prescription.exercise_class import ClassMember, ExerciseClass
from core.prescription.readiness import Ready
from core.reports import pdf_layout
from core.reports.advice import stop_box
from core.reports.pdf_layout import STRONG, text

SIZES = (10, 9, 8.5, 8, 7.5)  # points. The first at which the sheet fits one page is used
RUN_ON_SIZE = 9
_CELL = ParagraphStyle("cell", pdf_layout.BODY, leading=16, spaceAfter=0)
_HEADINGS = ("Member", "Hardest effort", "Limits and medicines", "Changes to the programme")
_NAME_WIDTH, _EFFORT_WIDTH, _LIMITS_SHARE = 135, 125, 0.6  # points, and a share of the rest
_EFFECTS = {
    Effect.LOW_GLUCOSE: "risk of low sugar",
    Effect.BLEEDING: "bleeds easily",
    Effect.RATE_LIMITING: "slows the pulse",
    Effect.STANDING_PRESSURE: "rise slowly",
    Effect.FALLS: "risk of falls",
}
# Barring the first bars the rest, so the sheet need not list them.
_COVERS = {
    Demand.STANDING: {Demand.WALKING, Demand.CHAIR_RISE, Demand.SQUAT, Demand.STAIRS}
    | {Demand.UNSUPPORTED, Demand.BRISK_WALKING, Demand.IMPACT},
    Demand.WALKING: {Demand.BRISK_WALKING},
    Demand.RESISTANCE: {Demand.FREE_WEIGHTS, Demand.ANKLE_WEIGHTS},
}
_SHORT = {
    Demand.FLOOR: "floor work",
    Demand.STRAINING: "straining",
    Demand.UNSUPPORTED: "standing unsupported",
    Demand.STAIRS: "stairs",
    Demand.WATER: "pool",
    Demand.BIKE: "bike",
    Demand.HEAD_DOWN: "head down",
}


def precautions_pdf(found: ExerciseClass) -> tuple[bytes, int]:
    """Returns the sheet and its number of pages. It runs on only if the least type cannot fit."""
    for size in SIZES:
        width, height = pdf_layout.room(found.settings, size)
        if pdf_layout.height_of(_story(found, width), width) <= height:
            pdf, pages = _render(found, _story(found, width), size)
            if pages == 1:  # a long name in the footer takes a line
                return pdf, pages
    story = _story(found, pdf_layout.room(found.settings, RUN_ON_SIZE)[0])
    story.insert(1, text("This sheet runs on to another page. Read every page.", STRONG))
    story.insert(-1, story.pop())  # the stop signs go above the table, and so stay on page 1
    return _render(found, story, RUN_ON_SIZE)


def _change_words(adaptation: Adaptation) -> str:
    """Returns what a member does in place of the class's exercise. It is empty for no change."""
    if adaptation.practice is None:
        return "Sit out"
    practice = adaptation.practice
    parts = (
        practice.rung().name if adaptation.swapped else "",
        f"only {practice.amount} {practice.rung().unit}" if adaptation.shortened else "",
        "no load" if adaptation.load_barred else "",
    )
    words = ", ".join(filter(None, parts))
    return words[:1].upper() + words[1:]


def _render(found: ExerciseClass, story: list[Flowable], size: float) -> tuple[bytes, int]:
    pages: list[int] = []
    story.append(pdf_layout.PageMark(pages.append))
    status = "Fictitious patients" if found.settings.fictitious else "Confidential"
    pdf = pdf_layout.render(story, "Class precautions", None, found.settings, status, size)
    return pdf, pages[-1] + 1


def _story(found: ExerciseClass, width: float) -> list[Flowable]:
    day, phone = f"{weekday(found.today)} {long_date(found.today)}", found.settings.clinic_phone
    stopped = [
        text(each.readiness.brief, _CELL, f"{each.patient.display_name}:")
        for each in found.who_is(Ready.NO)
    ]
    numbered = (f"{n}.\N{NO-BREAK SPACE}{e.name}" for n, e in enumerate(found.exercises, 1))
    then = "Then call the clinic on {phone}." if phone else "Then call the clinic."
    story = [
        text(f"{found.name}: precautions for {day}", pdf_layout.CARD_TITLE),
        text(f"{counted(len(found.members), 'member')}. Print a new sheet for each class."),
    ]
    if stopped:
        # A row for each, so that a long list can run on.
        rows = [[text("MUST NOT EXERCISE TODAY", STRONG)], *([each] for each in stopped)]
        style = [
            ("BOX", (0, 0), (-1, -1), 3, "black"),
            ("BACKGROUND", (0, 0), (-1, 0), pdf_layout.SHADE),
            ("BOTTOMPADDING", (0, 0), (-1, -1), 4),
        ]
        story.append(Table(rows, ["100%"], style=style, repeatRows=1, spaceAfter=8))
    else:
        story.append(text("No one's record rules out exercise today.", STRONG))
    if found.exercises:
        story.append(text("  ".join(numbered), _CELL, "Programme:"))
    opening = "Ask how everyone is today. Then tell them: stop and rest if you feel"
    return [*story, _table(found, width), *stop_box(opening, then, found.settings)]


def _table(found: ExerciseClass, width: float) -> Table:
    cells = [[[text("", _CELL, each)] for each in _HEADINGS]]
    for member in found.members:
        if not member.readiness.stopped:
            parts = _who(member), _effort(member), _limits(member), _changes(found, member)
            cells.append([list(each) for each in parts])
    style = [
        ("GRID", (0, 0), (-1, -1), 0.75, "black"),
        ("BACKGROUND", (0, 0), (-1, 0), pdf_layout.SHADE),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("TOPPADDING", (0, 0), (-1, -1), 1),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 5),
        *((f"{side}PADDING", (0, 0), (-1, -1), 4) for side in ("LEFT", "RIGHT")),
    ]
    rest = width - _NAME_WIDTH - _EFFORT_WIDTH
    widths = _NAME_WIDTH, _EFFORT_WIDTH, rest * _LIMITS_SHARE, rest * (1 - _LIMITS_SHARE)
    return Table(cells, widths, style=style, repeatRows=1, spaceBefore=6, splitInRow=1)


def _who(member: ClassMember) -> Iterator[Flowable]:
    chart = member.snapshot.chart
    gentle = "GENTLE ONLY" if member.readiness.ready is Ready.GENTLY else ""
    yield text("", _CELL, " ".join([member.patient.display_name, gentle]))
    aid = vocabulary.AIDS.get(str(chart.answers.get("aid")), "Walking aid")
    facts = (
        aid if chart.uses_aid else "",
        "high risk of falls" if member.ability.screening.falls.tier is Tier.HIGH else "",
    )
    if said := ", ".join(filter(None, facts)):
        yield text(said.capitalize(), _CELL)


def _effort(member: ClassMember) -> Iterator[Flowable]:
    chart, limits, ceiling = member.ability.chart, member.ability.limits, member.ability.screening
    top = zones.target(chart, ceiling.ceiling, limits)
    yield text(f"{top.intensity.label.capitalize()}, {top.out_of_ten[1]}/10", _CELL)
    if cap := zones.heart_rate_cap(chart, limits):
        yield text("", _CELL, f"Pulse cap {cap}")
    if not top.hr_high:
        yield text("Go by effort", _CELL)
    elif top.hr_high != cap:
        yield text(f"Pulse up to {top.hr_high}", _CELL)


def _limits(member: ClassMember) -> Iterator[Flowable]:
    chart, screening = member.ability.chart, member.ability.screening
    covered = set().union(*(_COVERS.get(each, ()) for each in screening.ruled_out))
    barred = [_SHORT.get(e, e.label) for e in Demand if e in screening.ruled_out - covered]
    floor, longest = own_floor(chart, "spo2"), screening.longest_session
    doctors = chart.answers.get("clearance_limits")
    first = (
        "Never alone." if Need.CARER in screening.needs else "",
        "Supervise closely." if Need.SUPERVISION in screening.needs else "",
        f"Rest if oxygen is under {floor:g}%." if floor else "",
        f"Aerobic work {longest} min at most." if longest else "",
        f"Doctor: {str(doctors).rstrip('.')}." if doctors else "",
    )
    open_entries = [each.text for each in chart.entries("conditions") if each.is_open]
    known = [each.name for each in chart.records if each.key in chart.diagnoses]
    conditions = "; ".join([*known, *(f"{each} (unconfirmed)" for each in open_entries)])
    rest = (
        f"{conditions}." if conditions else "",
        *(each.text for each in member.snapshot.concerns if each.needs_a_call),
    )
    lead = " ".join(filter(None, [*first, f"Avoid: {'; '.join(barred)}." if barred else ""]))
    words = " ".join(filter(None, [*rest, *_medicines(member)]))
    yield text(words if words or lead else "None recorded.", _CELL, lead)


def _medicines(member: ClassMember) -> Iterator[str]:
    """Each class that matters in a hall, under its gravest effects."""
    chart = member.snapshot.chart
    by_effects: dict[str, list[str]] = {}
    for each in (classes()[key] for key in sorted(chart.medicine_classes)):
        if effects := [words for effect, words in _EFFECTS.items() if effect in each.effects]:
            by_effects.setdefault(effects[0], []).append(each.name)
    for words, names in by_effects.items():
        yield f"{', '.join(names)} ({words})."
    if unknown := [each.text for each in chart.entries("medications") if each.is_open]:
        yield f"Medicines not checked: {'; '.join(unknown)}."


def _changes(found: ExerciseClass, member: ClassMember) -> Iterator[Flowable]:
    numbers: dict[str, list[str]] = {}
    for number, each in enumerate(found.adaptations(member), 1):
        if each.changed:
            numbers.setdefault(_change_words(each), []).append(str(number))
    said = " ".join(f"{'+'.join(which)}:\N{NO-BREAK SPACE}{w}." for w, which in numbers.items())
    yield text(said or ("None." if found.exercises else "No programme is set."), _CELL)
