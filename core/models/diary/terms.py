"""TF-IDF over hashed words and pairs of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.models.diary.words import hashed

BUCKETS = 1 << 17


def terms_of(words: list[str]) -> np.ndarray:
    """Never empty: the start and the end count as words."""
    pairs = map(" ".join, pairwise(["^", *words, "$"]))
    return np.array(sorted({hashed(term) % BUCKETS for term in (*words, *pairs)}))


@dataclass(frozen=True, eq=False)
class TermModel:
    rarity: np.ndarray  # the inverse document frequency of each bucket
    weights: np.ndarray  # [bucket, class]
    bias: np.ndarray

    def values(self, terms: np.ndarray) -> np.ndarray:
        rarity = self.rarity[terms]
        return rarity / max(float(np.linalg.norm(rarity)), 1e-6)

    def scores(self, texts: Sequence[list[str]]) -> np.ndarray:
        rows = [self.values(terms) @ self.weights[terms] for terms in map(terms_of, texts)]
        return np.array(rows) + self.bias
