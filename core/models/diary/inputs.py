"""Encodes diary entries as the network's input arrays."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from core.models.diary.entries import DiaryInput
from core.models.diary.negation import marks_of
from core.models.diary.words import Vocabulary, hashed

OWN_VECTORS = 8192  # rows of the embedding that training learns, shared by hash
CLOCK_FEATURES = 8
POOL = 2


class NetworkInputs(NamedTuple):
    """Words are [entry, position, 3]: a row of the starting vectors, a row of the learned ones,
    and a mark. Zeros pad them."""

    text: np.ndarray
    tags: np.ndarray
    place: np.ndarray
    clock: np.ndarray


def inputs_of(
    entries: Sequence[DiaryInput], texts: Sequence[list[str]], known: Vocabulary
) -> NetworkInputs:
    """Encodes a batch of entries. `texts` are their words."""
    return NetworkInputs(
        _coded(texts, known),
        _coded([known.read(" ".join(entry.tags)) for entry in entries], known),
        _coded([known.read(entry.place) for entry in entries], known),
        np.array([_clock(entry.when) for entry in entries], np.float32),
    )


def _coded(texts: Sequence[list[str]], known: Vocabulary) -> np.ndarray:
    width = POOL * math.ceil(max(1, *map(len, texts)) / POOL)
    codes = np.zeros((len(texts), width, 3), np.int32)
    pairs = {
        word: (known.rank.get(word, 0), 2 + hashed(word) % (OWN_VECTORS - 2))
        if known.knows(word)
        else (0, 1)
        for word in {word for words in texts for word in words}
    }
    for row, words in enumerate(texts):
        if words:
            codes[row, : len(words), :2] = [pairs[word] for word in words]
            codes[row, : len(words), 2] = marks_of(words)
    return codes


def _clock(when: datetime | None) -> list[float]:
    """Places the time on circles for the day, half-day, week and year, so 23:59 is beside 00:01."""
    if when is None:
        return [0.0] * CLOCK_FEATURES
    day = (when.hour + when.minute / 60) / 24
    turns = (day, 2 * day, when.weekday() / 7, when.timetuple().tm_yday / 366)
    return [wave(math.tau * turn) for turn in turns for wave in (math.sin, math.cos)]
