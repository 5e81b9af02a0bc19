"""Says, above everything else, who must not exercise today."""

from PySide6.QtWidgets import QFrame, QLabel

from core.prescription.exercise_class import ExerciseClass
from core.prescription.readiness import Ready
from gui import theme
from gui.classes.grid import LOOKS
from gui.icons import icon
from gui.widgets.controls import label
from gui.widgets.layouts import Stretched, column, fill, row

MOST_LISTED = 5


class StopPanel(QFrame):
    """Names those who must not exercise, each with the reason. It is hidden if there are none."""

    def __init__(self) -> None:
        super().__init__()
        tone, picture = LOOKS[Ready.NO]
        ink, paper = theme.TONES[tone]
        self.setStyleSheet(
            f"StopPanel {{ background: {paper}; border: 2px solid {ink}; border-radius: 8px; }}"
            f"QLabel {{ color: {ink}; }}"
        )
        (sign := QLabel()).setPixmap(icon(picture, ink).pixmap(30, 30))
        self._title, self._lines = label(role="heading", wrap=False), column(spacing=1)
        words = column(self._title, self._lines, spacing=1)
        self.setLayout(layout := row(sign, Stretched(words), spacing=12))
        layout.setContentsMargins(12, 5, 12, 6)
        self.hide()

    def show_class(self, found: ExerciseClass) -> None:
        """Lists the first few, and points to the register for the rest."""
        stopped = found.who_is(Ready.NO)
        self._title.setText(f"Must not exercise today: {len(stopped)} of {len(found.members)}")
        lines = []
        for each in stopped[:MOST_LISTED]:
            name = label(each.patient.display_name, wrap=False)
            name.setStyleSheet("font-weight: 600")
            lines.append(row(column(name, None, spacing=0), Stretched(label(each.readiness.brief))))
        if stopped[MOST_LISTED:]:
            lines.append(row(label("The others are marked in red in the register.")))
        fill(self._lines, *lines)
        self.setVisible(bool(stopped))
