"""Lists patients on the Today page: a card for each list, and a row for each patient."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QWidget

from gui import theme
from gui.widgets.controls import button, icon_label, label, restyle
from gui.widgets.layouts import Part, Stretched, column, fill, row

MORE_SHOWN = 50  # rows are widgets, so a long list is built a part at a time


class AgendaRow(QFrame):
    """A patient's name and ID, with lines under them. A click anywhere opens the patient."""

    def __init__(
        self,
        patient_id: str,
        name: str,
        open_patient: Callable[[], object],
        *lines: Part,
        action: QWidget | None = None,
    ) -> None:
        super().__init__()
        self.setObjectName("row")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.patient_id, self.action = patient_id, action
        self.name = button((name or f"Patient {patient_id}").replace("&", "&&"), open_patient)
        restyle(self.name, "role", "name")
        number = label(patient_id, "small", wrap=False)
        for each in (self.name, number):
            each.setMinimumWidth(20)  # a long one is cut, so that the page is not widened
        top = row(self.name, number, None)
        if action:
            top.addWidget(action)
        layout = column(top, *lines, spacing=3)
        layout.setContentsMargins(14, 7, 14, 10)
        self.setLayout(layout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.rect().contains(
            event.position().toPoint()
        ):
            self.name.click()


def line(icon: str, text: str, tone: str = "", details: Sequence[str] = ()) -> QHBoxLayout:
    """Returns an icon in one of the theme's tones, and a sentence with any details under it."""
    said = label(text)
    restyle(said, "urgent", tone == "danger")
    words = column(said, *(label(each, "small") for each in details), spacing=2)
    layout = row(Stretched(words), spacing=6)
    picture = icon_label(icon, theme.TONES[tone][0] if tone else theme.MUTED, 16)
    layout.insertWidget(0, picture, alignment=Qt.AlignmentFlag.AlignTop)
    return layout


class ListCard(QFrame):
    """A card with a heading and a count, and then rows, or a sentence if there are none."""

    def __init__(
        self, icon: str, title: str, if_empty: str, counted: bool = True, first: int = 10
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.rows: list[AgendaRow] = []
        self._listed: Sequence[Any] = []
        self._first = first
        self._counted, self._count = counted, label(role="chip", wrap=False, tone="plain")
        top = row(icon_label(icon), label(title, "heading", wrap=False), self._count, None)
        top.setContentsMargins(14, 12, 14, 10)
        self._body, self._empty = column(spacing=0), label(if_empty, "muted")
        self._empty.setContentsMargins(14, 0, 14, 14)
        self.more = button("", self._show_more)
        restyle(self.more, "role", "quiet")
        self.setLayout(column(top, self._empty, self._body, self.more, spacing=0))

    def show_rows(self, listed: Sequence[Any], row_of: Callable[[Any], AgendaRow]) -> None:
        """Shows a row for each of the first things listed, or for as many as were shown before."""
        self._listed, self._row_of = listed, row_of
        self.rows = [*map(row_of, listed[: max(self._first, len(self.rows))])]
        fill(self._body, *self.rows)
        self._count.setText(f"{len(listed):,}")
        self._count.setVisible(self._counted and bool(listed))
        self._empty.setVisible(not listed)
        self._offer_more()

    def _show_more(self) -> None:
        added = [*map(self._row_of, self._listed[len(self.rows) :][:MORE_SHOWN])]
        self.rows += added
        for each in added:
            self._body.addWidget(each)
            each.show()
        added[0].name.setFocus()
        self._offer_more()

    def _offer_more(self) -> None:
        left = len(self._listed[len(self.rows) :])
        self.more.setText(f"Show more ({left:,} left)")
        self.more.setVisible(bool(left))
