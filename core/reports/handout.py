"""The patient's printed plan. Page 1 alone is enough to act on."""

from datetime import date, timedelta

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, Spacer

from core.clinical.precautions import strength_first
from core.clinical.screening import Screening
from core.prescription.draft import Practice
from core.prescription.exercises import library
from core.prescription.modes import MODES
from core.prescription.plan import Plan
from core.prescription.suggestion import Suggestion
from core.reports import page, wording
from core.reports.drawings import drawing
from core.reports.page import bullets, heading, text
from core.settings import Settings
from core.spelling import long_date, short_date

TITLE = "Your exercise plan"
DRAFT, NOT_CURRENT = "DRAFT", "NOT CURRENT"
PICTURE_WIDTH = 175
_WARNINGS = {DRAFT: "Do not start until it is signed.", NOT_CURRENT: "Do not follow this plan."}


def handout(
    plan: Plan, suggestion: Suggestion, settings: Settings, prescriber: str, mark: str
) -> bytes:
    """`mark` is DRAFT, NOT_CURRENT, or empty for a signed plan that holds."""
    chart, draft = suggestion.chart, plan.draft
    review = chart.as_of + timedelta(weeks=min(draft.review_weeks, len(plan.weeks)))
    signature = f"Signed by {prescriber}. " if prescriber else ""
    gravest_first = sorted(suggestion.screening.precautions, key=lambda each: not each.grave)
    care = [each.for_patient for each in gravest_first if each.for_patient]
    if terms := chart.answers.get("clearance_limits"):
        care.insert(0, f"Your doctor says: {terms}")
    story = [
        *([text(_WARNINGS[mark], page.HEADING, lead=f"{mark}.")] if mark else []),
        page.masthead(TITLE, chart.patient, settings, long_date(chart.as_of)),
        text(f"{signature}See us again by {long_date(review)}."),
        *([text(draft.goal, lead="My goal:")] if draft.goal.strip() else []),
        *_this_week(plan, strength_first(chart, suggestion.limits)),
        stop_box(settings),
        *(
            [
                heading("Take care" + f": read all {len(care)} points" * (len(care) > 3)),
                *bullets(care),
            ]
            if care
            else []
        ),
        *([text(draft.note, lead="A note for you:")] if draft.note.strip() else []),
        *_pictures(plan, suggestion.screening),
        KeepTogether(_progression(plan)),
        KeepTogether(_diary(plan, chart.as_of)),
    ]
    return page.render(story, TITLE, chart.patient, settings, mark)


def stop_box(settings: Settings) -> Flowable:
    return page.box(
        [
            text("Stop and rest if you feel:", page.STRONG),
            *bullets(wording.STOP_SIGNS),
            text(f"Then {wording.call_clinic(settings)} before you exercise again."),
            text(wording.call_emergency(settings), page.STRONG),
        ]
    )


def _this_week(plan: Plan, strength_comes_first: bool) -> list[Flowable]:
    week = plan.weeks[0]
    target = week.target
    suited = [MODES[name] for name in plan.draft.modes]
    modes = wording.either(
        [mode.words for mode in suited if mode.from_intensity <= target.intensity]
    )
    tasks = [
        text(
            f"{modes.capitalize()}.", lead=f"{week.minutes} minutes, on {wording.days(week.days)}:"
        ),
        text("Move gently for 5 minutes before and after."),
    ]
    if practices := plan.draft.practices:
        most = wording.days(max(each.days for each in practices))
        line = text("Do the moves in the pictures.", lead=f"On {most}:")
        tasks.insert(0 if strength_comes_first else len(tasks), line)
    how_hard = [
        text(
            wording.TALK_TEST[target.intensity],
            lead=f"How hard: {wording.FEELS[target.intensity].lower()}.",
        ),
        text(
            f"Effort {wording.effort(target)} on the Borg scale, where 6 is rest and 20 is all out."
        ),
    ]
    if pulse := wording.pulse(target):
        how_hard.append(text(f"Pulse {pulse} beats a minute. Slow down if it feels too hard."))
    if plan.heart_rate_cap:
        how_hard.append(text(f"Never let your pulse go over {plan.heart_rate_cap}.", page.STRONG))
    story = [heading("This week"), page.box([*tasks, Spacer(0, 6), *how_hard], shaded=True)]
    if len(stages := plan.stages()) > 1:
        story.append(text(f"After week {len(stages[0])}, see “Week by week” for your next step."))
    return story


def _pictures(plan: Plan, screening: Screening) -> list[Flowable]:
    if not plan.draft.practices:
        return []
    first, *others = (_picture(each, screening) for each in plan.draft.practices)
    advice = (
        "Use a firm chair with no wheels. Move slowly, and do not hold your breath. Rest a day "
        "between strength days."
    )
    return [CondPageBreak(460), KeepTogether([heading("Your moves"), text(advice), first]), *others]


def _picture(practice: Practice, screening: Screening) -> Flowable:
    exercise = library()[practice.exercise]
    words = [
        text(exercise.name, page.HEADING),
        text(wording.amount(practice, exercise), page.STRONG),
        text(" ".join(exercise.steps)),
        text(exercise.easier, lead="Easier:"),
    ]
    if not exercise.harder_demands & screening.ruled_out:
        words.append(text(exercise.harder, lead="Harder:"))
    return page.columns(
        [drawing(exercise.key, PICTURE_WIDTH), words], [PICTURE_WIDTH + 10, "*"], ruled=True
    )


def _progression(plan: Plan) -> list[Flowable]:
    rows = []
    for stage in plan.stages():
        week, target = stage[0], stage[0].target
        effort = f"{wording.FEELS[target.intensity]}, {wording.effort(target)}"
        rows.append(
            [
                wording.week_numbers(stage),
                str(week.days),
                str(week.minutes),
                effort,
                wording.pulse(target),
            ]
        )
    shown = 5 if plan.weeks[0].target.hr_low else 4
    header, shares = ["Weeks", "Days", "Minutes", "Effort", "Pulse"], [3, 2.4, 3.2, 5, 3.6]
    story = [
        heading("Week by week"),
        page.grid(header[:shown], [row[:shown] for row in rows], shares[:shown]),
    ]
    if len(rows) > 1:
        story.append(text("Move on only if the last week felt fine. If not, do it again."))
    for intensity in dict.fromkeys(week.target.intensity for week in plan.weeks):
        later = [
            MODES[m].words
            for m in plan.draft.modes
            if MODES[m].from_intensity == intensity > plan.weeks[0].target.intensity
        ]
        also = f" You may {wording.either(later)}." if later else ""
        story.append(text(wording.TALK_TEST[intensity] + also, lead=f"{wording.FEELS[intensity]}:"))
    if plan.draft.step_goal:
        story.append(
            text(f"Aim for {plan.draft.step_goal:,} a day by the last week.", lead="Steps:")
        )
    return story


def _diary(plan: Plan, start: date) -> list[Flowable]:
    days = [f"{start + timedelta(offset):%a}"[:2] for offset in range(7)]
    rows = [
        [
            f"{week.number}: {short_date(start + timedelta(weeks=week.number - 1))}",
            *[""] * 8,
        ]
        for week in plan.weeks[: plan.draft.review_weeks]
    ]
    return [
        heading("Your diary"),
        text(
            "Tick each day that you do your minutes. Write how hard the week felt, from 6 to 20. "
            "Bring this with you."
        ),
        page.grid(["Week", *days, "Effort"], rows, [2.5, *[1] * 7, 1.6]),
    ]
