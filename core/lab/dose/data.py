"""Reads the dose network's data: trial arms, or one's own completed programmes."""

from dataclasses import replace
from pathlib import Path

from core.lab.dose import trial_arms
from core.models.dose.model import Programme
from core.progress import Progress
from core.store.clinic import Clinic
from core.workflows.follow_up import completed_programmes
from core.workflows.roles import ADMINISTRATOR, RESEARCHER, open_to


def read_folder(folder: Path, progress: Progress) -> trial_arms.TrialArms:
    """Reads the table of trial arms."""
    progress(0, "Reading the trial arms")
    return trial_arms.load(folder)


@open_to(RESEARCHER, ADMINISTRATOR)
def read_clinic(clinic: Clinic, study: str | None, progress: Progress) -> list[Programme]:
    """Reads the completed programmes in which the dose that was done is known.

    Each ID becomes a number, to keep a person in one fold.
    """
    numbers: dict[str, int] = {}
    return [
        replace(each, person=str(numbers.setdefault(each.person, len(numbers))))
        for found in completed_programmes(clinic, progress, study)
        if (each := found.programme)
    ]
