"""Orders text that mixes directions, by the Unicode bidirectional algorithm (UAX 9).

Comments name the standard's rules. Its older embedding and override codes are read as isolates.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from unicodedata import bidirectional

_OPENERS = {"LRI": 0, "LRE": 0, "LRO": 0, "RLI": 1, "RLE": 1, "RLO": 1, "FSI": None}
_CLOSERS = ("PDI", "PDF")
_DEEPEST = 125
_BRACKETS = dict(zip("([{（［「『《【", ")]}）］」』》】", strict=True))
_SIDES = {"L": "L", "R": "R", "EN": "R", "AN": "R"}  # how a neutral character sees its neighbours


def has_right_to_left(text: str) -> bool:
    """Tells whether any of the text could be reordered."""
    return any(bidirectional(letter) in ("R", "AL", "AN") for letter in text)


def isolated(text: str) -> str:
    """Returns the text marked so that its direction leaves the words around it in their order."""
    return f"\u2068{text}\u2069" if has_right_to_left(text) else text


def base_level(text: str) -> int:
    """Returns 1 if the first letter outside any isolate is right-to-left, and otherwise 0."""
    kinds = (bidirectional(piece[0]) for piece in _pieces(text))
    return int(next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L")


def levels(text: str, base: int) -> list[int]:
    """Returns each character's level in a paragraph of level `base`. Odd is right-to-left."""
    pieces = list(_pieces(text))
    own = "R" if base % 2 else "L"
    kinds = _resolve_weak([bidirectional(piece[0]) for piece in pieces], own)
    _resolve_brackets(kinds, pieces, own)
    _resolve_neutral(kinds, own)
    rises = {"L": 1, "EN": 1, "AN": 1} if base % 2 else {"R": 1, "EN": 2, "AN": 2}  # I1, I2
    found = []
    for piece, kind in zip(pieces, kinds, strict=True):
        found.append(base + rises.get(kind, 0))
        if inner := piece[1:]:
            odd = _OPENERS[bidirectional(piece[0])]
            level = base + 1 + ((base + 1) % 2 != (base_level(inner) if odd is None else odd))
            found += levels(inner, level) if level <= _DEEPEST else [base] * len(inner)
    return found


def visual_order(line: Sequence[int]) -> list[int]:
    """Returns the places of a line's levels, from left to right (L2)."""
    order = list(range(len(line)))
    for level in range(max(line, default=0), 0, -1):
        for start, end in _spans([line[at] >= level for at in order]):
            order[start:end] = reversed(order[start:end])
    return order


def _pieces(text: str) -> Iterator[str]:
    """Yields each character, but an isolate's opening code together with what it holds."""
    start = depth = 0
    for at, kind in enumerate(map(bidirectional, text)):
        if kind in _CLOSERS and depth:
            depth -= 1
        if at and not depth:
            yield text[start:at]
            start = at
        depth += kind in _OPENERS
    if text:
        yield text[start:]


def _spans(flags: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each stretch of true flags."""
    for flag, group in groupby(range(len(flags)), flags.__getitem__):
        if flag:
            places = list(group)
            yield places[0], places[-1] + 1


def _resolve_weak(kinds: list[str], own: str) -> list[str]:
    """Settles marks, numbers and their separators (W1 to W7)."""
    kinds, strong = [own, *kinds, own], own
    for at, kind in enumerate(kinds):
        strong = kind if kind in ("L", "R", "AL") else strong
        if kind in ("NSM", "BN"):
            kinds[at] = kinds[at - 1]
        elif kind == "AL":
            kinds[at] = "R"
        elif kind == "EN" and strong == "AL":
            kinds[at] = "AN"
    for at in range(1, len(kinds) - 1):
        before, kind, after = kinds[at - 1 : at + 2]
        if before == after and (before, kind) in (("EN", "ES"), ("EN", "CS"), ("AN", "CS")):
            kinds[at] = before
    for start, end in _spans([kind == "ET" for kind in kinds]):
        if "EN" in (kinds[start - 1], kinds[end]):
            kinds[start:end] = ["EN"] * (end - start)
    for at, kind in enumerate(kinds):
        strong = kind if kind in ("L", "R") else strong
        if kind == "EN" and strong == "L":
            kinds[at] = "L"
    return kinds[1:-1]


def _resolve_brackets(kinds: list[str], pieces: list[str], own: str) -> None:
    """Gives both of a pair of brackets one direction (N0)."""
    pairs: list[tuple[int, int]] = []
    unclosed: list[tuple[str, int]] = []
    for at, piece in enumerate(pieces):
        if piece in _BRACKETS:
            unclosed.append((_BRACKETS[piece], at))
        elif piece in dict(unclosed):
            while (opened := unclosed.pop())[0] != piece:
                continue
            pairs.append((opened[1], at))
    for start, end in sorted(pairs):
        if inside := {_SIDES[kind] for kind in kinds[start:end] if kind in _SIDES}:
            before = next((_SIDES[kind] for kind in kinds[start::-1] if kind in _SIDES), own)
            kinds[start] = kinds[end] = own if own in inside else before


def _resolve_neutral(kinds: list[str], own: str) -> None:
    """Gives spaces and punctuation their neighbours' direction, or the paragraph's (N1, N2)."""
    sides = [own, *(_SIDES.get(kind, "") for kind in kinds), own]
    for start, end in _spans([kind not in _SIDES for kind in kinds]):
        kinds[start:end] = [sides[start] if sides[start] == sides[end + 1] else own] * (end - start)
