"""The library of home exercises, in ladders. resources/exercises/README.md says how to add one."""

import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import resources
from core.clinical.demands import Demand

FOLDER = resources.FOLDER / "exercises"
TOP_LEVEL = 4
_NOT_KEPT = {"arrows": (), "cues": (), "ghost": False, "hidden": False, "thumbnail": False}


class ExerciseKind(StrEnum):
    STRENGTH = "strength"
    BALANCE = "balance"
    FLEXIBILITY = "flexibility"
    BREATHING = "breathing"
    PELVIC_FLOOR = "pelvic_floor"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class Position(StrEnum):
    """The most demanding position in an exercise, so a chair rise is standing."""

    LYING = "lying"
    SEATED = "seated"
    STANDING = "standing"
    WALKING = "walking"
    FLOOR = "floor"

    @property
    def demands(self) -> frozenset[Demand]:
        """What every exercise in this position asks."""
        on_feet = {Demand.STANDING, Demand.WEIGHT_BEARING}
        implied = {
            Position.LYING: {Demand.LYING},
            Position.STANDING: on_feet,
            Position.WALKING: on_feet | {Demand.WALKING},
            Position.FLOOR: {Demand.FLOOR},
        }
        return frozenset(implied.get(self, ()))


class Counted(StrEnum):
    """What an exercise's amount counts."""

    TIMES = "times"
    SECONDS = "seconds"
    STEPS = "steps"
    BREATHS = "breaths"


class Equipment(StrEnum):
    """The first five are asked about. Every home is taken to have the rest."""

    BAND = "band"
    ANKLE_WEIGHTS = "ankle_weights"
    HAND_WEIGHTS = "hand_weights"
    STAIRS = "stairs"
    MAT = "mat"
    CHAIR = "chair"
    COUNTER = "counter"
    WALL = "wall"
    BED = "bed"
    PILLOW = "pillow"
    TOWEL = "towel"
    BAG = "bag"
    CUP = "cup"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


@dataclass(frozen=True)
class Exercise:
    key: str
    name: str
    kind: ExerciseKind
    position: Position
    unit: Counted
    steps: tuple[str, ...]
    demands: frozenset[Demand]  # with those that the position implies
    ladder: str = ""  # a clinic's own exercise has none
    level: int = 0  # see `Ability.level`
    each_side: bool = False
    equipment: frozenset[Equipment] = frozenset()
    load: Equipment | None = None  # what makes it heavier
    hold: int = 0  # seconds in each repetition
    pace: int = 0  # seconds for one repetition, without its hold; 0 for what is usual
    least: int = 0  # with `most`, the range of one set; 0 for what is usual
    most: int = 0
    test: str = ""  # the answer that shows how much of it the patient can do
    photo: str = ""  # of a clinic's own exercise: a JPEG, in base64

    @property
    def load_demands(self) -> frozenset[Demand]:
        """What adding its load asks."""
        cuffed = {Demand.ANKLE_WEIGHTS} if self.load is Equipment.ANKLE_WEIGHTS else set()
        return frozenset({Demand.RESISTANCE, *cuffed})


@dataclass(frozen=True)
class Ladder:
    """Exercises with one purpose, from the easiest to the hardest."""

    key: str
    name: str
    kind: ExerciseKind
    region: str  # legs, arms or trunk
    rungs: tuple[Exercise, ...]
    also: str = ""  # clinical words by which a search finds it
    operated_side: bool = False  # it is done daily, and on the side of an operation
    taught: bool = False  # a harder rung is only ever given at a visit


@cache
def ladders() -> dict[str, Ladder]:
    """Returns every ladder by key."""
    found = {}
    for path in sorted((FOLDER / "ladders").glob("*.toml")):
        tables = dict(_read(path))
        head = tables.pop("ladder")
        kind = ExerciseKind(head["kind"])
        rungs = tuple(_exercise(key, table, path.stem, kind) for key, table in tables.items())
        found[path.stem] = Ladder(path.stem, rungs=rungs, **head | {"kind": kind})
    return found


@cache
def library() -> dict[str, Exercise]:
    """Returns every exercise by key."""
    return {each.key: each for ladder in ladders().values() for each in ladder.rungs}


def exercise_from(table: dict[str, Any]) -> Exercise:
    """Builds an exercise from plain values, as a file or the store holds them."""
    position = Position(table["position"])
    typed: dict[str, Any] = {
        "kind": ExerciseKind(table["kind"]),
        "position": position,
        "unit": Counted(table["unit"]),
        "steps": tuple(table["steps"]),
        # No default: a forgotten tag must not read as "safe for everyone".
        "demands": frozenset(map(Demand, table["demands"])) | position.demands,
        "equipment": frozenset(map(Equipment, table["equipment"])),
        "load": Equipment(table["load"]) if table.get("load") else None,
    }
    return Exercise(**table | typed)


def frames(key: str) -> list[dict[str, Any]]:
    """Returns an exercise's pictures, left to right. Each changes a named `pose`, or the one before
    it."""
    return _posed(
        _read(FOLDER / "ladders" / f"{library()[key].ladder}.toml")[key].get("frames", [])
    )


def protocol_frames(field: str) -> list[dict[str, Any]]:
    """Returns the pictures of the test whose result is this field."""
    same_move = {"chair_stands": "five_rises_s"}
    return _posed(_read(FOLDER / "test_pictures.toml")[same_move.get(field, field)])


def _posed(written: list[dict[str, Any]]) -> list[dict[str, Any]]:
    poses = _read(FOLDER / "poses.toml")
    result: list[dict[str, Any]] = []
    for frame in written:
        base = poses[frame["pose"]] if "pose" in frame else result[-1] | _NOT_KEPT
        result.append(base | frame)
    return result


def _exercise(key: str, table: dict[str, Any], ladder: str, kind: ExerciseKind) -> Exercise:
    own = {name: value for name, value in table.items() if name != "frames"}
    return exercise_from(own | {"key": key, "ladder": ladder, "kind": kind})


@cache
def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
