"""Lists people in a table. Only rows in view become text, so its size does not matter."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal

from core.clinical.patient import folded
from core.cohort.columns import Filter, MemberColumn
from core.cohort.member import Member
from core.result_table import ResultTable
from gui.widgets.table import TextTable


class _LazyRows(Sequence[list[str]]):
    def __init__(self, members: list[Member], columns: Sequence[MemberColumn]) -> None:
        self._members, self._columns = members, columns
        self._made: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return len(self._members)

    def __getitem__(self, row: Any) -> Any:
        if row not in self._made:
            self._made[row] = [column.text(self._members[row]) for column in self._columns]
        return self._made[row]


class MemberTable(TextTable):
    """A table of a cohort's members, which can be sorted, searched and filtered."""

    opened = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(name, [])
        self.listed: list[Member] = []
        self._members: Sequence[Member] = []
        self._columns: Sequence[MemberColumn] = []
        self._searched: dict[str, str] = {}
        self._typed = ""
        self._filter: Filter = bool
        self.setSelectionMode(TextTable.SelectionMode.ExtendedSelection)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._list)
        self.activated.connect(lambda at: self.opened.emit(self.listed[at.row()].patient_id))

    def show_members(self, members: Sequence[Member], columns: Sequence[MemberColumn]) -> None:
        """Lists these members. If the columns are new, it sorts by the first."""
        self._members = members
        self._searched = {m.patient_id: folded(f"{m.name} {m.patient_id}") for m in members}
        if columns is not self._columns:
            self._columns = columns
            self.set_headings([each.title for each in columns])
            self.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self._list()

    def filter_by(self, typed: str, wanted: Filter = bool) -> None:
        """Lists only those who pass `wanted`, and whose name or ID has every typed word."""
        self._typed, self._filter = typed, wanted
        self._list()

    def keyPressEvent(self, event: Any) -> None:
        """Sorts by the column that has the focus when Ctrl+S is pressed."""
        if event.key() == Qt.Key.Key_S and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            header, at = self.horizontalHeader(), max(self.currentIndex().column(), 0)
            rising = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            again = rising and header.sortIndicatorSection() == at
            header.setSortIndicator(at, Qt.SortOrder(int(again)))
            self.setCurrentIndex(self.model().index(0, at))
        else:
            super().keyPressEvent(event)

    def _list(self) -> None:
        if not self._columns:
            return
        header, words = self.horizontalHeader(), folded(self._typed).split()
        value = self._columns[min(header.sortIndicatorSection(), len(self._columns) - 1)].value
        found = [
            (value(each), each)
            for each in self._members
            if self._filter(each) and all(w in self._searched[each.patient_id] for w in words)
        ]
        known = sorted(
            ((v.casefold() if isinstance(v, str) else v, m) for v, m in found if v is not None),
            key=lambda pair: pair[0],
            reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        selected = set(self.selected)
        self.listed = [m for _, m in known] + [m for v, m in found if v is None]
        self.show_rows(_LazyRows(self.listed, self._columns))
        # Fresh rows may arrive unasked, and with no one selected an action is for everyone.
        self._select([at for at, each in enumerate(self.listed) if each.patient_id in selected])

    def _select(self, rows: Sequence[int]) -> None:
        model, selection = self.model(), QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            together = [row for _, row in run]
            last = model.index(together[-1], model.columnCount() - 1)
            selection.select(model.index(together[0], 0), last)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)

    def as_text(self, title: str) -> ResultTable:
        """Returns what is listed, in its order, as a table to save."""
        headings = [each.title.replace("\n", " ") for each in self._columns]
        return ResultTable(title, headings, [list(row) for row in self.rows])

    @property
    def selected(self) -> list[str]:
        """The IDs of the selected people."""
        rows = sorted(each.row() for each in self.selectionModel().selectedRows())
        return [self.listed[row].patient_id for row in rows]

    @property
    def chosen(self) -> list[str]:
        """The IDs of the selected people, or else of everyone listed."""
        return self.selected or [each.patient_id for each in self.listed]
