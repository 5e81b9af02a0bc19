"""What a prescriber may never do, and what needs a recorded reason."""

from collections.abc import Iterator
from itertools import pairwise

from core.clinical import vocabulary
from core.clinical.demands import Demand
from core.clinical.screening import Screening
from core.prescription.aerobic_modes import MODES, safe_modes
from core.prescription.draft import MOST_PRACTICES, MOST_WEEKS, NO_AEROBIC, Dose, Draft
from core.prescription.exercise_selection import level_for, usual_practice
from core.prescription.exercises import ExerciseKind, library
from core.prescription.suggestion import Suggestion, longest_review
from core.prescription.target import MINUTE_STEP

# What a page can hold and a week can mean. Clinical limits come from the screening.
RANGES = {
    "weeks": (1, 52),
    "days": (1, 7),
    "minutes": (1, 120),
    "sets": (1, 5),
    "amount": (1, 60),
    "review_weeks": (1, 26),
    "wanted_gain": (5, 25),
    "step_goal": (0, 30_000),
}
LONGEST_WORDS = {"goal": 120, "note": 400, "reason": 400}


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
    for mode in draft.modes:
        if mode not in safe_modes(screening):
            why = why_ruled_out(MODES[mode].demands, screening)
            yield f"{vocabulary.MODES[mode]} is ruled out for this patient. {why}".strip()
    for practice in draft.practices:
        exercise = library()[practice.exercise]
        if why := why_ruled_out(exercise.demands, screening):
            yield f"“{exercise.name}” is ruled out for this patient. {why}"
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
    for part in (draft, *draft.stages, *(set(doses) if draft.modes else ()), *draft.practices):
        for name, value in vars(part).items():
            low, high = RANGES.get(name, (0, LONGEST_WORDS.get(name, 0)))
            if isinstance(value, str) and name in LONGEST_WORDS and len(value) > high:
                yield f"The {name} may have up to {high} characters."
            elif isinstance(value, int) and name in RANGES and not low <= value <= high:
                yield f"{name.replace('_', ' ').capitalize()} must be from {low} to {high}."


def beyond(draft: Draft, suggestion: Suggestion) -> Iterator[str]:
    """Yields a sentence for each way in which a draft asks more than the suggestion did."""
    assert suggestion.draft is not None
    chart, screening = suggestion.chart, suggestion.screening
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
        if practice in suggestion.draft.practices:
            continue
        exercise = library()[practice.exercise]
        normal = usual_practice(exercise, chart, screening)
        more = (
            practice.sets * practice.amount * practice.days
            > normal.sets * normal.amount * normal.days
        )
        if exercise.level > level_for(exercise.kind, chart, screening):
            yield f"“{exercise.name}” is harder than the tests support."
        elif more and exercise.kind is not ExerciseKind.FLEXIBILITY:
            yield f"“{exercise.name}” is above the suggested amount."
