"""What a prescriber chooses. Everything else in a plan follows from this and the chart."""

from dataclasses import dataclass, replace

from core.clinical.intensity import Intensity
from core.clinical.screening import Screening

USUAL_GAIN = 10  # percent of VO2max, as in the paper
MOST_WEEKS, MOST_PRACTICES = 52, 10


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


@dataclass(frozen=True)
class PrescribedExercise:
    """One exercise from the library, and how much of it."""

    exercise: str
    sets: int
    amount: int  # in the exercise's own unit
    days: int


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

    def weekly(self) -> list[Dose]:
        """Returns the dose of each week."""
        return [stage.dose for stage in self.stages for _ in range(stage.weeks)]


def with_template(draft: Draft, template: Draft) -> Draft:
    """Returns the draft with a template's doses and exercises. It is then checked like any other
    edit."""
    return replace(
        draft,
        stages=template.stages,
        modes=template.modes,
        practices=template.practices,
        review_weeks=template.review_weeks,
    )
