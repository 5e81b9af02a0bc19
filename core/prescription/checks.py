"""What a prescriber may never do, and what needs a recorded reason."""

from collections.abc import Iterator
from itertools import islice, pairwise

from core.clinical import vocabulary
from core.clinical.demands import Demand
from core.clinical.screening import Screening
from core.prescription.aerobic_modes import MODES, safe_modes
from core.prescription.draft import (
    MOST_PRACTICES,
    MOST_WEEKS,
    NO_AEROBIC,
    Dose,
    Draft,
    PrescribedExercise,
)
from core.prescription.exercise_stages import BANDS, amounts, loads
from core.prescription.exercises import Equipment, ExerciseKind
from core.prescription.suggestion import Suggestion, longest_review
from core.prescription.target import MINUTE_STEP
from core.prescription.time_limits import breaches

# What a page can hold and a week can mean. Clinical limits come from the screening.
RANGES = {
    "weeks": (1, 52),
    "days": (1, 7),
    "minutes": (1, 180),
    "sets": (1, 5),
    "amount": (1, 60),
    "week": (1, 52),
    "load": (0, 40),
    "hold": (0, 60),
    "times_a_day": (1, 6),
    "review_weeks": (1, 26),
    "wanted_gain": (5, 25),
    "step_goal": (0, 30_000),
}
LONGEST_WORDS = {"goal": 120, "note": 400, "reason": 400}
MOST_STEPS, LONGEST_STEP = 6, 160


def unsafe(draft: Draft, screening: Screening) -> Iterator[str]:
    """Yields each breach of the screening's limits. No reason allows one."""
    doses = draft.weekly()
    hardest = max((dose.intensity for dose in doses), default=screening.ceiling)
    if hardest > screening.ceiling:
        yield (
            f"{hardest.label.capitalize()} exercise is above the ceiling, which is "
            f"{screening.ceiling.label}."
        )
    longest = screening.longest_session
    if longest and any(dose.minutes > longest for dose in doses):
        yield f"A session may last {longest} minutes at most."
    for breach in breaches(draft, screening.totals):
        yield f"{breach} Ask for less, or press Suggest again."
    for mode in draft.modes:
        if mode not in safe_modes(screening):
            why = why_ruled_out(MODES[mode].demands, screening)
            yield f"{vocabulary.MODES[mode]} is ruled out for this patient. {why}".strip()
    for practice in draft.practices:
        for stage in practice.stages:
            if why := why_ruled_out(practice.demands_in(stage), screening):
                loaded = not why_ruled_out(practice.rung(stage).demands, screening)
                what = f"{'A load on ' if loaded else ''}“{practice.rung(stage).name}”"
                yield f"{what} is ruled out for this patient. {why}"
                break
    off_feet = screening.ruled_out & {Demand.WEIGHT_BEARING, Demand.WALKING, Demand.AEROBIC}
    if draft.step_goal and (off_feet or screening.interim):
        yield "A step goal is ruled out for this patient."
    review = longest_review(screening)
    if review and min(draft.review_weeks, len(doses)) > review:
        yield f"At high risk of falls, the review is within {review} weeks."


def why_ruled_out(demands: frozenset[Demand], screening: Screening) -> str:
    """Returns the first precaution that bars one of these demands. It is empty if none does."""
    barring = (each for each in screening.precautions if each.rules_out & demands)
    return next((each.for_clinician for each in barring), "")


def malformed(draft: Draft) -> Iterator[str]:
    """Yields a sentence for each value in a draft that is missing or out of range."""
    doses = draft.weekly()
    if not 0 < len(doses) <= MOST_WEEKS:
        yield f"A plan lasts from 1 to {MOST_WEEKS} weeks."
    elif not draft.modes and set(doses) == {NO_AEROBIC}:
        if not draft.practices:
            yield "A plan needs an aerobic part, or at least one exercise."
    elif not any(
        MODES[mode].from_intensity <= min(d.intensity for d in doses) for mode in draft.modes
    ):
        yield "Choose a kind of aerobic exercise that suits the easiest week."
    keys = [practice.exercise for practice in draft.practices]
    if len(set(keys)) < len(keys) or len(keys) > MOST_PRACTICES:
        yield f"List up to {MOST_PRACTICES} exercises, each of them once."
    for practice in draft.practices:
        yield from _malformed_exercise(practice)
    later = (stage for each in draft.practices for stage in each.later)
    parts = (*draft.stages, *(set(doses) if draft.modes else ()), *draft.practices, *later)
    for part in (draft, *parts):
        for name, value in vars(part).items():
            low, high = RANGES.get(name, (0, LONGEST_WORDS.get(name, 0)))
            if isinstance(value, str) and name in LONGEST_WORDS and len(value) > high:
                yield f"The {name} may have up to {high} characters."
            elif isinstance(value, int | float) and name in RANGES and not low <= value <= high:
                yield f"{name.replace('_', ' ').capitalize()} must be from {low} to {high}."


