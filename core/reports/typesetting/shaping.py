"""Turns letters into positioned glyphs, with HarfBuzz."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple
from unicodedata import category

import uharfbuzz as hb
from fontTools.unicodedata import script

from core.reports.typesetting.font_search import cjk_font, font_for, is_invisible, main_font

_COMMON = "Zyyy"  # the script of spaces, digits and punctuation
# As in the paragraphs that reportlab sets, so that English looks the same throughout a sheet.
_LATIN_FEATURES = {"kern": False, "liga": False}


class Glyphs(NamedTuple):
    """Some glyphs of a font, each as its number, x and y, and the width that they take."""

    font: hb.Font
    placed: tuple[tuple[int, int, int], ...]
    width: int


class Cluster(NamedTuple):
    """The least text that can be drawn alone, such as a letter with its marks."""

    text: str
    glyphs: Glyphs
    level: int  # odd where it reads from right to left
    thickened: bool  # bold, in a font that is not


def shape(text: str, levels: list[int], bold: bool, language: str) -> list[Cluster]:
    """Returns the text's clusters in reading order.

    `language` chooses between the Chinese and Korean forms of a Han character.
    """
    if any(script(letter) in ("Hira", "Kana") for letter in text):
        language = "ja"
    elif language != "ko":
        language = "zh-Hans"
    clusters = []
    for (code, level), group in groupby(_letters(text, levels), lambda each: each[1:]):
        for font, words in _font_runs([each[0] for each in group], code, bold):
            thickened = bold and font is not main_font(True)
            for piece, glyphs in _shape_run(words, font, code, level, language):
                clusters.append(Cluster(piece, glyphs, level, thickened))
    return clusters


def _letters(text: str, levels: list[int]) -> list[tuple[str, str, int]]:
    """Returns each letter together with its marks, its script and its level."""
    letters: list[tuple[str, str, int]] = []
    for letter, level in zip(text, levels, strict=True):
        is_mark = category(letter) in ("Mn", "Mc", "Me", "Lm") or is_invisible(letter)
        if is_mark and letters and letters[-1][2] == level and letters[-1][0] != " ":
            before, code, _ = letters[-1]
            if font_for(before + letter):
                letters[-1] = (before + letter, code, level)
                continue
        letters.append((letter, script(letter), level))
    return letters


def _font_runs(letters: list[str], code: str, bold: bool) -> Iterator[tuple[hb.Font, str]]:
    """Yields letters of one script with their fonts. Any with no font is a question mark."""
    # Letters join only within one font, so a word is kept in one if any has it all.
    whole = None if code == _COMMON else font_for("".join(letters), bold)
    for font, group in groupby(letters, lambda letter: whole or font_for(letter, bold)):
        run = list(group)
        yield (font, "".join(run)) if font else (main_font(bold), "\ufffd" * len(run))


def _shape_run(
    text: str, font: hb.Font, code: str, level: int, language: str
) -> Iterator[tuple[str, Glyphs]]:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(letter) for letter in text])
    buffer.direction = "rtl" if level % 2 else "ltr"
    buffer.script = "Hani" if code == _COMMON and font is cjk_font() else code
    buffer.language = language if font is cjk_font() else "und"
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    hb.shape(font, buffer, _LATIN_FEATURES if code in ("Latn", _COMMON) else {})
    found = {}
    shaped = zip(buffer.glyph_infos, buffer.glyph_positions or [], strict=True)
    for start, group in groupby(shaped, lambda each: each[0].cluster):
        placed, x = [], 0
        for glyph, position in group:
            if glyph.codepoint:  # 0 is the box, which an invisible character must not get
                placed.append((glyph.codepoint, x + position.x_offset, position.y_offset))
                x += position.x_advance
        found[start] = Glyphs(font, tuple(placed), x)
    for start, end in pairwise([*sorted(found), len(text)]):
        if visible := "".join(each for each in text[start:end] if not is_invisible(each)):
            yield visible, found[start]
