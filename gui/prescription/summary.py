"""Says why the screening decided as it did, and what the suggested plan holds."""

from PySide6.QtWidgets import QWidget

from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.sources import Reason
from core.formatting import counted
from core.models.dose import gain
from core.prescription.ability import Ability
from core.prescription.draft import Draft, ExerciseStage, PrescribedExercise
from core.prescription.editing import load_name
from core.prescription.energy import weekly_kcal
from core.prescription.exercise_minutes import strength_and_balance
from core.prescription.exercise_selection import DAILY, minutes_wanted
from core.prescription.exercise_stages import BUILD_WEEKS
from core.prescription.exercises import Equipment
from core.prescription.next_plan import changes
from core.prescription.plan import Plan
from core.prescription.suggestion import Suggestion
from core.prescription.timetable import every_day, longest_part, minutes_allowed
from gui.widgets.controls import label
from gui.widgets.disclosure import disclosure
from gui.widgets.layouts import Part, card, column, row


def _cited(title: str, reasons: tuple[Reason, ...]) -> QWidget:
    sources = [label(each.source, "small") for each in reasons]
    lines = (column(label(e.text), s, spacing=0) for e, s in zip(reasons, sources, strict=True))
    top = row(label(title, "heading", wrap=False), None, disclosure("sources", *sources))
    return card(top, *lines, spacing=8)


def screening_cards(suggestion: Suggestion) -> list[Part]:
    """Returns cards with the screening's reasons and any cautions. Sources show on request."""
    cautions = [_cited("Cautions", suggestion.cautions)] if suggestion.cautions else []
    return [_cited("Why", suggestion.screening.reasons), *cautions]


def describe_changes(suggestion: Suggestion, draft: Draft) -> str:
    """Says how the draft differs from the signed plan that it carries on, if there is one."""
    if suggestion.signed is None or suggestion.afresh is None:
        return ""
    found = changes(suggestion.signed, draft, suggestion.screening, suggestion.reached)
    lines = list(found) or ["Nothing."]
    if (aim := suggestion.afresh.weekly()[-1]).exceeds(draft.weekly()[-1]):
        lines.append(f"“Suggest again”, under Edit, would build to {aim}.")
    return "\n".join(lines)


def describe_course(plan: Plan) -> str:
    """Says how a plan's aerobic part builds up, and how many exercises go with it."""
    if not plan.draft.modes:
        return f"Exercises alone, with no aerobic part, over {len(plan.weeks)} weeks."
    first, last = plan.weeks[0].dose, plan.weeks[-1].dose
    doses = f"from {first} to {last}" if first != last else str(first)
    exercises = counted(len(plan.draft.practices), "exercise")
    parts = f"{exercises}. Aerobic part" if plan.draft.practices else "Aerobic part alone"
    return (
        f"{parts}: {doses}, over {len(plan.weeks)} weeks. "
        f"The ceiling is {plan.ceiling.intensity.label}."
    )


def describe_paper(plan: Plan, suggestion: Suggestion) -> str:
    """Says which weeks the handout leaves out, and how it keeps a limit on minutes."""
    lines = []
    if plan.printed_weeks:
        lines.append(
            f"The handout stops at the review, after week {plan.printed_weeks}. To print every "
            "week, tick “Print the weeks after the review too” under Edit."
        )
    if limit := longest_part(plan, suggestion.chart, suggestion.screening):
        longest = max(day.minutes for day in every_day(plan))
        lines.append(
            f"The limit is {limit} minutes at a time, and the plan's longest day takes {longest} "
            f"before any warm-up. The handout says to do a longer day in parts of {limit} minutes "
            "at most, with a long rest between."
        )
    return "\n".join(lines)


def plan_card(course: QWidget, method: QWidget, suggestion: Suggestion) -> QWidget:
    """Returns a card with the plan's course. How it was worked out shows on request."""
    hidden = [method, *(label(each, "muted") for each in suggestion.basis)]
    top = row(label("Plan", "heading", wrap=False), None, disclosure("the working", *hidden))
    return card(top, course, *hidden)


def describe_method(plan: Plan, chart: Chart) -> str:
    """Says what gains in VO2max and strength to expect of a plan, and how much energy it uses."""
    lines = _fitness_gain(plan), _strength_gain(plan, chart), weekly_energy(plan, chart)
    return "\n".join(filter(None, lines))


def _fitness_gain(plan: Plan) -> str:
    if not plan.draft.modes:
        return ""
    if expected := plan.expected_gain():
        return (
            f"In trials, groups at such a dose gained about {expected[0]:.0f}–{expected[1]:.0f}% "
            "in VO2max. Individuals vary more."
        )
    return "No gain in VO2max is estimated: the trials do not cover this patient or dose."