def _malformed_exercise(practice: PrescribedExercise) -> Iterator[str]:
    name = f"“{practice.rung().name}”"
    if len(practice.steps) > MOST_STEPS or any(len(each) > LONGEST_STEP for each in practice.steps):
        yield f"{name} may have up to {MOST_STEPS} steps, each of up to {LONGEST_STEP} characters."
    if any(old.week >= new.week for old, new in pairwise(practice.stages)):
        yield f"Each stage of {name} must start in a later week than the one before."
    for stage in practice.stages:
        exercise = practice.rung(stage)
        if stage.load and exercise.load is None:
            yield f"“{exercise.name}” takes no load."
        elif stage.load and exercise.load is Equipment.BAND and stage.load not in BANDS:
            yield f"The band for “{exercise.name}” is light, medium or strong."


def beyond(draft: Draft, suggestion: Suggestion) -> Iterator[str]:
    """Yields a sentence for each way in which a draft asks more than the suggestion did."""
    assert suggestion.draft is not None
    suggested = [suggestion.draft, *filter(None, [suggestion.afresh])]
    doses, courses = draft.weekly(), [each.weekly() for each in suggested]
    for week, dose in enumerate(doses, 1):
        usual = [course[min(week, len(course)) - 1] for course in courses]
        if all(map(dose.exceeds, usual)):
            yield f"Week {week} is above the suggested {usual[0]}."
            break
    agreed: set[tuple[Dose, Dose]] = set(
        pairwise(suggestion.signed.weekly() if suggestion.signed else ())
    )
    for week, (old, new) in enumerate(pairwise(doses), 2):
        rises = (
            new.days - old.days,
            -(-(new.minutes - old.minutes) // MINUTE_STEP),
            new.intensity - old.intensity,
        )
        if sum(max(rise, 0) for rise in rises) > 1 and (old, new) not in agreed:
            yield f"Week {week} rises by more than one step."
            break
    if (draft.step_goal or 0) > max(each.step_goal or 0 for each in suggested):
        yield "The step goal is above the suggestion."
    for practice in draft.practices:
        yield from islice(_exercise_beyond(practice, suggestion), 1)


def _exercise_beyond(practice: PrescribedExercise, suggestion: Suggestion) -> Iterator[str]:
    ability, drafts = suggestion.ability, filter(None, [suggestion.draft, suggestion.afresh])
    offered = [p for each in drafts for p in each.practices]
    agreed = [stage for each in offered for stage in each.stages]
    for stage in practice.stages:
        exercise, first = practice.rung(stage), stage.week == 1
        name, level = f"“{exercise.name}”", ability.level(exercise.kind)
        same = [e for e in agreed if e.exercise == stage.exercise and (e.week == 1 or not first)]
        reached = level if first else max(level, practice.rung().level) + 1
        if exercise.level > reached and not same:
            yield f"{name} is harder than the tests support."
        if exercise.kind not in (ExerciseKind.STRENGTH, ExerciseKind.BALANCE):
            continue
        sets, amount = amounts(exercise, ability)[-1]
        most = max([(sets + (not first)) * amount, *(each.sets * each.amount for each in same)])
        times = max([1, *(p.times_a_day for p in offered if p.exercise == practice.exercise)])
        if stage.sets * stage.amount * practice.times_a_day > most * times:
            yield f"{name} is above the usual amount."
        shown = ability.shown(exercise) if first else None
        if shown and stage.amount > max([shown, *(each.amount for each in same)]):
            yield f"{name} asks for more than the {shown} that the test showed."
        usual = 2 * max(loads(exercise, ability)[0], ability.limits.ankle_weight_kg)
        if first and stage.load > max([usual, *(each.load for each in same)]):
            yield f"{name} starts with a heavier load than is suggested."
