"""The screening's decision and, if it allows a plan, the one that StrideRx suggests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from core.clinical import sources, zones
from core.clinical.chart import Chart
from core.clinical.conditions import known_diseases
from core.clinical.demands import Demand
from core.clinical.falls import HIGH_RISK_REVIEW_WEEKS, Tier
from core.clinical.fields import FIELDS
from core.clinical.holds import OWN_FLOORS
from core.clinical.limits import Limits
from core.clinical.precaution import Need
from core.clinical.screening import Screening, screen
from core.clinical.sources import Reason
from core.clinical.step_counts import undercounted
from core.formatting import long_date
from core.lifelog.averages import LEAST_VALID_DAYS, average
from core.lifelog.days import Day
from core.models.trained import TrainedModel
from core.prescription.ability import Ability
from core.prescription.aerobic_modes import suggested_modes
from core.prescription.diary_credit import Credit
from core.prescription.dose import MODERATE_FROM_MINUTES, REHABILITATION, progression, starting_dose
from core.prescription.draft import (
    MOST_WEEKS,
    NO_AEROBIC,
    USUAL_GAIN,
    Dose,
    Draft,
    ExerciseStage,
    Stage,
)
from core.prescription.exercise_selection import suggested_practices
from core.prescription.programmes import programme_for
from core.prescription.target import GUIDELINE, SHORTEST_PLAN, aim
from core.prescription.time_limits import within_limits

STEP_GAIN, STEP_TARGET = 2000, 7000  # ACSM: add about 2,000 a day on the way to 7,000
_SLOW_TO_MODERATE = {Need.GENTLE_START, Need.STRENGTH_FIRST}
CONFIRMED_ON_THE_DAY = ("resting_hr", "systolic", "diastolic", "symptoms", "contraindications")


@dataclass(frozen=True)
class Reached:
    """How far a signed plan has gone."""

    week: int = 1
    stages: Mapping[int, ExerciseStage] = field(default_factory=dict)  # by place, if followed up


@dataclass(frozen=True)
class Suggestion:
    chart: Chart
    limits: Limits
    screening: Screening
    cautions: tuple[Reason, ...]
    draft: Draft | None = None  # only if the screening allows a plan
    basis: tuple[str, ...] = ()
    model_version: str | None = None
    # Where the draft carries a signed plan on: that plan, and what would be suggested without it.
    signed: Draft | None = None
    afresh: Draft | None = None
    reached: Reached | None = None

    @cached_property
    def ability(self) -> Ability:
        return Ability(self.chart, self.screening, self.limits)


def screened(chart: Chart, limits: Limits) -> Suggestion:
    """Returns the screening and its cautions, with no plan yet."""
    screening = screen(chart, limits)
    return Suggestion(chart, limits, screening, tuple(_cautions(chart, screening)))


def suggest(
    chart: Chart,
    recent_days: list[Day],
    limits: Limits,
    dose_model: TrainedModel,
    wanted_gain: int = USUAL_GAIN,
    carried_on: tuple[Dose, str] | None = None,
    diary: Sequence[Credit] = (),
) -> Suggestion:
    """Screens the patient and, if that allows a plan, suggests one. `carried_on` is the dose that
    the last plan's follow-up leads to, and why. `diary` has the recent entries."""
    unplanned = screened(chart, limits)
    screening, cautions = unplanned.screening, unplanned.cautions
    if not screening.allows_a_plan:
        return unplanned
    if recent_days and (missed := undercounted(chart)):
        cautions += (missed,)

    start, basis = carried_on or starting_dose(chart, screening, recent_days, diary)
    start, goal = start.within(screening), aim(chart, screening, wanted_gain, dose_model)
    modes = suggested_modes(chart, screening, start.intensity)
    stages = _steps(start, goal.dose, chart, screening, limits)
    walking_waits = Need.STRENGTH_FIRST in screening.needs and not screening.needs & REHABILITATION
    if walking_waits and not carried_on:
        stages[0] = replace(stages[0], weeks=2 * limits.weeks_per_step)
    bases: tuple[str, ...] = basis, goal.basis
    if not modes:
        stages = [Stage(SHORTEST_PLAN, NO_AEROBIC)]
        bases = ("There is no aerobic part, since the limits leave no safe kind.",)
    weeks = max(sum(stage.weeks for stage in stages), goal.weeks if modes else 0)
    review = min(limits.review_weeks, longest_review(screening) or limits.review_weeks)
    if screening.interim:
        weeks = review = limits.interim_weeks
        bases = ("The interim plan is gentle, and ends whether or not the clearance has come.",)
    ability = Ability(chart, screening, limits)
    bases += (f"The exercises are from the programme “{programme_for(ability).name}”.",)
    draft = Draft(
        _lasting(stages, weeks),
        modes,
        suggested_practices(ability),
        _step_goal(recent_days) if may_have_step_goal(chart, screening, modes) else None,
        review,
        wanted_gain,
        carer_page=Need.CARER in screening.needs,
    )
    if (fitted := within_limits(draft, screening.totals)) != draft:
        cut = f"The plan is cut to the limit of {' and '.join(screening.totals.in_words())}."
        draft, bases = fitted, (cut, *bases)
    version = goal.model_version if modes else None
    return Suggestion(chart, limits, screening, cautions, draft, bases, version)


