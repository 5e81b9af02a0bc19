"""Prints the aerobic part: what to do, how hard it should feel, and how it builds."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.precaution import Need
from core.prescription.aerobic_modes import MODES
from core.prescription.dose import MODERATE_FROM_MINUTES
from core.prescription.plan import Plan
from core.prescription.timetable import LONG_WARM_UP, WARM_UP
from core.reports import wording
from core.reports.handout.effort_scale import effort_scale, feels, talk_test
from core.reports.handout.sheet import Part, Sheet
from core.reports.pagination import Story
from core.reports.pdf_layout import heading, text
from core.translation import N_, _, listed, ngettext, number_words

# Each kind of aerobic exercise as it is called in “Minutes of {what}”.
ACTIVITIES = {
    "walking": N_("walking"),
    "stationary_cycling": N_("cycling"),
    "water_exercise": N_("pool exercise"),
    "brisk_walking": N_("walking"),
    "dancing": N_("dancing"),
    "jogging": N_("jogging"),
    "seated_exercise": N_("arm pumping"),
}


def activities(plan: Plan) -> list[str]:
    """Returns the name of each kind of aerobic exercise that some week of the plan allows."""
    hardest = max(each.target.intensity for each in plan.weeks)
    allowed = (name for name in plan.draft.modes if MODES[name].from_intensity <= hardest)
    return list(dict.fromkeys(_(ACTIVITIES[name]) for name in allowed))


def task(plan: Plan, week: int) -> str:
    """Returns one day's aerobic work in a week of the plan, and how it should feel."""
    minutes, intensity = plan.weeks[week - 1].minutes, plan.weeks[week - 1].target.intensity
    suited = (MODES[name] for name in plan.draft.modes)
    kinds = listed([_(m.words) for m in suited if m.from_intensity <= intensity], either=True)
    words = ngettext("{what} for {count} minute.", "{what} for {count} minutes.", minutes)
    words = words.format(count=minutes, what=kinds)
    return f"{words[:1].upper()}{words[1:]} {talk_test(intensity)}"


def effort_and_weeks(sheet: Sheet) -> Story:
    """Returns the scale of effort and, with an aerobic part, its table of weeks."""
    plan = sheet.shown
    scale = [sheet.anchor(Part.AEROBIC), heading(_("How hard it feels")), effort_scale(sheet.width)]
    if plan.draft.practices:
        # A light ceiling that is only there to prevent falls does not hold strength work back.
        light = sheet.screening.ceiling is Intensity.LIGHT
        may_strain = Demand.STRAINING not in sheet.screening.ruled_out
        gentle = light and not (may_strain and Need.FALLS_PROGRAMME in sheet.screening.needs)
        scale.append(
            text(
                _("Your moves should feel easy. Stop each set before you tire.")
                if gentle
                else _("End each set of your moves when you could still do 2 or 3 more.")
            )
        )
    return [scale, _weeks(sheet) if plan.draft.modes else []]


def _weeks(sheet: Sheet) -> list[Flowable]:
    plan, rows = sheet.shown, []
    for stage in plan.stages():
        week, target = stage[0], stage[0].target
        effort = f"{feels(target.intensity)}, {wording.effort(target)}"
        pulse = wording.pulse(target)
        if target.hr_high and not target.hr_from:
            pulse = _("Up to {pulse}").format(pulse=target.hr_high)
        rows.append([wording.week_numbers(stage), str(week.days), str(week.minutes), effort, pulse])
    shown = 5 if plan.weeks[0].target.hr_high else 4
    header = [_("Weeks"), _("Days"), _("Minutes"), _("Effort"), _("Pulse")]
    shares = [3, 2.4, 3.4, 4.4, 4][:shown]
    return [
        heading(_("Your {what}, week by week").format(what=listed(activities(plan), either=True))),
        sheet.grid([line[:shown] for line in (header, *rows)], shares),
        *(text(line) for line in _notes(sheet)),
    ]


def _notes(sheet: Sheet) -> Iterator[str]:
    plan = sheet.shown
    yield from _warm_up(sheet)
    if plan.weeks[0].target.hr_high:
        yield _("Slow down if it feels too hard, whatever your pulse.")
    if len(plan.stages()) > 1:
        yield _("Move on only if the last week felt fine. If not, do it again.")
    for intensity in dict.fromkeys(week.target.intensity for week in plan.weeks):
        later = [
            _(MODES[name].words)
            for name in plan.draft.modes
            if MODES[name].from_intensity == intensity > plan.weeks[0].target.intensity
        ]
        if later:
            week = next(each.number for each in plan.weeks if each.target.intensity is intensity)
            words = _("From week {week} you may also: {what}.")
            yield words.format(week=week, what=listed(later, either=True))
    # The goal is for the plan's last week, which may be long after the paper's.
    if (goal := plan.draft.step_goal) and plan.printed_weeks:
        words = _("Add steps slowly. Your aim, by week {week}, is {count} steps a day.")
        yield words.format(week=len(sheet.plan.weeks), count=number_words(goal))
    elif goal:
        yield _("Aim for {count} steps a day by the last week.").format(count=number_words(goal))


def _warm_up(sheet: Sheet) -> Iterator[str]:
    """A warm-up must not take a session past its limit, nor outlast a short or easy one."""
    weeks = sheet.shown.weeks
    before = LONG_WARM_UP if Need.LONG_WARM_UP in sheet.screening.needs else WARM_UP
    longest = max(each.minutes for each in weeks) + before + WARM_UP
    warmed = [
        each.number
        for each in weeks
        if each.target.intensity > Intensity.LIGHT and each.minutes >= MODERATE_FROM_MINUTES
    ]
    if longest > (sheet.screening.longest_session or longest) or sheet.screening.totals.minutes:
        warmed = []
    if warmed[:1] != [1]:
        yield _("Start and end slowly, as part of those minutes.")
    if warmed:
        words = _("From week {week}, move gently for {before} minutes before, and {after} after.")
        yield words.format(week=warmed[0], before=before, after=WARM_UP)
