"""The library of home exercises. To add one, add a table to its kind's file in the resources."""

import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any

import resources
from core.clinical.demands import Demand

FOLDER = resources.FOLDER / "exercises"


class ExerciseKind(StrEnum):
    STRENGTH = "strength"
    BALANCE = "balance"
    FLEXIBILITY = "flexibility"


class Position(StrEnum):
    """The most demanding position in an exercise, so a chair rise is standing."""

    LYING = "lying"
    SEATED = "seated"
    STANDING = "standing"
    WALKING = "walking"
    FLOOR = "floor"


_IMPLIED_DEMANDS: dict[Position, set[Demand]] = {
    Position.LYING: set(),
    Position.SEATED: set(),
    Position.STANDING: {Demand.STANDING, Demand.WEIGHT_BEARING},
    Position.WALKING: {Demand.STANDING, Demand.WEIGHT_BEARING, Demand.WALKING},
    Position.FLOOR: {Demand.FLOOR},
}


@dataclass(frozen=True)
class Exercise:
    key: str
    name: str
    kind: ExerciseKind
    region: str  # legs, arms, trunk or pelvic_floor
    level: int  # 1 suits SPPB 0-6, 2 suits 7-9, 3 suits 10-12
    position: Position
    needs_band: bool
    unit: str  # times, seconds or steps
    each_side: bool
    steps: tuple[str, ...]
    easier: str
    harder: str
    demands: frozenset[Demand]  # with those that the position implies
    easier_demands: frozenset[Demand]  # what the easier form adds
    harder_demands: frozenset[Demand]  # what the harder form adds


@cache
def library() -> dict[str, Exercise]:
    """Returns every exercise by key, the most valuable first within each kind."""
    return {
        key: Exercise(
            key=key,
            name=table["name"],
            kind=kind,
            region=table["region"],
            level=table["level"],
            position=Position(table["position"]),
            needs_band=table.get("needs_band", False),
            unit=table["unit"],
            each_side=table.get("each_side", False),
            steps=tuple(table["steps"]),
            easier=table["easier"],
            harder=table["harder"],
            # No default: a forgotten tag must not read as "safe for everyone".
            demands=frozenset(map(Demand, table["demands"]))
            | _IMPLIED_DEMANDS[Position(table["position"])],
            easier_demands=frozenset(map(Demand, table["easier_demands"])),
            harder_demands=frozenset(map(Demand, table["harder_demands"])),
        )
        for kind in ExerciseKind
        for key, table in _read(kind).items()
    }


def frames(key: str) -> list[dict[str, Any]]:
    """Returns an exercise's pictures, left to right. Each changes a named `pose`, or the one before
    it."""
    poses = _read("poses")
    result: list[dict[str, Any]] = []
    for frame in _read(library()[key].kind)[key]["frames"]:
        base = poses[frame["pose"]] if "pose" in frame else result[-1] | {"arrows": []}
        result.append(base | frame)
    return result


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
