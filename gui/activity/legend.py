"""Builds the key to the level colours."""

from PySide6.QtWidgets import QHBoxLayout, QLabel

from core.lifelog.levels import LEVEL_COLOURS, SLEEP_COLOUR, Level
from gui.widgets.controls import label
from gui.widgets.layouts import row


def level_legend() -> QHBoxLayout:
    """Returns a row with a swatch and a name for each level, and for sleep."""
    entries = [
        *zip((level.label for level in Level), LEVEL_COLOURS, strict=True),
        ("Sleep", SLEEP_COLOUR),
    ]
    keys = []
    for name, colour in entries:
        swatch = QLabel()
        swatch.setFixedSize(13, 13)
        swatch.setStyleSheet(f"background: {colour}; border: 1px solid #9AA5AE; border-radius: 2px")
        keys.append(row(swatch, label(name, "small", wrap=False), spacing=4))
    return row(*keys, spacing=12)
