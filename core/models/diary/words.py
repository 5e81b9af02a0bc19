"""Text as words, with their spelling mended and their starting vectors."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import numpy as np

MOST_WORDS = 160
COMMON = 4000  # the first words of the vocabulary
# A Chinese or Japanese character stands alone, since no spaces part the words.
_TOKEN = re.compile(
    r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+(?:['’]t\b)?|\d+(?:[.:,]\d+)*|[.,;!?\n]"
)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
Span = tuple[int, int]


def tokens(text: str) -> list[tuple[str, Span]]:
    """Every number is "0", every stop is ".", and "didn't" is "didnt"."""
    found = []
    for match in _TOKEN.finditer(text):
        word = match[0].lower().replace("'", "").replace("’", "")
        word = "0" if word[0].isdigit() else "." if word in ";!?\n" else word
        found.append((word, match.span()))
        if len(found) == MOST_WORDS:
            break
    return found


def hashed(word: str) -> int:
    """A model keeps hashes of its training words, never the words: they may be names."""
    return zlib.crc32(word.encode())


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str]  # English, the likeliest in a diary first; the first is "", for any other
    vectors: np.ndarray  # a row for each word
    learned: frozenset[int] = frozenset()  # hashes of other words that training met
    _mended: dict[str, str] = field(default_factory=dict)

    @cached_property
    def rank(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    def knows(self, word: str) -> bool:
        return word in self.rank or hashed(word) in self.learned

    def mend(self, word: str) -> str:
        """For an unknown word, the likeliest that is one slip away, or a common one like it."""
        if self.knows(word) or not 3 <= len(word) <= 20:
            return word
        if word not in self._mended:
            near = (each for each in _slips(word) if each in self.rank)
            nearest = min(near, key=self.rank.__getitem__, default="")
            self._mended[word] = nearest or self._like(word)
        return self._mended[word]

    def _like(self, word: str) -> str:
        if len(word) <= 5:
            return word
        alike = [each for each in self.words[:COMMON] if each[:1] == word[0]]
        return (*get_close_matches(word, alike, 1, 0.77), word)[0]

    def read(self, text: str) -> list[str]:
        return [self.mend(word) for word, _ in tokens(text)]

    def understands(self, text: str) -> bool:
        """Half of it must be known words. Short words and mended ones count for less, since other
        languages have many that look like English."""
        words = [word for word, _ in tokens(text) if word.isalpha()]
        sizes = [min(len(word), 5) for word in words]
        known = [self._credit(word) for word in words]
        return bool(words) and 2 * float(np.dot(sizes, known)) >= sum(sizes)

    def _credit(self, word: str) -> float:
        if self.knows(word):
            return 1
        if self.mend(word) == word:
            return 0
        return 0.5 if len(word) > 4 else 0.25


def _slips(word: str) -> Iterator[str]:
    """People seldom get the first letter wrong."""
    for at in range(1, len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in _LETTERS:
            yield before + letter + after
            yield before + letter + after[1:]
