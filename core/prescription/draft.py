"""What a prescriber chooses. Everything else in a plan follows from this and the chart."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.screening import Screening
from core.prescription.exercises import Exercise, library

USUAL_GAIN = 10  # percent of VO2max, as in the paper
MOST_WEEKS, MOST_PRACTICES = 52, 14


@dataclass(frozen=True)
class Dose:
    days: int
    minutes: int
    intensity: Intensity

    def __str__(self) -> str:
        if not self.minutes:
            return "no aerobic exercise"
        return f"{self.days} days of {self.minutes} {self.intensity.label} minutes"

    def exceeds(self, other: "Dose") -> bool:
        """Returns whether this dose asks more than another in any respect."""
        more = self.days * self.minutes > other.days * other.minutes
        return more or self.minutes > other.minutes or self.intensity > other.intensity

    def within(self, screening: Screening) -> "Dose":
        """Returns the dose, cut to the ceiling and to the longest session allowed."""
        return replace(
            self,
            minutes=min(self.minutes, screening.longest_session or self.minutes),
            intensity=min(self.intensity, screening.ceiling),
        )


NO_AEROBIC = Dose(0, 0, Intensity.LIGHT)


@dataclass(frozen=True)
class Stage:
    weeks: int
    dose: Dose


def stages_of(weeks: Iterable[Dose]) -> tuple[Stage, ...]:
    """Returns a stage for each run of weeks that have the same dose."""
    return tuple(Stage(len(list(run)), dose) for dose, run in groupby(weeks))


@dataclass(frozen=True)
class ExerciseStage:
    """A rung of a ladder and how much of it, from one week of the plan."""

    exercise: str
    sets: int
    amount: int  # in the exercise's own unit
    load: float = 0  # kilograms or, for a band, its strength from 1 to 3
    week: int = 1


@dataclass(frozen=True)
class PrescribedExercise:
    """One exercise as it starts, and the stages by which it climbs its ladder."""

    exercise: str
    sets: int
    amount: int
    days: int
    load: float = 0
    later: tuple[ExerciseStage, ...] = ()
    progresses: bool = True  # otherwise no later stages are suggested
    side: str = ""  # left or right, if only one side works
    hold: int | None = None  # seconds, in place of the first rung's own
    times_a_day: int = 1
    steps: tuple[str, ...] = ()  # the prescriber's words, in place of the first rung's own
    own: Exercise | None = None  # a clinic's own exercise, kept whole so that a plan never changes

    @property
    def stages(self) -> tuple[ExerciseStage, ...]:
        """Every stage, the first included."""
        return ExerciseStage(self.exercise, self.sets, self.amount, self.load), *self.later

    def stage_in(self, week: int) -> ExerciseStage:
        """Returns the stage that a week of the plan is in."""
        return [each for each in self.stages if each.week <= max(week, 1)][-1]

    def rung(self, stage: ExerciseStage | None = None) -> Exercise:
        """Returns the exercise of a stage, by default the first."""
        return self.own or library()[stage.exercise if stage else self.exercise]

    def hold_in(self, stage: ExerciseStage) -> int:
        """Returns the seconds for which each repetition is held in a stage."""
        chosen = self.hold if stage.exercise == self.exercise else None
        return self.rung(stage).hold if chosen is None else chosen

    def demands_in(self, stage: ExerciseStage) -> frozenset[Demand]:
        """Returns what a stage asks of the body, with its load."""
        exercise = self.rung(stage)
        return exercise.demands | exercise.load_demands if stage.load else exercise.demands

    def until(self, week: int) -> "PrescribedExercise":
        """Returns the exercise without the stages that would start after this week."""
        return replace(self, later=tuple(each for each in self.later if each.week <= week))


@dataclass(frozen=True)
class Draft:
    stages: tuple[Stage, ...]
    modes: tuple[str, ...]  # empty, with stages of NO_AEROBIC, if there is no aerobic part
    practices: tuple[PrescribedExercise, ...]
    step_goal: int | None
    review_weeks: int
    wanted_gain: int = USUAL_GAIN
    goal: str = ""  # in the patient's own words
    note: str = ""
    reason: str = ""  # for going beyond the suggestion
    carer_page: bool = False
    print_all_weeks: bool = False  # otherwise the handout stops at the review
    shared_days: bool = False  # aerobic work is on the exercises' days, for a limit on days
    held_level: bool = False  # until a reassessment, so the plan after it builds again

    def weekly(self) -> list[Dose]:
        """Returns the dose of each week."""
        return [stage.dose for stage in self.stages for _ in range(stage.weeks)]
