"""Provides a slim line across the top of the window, with at most one button."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from gui.theme import TONES
from gui.widgets.controls import button, label
from gui.widgets.layouts import Stretched, row


class Notice(QFrame):
    """A warning that is hidden while it has no text. Without an action it has no button."""

    def __init__(
        self, tone: str, action_text: str = "", action: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.setStyleSheet(
            f"Notice {{ background: {TONES[tone][1]}; }} QPushButton {{ padding: 1px 10px; }}"
        )
        self._text, self.button = label(tone=tone), button(action_text, action or (lambda: None))
        self.setLayout(layout := row(Stretched(self._text), self.button))
        layout.setContentsMargins(12, 3, 12, 3)
        self.button.setVisible(action is not None)
        self.hide()

    def say(self, text: str = "") -> None:
        """Shows a message, or hides the notice if there is no text."""
        self._text.setText(text)
        self.setVisible(bool(text))
