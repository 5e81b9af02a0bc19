"""Where a clinic lives. Light to import, because the first screen needs it."""

import os
from pathlib import Path

import platformdirs

DATABASE = "clinic.db"
KEYS = "keys.json"
BACKUPS = "backups"
ERASED = "erased.txt"
BACKUP_STATE = "backup-state.json"
DAMAGE = "damage.json"


def default_folder() -> Path:
    named = os.environ.get("STRIDERX_CLINIC")
    return Path(named) if named else platformdirs.user_data_path("StrideRx", False) / "clinic"


def holds_clinic(folder: Path) -> bool:
    """True even if one of the two files is lost, so that the other is never overwritten."""
    return (folder / DATABASE).exists() or (folder / KEYS).exists()


def is_inside(path: Path, folder: Path) -> bool:
    """True for the folder itself too. Links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
