"""How each exercise of a signed plan went, and whether to go up, stay or go down on its ladder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from core.clinical.chart import Chart
from core.prescription.ability import Ability
from core.prescription.adherence import JUDGED_WEEKS, PlanAdvice, Verdict, WeekReport, whole_weeks
from core.prescription.concerns import PAIN_TO_HOLD, PAIN_TO_PROGRESS, Concern, fragile_bones
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_stages import step_down, step_up
from core.prescription.plan import Plan


class Done(StrEnum):
    MOST = "most"
    SOME = "some"
    NONE = "none"


class Felt(StrEnum):
    EASY = "easy"
    RIGHT = "right"
    HARD = "hard"


class Move(StrEnum):
    UP = "up"
    STAY = "stay"
    DOWN = "down"


@dataclass(frozen=True)
class ExerciseReport:
    """What the patient says of one exercise, over the last two weeks."""

    on: date
    week: int  # the first week of the stage that they reached
    done: Done
    felt: Felt = Felt.RIGHT
    pain: int = 0  # the worst, out of 10
    lasting: bool = False  # pain or swelling was there the next day

    @property
    def too_painful(self) -> bool:
        """Whether the pain is past the pain rule."""
        return self.lasting or self.pain > PAIN_TO_HOLD


Reports = Mapping[int, ExerciseReport]  # by the exercise's place in the plan, from 0


@dataclass(frozen=True)
class LadderProposal:
    move: Move
    why: str
    stage: ExerciseStage  # where the next plan starts
    reached: ExerciseStage
    rests: bool = False  # it hurt, so it does not build again before another review


def done_by_diary(weeks: Sequence[WeekReport], today: date) -> Done | None:
    """Returns how often the exercises were done in the last two weeks, if the diary shows that it
    was less than planned. The aerobic minutes play no part."""
    lately = whole_weeks(weeks, today)
    if {each.exercise_verdict or each.verdict for each in lately} != {Verdict.SHORT}:
        return None
    none = len(lately) == JUDGED_WEEKS and not any(each.move_days for each in lately)
    return Done.NONE if none else Done.SOME


def propose(
    practice: PrescribedExercise,
    report: ExerciseReport,
    ability: Ability,
    concerns: Sequence[Concern],
    weeks_stopped: int = 0,
) -> LadderProposal:
    """Returns the next step on one ladder, by the pain rule, the effort, the concerns and the
    weeks for which the plan has been suspended."""
    move, why = _move(report, ability.chart, concerns)
    if weeks_stopped >= JUDGED_WEEKS and move is not Move.DOWN:  # as for one that was not done
        move, why = Move.DOWN, f"The plan has been suspended for {weeks_stopped} weeks."
    stage = replace(practice.stage_in(report.week), week=1)
    exercise = practice.rung(stage)
    if move is Move.DOWN:
        return LadderProposal(
            move, why, step_down(stage, exercise, ability), stage, report.too_painful
        )
    if move is Move.UP:
        if harder := step_up(stage, exercise, ability):
            return LadderProposal(move, why, harder, stage)
        why = "It is easy, but no harder step suits."
    return LadderProposal(Move.STAY, why, stage, stage)


def pain_concerns(
    chart: Chart, practices: Sequence[PrescribedExercise], reports: Reports
) -> Iterator[Concern]:
    """Yields a concern for each exercise that hurt more than this patient's rule allows."""
    bones = fragile_bones(chart)
    for at, report in reports.items():
        name = practices[at].rung(practices[at].stage_in(report.week)).name
        said = f"“{name}” was painful"
        said += f", at {report.pain} of 10" if report.pain else ""
        said += ", and still sore the next day" if report.lasting else ""
        facts = "exercise", at, report.on, report.pain, report.lasting
        if bones and (report.pain or report.lasting):
            yield Concern(f"{said}. With {bones}, any pain needs review.", facts=facts)
        elif report.too_painful:
            yield Concern(
                f"{said}. Examine it, and change the plan.",
                PlanAdvice.HOLD,
                one_exercise=True,
                facts=facts,
            )


def as_followed_up(plan: Plan, reports: Reports, proposals: Mapping[int, LadderProposal]) -> Plan:
    """Returns a signed plan with each exercise kept back as its follow-up says, for a reprint.

    One that was too painful has no days. No stage is used that was not signed.
    """
    practices = list(plan.draft.practices)
    for at, report in reports.items():
        move = proposals[at].move if at in proposals else Move.UP
        if report.too_painful or (move is Move.DOWN and report.pain):
            practices[at] = replace(practices[at], days=0)
        elif move is not Move.UP:
            practices[at] = practices[at].until(report.week - (move is Move.DOWN))
    return replace(plan, draft=replace(plan.draft, practices=tuple(practices)))


def _move(report: ExerciseReport, chart: Chart, concerns: Sequence[Concern]) -> tuple[Move, str]:
    if (report.pain or report.lasting) and (bones := fragile_bones(chart)):
        return Move.DOWN, f"With {bones}, any pain needs review."
    if report.lasting:
        return Move.DOWN, "Pain or swelling lasted to the next day."
    if report.pain > PAIN_TO_HOLD:
        return Move.DOWN, f"Pain reached {report.pain} of 10."
    if report.done is Done.NONE:
        return Move.DOWN, "It was not done for two weeks."
    if report.felt is Felt.HARD:
        return Move.DOWN, "It was too hard."
    if report.pain > PAIN_TO_PROGRESS:
        return Move.STAY, f"Pain reached {report.pain} of 10, and settled."
    if report.done is Done.SOME:
        return Move.STAY, "It was done on only some days."
    if report.felt is Felt.RIGHT:
        return Move.STAY, "It is still hard enough."
    concerns = [each for each in concerns if not each.one_exercise]
    if stops := [each for each in concerns if each.advice is PlanAdvice.REASSESS]:
        return Move.STAY, f"Reassess first. {stops[0].text}"
    if concerns:
        return Move.STAY, concerns[0].text
    return Move.UP, "It was done, and felt easy."
