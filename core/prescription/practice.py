"""A few exercises, matched to the patient's tests. Older people do two better than eight."""

from core.clinical import fitness, mobility
from core.clinical.chart import Chart
from core.clinical.limits import Limits
from core.clinical.precautions import strength_first, unsteady
from core.clinical.screening import Screening
from core.prescription.draft import Practice
from core.prescription.exercises import Exercise, Kind, library

# ACSM and WHO: days a week, and the least of each range to begin with.
DAYS = {Kind.STRENGTH: 2, Kind.BALANCE: 3, Kind.FLEXIBILITY: 2}
FRAIL_STRENGTH_DAYS, STANCE_ROUNDS = 3, 3
REPETITIONS, HEART_FAILURE_REPETITIONS, STANCE_SECONDS, STRETCH_SECONDS = 10, 5, 10, 30


def safe_exercises(screening: Screening) -> list[Exercise]:
    return [each for each in library().values() if not each.demands & screening.ruled_out]


def level_for(kind: Kind, chart: Chart, limits: Limits) -> int:
    """From 1 to 3. The top level needs a test that shows it."""
    score = mobility.sppb(chart)
    weak = mobility.poor_balance(chart) if kind is Kind.BALANCE else fitness.weak_legs(chart)
    if weak or strength_first(chart, limits):
        return 1
    if score:
        return 3 if score.total >= mobility.ROBUST_SPPB and not unsteady(chart, limits) else 2
    tested = "tandem_s" in chart.answers
    if kind is not Kind.BALANCE:  # a count with no norm for this age shows nothing
        tested = "chair_stands" in chart.answers and fitness.chair_stand_norm(chart) is not None
    return 1 + tested + (chart.regular and not unsteady(chart, limits))


def usual_practice(exercise: Exercise, chart: Chart, limits: Limits) -> Practice:
    days = DAYS[exercise.kind]
    amount = REPETITIONS
    if exercise.unit == "seconds":
        amount = STRETCH_SECONDS if exercise.kind is Kind.FLEXIBILITY else STANCE_SECONDS
    elif exercise.kind is Kind.STRENGTH and chart.has("heart_failure"):
        amount = HEART_FAILURE_REPETITIONS
    if exercise.kind is Kind.STRENGTH and strength_first(chart, limits):
        days = FRAIL_STRENGTH_DAYS
    stance = exercise.kind is Kind.BALANCE and exercise.unit == "seconds"
    return Practice(exercise.key, STANCE_ROUNDS if stance else 1, amount, days)


def suggested_practices(chart: Chart, screening: Screening, limits: Limits) -> tuple[Practice, ...]:
    second = "trunk" if chart.has("osteoporosis", "vertebral_fracture") else "arms"
    wanted = [(Kind.STRENGTH, "legs"), (Kind.STRENGTH, second), (Kind.BALANCE, None)]
    if unsteady(chart, limits) or chart.has("neuropathy", "dementia"):
        wanted.append((Kind.BALANCE, None))
    wanted.append((Kind.FLEXIBILITY, None))
    left, chosen = safe_exercises(screening), []
    for kind, region in wanted:
        level = level_for(kind, chart, limits)
        fitting = [
            e for e in left if e.kind is kind and e.level <= level and region in (None, e.region)
        ]
        if fitting:
            chosen.append(best := max(fitting, key=lambda each: (each.level, not each.needs_band)))
            left.remove(best)
    return tuple(usual_practice(each, chart, limits) for each in chosen)
