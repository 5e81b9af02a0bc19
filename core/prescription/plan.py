"""A draft with this patient's targets filled in. Only a safe draft can become one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean

from core.clinical import zones
from core.clinical.chart import Chart
from core.clinical.conditions import conditions, known_diseases
from core.clinical.intensity import BANDS, VIGOROUS_TRAINING, Intensity
from core.clinical.medicines import Effect, classes
from core.clinical.rough_dates import as_known
from core.clinical.screening import Screening
from core.clinical.zones import Target
from core.errors import UserError
from core.models.dose.gain import expected_gain
from core.prescription.checks import malformed, unsafe
from core.prescription.draft import Dose, Draft
from core.prescription.exercises import ExerciseKind
from core.prescription.suggestion import Suggestion
from core.prescription.target import why_guidelines_alone

BORG_TOP = 20


@dataclass(frozen=True)
class Week:
    number: int
    days: int
    minutes: int
    target: Target

    @property
    def dose(self) -> Dose:
        return Dose(self.days, self.minutes, self.target.intensity)


@dataclass(frozen=True)
class Plan:
    draft: Draft
    weeks: tuple[Week, ...]
    ceiling: Target
    heart_rate_cap: int | None
    facts: tuple[str, ...]  # the keys of `facts_of`, as the prescriber knew them
    model_version: str | None
    trials_apply: bool  # whether the trials behind an expected gain had people like this
    interim: bool = False  # a gentle plan for the wait for clearance
    top_effort: int = 10  # of the scale that its paper uses: 10, or Borg's 20
    printed_weeks: int | None = None  # if its paper stops at the review, before the plan ends

    def effort(self, target: Target) -> tuple[int, int]:
        """Returns a target's range of effort, on the scale that the patient was given."""
        borg = self.top_effort == BORG_TOP
        return (target.rpe_low, target.rpe_high) if borg else target.out_of_ten

    @property
    def efforts(self) -> range:
        """Every point of that scale."""
        return range(6 if self.top_effort == BORG_TOP else 0, self.top_effort + 1)

    @property
    def has_strength_training(self) -> bool:
        """Whether the plan has a strength exercise, and is more than a gentle interim one."""
        kinds = (each.rung().kind for each in self.draft.practices)
        return ExerciseKind.STRENGTH in kinds and not self.interim

    def as_printed(self) -> "Plan":
        """Returns the plan without the weeks and stages that its paper leaves out."""
        if (last := self.printed_weeks) is None:
            return self
        practices = tuple(each.until(last) for each in self.draft.practices)
        return replace(
            self, draft=replace(self.draft, practices=practices), weeks=self.weeks[:last]
        )

    def week_asked(self, number: int) -> Week:
        """Returns a week as the paper asks it: after a paper stops, its last week carries on."""
        return replace(self.weeks[min(number, self.printed_weeks or number) - 1], number=number)

    def stages(self) -> list[list[Week]]:
        """Returns the runs of weeks that have the same dose."""
        return [list(run) for _, run in groupby(self.weeks, lambda week: week.dose)]

    def expected_gain(self, weeks: int | None = None) -> tuple[float, float] | None:
        """Returns the range of gain in percent of VO2max, for the dose as capped, over the whole
        plan or its first weeks."""
        done = self.weeks[:weeks]
        return expected_gain(*mean_dose(done), len(done)) if self.trials_apply and done else None


def mean_dose(weeks: Sequence[Week]) -> tuple[float, float, float]:
    """Returns the mean days, percent of heart-rate reserve and minutes."""
    return (
        fmean(week.days for week in weeks),
        fmean(reserve_percent(week.target.intensity) for week in weeks),
        fmean(week.minutes for week in weeks),
    )


def reserve_percent(intensity: Intensity) -> float:
    """Returns the percent of heart-rate reserve in the middle of a class's training zone."""
    return 100 * min(fmean(BANDS[intensity].reserve), fmean(VIGOROUS_TRAINING.reserve))


def facts_of(chart: Chart, screening: Screening) -> dict[str, str]:
    """Returns what a plan must have been drawn up knowing, with words for each."""
    facts = {
        f"{each.name} {each.until or ''}".strip(): each.for_clinician
        for each in screening.precautions
        if (each.for_patient or each.warning or each.rules_out) and not each.advisory
    }
    for key in sorted(known_diseases(chart.conditions)):
        facts.setdefault(key, f"{conditions()[key].name}.")
    for key in sorted(chart.medicine_classes):
        if Effect.RATE_LIMITING in classes()[key].effects:
            facts[key] = f"{classes()[key].name}."
    if event := chart.last_cardiac_event:
        facts[f"event {event}"] = f"A cardiac event on {as_known(event)}."
    if terms := chart.answers.get("clearance_limits"):
        facts[f"limits {terms}"] = f"The doctor's limits: {terms}"
    return facts


def plan_from(suggestion: Suggestion, draft: Draft | None = None) -> Plan:
    """Makes a printable plan from the suggestion or an edited draft, and refuses one that breaks a
    limit."""
    chart, limits, screening = suggestion.chart, suggestion.limits, suggestion.screening
    if suggestion.draft is None:
        reasons = " ".join(reason.text for reason in screening.reasons)
        raise UserError(f"There can be no plan yet. {screening.decision.label}. {reasons}")
    draft = draft or suggestion.draft
    if problems := [*malformed(draft), *unsafe(draft, screening)]:
        raise UserError("\n".join(problems))
    if screening.interim and len(draft.weekly()) > limits.interim_weeks:
        raise UserError(f"An interim plan lasts {limits.interim_weeks} weeks at most.")
    # The pulse peaks lower in arm work, so no formula zone suits it.
    has_zone = bool(set(draft.modes) - {"seated_exercise"})

    def week(number: int, dose: Dose) -> Week:
        target = zones.training_target(chart, dose.intensity, limits)
        by_effort = replace(target, hr_low=None, hr_high=None)
        return Week(number, dose.days, dose.minutes, target if has_zone else by_effort)

    stops_early = draft.review_weeks < len(draft.weekly()) and not draft.print_all_weeks
    return Plan(
        replace(draft, practices=tuple(e.until(len(draft.weekly())) for e in draft.practices)),
        tuple(week(number, dose) for number, dose in enumerate(draft.weekly(), 1)),
        zones.target(chart, screening.ceiling, limits),
        zones.heart_rate_cap(chart, limits),
        tuple(facts_of(chart, screening)),
        suggestion.model_version,
        trials_apply=bool(draft.modes) and not why_guidelines_alone(chart, screening),
        interim=screening.interim,
        printed_weeks=draft.review_weeks if stops_early else None,
    )
