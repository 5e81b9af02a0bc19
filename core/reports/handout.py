"""Prints the patient's plan. Page 1 alone is enough to act on."""

from datetime import date, timedelta

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, Spacer

from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.precaution import Need
from core.clinical.screening import Screening
from core.formatting import counted, long_date, short_date, weekday
from core.prescription.aerobic_modes import MODES, has_walking
from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_selection import exercise_days
from core.prescription.exercises import library
from core.prescription.plan import Plan
from core.prescription.suggestion import Suggestion
from core.reports import advice, pdf_layout, wording
from core.reports.drawings import drawing
from core.reports.pdf_layout import heading, text
from core.settings import Settings

TITLE, INTERIM_TITLE = "Your exercise plan", "Your plan while you wait"
DRAFT, NOT_CURRENT = "DRAFT", "NOT CURRENT"
PICTURE_WIDTH = 175
WARM_UP = 5  # minutes
_WARNINGS = {DRAFT: "Do not start until it is signed.", NOT_CURRENT: "Do not follow this plan."}


def handout(
    plan: Plan, suggestion: Suggestion, settings: Settings, prescriber: str, mark: str
) -> bytes:
    """Returns the plan as a PDF.

    `mark` is DRAFT, NOT_CURRENT, or empty for a current signed plan.
    """
    chart, draft, screening = suggestion.chart, plan.draft, suggestion.screening
    review = chart.as_of + timedelta(weeks=min(draft.review_weeks, len(plan.weeks)))
    last_day = chart.as_of + timedelta(weeks=len(plan.weeks), days=-1)
    review = min(review, last_day) if plan.interim else review
    signature = f"Signed by {prescriber}. " if prescriber else ""
    call = f"Then {wording.call_clinic(settings)} before you exercise again."
    title = INTERIM_TITLE if plan.interim else TITLE
    story = [
        *([text(_WARNINGS[mark], pdf_layout.HEADING, lead=f"{mark}.")] if mark else []),
        pdf_layout.masthead(title, chart.patient, settings, long_date(chart.as_of)),
        text(f"{signature}See us again by {long_date(review)}."),
        *(_expiry(last_day) if plan.interim else []),
        *([text(draft.goal, lead="My goal:")] if draft.goal.strip() else []),
        *_this_week(plan, screening),
        advice.stop_box("Stop and rest if you feel:", call, settings),
        *advice.take_care(chart, screening, has_walking(draft.modes), settings),
        *([text(draft.note, lead="A note for you:")] if draft.note.strip() else []),
        *advice.after_a_fall(screening, settings),
        *_pictures(plan, screening),
        *([KeepTogether(_progression(plan))] if draft.modes else []),
        KeepTogether(_diary(plan, chart.as_of)),
    ]
    return pdf_layout.render(
        story, title, chart.patient, settings, mark, advice.print_size(screening)
    )


def _expiry(last: date) -> list[Flowable]:
    words = "It is a gentle start, until your doctor says that you can do more."
    return [text(words, lead=f"This plan ends on {long_date(last)}.")]


def _this_week(plan: Plan, screening: Screening) -> list[Flowable]:
    tasks = _aerobic_task(plan, screening) if plan.draft.modes else []
    if practices := plan.draft.practices:
        most = exercise_days(plan.draft)
        words = "Do the moves in the pictures."
        if any(each.days != most for each in practices):
            words += " Each one says how often."
        line = text(words, lead=f"On {wording.days(most)}:")
        tasks.insert(0 if Need.STRENGTH_FIRST in screening.needs else len(tasks), line)
    effort = _how_hard(plan)
    if cap := plan.heart_rate_cap:
        effort.append(text(f"Never let your pulse go over {cap}.", pdf_layout.STRONG))
    story = [heading("This week"), pdf_layout.box([*tasks, Spacer(0, 6), *effort], shaded=True)]
    if len(stages := plan.stages()) > 1:
        story.append(text(f"After week {len(stages[0])}, see “Week by week” for your next step."))
    return story


