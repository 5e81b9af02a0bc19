"""Keeps methods, sources and caveats one click away."""

from PySide6.QtWidgets import QPushButton, QWidget

from gui import theme
from gui.widgets.controls import button


def disclosure(what: str, *hidden: QWidget) -> QPushButton:
    """Hides these widgets, and returns a small button that shows and hides them."""

    def show(shown: bool) -> None:
        switch.setText(f"{'Hide' if shown else 'Show'} {what}")
        for each in hidden:
            each.setVisible(shown)

    switch = button("", lambda: show(hidden[0].isHidden()))
    switch.setStyleSheet(
        f"QPushButton {{ color: {theme.ACCENT}; font-size: 12px; padding: 2px 4px; "
        "border: 2px solid transparent; background: transparent; }"
        f"QPushButton:focus, QPushButton:hover {{ border-color: {theme.ACCENT}; }}"
    )
    show(False)
    return switch
