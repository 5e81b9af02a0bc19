"""Adding, editing and removing a clinic's own exercises."""

import secrets
from dataclasses import replace

from core.errors import ChangedMeanwhileError, FieldError
from core.prescription.exercises import Exercise, library
from core.prescription.own_exercises import checked
from core.store import own_exercises as stored
from core.store.clinic import Clinic
from core.workflows.roles import CLINICIAN, open_to


@open_to(CLINICIAN)
def own_exercises(clinic: Clinic) -> dict[str, Exercise]:
    """Returns the clinic's own exercises, by key."""
    with clinic.reading() as db:
        return stored.by_key(db)


@open_to(CLINICIAN)
def save_own_exercise(
    clinic: Clinic, exercise: Exercise, demands_confirmed: bool, seen: Exercise | None = None
) -> Exercise:
    """Adds an exercise under a new key or, given the one that the user saw, replaces that."""
    with clinic.changing() as change:
        others = stored.by_key(change.db)
        if seen and others.pop(seen.key, None) != seen:
            raise ChangedMeanwhileError("this exercise")
        key = seen.key if seen else f"own_{secrets.token_hex(6)}"
        exercise = checked(replace(exercise, key=key), [*library().values(), *others.values()])
        if not demands_confirmed:
            message = "Confirm its demands. Only those that are ticked can rule it out."
            raise FieldError("confirmed", message)
        stored.save(change, exercise)
        detail = f"{exercise.name}: {', '.join(sorted(exercise.demands)) or 'no demands'}"
        change.audit("edited an exercise" if seen else "added an exercise", detail=detail)
        return exercise


@open_to(CLINICIAN)
def remove_own_exercise(clinic: Clinic, seen: Exercise) -> None:
    """Takes an exercise out of the picker. Plans that have it keep their own copy."""
    with clinic.changing() as change:
        if stored.by_key(change.db).get(seen.key) != seen:
            raise ChangedMeanwhileError("this exercise")
        stored.delete(change, seen.key)
        change.audit("removed an exercise", detail=seen.name)
