"""Prints each exercise large, with its steps and its stages, and the rules for moving on."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportlab.platypus import Flowable, PageBreak

from core.clinical.demands import Demand
from core.prescription.concerns import PAIN_TO_HOLD, PAIN_TO_PROGRESS, fragile_bones
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_stages import BOTTLE_KG, TIN_KG, weight_words
from core.prescription.exercises import Counted, Equipment, Exercise, ExerciseKind
from core.prescription.timetable import exercise_weekdays
from core.reports import advice, pdf_layout, wording
from core.reports.drawings import ASPECT
from core.reports.handout.sheet import Sheet, move_number
from core.reports.pagination import SLACK, Story
from core.reports.pdf_layout import bullets, heading, text
from core.translation import _, day_name, listed, ngettext

# By the size of the print: the picture's width, which large print enlarges too, and whether the
# amounts go beside it. These put three exercises on a page, or two, or one.
PICTURES = {14: (210, True), 18: (175, True), 22: (205, False)}
LEAST_PICTURE, GAP = 130, 8
STAGES_ACROSS = 6


def first_moves(sheet: Sheet) -> Story:
    """Returns the rules, and then the exercises with which the plan starts."""
    practices = sheet.shown.draft.practices
    if not practices:
        return []
    cards = [_card(sheet, at, each, _rungs(each)[0]) for at, each in enumerate(practices)]
    return [*_how_to(sheet), *_pain_rule(sheet), *cards]


def later_moves(sheet: Sheet) -> Story:
    """Returns the harder rungs, on pages of their own so that no one starts with them."""
    words = _("Start each one in the week shown, and only if the move before it is now easy.")
    above, cards = [heading(_("Harder moves, for later")), text(words)], []
    for at, practice in enumerate(sheet.shown.draft.practices):
        for stages in _rungs(practice)[1:]:
            cards.append(_card(sheet, at, practice, stages, above))
            above = []
    return [PageBreak(), *cards] if cards else []


def amounts_in(sheet: Sheet, week: int) -> list[Flowable]:
    """Returns a line for each exercise, with what one week of the plan asks."""
    lines: list[Flowable] = []
    for at, practice in enumerate(sheet.shown.draft.practices):
        stage = practice.stage_in(week)
        exercise = practice.rung(stage)
        load = _load(sheet, exercise, stage.load) if stage.load else ""
        lead = f"{move_number(at, practice, stage)}. {_(exercise.name)}."
        words = [*_amount(practice, stage), load and _("Use: {load}.").format(load=load)]
        if not practice.days:
            words = [_("Leave this one out until we see you.")]
        lines.append(text(" ".join(filter(None, words)), lead=lead))
    behind = _("If you are still on an earlier step, stay there until it is easy.")
    return [heading(_("Your moves this week")), *lines, text(behind)] if lines else []


def _rungs(practice: PrescribedExercise) -> list[list[ExerciseStage]]:
    return [list(run) for _key, run in groupby(practice.stages, lambda each: each.exercise)]


def _how_to(sheet: Sheet) -> list[Flowable]:
    ruled_out, practices = sheet.screening.ruled_out, sheet.shown.draft.practices
    stages = [(each.rung(stage), stage) for each in practices for stage in each.stages]
    lines = [_("Use a firm chair with no wheels.")]
    if Demand.STANDING in ruled_out:
        lines = [_("Use a firm chair with no wheels, or your wheelchair with the brakes on.")]
    elif Demand.DEEP_HIP_FLEXION in ruled_out:
        lines = [_("Use a high, firm chair with no wheels.")]
    if any(Equipment.COUNTER in exercise.equipment for exercise, _stage in stages):
        lines.append(
            _("Where a move says counter, use a fixed one. A chair or a walking aid can move.")
        )
    lines.append(
        _(
            "In a picture, the dark part of the body is the one that works. A stopwatch means "
            "hold, a hare means fast, and a snail means slow."
        )
    )
    lines.append(_("Keep breathing. Never hold your breath."))
    if any(stage.sets > 1 for _exercise, stage in stages):
        lines.append(_("A set is one go at a move. Rest for up to a minute between sets."))
    if any(e.load is Equipment.ANKLE_WEIGHTS and stage.load for e, stage in stages):
        lines.append(
            _(
                "Strap a leg weight to your ankle, but not on broken or thin skin. Do not walk "
                "in it."
            )
        )
    held = {stage.load for e, stage in stages if e.load is Equipment.HAND_WEIGHTS}
    for load, words in (
        (TIN_KG, _("For a weight of {weight}, you can use a tin of food.")),
        (BOTTLE_KG, _("For a weight of {weight}, you can use a litre bottle of water.")),
    ):
        if load in held:
            lines.append(words.format(weight=weight_words(load, sheet.settings.us_units)))
    if any(each.later for each in practices):
        lines += [
            _("The table by each move says how much to do in each week."),
            _(
                "Move on to the next step when you have done this one well twice in a row, and "
                "could have done more. If not, stay where you are."
            ),
            _("If you miss 2 weeks, go back a step."),
        ]
    return [heading(_("How to do your moves")), *bullets(lines)]


def _pain_rule(sheet: Sheet) -> Story:
    lines = advice.safety_bullets(lambda: _pain_lines(sheet))
    return sheet.together([heading(_("If a move hurts")), *lines])


def _pain_lines(sheet: Sheet) -> list[str]:
    if fragile_bones(sheet.chart):
        lines = [_("Stop the move, and call us.")]
    else:
        numbers = {"low": PAIN_TO_PROGRESS, "next": PAIN_TO_PROGRESS + 1, "high": PAIN_TO_HOLD}
        rules = (
            _("Up to {low} out of 10: carry on."),
            _("From {next} to {high}, and gone by morning: stay at this step."),
            _("Over {high}, or pain or swelling the next day: go back a step, and call us."),
            _("This is for joints and muscles. With chest pain, always stop."),
        )
        lines = [each.format(**numbers) for each in rules]
    return lines


def _card(
    sheet: Sheet,
    place: int,
    practice: PrescribedExercise,
    stages: Sequence[ExerciseStage],
    above: Sequence[Flowable] = (),
) -> list[Flowable]:
    """One rung of an exercise, under whatever is `above`. Its picture shrinks to fit one page."""
    first, exercise = stages[0], practice.rung(stages[0])
    reworded = practice.steps if first.exercise == practice.exercise else ()
    title = f"{move_number(place, practice, first)}. {_(exercise.name)}"
    names = [day_name(each) for each in exercise_weekdays(practice.days)]
    when = _("Every day.") if practice.days == 7 else _("On {days}.").format(days=listed(names))
    if first.week > 1:
        when = _("From week {week}.").format(week=first.week)
    dose = [text(" ".join([when, *_amount(practice, first, len(stages) == 1)]), pdf_layout.STRONG)]
    below = bullets(reworded or map(_, exercise.steps))
    after = next((each for each in practice.stages if each.week > stages[-1].week), None)
    width, beside = PICTURES[int(sheet.size)]
    room = sheet.width - width - GAP
    if lines := _stage_lines(sheet, exercise, stages, after.week - 1 if after else None):
        if beside and (table := _stages_across(sheet, lines, room)):
            dose.append(table)
        else:
            across = _stages_across(sheet, lines, sheet.width)
            below.append(across or sheet.grid(lines, [1] * len(lines[0])))
    if after:
        words = _("From week {week}, change to move {move}, at the back of this plan.")
        below.append(text(words.format(week=after.week, move=move_number(place, practice, after))))
    mark = [sheet.anchor(place)] if first.week == 1 else []
    top = [*above, pdf_layout.rule(), *mark, text(title, pdf_layout.CARD_TITLE)]
    if beside:
        picture = sheet.picture(practice, first, width)
        return [*top, pdf_layout.columns([picture, dose], [width + GAP, room]), *below]
    spare = sheet.height - SLACK - pdf_layout.height_of([*top, *dose, *below], sheet.width)
    width = max(min(width, int(spare * ASPECT)), LEAST_PICTURE)
    return [*top, sheet.picture(practice, first, width), *dose, *below]


def _amount(
    practice: PrescribedExercise, stage: ExerciseStage, whole: bool = True
) -> Iterator[str]:
    """Unless `whole`, the sets and the amount are left to the table of stages."""
    exercise, count = practice.rung(stage), stage.amount
    once = {
        Counted.TIMES: ngettext("Do it {count} time.", "Do it {count} times.", count),
        Counted.SECONDS: ngettext("Hold for {count} second.", "Hold for {count} seconds.", count),
        Counted.STEPS: ngettext("Take {count} step.", "Take {count} steps.", count),
        Counted.BREATHS: ngettext("Take {count} breath.", "Take {count} breaths.", count),
    }
    if whole:
        yield once[exercise.unit].format(count=count)
    if hold := practice.hold_in(stage):
        held = ngettext("Hold each for {count} second.", "Hold each for {count} seconds.", hold)
        yield held.format(count=hold)
    if exercise.each_side:
        sides = {"left": _("Work your left side only."), "right": _("Work your right side only.")}
        yield sides.get(practice.side, _("Do the same on each side."))
    if stage.sets > 1 and exercise.kind is ExerciseKind.PELVIC_FLOOR:
        yield _("Do {count} sets, spread through the day.").format(count=stage.sets)
    elif stage.sets > 1 and whole:
        yield _("Do {count} sets.").format(count=stage.sets)
    if practice.times_a_day > 1:
        yield _("Do all this {count} times a day.").format(count=practice.times_a_day)


def _load(sheet: Sheet, exercise: Exercise, load: float) -> str:
    if not load:
        return _("None")
    if exercise.load is Equipment.BAND:
        return {1: _("Light"), 2: _("Medium"), 3: _("Strong")}[int(load)]
    return weight_words(load, sheet.settings.us_units)


def _stage_lines(
    sheet: Sheet, exercise: Exercise, stages: Sequence[ExerciseStage], last_week: int | None
) -> list[list[str]]:
    """A header and a line for each stage, or nothing if a sentence can say it all. Without a
    `last_week`, the rung lasts as long as the paper does."""
    loaded = any(each.load for each in stages)
    units = {
        Counted.TIMES: _("Times"),
        Counted.SECONDS: _("Seconds"),
        Counted.STEPS: _("Steps"),
        Counted.BREATHS: _("Breaths"),
    }
    ends = [*(each.week - 1 for each in stages[1:]), last_week or len(sheet.shown.weeks)]
    load = _("Band") if exercise.load is Equipment.BAND else _("Weight")
    lines = [[_("Weeks"), units[exercise.unit], _("Sets"), load]]
    for each, end in zip(stages, ends, strict=True):
        weeks = wording.number_range(each.week, end)
        lines.append([weeks, str(each.amount), str(each.sets), _load(sheet, exercise, each.load)])
    return [line if loaded else line[:-1] for line in lines] if len(stages) > 1 or loaded else []


def _stages_across(sheet: Sheet, lines: list[list[str]], width: float) -> Flowable | None:
    """The table with a column for each stage, if it fits in this width."""
    across = [list(each) for each in zip(*lines, strict=True)]
    # A weight and its unit stay on one line.
    whole = [[cell.replace(" ", "\xa0") for cell in line] for line in across]
    if len(lines) - 1 > STAGES_ACROSS or pdf_layout.least_width(whole) > width:
        return None
    return sheet.grid(whole, [1] * len(lines), width)
