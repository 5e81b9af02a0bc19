"""Where a clinic lives. Light to import, because the first screen needs it."""

import os
from pathlib import Path

import platformdirs

DATABASE = "clinic.db"
KEYS = "keys.json"
BACKUPS = "backups"


def default_folder() -> Path:
    named = os.environ.get("STRIDERX_CLINIC")
    return Path(named) if named else platformdirs.user_data_path("StrideRx", False) / "clinic"


def holds_clinic(folder: Path) -> bool:
    """True even if one of the two files is lost, so that the other is never overwritten."""
    return (folder / DATABASE).exists() or (folder / KEYS).exists()


def damaged(path: Path) -> str:
    return (
        f"{path} is missing or damaged. Choose “Restore a backup” where you sign in, or run "
        f"“striderx restore”. The automatic backups are in {path.parent / BACKUPS}."
    )
