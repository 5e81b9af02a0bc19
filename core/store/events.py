"""The workouts and home readings of a patient's imports."""

from dataclasses import astuple

from sqlite_utils import Database

from core.clinical.patient import Patient
from core.lifelog.home_readings import HomeReading, distinct_readings
from core.lifelog.workouts import Workout, distinct_workouts

_OF_PATIENT = "WHERE import_id IN (SELECT id FROM imports WHERE patient_id = ?)"


def add(
    db: Database, number: int, workouts: tuple[Workout, ...], readings: tuple[HomeReading, ...]
) -> None:
    """Saves those of one import. They go when it is undone."""
    for table, events in (("workouts", workouts), ("home_readings", readings)):
        rows = [(number, *astuple(each)) for each in events]
        db.conn.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def workouts(db: Database, patient_id: str) -> list[Workout]:
    """Returns a patient's workouts as they were imported, with any repeats."""
    rows = db.execute(f"SELECT * FROM workouts {_OF_PATIENT} ORDER BY start", [patient_id])
    return [Workout(*row[1:]) for row in rows]


def readings(db: Database, patient_id: str) -> list[HomeReading]:
    """Returns a patient's home readings as they were imported, with any repeats."""
    rows = db.execute(f"SELECT * FROM home_readings {_OF_PATIENT} ORDER BY time", [patient_id])
    return [HomeReading(*row[1:]) for row in rows]


def workouts_of(db: Database, patient: Patient) -> list[Workout]:
    """Returns each of a patient's workouts once, oldest first."""
    return distinct_workouts(workouts(db, patient.patient_id), patient.zone)


def readings_of(db: Database, patient: Patient) -> list[HomeReading]:
    """Returns each of a patient's home readings once, oldest first."""
    return distinct_readings(readings(db, patient.patient_id), patient.zone)
