"""Provides read-only tables of text."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QStyle, QTableView

from core.result_table import ResultTable
from gui.widgets.controls import style_of

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_GRID = 2  # pixels: the line between cells, and one for rounding
WRAPPED_ROWS, ROWS_IN_VIEW = 500, 40
Item = TypeVar("Item")


class _TextModel(QAbstractTableModel):
    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = []

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return (
            self.rows[index.row()][index.column()] if role == Qt.ItemDataRole.DisplayRole else None
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        named = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if named else None


class TextTable(QTableView):
    """A read-only table of text, in which whole rows are selected."""

    def __init__(self, name: str, headings: Sequence[str]) -> None:
        super().__init__()
        self._model = _TextModel(headings)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setResizeContentsPrecision(40)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._model.rows

    def set_headings(self, headings: Sequence[str]) -> None:
        """Replaces the headings, and removes every row."""
        self._model.beginResetModel()
        self._model.headings, self._model.rows = headings, []
        self._model.endResetModel()

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Replaces the rows, and fits the columns to them."""
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        for column in range(last := self._model.columnCount() - 1):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + (4 if last > 7 else 14))

    def wrap(self, widest: int, first: int = WRAPPED_ROWS) -> None:
        """Narrows wide columns, and makes rows tall enough to show all their text: the `first`
        ones now, and the others as they come into view."""
        self.setWordWrap(True)
        for column in range(self._model.columnCount() - 1):
            self.setColumnWidth(column, min(self.columnWidth(column), widest))

        def fit(from_top: int, resized: int = -1, _: int = 0, new: int = 0) -> None:
            # Qt reports a stretched column's new width before `columnWidth` has it.
            columns = range(self._model.columnCount())
            widths = [new if at == resized else self.columnWidth(at) for at in columns]
            top = max(self.rowAt(0), 0)
            for row in {*range(from_top), *range(top, top + ROWS_IN_VIEW)}:
                if row < len(self.rows):
                    heights = map(self._text_height, self.rows[row], widths)
                    self.setRowHeight(row, max(28, max(heights) + 6))

        self.horizontalHeader().sectionResized.connect(lambda *resized: fit(first, *resized))
        self.verticalScrollBar().valueChanged.connect(lambda _: fit(0))
        fit(first)

    def _text_height(self, text: str, width: int) -> int:
        margin = style_of(self).pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin, None, self) + 1
        room = max(width - 2 * margin - _GRID, 1)
        return (
            self.fontMetrics().boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text).height()
        )

    def fit_height(self, most: int = 10_000) -> None:
        """Makes the table as tall as its rows, up to `most` pixels."""
        self.ensurePolished()
        needed = self.horizontalHeader().sizeHint().height() + 28 * len(self.rows) + 6
        self.setFixedHeight(min(needed, most))


class ItemTable(TextTable, Generic[Item]):
    """A table with a row for each item, which `cells` turns into text."""

    def __init__(
        self, name: str, headings: Sequence[str], cells: Callable[[Item], Sequence[str]]
    ) -> None:
        super().__init__(name, headings)
        self._cells = cells
        self.items: Sequence[Item] = []

    def show_items(self, items: Sequence[Item], select_first: bool = False) -> None:
        """Replaces the rows with one for each item."""
        self.items = items
        self.show_rows([self._cells(item) for item in items])
        if select_first:
            self.selectRow(0)

    @property
    def selected_item(self) -> Item | None:
        rows = self.selectionModel().selectedRows()
        return self.items[rows[0].row()] if rows else None

    @property
    def current_item(self) -> Item:
        """The item that has the cursor, or else the first. The table must not be empty."""
        return self.items[max(self.currentIndex().row(), 0)]


def result_table(result: ResultTable, most_height: int = 10_000) -> TextTable:
    """Returns a table that shows a result, and is as tall as its rows."""
    table = TextTable(result.title, result.columns)
    table.show_rows(result.rows)
    table.fit_height(most_height)
    return table
