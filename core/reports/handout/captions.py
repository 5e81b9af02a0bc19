"""Words each exercise's first amount in brief, to go under its small picture on page 1."""

from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_stages import weight_words
from core.prescription.exercises import Counted, Equipment, ExerciseKind
from core.reports import wording
from core.reports.handout.sheet import Sheet
from core.translation import _


def first_amount(sheet: Sheet, practice: PrescribedExercise) -> list[str]:
    """Returns a short line for the sets and amount, and for each thing that qualifies them."""
    stage = practice.stages[0]
    exercise = practice.rung(stage)
    amount = str(stage.amount)
    if exercise.unit is Counted.SECONDS:
        amount = _("{count} s").format(count=amount)
    lines = [f"{stage.sets} × {amount}"]
    if exercise.unit is Counted.STEPS:
        lines.append(_("steps"))
    elif exercise.unit is Counted.BREATHS:
        lines.append(_("breaths"))
    if hold := practice.hold_in(stage):
        lines.append(_("hold {count} s").format(count=hold))
    if exercise.each_side:
        sides = {"left": _("left only"), "right": _("right only")}
        lines.append(sides.get(practice.side, _("each side")))
    if stage.load and exercise.load is Equipment.BAND:
        lines.append(_("with band"))
    elif stage.load:
        lines.append(weight_words(stage.load, sheet.settings.us_units))
    if stage.sets > 1 and exercise.kind is ExerciseKind.PELVIC_FLOOR:
        lines.append(_("through the day"))
    if practice.times_a_day > 1:
        lines.append(_("{count} times a day").format(count=practice.times_a_day))
    return lines


def key_to_amounts(sheet: Sheet) -> str:
    """Returns how to read the amounts, and the weeks for which all of them hold."""
    practices = [each for each in sheet.shown.draft.practices if each.days]
    example = practices[0].stages[0]
    example = next((each.stages[0] for each in practices if each.stages[0].sets > 1), example)
    words = _("{sets} × {count} means 1 set of {count}.")
    if example.sets > 1:
        words = _("{sets} × {count} means {sets} sets of {count}.")
    lines = [words.format(sets=example.sets, count=example.amount)]
    if any(
        each.rung().unit is Counted.SECONDS or each.hold_in(each.stages[0]) for each in practices
    ):
        lines.append(_("The s means seconds."))
    if changes := [each.stages[1].week for each in practices if each.later]:
        words = (
            _("These amounts are for week {weeks}.")
            if min(changes) == 2
            else _("These amounts are for weeks {weeks}.")
        )
        lines.append(words.format(weeks=wording.number_range(1, min(changes) - 1)))
        lines.append(_("Later weeks are on each move's page."))
    return " ".join(lines)
