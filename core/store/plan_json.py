"""Turns plans, drafts and a clinic's own exercises into JSON, and back."""

import json
from dataclasses import asdict
from typing import Any

from core.clinical.intensity import Intensity
from core.clinical.zones import Target
from core.prescription.draft import Dose, Draft, ExerciseStage, PrescribedExercise, Stage
from core.prescription.exercises import Exercise, exercise_from
from core.prescription.plan import BORG_TOP, Plan, Week


def to_json(stored: Plan | Draft | Exercise) -> str:
    """Returns the JSON that the store keeps."""
    return json.dumps(asdict(stored), default=sorted)


def plan_from_json(text: str) -> Plan:
    """Reads a signed plan. One that names no scale of effort was printed with Borg's."""
    stored = {"top_effort": BORG_TOP} | json.loads(text)
    weeks = (Week(**week | {"target": _target(week["target"])}) for week in stored["weeks"])
    parts: dict[str, Any] = {
        "draft": _draft(stored["draft"]),
        "weeks": tuple(weeks),
        "ceiling": _target(stored["ceiling"]),
        "facts": tuple(stored["facts"]),
    }
    return Plan(**stored | parts)


def draft_from_json(text: str) -> Draft:
    """Reads an unsigned draft or a template."""
    return _draft(json.loads(text))


def _target(stored: dict[str, Any]) -> Target:
    return Target(**stored | {"intensity": Intensity(stored["intensity"])})


def _draft(stored: dict[str, Any]) -> Draft:
    doses = [stage["dose"] for stage in stored["stages"]]
    parts: dict[str, Any] = {
        "stages": tuple(
            Stage(stage["weeks"], Dose(dose["days"], dose["minutes"], Intensity(dose["intensity"])))
            for stage, dose in zip(stored["stages"], doses, strict=True)
        ),
        "modes": tuple(stored["modes"]),
        "practices": tuple(map(_practice, stored["practices"])),
    }
    return Draft(**stored | parts)


def _practice(stored: dict[str, Any]) -> PrescribedExercise:
    parts: dict[str, Any] = {
        "later": tuple(ExerciseStage(**each) for each in stored.get("later", ())),
        "steps": tuple(stored.get("steps", ())),
        "own": exercise_from(stored["own"]) if stored.get("own") else None,
    }
    return PrescribedExercise(**stored | parts)
