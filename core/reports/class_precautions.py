"""Prints the instructor's sheet: who must not exercise, and everyone else's limits."""

from collections.abc import Iterator

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table

from core.clinical import vocabulary, zones
from core.clinical.demands import Demand
from core.clinical.entries import bears_on_exercise
from core.clinical.falls import Tier
from core.clinical.holds import own_floor
from core.clinical.medicines import Effect, classes
from core.clinical.precaution import Need
from core.formatting import counted, long_date, weekday
from core.prescription.class_programme import Adaptation, class_dose
from core.prescription.exercise_class import ClassMember, ExerciseClass
from core.prescription.readiness import Ready
from core.reports import pdf_layout
from core.reports.advice import stop_box
from core.reports.exercise_words import dose_words
from core.reports.pdf_layout import STRONG, text
from core.translation import ENGLISH

SIZES = (10, 9, 8.5, 8, 7.5)  # points. The first at which the sheet fits one page is used
RUN_ON_SIZE = 9
_CELL = ParagraphStyle("cell", pdf_layout.BODY, leading=16, spaceAfter=0)
_CHANGE = ParagraphStyle("change", _CELL, leftIndent=16, firstLineIndent=-16)
_HEADINGS = ("Member", "Hardest effort", "Limits and medicines")
_NAME_WIDTH, _EFFORT_WIDTH, _PADDING = 185, 140, 4  # points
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
_BEARS_ON_TEACHING = {"hearing_loss"}  # though it has no rule for exercise
_SHORT = {
    Demand.FLOOR: "floor work",
    Demand.STRAINING: "straining",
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


def _change_words(adaptation: Adaptation, us_units: bool) -> str:
    """Returns what a member does in place of the class's exercise, with their own dose."""
    if (practice := adaptation.practice) is None:
        return "sit out"
    parts = (
        practice.rung().name if adaptation.swapped else "",
        dose_words(practice, practice.stages[0], us_units),
        "no load" if adaptation.load_barred else "",
    )
    return ", ".join(filter(None, parts)).replace(" × ", "×")


def _programme(found: ExerciseClass) -> Iterator[str]:
    """Each exercise with its number and the class's dose."""
    adapted = [each for member in found.members for each in found.adaptations(member)]
    for number, exercise in enumerate(found.exercises, 1):
        least = class_dose(exercise, adapted)
        dose = dose_words(least, least.stages[0], found.settings.us_units) if least else "see below"
        side = ", each side" if least and exercise.each_side else ""
        yield f"{number}.\N{NO-BREAK SPACE}{exercise.name} ({dose}{side})".replace(" × ", "×")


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
        story.append(text("; ".join(_programme(found)), _CELL, "Programme:"))
        story.append(text("An arrow shows what a member does instead.", _CELL))
    else:
        story.append(text("No programme is set.", _CELL))
    opening = "Ask how everyone is today. Then tell them: stop and rest if you feel"
    return [*story, _table(found, width), *stop_box(opening, then, found.settings)]


def _table(found: ExerciseClass, width: float) -> Table:
    """Each member has a row and, across the page beneath it, any changes to the programme."""
    cells = [[[text("", _CELL, each)] for each in _HEADINGS]]
    spans: list[tuple[object, ...]] = []
    for member in found.members:
        if not member.readiness.stopped:
            spans.append(("LINEABOVE", (0, at := len(cells)), (-1, at), 1.5, "black"))
            cells.append([list(each) for each in (_who(member), _effort(member), _limits(member))])
            if changes := _changes(found, member):
                cells.append([[_in_two_columns(changes, width - 2 * _PADDING)], [], []])
                spans += [("SPAN", (0, at + 1), (-1, at + 1)), ("NOSPLIT", (0, at), (-1, at + 1))]
    style = [
        ("BOX", (0, 0), (-1, -1), 1.5, "black"),
        *spans,
        ("BACKGROUND", (0, 0), (-1, 0), pdf_layout.SHADE),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("TOPPADDING", (0, 0), (-1, -1), 1),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 5),
        *((f"{side}PADDING", (0, 0), (-1, -1), _PADDING) for side in ("LEFT", "RIGHT")),
    ]
    widths = _NAME_WIDTH, _EFFORT_WIDTH, width - _NAME_WIDTH - _EFFORT_WIDTH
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
    if (code := str(chart.answers.get("language", ENGLISH.code))) != ENGLISH.code:
        yield text("", _CELL, f"Language: {vocabulary.LANGUAGES[code]}")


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
    covered.add(Demand.UNSUPPORTED)  # it is said as what to do
    barred = [_SHORT.get(e, e.label) for e in Demand if e in screening.ruled_out - covered]
    floor, longest = own_floor(chart, "spo2"), screening.longest_session
    doctors, totals = chart.answers.get("clearance_limits"), screening.totals
    may_stand = screening.ruled_out.isdisjoint({Demand.STANDING, Demand.WEIGHT_BEARING})
    holds_on = Demand.UNSUPPORTED in screening.ruled_out and may_stand
    first = (
        "Hold the counter when standing." if holds_on else "",
        "" if may_stand else "Stay seated.",
        "Never alone." if Need.CARER in screening.needs else "",
        "Supervise closely." if Need.SUPERVISION in screening.needs else "",
        f"Rest if oxygen is under {floor:g}%." if floor else "",
        f"Aerobic work {longest} min at most." if longest and longest not in totals.minutes else "",
        *(f"{each} at most." for each in totals.in_words()),
        f"Doctor: {str(doctors).rstrip('.')}." if doctors else "",
    )
    open_entries = [each.text for each in chart.entries("conditions") if each.is_open]
    relevant = {
        key for key in chart.diagnoses if bears_on_exercise(key) or key in _BEARS_ON_TEACHING
    }
    known = [each.name for each in chart.records if each.key in relevant]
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


def _changes(found: ExerciseClass, member: ClassMember) -> list[Flowable]:
    us_units = found.settings.us_units
    return [
        text(f"{number}. {each.shared.name} → {_change_words(each, us_units)}", _CHANGE)
        for number, each in enumerate(found.adaptations(member), 1)
        if each.changed
    ]


def _in_two_columns(lines: list[Flowable], width: float) -> Table:
    half = (len(lines) + 1) // 2
    style = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        *((f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
        ("RIGHTPADDING", (0, 0), (0, 0), 3 * _PADDING),
    ]
    return Table([[lines[:half], lines[half:]]], [width * 0.52, width * 0.48], style=style)
