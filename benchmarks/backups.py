"""Automatic backups of a clinic and of one ten times its size, against copying the database file.

python -m benchmarks.backups [PATIENTS]

Each patient has a year of minutes. Every figure is a ratio to one copy that is synced to the disk.
Bytes written are counted on Linux and Windows only.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil

from core.clinical.patient import Patient
from core.demo.lifelogs import Habits, generate
from core.store.clinic import Clinic
from core.workflows.access import create_clinic
from core.workflows.backups import back_up_if_due, save_backup
from core.workflows.imports import save_recording
from core.workflows.patients import save_patient

ZONE, TODAY, LATER = ZoneInfo("UTC"), date(2025, 1, 1), 7


def written() -> float:
    """Returns how many bytes this process has written."""
    if not hasattr(psutil.Process, "io_counters"):
        return float("nan")
    counters = psutil.Process().io_counters()
    return float(getattr(counters, "write_chars", counters.write_bytes))


def cost(work: Callable[[], object]) -> tuple[float, ...]:
    """Returns the seconds, the CPU seconds and the bytes written."""
    start = (time.perf_counter(), time.process_time(), written())
    work()
    return (time.perf_counter() - start[0], time.process_time() - start[1], written() - start[2])


def medians(costs: list[tuple[float, ...]]) -> tuple[float, ...]:
    """Returns the median of each kind of cost."""
    return tuple(map(statistics.median, zip(*costs, strict=True)))


def copy(source: Path, target: Path) -> None:
    """Copies a file, and waits until it is on the disk."""
    with source.open("rb") as original, target.open("wb") as file:
        shutil.copyfileobj(original, file)
        file.flush()
        os.fsync(file.fileno())


def enrol(clinic: Clinic, names: list[str], days: int) -> None:
    """Adds patients who each have so many days of minutes."""
    recording = generate(Habits(days, (20, 30)), TODAY, ZONE, days)
    for name in names:
        with clinic.changing() as change:
            save_patient(change, patient := Patient(name, "UTC"))
            save_recording(change, patient, recording, [])


def measure(folder: Path, patients: int) -> None:
    """Prints the costs of backing up a clinic of so many patients."""
    clinic, _ = create_clinic(folder / "clinic", "ana", "a benchmark's password", "UTC")
    enrol(clinic, [f"P{number}" for number in range(patients)], 365)
    database, now = clinic.folder / "clinic.db", datetime.now(UTC)
    baseline = medians([cost(partial(copy, database, folder / f"copy{n}")) for n in range(3)])
    print(f"\n{patients} patients, {database.stat().st_size / 1e6:.0f} MB", end="")
    print(
        f", copied in {baseline[0]:.2f} s\n{'':32}{'Time':>8}{'CPU':>8}{'Written':>8}{'Folder':>8}"
    )

    def show(name: str, costs: tuple[float, ...], place: Path | None = None) -> None:
        ratios = [each / base for each, base in zip(costs, baseline, strict=True)]
        if place:
            held = sum(path.stat().st_size for path in place.rglob("*") if path.is_file())
            ratios.append(held / database.stat().st_size)
        print(f"{name:32}" + "".join(f"{ratio:8.2f}" for ratio in ratios))

    show("Checking the clinic alone", cost(clinic.check_whole))
    own, later = clinic.folder / "backups", []
    show("First backup", cost(partial(back_up_if_due, clinic, now=now)), own)
    for day in range(1, LATER + 1):
        enrol(clinic, [f"N{day}"], 7)
        later.append(cost(partial(back_up_if_due, clinic, now=now + timedelta(day))))
    show(f"Each of {LATER} more, a week added", medians(later), own)
    show("Saved as one file", cost(partial(save_backup, clinic, folder / "saved.srxbackup")))


if __name__ == "__main__":
    usual = int(sys.argv[1]) if sys.argv[1:] else 10
    for size in (usual, 10 * usual):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), size)
