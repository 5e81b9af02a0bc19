"""Where a model's training data comes from, if that takes the readers or the store."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from core.models.kind import Kind
from core.progress import Progress

if TYPE_CHECKING:
    from core.store.clinic import Clinic


class DataSource(Protocol):
    """The data goes to another process, so it must pickle, and hold no name, ID or key."""

    def read_folder(self, folder: Path, progress: Progress) -> Any: ...

    def read_clinic(self, clinic: "Clinic", study: str | None, progress: Progress, /) -> Any:
        """From one study's participants or, with None, the clinic's own patients. It is needed
        only with `Kind.clinic_gives`."""


def data_for(kind: Kind) -> DataSource:
    module = f"{__name__}.{kind.source}" if kind.source else f"{kind.package}.data"
    return importlib.import_module(module)
