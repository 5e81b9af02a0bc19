"""What a training learns from: entries, and how often each is drawn."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from core.lab.diary.augmentation import FOLDER, composed, varied
from core.lab.diary.public_data import rows_of
from core.models.diary.entries import DiaryInput
from core.models.diary.model import vocabulary_from
from core.models.diary.words import Vocabulary, tokens


class Source(NamedTuple):
    entries: Sequence[DiaryInput]
    share: float  # of the training
    balance: float = 0.0  # 1 draws each class equally often, and 0 each entry


@dataclass(frozen=True)
class Lessons:
    entries: list[DiaryInput]
    weights: np.ndarray  # they add up to 1


def lessons_from(*sources: Source, without: Sequence[DiaryInput] = ()) -> Lessons:
    """No text in `without` is learned."""
    barred = {plain(entry.text) for entry in without}
    entries, weights = [], []
    for source, share, balance in sources:
        if kept := [entry for entry in source if plain(entry.text) not in barred]:
            sizes = Counter(entry.label for entry in kept)
            weight = np.array([sizes[entry.label] ** -balance for entry in kept])
            entries += kept
            weights.append(weight * share / weight.sum())
    return Lessons(entries, np.concatenate(weights) / sum(map(np.sum, weights)))


def first_person(
    entries: Sequence[DiaryInput], count: int, seed: int, share: float
) -> list[Source]:
    """Written entries, their variations, and `count` composed ones."""
    rng = random.Random(seed)
    variations = [each for _ in range(1 + count // 12_000) for each in varied(entries, rng)]
    made = composed(entries, count, rng)
    return [
        Source(each, share * part)
        for each, part in ((entries, 0.15), (variations, 0.25), (made, 0.6))
    ]


def plain(text: str) -> str:
    """Texts that differ only in case, punctuation or numbers are the same text."""
    return " ".join(word for word, _ in tokens(text) if word.isalnum())


@cache
def english() -> Vocabulary:
    return vocabulary_from((FOLDER / "english.safetensors").read_bytes())


def written(test: "HeldOut") -> list[DiaryInput]:
    """Any that the test set shares are left out here, before they can be varied."""
    entries = [
        DiaryInput(row["text"], label=row["label"]) for row in rows_of(FOLDER / "written.csv")
    ]
    return lessons_from(Source(entries, 1), without=test.entries).entries


@dataclass(frozen=True)
class HeldOut:
    entries: list[DiaryInput]
    minutes: list[int]  # 0 where an entry gives none
    groups: dict[str, np.ndarray]  # a mask for each style and each trap


def held_out() -> HeldOut:
    """The test entries. Only a card's totals may come from them."""
    rows = rows_of(FOLDER / "held_out.csv")
    groups: dict[str, np.ndarray] = {}
    for column in ("style", "trap"):
        values = np.array([row[column].replace("_", " ") or "none" for row in rows])
        groups |= {f"{column.title()}: {each}": values == each for each in np.unique(values)}
    return HeldOut(
        [DiaryInput(row["text"], label=row["label"]) for row in rows],
        [round(float(row["minutes"].strip() or 0)) for row in rows],
        groups,
    )
