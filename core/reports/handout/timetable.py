"""Prints one week by named day, with a small picture of each exercise."""

from dataclasses import replace

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table

from core.clinical.abilities import advice_on, restrictions_of
from core.clinical.precaution import Need
from core.prescription.timetable import TimetableDay, every_day, timetable
from core.reports import advice, pdf_layout
from core.reports.handout import aerobic
from core.reports.handout.captions import first_amount, key_to_amounts
from core.reports.handout.sheet import Sheet, move_number
from core.reports.pdf_layout import heading, text
from core.translation import N_, _, day_name, listed, ngettext

PICTURE_WIDTHS = (84, 68, 54, 44, 34)  # points, from the best to the least
_AMOUNT = ParagraphStyle("amount", pdf_layout.CAPTION, fontName=pdf_layout.BODY.fontName)
_LEAST_CELL = 82  # points: six across a page, each with room for “each side”
_AT_MOST = N_("Do {count} minutes at most at a time.")


def week_table(
    sheet: Sheet, week: int, picture_width: float, amounts: bool = False
) -> list[Flowable]:
    """Returns a week's timetable. Days that are alike share a row.

    With a `picture_width` of 0, the exercises are given by their numbers alone. `amounts` puts
    the first stage's under each picture, and so is only for week 1.
    """
    alike: dict[TimetableDay, list[str]] = {}
    for day in timetable(sheet.plan, week):
        alike.setdefault(replace(day, weekday=0), []).append(day_name(day.weekday))
    rows, pictured = [], set[int]()
    for day, names in alike.items():
        # To make room for the amounts, a day that only repeats moves gives their numbers.
        width = 0 if amounts and pictured.issuperset(day.places) else picture_width
        rows.append(_row(sheet, week, day, names, width, amounts))
        pictured.update(day.places)
    # Each row is a table of its own, so that a week in large print can go on to the next page.
    ruled = [pdf_layout.ruled_rows([row], after=6 if row is rows[-1] else 0) for row in rows]
    limits = _limits(sheet)
    for each in limits:
        each.keepWithNext = True
    return [
        heading(_("Your week")),
        *limits,
        *ruled,
        *([text(key_to_amounts(sheet))] if amounts else []),
    ]


def _limits(sheet: Sheet) -> list[Flowable]:
    """These go above the week, which in large print may run on to another page."""
    story = in_parts(sheet)
    most, totals = sheet.screening.longest_session, sheet.screening.totals
    if not story and restrictions_of(sheet.chart)[1] and most and most not in totals.minutes:
        story = advice.safety_text(lambda: _(_AT_MOST).format(count=most), pdf_layout.STRONG)
    if told := advice_on(totals).sentences():
        story += advice.safety_text(lambda: advice.in_words(told), pdf_layout.STRONG)
    if Need.CLASS_ONLY in sheet.screening.needs:
        story.append(text(_("Do these only in your class, on the days that it meets.")))
    if cap := sheet.plan.heart_rate_cap:
        limit = N_("Never let your pulse go over {pulse}.")
        story += advice.safety_text(lambda: _(limit).format(pulse=cap), pdf_layout.STRONG)
    return story


def in_parts(sheet: Sheet) -> list[Flowable]:
    """Returns how to keep a limit on minutes, if a day in any week could break it."""
    if not sheet.longest_part:
        return []
    sentences = [
        _AT_MOST,
        N_("If a day takes longer, do it in parts, with a long rest between."),
    ]
    if any(day.has_both for day in every_day(sheet.plan)):
        sentences.insert(1, N_("Count your moves and your other exercise together."))
    return advice.safety_text(lambda: " ".join(map(_, sentences)).format(count=sheet.longest_part))


def _row(
    sheet: Sheet, week: int, day: TimetableDay, names: list[str], width: float, amounts: bool
) -> list[Flowable]:
    tasks = []
    if day.places and not width:
        numbers = ", ".join(_number(sheet, week, place) for place in day.places)
        words = _("Do moves {numbers}.") if len(day.places) > 1 else _("Do move {numbers}.")
        tasks.append(words.format(numbers=numbers))
    elif day.places:
        minutes = day.exercise_minutes
        words = ngettext(
            "Do these moves. Allow {count} minute, with getting ready.",
            "Do these moves. Allow {count} minutes, with getting ready.",
            minutes,
        )
        tasks.append(words.format(count=minutes))
    if day.aerobic_minutes:
        tasks.append(aerobic.task(sheet.plan, week))
    if sheet.longest_part and day.minutes > sheet.longest_part:
        tasks.append(_("Do this in parts."))
    days = _("Every day") if len(names) == 7 else listed(names)
    words = " ".join(tasks) or _("Rest, or do what you enjoy.")
    lead = _("{days}:").format(days=days[:1].upper() + days[1:])
    return [
        text(words, lead=lead),
        *(_pictures(sheet, week, day.places, width, amounts) if width else []),
    ]


def _number(sheet: Sheet, week: int, place: int) -> str:
    practice = sheet.plan.draft.practices[place]
    return move_number(place, practice, practice.stage_in(week))


def _pictures(
    sheet: Sheet, week: int, places: tuple[int, ...], width: float, amounts: bool
) -> list[Flowable]:
    cells = []
    for place in places:
        practice = sheet.plan.draft.practices[place]
        stage = practice.stage_in(week)
        number = text(_number(sheet, week, place), pdf_layout.CAPTION)
        cells.append([sheet.picture(practice, stage, width, small=True), number])
        if amounts:
            cells[-1][0].hAlign = "CENTER"
            cells[-1] += [text(line, _AMOUNT) for line in first_amount(sheet, practice)]
    width = max(width, _LEAST_CELL) if amounts else width
    across = int((sheet.width - 2 * pdf_layout.CELL_PADDING) // width)
    style = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
    top = ("VALIGN", (0, 0), (-1, -1), "TOP")
    lines = (cells[at : at + across] for at in range(0, len(cells), across))
    return [Table([line], width, style=[*style, top], hAlign="LEFT") for line in lines]
