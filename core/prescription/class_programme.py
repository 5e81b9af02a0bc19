"""A class's shared exercises, and what each member does in their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from core.clinical import vocabulary
from core.clinical.charting import chart_on
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.clinical.screening import screen
from core.prescription.ability import Ability
from core.prescription.draft import PrescribedExercise
from core.prescription.exercise_search import too_hard
from core.prescription.exercise_stages import amounts, first_stage, possible_rungs
from core.prescription.exercises import Exercise, ExerciseKind, Ladder, Position, ladders
from core.prescription.programmes import StartingProgramme, spare_ladders

USUAL_LEVEL = 2  # see `Ability.level`


@dataclass(frozen=True)
class Adaptation:
    """What one member does while the class does `shared`. Without a practice, they sit it out."""

    shared: Exercise
    practice: PrescribedExercise | None
    load_barred: bool = False
    shortened: bool = False  # their test showed less than the usual least amount

    @property
    def swapped(self) -> bool:
        return self.practice is not None and self.practice.exercise != self.shared.key

    @property
    def changed(self) -> bool:
        return self.practice is None or self.swapped or self.load_barred or self.shortened


def starting_exercises(programme: StartingProgramme) -> list[Exercise]:
    """Returns one exercise for each of a programme's places, at the level of a usual class."""
    level, chosen = max(USUAL_LEVEL, programme.from_level), []
    for place in programme.places:
        rungs = [
            rung
            for rung in ladders()[place[0]].rungs
            if rung.position is Position.SEATED or not programme.seated
        ]
        if rungs:
            chosen.append(min(rungs, key=lambda e: (e.level > level, abs(e.level - level))))
    return chosen


def adapt(shared: Sequence[Exercise], ability: Ability) -> list[Adaptation]:
    """Returns what a member does for each of the class's exercises.

    That is the nearest rung, at or below the class's, that they may do and are up to. Failing that
    it is a seated exercise with the same purpose that they do not do already, or else nothing.
    """
    # The hall has the equipment, whatever the member has at home.
    answers = {**ability.chart.answers, "equipment": frozenset(vocabulary.EQUIPMENT)}
    equipped = replace(ability, chart=replace(ability.chart, answers=answers))
    chosen = [_nearest(each, equipped) for each in shared]
    for at, exercise in enumerate(shared):
        taken = {each.ladder for each in chosen if each}
        chosen[at] = chosen[at] or _seated(exercise, equipped, taken)
    return [_adaptation(*pair, ability) for pair in zip(shared, chosen, strict=True)]


def class_dose(shared: Exercise, adapted: Sequence[Adaptation]) -> PrescribedExercise | None:
    """Returns the least dose of those who do an exercise unchanged, so that it suits them all."""
    own = [e.practice for e in adapted if e.shared == shared and e.practice and not e.changed]
    if not own:
        return None
    sets, amount = min(each.sets for each in own), min(each.amount for each in own)
    return replace(min(own, key=lambda each: each.load or 0), sets=sets, amount=amount)


def nobody(limits: Limits) -> Ability:
    """Returns the ability of no one in particular, for browsing the library."""
    chart = chart_on(Patient("", "UTC"), [], date.today())
    return Ability(chart, screen(chart, limits), limits)


def _adaptation(shared: Exercise, own: Exercise | None, ability: Ability) -> Adaptation:
    if own is None:
        return Adaptation(shared, None)
    stage = first_stage(own, ability)
    practice = PrescribedExercise(
        own.key, stage.sets, stage.amount, 1, stage.load, own=None if own.ladder else own
    )
    barred = own.load is not None and bool(own.load_demands & ability.screening.ruled_out)
    return Adaptation(shared, practice, barred, stage.amount < amounts(own, ability)[0][1])


def _within_reach(ladder: Ladder, ability: Ability) -> list[Exercise]:
    rungs = possible_rungs(ladder, ability)
    return [each for each in rungs if not too_hard(each, ability) and ability.shown(each) != 0]


def _nearest(exercise: Exercise, ability: Ability) -> Exercise | None:
    if not exercise.ladder:
        return exercise if ability.allows(exercise) else None
    ladder = ladders()[exercise.ladder]
    up_to = replace(ladder, rungs=ladder.rungs[: ladder.rungs.index(exercise) + 1])
    return next(reversed(_within_reach(up_to, ability)), None)


def _seated(exercise: Exercise, ability: Ability, taken: set[str]) -> Exercise | None:
    region = ladders()[exercise.ladder].region if exercise.ladder else None
    for key in dict.fromkeys([*spare_ladders(), *ladders()]):
        ladder = ladders()[key]
        alike = ladder.region == region or exercise.kind is ExerciseKind.BALANCE
        if ladder.kind is exercise.kind and alike and not (ladder.operated_side or key in taken):
            for rung in reversed(_within_reach(ladder, ability)):
                if rung.position is Position.SEATED and rung.level <= exercise.level:
                    return rung
    return None