def _aerobic_task(plan: Plan, screening: Screening) -> list[Flowable]:
    week = plan.weeks[0]
    suited = (MODES[name] for name in plan.draft.modes)
    modes = wording.either([m.words for m in suited if m.from_intensity <= week.target.intensity])
    before = 10 if Need.LONG_WARM_UP in screening.needs else WARM_UP
    warm_up = f"Move gently for {before} minutes before, and {WARM_UP} after."
    if before == WARM_UP:
        warm_up = f"Move gently for {WARM_UP} minutes before and after."
    # A warm-up must not take a session past its limit, nor outlast a session that is itself gentle.
    longest = max(each.minutes for each in plan.weeks) + before + WARM_UP
    gentle = week.target.intensity is Intensity.LIGHT and week.minutes <= WARM_UP
    if gentle or longest > (screening.longest_session or longest):
        warm_up = "Start and end slowly, as part of those minutes."
    lead = f"{counted(week.minutes, 'minute')}, on {wording.days(week.days)}:"
    return [text(f"{modes.capitalize()}.", lead=lead), text(warm_up)]


def _how_hard(plan: Plan) -> list[Flowable]:
    target = plan.weeks[0].target
    intensity = target.intensity if plan.draft.modes else Intensity.LIGHT
    feels = wording.FEELS[intensity].lower()
    lines: list[Flowable] = [text(wording.TALK_TEST[intensity], lead=f"How hard: {feels}.")]
    if not plan.draft.modes:
        return lines
    scale = "on the Borg scale, where 6 is rest and 20 is all out"
    lines.append(text(f"Effort {wording.effort(target)} {scale}."))
    if pulse := wording.pulse(target):
        lines.append(text(f"Pulse {pulse} beats a minute. Slow down if it feels too hard."))
    return lines


def _pictures(plan: Plan, screening: Screening) -> list[Flowable]:
    if not plan.draft.practices:
        return []
    first, *others = (_picture(each, screening) for each in plan.draft.practices)
    chair = "Use a firm chair with no wheels."
    if Demand.STANDING in screening.ruled_out:
        chair = "Use a firm chair with no wheels, or your own chair with the brakes on."
    elif Demand.DEEP_HIP_FLEXION in screening.ruled_out:
        chair = "Use a high, firm chair with no wheels."
    tips = f"{chair} Move slowly, and do not hold your breath. Rest a day between strength days."
    return [CondPageBreak(300), KeepTogether([heading("Your moves"), text(tips), first]), *others]


def _picture(practice: PrescribedExercise, screening: Screening) -> Flowable:
    exercise = library()[practice.exercise]
    words = [
        text(exercise.name, pdf_layout.HEADING),
        text(wording.amount(practice, exercise), pdf_layout.STRONG),
        text(" ".join(exercise.steps)),
    ]
    if not exercise.easier_demands & screening.ruled_out:
        words.append(text(exercise.easier, lead="Easier:"))
    if not (screening.interim or exercise.harder_demands & screening.ruled_out):
        words.append(text(exercise.harder, lead="Harder:"))
    # Large print enlarges the whole page, and the words need the room more than the picture.
    width = PICTURE_WIDTH * pdf_layout.BODY.fontSize / advice.print_size(screening)
    return pdf_layout.columns([drawing(exercise.key, width), words], [width + 10, "*"], ruled=True)


def _progression(plan: Plan) -> list[Flowable]:
    rows = []
    for stage in plan.stages():
        week, target = stage[0], stage[0].target
        effort = f"{wording.FEELS[target.intensity]}, {wording.effort(target)}"
        weeks, pulse = wording.week_numbers(stage), wording.pulse(target)
        rows.append([weeks, str(week.days), str(week.minutes), effort, pulse])
    shown = 5 if plan.weeks[0].target.hr_low else 4
    header, shares = ["Weeks", "Days", "Minutes", "Effort", "Pulse"], [3, 2.4, 3.2, 5, 3.6]
    story = [
        heading("Week by week"),
        pdf_layout.grid(header[:shown], [row[:shown] for row in rows], shares[:shown]),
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
    if goal := plan.draft.step_goal:
        story.append(text(f"Aim for {goal:,} a day by the last week.", lead="Steps:"))
    return story


def _diary(plan: Plan, start: date) -> list[Flowable]:
    days = [weekday(start + timedelta(offset))[:2] for offset in range(7)]
    rows = [
        [f"{week.number}: {short_date(start + timedelta(weeks=week.number - 1))}", *[""] * 9]
        for week in plan.weeks[: plan.draft.review_weeks]
    ]
    return [
        heading("Your diary"),
        text(
            f"Tick each day that you do your {'minutes' if plan.draft.modes else 'moves'}. Write "
            "how hard the week felt, from 6 to 20, and your worst pain, from 0 to 10. Bring this "
            "with you."
        ),
        pdf_layout.grid(["Week", *days, "Effort", "Pain"], rows, [2.5, *[1.1] * 7, 1.85, 1.5]),
    ]
