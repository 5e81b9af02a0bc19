"""A few exercises, matched to the patient's tests. Older people do two better than eight."""

from collections.abc import Callable, Collection, Iterator

from core.clinical import fitness, mobility
from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.falls import needs_support
from core.clinical.precaution import Need
from core.clinical.screening import Screening
from core.prescription.draft import Draft, PrescribedExercise
from core.prescription.exercises import Exercise, ExerciseKind, Position, library

# ACSM and WHO: days a week, and the least of each range to begin with.
DAYS = {ExerciseKind.STRENGTH: 2, ExerciseKind.BALANCE: 3, ExerciseKind.FLEXIBILITY: 2}
MORE_STRENGTH_DAYS, STANCE_ROUNDS = 3, 3
REPETITIONS, FEW_REPETITIONS, STANCE_SECONDS, STRETCH_SECONDS = 10, 5, 10, 30
PELVIC_FLOOR = PrescribedExercise(
    "pelvic_floor", sets=3, amount=8, days=7
)  # NICE: three times a day

Wanted = tuple[ExerciseKind, Callable[[Exercise], object]]


def safe_exercises(screening: Screening) -> list[Exercise]:
    """Returns the exercises that the screening allows."""
    return [each for each in library().values() if not each.demands & screening.ruled_out]


def exercise_days(draft: Draft) -> int:
    """Returns the days a week that have exercises, apart from the daily pelvic floor work."""
    days = [each.days for each in draft.practices if each.exercise != PELVIC_FLOOR.exercise]
    return max(days or [each.days for each in draft.practices], default=0)


def level_for(kind: ExerciseKind, chart: Chart, screening: Screening) -> int:
    """Returns the level of exercise that suits the patient, from 1 to 3. The top level needs a test
    that shows it."""
    score, steady = mobility.sppb(chart), not needs_support(chart, screening.falls)
    weak = (
        mobility.poor_balance(chart) if kind is ExerciseKind.BALANCE else fitness.weak_legs(chart)
    )
    if weak or screening.needs & {Need.STRENGTH_FIRST, Need.GENTLE_START}:
        return 1
    if score:
        return 3 if score.total >= mobility.ROBUST_SPPB and steady else 2
    tested = "tandem_s" in chart.answers
    if kind is not ExerciseKind.BALANCE:  # a count with no norm for this age shows nothing
        tested = "chair_stands" in chart.answers and fitness.chair_stand_norm(chart) is not None
    return 1 + (tested or screening.falls.lone_accident) + (chart.regular and steady)


def usual_practice(exercise: Exercise, chart: Chart, screening: Screening) -> PrescribedExercise:
    """Returns an exercise with its usual sets, amount and days for this patient."""
    if exercise.key == PELVIC_FLOOR.exercise:
        return PELVIC_FLOOR
    days, amount, needs = DAYS[exercise.kind], REPETITIONS, screening.needs
    if exercise.unit == "seconds":
        amount = STRETCH_SECONDS if exercise.kind is ExerciseKind.FLEXIBILITY else STANCE_SECONDS
    elif exercise.kind is ExerciseKind.STRENGTH and Need.FEW_REPETITIONS in needs:
        amount = FEW_REPETITIONS
    elif Demand.CHAIR_RISE in exercise.demands and level_for(exercise.kind, chart, screening) == 1:
        # Otago's first level is five, and no one is asked for more than their test showed.
        slow = needs & {Need.STRENGTH_FIRST, Need.GENTLE_START} or fitness.weak_legs(chart)
        amount = FEW_REPETITIONS if slow else REPETITIONS
        amount = min(amount, int(chart.number("chair_stands") or amount))
    if exercise.kind is ExerciseKind.STRENGTH and needs & {
        Need.MORE_STRENGTH,
        Need.FALLS_PROGRAMME,
    }:
        days = MORE_STRENGTH_DAYS
    stance = exercise.kind is ExerciseKind.BALANCE and exercise.unit == "seconds"
    return PrescribedExercise(exercise.key, STANCE_ROUNDS if stance else 1, amount, days)


def suggested_practices(
    chart: Chart, screening: Screening, without: Collection[str] = ()
) -> tuple[PrescribedExercise, ...]:
    """Chooses the patient's exercises. `without` are exercises that a prescriber took out of this
    patient's plans."""
    left = [each for each in safe_exercises(screening) if each.key not in without]
    chosen: list[Exercise] = []
    for kind, suits in _wanted(screening):
        level = level_for(kind, chart, screening)
        fitting = [
            each
            for each in left
            if each.kind is kind
            and each.level <= level
            and each not in chosen
            and not any(Demand.CHAIR_RISE in each.demands & other.demands for other in chosen)
        ]
        # Where a limit bars what was wanted, something else of its kind takes the place.
        others = [each for each in fitting if each.region != "pelvic_floor"]
        if found := list(filter(suits, fitting)) or others:
            chosen.append(max(found, key=_preference))
    return tuple(usual_practice(each, chart, screening) for each in chosen)


def _preference(exercise: Exercise) -> tuple[bool, int, bool]:
    challenges = exercise.kind is ExerciseKind.BALANCE and exercise.position is not Position.SEATED
    return challenges, exercise.level, not exercise.needs_band


def _wanted(screening: Screening) -> Iterator[Wanted]:
    """What each place in the programme should hold."""

    def of(*regions: str) -> Callable[[Exercise], bool]:
        return lambda each: each.region in regions

    def named(key: str) -> Callable[[Exercise], bool]:
        return lambda each: each is library()[key]

    needs, anything = screening.needs, of("legs", "arms", "trunk")
    seated = not screening.ruled_out.isdisjoint({Demand.STANDING, Demand.WEIGHT_BEARING})
    few = screening.interim or Need.FEW_EXERCISES in needs
    yield ExerciseKind.STRENGTH, of("legs")
    if needs & {Need.MORE_STRENGTH, Need.FALLS_PROGRAMME} and not few:
        yield ExerciseKind.STRENGTH, of("legs")
    if Need.BACK_STRENGTH in needs:
        yield ExerciseKind.STRENGTH, of("trunk")
    elif seated:  # the shoulders of someone who sits all day need pulling more than pressing
        yield ExerciseKind.STRENGTH, named("band_pull_apart")
    elif not few:
        yield ExerciseKind.STRENGTH, of("arms")
    if Need.PELVIC_FLOOR in needs:
        yield ExerciseKind.STRENGTH, named("pelvic_floor")
    yield ExerciseKind.BALANCE, named("big_steps") if Need.BIG_STEPS in needs else anything
    if needs & {Need.BALANCE, Need.FALLS_PROGRAMME} or screening.interim:
        yield ExerciseKind.BALANCE, anything
    if Need.FALLS_PROGRAMME in needs and not (few or seated):
        yield ExerciseKind.BALANCE, anything
    if Need.ANKLE_PUMPS in needs:
        yield ExerciseKind.FLEXIBILITY, named("ankle_pump")
    elif not few:
        yield ExerciseKind.FLEXIBILITY, anything
