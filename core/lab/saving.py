"""Turns what a training made into a model's files, and writes them to a folder."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from core.files import writing_folder
from core.models.card import Card, card_from_json, card_to_json
from core.models.trained import CARD, TrainedModel, version_of


def package_model(kind: str, files: dict[str, bytes], card: Card) -> TrainedModel:
    """Returns the model that a training made, with its version. It refuses a card with blanks."""
    required = (f.name for f in fields(card) if f.default is f.default_factory is MISSING)
    if blank := [name for name in required if not getattr(card, name)]:
        raise ValueError(f"A card cannot be saved without: {', '.join(blank)}")
    card = replace(card, kind=kind, version=version_of(files), files=sorted(files))
    return TrainedModel(kind, card.version, card_from_json(card_to_json(card)), files.copy)


def save_model(model: TrainedModel, folder: Path) -> None:
    """Writes a model's files and card to a folder."""
    with writing_folder(folder) as new_file:
        for name, content in model.files.items():
            new_file(name).write(content)
        new_file(CARD).write(card_to_json(model.card).encode())


def arrays_to_bytes(arrays: Mapping[str, np.ndarray], dtype: type | None = None) -> bytes:
    """Returns the named arrays as a safetensors file."""
    return safetensors.numpy.save({k: np.ascontiguousarray(v, dtype) for k, v in arrays.items()})