def stages_towards(
    start: Dose, target: Dose, weeks: int, chart: Chart, screening: Screening, limits: Limits
) -> tuple[Stage, ...]:
    """Returns stages that build from the start to a target, and last at least this many weeks."""
    stages = _steps(start, target, chart, screening, limits)
    return _lasting(stages, min(max(sum(stage.weeks for stage in stages), weeks), MOST_WEEKS))


def _steps(
    start: Dose, target: Dose, chart: Chart, screening: Screening, limits: Limits
) -> list[Stage]:
    slowly = known_diseases(chart.conditions) or screening.needs & _SLOW_TO_MODERATE
    doses = progression(start, target, GUIDELINE.minutes if slowly else MODERATE_FROM_MINUTES)
    return [Stage(limits.weeks_per_step, dose) for dose in doses]


def _lasting(stages: list[Stage], weeks: int) -> tuple[Stage, ...]:
    """The stages cut short, or with the last one drawn out, to fill exactly this many weeks."""
    fitted = []
    for stage in stages:
        if length := weeks if stage is stages[-1] else min(stage.weeks, weeks):
            fitted.append(replace(stage, weeks=length))
            weeks -= length
    return tuple(fitted)


def longest_review(screening: Screening) -> int | None:
    """Returns the most weeks until a review, where the risk of falls sets a limit."""
    return HIGH_RISK_REVIEW_WEEKS if screening.falls.tier is Tier.HIGH else None


def steps_are_reliable(chart: Chart, screening: Screening) -> bool:
    """Returns whether a wearable's step count can follow changes in this patient's activity."""
    on_foot = screening.ruled_out.isdisjoint({Demand.WEIGHT_BEARING, Demand.WALKING})
    return on_foot and not chart.uses_aid


def may_have_step_goal(chart: Chart, screening: Screening, modes: tuple[str, ...]) -> bool:
    """Returns whether a plan with these kinds of exercise may set a step goal."""
    held_back = screening.needs & {Need.STRENGTH_FIRST, Need.GENTLE_START, Need.SEATED_AEROBIC}
    short = (screening.longest_session or GUIDELINE.minutes) < GUIDELINE.minutes
    counted = steps_are_reliable(chart, screening) and not undercounted(chart)
    return bool(modes) and counted and not (held_back or short or any(screening.totals))


def _step_goal(days: list[Day]) -> int | None:
    steps = average(days, "steps", LEAST_VALID_DAYS)
    if steps is None:
        return None
    return int(max(steps.value, min(steps.value + STEP_GAIN, STEP_TARGET)) // 100 * 100)


def _cautions(chart: Chart, screening: Screening) -> Iterator[Reason]:
    if screening.allows_a_plan and (terms := chart.answers.get("clearance_limits")):
        yield Reason(f"Check the plan against the doctor's limits: {terms}", "The clearance")
    yield from (each.reason for each in screening.precautions if not each.quiet)
    for name, least in OWN_FLOORS.values():
        if (chart.number(name) or least) < least:
            field = FIELDS[name]
            text = f"{field.label} is taken as {field.describe(least)}, the lowest allowed."
            yield Reason(text, sources.CONVENTION)
    if screening.questions:
        asked = "; ".join(FIELDS[name].label for name in screening.questions)
        text = f"Not yet answered, so read with care. Ask before signing: {asked}."
        yield Reason(text, sources.CONVENTION)
    if screening.allows_a_plan:
        yield from filter(None, [zones.why_no_zone(chart), _stale(chart)])


def _stale(chart: Chart) -> Reason | None:
    oldest = min(chart.dates[field] for field in CONFIRMED_ON_THE_DAY)
    if oldest >= chart.as_of:
        return None
    text = f"Resting values or symptoms date from {long_date(oldest)}. Check them again first."
    return Reason(text, sources.CONVENTION)
