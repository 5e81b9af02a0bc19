"""Gives the window's icons, which are Material Design Icons from the QtAwesome package."""

from functools import cache

from PySide6.QtGui import QIcon

from gui import theme


@cache
def icon(name: str, colour: str = theme.INK) -> QIcon:
    """Returns an icon by its name in that set, such as "calendar-today"."""
    import qtawesome

    return qtawesome.icon(f"mdi6.{name}", color=colour)
