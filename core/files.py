"""Writing a file, whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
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
