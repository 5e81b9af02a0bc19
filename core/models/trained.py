"""Loads a trained model's data-only files and its card."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path

import resources
from core.errors import UserError
from core.models.card import Card, card_from_json

SHIPPED = resources.FOLDER / "models"
CARD = "card.json"
Files = Mapping[str, bytes]


@dataclass(frozen=True)
class TrainedModel:
    """A model's files and card.

    Two are equal by version, so what is built from them can be cached.
    """

    kind: str
    version: str
    card: Card = field(compare=False)
    read_files: Callable[[], Files] = field(compare=False, repr=False)

    @cached_property
    def files(self) -> Files:
        """Returns the files' contents by name, reading them on first use."""
        return self.read_files()

    def __reduce__(self) -> tuple[object, ...]:
        """Leaves out the files that were read, which would travel with each of a worker's jobs."""
        return TrainedModel, (self.kind, self.version, self.card, self.read_files)


def version_of(files: Files) -> str:
    """Returns a hash of the files, which is the model's version."""
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()[:12]


def load(folder: Path) -> TrainedModel:
    """Loads the model in a folder, and refuses one whose files do not match their card."""
    try:
        card = card_from_json((folder / CARD).read_text("utf-8"))
        files = _files(folder, card)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise UserError(
            f"{folder} does not hold a whole model. Choose a folder that “striderx train” wrote."
        ) from error
    if version_of(files) != card.version:
        raise UserError(f"The files in {folder} do not match their card. Train the model again.")
    return TrainedModel(card.kind, card.version, card, files.copy)


@cache
def shipped(kind: str) -> TrainedModel:
    """Returns the model of this kind that comes with StrideRx."""
    card = card_from_json((SHIPPED / kind / CARD).read_text("utf-8"))
    return TrainedModel(kind, card.version, card, partial(_files, SHIPPED / kind, card))


def _files(folder: Path, card: Card) -> dict[str, bytes]:
    return {name: (folder / Path(name).name).read_bytes() for name in card.files}
