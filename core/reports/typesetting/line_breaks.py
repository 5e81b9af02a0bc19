"""Breaks a paragraph into lines: at spaces, and between the characters of Chinese and Thai."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from unicodedata import category, east_asian_width

from fontTools.unicodedata import script

from core.reports.typesetting.shaping import Cluster

_NEVER_FIRST = "，。、；：！？,.;:!?%％…·・～〜ー々"
_SPACED_NUMBER = re.compile(r"\d \d")  # as in a telephone number
_NO_BREAK_SPACES = "\u00a0\u202f"
# Thai words can be told apart only with a dictionary, but these always begin a syllable.
_THAI_LEADING_VOWELS = "เแโใไ"


def words(clusters: Sequence[Cluster]) -> Iterator[list[Cluster]]:
    """Yields the stretches that stay on one line, each with the spaces that follow it."""
    word = list(clusters[:1])
    for before, after in pairwise(clusters):
        around = "".join(cluster.text for cluster in [*word[-2:], after])
        if _may_break(before.text[-1], after.text[0]) and not _SPACED_NUMBER.fullmatch(around):
            yield word
            word = []
        word.append(after)
    yield word


def width_of(clusters: Sequence[Cluster]) -> int:
    """Returns the width of some clusters, in font units."""
    return sum(cluster.glyphs.width for cluster in clusters)


def break_lines(clusters: Sequence[Cluster], width: float) -> list[list[Cluster]]:
    """Returns lines that fit a width in font units. Only a word wider than that is split."""
    lines: list[list[Cluster]] = [[]]
    used = 0
    for word in words(clusters):
        fits = width_of(_trimmed(word)) <= width
        for piece in [word] if fits else [[cluster] for cluster in word]:
            needed = width_of(_trimmed(piece))
            if used and needed and used + needed > width:
                lines.append([])
                used = 0
            lines[-1] += piece
            used += width_of(piece)
    return [_trimmed(line) for line in lines]


def _trimmed(clusters: list[Cluster]) -> list[Cluster]:
    end = len(clusters)
    while end and clusters[end - 1].text.isspace():
        end -= 1
    return clusters[:end]


def _may_break(before: str, after: str) -> bool:
    if after.isspace() or after in _NEVER_FIRST or category(after) in ("Pe", "Pf"):
        return False
    if before.isspace():
        return before not in _NO_BREAK_SPACES
    # A number keeps the character that follows it, which is its unit.
    if before.isdigit() or before in "～〜" or category(before) in ("Ps", "Pi"):
        return False
    return _is_unspaced(before) or _is_unspaced(after) or after in _THAI_LEADING_VOWELS


def _is_unspaced(letter: str) -> bool:
    """Tells whether a character is Chinese or Japanese. Korean is as wide, but has spaces."""
    return east_asian_width(letter) in ("W", "F") and script(letter) != "Hang"
