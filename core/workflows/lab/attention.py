"""The risk paper's data."""

from pathlib import Path

from core.errors import UserError
from core.models.attention import data
from core.models.attention.training import train
from core.progress import Progress
from core.store.clinic import Clinic
from core.workflows.roles import ADMINISTRATOR, RESEARCHER, open_to

__all__ = ["read_clinic", "read_folder", "train"]


def read_folder(folder: Path, progress: Progress) -> data.Tables:
    progress(0, "Reading the data")
    return data.load(folder)


@open_to(RESEARCHER, ADMINISTRATOR)
def read_clinic(clinic: Clinic, study: str | None, progress: Progress) -> data.Tables:
    raise UserError("The risk paper's network trains only on the public data. Choose its folder.")
