"""How each exercise of a signed plan went, and whether to go up, stay or go down on its ladder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from core.clinical.chart import Chart
from core.prescription.ability import Ability
from core.prescription.adherence import Advice
from core.prescription.concerns import PAIN_TO_HOLD, PAIN_TO_PROGRESS, Concern, fragile_bones
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.exercise_stages import step_down, step_up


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


Reports = Mapping[int, ExerciseReport]  # by the exercise's place in the plan, from 0


@dataclass(frozen=True)
class Proposal:
    move: Move
    why: str
    stage: ExerciseStage  # where the next plan starts


def propose(
    practice: PrescribedExercise,
    report: ExerciseReport,
    ability: Ability,
    concerns: Sequence[Concern],
) -> Proposal:
    """Returns the next step on one ladder, by the pain rule, the effort and the concerns."""
    move, why = _move(report, ability.chart, concerns)
    stage = replace(practice.stage_in(report.week), week=1)
    exercise = practice.rung(stage)
    if move is Move.DOWN:
        return Proposal(move, why, step_down(stage, exercise, ability))
    if move is Move.UP:
        if harder := step_up(stage, exercise, ability):
            return Proposal(move, why, harder)
        why = "It is easy, but no harder step suits."
    return Proposal(Move.STAY, why, stage)


def pain_concerns(chart: Chart, reports: Reports) -> list[Concern]:
    """Returns a concern if an exercise hurt someone to whom the pain rule does not apply."""
    hurt = any(each.pain or each.lasting for each in reports.values())
    if hurt and (bones := fragile_bones(chart)):
        return [Concern(f"An exercise was painful. With {bones}, any pain needs review.")]
    return []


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
    if stops := [each for each in concerns if each.advice is Advice.REASSESS]:
        return Move.STAY, f"Reassess first. {stops[0].text}"
    if concerns:
        return Move.STAY, concerns[0].text
    return Move.UP, "It was done, and felt easy."
