"""Lists diary entries, and highlights the words that decided each one's activity."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from core.formatting import date_and_time, long_date
from core.lifelog.diary import DiaryEntry
from core.models.diary.classes import activity_words
from core.prescription.diary_credit import Credit, alerts_of
from gui import theme
from gui.widgets.table import Index, ItemTable

TEXT_COLUMN = 1
WIDTHS = {0: 140, 2: 130, 3: 84, 4: 44, 5: 190}


def describe_credit(credit: Credit) -> str:
    """Says in a few words what an entry adds to the week, or why it adds nothing."""
    entry = credit.entry
    if alerts := alerts_of(entry):
        return f"⚠ {', '.join(alerts).capitalize()}"
    if entry.unsure:
        return "Nothing until confirmed"
    if credit.intensity is None:
        return "Not exercise"
    if not credit.active:
        return "Light: not active minutes"
    if entry.minutes is None:
        return "Nothing without minutes"
    if not credit.added:
        return "Seen by the wearable"
    added = f"{credit.added} {credit.intensity.label} min"
    return f"{added}, rest seen" if credit.added < entry.minutes else added


def highlighted_text(entry: DiaryEntry) -> QTextLayout:
    """Returns an entry's text with its deciding words highlighted.

    It formats ranges of plain text, so that a patient's words are never read as markup.
    """

    def units(end: int) -> int:  # Qt counts an emoji as two
        return len(entry.text[:end].encode("utf-16-le")) // 2

    look, ranges = QTextCharFormat(), []
    look.setBackground(QColor("#FBE58F"))
    look.setForeground(QColor(theme.INK))
    look.setFontUnderline(True)
    for start, end in entry.words:
        span = QTextLayout.FormatRange()
        span.start, span.length, span.format = units(start), units(end) - units(start), look
        ranges.append(span)
    layout = QTextLayout("".join(" " if letter.isspace() else letter for letter in entry.text))
    layout.setFormats(ranges)
    return layout


class _HighlightDelegate(QStyledItemDelegate):
    def __init__(self, table: "EntryTable") -> None:
        super().__init__(table)
        self._table = table

    def displayText(self, value: object, locale: object) -> str:
        return ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        layout, box = highlighted_text(self._table.items[index.row()].entry), option.rect
        layout.setFont(option.font)
        layout.setTextOption(QTextOption(Qt.AlignmentFlag.AlignLeft))
        layout.beginLayout()
        height = 0.0
        while (line := layout.createLine()).isValid():
            line.setLineWidth(box.width() - 8)
            line.setPosition(QPointF(0, height))
            height += line.height()
        layout.endLayout()
        painter.save()
        painter.setClipRect(box)
        painter.setPen(
            QColor("white" if self._table.selectionModel().isSelected(index) else theme.INK)
        )
        layout.draw(painter, QPointF(box.x() + 4, box.y() + max((box.height() - height) / 2, 3)))
        painter.restore()


class EntryTable(ItemTable[Credit]):
    """The table of a patient's diary entries."""

    def __init__(self) -> None:
        headings = ["When", "Entry", "Activity", "Sure", "Min", "Adds to the week"]
        super().__init__("Diary entries", headings, _cells)
        self.setItemDelegateForColumn(TEXT_COLUMN, _HighlightDelegate(self))
        self.verticalHeader().setDefaultSectionSize(38)
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setSectionResizeMode(TEXT_COLUMN, QHeaderView.ResizeMode.Stretch)

    def show_credits(self, credits: Sequence[Credit]) -> None:
        """Lists the entries, each with what it adds to the week."""
        self.show_items(credits)
        for column, width in WIDTHS.items():
            self.setColumnWidth(column, width)


def _cells(credit: Credit) -> list[str]:
    entry = credit.entry
    return [
        date_and_time(entry.when) if entry.when else long_date(entry.on),
        entry.text,
        "Unsure" if entry.unsure else activity_words(entry.activity),
        "Confirmed" if entry.confirmed_by else f"{entry.confidence:.0%}",
        str(entry.minutes or "—"),
        describe_credit(credit),
    ]
