"""Provides the box in which notes and letters are typed."""

from PySide6.QtWidgets import QPlainTextEdit

from gui import theme


class TextBox(QPlainTextEdit):
    """Plain text of several lines, which knows whether it was edited. Tab leaves it."""

    def __init__(self, name: str, text: str = "", hint: str = "") -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        self.setAccessibleName(name)
        self.setStyleSheet(
            f"TextBox {{ background: white; border: 1px solid {theme.LINE}; border-radius: 6px; "
            f"padding: 4px; }} TextBox:focus {{ border-color: {theme.ACCENT}; }}"
        )
        self.start_with(text)

    @property
    def text(self) -> str:
        return self.toPlainText().strip()

    @property
    def edited(self) -> bool:
        """Whether it holds text that is not kept. An emptied box has nothing to keep."""
        return self.text not in ("", self._kept)

    def start_with(self, text: str) -> None:
        """Shows this text, as not edited. If it is already shown, the cursor stays."""
        self._kept = text.strip()
        if text != self.toPlainText():
            self.setPlainText(text)
        self.mark_kept()

    def mark_kept(self) -> None:
        """Counts what is in the box as not edited."""
        self._kept = self.text
