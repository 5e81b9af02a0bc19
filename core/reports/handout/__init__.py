"""Prints the patient's plan: the timetable, the advice, the pictures, the effort and the diary."""

from datetime import date, timedelta
from functools import cache

from reportlab.platypus import Flowable, PageBreak

from core.clinical.vocabulary import GOALS
from core.prescription.aerobic_modes import has_walking
from core.prescription.plan import Plan
from core.prescription.suggestion import Suggestion
from core.prescription.timetable import every_day
from core.reports import advice, pdf_layout
from core.reports.handout import aerobic, carer, diary, moves, timetable
from core.reports.handout.sheet import Part, Sheet
from core.reports.pagination import SLACK, Story, paginated
from core.reports.pdf_layout import text
from core.settings import Settings
from core.translation import N_, _, bilingual, date_words

DRAFT, NOT_CURRENT = N_("DRAFT"), N_("NOT CURRENT")


def handout(
    plan: Plan,
    suggestion: Suggestion,
    settings: Settings,
    prescriber: str,
    mark: str,
    pages: dict[Part | int, int] | None = None,
) -> bytes:
    """Returns the plan as a PDF.

    `mark` is DRAFT, NOT_CURRENT, or empty for a current signed plan. `pages` is filled with the
    page, from 0, of each part, and of each exercise by its place in the plan.
    """
    chart, screening, draft = suggestion.chart, suggestion.screening, plan.draft
    sheet = Sheet(plan, chart, screening, settings, {} if pages is None else pages, mark)
    title = _("Your plan while you wait") if plan.interim else _("Your exercise plan")
    warning, notice = (
        _warning(mark),
        advice.translation_notice(advice.has_typed_words(draft, chart)),
    )
    masthead = pdf_layout.masthead(title, chart.patient, settings, date_words(chart.as_of))
    top = [*warning, masthead, *notice, *_opening(sheet, prescriber)]
    note = [text(draft.note, lead=_("A note for you:"))] if draft.note.strip() else []
    same_day = any(day.has_both for day in every_day(sheet.shown))
    story: Story = [
        sheet.anchor(Part.TIMETABLE),
        *_first_page(
            sheet, top, [*warning, *notice[:1]], 1, note, any(each.days for each in draft.practices)
        ),
        *advice.take_care(chart, screening, has_walking(draft.modes), settings, same_day),
        *moves.first_moves(sheet),
        *sheet.together(advice.after_a_fall(screening, settings)),
        *aerobic.effort_and_weeks(sheet),
        *diary.diary(sheet),
        *moves.later_moves(sheet),
        *([PageBreak(), *carer.carer_page(sheet)] if draft.carer_page else []),
    ]
    return _render(sheet, story, title)


def this_week(sheet: Sheet, signed_on: date) -> bytes:
    """Returns the page that goes in front of a reprint, to say which week it is now."""
    today, plan = sheet.chart.as_of, sheet.plan
    week = (today - signed_on).days // 7 + 1
    title = _("This is week {week} of {weeks}").format(week=week, weeks=len(plan.weeks))
    words = _("Follow this page now. The rest of your plan, from {date}, comes after it.")
    notice = advice.translation_notice()
    top = [
        pdf_layout.masthead(title, sheet.chart.patient, sheet.settings, date_words(today)),
        *notice,
        text(words.format(date=date_words(signed_on))),
        *_expiry(plan, signed_on),
    ]
    # After the review, the patient stays at the last week that their paper has.
    if week > len(sheet.shown.weeks):
        week = len(sheet.shown.weeks)
        top += diary.if_late(sheet)
    story = [*_first_page(sheet, top, notice, week, []), *moves.amounts_in(sheet, week)]
    return _render(sheet, story, title)


def _render(sheet: Sheet, story: Story, title: str) -> bytes:
    pages = paginated(story, sheet.width, sheet.height)
    return pdf_layout.render(
        pages, title, sheet.chart.patient, sheet.settings, sheet.mark, sheet.size
    )


