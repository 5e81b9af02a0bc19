"""The energy of a bout, or of a table of them: by METs, or by the paper's networks."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO

from core.clinical import energy
from core.errors import FieldError, UserError
from core.models.energy.bouts import (
    AGE,
    NETWORKS,
)
from core.models.energy.estimates import DEFAULT, Estimate, by_mets, by_network, needed
from core.models.trained import shipped
from core.readers.bout_form import typed_bout
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.store import models
from core.store.clinic import Clinic
from core.workflows.roles import ANYONE, open_to


@open_to(*ANYONE)
def calculate(clinic: Clinic, method: str, typed: Mapping[str, str], us_units: bool) -> Estimate:
    """Estimates the energy of one bout. `typed` has the text of each question, and the keys of the
    sex and the activity."""
    bout = typed_bout(typed, method, us_units)
    if method == DEFAULT:
        if not (activity := typed.get("activity")):
            raise FieldError("activity", "Choose the activity.")
        source = energy.source(activity, bout[0, AGE])
        return replace(by_mets(bout, [activity])[0], source=source)
    with clinic.reading() as db:
        trained = models.in_use(db, "energy", None)
    source = f"{NETWORKS[method]}, version {trained.version}."
    if trained != shipped("energy"):
        source += f" This version was trained here instead. {trained.card.data}"
    return replace(by_network(bout, trained, method, "auto")[0], source=source)


def add_energy(
    path: Path, method: str, device: str, out: IO[bytes], options: ReadingOptions = DEFAULT_OPTIONS
) -> int:
    """Writes the table as CSV with its estimates, and returns how many of them have a warning.
    If a sheet was left out, it raises once the rest are written."""
    import pyarrow as pa

    from core.readers.bouts import read_bouts
    from core.reports.table_files import write_csv

    bouts = read_bouts(path, options)
    if method == DEFAULT and "activity" not in bouts.table.columns:
        raise UserError(
            f"{path.name} has no “activity” column. Add one, with values such as walking, cycling "
            "or gardening, or use --model dnn for the paper's benchmark network."
        )
    bouts.need(needed(method))
    inputs = bouts.inputs()
    if method == DEFAULT:
        try:
            found = by_mets(inputs, bouts.activities())
        except FieldError as error:
            raise UserError(f"{bouts.place(int(inputs[:, AGE].argmin()))}: {error}") from error
    else:
        found = by_network(inputs, shipped("energy"), method, device)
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
