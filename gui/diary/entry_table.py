"""Lists each activity of the diary's entries, and highlights the words that decided it."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from core.formatting import date_and_time, long_date
from core.lifelog.diary import AlertStatus, DiaryActivity, DiaryEntry
from core.models.diary.classes import NOT_EXERCISE, activity_words
from core.prescription.diary_credit import NOT_AEROBIC, Credit, alert_statuses, alerts_of
from gui import theme
from gui.widgets.controls import timer
from gui.widgets.table import WRAPPED_ROWS, Index, ItemTable

TEXT_COLUMN, ROW_HEIGHT = 1, 38
WIDTHS = {0: 140, 2: 130, 3: 84, 4: 44, 5: 210}


def describe_credit(credit: Credit) -> str:
    """Says in a few words what an activity adds to the week, and what its entry's alerts are."""
    alerts = ", ".join(
        f"{alert} ({status})" if status is not AlertStatus.OPEN else alert
        for alert, status in alert_statuses(credit.entry).items()
    ).capitalize()
    if alerts_of(credit.entry):
        return f"⚠ {alerts}" if credit.index == 0 else "No points, with an alert"
    return f"{_adds(credit)}. {alerts}" if alerts and credit.index == 0 else _adds(credit)


def why_at_odds(entry: DiaryEntry, done: DiaryActivity) -> str:
    """Says how an imported row's minutes differ from its words, or nothing if they do not."""
    if done.row_minutes is None:
        return ""
    written = " and ".join(
        f"{each.minutes or 'none'} for {activity_words(each.activity).lower()}"
        for each in entry.activities
    )
    return f"The imported row has {done.row_minutes} minutes, but its words give {written}."


def _adds(credit: Credit) -> str:
    done = credit.done
    if done.unsure:
        return "Nothing until confirmed"
    if credit.intensity is None or done.activity in NOT_EXERCISE:
        return "Not exercise"
    if not credit.active and done.activity in NOT_AEROBIC:
        return "Nothing: a light chore"
    if done.minutes is None:
        return "Nothing without minutes"
    if not credit.active:
        return "Only to a light plan"
    if not credit.added:
        return "Seen by the wearable"
    added = f"{credit.added} {credit.intensity.label} min"
    return f"{added}, rest seen" if credit.added < done.minutes else added


def highlighted_text(entry: DiaryEntry) -> QTextLayout:
    """Returns an entry's text with the deciding words of all its activities highlighted.

    It formats ranges of plain text, so that a patient's words are never read as markup.
    """

    def units(end: int) -> int:  # Qt counts an emoji as two
        return len(entry.text[:end].encode("utf-16-le")) // 2

    look, ranges = QTextCharFormat(), []
    look.setBackground(QColor("#FBE58F"))
    look.setForeground(QColor(theme.INK))
    look.setFontUnderline(True)
    for start, end in sorted({span for each in entry.activities for span in each.words}):
        span = QTextLayout.FormatRange()
        span.start, span.length, span.format = units(start), units(end) - units(start), look
        ranges.append(span)
    layout = QTextLayout("".join(" " if letter.isspace() else letter for letter in entry.text))
    layout.setFormats(ranges)
    return layout


def _lay_out(layout: QTextLayout, font: QFont, width: int) -> float:
    """Breaks a text into lines that fit a cell, and returns their height."""
    layout.setFont(font)
    layout.setTextOption(QTextOption(Qt.AlignmentFlag.AlignLeft))
    layout.beginLayout()
    height = 0.0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width - 8)
        line.setPosition(QPointF(0, height))
        height += line.height()
    layout.endLayout()
    return height


class _HighlightDelegate(QStyledItemDelegate):
    def __init__(self, table: "EntryTable") -> None:
        super().__init__(table)
        self._table = table

    def displayText(self, value: object, locale: object) -> str:
        return ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        layout, box = highlighted_text(self._table.items[index.row()].entry), option.rect
        height = _lay_out(layout, option.font, box.width())
        painter.save()
        painter.setClipRect(box)
        painter.setPen(
            QColor("white" if self._table.selectionModel().isSelected(index) else theme.INK)
        )
        layout.draw(painter, QPointF(box.x() + 4, box.y() + max((box.height() - height) / 2, 3)))
        painter.restore()


class EntryTable(ItemTable[Credit]):
    """The table of a patient's diary, with a row for each activity."""

    def __init__(self) -> None:
        headings = ["When", "Entry", "Activity", "Sure", "Min", "Adds to the week"]
        super().__init__("Diary entries", headings, _cells)
        self.setItemDelegateForColumn(TEXT_COLUMN, _HighlightDelegate(self))
        self.setWordWrap(True)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setSectionResizeMode(TEXT_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().sectionResized.connect(self._resized)
        # Filling the table resizes the column a dozen times, and only the last width matters.
        self._refit = timer(self, 0, self._fit_rows, once=True)

    def _resized(self, column: int) -> None:
        if column == TEXT_COLUMN:
            self._refit.start()

    def show_credits(self, credits: Sequence[Credit]) -> None:
        """Lists the activities, each with what it adds to the week, beside their entry's text."""
        self.clearSpans()
        self.show_items(credits)
        for at, credit in enumerate(credits):
            if credit.index == 0 and credit.entry.others:
                for column in (0, TEXT_COLUMN):
                    self.setSpan(at, column, len(credit.entry.activities), 1)
        for column, width in WIDTHS.items():
            self.setColumnWidth(column, width)
        self._refit.start()

    def _fit_rows(self) -> None:
        """Makes the rows of the latest entries tall enough for the whole of their text."""
        for at, credit in enumerate(self.items[:WRAPPED_ROWS]):
            text = highlighted_text(credit.entry)
            needed = _lay_out(text, self.font(), self.columnWidth(TEXT_COLUMN)) + 8
            self.setRowHeight(at, max(ROW_HEIGHT, ceil(needed / len(credit.entry.activities))))


def _cells(credit: Credit) -> list[str]:
    entry, done = credit.entry, credit.done
    at_odds = done.row_minutes is not None
    return [
        date_and_time(entry.when) if entry.when else long_date(entry.on),
        entry.text,
        "Unsure" if done.unsure and not at_odds else activity_words(done.activity),
        "Confirmed" if done.confirmed_by else f"{done.confidence:.0%}",
        f"{done.minutes or ''}?" if at_odds else str(done.minutes or "—"),
        describe_credit(credit),
    ]
