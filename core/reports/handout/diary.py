"""Prints the diary that the patient fills in and brings back."""

from datetime import timedelta

from reportlab.platypus import Flowable

from core.reports import pdf_layout
from core.reports.handout.aerobic import activities
from core.reports.handout.sheet import Part, Sheet
from core.reports.pagination import Story
from core.reports.pdf_layout import heading, text
from core.translation import _, date_words, day_name, listed

NARROW_PAGE = 400  # points: below this the labels are cut short, to keep each on one line


def diary(sheet: Sheet) -> Story:
    """Returns a table for each week that is printed, and then one row for each exercise."""
    draft = sheet.plan.draft
    lines = [_("Tick each day that you do your moves, and any day that you fall.")]
    if draft.modes:
        what = listed(activities(sheet.shown), either=True)
        lines.append(_("Write in only your minutes of {what}.").format(what=what))
    words = " ".join([*lines, _("Bring this with you.")])
    weeks = [_week(sheet, each.number) for each in sheet.shown.weeks]
    weeks[-1] += if_late(sheet)
    return [
        sheet.anchor(Part.DIARY),
        heading(_("Your diary")),
        text(words, pdf_layout.LEAD_IN),
        *weeks,
        _by_exercise(sheet) if draft.practices else [],
    ]


def if_late(sheet: Sheet) -> list[Flowable]:
    """Returns what to do if the review is late, for a paper that stops before its plan ends."""
    words = _(
        "These pages stop at week {week}. If we have not seen you by then, call us. Carry on at "
        "the same level, and keep a diary."
    )
    last = sheet.plan.printed_weeks
    return [text(words.format(week=last), pdf_layout.STRONG)] if last else []


def _week(sheet: Sheet, number: int) -> list[Flowable]:
    draft, start = sheet.plan.draft, sheet.chart.as_of + timedelta(weeks=number - 1)
    narrow = sheet.width < NARROW_PAGE
    letters = 2 if narrow else 3
    days = [day_name((start.weekday() + at) % 7, short=True)[:letters] for at in range(7)]
    kinds = activities(sheet.shown)
    minutes = _("Minutes of {what}").format(what=listed(kinds, either=True)) if kinds else ""
    titles = {_("Moves"): draft.practices, minutes: draft.modes, _("Fall"): True}
    rows = [[title, *[""] * 7] for title, wanted in titles.items() if wanted]
    week = _("Week {week}, {date}").format(week=number, date=date_words(start, year=False))
    effort = _("Effort:")
    if len(kinds) == 1 and not narrow:
        effort = _("Effort in {what}:").format(what=kinds[0])
    scores = [_("Worst pain, 0 to 10:"), *([effort] if draft.modes else [])]
    table = sheet.grid([[week, *days], *rows], [5.4 if narrow or len(kinds) > 1 else 3.4, *[1] * 7])
    return [table, text("  ".join(f"{each} ____" for each in scores))]


def _by_exercise(sheet: Sheet) -> list[Flowable]:
    rows = [
        [f"{at}. {_(each.rung().name)}", *[""] * 4]
        for at, each in enumerate(sheet.plan.draft.practices, 1)
    ]
    header = [_("Move"), _("Easy"), _("Just right"), _("Hard"), _("Hurts")]
    title = heading(_("Before you see us, tick how each move feels"))
    return [title, sheet.grid([header, *rows], [4.4, 1, 1, 1, 1.1])]
