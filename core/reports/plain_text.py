"""Lays out text that must paste cleanly into any health record."""

from collections.abc import Iterable

# Older records keep only ASCII. Letters with accents are left alone, since they spell names.
_PLAIN = str.maketrans(
    {"–": "-", "—": "-", "−": "-", "×": "x", "“": '"', "”": '"', "‘": "'", "’": "'", "·": "-"}
    | {"≥": ">=", "≤": "<=", "²": "2", "°": "deg ", "…": "...", "\u2068": "", "\u2069": ""}
)


def paragraphs(*parts: Iterable[object]) -> str:
    """Returns each part's lines, with a blank line between parts and no typographic signs."""
    blocks = ("\n".join(map(str, lines)) for lines in parts)
    return "\n\n".join(filter(None, blocks)).translate(_PLAIN)


def section(heading: str, lines: Iterable[object]) -> list[object]:
    """Returns the lines under their heading, or nothing if there are none."""
    listed = list(lines)
    return [heading, *listed] if listed else []


def listed(lines: Iterable[object]) -> list[str]:
    """Returns each line as an item of a list."""
    return [f"- {each}" for each in lines]
