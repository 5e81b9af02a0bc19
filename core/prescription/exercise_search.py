"""Finds exercises for a prescriber to pick from."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.prescription.ability import Ability
from core.prescription.exercises import Equipment, Exercise, ExerciseKind, Position, ladders

OWN = "own"  # stands in for a ladder's key, for the clinic's own exercises


@dataclass(frozen=True)
class Shelf:
    """A ladder from its easiest rung to its hardest, or the clinic's own exercises."""

    key: str
    name: str
    exercises: tuple[Exercise, ...]


@dataclass(frozen=True)
class Search:
    """A filter that is left out lets everything through."""

    words: str = ""
    kind: ExerciseKind | None = None
    position: Position | None = None
    shelf: str | None = None
    equipment: Equipment | None = None
    suitable: bool = False

    def finds(self, exercise: Exercise, shelf: Shelf, ability: Ability) -> bool:
        """Returns whether an exercise passes every filter."""
        uses = exercise.equipment | ({exercise.load} if exercise.load else set())
        also = ladders()[exercise.ladder].also if exercise.ladder else ""
        described = (exercise.name, also, shelf.name, exercise.kind.label, exercise.position)
        text = " ".join([*described, *(each.label for each in uses)]).casefold()
        return (
            all(word in text for word in self.words.casefold().split())
            and self.kind in (None, exercise.kind)
            and self.position in (None, exercise.position)
            and self.shelf in (None, shelf.key)
            and self.equipment in (None, *uses)
            and (not self.suitable or suits(exercise, ability))
        )

    def names(self, exercise: Exercise) -> bool:
        """Returns whether words were typed, and the exercise's own name has them all."""
        words = self.words.casefold().split()
        return bool(words) and all(word in exercise.name.casefold() for word in words)


def shelves(own: Iterable[Exercise]) -> list[Shelf]:
    """Returns the clinic's own exercises, and then every ladder by kind and name."""
    kinds = list(ExerciseKind)
    ordered = sorted(ladders().values(), key=lambda each: (kinds.index(each.kind), each.name))
    listed = [Shelf(each.key, each.name, each.rungs) for each in ordered]
    return [Shelf(OWN, "The clinic's own", tuple(own)), *listed]


def too_hard(exercise: Exercise, ability: Ability) -> bool:
    """Returns whether an exercise is above the level that the patient has shown."""
    return exercise.level > ability.level(exercise.kind)


def suits(exercise: Exercise, ability: Ability) -> bool:
    """Returns whether the patient may do an exercise, has what it needs, and is up to it."""
    return ability.can_do(exercise) and not too_hard(exercise, ability)