def _warning(mark: str) -> list[Flowable]:
    warnings = {
        DRAFT: N_("Do not start until it is signed."),
        NOT_CURRENT: N_("Do not follow this plan."),
    }
    lead = f"{bilingual(mark)}."
    return [text(bilingual(warnings[mark]), pdf_layout.HEADING, lead=lead)] if mark else []


def _opening(sheet: Sheet, prescriber: str) -> list[Flowable]:
    plan, today = sheet.plan, sheet.chart.as_of
    review = today + timedelta(weeks=min(plan.draft.review_weeks, len(plan.weeks)))
    review = min(review, _last_day(plan, today)) if plan.interim else review
    signed = _("Signed by {name}.").format(name=prescriber) if prescriber else ""
    again = _("See us again by {date}.").format(date=date_words(review))
    story = [text(f"{signed} {again}".strip()), *_expiry(plan, today)]
    ticked = [_(words) for key, words in GOALS.items() if key in sheet.chart.items("goals")]
    if goal := plan.draft.goal.strip() or " · ".join(ticked):
        story.append(text(goal, lead=_("My goal:")))
    return story


def _last_day(plan: Plan, signed_on: date) -> date:
    return signed_on + timedelta(weeks=len(plan.weeks), days=-1)


def _expiry(plan: Plan, signed_on: date) -> list[Flowable]:
    ends = _("This plan ends on {date}.").format(date=date_words(_last_day(plan, signed_on)))
    gentle = _("It is a gentle start, until your doctor says that you can do more.")
    return [text(gentle, lead=ends)] if plan.interim else []


def _first_page(
    sheet: Sheet,
    top: list[Flowable],
    notices: list[Flowable],
    week: int,
    note: list[Flowable],
    amounts: bool = False,
) -> list[Flowable]:
    """The pictures shrink, and less important parts move on, until the stop box and the points
    that keep the patient safe fit on page 1.

    If they still do not, they come before the timetable. The stop box is always on page 1, with
    the `notices` that are among `top`, and whatever does not fit above it follows it.
    The `amounts` go under the pictures only if they move none of this off the page.
    """
    stop, *in_english = advice.stop_box_for_plan(sheet.settings)
    safe = advice.page_one(sheet.screening, sheet.settings)
    care = advice.gravest(sheet.chart, sheet.screening, has_walking(sheet.plan.draft.modes))

    whole_page = sheet.height - SLACK

    @cache
    def table(width: float, amounts: bool = False) -> tuple[list[Flowable], float]:
        made = timetable.week_table(sheet, week, width, amounts)
        return made, pdf_layout.height_of([*top, *made, *safe, stop], sheet.width)

    pictured, any_width = timetable.PICTURE_WIDTHS, (*timetable.PICTURE_WIDTHS, 0)
    everything = [*note, *in_english, *care]
    for wanted, widths in ((everything, pictured[:3]), (note, any_width), ([], any_width)):
        room = whole_page - pdf_layout.height_of(wanted, sheet.width)
        for made, height in map(table, widths):
            if height <= room:
                fuller = (table(each, True) for each in pictured if amounts)
                made = next((rows for rows, tall in fuller if tall <= room), made)
                before, after = (note, []) if wanted else ([], note)
                return [*top, *made, *safe, *before, stop, *in_english, *after]
    above = _above_the_box(sheet, [*([each] for each in top), safe], [*notices, stop])
    below = [each for each in (*top, *safe) if each not in above]
    return [*above, stop, *in_english, *below, *note, *table(pictured[2])[0]]


def _above_the_box(
    sheet: Sheet, parts: list[list[Flowable]], needed: list[Flowable]
) -> list[Flowable]:
    """The first parts that fit on a page with what is `needed`, and any later needed ones."""
    kept = list(needed)
    for part in parts:
        more = [*kept, *(each for each in part if each not in kept)]
        if pdf_layout.height_of(more, sheet.width) > sheet.height - SLACK:
            break
        kept = more
    return [each for part in parts for each in part if each in kept]
