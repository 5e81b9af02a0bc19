"""Prints a page that a patient can show their family, and a class's totals.

The page has no diagnosis, risk, place, ID or birth date, and none of the diary's own words, which
could hold any of those.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from reportlab.platypus import Flowable

from core.clinical.patient import Patient
from core.errors import UserError
from core.formatting import long_date
from core.lifelog.averages import monday_of
from core.prescription.achievements import Achievements, GoalWeek, points_words
from core.prescription.adherence import Verdict
from core.reports import advice, pdf_layout
from core.reports.pdf_layout import heading, text
from core.settings import Settings
from core.translation import _, date_words, ngettext, number_words

WEEKS_SHOWN, MILESTONES_SHOWN = 6, 4
LEAST_IN_TOTALS = 3  # people, or a total would show one person's figures


def progress_sheet(
    patient: Patient, found: Achievements, enjoyed: Sequence[str], today: date, settings: Settings
) -> bytes:
    """Returns a PDF of the patient's goal, points and milestones."""
    title = _("My progress")
    who = replace(patient, name=patient.name or title)
    goal = _("This week's goal: {goal}.").format(goal=found.goal) if found.goal else found.paused
    story: list[Flowable] = [
        text(title, pdf_layout.TITLE),
        text(" · ".join(filter(None, [patient.name, date_words(today)])), pdf_layout.STRONG),
        *advice.translation_notice(),
        pdf_layout.box([text(goal, pdf_layout.STRONG)], shaded=True),
    ]
    if found.weeks:
        story += [
            heading(_score(found)),
            pdf_layout.grid(
                [_("Week from"), _("Goal"), _("Done"), _("Points"), ""],
                map(_cells, found.weeks[-WEEKS_SHOWN:]),
                [5, 3.4, 3.4, 3, 5],
            ),
            text(_("A kept week earns 100 points. Doing more than the goal earns no more.")),
        ]
    if latest := found.milestones[-MILESTONES_SHOWN:]:
        story += [heading(_("Milestones")), *pdf_layout.bullets(latest)]
    if found.goal and found.next_milestone:
        story.append(text(found.next_milestone, pdf_layout.STEP, lead=_("Next to aim for:")))
    if enjoyed:
        activities = ", ".join(map(_, enjoyed)).lower()
        story.append(text(activities, pdf_layout.STEP, lead=_("In my diary lately:")))
    return pdf_layout.render(story, title, who, settings)


def _score(found: Achievements) -> str:
    if not found.streak:
        return points_words(found.points)
    words = ngettext(
        "{points} points, and {count} week kept in a row",
        "{points} points, and {count} weeks kept in a row",
        found.streak,
    )
    return words.format(points=number_words(found.points), count=found.streak)


def _cells(week: GoalWeek) -> list[str]:
    def amount(count: int) -> str:
        days = ngettext("{count} day", "{count} days", count)
        return (days if week.in_days else _("{count} min")).format(count=count)

    words = {Verdict.KEPT: _("Well done"), Verdict.UNDER_WAY: _("Under way")}.get(week.verdict, "")
    done = "" if week.done is None else amount(min(week.done, week.goal))
    said = _("Go gently") if week.too_hard else words
    points = "" if week.done is None else str(week.points)
    return [date_words(week.starts), amount(week.goal), done, points, said]


def class_sheet(name: str, members: Sequence[Achievements], settings: Settings) -> bytes:
    """Returns a PDF of a class's totals, for the wall.

    It names no one, and minutes beyond a person's goal do not count.
    """
    members = [each for each in members if any(week.done is not None for week in each.weeks)]
    if len(members) < LEAST_IN_TOTALS:
        raise UserError(
            f"Totals need {LEAST_IN_TOTALS} people with a goal and some record of it, or they "
            "would show one person's figures."
        )
    by_monday: dict[date, list[GoalWeek]] = {}
    for week in (week for each in members for week in each.weeks):
        by_monday.setdefault(monday_of(week.starts), []).append(week)
    rows = [
        [
            long_date(monday),
            f"{sum(min(week.done or 0, week.goal) for week in weeks if not week.in_days):,}",
            f"{sum(week.kept for week in weeks)} of {len(weeks)}",
            f"{sum(week.points for week in weeks):,}",
        ]
        for monday, weeks in sorted(by_monday.items())[-2 * WEEKS_SHOWN :]
        if sum(week.done is not None for week in weeks) >= LEAST_IN_TOTALS
    ]
    total = sum(each.points for each in members)
    story: list[Flowable] = [
        text(name, pdf_layout.TITLE),
        pdf_layout.box(
            [text(f"{len(members)} of us have earned {total:,} points", pdf_layout.STRONG)], True
        ),
        pdf_layout.grid(["Week from", "Minutes", "Kept their week", "Points"], rows, [4, 3, 5, 3]),
        text("Each of us has our own goal. Minutes beyond it are not counted."),
        text("These totals are from our own plans, and include weeks before we joined the class."),
    ]
    return pdf_layout.render(story, "Class totals", None, settings)
