"""Writing a file whole or not at all, and clearing up after a crash."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from core.errors import UserError


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Private to its owner, since it holds health data. An older file survives a failure."""
    draft = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written: {error.strerror}. Close it, or choose another place."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def remove_left_overs(folder: Path, pattern: str) -> None:
    """What a crash left behind. Anything under two days old may be another program's."""
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):  # that program has just finished
            if time.time() - path.stat().st_mtime > 2 * 86400:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
