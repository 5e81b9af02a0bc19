"""Finds a font for any letters: a bundled one where it can, or else one of the computer's."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from unicodedata import category

import uharfbuzz as hb

from core.reports import fonts

EM = 2048  # every font is scaled to this many units
_CJK = ("noto-cjk-sans-jp-regular", "noto_cjk_sans_jp_regular/NotoSansCJKjp-Regular.otf")
# The plain faces of Linux, Windows and macOS, by how their files' names begin.
_PREFERRED = ("notosans", "nirmala", "leelaw", "segoe", "kohinoor", "thonburi", "geeza", "arial")


def font_folders() -> list[Path]:
    """Returns the folders in which Linux, macOS and Windows keep fonts."""
    folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
    folders += ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    if os.name == "nt":
        folders = ["%WINDIR%/Fonts", "%LOCALAPPDATA%/Microsoft/Windows/Fonts"]
    return [Path(os.path.expanduser(os.path.expandvars(folder))) for folder in folders]


def is_invisible(letter: str) -> bool:
    """Tells whether a character only guides the layout, as joiners and variation selectors do."""
    selects = "\ufe00" <= letter <= "\ufe0f" or "\U000e0100" <= letter <= "\U000e01ef"
    return selects or category(letter) == "Cf"


@lru_cache(10_000)
def font_for(letters: str, bold: bool = False) -> hb.Font | None:
    """Returns the best font that has all these letters, or None if there is none."""
    codes = {ord(letter) for letter in letters if not is_invisible(letter)}
    # What a font keeps at a control or private code is not what the writer saw.
    if any(category(chr(code)) in ("Cc", "Co", "Cs") for code in codes):
        return None
    return next((font for font in _fonts(bold) if all(map(font.get_nominal_glyph, codes))), None)


def unprintable(text: str) -> str:
    """Returns the characters of `text` that no font on this computer has, each once."""
    letters = (letter for letter in dict.fromkeys(text) if not letter.isspace())
    return "".join(letter for letter in letters if not font_for(letter))


@cache
def main_font(bold: bool) -> hb.Font:
    """Returns the font of the sheets' Latin text."""
    return _open(fonts.file_of(fonts.BOLD if bold else fonts.REGULAR))[0]


def cjk_file() -> Path:
    """Returns the file of the bundled font for Chinese, Japanese and Korean."""
    return Path(str(distribution(_CJK[0]).locate_file(_CJK[1])))


@cache
def cjk_font() -> hb.Font:
    """Returns the bundled font for Chinese, Japanese and Korean."""
    return _open(cjk_file())[0]


def _fonts(bold: bool) -> Iterator[hb.Font]:
    """Yields fonts from the best, and opens none before it is needed."""
    yield main_font(bold)
    yield main_font(False)
    yield cjk_font()
    yield from _installed()


@cache
def _installed() -> list[hb.Font]:
    """Returns the computer's fonts, with the upright, regular and plain ones first."""
    ranked = []
    for path in sorted(path for folder in font_folders() for path in _font_files(folder)):
        for font in filter(_can_embed, _open(path)):
            rank = (
                font.get_style_value(hb.StyleTag.ITALIC),
                abs(font.get_style_value(hb.StyleTag.WEIGHT) - 400),
                abs(font.get_style_value(hb.StyleTag.WIDTH) - 100),
                not path.name.lower().startswith(_PREFERRED),
                not {"GSUB", "morx"} & set(font.face.table_tags),  # it cannot join letters
            )
            ranked.append((rank, font))
    return [font for _, font in sorted(ranked, key=lambda each: each[0])]


def _font_files(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        for name in names:
            # Last Resort has a box for every character.
            wanted = not name.lower().startswith("lastresort")
            if wanted and name.lower().endswith((".ttf", ".otf", ".ttc", ".otc")):
                yield Path(parent, name)


def _open(path: Path) -> list[hb.Font]:
    """Returns the fonts in a file, which are none if it is damaged or cannot be read."""
    try:
        blob = hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:
        return []
    found = [hb.Font(hb.Face(blob, index)) for index in range(hb.Face(blob).count)]
    for font in found:
        font.scale = (EM, EM)
    return found


def _can_embed(font: hb.Font) -> bool:
    """Tells whether a font's letters are outlines, which its licence lets a document hold."""
    face = font.face
    rights = int.from_bytes(face.reference_table("OS/2").data[8:10])
    forbidden = rights & 0x000F == 0x0002 or rights & 0x0200
    pictures = face.has_color_png or face.has_color_paint or face.has_color_svg
    return bool({"glyf", "CFF ", "CFF2"} & set(face.table_tags)) and not (forbidden or pictures)
