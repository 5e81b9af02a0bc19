"""Adds a clinic's own words to the vocabulary."""

from collections.abc import Iterable

import numpy as np

from core.models.diary.words import Vocabulary, hashed, tokens


def with_local_words(known: Vocabulary, texts: Iterable[str]) -> Vocabulary:
    """Adds the unknown words that three entries share: they are jargon or foreign, not typos."""
    met = [hashed(w) for text in texts for w in {w for w, _ in tokens(text)} - known.rank.keys()]
    codes, counts = np.unique(np.array(met, np.int64), return_counts=True)
    return Vocabulary(known.words, known.vectors, known.learned | set(codes[counts > 2].tolist()))
