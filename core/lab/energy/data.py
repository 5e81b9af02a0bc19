"""Reads the calorie networks' data."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np

from core.clinical.chart import Observation
from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.errors import UserError
from core.lab.energy import respirometry
from core.lab.energy.training_set import Bouts
from core.lifelog.daylog import DayLog
from core.lifelog.runs import runs
from core.models.energy.bouts import INPUTS, possible
from core.progress import Progress
from core.readers.bouts import read_labelled
from core.store import patients
from core.store.clinic import Clinic
from core.workflows.activity import day_logs
from core.workflows.patients import members
from core.workflows.roles import ADMINISTRATOR, RESEARCHER, open_to

SHORTEST_BOUT = 5  # minutes


def read_folder(folder: Path, progress: Progress) -> Bouts:
    """Reads exercise.csv and calories.csv, and any measured walks in the folder beside theirs."""
    progress(0, "Reading the bouts")
    found = {path.stem.lower(): path for path in sorted(folder.glob("*")) if path.is_file()}
    if not {"exercise", "calories"} <= set(found):
        raise UserError(f"{folder} needs both exercise.csv and calories.csv.")
    labelled = read_labelled(found["exercise"], found["calories"])
    measured = folder.absolute().parent / respirometry.FILE
    walks = respirometry.read_walks(measured) if measured.is_file() else None
    return Bouts(*labelled, "A folder's exercise.csv and calories.csv.", walks)


@open_to(RESEARCHER, ADMINISTRATOR)
def read_clinic(clinic: Clinic, study: str | None, progress: Progress) -> Bouts:
    """Finds bouts in the imported minutes of a study or, with None, the clinic."""
    found = []
    for number, patient in enumerate(members(clinic, study, progress)):
        with clinic.reading() as db:
            seen = patients.observations(db, patient.patient_id)
        for day in day_logs(clinic, patient.patient_id) if patient.sex else ():
            body = _body(patient, seen, day.summary.date)
            if None not in body:
                found += [(*body, *bout, number) for bout in _bouts(day)]
    rows = np.array(found, float).reshape(-1, len(INPUTS) + 2)
    rows = rows[possible(rows[:, :-2])]
    origin = (
        f"Runs of at least {SHORTEST_BOUT} moving minutes in imported wearable data, with the "
        "device's own calories."
    )
    return Bouts(rows[:, :-2], rows[:, -2], rows[:, -1].astype(int), origin)


def _body(patient: Patient, seen: list[Observation], day: date) -> list[float | None]:
    """Returns sex, age, height and weight as last measured by that day, or else as first."""
    chart, ever = chart_on(patient, seen, day), chart_on(patient, seen, date.max).history
    sizes = (
        chart.number(name) or next(iter(ever.get(name, {}).values()), None)
        for name in ("height_cm", "weight_kg")
    )
    return [
        patient.sex == "male",
        chart.age,
        *(size if isinstance(size, int | float) else None for size in sizes),
    ]


def _bouts(day: DayLog) -> Iterator[tuple[float, float, float, float]]:
    """Yields each bout's minutes, mean heart rate, NaN for temperature, and kcal.

    Values spread out from a coarser total are not used, since they would give a bout the calories
    of the rest around it.
    """
    rows = day.minutes
    moving = ((rows["steps"] > 0) & (rows["steps_span"] == 1)) | (rows["device_level"] > 1)
    measured = (rows["heart_rate"] > 0) & (rows["kcal"] > 0) & (rows["kcal_span"] == 1)
    for start, end in zip(*runs(rows["worn"] & moving & measured), strict=True):
        if len(bout := rows[start:end]) >= SHORTEST_BOUT:
            yield len(bout), bout["heart_rate"].mean(), np.nan, bout["kcal"].sum()
