"""Files that ship with the product."""

from pathlib import Path

FOLDER = Path(__file__).parent
ICON = FOLDER / "icon.png"
CHEVRON = FOLDER / "chevron.svg"
