"""The energy of a bout, or of a table of them: by METs, or by the paper's networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import IO

import numpy as np

from core.clinical import energy
from core.clinical.fields import Field
from core.errors import FieldError, UserError
from core.models.energy.bouts import (
    AGE,
    INPUTS,
    MINUTES,
    NETWORKS,
    WEIGHT,
    bmi,
    check_bout,
    metabolic_load,
)
from core.models.trained import Trained, shipped
from core.readers.hints import NO_HINTS, Hints
from core.store import models
from core.store.clinic import Clinic
from core.workflows.roles import ANYONE, open_to
from core.workflows.typed import typed_answer

DEFAULT = "met"
METHODS = {DEFAULT: "METs for the person's age"} | {
    name: f"Paper's benchmark: {words}" for name, words in NETWORKS.items()
}
BENCHMARK_ONLY = "Not for advice: the paper's calories came from a faulty formula."
_FAHRENHEIT = replace(INPUTS["body_temp"], low=86, high=113, unit="°F")


@dataclass(frozen=True)
class Estimate:
    kcal: float
    bmi: float | None
    metabolic_load: float | None
    intensity: str
    warning: str
    source: str = ""


def needed(method: str) -> tuple[str, ...]:
    if method == DEFAULT:
        return ("activity", "age", "weight_kg", "minutes")
    return tuple(name for name in INPUTS if name != "body_temp")


def questions(us_units: bool) -> dict[str, Field]:
    """A Unit only multiplies, so Fahrenheit is a field of its own."""
    return INPUTS | ({"body_temp": _FAHRENHEIT} if us_units else {})


@open_to(*ANYONE)
def calculate(clinic: Clinic, method: str, typed: Mapping[str, str], us_units: bool) -> Estimate:
    """`typed` has the text of each question, and the keys of the sex and the activity."""
    bout = np.array(
        [[_answer(spec, typed, method, us_units) for spec in questions(us_units).values()]]
    )
    check_bout(bout[0], us_units)
    if method == DEFAULT:
        if not (activity := typed.get("activity")):
            raise FieldError("activity", "Choose the activity.")
        source = energy.source(activity, bout[0, AGE])
        return replace(_by_mets(bout, [activity])[0], source=source)
    with clinic.reading() as db:
        trained = models.in_use(db, "energy", None)
    source = f"{NETWORKS[method]}, version {trained.version}."
    if trained != shipped("energy"):
        source += f" This version was trained here instead. {trained.card.data}"
    return replace(_by_network(bout, trained, method, "auto")[0], source=source)


def _answer(spec: Field, typed: Mapping[str, str], method: str, us_units: bool) -> float:
    if not (text := typed.get(spec.name, "").strip()):
        if spec.name in needed(method):
            raise FieldError(spec.name, f"{spec.label} is needed.")
        return np.nan
    if spec.options:
        return text == "male"
    number = typed_answer(spec, text, us_units)
    assert isinstance(number, float)
    spec.check(number, date.max, us_units)
    return (number - 32) / 1.8 if spec is _FAHRENHEIT else number


def add_energy(
    path: Path, method: str, device: str, out: IO[bytes], hints: Hints = NO_HINTS
) -> int:
    """Writes the table as CSV with its estimates, and returns how many of them have a warning.
    If a sheet was left out, it raises once the rest are written."""
    import pyarrow as pa

    from core.readers.bouts import read_bouts
    from core.reports.table_files import write_csv

    bouts = read_bouts(path, hints)
    if method == DEFAULT and "activity" not in bouts.table.columns:
        raise UserError(
            f"{path.name} has no “activity” column. Add one, with values such as walking, cycling "
            "or gardening, or use --model dnn for the paper's benchmark network."
        )
    bouts.need(needed(method))
    inputs = bouts.inputs()
    if method == DEFAULT:
        try:
            found = _by_mets(inputs, bouts.activities())
        except FieldError as error:
            raise UserError(f"{bouts.place(int(inputs[:, AGE].argmin()))}: {error}") from error
    else:
        found = _by_network(inputs, shipped("energy"), method, device)
    added = {
        name: pa.array([_rounded(getattr(each, name)) for each in found])
        for name in ("kcal", "bmi", "metabolic_load", "intensity", "warning")
    }
    headings, texts = zip(*bouts.own_columns(), strict=True)
    kept = [f"{name}_given" if name.lower() in added else name for name in headings]
    table = pa.table([*map(pa.array, texts), *added.values()], [*kept, *added])
    write_csv(out, table.schema, [table])
    if bouts.table.left_out:
        raise UserError("\n".join(bouts.table.left_out))
    return sum(bool(each.warning) for each in found)


def _rounded(value: object) -> object:
    return round(value, 2) if isinstance(value, float) else value


def _by_mets(inputs: np.ndarray, activities: Sequence[str]) -> list[Estimate]:
    bouts = zip(activities, *inputs[:, [AGE, WEIGHT, MINUTES]].T.tolist(), strict=True)
    return _estimates(inputs, np.array([energy.kcal(*each) for each in bouts]), [""] * len(inputs))


def _by_network(inputs: np.ndarray, trained: Trained, name: str, device: str) -> list[Estimate]:
    from core.models.energy.model import loaded

    networks = loaded(trained)
    warnings = [
        why and f"May be far off. Outside what the network was trained on: {why}."
        for why in networks.scaling.unfamiliar(inputs)
    ]
    return _estimates(inputs, networks.kcal(name, inputs, device), warnings)


def _estimates(inputs: np.ndarray, kcal: np.ndarray, warnings: list[str]) -> list[Estimate]:
    at_rest = energy.MET * energy.KCAL_PER_ML * inputs[:, WEIGHT] * inputs[:, MINUTES]
    classes = map(energy.intensity_of, np.round(kcal / at_rest, 6))
    words = [each.label if each else "sedentary" for each in classes]
    both = (bmi(inputs), metabolic_load(inputs))
    indices = (np.ma.masked_invalid(each).tolist() for each in both)  # NaN becomes None
    return [Estimate(*each) for each in zip(kcal.tolist(), *indices, words, warnings, strict=True)]
