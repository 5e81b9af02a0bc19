"""Scores text with linear models on the TF-IDF of hashed words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.models.diary.negation import marks_of
from core.models.diary.words import hashed

BUCKETS, STEM_BUCKETS = 1 << 17, 1 << 15
PAIR = 0.5  # what a pair of words counts for, beside a word
Terms = tuple[np.ndarray, np.ndarray]  # buckets, and the damped count in each


def terms_of(words: list[str]) -> Terms:
    """Counts the marked words and word pairs. The start and the end count, so it is never empty."""
    marked = [f"{word}{mark or ''}" for word, mark in zip(words, marks_of(words), strict=True)]
    counts = Counter([*marked, *map(" ".join, pairwise(["^", *words, "$"]))])
    sizes = [count**0.5 * (PAIR if " " in term else 1) for term, count in counts.items()]
    return np.array([hashed(term) % BUCKETS for term in counts]), np.array(sizes, np.float32)


def stems_of(words: list[str]) -> Terms:
    """Counts the words and their first four letters. The end counts, so it is never empty."""
    stems = [f"{word[:4]}-" for word in words if len(word) > 3]
    counts = Counter(hashed(term) % STEM_BUCKETS for term in (*words, *stems, "$"))
    return np.array(list(counts)), np.sqrt(np.array(list(counts.values()), np.float32))


@dataclass(frozen=True, eq=False)
class TermModel:
    rarity: np.ndarray  # the inverse document frequency of each bucket, from 0 to 1
    weights: np.ndarray  # [bucket, class]
    bias: np.ndarray
    terms = staticmethod(terms_of)
    # Under 1, so that a word counts for nearly as much in a paragraph as in a terse entry.
    length_power = 0.5

    def values(self, terms: Terms) -> np.ndarray:
        """Returns the terms' TF-IDF, scaled for the length of the text."""
        values = self.rarity[terms[0]] * terms[1]
        return values / float(values @ values) ** (self.length_power / 2)

    def scores(self, texts: Sequence[list[str]]) -> np.ndarray:
        """Returns logits as [text, class]."""
        rows = [self.values(terms) @ self.weights[terms[0]] for terms in map(self.terms, texts)]
        return np.array(rows) + self.bias


class CaptionModel(TermModel):
    """A model of video captions. Its last column is above zero for a text that reads like one."""

    terms = staticmethod(stems_of)
    length_power = 1.0
