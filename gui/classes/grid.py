"""Provides the table of members that the Classes page's tabs share, and its choice of a day."""

from collections.abc import Sequence
from datetime import date, timedelta
from html import escape

from PySide6.QtCore import QDate, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QResizeEvent
from PySide6.QtWidgets import QDateEdit, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from core.prescription.exercise_class import ClassMember
from core.prescription.readiness import Readiness, Ready
from gui import theme
from gui.icons import icon
from gui.widgets.controls import button, named
from gui.widgets.layouts import row

ROW_HEIGHT, TWO_LINES, TALLEST_ROW, NAME_WIDTH = 31, 44, 72, 190
# Each has a tone and an icon, so that colour is never the only sign.
LOOKS = {
    Ready.NO: ("danger", "hand-back-right"),
    Ready.GENTLY: ("caution", "feather"),
    Ready.YES: ("", ""),
}


def cell(text: str = "", tone: str = "", picture: str = "", tip: str = "") -> QTableWidgetItem:
    """Returns a read-only cell, in one of the theme's tones and with an icon if they are given."""
    item = QTableWidgetItem(text)
    item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
    if tone:
        item.setForeground(QColor(theme.TONES[tone][0]))
        item.setBackground(QColor(theme.TONES[tone][1]))
    if picture:
        drawn = icon(picture, theme.TONES[tone][0] if tone else theme.MUTED).pixmap(QSize(36, 36))
        (steady := QIcon(drawn)).addPixmap(drawn, QIcon.Mode.Selected)
        item.setIcon(steady)
    if tip:
        item.setToolTip(f"<p>{escape(tip)}</p>")  # a paragraph wraps, and users' text stays text
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, tip)
    return item


def name_cell(member: ClassMember, readiness: Readiness) -> QTableWidgetItem:
    """Returns a member's name, marked if they must not exercise or may do so only gently."""
    tip = f"ID {member.patient.patient_id}. {readiness.label}. {readiness.in_full}"
    return cell(member.patient.display_name, *LOOKS[readiness.ready], tip)


class MemberGrid(QTableWidget):
    """A row for each member. The cell with the cursor is outlined, so it keeps its colour."""

    def __init__(self, name: str, least_row: int = ROW_HEIGHT) -> None:
        super().__init__()
        self._least_row = least_row
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setIconSize(QSize(18, 18))
        self.setStyleSheet(
            f"QTableView {{ outline: none; }} QTableView::item:focus {{ color: {theme.INK}; "
            f"background: {theme.TINT}; border: 2px solid {theme.ACCENT}; }}"
        )
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        header.setDefaultAlignment(left | Qt.AlignmentFlag(Qt.TextFlag.TextWordWrap.value))

    def show_cells(
        self, headings: Sequence[str], rows: Sequence[Sequence[QTableWidgetItem]]
    ) -> None:
        """Replaces every cell, and leaves the cursor where it was."""
        self.clearSpans()
        self.setColumnCount(len(headings))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(list(headings))
        for at, cells in enumerate(rows):
            for column, item in enumerate(cells):
                self.setItem(at, column, item)
        self._share_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_height()

    def _share_height(self) -> None:
        """Rows grow only once all of them have room for two lines."""
        share = self.maximumViewportSize().height() // (self.rowCount() + 1)
        height = min(share, TALLEST_ROW) if share >= TWO_LINES else self._least_row
        self.verticalHeader().setMinimumSectionSize(height)
        self.verticalHeader().setDefaultSectionSize(height)

    def share_width(self, least: int) -> None:
        """Gives the names their width, and the other columns equal shares of at least `least`."""
        header = self.horizontalHeader()
        header.setMinimumSectionSize(least)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(0, NAME_WIDTH)


class DayChooser(QWidget):
    """Chooses today or an earlier day."""

    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._today = date.min
        self.box = named(name, QDateEdit())
        self.box.setCalendarPopup(True)
        self.box.setKeyboardTracking(False)
        self.box.setDisplayFormat("ddd d MMM yyyy")
        self.box.setMinimumSize(150, 30)
        self.box.dateChanged.connect(self._moved)
        earlier = button("", lambda: self.choose(self.day - timedelta(1)), icon="chevron-left")
        self._back = button("Back to today", lambda: self.choose(self._today))
        self.setLayout(row(named("The day before", earlier), self.box, self._back, spacing=4))
        self._back.hide()

    @property
    def day(self) -> date:
        return date(*self.box.date().getDate())

    def set_today(self, today: date) -> None:
        """Sets the latest day that can be chosen, and moves to it if it is a new day."""
        if today != self._today:
            self._today = today
            self.box.setMaximumDate(QDate(today.year, today.month, today.day))
            self.choose(today)

    def choose(self, day: date) -> None:
        """Moves to a day."""
        self.box.setDate(QDate(day.year, day.month, day.day))

    def _moved(self) -> None:
        self._back.setVisible(self.day != self._today)
        self.changed.emit()
