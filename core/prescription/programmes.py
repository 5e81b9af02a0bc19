"""The starting programmes, which say what ladders a patient's needs and goals call for."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from core.clinical.precaution import Need
from core.prescription.ability import Ability
from core.prescription.exercises import FOLDER, ExerciseKind

Place = tuple[str, ...]  # ladders that serve one purpose, of which a patient gets one


@dataclass(frozen=True)
class StartingProgramme:
    """One table of resources/exercises/programmes.toml, which explains the fields."""

    key: str
    name: str
    places: tuple[Place, ...]
    essential: tuple[Place, ...]
    needs: frozenset[Need]
    seated: bool
    from_level: int

    def suits(self, ability: Ability) -> bool:
        """Returns whether the patient's findings call for this programme."""
        able = ability.level(ExerciseKind.STRENGTH) >= self.from_level
        able &= ability.chart.regular or not self.from_level
        return self.needs <= ability.screening.needs and able and ability.seated >= self.seated


@cache
def programmes() -> dict[str, StartingProgramme]:
    """Returns every programme by key. Of those that suit a patient, the first leads."""
    return {
        key: StartingProgramme(
            key,
            table["name"],
            _places(table["ladders"]),
            _places(table.get("essential", [])),
            frozenset(map(Need, table.get("needs", []))),
            table.get("seated", False),
            table.get("from_level", 0),
        )
        for key, table in _file()["programmes"].items()
    }


def programme_for(ability: Ability) -> StartingProgramme:
    """Returns the programme that leads for this patient."""
    return next(each for each in programmes().values() if each.suits(ability))


def added_places(ability: Ability) -> tuple[Place, ...]:
    """Returns what the patient's other needs and their goals add to any programme."""
    suited = (each for each in programmes().values() if each.suits(ability))
    needs, goals = ability.screening.needs, ability.chart.items("goals")
    return (
        *(place for each in suited for place in each.essential),
        *_places([names for need, names in _file()["needs"].items() if Need(need) in needs]),
        *_places([names for goal, names in _file()["goals"].items() if goal in goals]),
    )


def spare_ladders() -> list[str]:
    """Returns the ladders that make up the minutes, or the places that a limit left empty."""
    return list(_file()["spare"])


def _places(listed: list[str]) -> tuple[Place, ...]:
    return tuple(tuple(each.split(" or ")) for each in listed)


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "programmes.toml").read_text(encoding="utf-8"))