def _strength_gain(plan: Plan, chart: Chart) -> str:
    if not plan.has_strength_training or (chart.age or 0) < gain.STRENGTH_FROM_AGE:
        return ""
    low, median, high = gain.STRENGTH_QUARTILES
    return (
        f"In {gain.STRENGTH_TRIALS} trials of strength training at ages {gain.STRENGTH_FROM_AGE} "
        f"and over, strength typically rose by {median}%, net of controls. Half the groups gained "
        f"{low}–{high}%. Nearly all were healthy, and they typically trained for "
        f"{gain.STRENGTH_WEEKS} weeks at {gain.STRENGTH_LOAD}% of their heaviest lift, so lighter "
        f"work at home may give less. Source: {gain.STRENGTH_CREDIT}."
    )


def weekly_energy(plan: Plan, chart: Chart) -> str:
    """Says how much energy a plan's aerobic exercise uses in its first and last weeks."""
    if not plan.draft.modes:
        return ""
    weeks = weekly_kcal(plan, chart)
    first, last = weeks[0], weeks[-1]
    if first is None or last is None:
        return "Weekly energy is estimated only for an adult with a recorded weight."
    amounts = " to ".join(dict.fromkeys(f"{round(kcal, -1):,}" for kcal in (first, last)))
    return f"Aerobic exercise uses about {amounts} kcal a week, by METs for this age and weight."


def _amount(practice: PrescribedExercise, stage: ExerciseStage, us_units: bool) -> str:
    exercise = practice.rung(stage)
    load = f", {load_name(exercise, stage.load, us_units).lower()}" if stage.load else ""
    return f"{stage.sets} × {stage.amount} {exercise.unit}{load}"


def describe_start(practice: PrescribedExercise, us_units: bool) -> str:
    """Says how much of an exercise is done in week 1, and how often."""
    start = practice.stages[0]
    parts = (
        _amount(practice, start, us_units),
        f"hold {hold} s" if (hold := practice.hold_in(start)) else "",
        f"{practice.side} side" if practice.side and practice.rung().each_side else "",
        f"{practice.times_a_day} times a day" if practice.times_a_day > 1 else "",
        "daily" if practice.days == DAILY else counted(practice.days, "day"),
    )
    return " · ".join(filter(None, parts))


def describe_progress(practice: PrescribedExercise, us_units: bool) -> str:
    """Says what an exercise builds to."""
    if not practice.later:
        return "Stays the same"
    last = practice.later[-1]
    same = last.exercise == practice.exercise
    reached = _amount(practice, last, us_units) if same else practice.rung(last).name
    return f"By week {last.week}: {reached}"


def describe_lack(equipment: list[Equipment]) -> str:
    """Says what an exercise needs that the patient is not known to have. Empty if nothing."""
    lacking = " and ".join(each.label for each in equipment)
    return f"Not known to be at home: {lacking}." if lacking else ""


def describe_home(chart: Chart) -> str:
    """Says what equipment the patient has, and what they want to do."""

    def answer(name: str) -> str:
        names = (words for key, words in FIELDS[name].options.items() if key in chart.items(name))
        return ", ".join(names).lower() or ("none" if name in chart.answers else "not asked")

    return f"Equipment: {answer('equipment')}. Goals: {answer('goals')}."


def describe_minutes(draft: Draft, ability: Ability) -> tuple[str, str]:
    """Says how the weekly minutes of strength and balance build up. The tone comes second."""
    week, wanted = min(BUILD_WEEKS, len(draft.weekly())), minutes_wanted(ability)
    first, last = (strength_and_balance(draft.practices, each) for each in (1, week))
    short = f", which is under the {wanted} wanted against falls" if last < wanted else ""
    text = (
        f"Strength and balance alone: {first} minutes in week 1, {last} in week {week}{short}. "
        "With all moves and getting ready, the handout's days add up to "
        f"{minutes_allowed(draft.practices, 1)} minutes a week at first."
    )
    return text, "caution" if short else "good" if wanted else "plain"


def describe_news(old: Draft, suggestion: Suggestion) -> str:
    """Says how today's suggestion differs from the one that a draft was made from."""
    assert suggestion.draft is not None
    lines = "\n".join(changes(old, suggestion.draft, suggestion.screening))
    return lines or "Its later stages or other details have changed."


def first_lines(text: str, most: int = 3) -> str:
    """Returns the start of a list of problems, and says how many more there are."""
    lines = text.splitlines()
    more = [f"And {len(lines) - most} more."] if len(lines) > most else []
    return "\n".join([*lines[:most], *more])
