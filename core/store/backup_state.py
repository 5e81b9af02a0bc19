"""What is remembered about backups outside the database, which may be too damaged to ask."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from core.files import writing
from core.store.folder import BACKUP_STATE
from core.store.rotation import SeenAhead


@dataclass
class BackupState:
    prefix: str = ""  # of this clinic's automatic backups
    second_folder: str = ""
    ahead: dict[str, SeenAhead] = field(default_factory=dict)  # by the backup's path

    @classmethod
    def load(cls, folder: Path) -> "BackupState":
        """Reads the state. It is empty if the file is lost or damaged, since the next backup writes
        it again."""
        try:
            stored = json.loads((folder / BACKUP_STATE).read_bytes())
            ahead = {
                path: SeenAhead(*(datetime.fromisoformat(at).astimezone(UTC) for at in times))
                for path, times in stored["ahead"].items()
            }
            return cls(str(stored["prefix"]), str(stored["second_folder"]), ahead)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return cls()

    def save(self, folder: Path) -> None:
        """Writes the state, if it has changed."""
        if self != self.load(folder):
            with writing(folder / BACKUP_STATE, clinics_own=True) as file:
                file.write(json.dumps(vars(self), default=datetime.isoformat, indent=1).encode())
