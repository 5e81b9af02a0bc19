"""Lays out short coloured labels in as many lines as they need, so that none is cut off."""

from collections.abc import Iterable

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from gui.widgets.controls import label

GAP = 4


class Chips(QWidget):
    """A row of chips that wraps. A chip that is wider than the row wraps its own words."""

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[QLabel] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_chips(self, chips: Iterable[tuple[str, str]] = ()) -> None:
        """Replaces the chips with these, each a text and a tone."""
        for old in self.labels:
            old.hide()
            old.deleteLater()
        self.labels = [label(text, "chip", False, tone) for text, tone in chips]
        for each in self.labels:
            each.setParent(self)
            each.show()
        self._arrange()

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        left = top = bottom = 0
        for each in self.labels:
            each.setWordWrap(False)
            size = each.sizeHint()
            if size.width() > self.width():
                each.setWordWrap(True)
                size = QSize(self.width(), each.heightForWidth(self.width()))
            if left and left + size.width() > self.width():
                left, top = 0, bottom + GAP
            each.setGeometry(QRect(left, top, size.width(), size.height()))
            left, bottom = left + size.width() + GAP, max(bottom, top + size.height())
        self.setFixedHeight(bottom)
