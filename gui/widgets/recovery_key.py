"""Shows a recovery key, once."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from gui.widgets.controls import button, label
from gui.widgets.layouts import column, row


class RecoveryKeyView(QWidget):
    """A key with a Print button. The user can go on only after saying that it is kept."""

    def __init__(self, key: str, proceed_text: str, proceed: Callable[[], object]) -> None:
        super().__init__()
        self._key, shown = key, label(key, "heading", tone="plain")
        shown.setStyleSheet("font-family: monospace; padding: 14px")
        shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
        shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.kept = QCheckBox("I have printed it or written it down")
        onward = button(proceed_text, proceed, primary=True)
        onward.setEnabled(False)
        self.kept.toggled.connect(onward.setEnabled)
        advice = label(
            "If the password is lost, only this key opens the clinic. Keep it locked away, "
            "apart from this computer. It is not shown again."
        )
        actions = row(onward, button("Print…", self._print), None)
        title = label("Your recovery key", "title")
        self.setLayout(column(title, advice, shown, self.kept, actions, spacing=14))

    def _print(self) -> None:
        from gui.widgets.printing import print_text  # slow, and the first screen imports this

        print_text(self, f"StrideRx recovery key\n\n{self._key}\n\nKeep it locked away.")
